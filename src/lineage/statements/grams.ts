/**
 * The sorted hashes of each token of some code and of each neighbouring pair. One commit can take thousands of
 * comparisons, for which the string counts of `units/similarity.ts` are too slow.
 */
export type Grams = Int32Array;

export function toGrams(words: readonly string[]): Grams {
  const grams = new Int32Array(words.length * 2);
  let previous = 0;
  for (const [index, word] of words.entries()) {
    let hash = 0x811c9dc5;
    for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), 0x01000193);
    grams[2 * index] = hash;
    grams[2 * index + 1] = Math.imul(previous ^ 0x5bd1e995, 0x9e3779b1) + hash;
    previous = hash;
  }
  return grams.sort();
}

export function countShared(a: Grams, b: Grams): number {
  let shared = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const difference = (a[i] as number) - (b[j] as number);
    if (difference === 0) shared++;
    if (difference <= 0) i++;
    if (difference >= 0) j++;
  }
  return shared;
}

/** From 0 for nothing in common to 1 for the same tokens: the Dice coefficient. */
export function compareGrams(a: Grams, b: Grams): number {
  return (2 * countShared(a, b)) / (a.length + b.length || 1);
}
