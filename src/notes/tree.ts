import type { GitObject } from "../git/objects.ts";
import type { Repository } from "../git/repository.ts";
import { findEntry, TREE_MODE } from "../git/trees.ts";
import { decodeText } from "../support/decode.ts";
import { failure } from "../support/errors.ts";
import { countGarbage } from "../support/garbage.ts";
import { memoize } from "../support/lazy.ts";
import { MAX_NOTE_BYTES } from "../support/limits.ts";
import { mapConcurrently, type Source } from "../support/streams.ts";
import { type ParsedNote, parseNote } from "./parse.ts";

export const NOTES_REF = "refs/notes/ultragit";

export interface NoteEntry {
  readonly commit: string;
  readonly blob: string;
}

/** A note that differs between two states of the notes ref. */
export interface NoteChange {
  readonly commit: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
}

/** Enough to keep git busy, and few enough that the largest notes fit in memory. */
const READ_AHEAD = 64;

/** The notes in one commit of a notes ref, at any fan-out. */
export class NoteTree {
  readonly #readTree: (id: string) => Promise<GitObject>;

  constructor(
    private readonly repo: Repository,
    /** Undefined while there are no notes. */
    readonly tip: string | undefined,
  ) {
    this.#readTree = memoize(async (id) => {
      const tree = await repo.objects.read(id);
      if (tree?.type === "tree") return tree;
      throw failure("notes_damaged", `the notes tree ${id} is missing`, "Run `git fsck`, or fetch the notes again.");
    });
  }

  static async open(repo: Repository, ref: string = NOTES_REF): Promise<NoteTree> {
    return new NoteTree(repo, await repo.objects.idOf(`${ref}^{commit}`));
  }

  async find(commit: string): Promise<(NoteEntry & { path: string }) | undefined> {
    let id = this.tip && `${this.tip}^{tree}`;
    for (let depth = 0, folder = ""; id; depth += 2) {
      const tree: GitObject = await this.#readTree(id);
      const leaf = findEntry(tree, commit.slice(depth));
      if (leaf && leaf.mode !== TREE_MODE) return { commit, blob: leaf.id, path: folder + leaf.name };
      const branch = findEntry(tree, commit.slice(depth, depth + 2));
      id = branch?.mode === TREE_MODE ? branch.id : undefined;
      folder += `${branch?.name}/`;
    }
    return undefined;
  }

  /** The path of a commit's note, existing or new. Two levels keep every tree small. */
  async pathFor(commit: string): Promise<string> {
    return (await this.find(commit))?.path ?? `${commit.slice(0, 2)}/${commit.slice(2, 4)}/${commit.slice(4)}`;
  }

  /** Undefined if the commit has no note. Reads made together go to git as one batch. */
  async read(commit: string): Promise<ParsedNote | undefined> {
    const entry = await this.find(commit);
    return entry && readNoteBlob(this.repo, entry);
  }

  async *entries(): AsyncGenerator<NoteEntry> {
    if (!this.tip) return;
    for await (const line of this.repo.git.stream(["ls-tree", "-r", "-z", "--full-tree", this.tip], "\0")) {
      const [, blob, path = ""] = /^\d+ blob (\w+)\t(.*)$/.exec(line) ?? [];
      const commit = commitAt(path);
      if (blob && commit) yield { commit, blob };
    }
  }

  /** The notes that `git notes prune` deleted in the commits that lead from `older` to this state. */
  async prunedSince(older: NoteTree): Promise<NoteEntry[]> {
    if (!this.tip || older.tip === this.tip) return [];
    const range = older.tip ? `${older.tip}..${this.tip}` : this.tip;
    const pruning = ["--fixed-strings", "--grep=Notes removed by 'git notes prune'"];
    const args = [
      "log",
      "--format=",
      "--raw",
      "--no-abbrev",
      "--no-renames",
      "--diff-filter=D",
      ...pruning,
      range,
      "--",
    ];
    const deleted = (await this.repo.git.list(args, "\n")).map(parseDiffLine);
    return deleted.flatMap(({ commit, before }) => (commit && before ? [{ commit, blob: before }] : []));
  }

  async changesSince(older: NoteTree): Promise<NoteChange[]> {
    if (older.tip === this.tip) return [];
    if (!older.tip || !this.tip) {
      const entries = await Array.fromAsync((this.tip ? this : older).entries());
      return entries.map(({ commit, blob }) => ({ commit, before: older.tip && blob, after: this.tip && blob }));
    }
    const changes = new Map<string, NoteChange>();
    for (const line of await this.repo.git.list(["diff-tree", "-r", "--no-renames", older.tip, this.tip], "\n")) {
      const { commit, before, after, status } = parseDiffLine(line);
      if (!commit) continue;
      // A change of fan-out shows one note as both deleted and added.
      const seen = changes.get(commit);
      changes.set(commit, {
        commit,
        before: status === "A" ? seen?.before : before,
        after: status === "D" ? seen?.after : after,
      });
    }
    return [...changes.values()].filter(({ before, after }) => before !== after);
  }
}

function parseDiffLine(line: string): Record<"commit" | "before" | "after" | "status", string | undefined> {
  const [, before, after, status, path = ""] = /^:\d+ \d+ (\w+) (\w+) (\w)\t(.*)$/.exec(line) ?? [];
  return { commit: commitAt(path), before, after, status };
}

function commitAt(path: string): string | undefined {
  const commit = path.replaceAll("/", "");
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(commit) ? commit : undefined;
}

export async function readNoteText(repo: Repository, blob: string): Promise<{ text: string } | { problem: string }> {
  const object = await repo.objects.read(blob, MAX_NOTE_BYTES);
  countGarbage(object?.bytes?.length ?? 0);
  if (object?.bytes) return { text: decodeText(object.bytes) };
  return { problem: object ? "it is larger than 1 MiB" : "this clone lacks its content" };
}

export async function readNoteBlob(repo: Repository, { commit, blob }: NoteEntry): Promise<ParsedNote> {
  const content = await readNoteText(repo, blob);
  return "text" in content ? parseNote(content.text, commit) : content;
}

/** Reads any number of notes in bounded memory. */
export function readNotes(repo: Repository, entries: Source<NoteEntry>): AsyncGenerator<NoteEntry & ParsedNote> {
  return mapConcurrently(entries, READ_AHEAD, async (entry) => ({ ...entry, ...(await readNoteBlob(repo, entry)) }));
}

export function unreadableNote(commit: string, problem: string): string {
  return `the note on ${commit} cannot be read: ${problem}`;
}
