import { type LoggedCommit, logCommits } from "../../git/commit-log.ts";
import { keepPresent } from "../../git/commits.ts";
import { readReflog } from "../../git/reflog.ts";
import type { Repository } from "../../git/repository.ts";
import { loadAncestry } from "../../lineage/commits/ancestry.ts";
import { openIndex, unlessCorrupt } from "../../notes/reverse-index.ts";
import { Branches, type Evidence } from "../../notes/rewrite/evidence.ts";
import { readOwnPatches } from "../../notes/rewrite/patches.ts";
import { findOrphans, isSuperseded, type Orphan } from "../../notes/source/orphans.ts";
import { withTrailers } from "../../notes/trailers.ts";
import { NoteTree, unreadableNote } from "../../notes/tree.ts";
import { isDefined, unique } from "../../support/collections.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { OrphanMatcher, type Placement } from "./match.ts";

export interface RepairPlan {
  readonly placements: readonly Placement[];
  /** With the regions that found no place. */
  readonly unplaced: readonly Orphan[];
}

export const DEFAULT_SCAN_LIMIT = 1000;

/** Notes can arrive after their commit did, so a pull looks a little further back than what it brought. */
const RECENT_COMMITS = 30;
const REFLOG_ENTRIES = 500;
const EMPTY_PLAN: RepairPlan = { placements: [], unplaced: [] };

/** Matches every orphan against the newest commits. */
export async function planRepair(workspace: Workspace, head: string, scanLimit: number): Promise<RepairPlan> {
  const tree = await NoteTree.open(workspace.repo);
  const cap = scanLimit > 0 ? [`--max-count=${scanLimit}`] : [];
  return plan(workspace, tree, head, await annotatedCommits(tree), () =>
    listCandidates(workspace.repo, [...cap, head]),
  );
}

/** After a pull: just the notes on the files that recent commits changed, so the cost does not grow with the notes. */
export async function planRecentRepair(
  workspace: Workspace,
  head: string,
  before: string | undefined,
): Promise<RepairPlan> {
  const { repo } = workspace;
  const tree = await NoteTree.open(repo);
  if (!tree.tip) return EMPTY_PLAN;
  const brought = Number((before && (await repo.git.line(["rev-list", "--count", `${before}..${head}`, "--"]))) ?? 0);
  const count = Math.min(brought + RECENT_COMMITS, DEFAULT_SCAN_LIMIT);
  const candidates = await listCandidates(repo, [`--max-count=${count}`, head]);
  const throughIndex = async (): Promise<string[] | undefined> => {
    const index = await openIndex(workspace, tree);
    const files = unique(candidates.flatMap(({ files }) => files));
    const mentions = index && (await Promise.all(files.map((file) => index.mentions("describes", file))));
    return mentions?.flat().map(({ commit }) => commit);
  };
  const commits = (await throughIndex().catch(unlessCorrupt)) ?? (await annotatedCommits(tree));
  return plan(workspace, tree, head, commits, async () => candidates);
}

/**
 * Places every note and trailer that `from` has and `onto` lacks. After a rebase, the commits that lead up to `onto` have
 * taken their places one by one. Any other note goes to `onto`.
 */
export async function planNamedRepair(workspace: Workspace, from: string, onto: string): Promise<RepairPlan> {
  const { repo } = workspace;
  const tree = await NoteTree.open(repo);
  const isHere = await repo.objects.idOf(from);
  const commits = isHere ? await repo.git.list(["rev-list", "--reverse", `${onto}..${from}`, "--"], "\n") : [from];
  const range = [`--max-count=${commits.length}`, "--first-parent", onto, ...(isHere ? [`^${from}`] : [])];
  const patches = await readOwnPatches(workspace, commits);
  const evidence = commits.map((commit, index): [string, Evidence] => [
    commit,
    { patch_ids: [patches[index]?.whole].filter(isDefined), forked_from: [] },
  ]);
  const matcher = await OrphanMatcher.among(workspace, await listCandidates(repo, range), new Map(evidence));
  const placements: Placement[] = [];
  for (const commit of commits) {
    const stored = await tree.read(commit);
    const note = stored?.problem ? undefined : await withTrailers(workspace, commit, stored?.note);
    if (note) placements.push(...(await matcher.placeAll(note, onto)));
    else if (stored) placements.push({ from: commit, to: onto, operation: "squash", method: "named" });
  }
  return { placements, unplaced: [] };
}

/** For the notes that the `undone` commits reach and `head` lacks, among the `count` newest commits. */
export async function planResetRepair(
  workspace: Workspace,
  undone: readonly string[],
  head: string,
  count: number,
): Promise<RepairPlan> {
  const { repo } = workspace;
  const tree = await NoteTree.open(repo);
  const commits = await repo.git.list(["rev-list", "--ignore-missing", ...undone, `^${head}`, "--"], "\n");
  const notes = (await Promise.all(commits.map((commit) => tree.read(commit)))).flatMap((parsed) => parsed?.note ?? []);
  const annotated = notes.filter((note) => !isSuperseded({ note })).map(({ commit }) => commit);
  return plan(workspace, tree, head, annotated, () => listCandidates(repo, [`--max-count=${count}`, head]));
}

async function plan(
  workspace: Workspace,
  tree: NoteTree,
  head: string,
  commits: readonly string[],
  candidates: () => Promise<LoggedCommit[]>,
): Promise<RepairPlan> {
  if (commits.length === 0) return EMPTY_PLAN;
  const { generationOf } = await loadAncestry(workspace, head);
  const orphans = await findOrphans(
    commits,
    (commit) => generationOf(commit) !== undefined,
    async (commit) => {
      const { note, problem } = (await tree.read(commit)) ?? {};
      if (problem) workspace.report.warn(unreadableNote(commit, problem));
      return note;
    },
  );
  if (orphans.length === 0) return EMPTY_PLAN;
  const matcher = await OrphanMatcher.among(
    workspace,
    await candidates(),
    await liveEvidence(workspace, head, orphans),
  );
  const found = await matcher.place(orphans);

  const bySource = Map.groupBy(found, ({ from }) => from);
  const isTaken = ({ note }: Orphan, id?: string): boolean =>
    bySource.get(note.commit)?.some(({ regions }) => !regions || regions.includes(id ?? "")) ?? false;
  const taken = new Set(orphans.flatMap((o) => o.regions.filter(({ id }) => isTaken(o, id)).map(({ id }) => id)));
  const unplaced = orphans
    .filter((orphan) => !isSuperseded(orphan) && !isTaken(orphan))
    .map(({ note, regions }) => ({ note, regions: regions.filter(({ id }) => !taken.has(id)) }))
    .filter(({ note, regions }) => regions.length > 0 || note.regions.length === 0);
  // An earlier copy adds nothing where a later one goes.
  const successors = new Map(orphans.map(({ note }) => [note.commit, note.carried_to ?? []]));
  const isRepeat = ({ from, to, regions: ids }: Placement): boolean => {
    const later = (successors.get(from) ?? []).flatMap(({ commit, regions }) =>
      regions ? [] : (bySource.get(commit) ?? []),
    );
    return later.some((each) => each.to === to && (!each.regions || ids?.every((id) => each.regions?.includes(id))));
  };
  return { placements: found.filter((placement) => !isRepeat(placement)), unplaced };
}

/** From the old commits themselves, where this clone still has them. Their branch may be known only to the reflog. */
async function liveEvidence(
  workspace: Workspace,
  head: string,
  orphans: readonly Orphan[],
): Promise<Map<string, Evidence>> {
  const { repo } = workspace;
  const notes = orphans.map(({ note }) => note);
  const commits = notes.map(({ commit }) => commit);
  const present = await keepPresent(repo, commits);
  if (present.length === 0) return new Map();
  const args = ["for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"];
  const [branches, reflog] = await Promise.all([repo.git.list(args, "\n"), readReflog(repo, REFLOG_ENTRIES)]);
  const ends = new Set([...present, ...branches, ...reflog.map(({ commit }) => commit)]);
  return (await Branches.between(workspace, head, [...ends])).evidenceFor(notes, (commit) => ends.has(commit));
}

async function annotatedCommits(tree: NoteTree): Promise<string[]> {
  return (await Array.fromAsync(tree.entries())).map(({ commit }) => commit);
}

function listCandidates(repo: Repository, range: readonly string[]): Promise<LoggedCommit[]> {
  return logCommits(repo, ["--no-merges", ...range, "--"]);
}
