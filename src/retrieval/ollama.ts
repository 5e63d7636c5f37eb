import { isIPv6 } from "node:net";
import { type ChatRequest, Ollama as Client } from "ollama/browser";
import * as v from "valibot";
import { isRecord } from "../support/collections.ts";
import { failure, inputError, messageOf, UltragitError } from "../support/errors.ts";
import { lazy } from "../support/lazy.ts";
import { debug, timed } from "../support/log.ts";
import { SilenceTimer } from "./silence.ts";

const ATTEMPTS = 3;
const DEFAULT_PORT = "11434";
/** Listing models is instant, so a short timeout here detects a hung server early. */
const LISTING_SECONDS = 5;
const RETRY_PAUSE_MS = 100;
const SERVER_FAULTS = ["ollama_down", "ollama_wrong_url", "ollama_timeout"];
/** Not a timeout: the same request would take as long again. */
const WORTH_RETRYING = ["ollama_failed", "ollama_bad_answer"];
/** Neither a redirection nor HTTP_PROXY may take a question to another host. */
const DIRECT = { redirect: "manual", proxy: false, timeout: false } as unknown as RequestInit;

const Listing = v.object({ models: v.array(v.object({ name: v.string(), digest: v.optional(v.string(), "") })) });
const Embeddings = v.object({ embeddings: v.array(v.pipe(v.array(v.number()), v.minLength(1))) });
const PIECE_FIELDS = { done: v.boolean(), created_at: v.optional(v.string()) };
/** In the shape of /api/chat, or in that of /api/generate. */
const Piece = v.union([
  v.object({ ...PIECE_FIELDS, message: v.object({ content: v.string() }) }),
  v.object({ ...PIECE_FIELDS, response: v.string() }),
]);

/** One piece of a streamed answer. */
export interface Token {
  /** Empty while the model thinks. */
  readonly text: string;
  readonly isLast: boolean;
  /** When it was written, in milliseconds by the server's clock. NaN if the server does not say. */
  readonly time: number;
}

export interface Model {
  readonly name: string;
  /** Distinguishes models with the same name. */
  readonly digest: string;
}

/** An Ollama server. Each kind of failure has its own error code and hint. */
export class Ollama {
  readonly url: string;
  readonly #listingSeconds: number;
  /** Once a request has timed out, later ones fail at once. */
  #timeout: UltragitError | undefined;

  readonly #models = lazy(async () => {
    const { models } = await retried(() => this.#request(Listing, (client) => client.list()));
    return models;
  });

  /** `seconds` is how long the server may be silent; 0 means no limit. */
  constructor(
    host: string | undefined,
    private readonly seconds: number,
  ) {
    this.url = parseHost(host);
    this.#listingSeconds = Math.min(LISTING_SECONDS, seconds || LISTING_SECONDS);
  }

  async model(name: string): Promise<Model> {
    const wanted = [name, `${name}:latest`].map((each) => each.toLowerCase());
    const found = (await this.#models()).find((model) => wanted.includes(model.name.toLowerCase()));
    if (!found) throw missingModel(name);
    return { name, digest: found.digest };
  }

  async embed(model: string, input: string[]): Promise<number[][]> {
    const request = (client: Client): Promise<unknown> => client.embed({ model, input, truncate: true });
    const { embeddings } = await timed("Ollama embed", () => retried(() => this.#request(Embeddings, request, model)));
    if (embeddings.length !== input.length) throw this.#notOllama("the wrong number of embeddings");
    return embeddings;
  }

  /** Leaving the loop stops the model. One attempt only, since the caller also tries again for an unusable answer. */
  async *chat(request: Omit<ChatRequest, "stream">): AsyncGenerator<Token> {
    using timer = this.#startTimer(request.model);
    // With `truncate`, a prompt that is too long would silently lose its start.
    const streamed = { ...request, stream: true as const, truncate: false };
    try {
      for await (const received of await this.#client(timer, request.model).chat(streamed)) {
        timer.restart();
        const piece = this.#parse(Piece, received);
        const text = "message" in piece ? piece.message.content : piece.response;
        yield { text, isLast: piece.done, time: Date.parse(piece.created_at ?? "") };
      }
    } catch (error) {
      throw this.#explain(error, timer);
    }
  }

  async #request<T>(
    schema: v.GenericSchema<unknown, T>,
    ask: (client: Client) => Promise<unknown>,
    model?: string,
  ): Promise<T> {
    using timer = this.#startTimer(model);
    try {
      return this.#parse(schema, await ask(this.#client(timer, model)));
    } catch (error) {
      throw this.#explain(error, timer);
    }
  }

  #startTimer(model: string | undefined): SilenceTimer {
    if (this.#timeout) throw this.#timeout;
    if (!model) return new SilenceTimer(this.#listingSeconds);
    return new SilenceTimer(this.seconds, (signal) => this.#isAlive(signal));
  }

  /** Asks for the running models, which a server whose scheduler is stuck cannot list. */
  #isAlive(request: AbortSignal): Promise<boolean> {
    const signal = AbortSignal.any([request, AbortSignal.timeout(this.#listingSeconds * 1000)]);
    return fetch(`${this.url}/api/ps`, { ...DIRECT, signal }).then(
      ({ status }) => status < 500,
      () => false,
    );
  }

  #client({ signal }: SilenceTimer, model: string | undefined): Client {
    // The client rewrites the address that it is given (port 80 becomes 11434), so only its path is taken.
    const send = (url: string, init: RequestInit): Promise<Response> =>
      this.#fetch(new URL(url).pathname, { ...init, signal }, model);
    return new Client({ fetch: send as typeof fetch });
  }

  /** Throws on any bad status, since the client would print some failures on stdout. */
  async #fetch(path: string, init: RequestInit, model: string | undefined): Promise<Response> {
    const response = await fetch(this.url + path, { ...init, ...DIRECT }).catch((error) => {
      const hint = "Start it with `ollama serve`, or set OLLAMA_HOST to where it runs.";
      // The server has already listed its models, so a lost connection may be temporary.
      throw failure(model ? "ollama_failed" : "ollama_down", `cannot reach Ollama at ${this.url}`, hint, error);
    });
    const { status } = response;
    if (status === 200) return response;
    const body = parseJson(await response.text());
    const reason = isRecord(body) && typeof body.error === "string" ? body.error : undefined;
    if (status === 404 && model && reason !== undefined) throw missingModel(model);
    if (status < 500 && (!model || reason === undefined)) throw this.#notOllama(`status ${status} for ${path}`);
    throw this.#failed(
      status < 500 && status !== 429 ? "ollama_refused" : "ollama_failed",
      reason ?? `status ${status}`,
    );
  }

  #parse<T>(schema: v.GenericSchema<unknown, T>, answer: unknown): T {
    const parsed = v.safeParse(schema, answer);
    if (!parsed.success) throw this.#notOllama("unexpected JSON");
    return parsed.output;
  }

  #explain(error: unknown, { expiredAfter }: SilenceTimer): UltragitError {
    if (expiredAfter !== undefined) {
      const hint = "Restart it, or on a slow machine raise ULTRAGIT_OLLAMA_TIMEOUT.";
      this.#timeout = failure("ollama_timeout", `Ollama at ${this.url} did not answer within ${expiredAfter} s`, hint);
      return this.#timeout;
    }
    if (error instanceof UltragitError) return error;
    if (error instanceof SyntaxError) return this.#notOllama("no JSON");
    return this.#failed("ollama_failed", messageOf(error));
  }

  #failed(code: "ollama_failed" | "ollama_refused", reason: string): UltragitError {
    return failure(code, `Ollama at ${this.url} failed: ${reason.slice(0, 300)}`, "See its log, or try another model.");
  }

  #notOllama(answer: string): UltragitError {
    const hint = "Set OLLAMA_HOST to Ollama's own address, such as 127.0.0.1:11434, with no /api or /v1.";
    return failure("ollama_wrong_url", `${this.url} does not answer as Ollama does (${answer})`, hint);
  }
}

export function isOllamaError(error: unknown): error is UltragitError {
  return error instanceof UltragitError && error.code.startsWith("ollama_");
}

/** Faults of the whole server share one wording, so that they are reported once. */
export function toWarning({ code, message, hint }: UltragitError, consequence: string): string {
  return `${message}, so ${SERVER_FAULTS.includes(code) ? "this was done without it" : consequence}. ${hint}`;
}

export async function retried<T>(attempt: () => Promise<T>): Promise<T> {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (count === ATTEMPTS || !isOllamaError(error) || !WORTH_RETRYING.includes(error.code)) throw error;
      debug(`attempt ${count}: ${messageOf(error)}`);
      await Bun.sleep(RETRY_PAUSE_MS * count);
    }
  }
}

function missingModel(name: string): UltragitError {
  return failure("ollama_model_missing", `Ollama has no model named ${name}`, `Run \`ollama pull ${name}\`.`);
}

/** Reads OLLAMA_HOST as Ollama does: the scheme, the host and the port may each be left out. */
export function parseHost(host: string | undefined): string {
  const given = host?.trim().replace(/^(["'])(.*)\1$/, "$2") ?? "";
  const [, scheme, address = "", path = ""] = /^(?:(\w+):\/\/)?([^/]*)(.*)$/s.exec(given) ?? [];
  const authority = isIPv6(address) ? `[${address}]` : address;
  const port = scheme || /:\d+$/.test(authority) ? "" : `:${DEFAULT_PORT}`;
  const name = /^(:\d+)?$/.test(authority) ? `127.0.0.1${authority}` : authority;
  const url = URL.parse(`${scheme ?? "http"}://${name}${port}${path}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw inputError("bad_setting", `OLLAMA_HOST is ${JSON.stringify(host)}`, "Set it to HOST:PORT, or to a URL.");
  }
  // The server reads the same variable, where these mean "listen on all interfaces".
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  if (url.hostname === "[::]") url.hostname = "[::1]";
  return url.origin + url.pathname.replace(/\/+$/, "");
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
