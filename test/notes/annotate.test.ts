import { describe, expect, test } from "bun:test";
import { chmodSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { constraintId } from "../../src/notes/corrections.ts";
import { addRawNote, fn, foreignNote, foreignRegion, storedNote } from "../support/notes.ts";
import { Sandbox, scratchDir } from "../support/sandbox.ts";

const start = () => Sandbox.repo({ "a.ts": fn("f") + fn("g") });
const intentsOn = (repo, commit) => storedNote(repo, commit).regions.map(({ intent }) => intent);
const notesRefs = (repo) => repo.git("for-each-ref", "refs/notes");

test("a note goes to the last commit that changed the unit, filled in and readable by plain git", () => {
  const repo = start();
  const changed = repo.commit("Change f", { "a.ts": fn("f", 2) + fn("g") });
  repo.commit("Change g", { "a.ts": fn("f", 2) + fn("g", 3) });
  const flags = [
    "--constraint",
    "One",
    "--constraint",
    "007",
    "--rejected",
    "Polling",
    "--tag",
    "io",
    "--risk",
    "Hangs",
  ];
  expect(repo.json("annotate", "a.ts", "f", "--intent", "Why", ...flags).attached_to).toBe(changed);
  expect(storedNote(repo, changed)).toMatchObject({
    $schema: "ultragit/v1",
    commit: changed,
    summary: "Change f",
    context_level: "enhanced",
    provenance: { operation: "initial" },
    regions: [
      {
        author: "Test",
        file: "a.ts",
        ast_anchor: { type: "function", name: "f", signature: "export function f()" },
        lines: { start: 1, end: 3 },
        fingerprint: expect.stringMatching(/^v1:/),
        constraints: [
          { text: "One", source: "author" },
          { text: "007", source: "author" },
        ],
        rejected: ["Polling"],
        risk_notes: "Hangs",
      },
    ],
  });
  expect(repo.json("show", changed).annotation).toEqual(storedNote(repo, changed));
  expect(repo.json("show").annotation).toBeNull();
});

test("--commit describes that commit's version, and a name like a number reaches git unchanged", () => {
  const repo = start();
  const first = repo.git("rev-parse", "HEAD");
  repo.commit("Change f", { "a.ts": fn("f", 2) });
  for (const name of ["0012345", "1234e56"]) {
    repo.git("tag", name, first);
    expect(repo.json("annotate", "a.ts", "f", "--intent", name, "--commit", name).attached_to).toBe(first);
    expect(repo.json("show", name).commit).toBe(first);
  }
  expect(repo.json("read", "a.ts", "f").regions[0].changed_since).toBe(true);
});

test("adding keeps all that another writer left, unknown fields too", () => {
  const repo = start();
  addRawNote(repo, "HEAD", foreignNote([foreignRegion("a.ts", "g", { ticket: 7 })], { reviewed: { by: "bot" } }));
  repo.json("annotate", "a.ts", "f", "--intent", "Mine");
  const note = storedNote(repo, "HEAD");
  expect(note).toMatchObject({
    reviewed: { by: "bot" },
    regions: [{ ticket: 7, timestamp: "2024-01-01T00:00:00Z" }, { intent: "Mine" }],
  });
  expect(note.summary).toContain("A note");
});

test("--replace overwrites, and lists what it dropped", () => {
  const repo = start();
  const [{ id }] = repo.json("annotate", "a.ts", "f", "--intent", "Old").regions;
  repo.json("annotate", "a.ts", "f", "--intent", "New", "--replace");
  expect(storedNote(repo, "HEAD")).toMatchObject({ regions: [{ intent: "New" }], removed: [id] });
});

test("--replace names the other units whose notes it dropped, and how to see them", () => {
  const repo = start();
  repo.json("annotate", "a.ts", "g", "--intent", "Bystander");
  const [warning] = repo.json("annotate", "a.ts", "f", "--intent", "New", "--replace").warnings;
  expect(warning).toContain("a.ts::g");
  expect(repo.exec(["sh", "-c", warning.split("`")[1]]).stdout).toContain("Bystander");
});

test("a note on an ignored file, or a link to no note, comes with a warning", () => {
  const repo = start();
  repo.write({ ".gitignore": "made.ts\n", "made.ts": fn("h") });
  const warningsOf = (...args) => repo.json("annotate", ...args, "--intent", "Why").warnings;
  expect(warningsOf("made.ts")).toEqual([expect.stringContaining("git ignores made.ts")]);
  expect(warningsOf("a.ts", "f", "--related", "HEAD:g=mirrors")).toEqual([expect.stringContaining('no note on "g"')]);
  expect(warningsOf("a.ts", "g", "--related", "HEAD:f=mirrors")).toBeUndefined();
});

test("--depends-on takes a path that holds a colon", () => {
  const repo = start();
  repo.commit("Add", { "c:d.ts": fn("h") });
  repo.json("annotate", "a.ts", "f", "--intent", "Why", "--depends-on", "c:d.ts:h=is pure");
  expect(repo.json("deps", "c:d.ts", "h", "--no-callers").dependents).toMatchObject([{ anchor: "f" }]);
});

test("a note that cannot be read is overwritten only with --replace", () => {
  const repo = start();
  addRawNote(repo, "HEAD", "somebody's words");
  expect(repo.error(["annotate", "a.ts", "f", "--intent", "Mine"])).toMatchObject({
    status: 2,
    hint: expect.stringContaining("--replace"),
  });
  expect(repo.git("notes", "--ref", "ultragit", "show")).toBe("somebody's words");
  repo.json("annotate", "a.ts", "f", "--intent", "Mine", "--replace");
  expect(intentsOn(repo, "HEAD")).toEqual(["Mine"]);
});

test("--stdin takes several regions, in order, and needs only a file and an intent", () => {
  const repo = start();
  const regions = [
    { file: "a.ts", anchor: "g", intent: "1", constraints: ["Plain"] },
    { file: "a.ts", intent: "2" },
    { file: ".", intent: "3" },
  ];
  repo.json("annotate", "a.ts", "--intent", "0");
  expect(repo.run(["annotate", "--stdin"], { stdin: `\ufeff${JSON.stringify({ regions })}\r\n` }).status).toBe(0);
  expect(intentsOn(repo, "HEAD")).toEqual(["0", "1", "2", "3"]);
});

test.each([
  ["--constraint", "Never sleeps", "Never sleeps"],
  ["--rejected", "Polling", "Rejected: Polling"],
  ["--depends-on", "a.ts:g=is 1", "Depends on g: is 1"],
])("%s needs no --intent, and leaves the unit's intent as it was", (flag, value, stored) => {
  const repo = start();
  repo.json("annotate", "a.ts", "f", "--intent", "Why");
  repo.json("annotate", "a.ts", "f", flag, value);
  // Release 0.1.0 reads no region without an intent.
  expect(intentsOn(repo, "HEAD")).toEqual(["Why", stored]);
  expect(repo.json("summary", "a.ts", "f").units).toMatchObject([{ intent: "Why" }]);
});

test("a note with no intent of its own ends with its last statement", () => {
  const repo = start();
  repo.json("annotate", "a.ts", "f", "--constraint", "One", "--constraint", "Two");
  const retire = (text) => repo.json("correct", "a.ts", "f", "--retire", constraintId(text), "--reason", "No longer");
  retire("One");
  expect(repo.json("read", "a.ts").regions).toMatchObject([{ intent: "Two" }]);
  retire("Two");
  expect(repo.json("read", "a.ts").regions).toEqual([]);
});

test.each(["read", "summary"])("--stdin takes what %s prints", (command) => {
  const repo = start();
  const flags = ["--constraint", "One", "--depends-on", "a.ts:g=is 1", "--related", "HEAD:g=mirrors"];
  repo.json("annotate", "a.ts", "f", "--intent", "Why", ...flags);
  repo.json("annotate", "a.ts", "--intent", "File");
  const stdin = repo.run([command, "a.ts"]).stdout;
  const copy = repo.clone();
  expect(copy.run(["annotate", "--stdin"], { stdin })).toMatchObject({ status: 0 });
  const said = (each) =>
    each.json("summary", "a.ts").units.map(({ anchor, intent, constraints }) => [anchor, intent, constraints]);
  expect(said(copy)).toEqual(said(repo));
});

test("many regions in one file each go to the last commit that changed their unit", () => {
  const names = Array.from({ length: 25 }, (_, index) => `f${index}`);
  const source = (...changed) => ({ "a.ts": names.map((name) => fn(name, changed.includes(name) ? 2 : 1)).join("") });
  const repo = Sandbox.repo(source());
  const commits = [
    repo.git("rev-parse", "HEAD"),
    repo.commit("One", source("f1")),
    repo.commit("Two", source("f1", "f2")),
  ];
  repo.write(source("f1", "f2", "f3"));
  const stdin = JSON.stringify({ regions: names.map((anchor) => ({ file: "a.ts", anchor, intent: anchor })) });
  const { regions } = JSON.parse(repo.run(["annotate", "--stdin"], { stdin }).stdout);
  expect(regions.slice(0, 5).map(({ attached_to }) => attached_to)).toEqual([...commits, "pending", commits[0]]);
});

describe("bad input is refused, and nothing is written", () => {
  const repo = start();
  const good = { file: "a.ts", anchor: "f", intent: "Fine" };
  const after = (region) => JSON.stringify({ regions: [good, region] });

  test.each([
    [["a.ts", "f"], "--intent"],
    [["a.ts", "f", "--intent", " "], "empty"],
    [["b.ts", "--intent", "x"], "b.ts"],
    [["a.ts", "h", "--intent", "x"], '"h"'],
    [["a.ts", "--intent", "x", "--depends-on", "a.ts:h=is 1"], '"h"'],
    [["a.ts", "--intent", "x", "--depends-on", "a.ts:g"], "--depends-on"],
    [["a.ts", "--intent", "x", "--related", "nope:g=why"], "nope"],
    [["a.ts", "--intent", "x", "--commit", "nope"], "nope"],
    [["a.ts", "--stdin"], "--stdin"],
  ])("%j", (args, named) => {
    expect(repo.error(["annotate", ...args])).toMatchObject({ status: 2, message: expect.stringContaining(named) });
    expect(notesRefs(repo)).toBe("");
  });

  test.each([
    ["nothing", "", "JSON"],
    ["cut JSON", '{"regions": [', "JSON"],
    ["a stray comma", '{\n "regions": [\n  {"intent": "two\nlines"},\n  {"file": "a.ts",}\n ]\n}', "line 5 "],
    ["an unknown key", after({ ...good, constraint: "x" }), "regions[1].constraint"],
    ["no intent", after({ file: "a.ts" }), "regions[1].intent is missing"],
    ["a wrong type", after({ ...good, tags: "io" }), "regions[1].tags"],
    ["an unknown anchor", after({ ...good, anchor: "h" }), '"h"'],
    ["deep nesting", "[".repeat(50_000), "nested"],
    ["more than 1 MiB", after({ ...good, reasoning: "x".repeat(1 << 20) }), "1 MiB"],
  ])("%s on stdin", (_, stdin, named) => {
    expect(repo.error(["annotate", "--stdin"], { stdin })).toMatchObject({
      status: 2,
      message: expect.stringContaining(named),
    });
    expect(notesRefs(repo)).toBe("");
  });
});

describe("on a terminal, without --intent", () => {
  function annotateWith(repo, text, extraEnv = {}) {
    repo.write({
      ".git/typed": text,
      ".git/editor": `#!/bin/sh\nPATH='${process.env.PATH}'\ncp "$1" '${repo.path(".git/template")}'\ncat '${repo.path(".git/typed")}' "$1" > "$1.new" && mv "$1.new" "$1"\n`,
    });
    chmodSync(repo.path(".git/editor"), 0o755);
    return repo.onTerminal(["annotate", "a.ts", "f"], { GIT_EDITOR: repo.path(".git/editor"), ...extraEnv }, "");
  }

  test("the editor's text becomes the note", async () => {
    const repo = start();
    expect((await annotateWith(repo, "Intent: Two\nlines\nConstraint: A\nconstraint: B\n")).status).toBe(0);
    expect(storedNote(repo, "HEAD").regions).toMatchObject([
      { intent: "Two\nlines", constraints: [{ text: "A" }, { text: "B" }] },
    ]);
  });

  test("the template shows the unit and its present note, and the editor needs no sh on PATH", async () => {
    const repo = start();
    repo.json("annotate", "a.ts", "f", "--intent", "Earlier", "--constraint", "Two\nlines");
    const PATH = scratchDir();
    symlinkSync(Bun.which("git"), `${PATH}/git`);
    expect((await annotateWith(repo, "Constraint: Only this\n", { PATH })).status).toBe(0);
    expect(repo.read(".git/template")).toMatch(
      /# +export function f\(\)[\s\S]*# +Intent: Earlier\n# +Constraint: Two\n# lines/,
    );
    expect(intentsOn(repo, "HEAD")).toEqual(["Earlier", "Only this"]);
  });

  test("a text that is refused is kept, and the error says where", async () => {
    const repo = start();
    const { status, screen } = await annotateWith(repo, "Intent: Hard won\nDepends-on: missing.ts:x=is 1\n");
    expect(status).toBe(2);
    expect(readFileSync(repo.path(`.git/${/ULTRAGIT_EDITMSG-\d+/.exec(screen)?.[0]}`), "utf8")).toContain("Hard won");
    expect(notesRefs(repo)).toBe("");
  });
});

describe("a note on uncommitted code", () => {
  function pending() {
    const repo = start();
    repo.write({ "a.ts": fn("f", 2) + fn("g") });
    expect(repo.json("annotate", "a.ts", "f", "--intent", "Early").attached_to).toBe("pending");
    return repo;
  }
  const whereIs = (repo) => repo.json("read", "a.ts", "f").regions.map(({ commit }) => commit);

  test("shows at once, outlives the caches, and attaches to the commit that brings the change", () => {
    const repo = pending();
    rmSync(repo.path(".git/ultragit"), { recursive: true, force: true });
    repo.git("commit", "-q", "--allow-empty", "-m", "Something else");
    expect(whereIs(repo)).toEqual(["pending"]);
    expect(repo.json("read", "a.ts", "--rev", "HEAD").regions).toEqual([]);
    const bringing = repo.commit("Change f");
    repo.commit("Change f again", { "a.ts": fn("f", 3) });
    expect(whereIs(repo)).toEqual([bringing]);
    expect(intentsOn(repo, bringing)).toEqual(["Early"]);
  });

  test("attaches also when the unit was edited again first", () => {
    const repo = pending();
    const commit = repo.commit("Change f more", { "a.ts": fn("f", 5) + fn("g") });
    expect(whereIs(repo)).toEqual([commit]);
  });

  test("does not attach to another branch's change, or to someone else's", () => {
    const repo = start();
    repo.git("checkout", "-qb", "other");
    repo.commit("Their own way", { "a.ts": fn("f", 8) });
    repo.git("checkout", "-q", "main");
    repo.write({ "a.ts": fn("f", 2) });
    repo.json("annotate", "a.ts", "f", "--intent", "Early");
    repo.git("stash", "-q");
    repo.git("checkout", "-q", "other");
    repo.write({ "a.ts": fn("f", 9) });
    repo.git("commit", "-qam", "Pulled", "--author", "Other <other@example.com>");
    expect(whereIs(repo)).toEqual(["pending"]);
  });

  test("works before the first commit", () => {
    const repo = Sandbox.repo();
    repo.write({ "a.ts": fn("f") });
    for (const target of ["a.ts::f", "."]) repo.json("annotate", target, "--intent", target);
    expect(whereIs(repo)).toEqual(["pending", "pending"]);
    const first = repo.commit("Start");
    expect(whereIs(repo)).toEqual([first, first]);
  });
});
