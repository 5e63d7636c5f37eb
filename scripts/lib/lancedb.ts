import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dependencies } from "../../package.json";
import type { PackedAddon } from "../../src/retrieval/addon.ts";

const root = join(import.meta.dir, "../..");
const store = join(root, ".tools/lancedb");
const version = dependencies["@lancedb/lancedb"];

/** Slow, but paid once, and the executable needs the 8 MB that it saves over the quick levels. */
const ZSTD_LEVEL = 19;

interface Platform {
  readonly os: string;
  readonly cpu: string;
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

function platformOf(target: string = `${process.platform}-${process.arch}`): Platform {
  const cpu = /arm64|aarch64/.test(target) ? "arm64" : "x64";
  if (target.includes("darwin")) return { os: "darwin", cpu, name: `darwin-${cpu}` };
  if (/windows|win32/.test(target)) return { os: "win32", cpu, name: `win32-${cpu}-msvc` };
  return { os: "linux", cpu, name: `linux-${cpu}-${target.includes("musl") ? "musl" : "gnu"}` };
}

async function packedAddon(platform: Platform): Promise<PackedAddon> {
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
async function installedAddon({ os, cpu, name }: Platform): Promise<string> {
  const packageName = `@lancedb/lancedb-${name}`;
  const file = `node_modules/${packageName}/lancedb.${name}.node`;
  if (existsSync(join(root, file))) return join(root, file);
  const folder = join(store, name);
  await Bun.write(join(folder, "package.json"), JSON.stringify({ dependencies: { [packageName]: version } }));
  await Bun.$`${process.execPath} install --silent --ignore-scripts --os=${os} --cpu=${cpu}`.cwd(folder);
  return join(folder, file);
}

function writeAtomically(path: string, content: string | Uint8Array): void {
  writeFileSync(`${path}.${process.pid}`, content);
  renameSync(`${path}.${process.pid}`, path);
}
