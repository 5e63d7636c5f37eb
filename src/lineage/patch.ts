/** Shows what each commit did to a scope, as a unified diff. */

import { formatPatch, structuredPatch } from "diff";
import { PLAIN_DIFF } from "../git/git.ts";
import { unlessUnreadable } from "../git/unreadable.ts";
import type { FileScope, Scope } from "../source/scope.ts";
import { loadSourceFile, type SourceFile } from "../source/source-file.ts";
import { isDefined, unique } from "../support/collections.ts";
import type { LineRange, Unit } from "../syntax/unit.ts";
import { commitSnapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Change } from "./changes.ts";
import type { LineageContext } from "./context.ts";
import { followLines } from "./lines/line-map.ts";
import { findPredecessor } from "./units/match.ts";

/** The code of a scope in one version of its file. */
interface Version {
  readonly file: SourceFile;
  /** Empty for a scope of lines. */
  readonly units: readonly Unit[];
  readonly ranges: readonly LineRange[];
}

const CONTEXT_LINES = 3;
/** Past this many changed lines a diff gets slow, and git's diff of the whole file is shown. */
const MAX_EDITS = 4000;
const SHOW = ["log", "-1", "--patch", "--format=", "--no-notes", "--diff-merges=first-parent", "--find-renames"];

/**
 * The patches of the `newest` changes (0 for all), by commit. `changes` are oldest first, and a merge is compared with
 * its first parent. A commit is left out if this clone lacks what came before it.
 */
export async function findPatches(
  context: LineageContext,
  scope: Scope,
  changes: readonly Change[],
  newest: number,
): Promise<Map<string, string>> {
  const { workspace } = context;
  const patches = new Map<string, string>();
  let newer = scope.kind === "lines" || scope.kind === "units" ? toVersion(scope) : undefined;
  for (const [index, change] of [...changes.entries()].slice(-newest).reverse()) {
    const [parent] = change.commit.parents;
    if (parent && !(await workspace.repo.objects.idOf(parent))) continue;
    const previous = changes[index - 1];
    const after = newer && (await findVersion(context, change.commit.id, change, newer));
    const patch =
      (after && (await diffWithParent(context, after, change, previous))) ??
      (await unlessUnreadable(showFiles(workspace, change, previous), undefined));
    if (patch !== undefined) patches.set(change.commit.id, patch);
    newer = after ?? newer;
  }
  return patches;
}

function toVersion(scope: FileScope & { kind: "lines" | "units" }): Version {
  const { file } = scope;
  return scope.kind === "units" ? withUnits(file, scope.units) : { file, units: [], ranges: [scope.lines] };
}

function withUnits(file: SourceFile, units: readonly Unit[]): Version {
  const ranges = units.map(({ lines, docLines }) => ({
    ...lines,
    start: Math.min(lines.start, (docLines ?? lines).start),
  }));
  return { file, units, ranges };
}

/** What `newer` was at a commit, where it is known to have had this file and anchor. */
async function findVersion(
  context: LineageContext,
  commit: string,
  { file: path, anchor }: Change,
  newer: Version,
): Promise<Version | undefined> {
  const { workspace, paths } = context;
  const snapshot = commitSnapshot(workspace.repo, commit);
  let file = await loadSourceFile(workspace, snapshot, path);
  // The history of lines does not always say what their file was called.
  for (const former of file || anchor ? [] : await paths.formerPaths(path)) {
    file ??= await loadSourceFile(workspace, snapshot, former);
  }
  if (!file) return undefined;
  if (file.blob === newer.file.blob) return { ...newer, file: { ...newer.file, path: file.path } };
  if (newer.units.length === 0) {
    const followed = await Promise.all(newer.ranges.map((range) => followRange(workspace, newer.file, file, range)));
    const ranges = followed.filter(isDefined);
    return ranges.length > 0 ? { file, units: [], ranges } : undefined;
  }
  // Pairing tells overloads apart. The name finds a unit that was renamed and changed too much to be paired.
  const paired = newer.units.flatMap((unit) => findPredecessor(file, newer.file, unit) ?? []);
  const isPaired = paired.some(({ name }) => name === anchor);
  const units = isPaired ? paired : file.units.filter(({ name }) => name === anchor);
  return units.length > 0 ? withUnits(file, units) : undefined;
}

/** The lines of `older` that became this range. Git's diff is used where it can be, since it places a change better. */
async function followRange(
  { repo }: Workspace,
  newer: SourceFile,
  older: SourceFile,
  range: LineRange,
): Promise<LineRange | undefined> {
  const diff = await repo.git.line(["diff", "-U0", ...PLAIN_DIFF, older.blob, newer.blob]);
  if (diff === undefined) return followLines(newer.text, older.text, range);
  let { start, end } = range;
  for (const [, a, aCount = 1, b, bCount = 1] of diff.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/gm)) {
    const [removed, added] = [toRange(Number(a), Number(aCount)), toRange(Number(b), Number(bCount))];
    const shift = removed.end - added.end;
    if (added.start <= range.start) start = added.end < range.start ? range.start + shift : removed.start;
    if (added.start <= range.end) end = added.end < range.end ? range.end + shift : removed.end;
  }
  return start <= end ? { start, end } : undefined;
}

/** A hunk numbers an empty side by the line before it. */
function toRange(line: number, count: number): LineRange {
  return count === 0 ? { start: line + 1, end: line } : { start: line, end: line + count - 1 };
}

/** Undefined if the earlier version cannot be told from the rest of its file. */
async function diffWithParent(
  context: LineageContext,
  after: Version,
  change: Change,
  previous: Change | undefined,
): Promise<string | undefined> {
  const [parent] = change.commit.parents;
  if (!parent || change.changes.includes("introduced")) return diffVersions(undefined, after);
  for (const names of [previous, change].filter(isDefined)) {
    const before = await findVersion(context, parent, names, after);
    if (before) return diffVersions(before, after);
  }
  return after.units.length === 0 && !previous ? diffVersions(undefined, after) : undefined;
}

function diffVersions(before: Version | undefined, after: Version): string | undefined {
  const names = [before ? `a/${before.file.path}` : "/dev/null", `b/${after.file.path}`] as const;
  const cut = (version: Version | undefined, range: LineRange | undefined): string =>
    version && range
      ? `${version.file.text
          .split("\n", range.end)
          .slice(range.start - 1)
          .join("\n")}\n`
      : "";
  const hunks = [];
  for (const [index, range] of after.ranges.entries()) {
    const old = before?.ranges[index];
    const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDITS };
    const patch = structuredPatch(...names, cut(before, old), cut(after, range), undefined, undefined, options);
    if (!patch) return undefined;
    for (const hunk of patch.hunks) {
      hunks.push({
        ...hunk,
        oldStart: hunk.oldStart + (old?.start ?? 1) - 1,
        newStart: hunk.newStart + range.start - 1,
      });
    }
  }
  if (hunks.length === 0) return "";
  const [oldFileName, newFileName] = names;
  const text = formatPatch({ oldFileName, newFileName, oldHeader: undefined, newHeader: undefined, hunks });
  return text.slice(text.indexOf("--- "));
}

/** The earlier path is named too, so that git sees a rename. */
function showFiles({ repo }: Workspace, { commit, file }: Change, previous: Change | undefined): Promise<string> {
  const paths = unique([file, previous?.file ?? file]);
  return repo.git.text([...SHOW, `-U${CONTEXT_LINES}`, ...PLAIN_DIFF, commit.id, "--", ...paths]);
}
