import { Ollama } from "../retrieval/ollama.ts";
import type { Environment } from "../support/environment.ts";
import { UltragitError } from "../support/errors.ts";
import { counted } from "../support/words.ts";
import type { Settings } from "../workspace/settings.ts";
import { Manual } from "./man/manual.ts";

export interface Health {
  readonly ok: boolean;
  readonly detail: string;
  /** Null when all is well. */
  readonly fix: string | null;
}

export function manHealth(env: Environment): Promise<Health> {
  return runCheck(async () => `${counted((await Manual.open(env)).files().length, "page")} about commands`);
}

/** Checks that the server answers and has both models, without loading them or LanceDB. */
export function ollamaHealth(env: Environment, { model, embedModel, ollamaTimeout }: Settings): Promise<Health> {
  return runCheck(async () => {
    const ollama = new Ollama(env.OLLAMA_HOST, ollamaTimeout);
    await ollama.model(embedModel);
    await ollama.model(model);
    return `${ollama.url} has ${model} and ${embedModel}`;
  });
}

async function runCheck(check: () => Promise<string>): Promise<Health> {
  try {
    return { ok: true, detail: await check(), fix: null };
  } catch (error) {
    if (error instanceof UltragitError) return { ok: false, detail: error.message, fix: error.hint };
    throw error;
  }
}
