import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";

const BROKEN = "export function early() {}\nexport function middle() {}\nfunction ((( {\n";
const origin = Sandbox.repo({
  "src/old.ts": "export function old() {}\n",
  "src/README.md": "",
  "src/logo.png": "",
  "src/gen.ts": `// @generated\n${BROKEN.replaceAll("early", "made")}`,
  "src/gen.yaml": "# @generated\n",
  "own/broken.ts": BROKEN,
});
origin.git("config", "uploadpack.allowFilter", "true");
origin.commit("Wait");
origin.commit("Add", { "src/young.ts": "export function young() {}\n" });
const warningsOf = (repo, ...args) => repo.json(...args).warnings ?? [];

test("a new clone gets no advice about set-up, nor a warning about prose, media or excluded code", () => {
  const clone = origin.clone();
  expect(warningsOf(clone, "summary", "src")).toEqual([]);
  expect(warningsOf(clone, "read", "src/gen.ts")).toEqual([]);
  expect(clone.run(["read", "old", "--format", "pretty"]).stderr).toBe("");
});

test("a syntax error is named only if it may have changed the target", () => {
  expect(warningsOf(origin, "read", "own/broken.ts", "early")).toEqual([]);
  expect(warningsOf(origin, "read", "own/broken.ts")).toEqual([expect.stringContaining("could not be parsed")]);
});

test("missing history is named only if the answer reaches it", () => {
  const shallow = origin.clone("--depth=2");
  for (const command of ["read", "history", "summary"]) {
    expect(warningsOf(shallow, command, "young")).toEqual([]);
    expect(warningsOf(shallow, command, "old").join()).toContain("shallow");
  }
  expect(warningsOf(origin.clone("--filter=blob:none"), "read", "old")).toEqual([]);
});
