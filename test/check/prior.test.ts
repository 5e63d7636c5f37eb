import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { check } from "./support.ts";

const source = (body, other = 0) => ({
  "a.ts": `export function digest(x) {\n  return ${body};\n}\nexport function other() {\n  return ${other};\n}\n`,
});
const priorOf = (repo) => check(repo).units[0].prior.map(({ kind, subject }) => `${kind}: ${subject}`);

test("earlier reverts and fixes of the changed lines are listed, newest first, and are no finding", () => {
  const repo = Sandbox.repo(source("x"));
  repo.commit("fix(hash): handle null\n\nIt crashed on an empty body.", source("x ?? 0"));
  repo.commit("Fix the other one", source("x ?? 0", 1));
  repo.commit("Add a prefix", source("1 + (x ?? 0)", 1));
  repo.commit("Hash in chunks", source("chunks(x)", 1));
  repo.git("revert", "--no-edit", "HEAD");
  repo.commit("Fix lint", source("2 + (x ?? 0)", 1));
  repo.write(source("stream(x)", 1));
  expect(priorOf(repo)).toEqual(['revert: Revert "Hash in chunks"', "fix: fix(hash): handle null"]);
  const { status, findings, units } = check(repo, "--fail-on", "callers");
  expect(units[0].prior[1].body).toBe("It crashed on an empty body.");
  expect(findings).toEqual([]);
  expect(status).toBe(0);
});

test("a revert that does not say so is known by its code, and so is doing the same again", () => {
  const repo = Sandbox.repo(source("x"));
  repo.commit("Hash in chunks", source("chunks(x)"));
  repo.commit("Simplify", source("(x)"));
  repo.write(source("chunks( x )"));
  expect(priorOf(repo)).toEqual(["revert: Simplify"]);
  expect(check(repo).findings[0].text).toMatch(/^digest goes back to the code that \w+ \(.*\) reverted: Simplify$/);
});

test("the same change on two branches is no revert", () => {
  const repo = Sandbox.repo(source("x"));
  repo.git("branch", "stable");
  repo.commit("Double", source("2 * x"));
  repo.commit("Triple", source("3 * x"));
  repo.git("switch", "-q", "stable");
  repo.commit("Double here too", source("2 * x"));
  repo.git("switch", "-q", "main");
  repo.git("merge", "-q", "--no-commit", "-s", "ours", "stable");
  repo.commit("Merge", source("6 * x"));
  repo.write(source("7 * x"));
  expect(priorOf(repo)).toEqual([]);
});
