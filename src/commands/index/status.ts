import * as v from "valibot";
import { UltragitError } from "../../support/errors.ts";
import { defineCommand } from "../command.ts";
import { INDEX_NAMES, IndexStatusSchema, indexesView, readStatus } from "./indexes.ts";

export const command = defineCommand({
  summary: "Show whether each index is up to date",
  examples: [["index status", "Check them all; nothing is changed"]],
  parameters: {},
  output: v.object({ indexes: v.array(IndexStatusSchema) }),
  async run(_, context) {
    const names = await context.workspace().then(
      () => INDEX_NAMES,
      (error: unknown) => {
        if (error instanceof UltragitError && error.code === "not_a_repository") return ["man"] as const;
        throw error;
      },
    );
    return { indexes: await Promise.all(names.map((name) => readStatus(name, context))) };
  },
  view: indexesView,
});
