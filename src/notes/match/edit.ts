import { buildProfile } from "../../lineage/units/similarity.ts";

type Counts = ReadonlyMap<string, number>;

/** What an edit added to some counts, and what it took from them. */
class Difference {
  readonly added: string[];
  readonly removed: string[];

  constructor(
    private readonly before: Counts,
    after: Counts,
  ) {
    this.added = keysAbove(after, before);
    this.removed = keysAbove(before, after);
  }

  /** The share of the additions that `counts` has too. 1 if there were none. */
  shareAdded(counts: Counts): number {
    return share(this.added, (key) => (counts.get(key) ?? 0) > (this.before.get(key) ?? 0));
  }

  shareRemoved(counts: Counts): number {
    return share(this.removed, (key) => (counts.get(key) ?? 0) < (this.before.get(key) ?? 0));
  }

  /** The lesser of the two shares. 0 if the edit changed no count, as when it only reordered lines. */
  shareMade(counts: Counts): number {
    if (this.added.length + this.removed.length === 0) return 0;
    return Math.min(this.shareAdded(counts), this.shareRemoved(counts));
  }
}

/** An edit of some lines, which can be recognised in other versions of them whatever else has changed there. */
export class Edit {
  readonly #lines: Difference;
  readonly #words: Difference;

  constructor(before: readonly string[], after: readonly string[]) {
    this.#lines = new Difference(countLines(before), countLines(after));
    this.#words = new Difference(countWords(before), countWords(after));
  }

  get removesLines(): boolean {
    return this.#lines.removed.length > 0;
  }

  /** Whether the code has most of the edit line for line, or all of it word for word. */
  isMadeIn(code: readonly string[]): boolean {
    return this.#lines.shareMade(countLines(code)) > 0.5 || this.#words.shareMade(countWords(code)) === 1;
  }

  /** Whether another edit brings most of the same words, or redoes this one, if it is of a single line. */
  resembles(before: readonly string[], after: readonly string[]): boolean {
    const hasWords = (code: readonly string[]): boolean => this.#words.shareAdded(countWords(code)) > 0.5;
    if (hasWords(after) && !hasWords(before)) return true;
    if (this.#lines.added.length > 1) return false;
    const [old, fresh] = [countLines(before), countLines(after)];
    if (!this.removesLines) return keysAbove(old, fresh).length === 0;
    return this.#lines.shareRemoved(fresh) > this.#lines.shareRemoved(old);
  }
}

/** Layout is ignored, and so is a line of nothing but brackets. */
function countLines(lines: readonly string[]): Counts {
  const counts = new Map<string, number>();
  for (const line of lines) {
    const text = line.replace(/\s+/g, "");
    if (/[^()[\]{},;]/.test(text)) counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  return counts;
}

/** Each line by itself, so that a change to its neighbour does not alter its pairs of words. */
function countWords(lines: readonly string[]): Counts {
  const counts = new Map<string, number>();
  for (const line of lines) {
    for (const [word, count] of buildProfile(line).counts) counts.set(word, (counts.get(word) ?? 0) + count);
  }
  return counts;
}

function keysAbove(counts: Counts, others: Counts): string[] {
  return [...counts].flatMap(([key, count]) => (count > (others.get(key) ?? 0) ? key : []));
}

function share(keys: readonly string[], test: (key: string) => boolean): number {
  return keys.length === 0 ? 1 : keys.filter(test).length / keys.length;
}
