import type { Model, Ollama } from "./ollama.ts";

/** Ollama adds no task prefix, though these models were trained with one: for questions, then for documents. */
const PREFIXES: readonly (readonly [RegExp, string, string])[] = [
  [/nomic-embed/, "search_query: ", "search_document: "],
  [/embeddinggemma/, "task: search result | query: ", "title: none | text: "],
  [/arctic-embed2/, "query: ", ""],
  [/mxbai-embed|arctic-embed|bge-(small|base|large)/, "Represent this sentence for searching relevant passages: ", ""],
  [/\be5-/, "query: ", "passage: "],
];

export class Embedder {
  readonly #prefixes: readonly string[];

  private constructor(
    private readonly ollama: Ollama,
    readonly model: Model,
  ) {
    const [, ...prefixes] = PREFIXES.find(([names]) => names.test(model.name.toLowerCase())) ?? [/./, "", ""];
    this.#prefixes = prefixes;
  }

  static async open(ollama: Ollama, model: string): Promise<Embedder> {
    return new Embedder(ollama, await ollama.model(model));
  }

  questions(texts: readonly string[]): Promise<number[][]> {
    return this.#embed(texts, this.#prefixes[0]);
  }

  documents(texts: readonly string[]): Promise<number[][]> {
    return this.#embed(texts, this.#prefixes[1]);
  }

  #embed(texts: readonly string[], prefix = ""): Promise<number[][]> {
    return this.ollama.embed(
      this.model.name,
      texts.map((text) => prefix + text),
    );
  }
}
