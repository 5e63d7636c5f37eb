import { expect, test } from "bun:test";
import { chmodSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BINARY } from "../support/sandbox.ts";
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
  expect(half).toMatchObject({ status: 1, stderr: expect.stringContaining("src/total.ts::total") });
  expect(repo.exec(["git", "commit", "-am", "Take a radix"], { env }).status).toBe(0);
});

test("the documented CI steps fail a branch in a fresh clone", () => {
  const origin = brokerRepo();
  origin.git("switch", "-qc", "topic");
  edit(origin, SESSION, "        4\n", "        8\n");
  origin.commit("Allow 8 sessions");
  const { status, stdout } = origin.clone("--single-branch").exec(["sh", "-ec", recipeUnder("In CI")], { env });
  expect(status).toBe(3);
  expect(stdout.replace(/\s+/g, " ")).toContain(ASSUMPTION);
});
