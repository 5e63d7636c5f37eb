import * as v from "valibot";
import { defineCommand } from "../command.ts";
import { choice } from "../parameters.ts";
import { INDEX_NAMES, INDEXES, type IndexStatus, IndexStatusSchema, indexesView, statusOf } from "./indexes.ts";

const DEFAULTS = INDEX_NAMES.filter((name) => INDEXES[name].byDefault);

export const command = defineCommand({
  summary: "Build indexes now, so that no query has to",
  details: "Every index is derived data: a query builds or updates the one that it needs.",
  examples: [
    ["index build", "Those of this repository's notes and code"],
    ["index build deps", "Only the one that finds notes by file"],
  ],
  parameters: { name: { ...choice(INDEX_NAMES, `Which one (default: ${DEFAULTS.join(" and ")})`), position: "one" } },
  output: v.object({ indexes: v.array(IndexStatusSchema) }),
  async run({ name: chosen }, context) {
    const indexes: IndexStatus[] = [];
    for (const name of chosen ? [chosen] : DEFAULTS) {
      await INDEXES[name].build(context);
      indexes.push(await statusOf(name, context));
    }
    return { indexes };
  },
  view: indexesView,
});
