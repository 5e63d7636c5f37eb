import * as v from "valibot";
import { buildResultSchema, defineTextCommand, schemaName } from "../commands/command.ts";
import { words } from "../commands/parameters.ts";
import { listedCommands } from "../commands/table.ts";
import { NoteSchema } from "../notes/format.ts";
import { didYouMean } from "../support/closest.ts";
import { inputError } from "../support/errors.ts";
import { CLI_COMMANDS } from "./table.ts";

const ErrorSchema = v.object({
  $schema: v.literal(schemaName("error")),
  error: v.object({ code: v.string(), message: v.string(), hint: v.string() }),
});

export const command = defineTextCommand({
  summary: "Print the JSON Schema of the note or of a result",
  examples: [
    ["schema note", "The stored note"],
    ["schema read", "The result of read"],
  ],
  parameters: {
    name: { ...words("NAME", "note, error, or a command"), completions: async () => [...(await loadSchemas()).keys()] },
  },
  async *write({ name }) {
    const schemas = await loadSchemas();
    const schema = schemas.get(name.replaceAll(" ", "-"));
    if (!schema) {
      const meant = didYouMean(name, schemas.keys());
      const hint = meant ? `Did you mean ${meant}?` : `Choose from: ${[...schemas.keys()].join(", ")}.`;
      throw inputError("unknown_schema", `no schema is named "${name}"`, hint);
    }
    const { toJsonSchema } = await import("@valibot/to-json-schema");
    yield `${JSON.stringify(toJsonSchema(schema, { errorMode: "ignore" }), null, 2)}\n`;
  },
});

async function loadSchemas(): Promise<Map<string, v.GenericSchema>> {
  const schemas = new Map<string, v.GenericSchema>([
    ["note", NoteSchema],
    ["error", ErrorSchema],
  ]);
  for (const { name, command } of await listedCommands(CLI_COMMANDS)) {
    if ("run" in command) schemas.set(name.replaceAll(" ", "-"), buildResultSchema(name, command));
  }
  return schemas;
}
