/** Stores each file's clues as sorted hashes, and finds the files that have some. */

import type { Database } from "bun:sqlite";

const FNV_PRIME = 0x01000193;
const RECENT_SLOTS = 4096;
/** As in `\U0001F600`. */
const LONGEST_ESCAPE = 9;
const ESCAPED_WORD = /\\([A-Za-z_]\w{0,199})/g;
/** For each byte, all bits or none. */
const [STARTS_WORD, CONTINUES_WORD] = [maskOf(/[A-Za-z_]/), maskOf(/\w/)];

function maskOf(pattern: RegExp): Int8Array {
  return Int8Array.from({ length: 256 }, (_, code) => (pattern.test(String.fromCharCode(code)) ? -1 : 0));
}

function hashOf(clue: string): number {
  let hash = 0;
  for (let at = 0; at < clue.length; at++) hash = Math.imul(hash ^ clue.charCodeAt(at), FNV_PRIME);
  return hash;
}

/** Reused for every file, since new memory takes longer to get than to fill. */
const scratch = { bytes: Buffer.alloc(0), hashes: new Int32Array(0), recent: new Int32Array(RECENT_SLOTS) };

/** The hashes of a text's words, as `listWords` defines them, and of its tags. */
export function packClues(text: string, tags: Iterable<string> = []): Uint8Array {
  const others = new Set(tags);
  for (const [, word = ""] of text.matchAll(ESCAPED_WORD)) {
    // In a string, a word may start wherever the escape before it ends.
    const longest = /^[xuU]/.test(word) ? LONGEST_ESCAPE : 1;
    for (let length = 1; length <= longest; length++) others.add(word.slice(length).replace(/^\d+/, ""));
  }
  const size = Buffer.byteLength(text) + 1;
  if (scratch.bytes.length < size) scratch.bytes = Buffer.alloc(2 * size);
  const most = (size >>> 1) + 1 + others.size;
  if (scratch.hashes.length < most) scratch.hashes = new Int32Array(2 * most);
  const { bytes, hashes, recent } = scratch;
  bytes[bytes.write(text)] = 0;
  let count = dropRecent(hashes, hashWords(bytes, size, hashes), recent.fill(0));
  for (const clue of others) hashes[count++] = hashOf(clue);
  return new Uint8Array(sortUnique(hashes.subarray(0, count)).buffer);
}

/** Returns how many hashes it wrote. Every file passes through here, so it makes no strings and takes no branches. */
function hashWords(bytes: Uint8Array, size: number, hashes: Int32Array): number {
  const [starts, continues] = [STARTS_WORD, CONTINUES_WORD];
  let count = 0;
  let hash = 0;
  let wasInWord = 0;
  for (let at = 0; at < size; at++) {
    const byte = bytes[at] as number;
    const isInWord = (starts[byte] as number) | ((continues[byte] as number) & wasInWord);
    hashes[count] = hash;
    count = (count + (wasInWord & ~isInWord & 1)) | 0;
    hash = Math.imul(hash ^ byte, FNV_PRIME) & isInWord;
    wasInWord = isInWord;
  }
  return count;
}

/** Drops most repeats with a small table of the hashes seen last, which is several times quicker than a `Set`. */
function dropRecent(hashes: Int32Array, count: number, recent: Int32Array): number {
  let kept = 0;
  for (let at = 0; at < count; at++) {
    const hash = hashes[at] as number;
    const slot = (hash ^ (hash >>> 15)) & (RECENT_SLOTS - 1);
    hashes[kept] = hash;
    kept = (kept + (Number(recent[slot] !== hash) | Number(hash === 0))) | 0;
    recent[slot] = hash;
  }
  return kept;
}

function sortUnique(hashes: Int32Array): Int32Array<ArrayBuffer> {
  hashes.sort();
  let kept = 0;
  for (let at = 0; at < hashes.length; at++)
    if (at === 0 || hashes[at] !== hashes[kept - 1]) hashes[kept++] = hashes[at] as number;
  return hashes.slice(0, kept);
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
