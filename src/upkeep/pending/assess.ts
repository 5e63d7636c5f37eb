import { type LoggedCommit, logCommits } from "../../git/commit-log.ts";
import type { Note, Region } from "../../notes/format.ts";
import { AnnotatedChange, isAtLeast, type Match } from "../../notes/match/index.ts";
import { DIRECTORY, isSameVersion, Versions, versionInFile } from "../../notes/match/versions.ts";
import { type HeldNote, listAllPending, type PendingNote, pendingRegion } from "../../notes/pending.ts";
import { RegionFollower } from "../../notes/source/pending.ts";
import { unique } from "../../support/collections.ts";
import { lazy } from "../../support/lazy.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { indexSnapshot, openSnapshot, type Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { HistorySince } from "./history.ts";

/** What has become of a pending note's code. */
export interface Assessment extends HeldNote {
  /** The region under the names and lines that its code has in the work tree. */
  readonly region: Region;
  /** The note to store, if a commit brings its code. */
  readonly note?: Note | undefined;
  /** What to record in it otherwise, which also moves it to this worktree. */
  readonly update?: Partial<Pick<PendingNote, "withdrawn" | "reflog_mark" | "known_tips">> | undefined;
  /** Whether its edit is in no commit, work tree or stash. */
  isDiscarded(): Promise<boolean>;
  /** The note as it would be stored on a commit. */
  noteOn(commit: string): Promise<Note>;
}

interface Surroundings {
  readonly versions: Versions;
  readonly working: Snapshot;
  readonly staged: () => Promise<Snapshot>;
  readonly history: HistorySince;
}

/** Their reads then reach git in batches. */
const NOTES_AT_ONCE = 16;
const OLDER_COMMITS_SEARCHED = 50;
/** A note may wait for months. Once this many commits have not matched it, they are not compared again. */
const COMMITS_SEARCHED_AGAIN = 20;

/** Looks at the pending notes of all worktrees in one pass, and writes nothing. */
export async function assessPending(workspace: Workspace): Promise<Assessment[]> {
  const { repo, report } = workspace;
  const held = repo.root ? listAllPending(repo, report) : [];
  if (held.length === 0) return [];
  const working = await openSnapshot(repo);
  const written = held.map(({ pending }) => pendingRegion(pending).file);
  const versions = new Versions(workspace, { snapshot: working, paths: written });
  const follower = new RegionFollower(versions, working);
  const followed = await Array.fromAsync(
    mapConcurrently(held, NOTES_AT_ONCE, async ({ pending, holder }) =>
      holder === "this" ? follower.follow(pending) : pendingRegion(pending),
    ),
  );
  const history = new HistorySince(workspace, unique([...written, ...followed.map(({ file }) => file)]));
  const around = { versions, working, staged: lazy(() => indexSnapshot(repo)), history };
  return Array.fromAsync(
    mapConcurrently(held.entries(), NOTES_AT_ONCE, ([index, each]) => assess(around, each, followed[index] as Region)),
  );
}

async function assess(around: Surroundings, held: HeldNote, followed: Region): Promise<Assessment> {
  const { versions, working, history } = around;
  const { pending, holder } = held;
  const change = await readChange(around, pending, followed);
  const regionIn = async (snapshot: Snapshot): Promise<Region> => {
    const { name = followed, version } = (await change.locate(snapshot)) ?? {};
    return { ...followed, ...name, ...(version?.lines && { lines: { ...version.lines } }) };
  };
  const noteOn = async (commit: string): Promise<Note> => ({
    ...pending.note,
    commit,
    regions: [await regionIn(versions.at(commit))],
  });
  const uncommitted = await change.match(working, working.commit ? [working.commit] : []);
  const commit = await findCommit(around, held, change, uncommitted);
  const update = commit || history.isRebasing ? undefined : await findUpdate(around, held, change, uncommitted);
  const isAway = holder === "removed" ? !update : (update?.withdrawn ?? pending.withdrawn ?? false);
  return {
    ...held,
    region: await regionIn(working),
    note: commit ? await noteOn(commit) : undefined,
    update,
    isDiscarded: async () => !commit && isAway && !(await isStashed(around, change)),
    noteOn,
  };
}

async function readChange(
  { versions, working }: Surroundings,
  pending: PendingNote,
  followed: Region,
): Promise<AnnotatedChange> {
  const { text, version, object, head } = pending;
  const written = pendingRegion(pending);
  const file = text === undefined ? undefined : await versions.fileOfText(written.file, text);
  const after = file && versionInFile(file, object, written, text);
  // A note of release 0.1.0 has no id from git, which the work tree gives as long as it has the annotated code.
  const now =
    object === undefined && version !== DIRECTORY ? await versions.read(working, { file: written.file }) : undefined;
  const keys = [version, object, now?.key === version ? now.object : undefined];
  const names = followed === written ? ([written] as const) : ([written, followed] as const);
  return new AnnotatedChange(versions, { names, keys, after, base: head });
}

/**
 * The new commit that brings the annotated code, on this branch or another. A merely similar edit counts only where it can
 * be nothing but a later state of the annotated one.
 */
async function findCommit(
  around: Surroundings,
  { pending, holder }: HeldNote,
  change: AnnotatedChange,
  uncommitted: Match | undefined,
): Promise<string | undefined> {
  const { working, history } = around;
  if (!working.commit) return undefined;
  const isEligible = async (candidate: LoggedCommit, match: Match): Promise<boolean> => {
    if (match === "similar" && !(await isLaterState(around, { pending, holder }, change, candidate))) return false;
    // The commits that led up to the note are not what it is about, even under new ids.
    const version = await change.readAt(candidate.commit);
    if (match !== "exact" && version?.key === pending.base_version) return false;
    for (const original of await history.originalsOf(pending, candidate)) {
      if (isSameVersion(version, await change.readAt(original))) return false;
    }
    return true;
  };
  const onHead = await history.newCommits(pending, working.commit);
  // While the work tree has the annotated edit still to commit, a commit that matches less closely is not the one.
  const weakest = history.isRebasing
    ? "exact"
    : uncommitted && isAtLeast(uncommitted, "edited")
      ? uncommitted
      : "similar";
  const here = await change.findCommit(onHead, weakest, isEligible);
  if (isAtLeast(here?.match, "edited") || weakest !== "similar") return here?.commit;
  const onBranches = await history.newCommits(pending, "--branches");
  const found = await change.findCommit(onBranches, here ? "edited" : "similar", isEligible);
  return (found ?? here)?.commit ?? (holder === "this" ? findOlderCommit(around, pending, change) : undefined);
}

async function isLaterState(
  around: Surroundings,
  { pending, holder }: HeldNote,
  change: AnnotatedChange,
  { commit, parents }: LoggedCommit,
): Promise<boolean> {
  const { history } = around;
  if (holder === "another" || pending.withdrawn || (await isStashed(around, change))) return false;
  if (holder === "this") return (await history.whileKept(pending)).commits.includes(commit);
  // A removed worktree took its reflog with it. Its next commit is the user's own, and was not made here.
  const isMadeHere = (await history.reflog()).some(
    (entry) => entry.commit === commit && entry.action.startsWith("commit"),
  );
  return parents[0] === pending.head && !isMadeHere && history.isOwn(commit);
}

/** HEAD may have the annotated code from a commit that was there before the note, as when it was written during a merge. */
async function findOlderCommit(
  { versions, working, history }: Surroundings,
  pending: PendingNote,
  change: AnnotatedChange,
): Promise<string | undefined> {
  const now = await change.readAt(working.commit);
  const { file } = pendingRegion(pending);
  // Release 0.1.0 took a submodule for a directory that no commit has.
  const isOldPin = pending.version === DIRECTORY && now !== undefined && !now.file;
  if (!working.commit || !(isOldPin || change.isAnnotated(now))) return undefined;
  const { commits, isKept } = await history.whileKept(pending);
  if (!(isKept && commits.length > 0) && !isSameVersion(now, await change.readBase())) return undefined;
  const older = await logCommits(versions.workspace.repo, [
    `--max-count=${OLDER_COMMITS_SEARCHED}`,
    working.commit,
    "--",
    file,
  ]);
  return ((await change.findCommit(older, "exact")) ?? older[0])?.commit;
}

async function isStashed({ history }: Surroundings, change: AnnotatedChange): Promise<boolean> {
  for (const { commit, base } of await history.stashes()) {
    const isThere = await change.isMadeIn(await change.readAt(commit));
    if (isThere && !(await change.isMadeIn(await change.readAt(base)))) return true;
  }
  return false;
}

/** Notices that the annotated edit has left this worktree, or has come to it, as out of a stash. */
async function findUpdate(
  { history, working, staged }: Surroundings,
  { pending, holder }: HeldNote,
  change: AnnotatedChange,
  uncommitted: Match | undefined,
): Promise<Assessment["update"]> {
  const isHere = isAtLeast(uncommitted, "edited");
  const isKept = holder === "this" && (await history.whileKept(pending)).isKept;
  if (isHere) return isKept ? undefined : { withdrawn: false, reflog_mark: await history.reflogMark() };
  if (holder !== "this") return undefined;
  if (pending.withdrawn) {
    const { commit } = working;
    const isFarBehind = commit && (await history.newCommits(pending, commit)).length >= COMMITS_SEARCHED_AGAIN;
    return isFarBehind ? { known_tips: [...pending.known_tips, commit] } : undefined;
  }
  // A unit that is edited further shows as changed by its fingerprint. Other code has none.
  const weakest = pendingRegion(pending).fingerprint ? "changed" : "similar";
  if (!isKept) return { withdrawn: true };
  if (isAtLeast(uncommitted, weakest)) return undefined;
  // What is staged will be committed, whatever has become of it in the work tree.
  const isStaged = isAtLeast(await change.match(await staged(), working.commit ? [working.commit] : []), weakest);
  return isStaged ? undefined : { withdrawn: true };
}
