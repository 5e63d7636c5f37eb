import * as v from "valibot";
import { defineCommand } from "../command.ts";
import { choice } from "../parameters.ts";
import { buildIndexes, DEFAULT_INDEXES, INDEX_NAMES, IndexStatusSchema, indexesView } from "./indexes.ts";

export const command = defineCommand({
  summary: "Build indexes now, so that no query has to",
  details: "Every index is derived data: a query builds or updates the one that it needs.",
  examples: [
    ["index build", "Those of this repository's notes and code"],
    ["index build deps", "Only the one that finds notes by file"],
  ],
  parameters: {
    name: { ...choice(INDEX_NAMES, `Which one (default: ${DEFAULT_INDEXES.join(" and ")})`), position: "one" },
  },
  output: v.object({ indexes: v.array(IndexStatusSchema) }),
  run: async ({ name }, context) => ({ indexes: await buildIndexes(name ? [name] : DEFAULT_INDEXES, context) }),
  view: indexesView,
});
