/** A gate must not pass merely because the code that would fail it could not be read. */

import { isPartialClone } from "../git/config.ts";
import { gitFailure } from "../git/git.ts";
import { listSparseSources } from "../graph/sparse.ts";
import { languageOf } from "../languages/index.ts";
import { isDisplaced, type UnitDiff } from "../lineage/units/diff.ts";
import { findExcluded } from "../source/excluded.ts";
import { unique } from "../support/collections.ts";
import { failure } from "../support/errors.ts";
import { listSome } from "../support/warning.ts";
import { bareName } from "../syntax/anchors.ts";
import { decodeSource } from "../syntax/text.ts";
import { type Snapshot, treeName } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { changesOutsideUnits, type Diff } from "./diff.ts";
import type { Gate } from "./rules/finding.ts";

const FILES_NAMED = 3;
const EXCLUDE_HINT = "If it is not written by hand, add it to the `exclude` setting or mark it `linguist-generated`.";

/** Throws if a changed source file was skipped, or for `callers`, if a file that may use the changed code is out of sight. */
export async function requireSight(workspace: Workspace, diff: Diff, gates: readonly Gate[]): Promise<void> {
  if (diff.unread.length > 0) {
    throw failure(
      "source_skipped",
      `the diff cannot be checked, as ${listSome(diff.unread, FILES_NAMED)}`,
      EXCLUDE_HINT,
    );
  }
  if (!gates.includes("callers")) return;
  const units = diff.units.filter((unit) => mayBreakUses(unit) && !diff.excluded.has(unit.latest.diff.path));
  const changesModule = diff.files.some((file) => file.before?.language && changesOutsideUnits(file));
  if (units.length === 0 && !changesModule) return;

  const { after } = diff.range;
  const absent = await findAbsentSources(workspace, after);
  if (absent.length > 0) {
    const isSparse = after.kind === "worktree";
    throw failure(
      "content_missing",
      `callers cannot be checked, as this ${isSparse ? "checkout leaves out" : "clone lacks"} ${listSome(absent, FILES_NAMED)}`,
      isSparse
        ? "Run `git sparse-checkout disable`, or check the index or a commit, with --staged or a RANGE."
        : "Run `git sparse-checkout disable`, which fetches the files of HEAD, or clone without --filter.",
    );
  }
  const names = unique(units.flatMap(({ before }) => (before ? bareName(before.unit.name) : [])));
  const skipped = await findSkippedMentioning(workspace, after, names);
  if (skipped.length > 0) {
    const message = `callers cannot be checked, as ${listSome(skipped, FILES_NAMED)} may have one and cannot be read as source`;
    throw failure("source_skipped", message, EXCLUDE_HINT);
  }
}

/** A new member may be one that every implementer must have. */
function mayBreakUses(unit: UnitDiff): boolean {
  const { change, latest, signatureChanged, unexported } = unit;
  if (change === "added") return latest.unit.parent !== null && latest.diff.before !== undefined;
  const isType = latest.unit.type === "interface" || latest.unit.type === "trait";
  return signatureChanged || unexported || isDisplaced(unit) || (isType && change !== undefined);
}

/** The source files that a sparse checkout leaves out of the work tree, or whose content a partial clone lacks. */
async function findAbsentSources(workspace: Workspace, snapshot: Snapshot): Promise<string[]> {
  const { repo, config } = workspace;
  const isSource = (path: string): boolean => languageOf(path) !== undefined;
  if (snapshot.kind === "worktree") return listSparseSources(workspace);
  if (!isPartialClone(config)) return [];
  const args = ["rev-list", "--objects", "--no-walk", "--missing=print", treeName(repo, snapshot.commit), "--"];
  const objects = new Set(await repo.git.list(args, "\n"));
  return [...(await snapshot.stamps(isSource))].flatMap(([path, blob]) => (objects.has(`?${blob}`) ? path : []));
}

/** The source files that hold one of the names, and are binary, too large, or have a name that is not UTF-8. */
async function findSkippedMentioning(
  workspace: Workspace,
  snapshot: Snapshot,
  names: readonly string[],
): Promise<string[]> {
  if (names.length === 0) return [];
  const version = { commit: snapshot.commit ?? "HEAD", index: "--cached", worktree: "--untracked" }[snapshot.kind];
  const args = ["grep", "-l", "-z", "-w", "-F", "--no-textconv", "--no-recurse-submodules", "-f", "-", version, "--"];
  const { status, stdout, stderr } = await workspace.repo.git.attempt(args, { stdin: `${names.join("\n")}\n` });
  // A partial clone may lack files that are not source.
  if (status > 1 && !isPartialClone(workspace.config)) throw gitFailure(args, stderr);
  const paths = stdout.split("\0").map((name) => (snapshot.kind === "commit" ? name.slice(version.length + 1) : name));
  const skipped: string[] = [];
  for (const path of paths.filter((each) => languageOf(each))) {
    const bytes = (await snapshot.read(path))?.bytes;
    if (!bytes || decodeSource(bytes) === undefined) skipped.push(path);
  }
  const excluded = await findExcluded(workspace, snapshot, skipped);
  return skipped.filter((path) => !excluded.has(path));
}
