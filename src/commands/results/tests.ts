import { posix } from "node:path";
import * as v from "valibot";
import type { TestCommand } from "../../languages/tests.ts";
import { shellQuote } from "../../support/words.ts";
import { STRINGS } from "../target.ts";

export const TEST_FIELDS = {
  /** The most likely first. `cases` are those of a file's tests that changed or are seen to call the changed code. */
  files: v.array(v.object({ file: v.string(), cases: STRINGS, likely: v.boolean(), reason: v.string() })),
  /** They run `files`. `cwd` is from the repository's root. */
  commands: v.array(v.object({ cwd: v.string(), argv: STRINGS })),
  /** How many test files may run the change, of which `files` may be only the first. */
  total: v.number(),
  /** The changed files whose reach cannot be known. If there are any, every test may run the change. */
  unknown: STRINGS,
};

/** A line for a POSIX shell that is in the folder `from`, and stays there. */
export function toShellLine({ cwd, argv }: TestCommand, from = "."): string {
  const line = argv.map(shellQuote).join(" ");
  const folder = posix.relative(`/${from}`, `/${cwd}`);
  // The dot keeps `cd` from reading the name as an option, or from looking it up in CDPATH.
  return folder === "" ? line : `(cd ${shellQuote(/^\.\.(?:\/|$)/.test(folder) ? folder : `./${folder}`)} && ${line})`;
}
