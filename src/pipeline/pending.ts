import { existsSync } from "node:fs";
import { join } from "node:path";
import { identityOf } from "../git/identity.ts";
import { readReflog } from "../git/reflog.ts";
import type { Repository } from "../git/repository.ts";
import { unitNamedBy } from "../lineage/references.ts";
import type { Note, Region } from "../notes/format.ts";
import { dropPending, listPending, type PendingNote, savePending } from "../notes/pending.ts";
import { addNotes } from "../notes/store.ts";
import { isDefined, unique } from "../support/collections.ts";
import { UltragitError } from "../support/errors.ts";
import { contentId } from "../support/json.ts";
import { loadSourceFile } from "../syntax/source-file.ts";
import { commitSnapshot, openSnapshot, type Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Code } from "./query.ts";

const STASHES_SEARCHED = 20;

/** Equal in two snapshots when the code that a region describes is the same in both. Null where it is absent. */
async function versionOf(workspace: Workspace, snapshot: Snapshot, region: Region): Promise<string | null> {
  const file = await loadSourceFile(workspace, snapshot, region.file);
  if (!file) return (await snapshot.kindOf(region.file)) ?? null;
  if (!region.ast_anchor) return file.skipped ? `blob:${file.blob}` : contentId(file.text, 16);
  const { name, signature } = region.ast_anchor;
  return (
    unitNamedBy(file.units, { anchor: name, signature, fingerprint: region.fingerprint, lines: region.lines })
      ?.fingerprint ?? null
  );
}

/** The version of a region's code in the working tree, and in the commit under it. */
export async function versionsOf(
  { workspace, snapshot }: Code,
  region: Region,
): Promise<{ now: string | null; committed: string | null }> {
  const under = snapshot.commit && commitSnapshot(workspace.repo, snapshot.commit);
  return {
    now: await versionOf(workspace, snapshot, region),
    committed: under ? await versionOf(workspace, under, region) : null,
  };
}

/** Keeps a one-region note until its code is committed. */
export async function holdPending(code: Code, note: Note): Promise<void> {
  const { repo } = code.workspace;
  const { now, committed } = await versionsOf(code, note.regions[0] as Region);
  const tips = await repo.git.list(["for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"], "\n");
  const known = unique([code.snapshot.commit, ...tips].filter(isDefined));
  savePending(repo, { note, version: now ?? "", base_version: committed, known_tips: known });
}

/** Attaches each pending note whose change has been committed, and returns the others. */
export async function settlePending(workspace: Workspace): Promise<PendingNote[]> {
  const waiting: PendingNote[] = [];
  for (const pending of workspace.repo.root ? listPending(workspace.repo, workspace.report) : []) {
    try {
      const commit = await commitThatBrought(workspace, pending);
      if (!commit) {
        waiting.push(pending);
        continue;
      }
      // Stored before it is dropped. If we are killed in between, storing it again changes nothing.
      await addNotes(workspace, [{ ...pending.note, commit }], { message: "Attach a pending note", hurried: true });
      dropPending(workspace.repo, pending);
    } catch (error) {
      if (!(error instanceof UltragitError)) throw error;
      workspace.report.advise(`a pending note could not be attached yet: ${error.message}`);
      waiting.push(pending);
    }
  }
  return waiting;
}

/**
 * The first new commit with the code as it was annotated. If the code was edited again before the commit, it is the
 * user's own first commit to change it; someone else's, brought by a pull, is not what the note is about.
 * Nor is any commit, while the annotated code waits in a stash.
 */
async function commitThatBrought(workspace: Workspace, pending: PendingNote): Promise<string | undefined> {
  const { repo, config } = workspace;
  const [region] = pending.note.regions;
  const working = await openSnapshot(repo);
  if (!region || !working.commit || pending.known_tips.includes(working.commit)) return undefined;

  const args = [
    "log",
    "--format=%H %ae",
    "--reverse",
    "--topo-order",
    "--ignore-missing",
    "--stdin",
    "--",
    region.file,
  ];
  const stdin = [working.commit, ...pending.known_tips.map((tip) => `^${tip}`), ""].join("\n");
  const { email } = identityOf(repo.git.env, config);
  const versionAt = (commit: string): Promise<string | null> =>
    versionOf(workspace, commitSnapshot(repo, commit), region);
  let firstOwnChange: string | undefined;
  for (const line of await repo.git.list(args, "\n", { stdin })) {
    const [commit = "", author] = line.split(" ");
    const version = await versionAt(commit);
    if (version === pending.version) return commit;
    // A rebase gives new ids to the commits that led up to the note, and those are not what it is about.
    if (version === pending.base_version) firstOwnChange = undefined;
    const changesIt =
      version !== null && version !== pending.base_version && version !== (await versionAt(`${commit}^`));
    if (changesIt && author === email) firstOwnChange ??= commit;
  }
  const allCommitted = (await versionOf(workspace, working, region)) === (await versionAt(working.commit));
  if (!allCommitted || !firstOwnChange || isRebasing(repo)) return undefined;
  const stashed = (await readReflog(repo, STASHES_SEARCHED, "refs/stash")).flatMap(({ commit }) => [
    commit,
    `${commit}^3`,
  ]);
  return (await Promise.all(stashed.map(versionAt))).includes(pending.version) ? undefined : firstOwnChange;
}

/** The annotated code may then be in an autostash, and the commits so far are not the last word. */
function isRebasing({ gitDir }: Repository): boolean {
  return ["rebase-merge", "rebase-apply"].some((name) => existsSync(join(gitDir, name)));
}
