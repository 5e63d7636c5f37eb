/** Which files can hold the substance of a fix. */

import { languageOf } from "../../languages/index.ts";
import { TEST_FILE } from "../../languages/patterns.ts";
import type { FileDiff } from "../../lineage/files/diff.ts";

/** Prose, lock files and test data. A fix changes them too, but is not in them. */
const BESIDE_THE_FIX =
  /\.(?:md|mdx|rst|(?<!CMakeLists\.)txt|adoc|snap|lock|lockb|sum)$|[-.]lock\.\w+$|(?:^|\/)(?:CHANGE(?:S|LOG)|NEWS)$|(?:^|\/)(?:testdata|(?:__)?fixtures(?:__)?)\//;
const SAMPLE_CODE = /(?:^|\/)(?:docs?|examples?|playgrounds?|bench(?:es|marks?)?|e2e|t|testing)\//;
/** A file with no grammar and more characters than this is data, whose patches would take long to read. */
const MAX_UNPARSED_LENGTH = 250_000;

export function mayHavePriors({ path, before, after }: FileDiff): boolean {
  const isUnfit = [before, after].some(
    (side) => side && (side.skipped || (!side.language && side.text.length > MAX_UNPARSED_LENGTH)),
  );
  return !isUnfit && !TEST_FILE.test(path) && !BESIDE_THE_FIX.test(path);
}

/** Source code of the product itself, and not code that tests or shows it. */
export function isProductCode(path: string): boolean {
  return (
    languageOf(path) !== undefined && ![TEST_FILE, BESIDE_THE_FIX, SAMPLE_CODE].some((pattern) => pattern.test(path))
  );
}
