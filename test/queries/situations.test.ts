import { describe, expect, test } from "bun:test";
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { addRawNote, fn, foreignNote, foreignRegion } from "../support/notes.ts";
import { Sandbox, scratchDir } from "../support/sandbox.ts";

/** A function with two commits, a note, and a dependent. */
function story(path = "a.ts", ...initArgs) {
  const repo = Sandbox.repo({ [path]: fn("f") + fn("g") }, ...initArgs);
  repo.commit("Change f", { [path]: fn("f", 2) + fn("g") });
  repo.json("annotate", "--intent", "Why f", "--constraint", "Is even", "--", path, "f");
  repo.json("annotate", "--intent", "Why g", `--depends-on=${path}:f=is 2`, "--", path, "g");
  return repo;
}

/** What the four queries say, without ids and times. */
function answers(repo, path = "a.ts", cwd = ".") {
  const ask = (command) => JSON.parse(repo.run([command, "--", path, "f"], { cwd }).stdout);
  const read = ask("read");
  return {
    read: read.regions.map(({ intent, status, lines }) => [intent, status, lines]),
    behind: read.commits.map(({ subject }) => subject),
    deps: ask("deps").dependents.map(({ anchor }) => anchor),
    history: ask("history").commits.map(({ subject, changes }) => [subject, changes]),
    summary: ask("summary").units.map(({ constraints }) => constraints),
  };
}

const EXPECTED = {
  read: [["Why f", "current", { start: 1, end: 3 }]],
  behind: ["Change f", "Start"],
  deps: ["g"],
  history: [
    ["Start", ["introduced"]],
    ["Change f", ["body"]],
  ],
  summary: [["Is even"]],
};

describe("the same answers", () => {
  test.each(["a.ts", "A.TS", "my dir/a b.ts", `it's "q".ts`, "-rf.ts", "目录/文件.ts", "[id]*.ts"])(
    "for the path %s",
    (path) => {
      expect(answers(story(path), path)).toEqual(EXPECTED);
    },
  );

  test("from a subdirectory, with -C, on a detached HEAD and in a linked worktree", () => {
    const repo = story("src/a.ts");
    expect(answers(repo, "a.ts", "src")).toEqual(EXPECTED);
    expect(answers(repo, "src/a.ts", "src")).toEqual(EXPECTED);
    expect(new Sandbox().json("-C", repo.dir, "-C", "src", "read", "a.ts").query.file).toBe("src/a.ts");
    const linked = new Sandbox();
    repo.git("worktree", "add", "-q", "--detach", linked.dir);
    expect(answers(linked, "src/a.ts")).toEqual(EXPECTED);
  });

  test("in a SHA-256 repository", () => {
    expect(answers(story("a.ts", "--object-format=sha256"))).toEqual(EXPECTED);
  });

  test("under personal git settings", () => {
    const repo = story();
    const settings =
      "[color]\nui=always\ndiff=always\n[diff]\nnoprefix=true\nexternal=false\nrenames=false\n[log]\nshowSignature=true\ndecorate=full\ndate=relative\n[format]\npretty=oneline\n[blame]\nignoreRevsFile=missing\nshowEmail=true\n[notes]\ndisplayRef=refs/notes/*\n[core]\nabbrev=5\npager=false\n";
    writeFileSync(`${repo.home}/.gitconfig`, settings);
    rmSync(repo.path(".git/ultragit"), { recursive: true });
    expect(answers(repo)).toEqual(EXPECTED);
  });

  test("with CRLF and a BOM in the working tree", () => {
    const repo = story();
    repo.write({ "a.ts": `\ufeff${repo.read("a.ts").replaceAll("\n", "\r\n")}` });
    expect(answers(repo)).toEqual(EXPECTED);
  });

  test("when the caches are corrupt, or cannot be written", () => {
    const repo = story();
    answers(repo);
    for (const file of new Bun.Glob("**").scanSync(repo.path(".git/ultragit")))
      repo.write({ [`.git/ultragit/${file}`]: "garbage ".repeat(999) });
    expect(answers(repo)).toEqual(EXPECTED);
    rmSync(repo.path(".git/ultragit"), { recursive: true });
    repo.write({ ".git/ultragit": "a file where the folder should be" });
    expect(answers(repo)).toEqual(EXPECTED);
    expect(repo.run(["annotate", "a.ts", "--intent", "Still works"]).status).toBe(0);
  });
});

describe("an answer in spite of", () => {
  test("a syntax error in another function, with a warning", () => {
    const repo = story();
    repo.write({ "a.ts": `${fn("f", 2)}function broken() {\n  return (1 +;\n}\n${fn("g")}` });
    const result = repo.json("summary", "a.ts");
    expect(result.units.map(({ intent }) => intent)).toEqual(["Why f", "Why g"]);
    expect(result.warnings.join()).toContain("could not be parsed");
  });

  test("lines that end in CR alone, which is named as the cause", () => {
    const repo = story();
    repo.write({ "a.ts": repo.read("a.ts").replaceAll("\n", "\r") });
    expect(repo.json("summary", "a.ts").warnings).toEqual([expect.stringContaining("CR alone")]);
  });

  test("no commits yet, or an untracked file", () => {
    for (const repo of [Sandbox.repo(), story()]) {
      repo.write({ "new.ts": fn("f") });
      expect(answers(repo, "new.ts")).toEqual({ read: [], behind: [], deps: [], history: [], summary: [[]] });
    }
  });

  test.each([
    ["--depth=1", "shallow"],
    ["--filter=blob:none", "partial"],
  ])("a clone with %s, marked as cut short", (flag, word) => {
    const origin = story();
    origin.git("config", "uploadpack.allowFilter", "true");
    const clone = origin.clone(flag);
    const objects = clone.git("count-objects", "-v");
    for (const command of ["read", "history", "summary"]) {
      const result = clone.json(command, "a.ts", "f");
      expect(result.complete).toBe(false);
      expect(result.warnings.join()).toContain(word);
    }
    expect(clone.git("count-objects", "-v")).toBe(objects);
  });

  test("a note that is not JSON, with a warning that names its commit", () => {
    const repo = story();
    const commit = repo.commit("Other", { "b.ts": fn("h") });
    addRawNote(repo, commit, "not json");
    expect(answers(repo)).toEqual(EXPECTED);
    for (const command of ["read", "deps", "history", "summary"]) {
      expect(repo.json(command, "a.ts")).toMatchObject({
        complete: false,
        warnings: [expect.stringContaining(commit)],
      });
    }
  });

  test("a source file past the size limit, which is named", () => {
    const repo = story();
    repo.write({ "big.ts": "// padding\n".repeat(800_000) });
    expect(repo.json("summary", ".").warnings).toEqual(["big.ts was skipped: it is larger than 8 MiB"]);
  });

  test("a link out of the repository, which is never followed", () => {
    const repo = story();
    const outside = new Sandbox(scratchDir());
    outside.write({ "secret.ts": fn("secret") });
    symlinkSync(outside.dir, repo.path("link"));
    symlinkSync(outside.path("secret.ts"), repo.path("file.ts"));
    expect(repo.error(["summary", "link/secret.ts"]).status).toBe(2);
    expect(repo.json("summary", "file.ts").units).toEqual([]);
  });
});

describe("a note stays with its unit", () => {
  const noteOn = (repo, ...target) => repo.json("read", ...target).regions;

  test("unchanged, when a formatter rewrote every line", () => {
    const repo = story();
    repo.commit("Format", { "a.ts": `export function f ( )\n{\n\treturn 2\n }\n${fn("g")}` });
    expect(noteOn(repo, "a.ts", "f")).toMatchObject([{ changed_since: false, status: "current", confidence: 1 }]);
  });

  test("as changed, when a later commit rewrote it", () => {
    const repo = story();
    repo.commit("Rewrite", { "a.ts": `export const f = () => 4;\n${fn("g")}` });
    expect(noteOn(repo, "a.ts", "f")).toMatchObject([{ intent: "Why f", changed_since: true, status: "changed" }]);
  });

  test("when its file is renamed twice, and a new file takes the old name", () => {
    const repo = story();
    for (const [from, to] of [
      ["a.ts", "b.ts"],
      ["b.ts", "c.ts"],
    ]) {
      repo.git("mv", from, to);
      repo.commit(`Rename ${from}`);
    }
    repo.commit("Reuse the name", { "a.ts": "export const f = (text) => text.trim();\n" });
    expect(noteOn(repo, "c.ts", "f")).toMatchObject([{ file: "c.ts", intent: "Why f", status: "current" }]);
    expect(noteOn(repo, "a.ts", "f")).toEqual([]);
  });

  test("when another function comes to stand on its lines, even if it has only lines", () => {
    const repo = story();
    const commit = repo.commit("Mark");
    addRawNote(repo, commit, foreignNote([{ file: "a.ts", lines: { start: 1, end: 2 }, intent: "By lines" }]));
    repo.commit("Add above", { "a.ts": `${fn("intruder")}${"\n".repeat(17)}${repo.read("a.ts")}` });
    expect(noteOn(repo, "a.ts", "intruder")).toEqual([]);
    expect(noteOn(repo, "a.ts", "f")).toMatchObject([
      { lines: { start: 21 } },
      { intent: "By lines", confidence_factors: { anchor: 0.4 } },
    ]);
  });

  test("among overloads, and is gone rather than passed to another", () => {
    const [byNumber, byText] = [
      "  int size(int n) { return n * 2; }\n",
      "  int size(String s) { return s.length(); }\n",
    ];
    const repo = Sandbox.repo({ "A.java": `class A {\n${byNumber}${byText}}\n` });
    repo.json("annotate", "A.java:3", "--intent", "Of text");
    repo.commit("Swap", { "A.java": `class A {\n${byText}${byNumber}}\n` });
    expect([noteOn(repo, "A.java:2").length, noteOn(repo, "A.java:3").length]).toEqual([1, 0]);
    repo.commit("Remove", { "A.java": `class A {\n${byNumber}}\n` });
    expect(noteOn(repo, "A.java:2")).toEqual([]);
    expect(noteOn(repo, "A.java")).toMatchObject([{ status: "gone" }]);
  });

  test("with its constraints, when a second note gives only a new intent", () => {
    const repo = story();
    addRawNote(
      repo,
      repo.commit("Think again"),
      foreignNote([foreignRegion("a.ts", "f")], { timestamp: "2099-01-01T00:00:00Z" }),
    );
    expect(noteOn(repo, "a.ts", "f").flatMap(({ constraints }) => constraints)).toEqual(["Is even"]);
    expect(repo.json("summary", "a.ts", "f").units).toMatchObject([
      { intent: "About f", earlier_constraints: ["Is even"] },
    ]);
  });
});
