import { type EmbeddingSource, vectorOf } from "../retrieval/vectors.ts";
import type { Environment } from "../support/environment.ts";
import { timed } from "../support/log.ts";
import type { Reporter } from "../support/reporter.ts";
import { type Directory, toolsOf } from "./directory.ts";
import type { Manual } from "./man/manual.ts";
import { openShelves } from "./man/shelves.ts";
import { type Match, matchPages } from "./matching.ts";
import { readQuestion } from "./question.ts";

export interface Retrieval {
  readonly manual: Manual;
  readonly directory: Directory;
  readonly embedding: EmbeddingSource;
  readonly env: Environment;
  readonly report: Reporter;
}

/** The pages that best answer a question, from an index that is first brought up to date. */
export async function retrieve(text: string, limit: number, retrieval: Retrieval): Promise<Match[]> {
  const { manual, directory, embedding, env, report } = retrieval;
  const question = readQuestion(text);
  const shelves = openShelves(manual, env, report);
  const vector = await vectorOf(question.task, shelves.main, embedding, "man", report);
  const search = { question, vector, projectTools: toolsOf(directory), limit };
  return timed("match pages", () => matchPages(search, manual, shelves, report));
}
