import { toTerms } from "../../src/retrieval/terms.ts";

const DIMENSIONS = 768;

/** Texts that share words lie close together, which is all that the tests need of meaning. */
function embeddingOf(text, dimensions, synonyms) {
  const vector = Array(dimensions).fill(0.001);
  for (const term of toTerms(text)) vector[Bun.hash.xxHash32(synonyms[term] ?? term) % dimensions] += 1;
  return vector;
}

/** A loopback stand-in for Ollama, for the faults and answers that a real one cannot be made to give. */
export class StandInOllama {
  readonly requests = [];
  models = { "nomic-embed-text:latest": "digest-1", "qwen2.5-coder:1.5b": "digest-2" };
  dimensions = DIMENSIONS;
  /** Stems that it takes to mean the same. */
  synonyms = {};
  /** What the model says, in turn. The last is repeated. */
  answers = [];
  /** How long it is silent before an answer, as when it loads a model, and between two tokens. */
  loadingMs = 0;
  pauseMs = 0;
  /** The speed that the tokens' timestamps show. */
  tokensPerSecond = 5;
  /** May answer a request in its place. */
  intercept = (_path, _body) => undefined;

  readonly #server;

  constructor(hostname = "127.0.0.1") {
    this.#server = Bun.serve({ hostname, port: 0, idleTimeout: 0, fetch: (request) => this.#answer(request) });
  }

  get host() {
    return this.#server.url.host;
  }

  sentTo(path) {
    return this.requests.filter((request) => request.path === path).map(({ body }) => body);
  }

  async #answer(request) {
    const path = new URL(request.url).pathname;
    const body = request.method === "POST" ? await request.json() : undefined;
    this.requests.push({ path, body });
    const intercepted = await this.intercept(path, body);
    if (intercepted) return intercepted;
    if (path === "/api/tags") {
      return Response.json({ models: Object.entries(this.models).map(([name, digest]) => ({ name, digest })) });
    }
    if (path === "/api/embed") {
      return Response.json({ embeddings: body.input.map((text) => embeddingOf(text, this.dimensions, this.synonyms)) });
    }
    if (path !== "/api/chat") return new Response("404 page not found", { status: 404 });
    await Bun.sleep(this.loadingMs);
    return new Response(this.#stream(this.answers.length > 1 ? this.answers.shift() : (this.answers[0] ?? "")));
  }

  /** An answer is a text, which is sent word by word, or a list of pieces, where a function makes it wait. */
  async *#stream(answer) {
    const pieces = typeof answer === "string" ? answer.split(/(?=\s)/).map((content) => ({ content })) : answer;
    for (const [index, piece] of [...pieces, { done: true }].entries()) {
      const created_at = new Date((1000 * index) / this.tokensPerSecond).toISOString();
      const { done = false, error, ...message } = typeof piece === "function" ? await piece() : piece;
      yield `${JSON.stringify({ message: { role: "assistant", content: "", ...message }, done, error, created_at })}\n`;
      await Bun.sleep(this.pauseMs);
    }
  }

  [Symbol.dispose]() {
    this.#server.stop(true);
  }
}

export const never = () => new Promise(() => {});
