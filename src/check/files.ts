import { isUnreadable } from "../git/unreadable.ts";
import { COMMENT_LINES } from "../languages/patterns.ts";
import { type FileDiff, readFileDiffs } from "../lineage/files/diff.ts";
import { comparePaths } from "../lineage/files/renames.ts";
import { problemWith, type SourceFile } from "../source/source-file.ts";
import { compareText } from "../support/collections.ts";
import { failure } from "../support/errors.ts";
import type { OwnFingerprints } from "../syntax/own-code.ts";
import { defineFact } from "../workspace/cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Range } from "./range.ts";

const OWN_FINGERPRINTS = defineFact<[language: string, blob: string], OwnFingerprints>("own fingerprints");

export async function diffFiles(workspace: Workspace, range: Range): Promise<FileDiff[]> {
  const diffs: FileDiff[] = [];
  try {
    const changes = await comparePaths(workspace, range.before.commit, range.after);
    using progress = workspace.report.progress("Reading the diff", changes.length);
    for await (const diff of readFileDiffs(workspace, range, changes)) {
      diffs.push(await withOwnFingerprints(workspace, diff));
      const problem = [diff.after, diff.before].map((side) => side?.language && problemWith(side)).find(Boolean);
      if (problem) workspace.report.warn(problem);
      progress.advance();
    }
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    const hint = "This clone is partial. Run `git diff` over the same range, which fetches what it needs.";
    throw failure("content_missing", error.message, hint);
  }
  return diffs.sort((a, b) => compareText(a.path, b.path));
}

async function withOwnFingerprints(workspace: Workspace, diff: FileDiff): Promise<FileDiff> {
  if (!diff.before || !diff.after || diff.before.blob === diff.after.blob) return diff;
  const [before, after] = [await ownFingerprints(workspace, diff.before), await ownFingerprints(workspace, diff.after)];
  return { ...diff, own: before && after && { before, after } };
}

async function ownFingerprints({ cache }: Workspace, file: SourceFile): Promise<OwnFingerprints | undefined> {
  const { language, skipped, blob, text } = file;
  if (!language || skipped) return undefined;
  return cache.remember(OWN_FINGERPRINTS(language.id, blob), async () =>
    (await import("../syntax/own-code.ts")).hashOwnCode(language, text),
  );
}

/** Whether more than layout and comments changed outside the file's units. */
export function changesOutsideUnits({ path, before, after, own }: FileDiff): boolean {
  if (own) return own.before.module !== own.after.module;
  if (!before || !after) return true;
  if (before.skipped || after.skipped) return before.blob !== after.blob;
  return significantText(path, before.text) !== significantText(path, after.text);
}

/** Text without blank lines, comment lines and spacing. Indentation stays, since with no grammar it may mean something. */
export function significantText(path: string, text: string): string {
  const comment = COMMENT_LINES.find(([paths]) => paths.test(path))?.[1];
  const lines = text.split("\n").filter((line) => /\S/.test(line) && !comment?.test(line));
  return lines.map((line) => line.trimEnd().replace(/(?<=\S)\s+/g, " ")).join("\n");
}
