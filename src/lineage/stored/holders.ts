/** Which files have ever had a line. Lines are known by their hashes, so a file may be named too many, but never too few. */

import { mayBeSource } from "../../languages/index.ts";
import { countGarbage } from "../../support/garbage.ts";
import { significantLines } from "../../syntax/lines.ts";

/** By a line's hash, the numbers of the paths that had it, or null if they are many. A line of one path has no entry. */
export type Holders = Record<number, number[] | null>;

/** A shorter line is no sign that code came from somewhere. */
export const MIN_LINE_LENGTH = 12;

const GROUPS = 1024;
const MAX_HOLDERS = 20;
const BYTES_PER_SET = 200;

/** Whether the index knows the lines of a path. Git cannot be asked about a name that was not UTF-8. */
export function mayHoldLines(path: string): boolean {
  return mayBeSource(path) && !path.includes("\ufffd");
}

/** `line` is trimmed. */
export function placeLine(line: string): { group: number; hash: number } {
  const hash = Bun.hash.xxHash32(line);
  return { group: hash % GROUPS, hash };
}

export class HolderTable {
  /** For each group, pairs of a hash and a path. */
  readonly #groups = Array.from({ length: GROUPS }, () => ({ pairs: new Uint32Array(16), length: 0 }));

  /** `text` is whole lines. */
  add(path: number, text: string): void {
    countGarbage(text.length);
    for (const line of significantLines(text, MIN_LINE_LENGTH)) {
      const { group: index, hash } = placeLine(line);
      const group = this.#groups[index] as { pairs: Uint32Array<ArrayBuffer>; length: number };
      if (group.length === group.pairs.length)
        group.pairs = new Uint32Array(group.pairs.buffer.transfer(2 * group.pairs.byteLength));
      group.pairs[group.length++] = hash;
      group.pairs[group.length++] = path;
    }
  }

  /** Every group, in order. */
  *listGroups(): Generator<Holders> {
    for (const { pairs, length } of this.#groups) {
      const paths = new Map<number, Set<number>>();
      for (let at = 0; at < length; at += 2)
        paths.getOrInsertComputed(pairs[at] as number, () => new Set()).add(pairs[at + 1] as number);
      countGarbage(paths.size * BYTES_PER_SET);
      const shared = paths.entries().filter(([, { size }]) => size > 1);
      yield Object.fromEntries(shared.map(([hash, all]) => [hash, all.size > MAX_HOLDERS ? null : [...all]]));
    }
  }
}
