import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { devDependencies } from "../../package.json";
import type { PackedAddon } from "../../src/retrieval/addon.ts";
import { foreignFile, type Platform } from "./packages.ts";

const root = join(import.meta.dir, "../..");
const store = join(root, ".tools/lancedb");
const version = devDependencies["@lancedb/lancedb"];

/** Level 19 takes a minute, once, and saves 8 MB. That is worth it unless someone is waiting for their first run. */
const ZSTD_LEVEL = process.env.ULTRAGIT_QUICK_BUILD ? 3 : 19;

interface AddonPlatform extends Platform {
  /** As in the name of the addon's package. */
  readonly name: string;
}

/** Embeds the target's addon, compressed, in place of the loader that looks for it in node_modules. */
export function embedLanceDb(target?: Bun.Build.CompileTarget): Bun.BunPlugin {
  return {
    name: "embed LanceDB",
    setup(build) {
      build.onLoad({ filter: /@lancedb[\\/]lancedb[\\/]dist[\\/]native\.js$/ }, async () => {
        const { path, size, sha256 } = await packedAddon(platformOf(target));
        const contents = `const { loadAddon } = require(${JSON.stringify(join(root, "src/retrieval/addon.ts"))});
          module.exports = loadAddon({ path: require(${JSON.stringify(path)}), size: ${size}, sha256: "${sha256}" });`;
        return { contents, loader: "js" };
      });
    },
  };
}

function platformOf(target: string = `${process.platform}-${process.arch}`): AddonPlatform {
  const cpu = /arm64|aarch64/.test(target) ? "arm64" : "x64";
  if (target.includes("darwin")) return { os: "darwin", cpu, name: `darwin-${cpu}` };
  if (/windows|win32/.test(target)) return { os: "win32", cpu, name: `win32-${cpu}-msvc` };
  return { os: "linux", cpu, name: `linux-${cpu}-${target.includes("musl") ? "musl" : "gnu"}` };
}

async function packedAddon(platform: AddonPlatform): Promise<PackedAddon> {
  const path = join(store, `${platform.name}-${version}.zst`);
  const record = `${path}.json`;
  if (!existsSync(path) || !existsSync(record)) {
    const bytes = readFileSync(await installedAddon(platform));
    mkdirSync(store, { recursive: true });
    writeAtomically(path, Bun.zstdCompressSync(bytes, { level: ZSTD_LEVEL }));
    writeAtomically(record, JSON.stringify({ size: bytes.length, sha256: Bun.SHA256.hash(bytes, "hex") }));
  }
  return { ...(await Bun.file(record).json()), path };
}

/** This machine's addon came with the other packages; another platform's is installed on first use. */
async function installedAddon(platform: AddonPlatform): Promise<string> {
  const packageName = `@lancedb/lancedb-${platform.name}`;
  const file = `lancedb.${platform.name}.node`;
  const local = join(root, "node_modules", packageName, file);
  return existsSync(local) ? local : foreignFile(packageName, version, platform, file);
}

function writeAtomically(path: string, content: string | Uint8Array): void {
  writeFileSync(`${path}.${process.pid}`, content);
  renameSync(`${path}.${process.pid}`, path);
}
