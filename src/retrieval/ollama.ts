import { Ollama as Client, type GenerateRequest } from "ollama/browser";
import * as v from "valibot";
import { isRecord } from "../support/collections.ts";
import { failure, inputError, messageOf, UltragitError } from "../support/errors.ts";
import { lazy } from "../support/lazy.ts";
import { debug, timed } from "../support/log.ts";

const ATTEMPTS = 3;
const DEFAULT_PORT = "11434";
/** Listing models is instant, so a short timeout here detects a hung server early. */
const LISTING_SECONDS = 2;
const RETRY_PAUSE_MS = 100;
const SERVER_FAULTS = ["ollama_down", "ollama_wrong_url", "ollama_timeout"];
const WORTH_RETRYING = ["ollama_timeout", "ollama_failed", "ollama_bad_answer"];

const Listing = v.object({ models: v.array(v.object({ name: v.string(), digest: v.optional(v.string(), "") })) });
const Embeddings = v.object({ embeddings: v.array(v.pipe(v.array(v.number()), v.minLength(1))) });
const Generation = v.object({ response: v.string() });

export interface Model {
  readonly name: string;
  /** Distinguishes models with the same name. */
  readonly digest: string;
}

/** An Ollama server. Each kind of failure has its own error code and hint. */
export class Ollama {
  readonly url: string;
  #timeoutsInARow = 0;

  readonly #models = lazy(async () => {
    const seconds = Math.min(LISTING_SECONDS, this.seconds || LISTING_SECONDS);
    return (await retried(() => this.#request(seconds, Listing, (client) => client.list()))).models;
  });

  /** `seconds` limits each attempt at a request; 0 means no limit. */
  constructor(
    host: string | undefined,
    private readonly seconds: number,
  ) {
    this.url = parseHost(host);
  }

  async model(name: string): Promise<Model> {
    const wanted = [name, `${name}:latest`].map((each) => each.toLowerCase());
    const found = (await this.#models()).find((model) => wanted.includes(model.name.toLowerCase()));
    if (!found) throw missingModel(name);
    return { name, digest: found.digest };
  }

  async embed(model: string, input: string[]): Promise<number[][]> {
    const request = (client: Client): Promise<unknown> => client.embed({ model, input, truncate: true });
    const { embeddings } = await timed("Ollama embed", () =>
      retried(() => this.#request(this.seconds, Embeddings, request, model)),
    );
    if (embeddings.length !== input.length) throw this.#notOllama("the wrong number of embeddings");
    return embeddings;
  }

  /** One attempt only, since the caller also tries again when the answer is unusable. */
  async generate(request: Omit<GenerateRequest, "stream">): Promise<string> {
    // With `truncate`, a prompt that is too long would silently lose its start.
    const whole = { ...request, stream: false as const, truncate: false };
    const ask = (client: Client): Promise<unknown> => client.generate(whole);
    return (await timed("Ollama generate", () => this.#request(this.seconds, Generation, ask, request.model))).response;
  }

  async #request<T>(
    seconds: number,
    schema: v.GenericSchema<unknown, T>,
    ask: (client: Client) => Promise<unknown>,
    model?: string,
  ): Promise<T> {
    // The client rewrites the address that it is given (port 80 becomes 11434), so only its path is taken.
    const send = (url: string, init: RequestInit): Promise<Response> =>
      this.#fetch(new URL(url).pathname, init, seconds, model);
    const answer = v.safeParse(schema, await ask(new Client({ fetch: send as typeof fetch })));
    if (!answer.success) throw this.#notOllama("unexpected JSON");
    return answer.output;
  }

  /** Throws on any bad response, since the client would print some failures on stdout. */
  async #fetch(path: string, init: RequestInit, seconds: number, model: string | undefined): Promise<Response> {
    // Once every attempt at a request has timed out, later requests fail at once.
    if (this.#timeoutsInARow >= ATTEMPTS) throw this.#timedOut(seconds);
    const signal = seconds > 0 ? AbortSignal.timeout(seconds * 1000) : null;
    let status: number;
    let text: string;
    try {
      // Neither a redirection nor HTTP_PROXY may take a question to another host.
      const direct = { redirect: "manual", proxy: false, timeout: false } as unknown as RequestInit;
      const response = await fetch(this.url + path, { ...init, ...direct, signal });
      [status, text] = [response.status, await response.text()];
      this.#timeoutsInARow = 0;
    } catch (error) {
      if (signal?.aborted) {
        this.#timeoutsInARow++;
        throw this.#timedOut(seconds);
      }
      const hint = "Start it with `ollama serve`, or set OLLAMA_HOST to where it runs.";
      // The server has already listed its models, so a lost connection may be temporary.
      throw failure(model ? "ollama_failed" : "ollama_down", `cannot reach Ollama at ${this.url}`, hint, error);
    }
    const body = parseJson(text);
    const reason = isRecord(body) && typeof body.error === "string" ? body.error : undefined;
    if (status === 200 && isRecord(body) && reason === undefined) return Response.json(body);
    if (status === 404 && model && reason !== undefined) throw missingModel(model);
    if (status < 500 && (!model || reason === undefined)) throw this.#notOllama(`status ${status} for ${path}`);
    const message = `Ollama at ${this.url} failed: ${reason?.slice(0, 300) ?? `status ${status}`}`;
    throw failure(
      status < 500 && status !== 429 ? "ollama_refused" : "ollama_failed",
      message,
      "See its log, or try another model.",
    );
  }

  #timedOut(seconds: number): UltragitError {
    const hint = "Restart it, or on a slow machine raise ULTRAGIT_OLLAMA_TIMEOUT.";
    return failure("ollama_timeout", `Ollama at ${this.url} did not answer within ${seconds} s`, hint);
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
  const [, scheme, authority = "", path = ""] = /^(?:(\w+):\/\/)?([^/]*)(.*)$/s.exec(given) ?? [];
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
