import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { replaceFile } from "../../src/support/files.ts";

const store = join(import.meta.dir, "../../.tools/grammars");

/** Smaller grammars stay as they are: compressing them would save little, and add to the time of every command. */
const SMALLEST_COMPRESSED = 2e6;

/** Embeds the large tree-sitter grammars compressed with zstd, to about a tenth of their size. Adds each to `sources`. */
export function compressGrammars(sources: Set<string>): Bun.BunPlugin {
  return {
    name: "compress grammars",
    setup(build) {
      build.onResolve({ filter: /tree-sitter-[\w-]+\.wasm$/ }, ({ path, resolveDir }) => {
        const source = Bun.resolveSync(path, resolveDir);
        const bytes = readFileSync(source);
        if (bytes.length < SMALLEST_COMPRESSED) return undefined;
        sources.add(source);
        const packed = join(store, Bun.hash(bytes).toString(16), `${basename(path)}.zst`);
        if (!existsSync(packed)) replaceFile(packed, Bun.zstdCompressSync(bytes, { level: 9 }));
        return { path: packed };
      });
    },
  };
}
