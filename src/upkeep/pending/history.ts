import { existsSync } from "node:fs";
import { join } from "node:path";
import { type LoggedCommit, logCommits } from "../../git/commit-log.ts";
import { readCommit, readCommits } from "../../git/commits.ts";
import { getIdentity } from "../../git/identity.ts";
import { entriesSinceMark, markReflog, type ReflogEntry, readReflog } from "../../git/reflog.ts";
import type { PendingNote } from "../../notes/pending.ts";
import { authorshipId } from "../../notes/rewrite/evidence.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import type { Workspace } from "../../workspace/workspace.ts";

const REFLOG_ENTRIES = 100;
const STASHES_SEARCHED = 20;
const REWRITTEN_SEARCHED = 250;
/** Git walks history faster without a long list of paths, and a command line has a limit. */
const MAX_PATHS = 100;

/** What has happened in the repository since some notes were written. Git is asked once for all that share an answer. */
export class HistorySince {
  readonly reflog = lazy(() => readReflog(this.workspace.repo, REFLOG_ENTRIES));
  readonly reflogMark = lazy(async () => markReflog(await this.reflog()));

  /** The commits of the stashes, with the commit that each was made on. */
  readonly stashes = lazy(async (): Promise<{ commit: string; base: string }[]> => {
    const entries = await readReflog(this.workspace.repo, STASHES_SEARCHED, "refs/stash");
    const stashes = await readCommits(
      this.workspace.repo,
      entries.map(({ commit }) => commit),
    );
    // The third parent holds the untracked files.
    return [...stashes.values()].flatMap(({ id, parents: [base = "", , ...untracked] }) =>
      [id, ...untracked].map((commit) => ({ commit, base })),
    );
  });

  readonly #newCommits = memoize((stdin: string) =>
    memoize((tips: string): Promise<LoggedCommit[]> => {
      const order = ["--reverse", "--topo-order", "--full-history", "--ignore-missing"];
      const paths = this.paths.length > MAX_PATHS ? [] : this.paths;
      return logCommits(this.workspace.repo, [...order, tips, "--stdin", "--", ...paths], { stdin });
    }),
  );
  readonly #sinceMark = memoize(async (mark: string) => entriesSinceMark(await this.reflog(), mark));
  readonly #replaced = memoize(async (range: string) => {
    const { repo } = this.workspace;
    const args = ["rev-list", `--max-count=${REWRITTEN_SEARCHED}`, "--ignore-missing", range, "--"];
    const commits = await readCommits(repo, await repo.git.list(args, "\n"));
    return Map.groupBy(commits.values(), authorshipId);
  });
  readonly isOwn = memoize(async (commit: string): Promise<boolean> => {
    const { repo, config } = this.workspace;
    const author = await repo.git.line(["log", "-1", "--format=%ae", commit, "--"]);
    return author === getIdentity(repo.git.env, config).email;
  });

  /** `paths` are those of the notes. */
  constructor(
    private readonly workspace: Workspace,
    private readonly paths: readonly string[],
  ) {}

  /** During a rebase the annotated code may be in an autostash, and more commits may follow. */
  get isRebasing(): boolean {
    return ["rebase-merge", "rebase-apply"].some((name) => existsSync(join(this.workspace.repo.gitDir, name)));
  }

  /** The commits that `tips` reach and that were made after the note, oldest first. */
  async newCommits({ known_tips }: PendingNote, tips: string): Promise<LoggedCommit[]> {
    return known_tips.includes(tips) ? [] : this.#newCommits(known_tips.map((tip) => `^${tip}\n`).join(""))(tips);
  }

  /** The commits from before the note that a rebase or an amend has turned into this one. */
  async originalsOf({ head }: PendingNote, { commit, parents }: LoggedCommit): Promise<string[]> {
    const copy = head && parents[0] !== head ? await readCommit(this.workspace.repo, commit) : undefined;
    const originals = copy && (await this.#replaced(`${commit}..${head}`)).get(authorshipId(copy));
    return originals?.map(({ id }) => id) ?? [];
  }

  /**
   * The commits made in this worktree while the annotated edit can be assumed to have stayed in it, and whether that still
   * holds. A reset ends it, since the reflog does not tell a stash or a `--hard` reset from one that kept the files.
   */
  async whileKept({ reflog_mark, head, withdrawn }: PendingNote): Promise<{ commits: string[]; isKept: boolean }> {
    const since = withdrawn
      ? undefined
      : reflog_mark
        ? await this.#sinceMark(reflog_mark)
        : await this.#sinceHead(head);
    if (!since) return { commits: [], isKept: false };
    const reset = since.findLastIndex(({ action }) => action.startsWith("reset"));
    const made = since.slice(reset + 1).filter(({ action }) => action.startsWith("commit"));
    return { commits: made.map(({ commit }) => commit), isKept: reset < 0 };
  }

  /** For a note with no mark: everything since HEAD came to the commit that the note was written on. */
  async #sinceHead(head: string | undefined): Promise<ReflogEntry[]> {
    const entries = await this.reflog();
    const arrival = entries.findIndex(({ commit }, index) => commit === head && entries[index + 1]?.commit !== head);
    return arrival < 0 ? entries : entries.slice(0, arrival);
  }
}
