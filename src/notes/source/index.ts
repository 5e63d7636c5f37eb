import { type Ancestry, ancestryOf } from "../../lineage/commits/ancestry.ts";
import { isDefined } from "../../support/collections.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { counted } from "../../support/words.ts";
import { catchUp } from "../../upkeep/catch-up.ts";
import { settlePending } from "../../upkeep/pending.ts";
import { adviseOfRemoteNotes } from "../../upkeep/repair/advice.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Catalog, catalogOf, combined, type Mention, mentionsIn, type Role } from "../catalog.ts";
import type { Note } from "../format.ts";
import { CorruptIndex } from "../index-shards.ts";
import { mergeNotes } from "../merge.ts";
import { PENDING } from "../pending.ts";
import { mentionsOfNotes, openIndex, rebuildIndex } from "../reverse-index.ts";
import { withTrailers } from "../trailers.ts";
import { type NoteEntry, NoteTree, unreadableNote } from "../tree.ts";
import { revertsAt } from "./reverts.ts";
import { trailerNotesAt } from "./trailer-notes.ts";

/** Every note that counts for a snapshot: those on the commits that it can reach or in their trailers, and the pending ones. */
export interface Notebook extends Catalog {
  readonly isEmpty: boolean;
  /** Also reads notes that do not count, since a note may point to one. */
  read(commit: string): Promise<Note | undefined>;
  /** The mentions in stored notes that do not count. */
  outOfReach(role: Role, file: string): Promise<readonly Mention[]>;
  /** Changes whenever a stored note does. */
  readonly version: string | undefined;
  /** Higher for a later commit, and highest for a pending note. */
  generationOf(commit: string): Promise<number | undefined>;
  isReverted(commit: string): Promise<boolean>;
  /** How the notes have been found so far. */
  scan(): Scan;
  /** Equal for two notebooks of one commit when they hold the same notes. */
  readonly state: string;
}

export interface Scan {
  readonly method: "linear" | "reverse_index";
  readonly commits: number;
}

/** Only `deps` reads notes one by one and stops at a limit. Every other query builds the index instead. */
export interface LinearScan {
  readonly limit: number;
  readonly always: boolean;
}

const UNREADABLE_NAMED = 10;

export async function openNotebook(workspace: Workspace, snapshot: Snapshot, linear?: LinearScan): Promise<Notebook> {
  await catchUp(workspace);
  const stillPending = await settlePending(workspace);
  const drafts = snapshot.isWorkingTree ? stillPending.map(({ note }) => note) : [];
  const pending = drafts.length > 0 ? drafts.reduce(mergeNotes) : undefined;
  const tip = snapshot.commit;
  const tree = await NoteTree.open(workspace.repo);
  if (!tree.tip) adviseOfRemoteNotes(workspace);
  const ancestry = lazy(async () => (tip ? ancestryOf(workspace, tip) : undefined));
  // With no cache each walks all of history, so they start now and the query goes on. A failure is met where they are used.
  const trailers = tip ? trailerNotesAt(workspace, tip) : Promise.resolve(undefined);
  void Promise.allSettled([trailers, tree.tip && ancestry()]);
  const stored = tip && tree.tip ? new StoredNotes(workspace, tree, tip, ancestry, linear) : undefined;
  const catalog = combined(catalogOf(mentionsIn(PENDING, { note: pending })), ...[stored].filter(isDefined), {
    mentions: async (role, file) => (await (await trailers)?.catalog.mentions(role, file)) ?? [],
    files: async (role) => (await (await trailers)?.catalog.files(role)) ?? [],
  });
  const reverts = lazy(async () => (tip ? revertsAt(workspace, tip) : () => false));
  const parsed = memoize((commit: string) => tree.read(commit));
  const read = memoize(async (commit: string): Promise<Note | undefined> => {
    const note = commit === PENDING ? pending : (await parsed(commit))?.note;
    return (await trailers)?.commits.has(commit) ? withTrailers(workspace, commit, note) : note;
  });

  const unreadable = (await stored?.mentions("unreadable", ".")) ?? [];
  for (const { commit } of unreadable.slice(0, UNREADABLE_NAMED)) {
    workspace.report.warn(unreadableNote(commit, (await parsed(commit))?.problem ?? ""));
  }
  if (unreadable.length > UNREADABLE_NAMED) {
    workspace.report.warn(`${counted(unreadable.length - UNREADABLE_NAMED, "more note")} cannot be read`);
  }
  return {
    ...catalog,
    isEmpty: !stored && !pending && !(await trailers),
    version: tree.tip,
    read,
    outOfReach: async (role, file) => (await stored?.mentions(role, file, false)) ?? [],
    generationOf: async (commit) =>
      commit === PENDING ? Number.MAX_SAFE_INTEGER : (await ancestry())?.generationOf(commit),
    isReverted: async (commit) => commit !== PENDING && (await reverts())(commit),
    scan: () => stored?.scan ?? { method: "linear", commits: 0 },
    state: JSON.stringify([tree.tip, pending]),
  };
}

/** The reachable notes, through the index if it is sound. Damage can come to light at any lookup. */
class StoredNotes implements Catalog {
  scan: Scan = { method: "reverse_index", commits: 0 };
  readonly #ancestry: () => Promise<Ancestry | undefined>;
  readonly #workspace: Workspace;
  readonly #tree: NoteTree;
  readonly #index: () => Promise<Catalog | undefined>;
  readonly #fallback: () => Promise<Catalog>;

  constructor(
    workspace: Workspace,
    tree: NoteTree,
    tip: string,
    ancestry: () => Promise<Ancestry | undefined>,
    linear: LinearScan | undefined,
  ) {
    this.#workspace = workspace;
    this.#tree = tree;
    this.#ancestry = ancestry;
    this.#index = lazy(async () => (linear?.always ? undefined : openIndex(workspace, tree)));
    this.#fallback = lazy(async () => {
      if (!linear) return rebuildIndex(workspace, tree);
      const scanned = await this.#scanLinearly(tip, linear.limit);
      if (!linear.always) await rebuildIndex(workspace, tree);
      return scanned;
    });
  }

  async mentions(role: Role, file: string, reachable = true): Promise<Mention[]> {
    const mentions = await this.#ask((catalog) => catalog.mentions(role, file));
    if (mentions.length === 0) return [];
    const ancestry = await this.#ancestry();
    return mentions.filter(({ commit }) => (ancestry?.generationOf(commit) !== undefined) === reachable);
  }

  files(role: Role): Promise<readonly string[]> {
    return this.#ask((catalog) => catalog.files(role));
  }

  async #ask<T>(question: (catalog: Catalog) => Promise<T>): Promise<T> {
    try {
      const index = await this.#index();
      if (index) return await question(index);
    } catch (error) {
      if (!(error instanceof CorruptIndex)) throw error;
      this.#workspace.report.advise("the reverse index was corrupt, so the notes were read directly and it is rebuilt");
    }
    return question(await this.#fallback());
  }

  async #scanLinearly(tip: string, limit: number): Promise<Catalog> {
    const { repo, report } = this.#workspace;
    const blobs = new Map((await Array.fromAsync(this.#tree.entries())).map(({ commit, blob }) => [commit, blob]));
    const newestFirst: NoteEntry[] = [];
    for await (const commit of repo.git.stream(["rev-list", "--date-order", tip, "--"], "\n")) {
      const blob = blobs.get(commit);
      if (!blob) continue;
      if (newestFirst.length === limit && limit > 0) {
        report.warn(
          `the scan stopped after the newest ${counted(limit, "annotated commit")}; --scan-limit 0 scans all`,
        );
        break;
      }
      if (newestFirst.push({ commit, blob }) === blobs.size) break;
    }
    const { mentions, count } = await mentionsOfNotes(this.#workspace, newestFirst);
    this.scan = { method: "linear", commits: count };
    return catalogOf(mentions);
  }
}
