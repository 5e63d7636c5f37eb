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

  get isEmpty(): boolean {
    return this.added.length + this.removed.length === 0;
  }

  /** The share of the additions that `counts` has too. 1 if there were none. */
  shareAdded(counts: Counts): number {
    return share(this.added, (key) => (counts.get(key) ?? 0) > (this.before.get(key) ?? 0));
  }

  /** The lesser of the shares of the additions and of the removals. 0 if the edit changed no count. */
  shareMade(counts: Counts): number {
    return this.isEmpty ? 0 : Math.min(this.shareAdded(counts), this.#shareRemoved(counts));
  }

  /** Whether another edit removes something that this one removed. */
  isRemovedBy(before: Counts, after: Counts): boolean {
    return this.#shareRemoved(after) > this.#shareRemoved(before);
  }

  #shareRemoved(counts: Counts): number {
    return share(this.removed, (key) => (counts.get(key) ?? 0) < (this.before.get(key) ?? 0));
  }
}

/** Fewer lines than this, such as `return true`, may turn up in any code. */
const DISTINCTIVE_LINES = 3;

/** An edit of some lines, which can be recognised in other versions of them whatever else has changed there. */
export class Edit {
  readonly #lines: Difference;
  readonly #words: Difference;
  readonly #neighbours: Difference;
  /** The distinct lines after the edit. */
  readonly #result: readonly string[];

  /** For new code, `before` holds only what any code of that name would have. */
  constructor(
    before: readonly string[],
    after: readonly string[],
    private readonly isNew: boolean,
  ) {
    const result = countLines(after);
    this.#lines = new Difference(countLines(before), result);
    this.#words = new Difference(countWords(before), countWords(after));
    this.#neighbours = new Difference(countNeighbours(before), countNeighbours(after));
    this.#result = [...result.keys()];
  }

  /** Whether it only adds lines to code that was there. */
  get isInsertion(): boolean {
    return !this.isNew && this.#lines.added.length > 0 && this.#lines.removed.length === 0;
  }

  /** Whether the code has most of the edit line for line, or all of it word for word. */
  isMadeIn(code: readonly string[]): boolean {
    const lines = countLines(code);
    if (this.#couldBeChance(lines)) return false;
    // It moved or indented lines, and changed none.
    if (this.#lines.isEmpty) return this.#neighbours.shareMade(countNeighbours(code)) > 0.5;
    return this.#lines.shareMade(lines) > 0.5 || this.#words.shareMade(countWords(code)) === 1;
  }

  /**
   * Whether another edit may be a later attempt at this one. It must be in the same place, and bring most of the same
   * words. An edit of a single line is also redone by one that replaces the same line, or inserts one of the same words.
   */
  resembles(before: readonly string[], after: readonly string[]): boolean {
    if (!this.isNew && !this.#neighbours.isRemovedBy(countNeighbours(before), countNeighbours(after))) return false;
    const [had, has] = [this.#words.shareAdded(countWords(before)), this.#words.shareAdded(countWords(after))];
    if (has > 0.5 && had <= 0.5) return true;
    if (this.#lines.added.length > 1) return false;
    return this.#lines.removed.length > 0 ? this.#lines.isRemovedBy(countLines(before), countLines(after)) : has > had;
  }

  /** Any rewrite lacks the lines that an edit deleted, and any long function may have the lines of a very short one. */
  #couldBeChance(lines: Counts): boolean {
    const { added, removed } = this.#lines;
    if (this.isNew) return added.length < DISTINCTIVE_LINES && lines.size > 2 * this.#result.length;
    const isDeletion = removed.length > 0 && added.length === 0;
    return isDeletion && share(this.#result, (line) => lines.has(line)) < 0.5;
  }
}

/** Layout is ignored, and so is a line of nothing but brackets. */
function countLines(lines: readonly string[]): Counts {
  return count(lines.map((line) => line.replace(/\s+/g, "")).filter((text) => /[^()[\]{},;]/.test(text)));
}

/** Each line by itself, so that a change to its neighbour does not alter its pairs of words. */
function countWords(lines: readonly string[]): Counts {
  const counts = new Map<string, number>();
  for (const line of lines) {
    for (const [word, times] of buildProfile(line).counts) counts.set(word, (counts.get(word) ?? 0) + times);
  }
  return counts;
}

/** Each pair of adjacent lines, with their indentation. The pairs that an edit breaks up say where it is. */
function countNeighbours(lines: readonly string[]): Counts {
  return count([...lines, ""].map((line, index) => `${lines[index - 1]?.trimEnd() ?? ""}\n${line.trimEnd()}`));
}

function count(keys: readonly string[]): Counts {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

function keysAbove(counts: Counts, others: Counts): string[] {
  return [...counts].flatMap(([key, times]) => (times > (others.get(key) ?? 0) ? key : []));
}

function share(keys: readonly string[], test: (key: string) => boolean): number {
  return keys.length === 0 ? 1 : keys.filter(test).length / keys.length;
}
