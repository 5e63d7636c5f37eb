/** Excluded code is what nobody here writes by hand. Its calls count, but it is never ranked and causes no warning. */

import { posix } from "node:path";
import type { GitOptions } from "../git/git.ts";
import { withScratchIndex } from "../git/scratch-index.ts";
import { unique } from "../support/collections.ts";
import { decodeText } from "../support/decode.ts";
import { directoriesAbove, matchesAnyPattern } from "../support/paths.ts";
import { mapConcurrently } from "../support/streams.ts";
import { SWITCH } from "../support/values.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** Enough for a licence and the header below it. */
const HEADER_BYTES = 4096;
const READS_AT_ONCE = 64;

/** What a file may open with before its first line of code. Only this is searched, as a generator quotes the header. */
const LEADING_COMMENTS =
  /^(?:\s+|<\?php|<\?xml[^>]*>|["']use \w+["'];?|\/\*.*?(?:\*\/|$)|<!--.*?(?:-->|$)|""".*?(?:"""|$)|(?:\/\/|#|--|;)[^\n]*)*/s;
const GENERATED_MARK = /^\W*@generated\b|\bis (?:automatically )?@generated\b|<auto-?generated\b/im;
const SAYS_GENERATED =
  /\b(?:auto-?|automatically |machine[- ])generated\b|\bgenerated (?:by|from|with|using|via|automatically)\b|\bthis (?:file|code) (?:is|was|has been) generated\b|(?:^\W*|\bis an? )generated (?:code|file)\b/im;
const SAYS_DO_NOT_EDIT =
  /\b(?:do not|don't|never|should not be|must not be) (?:\w+ly |hand[- ])?(?:edit|modif|change)|\bwill be (?:lost|overwritten)\b/i;

/**
 * Those of the files that are generated or vendored. The `exclude` setting decides first, then `linguist-generated` and
 * `linguist-vendored` in `.gitattributes`, and then the file's header.
 */
export async function findExcluded(
  workspace: Workspace,
  snapshot: Snapshot,
  paths: readonly string[],
): Promise<Set<string>> {
  const excluded = new Set(paths.filter(matchesAnyPattern(workspace.settings.exclude)));
  const remaining = unique(paths).filter((path) => !excluded.has(path));
  const marks = await readLinguistMarks(workspace, snapshot, remaining);
  const judged = mapConcurrently(remaining, READS_AT_ONCE, async (path) => ({
    path,
    isExcluded: marks.get(path) ?? hasGeneratedHeader((await snapshot.read(path))?.bytes),
  }));
  for await (const { path, isExcluded } of judged) if (isExcluded) excluded.add(path);
  return excluded;
}

/** True for a path that is marked as generated or vendored, and false for one that is marked as not generated. */
async function readLinguistMarks(
  { repo }: Workspace,
  snapshot: Snapshot,
  paths: readonly string[],
): Promise<Map<string, boolean>> {
  const marks = new Map<string, boolean>();
  if (paths.length === 0) return marks;
  const checkAttributes = (flags: string[], options?: GitOptions): Promise<string> =>
    repo.git.text(["check-attr", ...flags, "-z", "--stdin", "linguist-generated", "linguist-vendored"], {
      ...options,
      stdin: paths.map((path) => `${path}\0`).join(""),
    });
  // Before git 2.40, `check-attr` can read a commit's attributes only from an index.
  const output = await (snapshot.kind === "commit"
    ? withScratchIndex(repo, { added: await listAttributeFiles(snapshot, paths) }, (options) =>
        checkAttributes(["--cached"], options),
      )
    : checkAttributes(snapshot.kind === "index" ? ["--cached"] : []));
  for (const [, path = "", attribute, value = ""] of output.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)) {
    if (value === "unspecified") continue;
    const isSet = value !== "unset" && SWITCH.parse(value) !== false;
    if (isSet || attribute === "linguist-generated") marks.set(path, isSet);
  }
  return marks;
}

async function listAttributeFiles(
  snapshot: Snapshot,
  paths: readonly string[],
): Promise<{ path: string; blob: string }[]> {
  const files = unique(paths.flatMap(directoriesAbove)).map(async (directory) => {
    const path = posix.join(directory, ".gitattributes");
    const content = await snapshot.read(path);
    return content ? [{ path, blob: content.blob }] : [];
  });
  return (await Promise.all(files)).flat();
}

function hasGeneratedHeader(bytes: Uint8Array | undefined): boolean {
  const start = bytes ? decodeText(bytes.subarray(0, HEADER_BYTES)) : "";
  if (!/generated/i.test(start)) return false;
  const [header = ""] = LEADING_COMMENTS.exec(start) ?? [];
  return GENERATED_MARK.test(header) || (SAYS_GENERATED.test(header) && SAYS_DO_NOT_EDIT.test(header));
}
