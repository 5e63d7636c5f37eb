import type { Repository } from "../git/repository.ts";
import type { Source } from "../support/streams.ts";
import { defineFact } from "../workspace/cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Catalog, catalogOf, combined, type Mention, mentionsIn } from "./catalog.ts";
import { CorruptIndex, type IndexHeader, StoredIndex } from "./index-shards.ts";
import { type NoteEntry, NoteTree, readNotes } from "./tree.ts";

/** Set by a reader that found damage in a shard, so that the next upkeep rebuilds the index. */
export const INDEX_IS_CORRUPT = defineFact<[indexTree: string], true>("corrupt index");

type IndexState = "current" | "behind" | "missing" | "corrupt";

/** What the notes have gained and lost since the index was written. */
interface IndexDifference {
  readonly header: IndexHeader;
  readonly changed: ReadonlySet<string>;
  readonly removed: readonly Mention[];
  readonly added: readonly Mention[];
}

/**
 * The stored index with the newer notes applied, so that it never gives an old answer. Undefined if there is none.
 * This and its lookups throw {@link CorruptIndex}.
 */
export async function openIndex(workspace: Workspace, notes: NoteTree): Promise<Catalog | undefined> {
  const stored = await openStored(workspace.repo);
  if (!stored || !notes.tip || stored.header.covers === notes.tip) return stored;
  const difference = await differenceFrom(stored, workspace, notes.tip);
  const unchanged: Catalog = {
    mentions: async (role, file) =>
      (await stored.mentions(role, file)).filter((m) => !difference.changed.has(m.commit)),
    files: (role) => stored.files(role),
  };
  return combined(unchanged, catalogOf(difference.added));
}

/** Reads the whole index, so it finds any damage. */
export async function indexStatus(repo: Repository): Promise<{ state: IndexState; notes: number }> {
  const notes = await NoteTree.open(repo);
  const count = async (): Promise<number> => (await Array.fromAsync(notes.entries())).length;
  try {
    const stored = await openStored(repo);
    if (!stored) return { state: notes.tip ? "missing" : "current", notes: await count() };
    await stored.files("describes");
    if (stored.header.covers === notes.tip) return { state: "current", notes: stored.header.notes };
    return { state: "behind", notes: await count() };
  } catch (error) {
    unlessCorrupt(error);
    return { state: "corrupt", notes: await count() };
  }
}

export function unlessCorrupt(error: unknown): undefined {
  if (error instanceof CorruptIndex) return undefined;
  throw error;
}

export async function mentionsOfNotes(
  workspace: Workspace,
  entries: Source<NoteEntry>,
): Promise<{ mentions: Mention[]; count: number }> {
  using progress = workspace.report.progress("Reading notes");
  const mentions: Mention[] = [];
  let count = 0;
  for await (const parsed of readNotes(workspace.repo, entries)) {
    for (const mention of mentionsIn(parsed.commit, parsed)) mentions.push(mention);
    count++;
    progress.advance();
  }
  return { mentions, count };
}

/** An index of a notes commit that is no longer here cannot be brought up to date, so it counts as missing. */
export async function openStored(repo: Repository): Promise<StoredIndex | undefined> {
  const stored = await StoredIndex.open(repo);
  return stored && (await repo.objects.idOf(`${stored.header.covers}^{tree}`)) ? stored : undefined;
}

export async function differenceFrom(stored: StoredIndex, workspace: Workspace, tip: string): Promise<IndexDifference> {
  const { repo } = workspace;
  const changes = await new NoteTree(repo, tip).changesSince(new NoteTree(repo, stored.header.covers));
  const side = (which: "before" | "after"): NoteEntry[] =>
    changes.flatMap(({ commit, [which]: blob }) => (blob ? [{ commit, blob }] : []));
  const before = await mentionsOfNotes(workspace, side("before"));
  const after = await mentionsOfNotes(workspace, side("after"));
  return {
    header: { covers: tip, notes: stored.header.notes - before.count + after.count },
    changed: new Set(changes.map(({ commit }) => commit)),
    removed: before.mentions,
    added: after.mentions,
  };
}
