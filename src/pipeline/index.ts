/**
 * The query pipeline behind `read`, `deps`, `history`, `summary` and `check`.
 *
 * Each **stage** is a function from an async iterable to an async iterable. What flows through is a **part**: the whole
 * target, or one file of a directory. Each stage adds its fields and its warnings to the part. Stages read through
 * **ports**, which are read-only; filter, score and render get none and do no I/O. docs/architecture.md defines the other
 * terms, and follows one `read` from start to end.
 *
 * A command asks its question with {@link query}, ranks the parts and shapes them as its result. The front end passes
 * that result to the last stage, {@link render}.
 */

import type { CommentSource } from "../comments/index.ts";
import type { Lineage } from "../lineage/index.ts";
import type { NoteSource } from "../notes/source/index.ts";
import type { CodeReader } from "../source/index.ts";
import type { Target } from "../source/scope.ts";
import { type BlameOptions, blame } from "./blame/index.ts";
import { type FetchOptions, fetch } from "./fetch/index.ts";
import { fetchFacts, type NoteRegion } from "./fetch/regions.ts";
import { filter } from "./filter/index.ts";
import { type ScopeOptions, scope } from "./scope/index.ts";
import { type ScoredNote, type ScoredPart, score, scoreNotes } from "./score/index.ts";

export interface Ports {
  readonly code: CodeReader;
  readonly comments: CommentSource;
  readonly lineage: Lineage;
  readonly notes: NoteSource;
  /** The time of the queried commit, in milliseconds. Ages count up to it, so an answer does not change with the day. */
  readonly now: number;
}

/** What a command wants to know about a target. Each stage documents the fields that it reads. */
export type Question = ScopeOptions & BlameOptions & FetchOptions;

export function query(target: Target, question: Question, ports: Ports): AsyncIterable<ScoredPart> {
  const parts = scope([target], question, ports); //   Which files does the target cover?
  const blamed = blame(parts, question, ports); //     Which commits made it, and under which names?
  const fetched = fetch(blamed, question, ports); //   Which notes mention those names?
  const relevant = filter(fetched); //                 Which of them are about this code today?
  return score(relevant, ports.now); //                How far can each be trusted?
}

export { render } from "./render/index.ts"; //         How is the result printed?

/** The answer as one part, for a question that does not split its target by file. */
export async function queryWhole(
  target: Target,
  question: Omit<Question, "byFile">,
  ports: Ports,
): Promise<ScoredPart> {
  const [whole] = await Array.fromAsync(query(target, question, ports));
  return whole as ScoredPart;
}

/** Fetch and score alone, for regions that were not found through a target, such as those that a note links to. */
export async function scoreRegions(regions: readonly NoteRegion[], ports: Ports): Promise<ScoredNote[]> {
  return scoreNotes(await fetchFacts(regions, ports), ports.now);
}
