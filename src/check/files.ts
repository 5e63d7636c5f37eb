import { changedPaths, type PathChange } from "../git/path-diff.ts";
import { loadSourceFile, problemWith, type SourceFile } from "../source/source-file.ts";
import { compareText, isDefined } from "../support/collections.ts";
import { failure } from "../support/errors.ts";
import { mapConcurrently } from "../support/streams.ts";
import type { OwnFingerprints } from "../syntax/own-code.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Range } from "./range.ts";

/** A file whose bytes or path differ between the sides. */
export interface FileDiff {
  /** The new one, unless the file was deleted. */
  readonly path: string;
  readonly before: SourceFile | undefined;
  readonly after: SourceFile | undefined;
  /** Where both sides could be parsed. */
  readonly own: { readonly before: OwnFingerprints; readonly after: OwnFingerprints } | undefined;
}

const READ_AHEAD = 16;

const COMMENT_LINES: readonly (readonly [path: RegExp, comment: RegExp])[] = [
  [/\.(ya?ml|toml|ini|cfg|conf|properties|tf|env|mk)$|(^|\/)(Dockerfile|Makefile|\.\w+ignore)$/, /^\s*#(?!!)/],
  [/\.(sql|lua|hs)$/, /^\s*--/],
  [/\.(jsonc|json5|proto|kts?|swift|scala|dart|zig|gradle|scss)$/, /^\s*\/\//],
];

export async function diffFiles(workspace: Workspace, range: Range): Promise<FileDiff[]> {
  const paths = await changedPaths(workspace.repo, range.tree, range.end);
  using progress = workspace.report.progress("Reading the diff", paths.length);
  const files = await Array.fromAsync(
    mapConcurrently(paths, READ_AHEAD, (change) => diffFile(workspace, range, change).finally(progress.advance)),
  );
  const diffs = files.filter(isDefined).sort((a, b) => compareText(a.path, b.path));
  for (const { before, after } of diffs) {
    const problem = [after, before].map((side) => side?.language && problemWith(side)).find(Boolean);
    if (problem) workspace.report.warn(problem);
  }
  return diffs;
}

async function diffFile(workspace: Workspace, range: Range, paths: PathChange): Promise<FileDiff | undefined> {
  const [before, after] = await Promise.all([
    paths.before === undefined ? undefined : loadSourceFile(workspace, range.before, paths.before),
    paths.after === undefined ? undefined : loadSourceFile(workspace, range.after, paths.after),
  ]);
  const lacksAfter = paths.after !== undefined && !after && range.end !== "worktree";
  if ((paths.before !== undefined && !before) || lacksAfter) {
    const hint = "This clone is partial. Run `git diff` over the same range, which fetches what it needs.";
    throw failure("content_missing", `this clone lacks a version of ${paths.before ?? paths.after}`, hint);
  }
  const path = (after ?? before)?.path;
  if (path === undefined || (before?.path === after?.path && before?.blob === after?.blob)) return undefined;
  if (!before || !after || before.blob === after.blob) return { path, before, after, own: undefined };
  const [was, is] = [await ownFingerprints(workspace, before), await ownFingerprints(workspace, after)];
  return { path, before, after, own: was && is && { before: was, after: is } };
}

async function ownFingerprints({ cache }: Workspace, file: SourceFile): Promise<OwnFingerprints | undefined> {
  const { language, skipped, blob, text } = file;
  if (!language || skipped) return undefined;
  return cache.remember(`own ${language.id} ${blob}`, async () =>
    (await import("../syntax/own-code.ts")).ownFingerprintsOf(language, text),
  );
}

/** Whether more than layout and comments changed outside the file's units. */
export function changesOutsideUnits({ path, before, after, own }: FileDiff): boolean {
  if (own) return own.before.module !== own.after.module;
  if (!before || !after) return true;
  if (before.skipped || after.skipped) return before.blob !== after.blob;
  return substanceOf(path, before.text) !== substanceOf(path, after.text);
}

/** Text without blank lines, comment lines and spacing. Indentation stays, since with no grammar it may mean something. */
export function substanceOf(path: string, text: string): string {
  const comment = COMMENT_LINES.find(([paths]) => paths.test(path))?.[1];
  const lines = text.split("\n").filter((line) => /\S/.test(line) && !comment?.test(line));
  return lines.map((line) => line.trimEnd().replace(/(?<=\S)\s+/g, " ")).join("\n");
}
