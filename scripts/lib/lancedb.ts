import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { devDependencies } from "../../package.json";
import type { PackedAddon } from "../../src/retrieval/addon.ts";
import { replaceFile } from "../../src/support/files.ts";
import { foreignFile, type Platform } from "./packages.ts";

const root = join(import.meta.dir, "../..");
const store = join(root, ".tools/lancedb");
const version = devDependencies["@lancedb/lancedb"];

/** Level 19 takes a minute, once, and saves 8 MB. That is worth it unless someone is waiting for their first run. */
const ZSTD_LEVEL = process.env.ULTRAGIT_QUICK_BUILD ? 3 : 19;

/** LanceDB has no addon for Intel Macs, and ultragit has never been run with its addons for musl. */
const UNSUPPORTED: Readonly<Record<string, string>> = {
  "darwin-x64": "Intel Macs",
  "linux-x64-musl": "Linux with musl",
  "linux-arm64-musl": "Linux with musl",
};

interface AddonPlatform extends Platform {
  /** As in the name of the addon's package. */
  readonly name: string;
}

/**
 * Embeds the target's addon, compressed, in place of the loader that looks for it in node_modules. On an unsupported
 * platform the rest of ultragit is still built, and loading LanceDB is an error that says so.
 */
export function embedLanceDb(target?: Bun.Build.CompileTarget): Bun.BunPlugin {
  return {
    name: "embed LanceDB",
    setup(build) {
      build.onLoad({ filter: /@lancedb[\\/]lancedb[\\/]dist[\\/]native\.js$/ }, async () => {
        const loader = `require(${JSON.stringify(join(root, "src/retrieval/addon.ts"))})`;
        const platform = platformOf(target);
        const unsupported = UNSUPPORTED[platform.name];
        if (unsupported) {
          console.error(`warning: suggest and search are not supported on ${unsupported}, so LanceDB is left out`);
          return { contents: `throw ${loader}.unsupportedError(${JSON.stringify(unsupported)});`, loader: "js" };
        }
        const { path, size, sha256 } = await packedAddon(platform);
        const contents = `module.exports = ${loader}.loadAddon({
          path: require(${JSON.stringify(path)}), size: ${size}, sha256: "${sha256}" });`;
        return { contents, loader: "js" };
      });
    },
  };
}

export function currentTarget(): string {
  const usesMusl = process.platform === "linux" && readFileSync("/proc/self/maps", "utf8").includes("/ld-musl-");
  return `${process.platform}-${process.arch}${usesMusl ? "-musl" : ""}`;
}

function platformOf(target: string = currentTarget()): AddonPlatform {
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
    replaceFile(path, Bun.zstdCompressSync(bytes, { level: ZSTD_LEVEL }));
    replaceFile(record, JSON.stringify({ size: bytes.length, sha256: Bun.SHA256.hash(bytes, "hex") }));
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
