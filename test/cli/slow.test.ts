import { expect, test } from "bun:test";
import { chmodSync, existsSync } from "node:fs";
import { Sandbox } from "../support/sandbox.ts";

const FILES = { "a.ts": "export function run() {}\n" };

/** PATH with a `git` that first runs `script` when it is given `argument`. */
function pathWithSlowGit(argument, script) {
  const bin = new Sandbox();
  bin.write({
    git: `#!/bin/sh\nfor each; do if [ "$each" = ${argument} ]; then ${script}; fi; done\nexec "${Bun.which("git")}" "$@"\n`,
  });
  chmodSync(bin.path("git"), 0o755);
  return `${bin.dir}:${process.env.PATH}`;
}

test.each(["read", "deps", "callers"])("%s shows progress on a terminal while it waits", async (command) => {
  const PATH = pathWithSlowGit("--git-common-dir", "sleep 1");
  const { screen } = await Sandbox.repo(FILES).onTerminal([command, "a.ts", "run"], { PATH });
  expect(screen).toContain(`Running ${command}…`);
});

test("a command that fails stops the git that it started ahead of need", async () => {
  const repo = Sandbox.repo(FILES);
  const endless = `trap 'touch ${repo.home}/stopped; exit' TERM; touch ${repo.home}/started; for i in $(seq 300); do sleep 0.1; done`;
  const waiting = `until [ -e ${repo.home}/started ]; do sleep 0.05; done`;
  const PATH = pathWithSlowGit("--fixed-strings", `${endless}; elif [ "$each" = ls-files ]; then ${waiting}`);
  expect(repo.error(["read", "missing.ts"], { env: { PATH } }).status).toBe(2);
  for (let tries = 0; tries < 400 && !existsSync(`${repo.home}/stopped`); tries++) await Bun.sleep(50);
  expect(existsSync(`${repo.home}/stopped`)).toBe(true);
});
