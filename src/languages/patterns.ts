/** Heuristics for code that has not been parsed. Each pattern accepts the `words` of every language. */

import { LANGUAGES } from "./index.ts";
import type { WordKind } from "./language.ts";

function words(kind: WordKind): string {
  return `(?:${LANGUAGES.flatMap((language) => language.words?.[kind] ?? []).join("|")})`;
}

/** A line that closes a block. */
export const CLOSING_LINE = new RegExp(String.raw`^(?:[})\]]|${words("closer")}\b)`);
/** A comment, preprocessor line or label, whose indentation says nothing about nesting. A clause is not a label. */
export const UNNESTED_LINE = new RegExp(String.raw`^(?:/[/*]|\*|#(?!\[)|(?!${words("clause")})\w+:\s*$)`);
/** A line that continues what an earlier line of the same indentation began. */
export const CONTINUING_LINE = new RegExp(String.raw`^(?:[{})\]>]|(?:else|${words("continuation")})\b)`);
export const IMPORT_OR_COMMENT = new RegExp(String.raw`^(?:${words("import")}\b|/[/*]|\*|# )`);
/** The modifiers at the start of a signature that say who may use it. */
export const VISIBILITY = new RegExp(String.raw`^(?:${words("visibility")}\s+)+`);
/** Captures a name that may be declared as a function on this line. */
export const DECLARED_NAME = /([\w$]+)\s*(?:[(<]|=\s*(?:async|function|\())/;

/** Besides the usual ones, `t/` at the root, Gradle's `src/androidTest/` and .NET's `App.Tests/`. */
const TEST_FOLDER = /^t\/|(^|\/)(tests?|__tests__|spec|src\/\w+Test|[\w.]+\.\w*Tests)\//;
const TEST_FILENAME = /[._-](test|spec)s?\.\w+$|(^|\/)test_[^/]*$|[a-z]Tests?\.\w+$/;
export const TEST_FILE = new RegExp(`${TEST_FOLDER.source}|${TEST_FILENAME.source}`);
/** Matches the name of a unit within a module of tests. */
export const TEST_MODULE = new RegExp(`(^|::)${words("testModule")}::`);

/** Code that shows or exercises the product. Below a source root such a folder is a package, as in `src/com/example/`. */
export const EXAMPLE_FILE =
  /^(?:(?!src\/|lib\/)[^/]+\/)*_*(?:examples?|samples?|demos?|playgrounds?|bench(?:es|marks?)?)_*\/|(?:^|\/)_*(?:fixtures?|testdata|mocks)_*\//;

export function isTest({ file, anchor }: { readonly file: string; readonly anchor: string }): boolean {
  return TEST_FILE.test(file) || TEST_MODULE.test(anchor);
}

/** Prose, plain data, media and tools' dot files, in which no grammar could find a unit. */
export const NOT_CODE =
  /\.(md|markdown|rst|adoc|txt|json|jsonl|csv|tsv|lock|sum|map|snap|po|pem|png|jpe?g|gif|svg|ico|webp|avif|pdf|woff2?|ttf|otf|mp[34]|webm|wasm|zip|gz|jar)$|(^|\/)(\.[^/]+|LICEN[CS]E[^/]*|COPYING|NOTICE|README|AUTHORS|CODEOWNERS|py\.typed)$/i;

/** Comment lines in the formats that have no grammar. */
export const COMMENT_LINES: readonly (readonly [path: RegExp, comment: RegExp])[] = [
  [/\.(ya?ml|toml|ini|cfg|conf|properties|tf|env|mk)$|(^|\/)(Dockerfile|Makefile|\.\w+ignore)$/, /^\s*#(?!!)/],
  [/\.(sql|lua|hs)$/, /^\s*--/],
  [/\.(jsonc|json5|proto|swift|scala|dart|zig|gradle|scss)$/, /^\s*\/\//],
];

/** The constructors that do not have the name of their class. */
export const CONSTRUCTOR_NAME = /^(?:constructor|__init__|__construct|initialize)$/;
