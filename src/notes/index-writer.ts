import { createCommit, type FileEdit } from "../git/create-commit.ts";
import { ANONYMOUS } from "../git/identity.ts";
import { overwriteRef } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { unique } from "../support/collections.ts";
import { messageOf } from "../support/errors.ts";
import { debug, timed } from "../support/log.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { INDEX_REF, indexFiles, type MessageSearch, shardPathOf } from "./index-shards.ts";
import { differenceFrom, INDEX_IS_CORRUPT, mentionsOfNotes, openStored, unlessCorrupt } from "./reverse-index.ts";
import { NoteTree } from "./tree.ts";

/** Why the index had to be built from scratch, and how many notes were read for it. */
export interface IndexRebuild {
  readonly cause: "missing" | "corrupt";
  readonly notes: number;
}

/** Reads every note and stores a new index. Returns the number of notes. */
export async function buildIndex(workspace: Workspace, messages?: MessageSearch): Promise<number> {
  const tree = await NoteTree.open(workspace.repo);
  const { mentions, count } = await timed("read every note", () => mentionsOfNotes(workspace, tree.entries()));
  const shards = Map.groupBy(mentions, shardPathOf);
  if (tree.tip) await storeIndex(workspace.repo, indexFiles({ covers: tree.tip, notes: count }, shards, messages));
  return count;
}

/** Brings the stored index up to date. It never fails: the notes are safe, and readers cope with any index. */
export async function refreshIndex(workspace: Workspace, { tip }: NoteTree): Promise<IndexRebuild | undefined> {
  if (!tip) return undefined;
  try {
    const cause = await updateIndex(workspace, tip).catch((error) => unlessCorrupt(error) ?? ("corrupt" as const));
    return cause && { cause, notes: await buildIndex(workspace) };
  } catch (error) {
    debug(`the reverse index was not stored: ${messageOf(error)}`);
    return undefined;
  }
}

/** Applies what changed in the notes, or says that there is no index to apply it to. */
async function updateIndex(workspace: Workspace, tip: string): Promise<"missing" | undefined> {
  const stored = await openStored(workspace.repo);
  if (!stored) return "missing";
  if (workspace.cache.get(INDEX_IS_CORRUPT(stored.tree))) await buildIndex(workspace);
  else if (stored.header.covers !== tip) {
    const { header, changed, removed, added } = await differenceFrom(stored, workspace, tip);
    const additions = Map.groupBy(added, shardPathOf);
    const shards = unique([...removed.map(shardPathOf), ...additions.keys()]).map(async (path) => {
      const kept = (await stored.mentionsInShard(path)).filter(({ commit }) => !changed.has(commit));
      return [path, kept.concat(additions.get(path) ?? [])] as const;
    });
    await storeIndex(workspace.repo, indexFiles(header, new Map(await Promise.all(shards))), stored.tree);
  }
  return undefined;
}

/** Equal content gives an equal commit. */
async function storeIndex(repo: Repository, edits: Iterable<FileEdit>, tree?: string): Promise<void> {
  const plan = { parents: [], tree, edits, message: "Index the notes by file", identity: ANONYMOUS, date: new Date(0) };
  await overwriteRef(repo, INDEX_REF, await createCommit(repo, plan));
}
