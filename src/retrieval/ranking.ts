import type { Scores } from "./collection.ts";
import { toTerms } from "./terms.ts";

export type Weights = Required<Scores>;

/**
 * Combines a document's scores, each scaled so that the best of `peers` is 1. Raw BM25 scores and similarities cannot
 * be compared, and each model has its own range.
 */
export function combiner(peers: readonly Scores[], weights: Weights): (scores: Scores) => number {
  const similarities = peers.flatMap(({ similarity }) => similarity ?? []);
  const [farthest, nearest] = [Math.min(...similarities), Math.max(...similarities)];
  const best = (["title", "body", "passage"] as const).map(
    (field) => [field, Math.max(...peers.map((peer) => peer[field]))] as const,
  );
  return (scores) => {
    const { similarity = farthest } = scores;
    const meaning = nearest > farthest ? (similarity - farthest) / (nearest - farthest) : 0;
    return best.reduce(
      (sum, [field, top]) => sum + weights[field] * (scores[field] / (top || 1)),
      weights.similarity * meaning,
    );
  };
}

/** The share of the terms that are in the text. */
export function coverage(terms: readonly string[], text: string): number {
  const present = new Set(toTerms(text));
  return terms.filter((term) => present.has(term)).length / Math.max(1, terms.length);
}

/** From 0 to 1: how far the best similarity exceeds `noise`, the model's similarity for nonsense. */
export function closeness(peers: readonly Scores[], noise: number): number {
  const nearest = Math.max(noise, ...peers.flatMap(({ similarity }) => similarity ?? []));
  // Even a perfect answer is only about halfway from the noise to the question's own text.
  return noise > 0.999 ? 0 : Math.min(1, (2 * (nearest - noise)) / (1 - noise));
}

/** BM25 among a few texts that are already in memory, for terms that each have a weight. */
export function scoreTexts(texts: readonly string[], weights: ReadonlyMap<string, number>): number[] {
  const counted = texts
    .map(toTerms)
    .map((all) => ({ length: all.length, hits: all.filter((term) => weights.has(term)) }));
  const usual = counted.reduce((sum, { length }) => sum + length, 1) / counted.length;
  const worth = [...weights].map(([term, weight]) => {
    const having = counted.filter(({ hits }) => hits.includes(term)).length;
    return [term, weight * Math.log(1 + (counted.length - having + 0.5) / (having + 0.5))] as const;
  });
  return counted.map(({ length, hits }) =>
    worth.reduce((sum, [term, value]) => {
      const count = hits.filter((hit) => hit === term).length;
      return sum + (value * count) / (count + 1.2 * (0.25 + (0.75 * length) / usual));
    }, 0),
  );
}

export function roundScore(score: number): number {
  return Math.round(score * 1000) / 1000;
}
