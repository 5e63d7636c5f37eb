import { expect, test } from "bun:test";
import { fn } from "../support/notes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";

const FIVE = ["a", "b", "c", "d", "e"].map((name) => fn(name)).join("");
const names = ({ units }) => units.map(({ anchor }) => anchor.name);

test("lists the annotated units, counts the others, and lists those too with --all or in pretty", () => {
  const repo = Sandbox.repo({ "x.ts": FIVE });
  for (const name of ["e", "a", "c"]) repo.json("annotate", "x.ts", name, "--intent", `Does ${name}`);
  const result = repo.json("summary", "x.ts");
  expect(result).toMatchObject({
    $schema: "ultragit-summary/v1",
    stats: { ast_units_in_file: 5, annotated_units: 3, unannotated_units: 2 },
  });
  expect(names(result)).toEqual(["a", "c", "e"]);
  expect(names(repo.json("summary", "x.ts", "--all"))).toEqual(["a", "b", "c", "d", "e"]);
  expect(names(repo.json("summary", "x.ts", "c"))).toEqual(["c"]);
  expect(repo.run(["summary", "x.ts", "--format", "pretty"]).stdout).toContain("d function, line 10");
});

test("gives the newest intent with the earlier constraints, and no reasoning, tags or dependencies", () => {
  const repo = Sandbox.repo({ "x.ts": FIVE });
  repo.json("annotate", "x.ts", "a", "--intent", "Old", "--constraint", "Is pure", "--constraint", "Is fast");
  repo.commit("Change", { "x.ts": fn("a", 2) + fn("b") });
  const details = ["--reasoning", "Because", "--tag", "io", "--depends-on", "x.ts:b=is 1", "--risk", "May hang"];
  repo.json("annotate", "x.ts", "a", "--intent", "New", "--constraint", "Is fast", ...details);
  const [unit] = repo.json("summary", "x.ts").units;
  expect(unit).toMatchObject({
    anchor: { type: "function", name: "a", signature: "export function a()" },
    lines: { start: 1, end: 3 },
    intent: "New",
    constraints: ["Is fast"],
    earlier_constraints: ["Is pure"],
    risk_notes: "May hang",
    status: "current",
    confidence: 1,
  });
  expect(JSON.stringify(unit)).not.toMatch(/Because|"io"|is 1/);
});

test("with no notes it lists every unit with its doc line and last change", () => {
  const repo = Sandbox.repo({ "x.ts": `/** Opens it. */\n${fn("a")}${fn("b")}` });
  const last = repo.commit("Change b", { "x.ts": `/** Opens it. */\n${fn("a")}${fn("b", 2)}` });
  repo.write({ "x.ts": `${fn("fresh", 7)}\n${repo.read("x.ts")}` });
  expect(repo.json("summary", "x.ts").units).toMatchObject([
    { anchor: { name: "fresh" }, last_commit: null },
    { annotated: false, intent: null, doc: "Opens it.", last_commit: { subject: "Start" } },
    { doc: null, last_commit: { commit: last } },
  ]);
});

test("a directory is summarised recursively, and files with no grammar are named", () => {
  const repo = Sandbox.repo({
    "src/a.ts": fn("a"),
    "src/deep/b.py": "def b():\n    pass\n",
    "src/c.yaml": "a: 1\n",
    "z.ts": fn("z"),
  });
  const result = repo.json("summary", "src/");
  expect(result.units.map(({ file }) => file)).toEqual(["src/a.ts", "src/deep/b.py"]);
  expect(result).toMatchObject({ complete: false, warnings: [expect.stringContaining("src/c.yaml")] });
  expect(repo.error(["summary", "nowhere"]).status).toBe(2);
});

test("jsonl has a tagged line for each unit, and ends with the counts", () => {
  const repo = Sandbox.repo({ "a.ts": fn("a"), "b.ts": fn("b") });
  const lines = repo
    .run(["summary", ".", "--format", "jsonl"])
    .stdout.trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines).toMatchObject([
    { type: "unit", file: "a.ts" },
    { type: "unit", file: "b.ts" },
    { type: "stats", stats: { ast_units_in_file: 2 } },
  ]);
});

test("jsonl prints its first line before the last file is read", async () => {
  // More output than a pipe holds, so the command waits for us while the last file is changed under it.
  const many = Array.from({ length: 60 }, (_, n) => fn(`unit${n}`)).join("");
  const files = Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`f${100 + n}.ts`, many]));
  const repo = Sandbox.repo();
  repo.write({ ...files, "z.ts": fn("before") });
  const script = `"$0" summary . --format jsonl | { read -r first; echo 'function after() {}' > z.ts; tail -n 2; }`;
  expect(repo.exec(["sh", "-c", script, BINARY]).stdout).toContain('"name":"after"');
});

test("--stale lists only the notes that are not current", () => {
  const repo = Sandbox.repo({ "x.ts": fn("kept") + fn("changed"), "y.py": "def removed(x):\n    print(x)\n" });
  for (const target of ["x.ts::kept", "x.ts::changed", "y.py::removed"])
    repo.json("annotate", target, "--intent", "Why");
  repo.commit("Rework", { "x.ts": fn("kept") + fn("changed", 2), "y.py": null });
  const { units } = repo.json("summary", ".", "--stale");
  expect(units.map(({ anchor, status }) => [anchor.name, status])).toEqual([
    ["changed", "changed"],
    ["removed", "gone"],
  ]);
  expect(names(repo.json("summary", "."))).toEqual(["kept", "changed"]);
});
