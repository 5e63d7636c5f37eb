import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { compressGrammars } from "./grammars.ts";
import { currentTarget, embedLanceDb } from "./lancedb.ts";

const root = join(import.meta.dir, "../..");

export interface Runtime {
  readonly target: Bun.Build.CompileTarget;
  /** That target's Bun. */
  readonly executablePath: string;
}

/**
 * Here the code and the grammars are compiled to machine code, which halves the time of a first answer. Bun does that
 * only for the machine that builds, and calls it experimental, so it is used only where the whole test suite runs.
 * Any other executable holds bytecode, and has to warm up its JIT in every run.
 */
const AHEAD_OF_TIME = "linux-x64";

/** Compiles one standalone executable, for this machine unless given another runtime. Returns the files bundled. */
export async function compile(
  outfile: string,
  runtime?: Runtime,
  plugins: readonly Bun.BunPlugin[] = [],
): Promise<string[]> {
  const aot = !runtime && currentTarget() === AHEAD_OF_TIME;
  const compressed = new Set<string>();
  const { metafile } = await Bun.build({
    entrypoints: [join(root, "src/main.ts"), join(root, "src/graph/store/worker.ts")],
    format: "esm",
    minify: true,
    bytecode: !aot,
    splitting: true,
    metafile: true,
    // A compressed grammar would not become machine code, and would be interpreted.
    plugins: [embedLanceDb(runtime?.target), ...(aot ? [] : [compressGrammars(compressed)]), ...plugins],
    define: { "process.env.ULTRAGIT_BUILD_ID": JSON.stringify(hashOfSources()) },
    compile: {
      outfile,
      ...runtime,
      // Bun's published types lack this option.
      ...{ aot },
      // Otherwise any cloned repository could run code, or set our environment, through these files.
      autoloadBunfig: false,
      autoloadDotenv: false,
    },
  });
  return [...Object.keys(metafile?.inputs ?? {}), ...compressed];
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
