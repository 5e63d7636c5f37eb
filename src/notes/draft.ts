import { isUtf8 } from "node:buffer";
import type { FileEdit } from "../git/create-commit.ts";
import type { Repository } from "../git/repository.ts";
import { inputError } from "../support/errors.ts";
import { MAX_NOTE_BYTES } from "../support/limits.ts";
import { type Note, serializeNote } from "./format.ts";
import { includesNote, mergeNotes } from "./merge.ts";
import { type ParsedNote, parseNote } from "./parse.ts";
import { type NoteTree, readNoteBlob } from "./tree.ts";

/** The folder of the notes tree for blobs that cannot be merged into a note. Git ignores it. */
export const SET_ASIDE = "set-aside";

type Content = FileEdit[1];

/** Changes to a notes tree that are not stored yet. Reads see them. */
export class NotesDraft {
  readonly #contents = new Map<string, Content>();
  readonly #parsed = new Map<string, Promise<ParsedNote | undefined>>();
  readonly #setAside = new Map<string, string>();
  /** The notes commit being merged. It is `ahead` if this is a fast-forward. */
  merged: { readonly tip: string; readonly ahead: boolean } | undefined;

  constructor(
    private readonly repo: Repository,
    readonly tree: NoteTree,
  ) {}

  get changed(): string[] {
    return [...this.#contents.keys()];
  }

  get isEmpty(): boolean {
    return this.#contents.size === 0 && this.#setAside.size === 0 && !this.merged;
  }

  read(commit: string): Promise<ParsedNote | undefined> {
    const parsed = this.#parsed.get(commit) ?? this.#parse(commit);
    this.#parsed.set(commit, parsed);
    return parsed;
  }

  put(commit: string, content: Content): void {
    this.#contents.set(commit, content);
    this.#parsed.delete(commit);
  }

  /** Merges a note into its commit's. It is `refused` if that one cannot be read, or would grow past the limit. */
  async add(addition: Note): Promise<"added" | "present" | "refused"> {
    const { note: old, problem } = (await this.read(addition.commit)) ?? {};
    if (problem) return "refused";
    if (old && includesNote(old, addition)) return "present";
    const note = mergeNotes(old ?? addition, addition);
    const text = serializeNote(note);
    if (!fits(text)) return "refused";
    this.put(note.commit, text);
    this.#parsed.set(note.commit, Promise.resolve({ note }));
    return "added";
  }

  /**
   * Keeps a blob that cannot be merged with the commit's note. The two are concatenated if they fit, since readers
   * accept that. Otherwise the more readable one stays, and the other is set aside at the returned path.
   */
  async keepBoth(commit: string, blob: string): Promise<string | undefined> {
    const ours = await this.#content(commit);
    if (ours === null) return void this.put(commit, { blob });
    const [ourText, theirText] = await Promise.all([this.#readText(ours), this.#readText({ blob })]);
    const theirsIsBetter = rank(await readNoteBlob(this.repo, { commit, blob })) > rank(await this.read(commit));
    if (ourText !== undefined && theirText !== undefined) {
      if (ourText.includes(theirText)) return undefined;
      // The unreadable text goes last, so that an unclosed bracket cannot hide the other.
      const parts = theirsIsBetter ? [theirText, ourText] : [ourText, theirText];
      const joined = theirText.includes(ourText) ? theirText : parts.join("\n");
      if (fits(joined)) return void this.put(commit, joined);
    }
    const swap = theirsIsBetter && typeof ours !== "string";
    if (swap) this.put(commit, { blob });
    const loser = swap ? ours.blob : blob;
    return this.setAside(`${commit}-${loser}`, loser);
  }

  setAside(name: string, blob: string): string {
    this.#setAside.set(`${SET_ASIDE}/${name}`, blob);
    return `${SET_ASIDE}/${name}`;
  }

  async edits(): Promise<FileEdit[]> {
    const notes = [...this.#contents].map(async ([id, content]) => [await this.tree.pathFor(id), content] as const);
    return [...(await Promise.all(notes)), ...[...this.#setAside].map(([path, blob]) => [path, { blob }] as const)];
  }

  async #content(commit: string): Promise<Content> {
    const staged = this.#contents.get(commit);
    return staged === undefined ? ((await this.tree.find(commit)) ?? null) : staged;
  }

  async #parse(commit: string): Promise<ParsedNote | undefined> {
    const content = await this.#content(commit);
    if (typeof content === "string") return parseNote(content, commit);
    return content ? readNoteBlob(this.repo, { commit, blob: content.blob }) : undefined;
  }

  /** Undefined unless the bytes are UTF-8, since others would not be written back unchanged. */
  async #readText(content: NonNullable<Content>): Promise<string | undefined> {
    if (typeof content === "string") return content;
    const bytes = (await this.repo.objects.read(content.blob, MAX_NOTE_BYTES))?.bytes;
    return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
  }
}

function rank(parsed: ParsedNote | undefined): number {
  return Number(parsed?.note !== undefined) + Number(parsed?.problem === undefined);
}

function fits(text: string): boolean {
  return Buffer.byteLength(text) <= MAX_NOTE_BYTES;
}

/** Serializes a note, and throws if readers would reject its size. */
export function storable(note: Note): string {
  const text = serializeNote(note);
  if (fits(text)) return text;
  const which = note.commit ? `the note on ${note.commit}` : "the note";
  throw inputError("note_too_large", `${which} would be larger than 1 MiB`, "Shorten it, or link to a document.");
}
