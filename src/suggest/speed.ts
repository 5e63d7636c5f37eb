// How fast a model runs on this machine, which decides how much of the manual it is given to read.
// Writing speed is what is measured. Ollama's figures for reading depend on how much of the prompt it had cached.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Model, Token } from "../retrieval/ollama.ts";
import type { Environment } from "../support/environment.ts";
import { messageOf } from "../support/errors.ts";
import { replaceFile } from "../support/files.ts";
import { debug } from "../support/log.ts";
import { userCacheDir } from "../workspace/workspace.ts";

/** Characters of man pages in a prompt. There are few steps, so that a question's prompt seldom changes. */
const BUDGETS = [8000, 4000, 2000, 1000];
/** This is two seconds of reading, for a machine that reads five tokens in the time that it writes one. */
const CHARACTERS_PER_TOKEN_A_SECOND = 40;
const SAMPLES_KEPT = 5;
const FEWEST_TOKENS = 4;

export class SpeedRecord {
  readonly #path: string;
  /** Tokens a second, oldest first. */
  #samples: number[];

  constructor(env: Environment, server: string, { name, digest }: Model) {
    this.#path = join(userCacheDir(env), "speed", `${Bun.hash(`${server} ${name} ${digest}`).toString(16)}.json`);
    this.#samples = readSamples(this.#path);
  }

  /** Characters of man pages. A model that has not been timed yet is taken to be slow. */
  get budget(): number {
    const median = this.#samples.toSorted((a, b) => a - b)[Math.floor((this.#samples.length - 1) / 2)] ?? 0;
    return BUDGETS.find((budget) => budget <= median * CHARACTERS_PER_TOKEN_A_SECOND) ?? 0;
  }

  /** Times one answer by the server's clock, which buffering on the way cannot distort. */
  add(tokens: readonly Token[]): void {
    const seconds = ((tokens.at(-1)?.time ?? 0) - (tokens[0]?.time ?? 0)) / 1000;
    if (tokens.length < FEWEST_TOKENS || !(seconds > 0)) return;
    this.#samples = [...this.#samples, (tokens.length - 1) / seconds].slice(-SAMPLES_KEPT);
    try {
      replaceFile(this.#path, JSON.stringify(this.#samples));
    } catch (error) {
      debug(`cannot record the model's speed: ${messageOf(error)}`);
    }
  }
}

function readSamples(path: string): number[] {
  try {
    return v.parse(v.array(v.pipe(v.number(), v.minValue(0))), JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return [];
  }
}
