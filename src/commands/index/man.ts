import { describeStates, readState } from "../../retrieval/state.ts";
import { embedAll, embeddingSource } from "../../retrieval/vectors.ts";
import { collectionFolder, manIndexVersion, openManIndex } from "../../suggest/man/collections.ts";
import { Manual } from "../../suggest/man/manual.ts";
import { UltragitError } from "../../support/errors.ts";
import type { Context } from "../context.ts";
import type { IndexCondition } from "./indexes.ts";

export async function buildManIndex({ env, report, settings }: Context): Promise<void> {
  const embedding = embeddingSource(env, await settings());
  const { main, bulk } = openManIndex(await Manual.open(env), env, report);
  await main.refresh();
  await bulk.refresh();
  await embedAll(main, embedding, report);
}

export async function manIndexStatus({ env }: Context): Promise<IndexCondition> {
  try {
    const manual = await Manual.open(env);
    const states = (["main", "bulk"] as const).map((part) => readState(collectionFolder(manual, env, part)));
    return describeStates(states, manIndexVersion(manual), "page", "pages");
  } catch (error) {
    if (error instanceof UltragitError) return { state: "missing", detail: error.message };
    throw error;
  }
}
