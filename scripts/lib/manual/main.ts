// Checks the generated pages of docs/ against the tables of commands and settings. With --write, rewrites them.
import { join } from "node:path";
import { CLI_COMMANDS } from "../../../src/cli/table.ts";
import { listedCommands } from "../../../src/commands/table.ts";
import { manPage } from "./man.ts";
import { commandsPage, settingsPage } from "./reference.ts";

const groups = Map.groupBy(await listedCommands(CLI_COMMANDS), ({ group }) => group);

const pages = {
  "docs/commands.md": commandsPage(groups),
  "docs/settings.md": settingsPage(),
  "docs/ultragit.1": manPage(groups),
};

for (const [path, text] of Object.entries(pages)) {
  const file = Bun.file(join(import.meta.dir, "../../..", path));
  if ((await file.exists()) && (await file.text()) === text) continue;
  if (process.argv.includes("--write")) {
    await file.write(text);
  } else {
    console.error(`${path} is out of date; run scripts/lint --write`);
    process.exitCode = 1;
  }
}
