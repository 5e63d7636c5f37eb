import { type Commit, readCommit, readCommits } from "../git/commits.ts";
import { listRemotes } from "../git/config.ts";
import { resolveCommit } from "../git/repository.ts";
import { runMergeBase } from "../lineage/commits/ancestry.ts";
import { failure, inputError, UltragitError } from "../support/errors.ts";
import { commitSnapshot, indexSnapshot, openSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";

export interface Range {
  /** Its commit is undefined when nothing came before. */
  readonly before: Snapshot;
  readonly after: Snapshot;
  /** Oldest first. */
  readonly commits: readonly Commit[];
}

const UNSHALLOW = "`git fetch --unshallow` brings it; in GitHub Actions, check out with `fetch-depth: 0`.";

/** The range that a command's arguments name. With neither, it is the uncommitted work. */
export function openRange(
  workspace: Workspace,
  { range, staged }: { readonly range: string | undefined; readonly staged: boolean },
): Promise<Range> {
  if (range === undefined) return uncommittedRange(workspace, staged ? "staged" : "worktree");
  if (staged) throw inputError("usage", "--staged cannot go with a RANGE", "Give one of them.");
  return namedRange(workspace, range);
}

export async function uncommittedRange(workspace: Workspace, end: "worktree" | "staged"): Promise<Range> {
  const after = await (end === "staged" ? indexSnapshot(workspace.repo) : openSnapshot(workspace.repo));
  return rangeFrom(workspace, after.commit, after);
}

/**
 * `A...B` and `A..B` are what B did since it diverged from A, `A^!` is one commit, and `A` alone is all that the
 * working tree did since it diverged from A.
 */
export async function namedRange(workspace: Workspace, typed: string): Promise<Range> {
  const { repo } = workspace;
  if (typed.endsWith("^!")) {
    const commit = await resolveRangeEnd(workspace, typed.slice(0, -2));
    const parent = (await readCommit(repo, commit))?.parents[0];
    if (parent && !(await repo.objects.idOf(parent))) throw missingBase(`the parent of ${commit} is not in this clone`);
    return rangeFrom(workspace, parent, commitSnapshot(repo, commit));
  }
  const [from = "", to, excess] = typed.split(/\.{2,3}/);
  if (excess !== undefined) throw inputError("usage", `"${typed}" is not a range`, "Write it as main...HEAD.");
  const start = await resolveRangeEnd(workspace, from || "HEAD");
  const commit = await resolveRangeEnd(workspace, to || "HEAD");
  const base = await runMergeBase(repo, start, commit);
  if (!base) {
    const message = `${from || "HEAD"} and ${to || "HEAD"} have no merge base in this clone`;
    throw repo.shallow ? missingBase(message) : missingBase(message, "Fetch the branch that this one started from.");
  }
  if (to === undefined) return rangeFrom(workspace, base, await openSnapshot(repo));
  return rangeFrom(workspace, base, commitSnapshot(repo, commit));
}

async function rangeFrom({ repo }: Workspace, base: string | undefined, after: Snapshot): Promise<Range> {
  const tip = after.commit;
  const ids =
    tip && tip !== base
      ? await repo.git.list(["rev-list", "--reverse", base ? `${base}..${tip}` : tip, "--"], "\n")
      : [];
  const commits = [...(await readCommits(repo, ids)).values()];
  return { before: commitSnapshot(repo, base), after, commits };
}

/** In CI, an unknown name has usually not been fetched, and is seldom a typing error. */
async function resolveRangeEnd({ repo, config }: Workspace, name: string): Promise<string> {
  try {
    return await resolveCommit(repo, name);
  } catch (error) {
    if (!(error instanceof UltragitError && error.code === "unknown_revision")) throw error;
    const remotes = [...listRemotes(config).keys()];
    const remote = remotes.find((each) => name.startsWith(`${each}/`));
    if (!remote && !repo.shallow) throw error;
    const message = `"${name}" is not in this clone, so there is no merge base`;
    const branch = remote ? name.slice(remote.length + 1) : name;
    if (/[~^]|^[0-9a-f]{7,}$/.test(branch) && repo.shallow) throw missingBase(message);
    const fetch = `git fetch ${repo.shallow ? "--unshallow " : ""}${remote ?? remotes[0] ?? "origin"}`;
    throw missingBase(message, `Run \`${fetch} ${branch}:refs/${remote ? "remotes" : "heads"}/${name}\`.`);
  }
}

function missingBase(message: string, hint = UNSHALLOW): UltragitError {
  return failure("no_merge_base", message, hint);
}
