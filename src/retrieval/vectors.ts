import type { Environment } from "../support/environment.ts";
import type { Reporter } from "../support/reporter.ts";
import { counted } from "../support/words.ts";
import type { Settings } from "../workspace/settings.ts";
import type { Collection } from "./collection.ts";
import { type Embedder, openEmbedder } from "./embedder.ts";
import { isOllamaError, Ollama, toWarning } from "./ollama.ts";

export interface EmbeddingSource {
  readonly ollama: Ollama;
  readonly model: string;
}

export function embeddingSource(env: Environment, settings: Settings, model = settings.embedModel): EmbeddingSource {
  return { ollama: new Ollama(env.OLLAMA_HOST, settings.ollamaTimeout), model };
}

/** How long a question waits for missing embeddings. The next one resumes the work. */
const MAX_WAIT_MS = 20_000;

/** Embeds the question and any missing documents. Undefined, with a warning, if Ollama fails. */
export function embedQuestion(
  question: string,
  collection: Collection,
  source: EmbeddingSource,
  index: string,
  report: Reporter,
): Promise<number[] | undefined> {
  return tryEmbedder(source, report, async (embedder) => {
    // This comes first, so that a model that cannot embed does not delete another model's vectors.
    const [vector] = await embedder.questions([question]);
    await collection.embed(embedder, MAX_WAIT_MS);
    const { documents, embedding } = collection.state;
    const missing = documents - (embedding?.documents ?? 0);
    if (missing > 0) {
      const lacking = `${counted(missing, "entry", "entries")} of ${documents.toLocaleString("en-US")}`;
      report.warn(
        `the index is partial: ${lacking} can be found by keyword only. Run \`ultragit index build ${index}\`.`,
      );
    }
    return vector;
  });
}

/** For `index build`, which has no time limit. */
export async function embedAll(collection: Collection, source: EmbeddingSource, report: Reporter): Promise<void> {
  await tryEmbedder(source, report, async (embedder) => {
    await embedder.questions(["Can this model embed?"]);
    await collection.embed(embedder);
  });
}

async function tryEmbedder<T>(
  { ollama, model }: EmbeddingSource,
  report: Reporter,
  work: (embedder: Embedder) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await work(await openEmbedder(ollama, model));
  } catch (error) {
    if (!isOllamaError(error)) throw error;
    report.warn(toWarning(error, "matching is by keyword only"));
    return undefined;
  }
}
