import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pictureOf } from "./picture.ts";
import { replay } from "./transcript.ts";

const root = join(import.meta.dir, "../..");
const home = mkdtempSync(join(tmpdir(), "ultragit-manual-"));
const cwd = mkdtempSync(join(home, "demo-"));
// The output must not depend on whether this machine runs Ollama.
using noOllama = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(null, { status: 404 }) });
const env = { PATH: join(root, "dist") + delimiter + process.env.PATH, HOME: home, OLLAMA_HOST: noOllama.url.host };
await Bun.write(
  join(home, ".gitconfig"),
  "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
);

// The README's examples run in the repository that the guide leaves.
for (const name of ["docs/guide.md", "README.md"]) {
  const { page, screens } = await replay(await Bun.file(join(root, name)).text(), { cwd, env });
  await Bun.write(join(root, name), page);
  const pictured = screens.filter(({ command }) => /^ultragit why /.test(command));
  if (name === "docs/guide.md") {
    const screen = pictured.map(({ command, output }) => `\x1b[32m$\x1b[39m ${command}\n${output}`).join("\n");
    await Bun.write(join(root, "docs/terminal.svg"), pictureOf(screen));
  }
}
rmSync(home, { recursive: true });
