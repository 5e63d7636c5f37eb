/** An attribute may name a function, hand an item to a framework, or say that it is unused on purpose. */

import { posix } from "node:path";
import { keptKey, type SyntaxNode, t } from "../../dialect.ts";
import { submoduleFolder } from "../imports.ts";
import { attributesAbove } from "../index.ts";
import type { RustWalker } from "./walker.ts";

const PLAIN_ATTRIBUTE =
  /^#!?\[(?:cfg|allow|expect|warn|deny|forbid|feature|inline|derive|doc|must_use|cold|deprecated|repr|path|track_caller|non_exhaustive|rustfmt)\b/;
const ALLOWS_UNUSED = /^#.*\b(?:allow|expect)\s*\([^)]*\b(?:dead_code|unused|unused_macros)\b/s;
const STANDARD_DERIVES = /\b(?:Clone|Copy|Debug|Default|Eq|Hash|Ord|PartialEq|PartialOrd)\b/g;

/** Whether a macro or the test harness may use the item. */
export function isHandedToMacro(item: SyntaxNode): boolean {
  return attributesAbove(item).some((text) => text.startsWith("#") && !PLAIN_ATTRIBUTE.test(text));
}

/** Whether generated code or a memory layout may need the fields of a type. */
export function exposesFields(item: SyntaxNode): boolean {
  const isExposing = (text: string): boolean =>
    /^#.*\b(?:derive\s*\([\s,]*\w|repr\b)/s.test(text.replace(STANDARD_DERIVES, ""));
  return isHandedToMacro(item) || attributesAbove(item).some(isExposing);
}

export function attribute(walker: RustWalker, node: SyntaxNode): undefined {
  if (ALLOWS_UNUSED.test(node.text)) keepUnused(walker, node);
  if (!PLAIN_ATTRIBUTE.test(node.text)) useNames(walker, node.child("attribute"));
}

/** Such as `parse_size` and `"util::usual_port"`. What the macro does with a name is not known. */
function useNames(walker: RustWalker, node: SyntaxNode | undefined): void {
  for (const [index, token] of node?.children.entries() ?? []) {
    const isKey = node?.children[index + 1]?.type === "=" || (node?.type === "attribute" && index === 0);
    const name =
      token.type === "string_literal"
        ? /^"(?:\w+::)*(\w+)"$/.exec(token.text)?.[1]
        : token.type === "identifier" && token.text;
    if (name && !isKey) walker.file.use(t.unbound(name), token);
    if (token.type === "token_tree") useNames(walker, token);
  }
}

function keepUnused({ file }: RustWalker, node: SyntaxNode): void {
  const isItem = ({ start, type }: SyntaxNode): boolean => start > node.start && type !== "attribute_item";
  const subject = node.type === "inner_attribute_item" ? node.parent : node.parent?.operands.find(isItem);
  if (!subject) return;
  file.markEntriesWithin(subject);
  // The permission extends to submodules in other files.
  const folder = submoduleFolder(file.path);
  const module = subject.type === "mod_item" && posix.join(folder, subject.fieldText("name"));
  const paths = module ? [module, `${module}.rs`] : subject.type === "source_file" ? [folder] : [];
  for (const path of paths) file.publish(keptKey(path), t.NOTHING);
}
