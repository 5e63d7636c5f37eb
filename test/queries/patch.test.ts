import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";

const unit = (name, size) =>
  `export function ${name}(items) {\n  const kept = items.filter(Boolean);\n  kept.sort(compare);\n  return kept.slice(0, ${size});\n}\n`;
const other = (value) => `export function other() {\n  return ${value};\n}\n`;
const overloads = (a, b) =>
  `class S {\n  int f(int x) {\n    return ${a};\n  }\n  long f(long x) {\n    return ${b};\n  }\n}\n`;

const repo = Sandbox.repo({ "a.ts": other(1) + unit("take", 1), "S.java": overloads(1, 2) });
repo.commit("Change both", { "a.ts": other(2) + unit("take", 2), "S.java": overloads(3, 4) });
repo.commit("Rename", { "a.ts": other(2) + unit("pick", 2) });
repo.commit("Move", { "a.ts": null, "b.ts": other(2) + unit("pick", 2) });
repo.commit("Grow", { "b.ts": `// Top\n${other(3)}${unit("pick", 3)}` });

const patches = (...args) => repo.json("history", ...args, "-p").commits.map(({ patch }) => patch);
const changed = (patch) => patch.split("\n").filter((line) => /^[-+](?![-+])/.test(line));
const resized = (from, to) => [`-  return kept.slice(0, ${from});`, `+  return kept.slice(0, ${to});`];

test("a unit's patches hold only its own lines, through a rename and a move", () => {
  const all = patches("pick");
  expect(all.map(changed)).toEqual([
    unit("take", 1)
      .trimEnd()
      .split("\n")
      .map((line) => `+${line}`),
    resized(1, 2),
    ["-export function take(items) {", "+export function pick(items) {"],
    [],
    resized(2, 3),
  ]);
  expect(all.at(-1)).toStartWith("--- a/b.ts\n+++ b/b.ts\n@@ -4,5 +5,5 @@\n");
  expect(patches("pick", "-n", "3")).toEqual(all.slice(-3));
});

test("an overload is told from its namesake", () => {
  expect(changed(patches("S.java:6").at(-1))).toEqual(["-    return 2;", "+    return 4;"]);
});

test("lines and files have patches too, and only when asked", () => {
  expect(patches("b.ts:8-8").map(changed)).toEqual([resized(0, 1).slice(1), resized(1, 2), resized(2, 3)]);
  const [moved, grown] = patches("b.ts", "-n2");
  expect(moved).toContain("rename from a.ts");
  expect(changed(grown)).toContain("+// Top");
  expect(repo.json("history", "pick").commits[0]).not.toHaveProperty("patch");
  expect(repo.run(["history", "pick", "-p", "--format", "markdown"]).stdout).toContain("```diff\n");
});

test("the commit at which a shallow clone ends has no patch", () => {
  const { commits } = repo.clone("--depth=1").json("history", "pick", "-p");
  expect(commits.map(({ patch }) => patch)).toEqual([null]);
});
