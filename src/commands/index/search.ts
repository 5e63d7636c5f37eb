import { Collection } from "../../retrieval/collection.ts";
import { describeStates, readState } from "../../retrieval/state.ts";
import { embedAll, embeddingSource } from "../../retrieval/vectors.ts";
import type { Context } from "../context.ts";
import { openHistory } from "../search/corpus.ts";
import type { IndexCondition } from "./indexes.ts";

export async function buildSearchIndex(context: Context): Promise<void> {
  const workspace = await context.workspace();
  const embedding = embeddingSource(context.env, workspace.settings);
  const history = await openHistory(workspace);
  const collection = new Collection(history.folder, history, context.report);
  await collection.refresh();
  await embedAll(collection, embedding, context.report);
}

export async function searchIndexStatus(context: Context): Promise<IndexCondition> {
  const { folder, version } = await openHistory(await context.workspace());
  return describeStates([readState(folder)], version, "note or commit", "notes and commits");
}
