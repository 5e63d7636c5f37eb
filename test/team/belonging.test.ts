// A note lands on the commit that brings its code, and on no other.
import { describe, expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { constraintId } from "../../src/notes/corrections.ts";
import { scratchDir } from "../support/sandbox.ts";
import { fn, Member, NOTES } from "./support.ts";

/** A function whose two calls are far enough apart to merge. */
const k = (first, second) => ({ "k.ts": `export function k() {\n  ${first}();\n${"\n".repeat(8)}  ${second}();\n}\n` });

/** A function of seven calls, with more lines before and after them. */
const long = (top = [], bottom = [], calls = ["one", "two", "three", "four", "five", "six", "seven"]) => ({
  "k.ts": `export function k() {\n${[...top, ...calls.map((name) => `${name}()`), ...bottom].map((line) => `  ${line};\n`).join("")}}\n`,
});

/** The subject of each commit of HEAD that has a note, with its constraints. */
function placed(repo) {
  const commits = repo.git("log", "--format=%H %s").split("\n");
  const entries = commits.map((line) => [line.slice(41), repo.storedConstraints(line.slice(0, 40))]);
  return Object.fromEntries(entries.filter(([, constraints]) => constraints.length > 0));
}

function linkedTo(repo, ...args) {
  const linked = new Member(join(scratchDir(), "linked"));
  repo.git("worktree", "add", "-q", linked.dir, ...args);
  return linked;
}

const statuses = (repo, ...target) => repo.json("read", ...target).regions.map(({ status }) => status);

describe("a pending note", () => {
  test.each([true, false])("passes over a hotfix to its function while it is stashed (hooks: %p)", (init) => {
    const repo = Member.alone({ init });
    repo.commit("Add k", k("a", "b"));
    repo.write(k("a1", "b"));
    repo.note("k", "Mine");
    repo.git("stash");
    repo.commit("Hotfix", k("a", "b1"));
    repo.git("stash", "pop");
    repo.commit("Mine");
    expect(statuses(repo, "k.ts")).toEqual(["changed"]);
    expect(placed(repo)).toEqual({ Mine: ["Mine"] });
  });

  test("passes over a similar edit that is committed while its own stays in the work tree", () => {
    const repo = Member.alone();
    repo.commit("Add k", long());
    repo.write(long(["log(mine)"]));
    repo.note("k", "Mine");
    repo.write(long(["log(hot)"]));
    repo.git("add", "-A");
    repo.write(long(["log(hot)", "log(mine)"]));
    repo.git("commit", "-m", "Hotfix");
    repo.commit("Mine");
    expect(placed(repo)).toEqual({ Mine: ["Mine"] });
  });

  test.each([
    ["a line elsewhere", long([], ["wait(45)"]), {}],
    ["another line in its place", long(["other()"]), {}],
    ["a new version of it", long(["wait(45)"]), { Next: ["Mine"] }],
  ])("on an inserted line that left unseen, when the next commit inserts %s", (_, next, expected) => {
    const repo = Member.alone({ init: false });
    repo.commit("Add k", long());
    repo.write(long(["wait(30)"]));
    repo.note("k", "Mine");
    repo.commit("Next", next);
    repo.ask("k");
    expect(placed(repo)).toEqual(expected);
  });

  test.each([
    ["moves", (text) => text.replace("  one();\n  two();", "  two();\n  one();")],
    ["indents", (text) => text.replace("  two();", "    two();")],
  ])("on an edit that only %s lines finds it among other changes", (_, edit) => {
    const repo = Member.alone();
    const script = (last) => `if ready:\n  one();\n  two();\n${"\n".repeat(8)}${last}\n`;
    repo.commit("Add", { "s.txt": script("old") });
    repo.write({ "s.txt": edit(script("old")) });
    repo.json("annotate", "s.txt", "--constraint", "Mine");
    repo.git("stash");
    repo.commit("Hotfix", { "s.txt": script("hot") });
    repo.git("stash", "pop");
    repo.commit("Mine");
    expect(placed(repo)).toEqual({ Mine: ["Mine"] });
  });

  test("passes over the amended commit that it was written on, once the original is gone", () => {
    const repo = Member.alone();
    repo.commit("Add k", long());
    repo.write(long(["mine()"]));
    repo.note("k", "Mine");
    repo.git("commit", "--amend", "-m", "Reworded");
    repo.forgetUnreachable();
    repo.commit("Mine", long(["mine()"], ["more()"]));
    expect(placed(repo)).not.toHaveProperty("Reworded");
  });

  test("passes over a commit of the other half of its file", () => {
    const repo = Member.alone();
    repo.commit("Add", { "c.yml": "a: 1\nb: 1\nc: 1\n" });
    repo.write({ "c.yml": "a: 2\nb: 1\nc: 2\n" });
    for (const line of [1, 2, 3])
      repo.json("annotate", "c.yml", "--lines", `${line}:${line}`, "--constraint", `Line ${line}`);
    repo.commit("First", { "c.yml": "a: 2\nb: 1\nc: 1\n" });
    repo.commit("Second", { "c.yml": "a: 2\nb: 1\nc: 2\n" });
    expect(placed(repo)).toEqual({ Add: ["Line 2"], First: ["Line 1"], Second: ["Line 3"] });
  });

  test.each(["to", "from"])("moves %s a linked worktree with a stash", (direction) => {
    const main = Member.alone();
    const linked = linkedTo(main, "-b", "side");
    const [source, target] = direction === "to" ? [main, linked] : [linked, main];
    source.write({ "a.ts": fn("a", 1) });
    source.note("a", "A holds");
    source.git("stash");
    source.change("a", "other");
    target.git("stash", "pop");
    expect(statuses(target, "a.ts")).toEqual(["current"]);
    target.commit("Moved");
    expect([placed(source), placed(target), statuses(source, "a.ts")]).toEqual([{}, { Moved: ["A holds"] }, []]);
  });

  test("passes over a rebased copy of an older commit with the same code", () => {
    const repo = Member.alone();
    repo.change("c", "main");
    repo.git("checkout", "-q", "-b", "topic", "HEAD~");
    for (const value of [1, 2]) repo.change("a", value);
    repo.write({ "a.ts": fn("a", 1) });
    repo.note("a", "Back to 1");
    repo.git("rebase", "--autostash", "main");
    repo.commit("Go back");
    expect(placed(repo)).toEqual({ "Go back": ["Back to 1"] });
  });

  test("follows its file through the renames that were committed since", () => {
    const repo = Member.alone({ init: false });
    repo.commit("Add k", long());
    repo.write(long(["log(mine)"]));
    repo.note("k", "Mine");
    const [committed, mine] = [long()["k.ts"], long(["log(mine)"])["k.ts"]];
    repo.commit("Rename", { "k.ts": null, "l.ts": committed });
    repo.commit("Rename again", { "l.ts": null, "m.ts": committed });
    repo.commit("Mine", { "m.ts": mine });
    expect(statuses(repo, "m.ts")).toEqual(["current"]);
    expect(placed(repo)).toEqual({ Mine: ["Mine"] });
    expect(repo.stored().regions[0].file).toBe("m.ts");
  });

  test.each([true, false])("follows its edit to a branch from before a rename (renamed back: %p)", (isRenamedBack) => {
    const repo = Member.alone();
    const committed = long()["k.ts"];
    if (isRenamedBack) repo.commit("Add k", long());
    repo.commit("Have l", { ...(isRenamedBack && { "k.ts": null }), "l.ts": committed });
    repo.git("branch", "release");
    repo.commit("Rename", { "l.ts": null, "k.ts": committed });
    repo.write(long(["log(mine)"]));
    repo.note("k", "Mine");
    repo.git("stash");
    repo.git("switch", "release");
    repo.git("stash", "pop");
    repo.commit("Mine");
    expect(placed(repo)).toEqual({ Mine: ["Mine"] });
    expect(repo.stored().regions[0].file).toBe("l.ts");
  });

  test("stays with its stashed edit during a visit to a branch from before a rename", () => {
    const repo = Member.alone();
    repo.commit("Add l", { "l.ts": k("a", "b")["k.ts"] });
    repo.git("branch", "release");
    repo.commit("Rename", { "l.ts": null, ...k("a", "b") });
    repo.write(k("a1", "b"));
    repo.note("k", "Mine");
    repo.git("stash");
    repo.git("switch", "release");
    repo.commit("Hotfix", { "l.ts": k("a", "b1")["k.ts"] });
    expect(placed(repo)).toEqual({});
    repo.git("switch", "main");
    repo.git("stash", "pop");
    repo.commit("Mine");
    expect(placed(repo)).toEqual({ Mine: ["Mine"] });
    expect(repo.stored().regions[0].file).toBe("k.ts");
  });

  test("does not follow an earlier file of its name, when the commit that it was written on is amended", () => {
    const repo = Member.alone();
    repo.commit("Add k", long());
    repo.commit("Rename", { "k.ts": null, "old.ts": long()["k.ts"] });
    repo.commit("Add another k", k("a", "b"));
    repo.write(k("a1", "b"));
    repo.json("annotate", "k.ts", "--intent", "Why", "--constraint", "Mine");
    repo.write(k("a1", "b1"));
    repo.git("commit", "--amend", "-m", "Reworded");
    expect(statuses(repo, "old.ts")).toEqual([]);
    expect(statuses(repo, "k.ts")).toHaveLength(1);
  });

  test("attaches with many others in one write", () => {
    const repo = Member.alone();
    const names = Array.from({ length: 30 }, (_, index) => `f${index}`);
    repo.write({ "many.ts": names.map((name) => fn(name, name)).join("") });
    const regions = names.map((anchor) => ({ file: "many.ts", anchor, constraints: [anchor] }));
    repo.run(["annotate", "--stdin"], { stdin: JSON.stringify({ regions }) });
    repo.commit("Add many");
    expect([repo.storedConstraints(), repo.git("rev-list", "--count", NOTES)]).toEqual([names.sort(), "1"]);
    expect(repo.exec(["ls", ".git/ultragit-pending"]).stdout).toBe("");
  });

  test("of another overload or range outlives --replace", () => {
    const repo = Member.alone({ init: false });
    repo.write({
      "A.java": "class A {\n  int m(int a) { return 1; }\n  int m(String a) { return 2; }\n}\n",
      "c.yml": "a: 1\nb: 2\nc: 3\n",
    });
    const annotate = (intent, ...target) => repo.json("annotate", ...target, "--intent", intent);
    annotate("int", "A.java:2");
    annotate("old string", "A.java:3");
    annotate("old first", "c.yml", "--lines", "1:1");
    annotate("third", "c.yml", "--lines", "3:3");
    repo.write({ "c.yml": "z: 0\na: 1\nb: 2\nc: 3\n" });
    annotate("string", "A.java:3", "--replace");
    annotate("first", "c.yml", "--lines", "2:2", "--replace");
    expect(
      repo
        .json("read", ".")
        .regions.map(({ intent }) => intent)
        .sort(),
    ).toEqual(["first", "int", "string", "third"]);
  });
});

describe("the note of a discarded edit", () => {
  function discarded(command, target, init) {
    const repo = Member.alone({ init });
    repo.write({ "a.ts": fn("a", "experiment") });
    const [{ id }] = repo.json("annotate", ...target, "--constraint", "Needs Redis").regions;
    repo.git(...command.split(" "));
    return { repo, id };
  }
  const listed = (repo) =>
    JSON.parse(repo.run(["doctor"], { env: { MANPATH: repo.home } }).stdout).checks.filter(({ message }) =>
      /pending/.test(message),
    );

  test.each([
    ["reset --hard", ["a.ts", "a"], false],
    ["checkout -- a.ts", ["a.ts"], true],
    ["restore .", ["a.ts", "--lines", "2:2"], true],
  ])("attaches to nothing after %s, and is not current", (command, target, init) => {
    const { repo, id } = discarded(command, target, init);
    repo.change("a", "typo");
    expect(repo.json("read", "a.ts").regions).toMatchObject([{ id, commit: "pending", status: "reverted" }]);
    expect(repo.git("for-each-ref", NOTES)).toBe("");
  });

  test("attaches to nothing when an editor undid it, and another line is changed", () => {
    const repo = Member.alone({ init: false });
    repo.commit("Add k", k("a", "b"));
    repo.write(k("redis", "b"));
    repo.note("k", "Needs Redis");
    repo.commit("Typo", k("a", "b1"));
    expect(statuses(repo, "k.ts")).toEqual(["reverted"]);
  });

  test.each([
    ["a deleted line", long(), long([], [], ["one", "three", "four"]), { "k.ts": fn("k", "rewritten") }],
    ["a short new function", {}, { "k.ts": fn("k", true) }, long([], ["return true"])],
  ])("does not find %s in other code by chance", (_, start, annotated, later) => {
    const repo = Member.alone();
    repo.commit("Before", start);
    repo.write(annotated);
    repo.note("k", "Mine");
    repo.git("reset", "--hard");
    repo.commit("Unrelated", later);
    expect(placed(repo)).toEqual({});
  });

  test("attaches to nothing once the commit that it was written on is gone", () => {
    const repo = Member.alone();
    repo.commit("Add k", long());
    repo.write(long(["mine()"]));
    repo.note("k", "Mine");
    repo.git("reset", "--hard");
    repo.write(long([], ["other()"]));
    repo.git("commit", "-a", "--amend", "--no-edit");
    repo.forgetUnreachable();
    expect([statuses(repo, "k.ts"), placed(repo)]).toEqual([["reverted"], {}]);
  });

  test("holds for a staged change only if that is its edit", () => {
    const { repo } = discarded("reset --hard", ["a.ts", "a"], true);
    const stageAndCheck = (value) => {
      repo.write({ "a.ts": fn("a", value) });
      repo.git("add", "a.ts");
      repo.write({ "a.ts": fn("a", 0) });
      return JSON.stringify(repo.json("check", "--staged").units).includes("Needs Redis");
    };
    expect([stageAndCheck("typo"), stageAndCheck("experiment")]).toEqual([false, true]);
  });

  test("is not compared with the same commits for ever, and attaches when its edit returns", () => {
    const { repo, id } = discarded("stash", ["a.ts", "a"], false);
    repo.ask("a");
    for (let value = 1; value <= 20; value++) repo.change("a", value);
    repo.ask("a");
    expect(JSON.parse(repo.read(`.git/ultragit-pending/${id}.json`)).known_tips).toContain(repo.head());
    repo.change("a", "experiment");
    expect(repo.ask("a").regions).toMatchObject([{ commit: repo.head(), status: "current" }]);
  });

  test("is named once by the commit that does it another way, and always by repair", () => {
    const repo = Member.alone();
    repo.commit("Add k", long());
    repo.write(long(["first(1)", "attempt(2)"]));
    const [{ id }] = repo.note("k", "Mine").regions;
    const commit = (top) => {
      repo.write(long(top));
      return repo.exec(["git", "commit", "-qam", "Change"]).stderr;
    };
    const advice = expect.stringContaining(`ultragit repair --from ${id} --onto REV`);
    expect([commit(["better()"]), commit(["best()"]), repo.json("repair").warnings]).toEqual([advice, "", [advice]]);
  });

  test.each([0, 1])("is listed by doctor, whose advice %i ends that", (which) => {
    const { repo, id } = discarded("stash", ["a.ts", "a"], true);
    expect(listed(repo)).toEqual([]);
    repo.git("stash", "drop");
    const [{ message, fix }] = listed(repo);
    expect(message).toContain(id);
    const command = fix.match(/(?<=`ultragit )[^`]+/g)[which];
    repo.json(...command.replace("REV", "HEAD").split(" "));
    expect([listed(repo), repo.storedConstraints()]).toEqual([[], which === 0 ? ["Needs Redis"] : []]);
    expect(repo.error(["repair", "--drop", id]).code).toBe("unknown_id");
  });
});

describe("a note attaches where git converts the content", () => {
  const ROT13 = "tr A-Za-z N-ZA-Mn-za-m";
  const source = (value) => `export function s() {\n  return ["$Id$", ${value}];\n}\n${fn("t", 0)}`;

  test.each(["filter=rot13", "ident", "text eol=crlf"])("%s", (attribute) => {
    const repo = Member.alone();
    for (const side of ["clean", "smudge"]) repo.git("config", `filter.rot13.${side}`, ROT13);
    const first = repo.commit("Add", { ".gitattributes": `s.ts ${attribute}\n`, "s.ts": source(1) });
    rmSync(repo.path("s.ts"));
    repo.git("checkout", "s.ts");
    repo.change("a", 1);
    const annotate = (...target) =>
      repo.json("annotate", "s.ts", ...target, "--constraint", `On ${target}`).attached_to;
    expect([annotate(), annotate("s")]).toEqual([first, first]);
    repo.write({ "s.ts": repo.read("s.ts").replace(", 1]", ", 2]") });
    expect([annotate(), annotate("s"), annotate("t")]).toEqual(["pending", "pending", first]);
    repo.commit("Edit");
    expect(repo.storedConstraints()).toEqual(["On ", "On s"]);
  });

  test("a submodule's pin", () => {
    const [repo, library] = [Member.alone(), Member.alone({ init: false })];
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.dir, "lib");
    expect(repo.json("annotate", "lib", "--constraint", "New")).not.toHaveProperty("warnings");
    const added = repo.commit("Add lib");
    repo.change("a", 1);
    expect(repo.json("annotate", "lib", "--constraint", "Pinned").attached_to).toBe(added);
    repo.git("-C", "lib", "commit", "--allow-empty", "-m", "Newer");
    expect(repo.json("annotate", "lib", "--constraint", "Raised").attached_to).toBe("pending");
    repo.commit("Raise lib");
    expect(placed(repo)).toEqual({ "Add lib": ["New", "Pinned"], "Raise lib": ["Raised"] });
    expect(statuses(repo, "lib", "--rev", "HEAD")).toHaveLength(3);
    expect(repo.json("annotate", "lib/a.ts", "--intent", "Why").warnings).toEqual([
      expect.stringContaining("another repository"),
    ]);
  });

  test("a link, a binary file, and names that git quotes", () => {
    const repo = Member.alone();
    const files = { 'a "b"\n*.txt': "odd\n", "é.bin": Buffer.from([0, 1, 2]) };
    repo.write(files);
    symlinkSync("a.ts", repo.path("link"));
    const names = [...Object.keys(files), "link"];
    for (const name of names) repo.json("annotate", name, "--constraint", name);
    repo.commit("Add");
    expect(repo.storedConstraints()).toEqual(names.sort());
  });
});

describe("a stored note", () => {
  function annotatedBoth(options?) {
    const repo = Member.alone(options);
    repo.commit("Both", { "a.ts": fn("a", 1), "b.ts": fn("b", 1) });
    repo.note("a", "A holds");
    repo.note("b", "B holds");
    return repo;
  }
  const commitEach = (repo, ...files) => files.map((file) => repo.git("commit", "-m", file, file));
  const splits = {
    "a reset and a new branch": (repo) => {
      repo.git("reset", "--soft", "HEAD~");
      repo.git("switch", "-c", "feature");
      commitEach(repo, "a.ts", "b.ts");
    },
    "an amend": (repo) => {
      repo.git("restore", "--staged", "--source=HEAD~", "b.ts");
      repo.git("commit", "--amend", "-m", "a.ts");
      commitEach(repo, "b.ts");
    },
    "a rebase": (repo) => {
      repo.rebaseInteractively("HEAD~", "s/^pick/edit/");
      repo.git("reset", "HEAD~");
      commitEach(repo, "a.ts", "b.ts");
      repo.git("rebase", "--continue");
    },
    "a reset, and a stash into another worktree": (repo) => {
      repo.git("reset", "HEAD~");
      repo.git("stash");
      const linked = linkedTo(repo, "-b", "side");
      linked.git("stash", "pop");
      commitEach(linked, "a.ts", "b.ts");
      repo.exec(["git", "merge", "side"], { env: { ULTRAGIT_HOOKS: "0" } });
    },
  };

  test.each(Object.keys(splits))("is divided when its commit is split by %s", (way) => {
    const repo = annotatedBoth();
    splits[way](repo);
    expect(placed(repo)).toEqual({ "a.ts": ["A holds"], "b.ts": ["B holds"] });
  });

  test("is divided by repair when no hook saw the split, though one part kept the message", () => {
    const repo = annotatedBoth({ init: false });
    repo.git("reset", "HEAD~");
    repo.git("commit", "-C", "ORIG_HEAD", "a.ts");
    commitEach(repo, "b.ts");
    expect(repo.json("repair").unplaced).toEqual([]);
    expect(placed(repo)).toEqual({ Both: ["A holds"], "b.ts": ["B holds"] });
  });

  test.each([[["a.ts", "a"]], [["a.ts"]], [["."]]])("on %j holds again when its change lands again", (target) => {
    const repo = Member.alone({ init: false });
    repo.change("a", 1);
    repo.json("annotate", ...target, "--intent", "Why");
    repo.git("revert", "--no-edit", "HEAD");
    repo.change("a", "another way");
    expect(statuses(repo, "a.ts")).toEqual(["reverted"]);
    repo.change("a", 1, "Try again");
    expect(statuses(repo, "a.ts")).toEqual(["current"]);
  });

  test.each(["kept", "gone"])(
    "is placed by repair after its folder became the root, with the old commits %s",
    (old) => {
      const repo = Member.alone({ init: false });
      const commit = repo.commit("Add", { "pkg/p.ts": fn("p", 1) + fn("q", 1) });
      const flags = ["--constraint", "Kept", "--constraint", "Retired", "--depends-on", "pkg/p.ts:q=is 1"];
      repo.json("annotate", "pkg/p.ts", "p", ...flags);
      repo.json("correct", "pkg/p.ts", "p", "--retire", constraintId("Retired"), "--reason", "No longer");
      repo.json("annotate", "pkg", "--constraint", "Folder");
      repo.git("reset", "--hard", repo.git("commit-tree", "-m", "Add", "HEAD:pkg"));
      repo.write({ ".git/filter-repo/commit-map": old === "gone" ? `old new\n${commit} ${repo.head()}\n` : "" });
      if (old === "kept") repo.git("commit", "--amend", "-C", commit);
      else repo.forgetUnreachable();
      expect(repo.json("repair")).toMatchObject({ reattached: [{ from: commit, onto: repo.head() }], unplaced: [] });
      expect(repo.inForce("p")).toEqual(["Folder", "Kept"]);
      expect(repo.json("deps", "p.ts", "q", "--no-callers").dependents).toMatchObject([
        { anchor: "p", status: "current" },
      ]);
      expect(repo.json("repair")).toMatchObject({ reattached: [], unplaced: [] });
    },
  );

  test("is placed by repair by its fingerprint alone after its file moved", () => {
    const repo = Member.alone({ init: false });
    repo.commit("Add", { "p.ts": fn("p", 1) });
    repo.note("p", "P holds");
    repo.git("reset", "--hard", "HEAD~");
    repo.commit("Another message", { "pkg/p.ts": fn("p", 1) });
    repo.forgetUnreachable();
    expect(repo.json("repair").reattached).toMatchObject([{ matched_by: "unit" }]);
    expect(statuses(repo, "pkg/p.ts", "p")).toEqual(["current"]);
  });

  test("is placed by repair after a rewrite gave its file another name", () => {
    const repo = Member.alone({ init: false });
    const commit = repo.commit("Add", { "p.ts": fn("p", 1), "q.ts": fn("q", 1) });
    repo.note("p", "P holds");
    repo.git("mv", "p.ts", "renamed.ts");
    repo.git("commit", "--amend", "--no-edit");
    repo.write({ ".git/filter-repo/commit-map": `old new\n${commit} ${repo.head()}\n` });
    repo.forgetUnreachable();
    expect(repo.json("repair").reattached).toMatchObject([{ matched_by: "identity" }]);
    expect(statuses(repo, "renamed.ts", "p")).toEqual(["current"]);
  });

  test("is placed by repair on the commit with the same change-id", () => {
    const repo = Member.alone({ init: false });
    const base = repo.head();
    const describeChange = (value, message) => {
      repo.write({ "a.ts": fn("a", value) });
      repo.git("add", "-A");
      const person = `Test <test@example.com> ${1790000000 + value} +0000`;
      const header = `tree ${repo.git("write-tree")}\nparent ${base}\nauthor ${person}\ncommitter ${person}`;
      const stdin = `${header}\nchange-id ${"k".repeat(32)}\n\n${message}\n`;
      repo.git(
        "update-ref",
        "HEAD",
        repo.exec(["git", "hash-object", "-t", "commit", "-w", "--stdin"], { stdin }).stdout.trim(),
      );
    };
    describeChange(1, "First wording");
    repo.note("a", "A holds");
    describeChange(2, "Second wording");
    expect(repo.json("repair").reattached).toMatchObject([{ onto: repo.head(), matched_by: "identity" }]);
  });
});
