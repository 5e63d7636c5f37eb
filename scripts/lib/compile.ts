import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { embedLanceDb } from "./lancedb.ts";

const root = join(import.meta.dir, "../..");

/** Compiles one standalone executable, for this machine unless a target is named. */
export async function compile(outfile: string, target?: Bun.Build.CompileTarget): Promise<void> {
  await Bun.build({
    entrypoints: [join(root, "src/main.ts"), join(root, "src/graph/store/worker.ts")],
    format: "esm",
    minify: true,
    bytecode: true,
    splitting: true,
    plugins: [embedLanceDb(target)],
    define: { "process.env.ULTRAGIT_BUILD_ID": JSON.stringify(hashOfSources()) },
    compile: {
      outfile,
      ...(target && { target }),
      // Otherwise any cloned repository could run code, or set our environment, through these files.
      autoloadBunfig: false,
      autoloadDotenv: false,
    },
  });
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
