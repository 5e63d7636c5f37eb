import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as fc from "fast-check";
import { findRemainingUses } from "../../src/graph/deleted.ts";
import { openSnapshot } from "../../src/workspace/snapshot.ts";
import { Sandbox } from "../support/sandbox.ts";
import { inGraph, inWholeGraph } from "./support.ts";

const GRAPH = ".git/ultragit/graph.sqlite";
const LIB = { "lib.ts": "export function a() {}\n", "use.ts": 'import { a } from "./lib";\nfunction f() { a() }\n' };
const callerIds = (repo) => repo.json("callers", "lib.ts", "a").callers.map(({ id }) => id);

function dump(graph) {
  return graph.unitsUnder(".").map((unit) => ({
    unit,
    uses: graph.usesOf(unit),
    open: graph.openUses(unit),
    mentions: graph.mentionsOf(unit),
    foreign: graph.mayOverrideForeign(unit),
  }));
}

/** For each language, paths and pieces of code that refer to each other in every way that the resolver follows. */
const WORLDS = {
  typescript: {
    paths: ["a.ts", "a.js", "b.ts", "b/index.ts", "c.ts", "pkg/src/index.ts"],
    manifests: [
      ["tsconfig.json", '{"compilerOptions":{"paths":{"lib":["./a.ts"]}}}'],
      ["tsconfig.json", '{"compilerOptions":{"paths":{"lib":["./b"]}}}'],
      ["pkg/package.json", '{"name":"lib"}'],
    ],
    pieces: [
      "export function f() { return new A() }",
      "export function g() { f().m() }",
      "export class A { m() {} }",
      "export class B extends A { m() { g() } }",
      'export * from "./a";',
      'export * from "./b";',
      'import { f, A } from "./a";',
      'import { f, g, B } from "./b";',
      'import { f, A, B } from "lib";',
      "function use(x: B, y) { f().m(); g(); x.m(); y.m('g') }",
    ],
  },
  python: {
    paths: ["p/__init__.py", "p/a.py", "p/b.py", "a.py", "src/p/a.py", "q/use.py"],
    manifests: [["q/__init__.py", ""]],
    pieces: [
      "def f(): return A()",
      "class A:\n  def m(self): f()",
      "class B(A):\n  def m(self): pass",
      "from .a import *",
      "from p import a, f",
      "from p.a import f, A",
      "import a",
      "def use(x: B): f().m(); a.f(); x.m()",
    ],
  },
  go: {
    paths: ["a.go", "b.go", "p/a.go", "p/b.go"],
    manifests: [
      ["go.mod", "module x.y/m"],
      ["go.mod", "module x.y/other"],
    ],
    pieces: [
      'import "x.y/m/p"',
      "type T struct{}",
      "func (t T) M() { F() }",
      "func F() T { return T{} }",
      "func use() { F().M(); p.F().M() }",
    ],
  },
  rust: {
    paths: ["src/lib.rs", "src/a.rs", "src/a/mod.rs", "src/b.rs"],
    manifests: [["Cargo.toml", '[package]\nname = "k"']],
    pieces: [
      "mod a; mod b;",
      "use crate::a::*;",
      "use super::*;",
      "pub struct T;",
      "impl T { fn m(&self) { f(); } }",
      "pub fn f() -> T { k::f().m() }",
    ],
  },
  c: {
    paths: ["a.c", "b.c", "c.h"],
    manifests: [["d.c", ""]],
    pieces: ["void f(void) {}", "static void g(void) { f(); }", "void g(void) { g(); f(); }"],
  },
};

test.each(Object.keys(WORLDS))(
  "after any edits, renames and deletions in %s, the graph equals a rebuilt one",
  async (name) => {
    const { paths, manifests, pieces } = WORLDS[name];
    const path = fc.constantFrom(...paths);
    const content = fc.shuffledSubarray(pieces, { minLength: 2 }).map((lines) => `${lines.join("\n")}\n`);
    const step = fc.oneof(
      { weight: 4, arbitrary: fc.record({ write: fc.tuple(path, content) }) },
      fc.record({ write: fc.constantFrom(...manifests) }),
      fc.record({ remove: fc.constantFrom(...paths, ...manifests.map(([file]) => file)) }),
      fc.record({ rename: fc.tuple(path, path) }),
    );
    const [updated, partial, rebuilt] = [Sandbox.repo(), Sandbox.repo(), Sandbox.repo()];
    let edges = 0;
    for (const { write, remove, rename } of await fc.sample(step, { seed: 20260101, numRuns: 40 })) {
      for (const repo of [updated, partial, rebuilt]) {
        if (write) repo.write({ [write[0]]: write[1] });
        if (remove) rmSync(repo.path(remove), { force: true });
        if (rename && (await Bun.file(repo.path(rename[0])).exists())) {
          mkdirSync(dirname(repo.path(rename[1])), { recursive: true });
          renameSync(repo.path(rename[0]), repo.path(rename[1]));
        }
      }
      rmSync(rebuilt.path(".git/ultragit"), { recursive: true, force: true });
      const expected = await inWholeGraph(rebuilt, dump);
      expect(await inWholeGraph(updated, dump)).toEqual(expected);
      expect(await inGraph(partial, dump)).toEqual(expected);
      edges += expected.flatMap(({ unit, uses }) => uses.filter(({ from }) => from.file !== unit.file)).length;
    }
    expect(edges).toBeGreaterThan(10);
  },
);

test("an update parses only what changed, and resolves others only if the change shows from outside", async () => {
  const repo = Sandbox.repo({ ...LIB, "apart.ts": "export function b() {}\n" });
  const work = () => inGraph(repo, (graph) => graph.work);
  expect(await inWholeGraph(repo, (graph) => graph.work)).toEqual({ parsed: 3, resolved: 3 });
  expect(await work()).toEqual({ parsed: 0, resolved: 0 });
  repo.write({ "lib.ts": "\n\nexport function a() { console.log(1) }\n" });
  expect(await work()).toEqual({ parsed: 1, resolved: 1 });
  repo.write({ "lib.ts": "export function z() {}\nexport function a() {}\n" });
  expect(await work()).toEqual({ parsed: 1, resolved: 2 });
});

test("the next query knows of a new export, a new caller and a switched branch", () => {
  const repo = Sandbox.repo({ ...LIB, "lib.ts": "export function b() {}\n" });
  expect(repo.json("callers", "lib.ts", "b").callers).toEqual([]);
  repo.commit("Export a", LIB);
  expect(callerIds(repo)).toEqual(["use.ts::f"]);
  repo.git("switch", "-qc", "other");
  repo.write({ "new.ts": 'import { a } from "./lib";\na();\n' });
  expect(callerIds(repo)).toEqual(["new.ts::<module>", "use.ts::f"]);
  repo.commit("Call it");
  repo.git("switch", "-q", "main");
  expect(callerIds(repo)).toEqual(["use.ts::f"]);
});

const withDatabase = (path, sql) => {
  using db = new Database(path);
  db.run(sql);
};

test.each([
  [
    "of an older layout",
    (path) => withDatabase(path, "DROP TABLE edges; CREATE TABLE edges (dependencies); PRAGMA user_version = 1"),
  ],
  ["that is garbage", (path) => writeFileSync(path, "not a database ".repeat(999))],
  ["that is cut short", (path) => writeFileSync(path, readFileSync(path).subarray(0, 9000))],
  ["with damaged pages", (path) => writeFileSync(path, readFileSync(path).fill(7, 8192))],
  ["with damaged facts", (path) => withDatabase(path, "UPDATE facts SET surface = x'0102030405060708'")],
])("a cache %s is rebuilt", (_, damage) => {
  const repo = Sandbox.repo(LIB);
  callerIds(repo);
  damage(repo.path(GRAPH));
  repo.write({ "use.ts": `${LIB["use.ts"]}function g() { a() }\n` });
  expect(callerIds(repo)).toEqual(["use.ts::f", "use.ts::g"]);
  expect(repo.json("index", "build", "graph").indexes).toContainEqual(
    expect.objectContaining({ name: "graph", state: "current" }),
  );
});

test("a cache that cannot be written changes no answer", () => {
  const repo = Sandbox.repo(LIB);
  repo.write({ ".git/ultragit": "a file where the folder should be" });
  expect(callerIds(repo)).toEqual(["use.ts::f"]);
});

test("parallel first queries, with enough files for workers, all get the whole answer", async () => {
  const users = Array.from({ length: 90 }, (_, n) => [`use${n}.ts`, `${LIB["use.ts"]}// ${"padding ".repeat(200)}\n`]);
  const repo = Sandbox.repo({ ...LIB, ...Object.fromEntries(users) });
  const runs = Array.from(
    { length: 5 },
    () => repo.start(["callers", "lib.ts", "a"], { env: { ULTRAGIT_LOG: "debug" } }).done,
  );
  for (const { status, stdout, stderr } of await Promise.all(runs)) {
    expect({ status, callers: JSON.parse(stdout).callers.length }).toEqual({ status: 0, callers: 91 });
    expect(stderr).not.toContain("a worker failed");
  }
});

test("each worktree has its own graph", () => {
  const repo = Sandbox.repo(LIB);
  const second = new Sandbox();
  repo.git("worktree", "add", "-q", "--detach", second.dir);
  second.write({ "use.ts": null });
  expect([callerIds(repo), callerIds(second), callerIds(repo)]).toEqual([["use.ts::f"], [], ["use.ts::f"]]);
});

test("a commit and the staged files have graphs too, which leave the working tree's alone", async () => {
  const repo = Sandbox.repo(LIB);
  repo.write({ "use.ts": LIB["use.ts"].replace("f()", "staged()") });
  repo.git("add", "-A");
  repo.write({ "use.ts": LIB["use.ts"].replace("f()", "edited()") });
  const callerIn = (version) =>
    inGraph(repo, (graph) => graph.usesOf(graph.unitAt("lib.ts", 0))[0].from.anchor, version);
  expect(await callerIn({ commit: repo.git("rev-parse", "HEAD") })).toBe("f");
  expect(await callerIn("staged")).toBe("staged");
  expect(await callerIn("worktree")).toBe("edited");
});

test("of a removed unit's callers, those that were not mended remain", async () => {
  const repo = Sandbox.repo({
    ...LIB,
    "lib.ts": "export function a() {}\nfunction own() { a() }\n",
    "mended.ts": LIB["use.ts"],
    "moved.ts": LIB["use.ts"],
    "App.swift": "a()",
    "Mended.swift": "a()",
    "package.json": '{ "dependencies": { "dependency": "1" } }',
  });
  const commit = repo.git("rev-parse", "HEAD");
  repo.write({
    "lib.ts": "export function b() {}\nfunction own() { a() }\n",
    "mended.ts": LIB["use.ts"].replace("{ a }", "{ b as a }"),
    "App.swift": "\na()",
    "Mended.swift": "b()",
    "moved.ts": LIB["use.ts"].replace("./lib", "dependency"),
  });
  using context = repo.context();
  const removed = [{ file: "lib.ts", name: "a", nameLine: 1 }];
  const workspace = await context.workspace();
  const { callers, possible } = await findRemainingUses(workspace, removed, {
    before: await openSnapshot(workspace.repo, commit),
    after: await openSnapshot(workspace.repo),
  });
  expect(callers.map(({ id }) => id)).toEqual(["lib.ts::own", "use.ts::f"]);
  expect(possible).toMatchObject([{ file: "App.swift", line: 2 }]);
});
