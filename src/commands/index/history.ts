import { readHead } from "../../git/repository.ts";
import { isUnreadable } from "../../git/unreadable.ts";
import { writeHistoryIndex } from "../../lineage/stored/build.ts";
import { HistoryStore, readSummary } from "../../lineage/stored/store.ts";
import { counted } from "../../support/words.ts";
import type { Context } from "../context.ts";
import type { IndexCondition } from "./indexes.ts";

export async function buildHistoryIndex(context: Context): Promise<void> {
  const workspace = await context.workspace();
  const head = await readHead(workspace.repo);
  if (!head || (await historyIndexStatus(context)).state === "current") return;
  try {
    await writeHistoryIndex(workspace, head);
    if (!readSummary(workspace.historyIndex)) workspace.report.advise("the history index could not be stored");
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    workspace.report.advise("this clone lacks older trees, so its history was not indexed");
  }
}

export async function historyIndexStatus(context: Context): Promise<IndexCondition> {
  const { repo, historyIndex } = await context.workspace();
  const summary = readSummary(historyIndex);
  const detail = `${counted(summary?.commits ?? 0, "commit")}, ${counted(summary?.paths ?? 0, "path")}`;
  if (!summary) return { state: "missing", detail };
  if (!new HistoryStore(historyIndex, summary.tip).isSound()) return { state: "corrupt", detail };
  return { state: summary.tip === (await readHead(repo)) ? "current" : "behind", detail };
}
