import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { compressGrammars } from "./grammars.ts";
import { embedLanceDb } from "./lancedb.ts";

const root = join(import.meta.dir, "../..");

export interface Runtime {
  readonly target: Bun.Build.CompileTarget;
  /** That target's Bun. */
  readonly executablePath: string;
}

/**
 * Compiles one standalone executable, for this machine unless given another runtime. Returns the files bundled.
 *
 * For this machine, the code and the grammars become machine code, which halves the time of a first answer. Bun cannot
 * do that for another platform, whose executable holds bytecode and has to warm up its JIT in every run.
 */
export async function compile(
  outfile: string,
  runtime?: Runtime,
  plugins: readonly Bun.BunPlugin[] = [],
): Promise<string[]> {
  // Bun's published types do not have `aot` yet.
  const platform = runtime ?? { aot: true };
  const { metafile } = await Bun.build({
    entrypoints: [join(root, "src/main.ts"), join(root, "src/graph/store/worker.ts")],
    format: "esm",
    minify: true,
    bytecode: runtime !== undefined,
    splitting: true,
    metafile: true,
    // A compressed grammar would not become machine code, and would be interpreted.
    plugins: [embedLanceDb(runtime?.target), ...(runtime ? [compressGrammars] : []), ...plugins],
    define: { "process.env.ULTRAGIT_BUILD_ID": JSON.stringify(hashOfSources()) },
    compile: {
      outfile,
      ...platform,
      // Otherwise any cloned repository could run code, or set our environment, through these files.
      autoloadBunfig: false,
      autoloadDotenv: false,
    },
  });
  return Object.keys(metafile?.inputs ?? {});
}

function hashOfSources(): string {
  const hasher = new Bun.CryptoHasher("sha256");
  for (const path of ["bun.lock", ...new Bun.Glob("src/**/*.ts").scanSync(root)].sort()) {
    hasher.update(readFileSync(join(root, path)));
  }
  return hasher.digest("hex").slice(0, 12);
}

if (import.meta.main) {
  // Renamed into place, so that a running copy is never overwritten.
  const fresh = join(root, `dist/ultragit-${process.pid}`);
  await compile(fresh);
  renameSync(fresh, join(root, "dist/ultragit"));
}
