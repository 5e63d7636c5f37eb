import { expect, test } from "bun:test";
import { join } from "node:path";
import { compile } from "../../scripts/lib/compile.ts";
import { noticesFor } from "../../scripts/lib/release/notices.ts";
import { realPages } from "../support/retrieval.ts";
import { Sandbox, scratchDir } from "../support/sandbox.ts";

// The build is for musl, but around this machine's Bun, so that it runs here.
test.if(process.platform === "linux")("a build for musl works, and says what it does not support", async () => {
  const executable = join(scratchDir(), "ultragit");
  const target = process.arch === "arm64" ? "bun-linux-arm64-musl" : "bun-linux-x64-musl";
  const bundled = await compile(executable, { target, executablePath: process.execPath });
  // Such a build compresses its large grammars, and must still carry their licences.
  expect(noticesFor(bundled)).toContain("tree-sitter-c-sharp");
  const repo = Sandbox.repo({ "a.ts": "// Retries because the gateway drops calls.\nexport function send() {}\n" });
  const env = { ...repo.env, MANPATH: realPages("ls") };
  const run = (...args) => Bun.spawnSync([executable, ...args], { cwd: repo.dir, env });

  for (const command of ["suggest", "search"]) {
    const { exitCode, stderr } = run(command, "list gateway files");
    expect([exitCode, JSON.parse(stderr.toString()).error]).toMatchObject([
      1,
      { code: "lancedb_unavailable", message: expect.stringContaining("not supported on Linux with musl") },
    ]);
  }
  const { results } = JSON.parse(run("search", "--in", "comment,document", "gateway").stdout.toString());
  expect(results).toMatchObject([{ file: "a.ts", anchor: "send" }]);
});
