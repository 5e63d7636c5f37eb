import { describe, expect, test } from "bun:test";
import { openLineage } from "../../src/lineage/index.ts";
import { unitScope } from "../../src/source/scope.ts";
import { loadSourceFile } from "../../src/source/source-file.ts";
import { findUnits } from "../../src/syntax/anchors.ts";
import { openSnapshot } from "../../src/workspace/snapshot.ts";
import { Sandbox } from "../support/sandbox.ts";

/** Asks about the first line that holds `text`, or about the unit `{ unit }`. */
async function ask(repo, path, text, rev?) {
  using context = repo.context();
  const workspace = await context.workspace();
  const snapshot = await openSnapshot(workspace.repo, rev);
  const file = await loadSourceFile(workspace, snapshot, path);
  const lineage = openLineage(workspace, snapshot);
  const line = text.unit ? 1 : file.text.split("\n").findIndex((each) => each.includes(text)) + 1;
  expect(line).toBeGreaterThan(0);
  const scope = text.unit
    ? unitScope(file, findUnits(file.units, text.unit)[0])
    : { kind: "lines", path, file, lines: { start: line, end: line } };
  const { origin, reasons } = await lineage.explain(scope, 0);
  return {
    statement: await lineage.statementAt(file, line),
    origin: origin && `${origin.commit.subject} ${origin.file}:${origin.line}`,
    reasons: reasons.map(({ kind, commit }) => `${kind}: ${commit.subject}`),
    details: reasons,
    warnings: context.report.messages,
  };
}

/** Commits a file with one piece of its text replaced. */
function edit(repo, message, path, from, to, others = {}) {
  expect(repo.read(path)).toContain(from);
  return repo.commit(message, { [path]: repo.read(path).replaceAll(from, to), ...others });
}

const POOL = `export function acquire(pool, options) {
  const idle = pool.sockets.filter((socket) => socket.isIdle);
  log("acquiring a socket", options.name);
  return idle.pop() ?? pool.open(options.host, options.port);
}
`;
const GUARD = `  if (idle.length > 3) {
    idle.shift().close("too many idle sockets");
  }
`;
const GUARDED = POOL.replace("  log(", `${GUARD}  log(`);

function guardedPool() {
  const repo = Sandbox.repo({ "pool.ts": POOL });
  repo.commit("Close idle sockets", { "pool.ts": GUARDED });
  return repo;
}

describe("a statement that was fixed, and then only handled mechanically", () => {
  const repo = guardedPool();
  const message =
    "Fix resets by the broker\n\nTidy up.\n\nThe broker resets any idle socket past the fourth.\n\nCloses #4";
  edit(repo, message, "pool.ts", "> 3", ">= 4 && !options.keep", { "test/pool.test.ts": "", "test/gone.test.ts": "1" });
  edit(repo, "Fix the style of the pool", "pool.ts", ">= 4 && !options.keep) {", ">= 4 &&\n    (!options.keep))\n  {");
  repo.commit("Fix a name", { "pool.ts": repo.read("pool.ts").replace(/\bidle(?! sockets)/g, "spare") });
  edit(repo, "Add types", "pool.ts", "(pool, options)", "(pool: Pool, options: Options): Socket");
  const [guard] = / {2}if .*?\n {2}}\n/s.exec(repo.read("pool.ts"));
  edit(repo, "Extract", "pool.ts", guard, "  trim(spare, options);\n", {
    "trim.ts": `export function trim(spare, options) {\n${guard}}\n`,
    "test/gone.test.ts": null,
  });
  repo.git("mv", "trim.ts", "idle.ts");
  repo.commit("Rename the file");

  test("has its first commit as origin, and only that and the fix as reasons", async () => {
    const { statement, origin, reasons, details } = await ask(repo, "idle.ts", "if (spare");
    expect(statement).toEqual({ start: 2, end: 6 });
    expect(origin).toBe("Close idle sockets pool.ts:3");
    expect(reasons).toEqual(["fix: Fix resets by the broker", "origin: Close idle sockets"]);
    expect(details[0]).toMatchObject({
      excerpt: "The broker resets any idle socket past the fourth.",
      lines: { start: 2, end: 3 },
      tests: ["test/pool.test.ts"],
    });
  });

  test("explains the function that it was extracted into", async () => {
    const { origin, reasons } = await ask(repo, "idle.ts", { unit: "trim" });
    expect(origin).toBe("Extract trim.ts:1");
    expect(reasons).toContain("fix: Fix resets by the broker");
  });

  test("is explained at an older commit too", async () => {
    expect((await ask(repo, "pool.ts", "if (idle", ":/Close idle")).reasons).toEqual(["origin: Close idle sockets"]);
  });

  test("has a history through all of that, and read names the commits that really wrote it", () => {
    const { commits } = repo.json("history", "idle.ts", "--lines", "2:2", "--limit", "0");
    expect(commits.map(({ subject, file, changes }) => `${subject}: ${changes} ${file}`)).toEqual([
      "Close idle sockets: introduced pool.ts",
      "Fix resets by the broker: body pool.ts",
      "Fix the style of the pool: format pool.ts",
      "Fix a name: renamed pool.ts",
      "Extract: moved trim.ts",
    ]);
    const behind = repo.json("read", "idle.ts", "--lines", "2:6").commits;
    expect(behind.map(({ subject, lines, wrote }) => [subject, lines, wrote])).toEqual([
      ["Extract", 5, undefined],
      ["Fix resets by the broker", 0, 2],
      ["Close idle sockets", 0, 3],
    ]);
  });

  test("has no origin in a shallow clone, which is said", async () => {
    const { origin, reasons, warnings } = await ask(repo.clone("--depth=2"), "idle.ts", "if (spare");
    expect([origin, reasons]).toEqual([undefined, []]);
    expect(warnings).toEqual([expect.stringContaining("shallow")]);
  });

  test("has no origin in a partial clone, which is said", async () => {
    repo.git("config", "uploadpack.allowFilter", "true");
    const { origin, warnings } = await ask(repo.clone("--filter=blob:none"), "idle.ts", "if (spare");
    expect(origin).toBeUndefined();
    expect(warnings).toEqual([expect.stringContaining("not known")]);
  });
});

test("uncommitted edits and moves are looked through, and new code has no origin", async () => {
  const repo = guardedPool();
  const moved = `export function trim(idle) {\n  metrics.count("trims");\n${GUARD.replace("3", "5")}}\n`;
  repo.write({ "pool.ts": POOL, "trim.ts": moved });
  expect((await ask(repo, "trim.ts", "if (idle")).origin).toBe("Close idle sockets pool.ts:3");
  expect(await ask(repo, "trim.ts", "metrics")).toMatchObject({ origin: undefined, reasons: [], warnings: [] });
});

test.each([
  ["its own file", { "pool.ts": GUARDED }, "pool.ts"],
  ["another file", { "trim.ts": `function trim(idle) {\n${GUARD}}\n` }, "trim.ts"],
])("code that was deleted and later restored in %s keeps its origin", async (_, files, path) => {
  const repo = guardedPool();
  repo.commit("Simplify", { "pool.ts": POOL, "trim.ts": "function trim(idle) {\n}\n" });
  edit(repo, "Reword", "pool.ts", "acquiring", "taking");
  repo.commit("Bring the limit back", files);
  const { origin, reasons } = await ask(repo, path, "if (idle");
  expect(origin).toBe("Close idle sockets pool.ts:3");
  expect(reasons).toEqual(["origin: Close idle sockets", "revert: Bring the limit back"]);
});

test("a change that was undone is no reason, and the undoing is a revert whatever it says", async () => {
  const repo = guardedPool();
  edit(repo, "Keep more", "pool.ts", "> 3", "> 30");
  edit(repo, "The broker allows only four", "pool.ts", "> 30", "> 3");
  expect((await ask(repo, "pool.ts", "if (idle")).reasons.toSorted()).toEqual([
    "origin: Close idle sockets",
    "revert: The broker allows only four",
  ]);
});

test("a number that outlives its statement is explained by the commit that chose it", async () => {
  const repo = guardedPool();
  edit(repo, "The broker allows 40", "pool.ts", "> 3", "> 40");
  const report = "  report({ host: options.host, isFull: idle.length > 40, retries: 3 });\n";
  edit(repo, "Only report it", "pool.ts", GUARD.replace("3", "40"), report);
  const { origin, reasons } = await ask(repo, "pool.ts", "report(");
  expect(origin).toBe("Only report it pool.ts:3");
  expect(reasons).toContain("change: The broker allows 40");
});

test("a copy is new code", async () => {
  const repo = guardedPool();
  repo.commit("Copy", { "pool.ts": GUARDED + GUARDED.replace("acquire", "borrow").replace("if (", "if  (") });
  expect((await ask(repo, "pool.ts", "if  (")).origin).toBe("Copy pool.ts:11");
});

test("a commit in .git-blame-ignore-revs is never a reason", async () => {
  const repo = guardedPool();
  const sweep = edit(repo, "Use size", "pool.ts", "idle.length", "size(idle)");
  expect((await ask(repo, "pool.ts", "if (")).reasons).toContain("change: Use size");
  repo.write({ ".git-blame-ignore-revs": `# A codemod\n${sweep}\n` });
  expect((await ask(repo, "pool.ts", "if (")).reasons).toEqual(["origin: Close idle sockets"]);
});

test("a merge passes each side's tokens on, and is no reason itself", async () => {
  const repo = guardedPool();
  repo.git("checkout", "-qb", "side");
  edit(repo, "Allow more", "pool.ts", "> 3", "> 8");
  repo.git("checkout", "-q", "main");
  edit(repo, "Say why", "pool.ts", "too many idle sockets", "over the broker's limit");
  repo.exec(["git", "merge", "side"]);
  repo.commit("Merge", {
    "pool.ts": GUARDED.replace("> 3", "> 8").replace("too many idle sockets", "over the broker's limit"),
  });
  const { reasons } = await ask(repo, "pool.ts", "if (idle");
  expect(reasons.toSorted()).toEqual(["change: Allow more", "change: Say why", "origin: Close idle sockets"]);
});

describe("what counts as a change of meaning", () => {
  const python = `def total(items, rate):
    net = sum(item.price for item in items)
    if net > LIMIT:
        net = clamp(net, LIMIT)
        audit(net, "total")
    return net + FEE * rate
`;
  test.each([
    ["another function is called", "sum(", "fsum(", true],
    ["another variable is used", "FEE * rate", "FEE * net", true],
    ["parentheses change the order", "net + FEE * rate", "(net + FEE) * rate", true],
    ["a statement leaves its block", '        audit(net, "total")', '    audit(net, "total")', true],
    ["an argument is dropped", "clamp(net, LIMIT)", "clamp(net)", true],
    ["parentheses change nothing", "net + FEE * rate", "net + (FEE * rate)", false],
    ["quotes change", '"total"', "'total'", false],
    ["types are added", "(items, rate):", "(items: list[Item], rate: float) -> float:", false],
    ["a comment is added", "    if net", "    # Large totals are audited.\n    if net", false],
    ["a variable is renamed", "net", "amount", false],
    ["the function is renamed", "def total", "def price", false],
  ])("%s", async (_, from, to, isReason) => {
    const repo = Sandbox.repo({ "cart.py": python });
    edit(repo, "Edit", "cart.py", from, to);
    const { reasons, origin } = await ask(repo, "cart.py", "def ");
    expect(origin).toBe("Start cart.py:1");
    expect(reasons.includes("change: Edit")).toBe(isReason);
  });

  test("a function that is renamed in another file", async () => {
    const repo = Sandbox.repo({
      "cart.py": python,
      "util.py": "def clamp(value, limit):\n    return min(value, limit)\n",
    });
    edit(repo, "Edit", "cart.py", "clamp", "cap", { "util.py": repo.read("util.py").replace("clamp", "cap") });
    expect((await ask(repo, "cart.py", "cap(")).reasons).toEqual(["origin: Start"]);
  });
});

test("a constant is followed into a header, and a file with no grammar by its lines", async () => {
  const limit = "#define MAX_IO_SIZE (8 * 1024 * 1024)\n";
  const repo = Sandbox.repo({ "io.c": "int a;\n", "io.h": "int b;\n", "ci.yaml": "name: ci\nos: linux\n" });
  repo.commit("Limit", { "io.c": `${limit}int a;\n`, "ci.yaml": "name: ci\ntimeout-minutes: 10\nos: linux\n" });
  edit(repo, "Wait longer", "ci.yaml", "10", "45");
  repo.commit("Move", {
    "io.c": "int a;\n",
    "io.h": `int b;\n#ifndef MAX_IO_SIZE\n${limit.replace("#", "# ")}#endif\n`,
    "ci.yaml": "name: ci\njob:\n  os: linux\n  timeout-minutes: 45\n",
  });
  expect((await ask(repo, "io.h", "define")).reasons).toEqual(["origin: Limit"]);
  expect((await ask(repo, "ci.yaml", "timeout")).reasons.toSorted()).toEqual(["change: Wait longer", "origin: Limit"]);
});

test("a short constant is followed into another file by its name", async () => {
  const limit = "#define MAX_WRITE_PER_EVENT 64\n";
  const repo = Sandbox.repo({ "io.c": "int a;\n", "io.h": "int b;\n" });
  repo.commit("Limit", { "io.c": `${limit}int a;\n` });
  repo.commit("Move", { "io.c": "int a;\n", "io.h": `int b;\n${limit}` });
  expect((await ask(repo, "io.h", "define")).reasons).toEqual(["origin: Limit"]);
});

describe("the statement at a line", () => {
  const sources = {
    "a.go": "package a\nfunc f() {\n\tfor x {\n\t\tg(1,\n\t\t\t2)\n\t}\n}\n",
    "a.rs": "use a;\nfn f() {\n    while x {\n        g(1,\n          2);\n    }\n}\n",
    "A.java": "class A {\nvoid f() {\n  while (x) {\n    g(1,\n      2);\n  }\n}}\n",
    "a.cs": "class A {\nvoid F() {\n  while (x) {\n    G(1,\n      2);\n  }\n}}\n",
    "a.c": "int a;\nvoid f() {\n  while (x) {\n    g(1,\n      2);\n  }\n}\n",
    "a.cpp": "int a;\nvoid f() {\n  while (x) {\n    g(1,\n      2);\n  }\n}\n",
    "a.php": "<?php\nfunction f() {\n  while ($x) {\n    g(1,\n      2);\n  }\n}\n",
    "a.rb": "a = 1\ndef f\n  while x\n    g(1,\n      2)\n  end\nend\n",
    "a.sh": "a=1\nf() {\n  while x; do\n    g 1 \\\n      2\n  done\n}\n",
  };
  const repo = Sandbox.repo(sources);
  test.each(Object.keys(sources))("%s", async (path) => {
    expect((await ask(repo, path, path === "a.go" ? "for" : "while")).statement).toEqual({ start: 3, end: 6 });
    expect((await ask(repo, path, "2")).statement).toEqual({ start: 4, end: 5 });
  });
});

test("a line that belongs to no statement is said to", async () => {
  const repo = Sandbox.repo({ "a.ts": "const a = 1;\n\t\nconst b = 2;\n" });
  const { reasons, warnings } = await ask(repo, "a.ts", "\t");
  expect([reasons, warnings]).toEqual([[], [expect.stringContaining("no statement")]]);
});
