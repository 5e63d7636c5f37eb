/** Stores each file's clues as sorted hashes, and finds the files that have some. */

import type { Database } from "bun:sqlite";
import { listWords } from "../../syntax/facts/clues.ts";

const FNV_START = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;
const RECENT_SLOTS = 2048;
const BACKSLASH = 0x5c;
/** As in `\U0001F600`. */
const LONGEST_ESCAPE = 9;
const [OTHER, DIGIT, LETTER] = [0, 1, 2];
const CLASSES = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  return /\d/.test(character) ? DIGIT : /\w/.test(character) ? LETTER : OTHER;
});

function hashOf(clue: string): number {
  let hash = FNV_START;
  for (let at = 0; at < clue.length; at++) hash = Math.imul(hash ^ clue.charCodeAt(at), FNV_PRIME);
  return hash;
}

/** Drops most repeats with a small table of the hashes seen last, which is several times quicker than a `Set`. */
class HashSet {
  readonly #recent = new Int32Array(RECENT_SLOTS);
  #all: Int32Array;
  #count = 0;

  constructor(textLength: number) {
    this.#all = new Int32Array(64 + (textLength >>> 5));
  }

  add(hash: number): void {
    const slot = (hash ^ (hash >>> 15)) & (RECENT_SLOTS - 1);
    if (this.#recent[slot] === hash && hash !== 0) return;
    this.#recent[slot] = hash;
    if (this.#count === this.#all.length) {
      const larger = new Int32Array(this.#count * 2);
      larger.set(this.#all);
      this.#all = larger;
    }
    this.#all[this.#count++] = hash;
  }

  toSorted(): Int32Array {
    const sorted = this.#all.subarray(0, this.#count).sort();
    let kept = 0;
    for (let at = 0; at < sorted.length; at++)
      if (at === 0 || sorted[at] !== sorted[kept - 1]) sorted[kept++] = sorted[at] as number;
    return sorted.slice(0, kept);
  }
}

/** The hashes of a text's words, as `listWords` defines them, and of its tags. */
export function packClues(text: string, tags: Iterable<string> = []): Uint8Array {
  const hashes = new HashSet(text.length);
  for (const start of hashWords(text, hashes)) {
    // In a string, a word may start wherever the escape before it ends.
    const [word = ""] = /^\w+/.exec(text.slice(start, start + 200)) ?? [];
    const longest = /^[xuU]/.test(word) ? LONGEST_ESCAPE : 1;
    for (let length = 1; length <= longest; length++) hashes.add(hashOf(listWords(word.slice(length))[0] ?? ""));
  }
  for (const tag of tags) hashes.add(hashOf(tag));
  return new Uint8Array(hashes.toSorted().buffer);
}

/** Makes no strings, since every file passes through here. Returns the offsets of the words after a backslash. */
function hashWords(text: string, hashes: HashSet): number[] {
  const escaped: number[] = [];
  let hash = FNV_START;
  let isInWord = false;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const kind = code < 128 ? CLASSES[code] : OTHER;
    if (kind === LETTER || (kind === DIGIT && isInWord)) {
      if (!isInWord && at > 0 && text.charCodeAt(at - 1) === BACKSLASH) escaped.push(at);
      hash = Math.imul(hash ^ code, FNV_PRIME);
      isInWord = true;
    } else if (isInWord) {
      hashes.add(hash);
      hash = FNV_START;
      isInWord = false;
    }
  }
  if (isInWord) hashes.add(hash);
  return escaped;
}

export interface ClueFile {
  readonly path: string;
  /** Null for a file that is only searched for mentions. */
  readonly language: string | null;
  readonly hashes: Int32Array;
}

export function loadClues(db: Database): ClueFile[] {
  return db
    .query<{ path: string; language: string | null; hashes: Uint8Array }, []>(
      "SELECT path, language, hashes FROM clues JOIN files ON id = file",
    )
    .all()
    .map(({ path, language, hashes }) => ({
      path,
      language,
      hashes: new Int32Array(hashes.buffer, hashes.byteOffset, hashes.length / Int32Array.BYTES_PER_ELEMENT),
    }));
}

/** The paths of the files that have all the clues. Every file has the empty one. */
export function findByClues(files: readonly ClueFile[], clues: readonly string[]): string[] {
  const wanted = clues.filter(Boolean).map(hashOf);
  return files.filter(({ hashes }) => wanted.every((hash) => includes(hashes, hash))).map(({ path }) => path);
}

function includes(sorted: Int32Array, hash: number): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < hash) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === hash;
}
