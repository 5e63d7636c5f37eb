// Turns a question into shell commands: `retrieve` finds man pages, `suggestCommands` asks the model, and `review`
// checks its answer. A passage is one option or paragraph of a page. A match is a page with its score and best passages.
// A suggestion is a command of the model's that has been checked and explained.
import { type EmbeddingSource, embedQuestion } from "../retrieval/vectors.ts";
import type { Environment } from "../support/environment.ts";
import { timed } from "../support/log.ts";
import type { Reporter } from "../support/reporter.ts";
import { type Directory, projectTools } from "./directory.ts";
import { openManIndex } from "./man/collections.ts";
import type { Manual } from "./man/manual.ts";
import { type Found, matchPages } from "./matching.ts";
import { readQuestion } from "./question.ts";

export interface Retrieval {
  readonly manual: Manual;
  readonly directory: Directory;
  readonly embedding: EmbeddingSource;
  readonly env: Environment;
  readonly report: Reporter;
}

/** The pages that best answer a question, after updating the index. */
export async function retrieve(text: string, limit: number, retrieval: Retrieval): Promise<Found> {
  const { manual, directory, embedding, env, report } = retrieval;
  const question = readQuestion(text);
  const index = openManIndex(manual, env, report);
  const vector = await embedQuestion(question.task, index.main, embedding, "man", report);
  const search = { question, vector, projectTools: projectTools(directory), limit };
  return timed("match pages", () => matchPages(search, manual, index, report));
}
