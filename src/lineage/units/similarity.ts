/** How often each word, sign and neighbouring pair of them occurs in a text. */
export interface Profile {
  readonly counts: ReadonlyMap<string, number>;
  readonly size: number;
}

/** Words, and the operators that carry meaning. Brackets and separators are alike in any code. */
const TOKEN = /[\p{L}\p{N}_$]+|[-+*/%<>=!&|^?]+/gu;

export function buildProfile(text: string, ignoredWord?: string): Profile {
  const counts = new Map<string, number>();
  let size = 0;
  let previous = "";
  for (const token of text.match(TOKEN) ?? []) {
    if (token === ignoredWord) continue;
    for (const key of [token, `${previous} ${token}`]) counts.set(key, (counts.get(key) ?? 0) + 1);
    size += 2;
    previous = token;
  }
  return { counts, size };
}

/** From 0 for nothing in common to 1 for the same tokens: the Dice coefficient. */
export function similarity(a: Profile, b: Profile): number {
  const [small, large] = a.counts.size < b.counts.size ? [a, b] : [b, a];
  let shared = 0;
  for (const [key, count] of small.counts) shared += Math.min(count, large.counts.get(key) ?? 0);
  return (2 * shared) / (a.size + b.size || 1);
}

export function shareIn(lines: ReadonlySet<string>, others: ReadonlySet<string>): number {
  return lines.intersection(others).size / (lines.size || 1);
}
