import * as v from "valibot";
import { type Block, bad, code, good, rows, warn } from "../../pipeline/render/document.ts";
import { counted } from "../../support/words.ts";
import type { Context } from "../context.ts";

export const IndexStatusSchema = v.object({
  name: v.string(),
  state: v.picklist(["current", "behind", "missing", "corrupt"]),
  /** Its size, in words. */
  detail: v.string(),
});

type IndexStatus = v.InferOutput<typeof IndexStatusSchema>;
export type IndexCondition = Omit<IndexStatus, "name">;

interface Index {
  build(context: Context): Promise<void>;
  status(context: Context): Promise<IndexCondition>;
}

/** Each loads its code only when it is used. */
const INDEXES = {
  deps: {
    async build(context) {
      const { buildIndex } = await import("../../notes/index-writer.ts");
      const { searchMessages } = await import("../../notes/source/messages.ts");
      const workspace = await context.workspace();
      await buildIndex(workspace, await searchMessages(workspace));
    },
    async status(context) {
      const { indexStatus } = await import("../../notes/reverse-index.ts");
      const { state, notes } = await indexStatus((await context.workspace()).repo);
      return { state, detail: counted(notes, "note") };
    },
  },
  graph: {
    async build(context) {
      const { withWholeGraph } = await import("../../graph/open.ts");
      const workspace = await context.workspace();
      if (workspace.repo.root !== undefined) await withWholeGraph(workspace, (graph) => graph.skipped.paths.add("."));
    },
    async status(context) {
      const { graphStatus } = await import("../../graph/open.ts");
      const { state, files, units, edges } = await graphStatus(await context.workspace());
      return { state, detail: [counted(files, "file"), counted(units, "unit"), counted(edges, "edge")].join(", ") };
    },
  },
  search: {
    build: async (context) => (await import("./search.ts")).buildSearchIndex(context),
    status: async (context) => (await import("./search.ts")).searchIndexStatus(context),
  },
  man: {
    build: async (context) => (await import("./man.ts")).buildManIndex(context),
    status: async (context) => (await import("./man.ts")).manIndexStatus(context),
  },
  history: {
    build: async (context) => (await import("./history.ts")).buildHistoryIndex(context),
    status: async (context) => (await import("./history.ts")).historyIndexStatus(context),
  },
} satisfies Record<string, Index>;

type IndexName = keyof typeof INDEXES;

export const INDEX_NAMES = Object.keys(INDEXES) as IndexName[];

export async function readStatus(name: IndexName, context: Context): Promise<IndexStatus> {
  return { name, ...(await INDEXES[name].status(context)) };
}

/** Queries build these if they must. The history index is never needed. */
export const NEEDED_INDEXES: readonly IndexName[] = ["deps", "graph"];
export const DEFAULT_INDEXES: readonly IndexName[] = [...NEEDED_INDEXES, "history"];

export async function buildIndexes(names: readonly IndexName[], context: Context): Promise<IndexStatus[]> {
  const indexes: IndexStatus[] = [];
  for (const name of names) {
    await INDEXES[name].build(context);
    indexes.push(await readStatus(name, context));
  }
  return indexes;
}

export function indexesView({ indexes }: { indexes: readonly IndexStatus[] }): Block[] {
  const styles = { current: good, behind: warn, missing: warn, corrupt: bad };
  return [rows(indexes.map(({ name, state, detail }) => [code(name), styles[state](state), detail]))];
}
