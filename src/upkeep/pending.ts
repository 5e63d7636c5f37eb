import { existsSync } from "node:fs";
import { join } from "node:path";
import { getIdentity } from "../git/identity.ts";
import { readReflog } from "../git/reflog.ts";
import type { Repository } from "../git/repository.ts";
import type { Note, Region } from "../notes/format.ts";
import {
  dropPending,
  isHeldByWorktree,
  listBackups,
  listPending,
  type PendingNote,
  savePending,
} from "../notes/pending.ts";
import { findRegionUnit, followRegion, renumberRegion } from "../notes/source/pending.ts";
import { addNotes } from "../notes/store.ts";
import { loadSourceFile } from "../source/source-file.ts";
import { isDefined, unique } from "../support/collections.ts";
import { UltragitError } from "../support/errors.ts";
import { contentId } from "../support/json.ts";
import { lazy } from "../support/lazy.ts";
import { commitSnapshot, openSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";

const STASHES_SEARCHED = 20;

/** Equal in two snapshots when the code that a region describes is the same in both. Null where it is absent. */
async function readVersion(workspace: Workspace, snapshot: Snapshot, region: Region): Promise<string | null> {
  const file = await loadSourceFile(workspace, snapshot, region.file);
  if (!file) return (await snapshot.kindOf(region.file)) ?? null;
  if (!region.ast_anchor) return file.skipped ? `blob:${file.blob}` : contentId(file.text, 16);
  return findRegionUnit(file, region)?.fingerprint ?? null;
}

/** The version of a region's code in the working tree, and in the commit under it. */
export async function readVersions(
  workspace: Workspace,
  snapshot: Snapshot,
  region: Region,
): Promise<{ now: string | null; committed: string | null }> {
  const under = snapshot.commit && commitSnapshot(workspace.repo, snapshot.commit);
  return {
    now: await readVersion(workspace, snapshot, region),
    committed: under ? await readVersion(workspace, under, region) : null,
  };
}

/** Keeps a one-region note until its code is committed. */
export async function holdPending(workspace: Workspace, snapshot: Snapshot, note: Note): Promise<void> {
  const { repo } = workspace;
  const region = note.regions[0] as Region;
  const { now, committed } = await readVersions(workspace, snapshot, region);
  const tips = await repo.git.list(["for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"], "\n");
  savePending(repo, {
    note,
    version: now ?? "",
    base_version: committed,
    known_tips: unique([snapshot.commit, ...tips].filter(isDefined)),
    head: snapshot.commit,
    text: region.lines ? (await loadSourceFile(workspace, snapshot, region.file))?.text : undefined,
  });
}

/** Attaches each pending note whose change has been committed, and returns the others, placed in the working tree. */
export async function settlePending(workspace: Workspace): Promise<PendingNote[]> {
  const { repo, report } = workspace;
  const waiting: PendingNote[] = [];
  const openWorkTree = lazy(() => openSnapshot(repo));
  for (const pending of repo.root ? listPending(repo, report) : []) {
    const working = await openWorkTree();
    const renamed = await followRegion(workspace, working, pending);
    const code = new AnnotatedCode(workspace, pending, renamed);
    if (await attach(workspace, code, () => findCommitToAttach(workspace, code, working))) continue;
    const regions = [await renumberRegion(workspace, working, renamed, pending)];
    waiting.push({ ...pending, note: { ...pending.note, regions } });
  }
  for (const backup of repo.root ? listBackups(repo, report) : []) {
    const code = new AnnotatedCode(workspace, backup, backup.note.regions[0] as Region);
    await attach(workspace, code, async () => {
      const { exact, firstOwn } = await code.commitsAmong("--branches");
      return exact ?? (isHeldByWorktree(repo, backup) ? undefined : firstOwn);
    });
  }
  return waiting;
}

async function attach(
  workspace: Workspace,
  code: AnnotatedCode,
  findCommit: () => Promise<string | undefined>,
): Promise<boolean> {
  const { repo, report } = workspace;
  try {
    const commit = await findCommit();
    if (!commit) return false;
    const regions = [await code.regionAt(commitSnapshot(repo, commit))];
    // Stored before it is dropped. If we are killed in between, storing it again changes nothing.
    const note = { ...code.pending.note, commit, regions };
    await addNotes(workspace, [note], { message: "Attach a pending note", skipIndex: true });
    dropPending(repo, code.pending);
    return true;
  } catch (error) {
    if (!(error instanceof UltragitError)) throw error;
    report.advise(`a pending note could not be attached yet: ${error.message}`);
    return false;
  }
}

/** The code of a pending note, under the name that the note gives it or else under the one that it has now. */
class AnnotatedCode {
  readonly #written: Region;

  constructor(
    private readonly workspace: Workspace,
    readonly pending: PendingNote,
    private readonly renamed: Region,
  ) {
    this.#written = pending.note.regions[0] as Region;
  }

  async versionIn(snapshot: Snapshot): Promise<string | null> {
    return readVersion(this.workspace, snapshot, await this.#nameIn(snapshot));
  }

  readonly versionAt = (commit: string): Promise<string | null> =>
    this.versionIn(commitSnapshot(this.workspace.repo, commit));

  async regionAt(snapshot: Snapshot): Promise<Region> {
    return renumberRegion(this.workspace, snapshot, await this.#nameIn(snapshot), this.pending);
  }

  /** Of the commits made since the note: the first with the code as it was annotated, and the user's first to change it. */
  async commitsAmong(tips: string): Promise<{ exact?: string; firstOwn?: string | undefined }> {
    const { repo, config } = this.workspace;
    const { version: annotated, base_version, known_tips } = this.pending;
    const order = ["--reverse", "--topo-order", "--ignore-missing"];
    const args = ["log", "--format=%H %ae", ...order, tips, "--stdin", "--", this.#written.file, this.renamed.file];
    const stdin = known_tips.map((tip) => `^${tip}\n`).join("");
    const { email } = getIdentity(repo.git.env, config);
    let firstOwn: string | undefined;
    for (const line of await repo.git.list(args, "\n", { stdin })) {
      const [commit = "", author] = line.split(" ");
      const version = await this.versionAt(commit);
      if (version === annotated) return { exact: commit };
      // A rebase gives new ids to the commits that led up to the note, and those are not what it is about.
      if (version === base_version) firstOwn = undefined;
      const changesIt =
        version !== null && version !== base_version && version !== (await this.versionAt(`${commit}^`));
      if (changesIt && author === email) firstOwn ??= commit;
    }
    return { firstOwn };
  }

  async #nameIn(snapshot: Snapshot): Promise<Region> {
    const isAsWritten =
      this.renamed === this.#written || (await readVersion(this.workspace, snapshot, this.#written)) !== null;
    return isAsWritten ? this.#written : this.renamed;
  }
}

/**
 * The first new commit with the code as it was annotated, which may be on a branch that the user has left since. If the
 * code was edited again before the commit, it is the user's own first commit to change it; someone else's, brought by
 * a pull, is not what the note is about. Nor is any commit, while the annotated code waits in a stash.
 */
async function findCommitToAttach(
  { repo }: Workspace,
  code: AnnotatedCode,
  working: Snapshot,
): Promise<string | undefined> {
  const { version: annotated, known_tips } = code.pending;
  if (!working.commit) return undefined;
  const { exact, firstOwn } = known_tips.includes(working.commit) ? {} : await code.commitsAmong(working.commit);
  if (exact || isRebasing(repo)) return exact;
  const now = await code.versionIn(working);
  if (now !== (await code.versionAt(working.commit))) return undefined;
  const stashes = await readReflog(repo, STASHES_SEARCHED, "refs/stash");
  const stashed = stashes.flatMap(({ commit }) => [commit, `${commit}^3`]);
  if ((await Promise.all(stashed.map(code.versionAt))).includes(annotated)) return undefined;
  return firstOwn ?? (await code.commitsAmong("--branches")).exact;
}

/** During a rebase the annotated code may be in an autostash, and more commits may follow. */
function isRebasing({ gitDir }: Repository): boolean {
  return ["rebase-merge", "rebase-apply"].some((name) => existsSync(join(gitDir, name)));
}
