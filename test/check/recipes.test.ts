import { expect, test } from "bun:test";
import { chmodSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { ASSUMPTION, brokerRepo, edit, parserRepo, SESSION } from "./support.ts";

const page = readFileSync(join(import.meta.dir, "../../docs/agents-and-ci.md"), "utf8");
const recipeUnder = (title) => page.split(`## ${title}`)[1].split(/```(?:sh\n)?/)[1];
const env = { PATH: `${dirname(BINARY)}:${process.env.PATH}` };

test("the documented hook judges just what is being committed", () => {
  const repo = parserRepo();
  repo.write({ ".git/hooks/pre-commit": recipeUnder("Before each commit") });
  chmodSync(repo.path(".git/hooks/pre-commit"), 0o755);
  edit(repo, "src/parse.ts", "text: string", "text: string, radix: number");
  edit(repo, "src/total.ts", "parse(text)", "parse(text, 10)");
  const half = repo.exec(["git", "commit", "-m", "Take a radix", "parse.ts"], { env, cwd: "src" });
  expect(half).toMatchObject({ status: 1, stderr: expect.stringContaining("src/total.ts:4") });
  expect(repo.exec(["git", "commit", "-am", "Take a radix"], { env }).status).toBe(0);
});

test("the documented CI steps fail a branch in a clone of depth 1", () => {
  const origin = brokerRepo();
  origin.git("switch", "-qc", "topic");
  edit(origin, SESSION, "        4\n", "        8\n");
  origin.commit("Allow 8 sessions");
  const { status, stdout } = origin.clone("--depth=1").exec(["sh", "-ec", recipeUnder("In CI")], { env });
  expect(status).toBe(3);
  expect(stdout.replace(/\s+/g, " ")).toContain(ASSUMPTION);
});

test("the documented workflow edits only its own comment, and its gate runs whatever else fails", () => {
  const { permissions, jobs } = Bun.YAML.parse(/```yaml\n(.*?)```/s.exec(page.split("## In CI")[1])[1]);
  const { steps } = jobs.check;
  expect(permissions.actions).toBe("read");
  expect(steps.filter((step) => step["continue-on-error"])).toHaveLength(2);
  expect(steps.at(-1).if).toContain("!cancelled()");

  // As on GitHub, the checkout is one commit that no branch has.
  const origin = brokerRepo();
  origin.git("switch", "-q", "--detach");
  edit(origin, SESSION, "        4\n", "        8\n");
  origin.git("update-ref", "refs/pull/7/merge", origin.commit("Allow 8 sessions"));
  origin.git("switch", "-q", "main");
  const job = Sandbox.repo();
  job.git("remote", "add", "origin", `file://${origin.dir}`);
  job.git("fetch", "-q", "--depth=1", "origin", "refs/pull/7/merge");
  job.git("switch", "-q", "--detach", "FETCH_HEAD");

  const runner = new Sandbox();
  const gh = `#!/bin/sh\nif [ "$2" = --paginate ]; then jq "$5" "$RUNNER_TEMP/comments"; else echo "$3 $4"; fi\n`;
  runner.write({ gh });
  chmodSync(runner.path("gh"), 0o755);
  const variables = {
    PATH: `${runner.dir}:${env.PATH}`,
    BASE: "main",
    PR: "7",
    GITHUB_REPOSITORY: "o/r",
    RUNNER_TEMP: runner.dir,
    GITHUB_STEP_SUMMARY: runner.path("summary"),
  };
  const run = (name) => job.exec(["bash", "-ec", steps.find((step) => step.name === name).run], { env: variables });
  expect([run("Fetch").status, run("Report").status, run("Gate").status]).toEqual([0, 0, 3]);
  expect(runner.read("summary")).toContain("will leak file descriptors");

  const commentAmong = (...bodies) => {
    const comments = bodies.map((body, id) => ({ id, body, user: { login: "github-actions[bot]" } }));
    runner.write({ comments: JSON.stringify(comments) });
    return run("Comment").stdout.trim();
  };
  expect(commentAmong("Coverage is 90%")).toBe("POST repos/o/r/issues/7/comments");
  expect(commentAmong(runner.read("check.md"), "Coverage is 90%")).toBe("PATCH repos/o/r/issues/comments/0");
});
