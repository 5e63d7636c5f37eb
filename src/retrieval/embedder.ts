import type { Model, Ollama } from "./ollama.ts";

/** Ollama adds no task prefix, though these models were trained with one: for questions, then for documents. */
const PREFIXES: readonly (readonly [RegExp, string, string])[] = [
  [/nomic-embed/, "search_query: ", "search_document: "],
  [/embeddinggemma/, "task: search result | query: ", "title: none | text: "],
  [/arctic-embed2/, "query: ", ""],
  [/mxbai-embed|arctic-embed|bge-(small|base|large)/, "Represent this sentence for searching relevant passages: ", ""],
  [/\be5-/, "query: ", "passage: "],
];

export interface Embedder {
  readonly model: Model;
  questions(texts: readonly string[]): Promise<number[][]>;
  documents(texts: readonly string[]): Promise<number[][]>;
}

export async function openEmbedder(ollama: Ollama, name: string): Promise<Embedder> {
  const [, forQuestion = "", forDocument = ""] = PREFIXES.find(([names]) => names.test(name.toLowerCase())) ?? [];
  const embed = (prefix: string) => (texts: readonly string[]) =>
    ollama.embed(
      name,
      texts.map((text) => prefix + text),
    );
  return { model: await ollama.model(name), questions: embed(forQuestion), documents: embed(forDocument) };
}
