/** Reads the comments of one file: from its syntax tree if it has a grammar, and otherwise by their markers. */

import type { Node } from "web-tree-sitter";
import type { Language } from "../languages/index.ts";
import type { SourceFile } from "../source/source-file.ts";
import type { OffsetRange } from "../syntax/lines.ts";
import { COMMENT_TYPE } from "../syntax/tree.ts";
import { type Cache, defineFact } from "../workspace/cache.ts";
import { type Block, groupComments } from "./blocks.ts";
import { findHiddenComments, findMarkedComments, withoutNested } from "./markers.ts";

const BLOCKS = defineFact<[language: string, blob: string], Block[]>("comments");
const TRIPLE_QUOTE = /^[a-zA-Z]{0,2}(?:"""|''')/;

export async function readBlocks(cache: Cache, file: SourceFile): Promise<Block[]> {
  const { path, language, blob, text, units, skipped } = file;
  if (skipped) return [];
  if (!language) return groupComments(text, findMarkedComments(path, text), units);
  return cache.remember(BLOCKS(language.id, blob), async () =>
    groupComments(text, language.comments?.find?.(text) ?? (await parseComments(language, text)), units),
  );
}

async function parseComments(language: Language, text: string): Promise<OffsetRange[]> {
  const { withTree } = await import("../syntax/parser.ts");
  return withTree(language, text, (root, parsed) => {
    const types = root.tree.language.types.filter((type) => COMMENT_TYPE.test(type));
    const nodes = [...root.descendantsOfType(types), ...findDocstrings(root, text)];
    const ranges = nodes.map(({ startIndex, endIndex }) => ({ start: startIndex, end: endIndex }));
    return withoutNested([...ranges, ...findHiddenComments(text, parsed.text)]);
  });
}

/** A triple-quoted string that is a whole statement does nothing when it runs, so it is documentation. */
function findDocstrings(root: Node, text: string): Node[] {
  if (!/"""|'''/.test(text)) return [];
  return root
    .descendantsOfType("expression_statement")
    .filter((node) => TRIPLE_QUOTE.test(text.slice(node.startIndex, node.startIndex + 5)))
    .filter((node) => node.childCount === 1 && node.firstChild?.type === "string");
}
