import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { check, edit, PARSE, parserRepo } from "./support.ts";

const gate = (repo, ...args) => check(repo, "--fail-on", "callers", ...args);

test("a new body lists the callers and the tests that reach it, and fails nothing", () => {
  const repo = parserRepo();
  edit(repo, "src/parse.ts", '","', '";"');
  expect(gate(repo)).toMatchObject({
    status: 0,
    findings: [],
    units: [
      {
        anchor: "parse",
        exported: true,
        callers: [{ id: "src/total.ts::total", line: 4, touched: false }],
        tests: [{ file: "test/total.test.ts", anchor: "adds up", depth: 2 }],
      },
    ],
  });
});

test("a new signature fails until the call itself follows", () => {
  const repo = parserRepo();
  edit(repo, "src/parse.ts", "text: string", "text: string, radix: number");
  edit(repo, "src/total.ts", "return 1", "return 2");
  edit(repo, "src/total.ts", "  return parse", "  // Soon.\n  return parse");
  expect(gate(repo)).toMatchObject({
    status: 3,
    failed: ["callers"],
    findings: [{ kind: "callers", file: "src/parse.ts", line: 1, related: [{ file: "src/total.ts", line: 5 }] }],
  });
  expect(check(repo).status).toBe(0);
  edit(repo, "src/total.ts", "parse(text)", "parse(text, 10)");
  expect(gate(repo)).toMatchObject({ status: 0, findings: [] });
});

test("a removed unit is judged by the old side, alike in the working tree, the index and a range", () => {
  const repo = parserRepo();
  edit(repo, "src/parse.ts", PARSE, "");
  edit(repo, "src/total.ts", "export function total", "// Adds.\nexport function total");
  const { status, findings, units } = gate(repo);
  expect(status).toBe(3);
  expect(units).toMatchObject([{ change: "removed", callers: [{ anchor: "total", line: 5, touched: false }] }]);
  repo.git("add", "-A");
  expect(gate(repo, "--staged").findings).toEqual(findings);
  repo.commit("Drop parse");
  repo.write({ "src/total.ts": null });
  expect(gate(repo, "HEAD^!").findings).toEqual(findings);
});

test("a rename fails until the caller follows, if only by an alias", () => {
  const repo = parserRepo();
  edit(repo, "src/parse.ts", "function parse", "function parseAll");
  expect(gate(repo).findings[0].text).toStartWith("parse is renamed to parseAll, but");
  edit(repo, "src/total.ts", "{ parse }", "{ parseAll as parse }");
  expect(gate(repo).status).toBe(0);
});

test("exporting a unit strands nobody, and hiding it only those in other files", () => {
  const repo = Sandbox.repo({ "a.ts": "function f() {}\nexport const g = () => f();\n" });
  edit(repo, "a.ts", "function f", "export function f");
  expect(gate(repo)).toMatchObject({ status: 0, units: [{ change: "modified" }] });
  repo.commit("Export f", { "b.ts": 'import { f } from "./a.ts";\nexport const h = () => f();\n' });
  edit(repo, "a.ts", "export function f", "function f");
  expect(gate(repo)).toMatchObject({ status: 3, findings: [{ related: [{ line: 1 }, { anchor: "h" }] }] });
});

test("a renamed file fails until its importers follow", () => {
  const repo = parserRepo();
  repo.git("mv", "src/parse.ts", "src/numbers.ts");
  expect(gate(repo)).toMatchObject({ status: 3, units: [{ anchor: "parse", change: "renamed" }] });
  edit(repo, "src/total.ts", "./parse.ts", "./numbers.ts");
  expect(gate(repo)).toMatchObject({ status: 0, units: [] });
});

test("a unit that gives way to a library's, or to its base class's, strands nobody", () => {
  const repo = parserRepo();
  repo.commit("Add classes", {
    "a.py":
      "class A:\n    def run(self):\n        return 1\n\nclass B(A):\n    def run(self):\n        return 2\n    def go(self):\n        return self.run()\n",
  });
  edit(repo, "a.py", "    def run(self):\n        return 2\n", "");
  edit(repo, "src/parse.ts", PARSE, "");
  edit(repo, "src/total.ts", "./parse.ts", "some-library");
  const { status, units } = gate(repo);
  expect(units.map(({ change }) => change)).toEqual(["removed", "removed"]);
  expect(status).toBe(0);
});

test("a deleted Python module strands those who import it", () => {
  const repo = Sandbox.repo({
    "util.py": "def slug(text):\n    return text\n",
    "app.py": "from util import slug\n\ndef title():\n    return slug('a')\n",
  });
  repo.write({ "util.py": null });
  expect(gate(repo)).toMatchObject({ status: 3, findings: [{ related: [{ line: 1 }, { anchor: "title" }] }] });
});

test("removing a unit together with its callers passes", () => {
  const repo = parserRepo();
  repo.write({ "src/parse.ts": null, "src/total.ts": null, "test/total.test.ts": null });
  const { status, units } = gate(repo);
  expect(units.find(({ anchor }) => anchor === "parse").callers).toMatchObject([{ touched: true }]);
  expect(status).toBe(0);
});

test("a cap on the lists does not hide a caller from the gate", () => {
  const callers = (first) => `export function a() { f(${first}); }\nexport function b() { f(); }\n`;
  const repo = Sandbox.repo({ "a.ts": `function f() {}\n${callers("")}` });
  repo.write({ "a.ts": `function f(x) {}\n${callers("1")}` });
  const result = gate(repo, "--max-results", "1");
  expect(result).toMatchObject({ status: 3, complete: false });
  expect(result.units[0].callers).toMatchObject([{ anchor: "b" }]);
});
