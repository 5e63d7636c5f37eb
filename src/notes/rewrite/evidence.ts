import { type Commit, keepPresent, readCommit } from "../../git/commits.ts";
import type { CommitPair } from "../../git/patch-ids.ts";
import type { Repository } from "../../git/repository.ts";
import { isDefined, unique } from "../../support/collections.ts";
import { contentId } from "../../support/json.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Note } from "../format.ts";
import { followedRemotes, type Remote } from "../remotes.ts";
import { updateNotes } from "../store.ts";
import { NoteTree } from "../tree.ts";
import { cachedPatchIds } from "./patches.ts";

/** What identifies the change of an annotated commit, alone or squashed with the rest of its branch. */
export interface Evidence {
  readonly patch_ids: string[];
  readonly forked_from: string[];
}

interface Unmerged {
  readonly parent: string;
  /** The merge base of its branch and the trunk. */
  readonly base: string;
  readonly depth: number;
  readonly children: string[];
}

/** A longer branch is assumed to be long-lived, and never squashed. */
const MAX_DEPTH = 250;
const MAX_NOTES_RECORDED = 1000;

/** Identifies a commit by what a rebase keeps even when the patch changes. */
export function authorshipId({ author, timestamp, subject }: Commit): string {
  return contentId([author, timestamp, subject], 12);
}

/** The ids that a commit shares with its rewrites: that of its authorship, and that of its `change-id` header if any. */
export function listIdentities(commit: Commit | undefined): string[] {
  if (!commit) return [];
  return [authorshipId(commit), ...(commit.changeId ? [contentId(["change", commit.changeId], 12)] : [])];
}

/** The commits that `tips` reach and `trunk` does not. */
export class Branches {
  readonly #commits = new Map<string, Unmerged>();
  readonly #skipped = new Set<string>();

  private constructor(private readonly workspace: Workspace) {}

  static async between(workspace: Workspace, trunk: string, tips: readonly string[]): Promise<Branches> {
    const branches = new Branches(workspace);
    const args = ["rev-list", "--parents", "--topo-order", "--reverse", "--stdin"];
    const stdin = [...tips, `^${trunk}`, ""].join("\n");
    for (const line of await workspace.repo.git.list(args, "\n", { stdin })) {
      const [commit = "", ...parents] = line.split(" ");
      await branches.#add(commit, parents, trunk);
    }
    return branches;
  }

  get commits(): string[] {
    return [...this.#commits.keys()];
  }

  /** The evidence for each note on these commits. `isEnd` says which commits may be a branch's tip. */
  async evidenceFor(notes: readonly Note[], isEnd: (commit: string) => boolean): Promise<Map<string, Evidence>> {
    const pairs = new Map<string, CommitPair>();
    const wanted = notes.flatMap((note) => {
      const own = this.#commits.get(note.commit);
      if (!own) return [];
      const branches = [...this.#descendants(note.commit)].filter(([commit]) => isEnd(commit));
      const keys = [[note.commit, { base: own.parent }] as const, ...branches].map(([commit, { base }]) => {
        pairs.set(commit + base, { commit, base });
        return commit + base;
      });
      return [{ note, base: own.base, keys }];
    });
    const ids = await cachedPatchIds(this.workspace, [...pairs.values()]);
    const byKey = new Map([...pairs.keys()].map((key, index) => [key, ids[index]]));
    const found = wanted.map(async ({ note, base, keys }): Promise<[string, Evidence]> => {
      const patches = keys.map((key) => byKey.get(key)).filter(isDefined);
      const commit = await readCommit(this.workspace.repo, note.commit);
      const described = new Set(note.regions.map(({ file }) => file));
      const all = patches.flatMap(({ whole, files }) => [
        whole,
        ...files.map(([path, id]) => (described.has(path) ? id : undefined)),
      ]);
      const patch_ids = unique([...listIdentities(commit), ...all].filter(isDefined));
      return [note.commit, { patch_ids, forked_from: [base] }];
    });
    return new Map(await Promise.all(found));
  }

  /** Parents come first. A commit that shares no history with the trunk, or lies too deep, is left out. */
  async #add(commit: string, parents: readonly string[], trunk: string): Promise<void> {
    const [parent] = parents;
    if (parent === undefined || parents.some((each) => this.#skipped.has(each))) return void this.#skipped.add(commit);
    const earlier = parents.map((each) => this.#commits.get(each));
    const depth = 1 + Math.max(...earlier.map((each) => each?.depth ?? 0));
    const bases = unique(parents.map((each, index) => earlier[index]?.base ?? each));
    const base = bases.length > 1 ? await this.workspace.repo.git.line(["merge-base", commit, trunk]) : bases[0];
    if (base === undefined || depth > MAX_DEPTH) return void this.#skipped.add(commit);
    for (const each of earlier) each?.children.push(commit);
    this.#commits.set(commit, { parent, base, depth, children: [] });
  }

  /** Includes the commit itself. */
  #descendants(commit: string): Map<string, Unmerged> {
    const found = new Map<string, Unmerged>();
    const queue = new Set([commit]);
    for (const id of queue) {
      const unmerged = this.#commits.get(id);
      if (unmerged) found.set(id, unmerged);
      for (const child of unmerged?.children ?? []) queue.add(child);
    }
    return found;
  }
}

/**
 * Stores evidence in the notes of unmerged commits before a push. After a squash merge, a clone that never had those
 * commits needs it to place their notes. `branches` are the pushed tips; by default all.
 */
export async function recordEvidence(
  workspace: Workspace,
  remote: Remote,
  branches?: readonly string[],
): Promise<void> {
  const { repo, config } = workspace;
  const [ours, theirs] = await Promise.all([NoteTree.open(repo), NoteTree.open(repo, remote.trackingRef)]);
  const trunk = await findTrunk(repo, [...followedRemotes(config), remote]);
  if (!ours.tip || !trunk) return;
  const unsent = (await ours.changesSince(theirs)).filter(({ after }) => after).map(({ commit }) => commit);
  const tips = branches ?? (await repo.git.list(["for-each-ref", "--format=%(objectname)", "refs/heads"], "\n"));
  const loose = await keepPresent(repo, unsent.slice(0, MAX_NOTES_RECORDED));
  const unmerged = await Branches.between(workspace, trunk, [...tips, ...loose]);
  const parsed = await Promise.all(unmerged.commits.map((commit) => ours.read(commit)));
  const notes = parsed.flatMap((each) => (each?.note && !each.problem ? [each.note] : []));
  if (notes.length === 0) return;

  const evidence = await unmerged.evidenceFor(notes, (commit) => tips.includes(commit));
  await updateNotes(workspace, { message: "Record the patch ids of unmerged commits" }, async (draft) => {
    for (const [commit, fields] of evidence) {
      const { note } = (await draft.read(commit)) ?? {};
      if (note) await draft.add({ ...note, ...fields });
    }
  });
}

/** The project's main branch. Upstream's is preferred, since a fork's may be behind or hold the proposal. */
async function findTrunk(repo: Repository, remotes: readonly Remote[]): Promise<string | undefined> {
  const names = remotes
    .map(({ address }) => address)
    .sort((a, b) => Number(b === "upstream") - Number(a === "upstream"));
  const refs = names.flatMap((name) => ["HEAD", "main", "master"].map((branch) => `refs/remotes/${name}/${branch}`));
  return (await Promise.all(refs.map((ref) => repo.objects.idOf(`${ref}^{commit}`)))).find(isDefined);
}
