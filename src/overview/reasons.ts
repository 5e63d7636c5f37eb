import { type Commit, keepPresent } from "../git/commits.ts";
import { changedFiles } from "../git/tree-diff.ts";
import { unlessUnreadable } from "../git/unreadable.ts";
import { excerptMessage } from "../lineage/commits/excerpt.ts";
import { classifyMessage } from "../lineage/commits/kind.ts";
import { revertedBy } from "../lineage/commits/reverts.ts";
import type { Lineage } from "../lineage/index.ts";
import type { Explanation, Reason } from "../lineage/statements/index.ts";
import { unique } from "../support/collections.ts";
import { bareName } from "../syntax/anchors.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Activity, weighAge } from "./activity.ts";
import type { SurvivingFix } from "./hotspots.ts";

interface OverviewReason extends Reason {
  /** The subject of the commit that a revert undid, if its own does not say. */
  readonly reverts?: string | undefined;
}

export interface FileExplanation extends Explanation {
  readonly reasons: readonly OverviewReason[];
}

interface Evidence {
  readonly files: readonly string[];
  readonly activity: readonly Activity[];
  readonly fixes: readonly SurvivingFix[];
  readonly limit: number;
}

const FIRST_REVERTS = 2;
/** What was reverted this long before the latest change seldom still applies. */
const REVERT_AGE_SECONDS = 3 * 365 * 24 * 60 * 60;
/** A longer fix is no more telling, and is often a feature. */
const MAX_LINES_COUNTED = 20;
/** A fix whose message has a body can say what went wrong. */
const EXPLAINED_WEIGHT = 1.5;
/** This many lines of a fix are followed, to learn whether it wrote them. */
const LINES_CHECKED = 5;
/** A commit that changes more files is not about these in particular. */
const SWEEP_FILES = 30;

/**
 * The commits that explain a file or directory. The newest reverts come first, since they say what was tried and did
 * not work. Then come the recent fixes that wrote the most of today's lines. Only a file has an origin.
 */
export async function explainFiles(
  { files, activity, fixes, limit }: Evidence,
  workspace: Workspace,
  lineage: Lineage,
): Promise<FileExplanation> {
  const byCommit = Map.groupBy(fixes, ({ commit }) => commit.id);
  const ranked = [...byCommit.values()]
    .flatMap((group) => group.slice(0, 1).map(({ commit }) => ({ commit, group })))
    .filter(({ commit }) => classifyMessage(commit) === "fix")
    .map(({ commit, group }) => {
      const size = Math.sqrt(Math.min(MAX_LINES_COUNTED, group.flatMap(({ lines }) => lines).length));
      const message = excerptMessage(commit, []) === "" ? 1 : EXPLAINED_WEIGHT;
      return { id: commit.id, weight: size * message * weighAge(commit.committedAt, activity) };
    })
    .sort((a, b) => b.weight - a.weight)
    .map(({ id }) => id);
  const reverts = findStandingReverts(activity, new Set(files));
  const ids: string[] = [];
  for (const id of unique([...reverts.slice(0, FIRST_REVERTS), ...ranked, ...reverts])) {
    if (limit > 0 && ids.length === limit) break;
    if (await isSweep(workspace, id)) continue;
    if (reverts.includes(id) || (await wroteLines(lineage, byCommit.get(id) ?? []))) ids.push(id);
  }

  // The oldest commit of a shallow clone seems to add every file.
  const created = activity.find(({ createdAt }) => createdAt);
  const commits = await lineage.commits(created ? [...ids, created.id] : ids);
  const first = commits.get(created?.id ?? "");
  const isKnown = first && (await keepPresent(workspace.repo, first.parents)).length === first.parents.length;

  const reasons = ids
    .flatMap((id) => commits.get(id) ?? [])
    .map((commit): OverviewReason => {
      const words = (byCommit.get(commit.id) ?? []).flatMap(({ unit }) => (unit ? bareName(unit.name) : []));
      return {
        commit,
        kind: classifyMessage(commit),
        excerpt: excerptMessage(commit, words),
        tests: [],
        reverts: findRevertedSubject(commit, activity),
      };
    });
  return {
    origin: isKnown ? { commit: first, file: created?.createdAt ?? "", line: 1 } : undefined,
    reasons,
  };
}

function findStandingReverts(activity: readonly Activity[], files: ReadonlySet<string>): string[] {
  const oldest = (activity[0]?.time ?? 0) - REVERT_AGE_SECONDS;
  const undone = activity.flatMap(revertedBy);
  return (
    activity
      .filter((each) => each.kind === "revert" && each.time > oldest && each.files.some((file) => files.has(file)))
      .filter(({ id }) => !undone.some((prefix) => id.startsWith(prefix)))
      // Reverting a revert only brings a change back.
      .filter(({ subject }) => !/^\W*revert\W+revert\b/i.test(subject))
      .map(({ id }) => id)
  );
}

async function isSweep({ repo }: Workspace, commit: string): Promise<boolean> {
  const parent = await repo.objects.idOf(`${commit}^`);
  return !parent || (await unlessUnreadable(changedFiles(repo, parent, commit), [])).length > SWEEP_FILES;
}

/** Blame also names a commit that only moved, reformatted or renamed the lines, or that `.git-blame-ignore-revs` lists. */
async function wroteLines(lineage: Lineage, fixes: readonly SurvivingFix[]): Promise<boolean> {
  const [largest] = fixes.toSorted((a, b) => b.lines.length - a.lines.length);
  const start = largest?.lines[0];
  if (!largest || !start) return false;
  const { file } = largest;
  const run = largest.lines.filter((line, index) => index < LINES_CHECKED && line === start + index);
  const lines = { start, end: start + run.length - 1 };
  const writers = await lineage.writers({ kind: "lines", path: file.path, file, lines });
  return run.some((line) => !writers[line - 1]?.hides);
}

/** A subject such as "Revert #123" does not say what failed, but the subject of that change does. */
function findRevertedSubject(revert: Commit, activity: readonly Activity[]): string | undefined {
  if (classifyMessage(revert) !== "revert") return undefined;
  const prefixes = revertedBy(revert);
  const pullRequest = /(?<!\()#\d+/.exec(revert.subject)?.[0];
  const reverted = activity.find(
    ({ id, subject }) =>
      prefixes.some((prefix) => id.startsWith(prefix)) || (pullRequest && subject.endsWith(`(${pullRequest})`)),
  );
  return reverted && !revert.subject.includes(reverted.subject.replace(/ \(#\d+\)$/, ""))
    ? reverted.subject
    : undefined;
}
