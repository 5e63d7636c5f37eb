import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { annotate, BASE, longFunction, notesIn, place, STATES, settle } from "./places.ts";

const dropCaches = (repo) => rmSync(repo.path(".git/ultragit"), { recursive: true, force: true });
const move = (repo, from, to) => renameSync(repo.path(from), repo.path(to));

/** Expects every command to have the one note of the repository at `file` and `unit`, and none at `elsewhere`. */
function expectNoteAt(repo, file, unit, elsewhere = []) {
  const folders = [...new Set([dirname(file), "."])];
  const questions = [
    ...folders.flatMap((folder) => [
      ["summary", folder],
      ["summary", folder, "--format", "jsonl"],
      ["read", folder],
      ["read", folder, "--format", "jsonl"],
    ]),
    ["deps", "base.ts", "base"],
    ["deps", "base.ts", "base", "--no-index"],
    ["read", file],
    ["summary", file],
    ...(unit ? ["read", "summary", "history"].map((command) => [command, file, unit]) : [["history", file]]),
  ];
  const empty = elsewhere.flatMap((target) => ["read", "summary"].map((command) => [command, ...target]));
  const ask = (list) => Object.fromEntries(list.map((args) => [args.join(" "), notesIn(repo, args).join(" ")]));
  const expected = Object.fromEntries([
    ...questions.map((args) => [args.join(" "), `note,${place(file, unit)}`]),
    ...empty.map((args) => [args.join(" "), ""]),
  ]);
  expect(ask([...questions, ...empty])).toEqual(expected);
}

/** The `check` whose diff is the last change. */
const checkFor = (state) =>
  ({ unstaged: ["check"], staged: ["check", "--staged"], committed: ["check", "HEAD^!"] })[state];

describe("the work tree has no effect on check --staged", () => {
  const workTreeChanges = {
    "moved again": (repo) => move(repo, "src/b.ts", "src/c.ts"),
    "moved back": (repo) => move(repo, "src/b.ts", "src/a.ts"),
    deleted: (repo) => repo.write({ "src/b.ts": null }),
    "given another function name": (repo) => repo.write({ "src/b.ts": longFunction("sum", "total", 1) }),
    "copied to its old path": (repo) => repo.write({ "src/a.ts": longFunction("total") }),
  };
  const cases = ["stored", "pending"].flatMap((kind) => Object.keys(workTreeChanges).map((name) => [kind, name]));

  test.each(cases)("a %s note, when the renamed and edited file is then %s", (kind, name) => {
    const repo = Sandbox.repo({ ...BASE, "src/a.ts": longFunction("total") });
    if (kind === "stored") annotate(repo, "note", "src/a.ts", "total");
    repo.git("mv", "src/a.ts", "src/b.ts");
    if (kind === "pending") {
      repo.write({ "src/b.ts": longFunction("total", "total", 2) });
      annotate(repo, "note", "src/b.ts", "total");
    }
    repo.write({ "src/b.ts": longFunction("total", "total", 1) });
    repo.git("add", "-A");
    const check = () => {
      const { status, stdout } = repo.run(["check", "--staged", "--fail-on", "constraints"]);
      const { findings, units, files, failed } = JSON.parse(stdout);
      return { status, findings, units, files, failed };
    };
    const before = check();
    expect(before.units).toMatchObject([{ file: "src/b.ts", anchor: "total", constraints: ["note"] }]);
    if (kind === "stored") expect(before.status).toBe(3);

    workTreeChanges[name](repo);
    expect(check()).toEqual(before);
    dropCaches(repo);
    expect(check()).toEqual(before);
  });
});

describe("a note stays with a renamed file when a new file takes the old path", () => {
  const newFiles = { identical: longFunction("total"), similar: longFunction("total", "total", 7) };
  const orders = [
    ["committed", "committed"],
    ["committed", "staged"],
    ["committed", "unstaged"],
    ["staged", "unstaged"],
  ];
  const cases = Object.keys(newFiles).flatMap((kind) => orders.map((order) => [kind, ...order]));

  test.each(cases)("the new file is %s, the rename %s and the new file %s", (kind, renameState, newState) => {
    const repo = Sandbox.repo({ ...BASE, "src/a.ts": longFunction("total") });
    annotate(repo, "note", "src/a.ts", "total");
    repo.git("mv", "src/a.ts", "src/b.ts");
    settle(repo, renameState);
    repo.write({ "src/a.ts": newFiles[kind] });
    settle(repo, newState);
    expectNoteAt(repo, "src/b.ts", "total", [["src/a.ts"], ["src/a.ts", "total"]]);

    repo.write({ "src/b.ts": longFunction("total", "total", 1) });
    expect(notesIn(repo, ["check"])).toEqual([["note", "src/b.ts::total"]]);
  });
});

describe("a plain mv is followed by every command", () => {
  const longLines = ["primary", "replica", "archive", "staging"].map((name) => `${name}_host: ${name}.example.com\n`);
  const files = {
    "a YAML file": { extension: "yaml", text: longLines.join("") },
    "a YAML file of very short lines": { extension: "yaml", text: "a: 1\nb: 2\nc: 3\nd: 4\n" },
    "a very short function": { extension: "py", text: "def f():\n  g()\n", unit: "f" },
  };
  const cases = Object.keys(files).flatMap((name) => STATES.map((state) => [name, state]));

  test.each(cases)("%s, %s", (name, state) => {
    const { extension, text, unit } = files[name];
    const [from, to] = [`conf/a.${extension}`, `conf/b.${extension}`];
    const repo = Sandbox.repo({ ...BASE, [from]: text });
    annotate(repo, "note", from, ...(unit ? [unit] : []));
    move(repo, from, to);
    settle(repo, state);
    const { units, findings } = repo.json(...checkFor(state));
    expect(units.filter(({ change }) => change === "removed")).toEqual([]);
    expect(findings.filter(({ file }) => file === from)).toEqual([]);
    expectNoteAt(repo, to, unit);
  });

  test.each(cases)("%s with one more line, %s", (name, state) => {
    const { extension, text, unit } = files[name];
    const [from, to] = [`conf/a.${extension}`, `conf/b.${extension}`];
    const repo = Sandbox.repo({ ...BASE, [from]: text });
    annotate(repo, "note", from, ...(unit ? [unit] : []));
    repo.write({ [from]: null, [to]: text + (unit ? "  h()\n" : "e: 5\n") });
    settle(repo, state);
    expect(notesIn(repo, checkFor(state))).toEqual([["note", place(to, unit)]]);
    expectNoteAt(repo, to, unit);
  });

  test.each(STATES)("a note on very short lines, %s", (state) => {
    const repo = Sandbox.repo({ ...BASE, "conf/a.yaml": "a: 1\nb: 2\nc: 3\nd: 4\n" });
    annotate(repo, "note", "conf/a.yaml", "--lines", "2:3");
    move(repo, "conf/a.yaml", "conf/b.yaml");
    settle(repo, state);
    for (const target of [["."], ["conf"], ["conf/b.yaml"], ["conf/b.yaml", "--lines", "2:2"]]) {
      expect(repo.json("read", ...target).regions).toMatchObject([
        { file: "conf/b.yaml", lines: { start: 2, end: 3 }, status: "current" },
      ]);
    }
    expect(repo.json(...checkFor(state)).units.filter(({ change }) => change === "removed")).toEqual([]);
  });
});

describe("a function that moves between scripts is followed by every command", () => {
  const shellFunction = (name, retries = 3) => `${name}() {
  local ${name}_target="$1"
  echo "starting ${name} of $${name}_target"
  run_${name} --retries ${retries} --log "${name}.log" "$${name}_target"
  echo "finished ${name} of $${name}_target"
}
`;
  const script = (...functions) => `#!/usr/bin/env bash\n${functions.join("\n")}`;
  const paths = [
    ["bin/build", "bin/deploy"],
    ["bin/build", "tools/deploy"],
    [".ci/build", ".ci/deploy"],
    [".ci/build.sh", "tools/deploy.sh"],
    ["hooks.d/build", "v1.2/deploy"],
  ];

  test.each(paths.flatMap((pair) => STATES.map((state) => [...pair, state])))("%s to %s, %s", (from, to, state) => {
    const [compile, upload, restart] = ["compile", "upload", "restart"].map((name) => shellFunction(name));
    const repo = Sandbox.repo({ ...BASE, [from]: script(compile, upload), [to]: script(restart) });
    annotate(repo, "note", from, "upload");
    repo.write({ [from]: script(compile), [to]: script(restart, shellFunction("upload", 5)) });
    settle(repo, state);
    expectNoteAt(repo, to, "upload", [[from]]);
    expect(notesIn(repo, checkFor(state))).toEqual([["note", `${to}::upload`]]);
  });
});

describe("when git fails once, the command fails and the next run is right", () => {
  /** A renamed and edited function with a note, a side branch, and an uncommitted edit. */
  function repository() {
    const repo = Sandbox.repo({ ...BASE, "src/a.ts": longFunction("total") });
    annotate(repo, "note", "src/a.ts", "total");
    repo.git("branch", "start");
    repo.commit("Rename", { "src/a.ts": null, "src/b.ts": longFunction("total", "total", 1) });
    repo.commit("Edit", { "src/b.ts": longFunction("total", "total", 2) });
    repo.write({ "src/b.ts": longFunction("total", "total", 3) });
    return repo;
  }

  /** A `git` that fails the first time that it is given `subcommand` after `arm()`. */
  function failingGit(subcommand) {
    const bin = new Sandbox();
    bin.write({
      git: `#!/bin/sh
for argument; do
  if [ "$argument" = ${subcommand} ] && rm "${bin.path("armed")}" 2>/dev/null; then
    echo "fatal: the disk is on fire" >&2
    exit 128
  fi
done
exec "${Bun.which("git")}" "$@"
`,
    });
    chmodSync(bin.path("git"), 0o755);
    return {
      env: { PATH: bin.dir + delimiter + process.env.PATH },
      arm: () => bin.write({ armed: "" }),
      hasFailed: () => !existsSync(bin.path("armed")),
    };
  }

  const questions = [
    ["read", "src/b.ts", "total"],
    ["read", "src/b.ts"],
    ["read", "src"],
    ["summary", "src/b.ts", "--all"],
    ["summary", ".", "--all"],
    ["history", "src/b.ts", "total"],
    ["history", "src/b.ts"],
    ["deps", "base.ts", "base"],
    ["check"],
    ["check", "start...HEAD"],
  ];

  test.each(["blame", "log", "merge-base", "diff-tree"])("git %s", (subcommand) => {
    const repo = repository();
    const git = failingGit(subcommand);
    const outcomes = {};
    for (const args of questions) {
      dropCaches(repo);
      const right = repo.json(...args);
      dropCaches(repo);
      git.arm();
      const { status, stdout, stderr } = repo.run(args, { env: git.env });
      if (!git.hasFailed()) continue;
      outcomes[args.join(" ")] = {
        status,
        stdout: stdout.slice(0, 80),
        quotesGit: stderr.includes("the disk is on fire"),
        nextIsRight: Bun.deepEquals(repo.json(...args), right),
      };
    }
    const asked = Object.keys(outcomes);
    expect(asked).not.toEqual([]);
    const expected = { status: 1, stdout: "", quotesGit: true, nextIsRight: true };
    expect(outcomes).toEqual(Object.fromEntries(asked.map((question) => [question, expected])));
  });
});

describe("the answer does not depend on how many other files have notes", () => {
  const YAML = "pool:\n  size: 4\n  timeout: 30\n";
  const histories = {
    "a rename made in a merge": (repo) => {
      repo.git("checkout", "-qb", "side");
      repo.commit("Side", { "side.txt": "side\n" });
      repo.git("checkout", "-q", "main");
      repo.git("merge", "-q", "--no-ff", "--no-commit", "side");
      repo.git("mv", "lib/a.yaml", "src/z.yaml");
      repo.commit("Merge");
      return ["src/z.yaml"];
    },
    "a rename that a merge discarded": (repo) => {
      repo.git("checkout", "-qb", "side");
      repo.git("mv", "lib/a.yaml", "src/z.yaml");
      repo.commit("Rename");
      repo.git("checkout", "-q", "main");
      repo.git("merge", "-q", "-s", "ours", "side");
      repo.commit("Delete", { "lib/a.yaml": null });
      repo.commit("Add another", { "src/z.yaml": "other: true\n" });
      return [];
    },
  };

  test.each(Object.keys(histories))("%s", (name) => {
    const others = Array.from({ length: 35 }, (_, n) => `other/${n}.txt`);
    const repo = Sandbox.repo({
      "lib/a.yaml": YAML,
      "src/keep.txt": "keep\n",
      ...Object.fromEntries(others.map((f) => [f, f])),
    });
    repo.json("annotate", "lib/a.yaml", "--intent", "note");
    const expected = histories[name](repo);
    const files = () => repo.json("read", "src").regions.map(({ file }) => file);
    expect(files()).toEqual(expected);
    repo.run(["annotate", "--stdin"], {
      stdin: JSON.stringify({ regions: others.map((file) => ({ file, intent: file })) }),
    });
    expect(repo.json("read", "other", "--max-regions", "0").regions).toHaveLength(35);
    dropCaches(repo);
    expect(files()).toEqual(expected);
  });
});

describe("a note is followed through uncommitted changes", () => {
  function annotated() {
    const repo = Sandbox.repo({ ...BASE, "src/a.ts": longFunction("total") });
    annotate(repo, "note", "src/a.ts", "total");
    return repo;
  }

  test("when the file is renamed twice and its first path is used again", () => {
    const repo = annotated();
    repo.git("mv", "src/a.ts", "src/b.ts");
    move(repo, "src/b.ts", "src/c.ts");
    repo.write({ "src/a.ts": longFunction("other") });
    expectNoteAt(repo, "src/c.ts", "total", [["src/a.ts"]]);
  });

  test("when it is pending, and a similar file takes the old path", () => {
    const repo = Sandbox.repo({ ...BASE, "src/a.ts": longFunction("total") });
    repo.write({ "src/a.ts": longFunction("total", "total", 1) });
    annotate(repo, "note", "src/a.ts", "total");
    repo.git("mv", "src/a.ts", "src/b.ts");
    repo.write({ "src/a.ts": longFunction("total", "total", 2) });
    expectNoteAt(repo, "src/b.ts", "total", [["src/a.ts"]]);
  });

  test("when another changed file has a name that is not UTF-8, and there is no temporary folder", () => {
    const repo = annotated();
    const odd = Buffer.concat([Buffer.from(repo.path("src/caf")), Buffer.from([0xe9]), Buffer.from(".ts")]);
    writeFileSync(odd, "export const one = 1;\n");
    repo.commit("Add an odd name");
    rmSync(odd);
    repo.write({ "src/a.ts": "export const left = 1;\n", "src/b.ts": longFunction("total") });
    repo.env.TMPDIR = repo.path("missing");
    expect(repo.json("read", "src/b.ts", "total").regions).toMatchObject([{ file: "src/b.ts", status: "current" }]);
  });
});

test("a note on a file does not pass to a directory that takes its path", () => {
  const repo = Sandbox.repo({ "src/tool": "size = 4\ntimeout = 30\n" });
  repo.json("annotate", "src/tool", "--intent", "note");
  repo.write({ "src/tool": null });
  repo.commit("Make a folder", { "src/tool/main": "size = 4\ntimeout = 30\n", "src/tool/other.txt": "other\n" });
  expect(repo.json("read", "src").regions).toMatchObject([{ level: "file", file: "src/tool/main" }]);
  expect(repo.json("read", "src/tool/other.txt").regions).toEqual([]);
});

test("summary of some lines dates a unit by all of its lines", () => {
  const repo = Sandbox.repo({ "a.py": "def f():\n    a = 1\n    return a\n" });
  const last = repo.commit("Edit the end", { "a.py": "def f():\n    a = 1\n    return a + 1\n" });
  expect(repo.json("summary", "a.py", "--lines", "1:2").units).toMatchObject([{ last_commit: { commit: last } }]);
});
