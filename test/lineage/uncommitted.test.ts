import { describe, expect, test } from "bun:test";
import { Sandbox, scratchDir } from "../support/sandbox.ts";

const fee = (name, limit = 1) =>
  `export function ${name}(items: Item[]): number {\n  const heavy = items.filter((item) => item.weight > ${limit});\n  return heavy.length * RATE + baseFee(items);\n}\n`;
const OTHER = `export function other(): void {\n  console.log("something else");\n}\n`;
const USER = "export function user(): number {\n  return 1;\n}\n";

const start = () => Sandbox.repo({ "a.ts": fee("fee") + OTHER, "user.ts": USER });
const notesOn = (repo, ...target) => repo.json("read", ...target).regions.map(({ intent, commit }) => [intent, commit]);
const dependentsOf = (repo, ...target) => repo.json("deps", ...target).dependents.map(({ anchor }) => anchor);

/** Each leaves the unit at the place named. */
const DISPLACEMENTS = (limit): [string, string, Record<string, string | null>][] => [
  ["renamed", "a.ts::charge", { "a.ts": fee("charge", limit) + OTHER }],
  ["in a file that was renamed", "b.ts::fee", { "a.ts": null, "b.ts": fee("fee", limit) + OTHER }],
  ["moved to another file", "b.ts::fee", { "a.ts": OTHER, "b.ts": fee("fee", limit) }],
];

test.each(DISPLACEMENTS(1))("a unit that is %s has its notes before that is staged", (_, place, files) => {
  const repo = start();
  const { attached_to } = repo.json("annotate", "a.ts", "fee", "--intent", "Fee");
  repo.json("annotate", "user.ts", "user", "--intent", "User", "--depends-on", "a.ts:fee=is in cents");
  repo.write(files);
  expect(notesOn(repo, place)).toEqual([["Fee", attached_to]]);
  expect(notesOn(repo, place.split("::")[0])).toEqual([["Fee", attached_to]]);
  expect(dependentsOf(repo, place)).toEqual(["user"]);
});

test("a copy has no notes until its original is deleted", () => {
  const repo = start();
  repo.json("annotate", "a.ts", "fee", "--intent", "Fee");
  repo.write({ "user.ts": USER + fee("fee") });
  expect(notesOn(repo, "user.ts::fee")).toEqual([]);
  repo.write({ "a.ts": OTHER });
  expect(notesOn(repo, "user.ts::fee")).toHaveLength(1);
});

describe("a pending note", () => {
  function annotateEarly(repo) {
    repo.write({ "a.ts": fee("fee", 2) + OTHER });
    expect(repo.json("annotate", "a.ts", "fee", "--intent", "Early").attached_to).toBe("pending");
    return repo;
  }

  test.each(DISPLACEMENTS(2))("follows a unit that is %s before the commit", (_, place, files) => {
    const repo = annotateEarly(start());
    repo.write(files);
    expect(notesOn(repo, place)).toEqual([["Early", "pending"]]);
    repo.json("correct", place, "--reason", "Doubtful");
    const commit = repo.commit("Change");
    expect(repo.json("read", place).regions).toMatchObject([{ commit, status: "disputed" }]);
  });

  test.each(DISPLACEMENTS(2))("follows a unit that is %s in the commit, with no query between", (_, place, files) => {
    const repo = annotateEarly(start());
    const commit = repo.commit("Change", files);
    expect(notesOn(repo, place)).toEqual([["Early", commit]]);
  });

  test.each(DISPLACEMENTS(1))("still depends on a unit that is %s", (_, place, files) => {
    const repo = start();
    repo.write({ "user.ts": USER.replace("1", "2") });
    repo.json("annotate", "user.ts", "user", "--intent", "User", "--depends-on", "a.ts:fee=is in cents");
    repo.write(files);
    expect(dependentsOf(repo, place)).toEqual(["user"]);
  });

  test("waits no longer once it is retired", () => {
    const repo = annotateEarly(start());
    const [{ id }] = repo.json("read", "a.ts").regions;
    repo.json("correct", "a.ts", "fee", "--retire", id, "--reason", "Given up");
    expect(repo.run(["export"])).toMatchObject({ status: 0, stderr: "" });
  });

  test("on lines follows them as they are pushed down", () => {
    const repo = start();
    repo.write({ "c.yml": "a: 1\nb: 2\n" });
    repo.json("annotate", "c.yml", "--lines", "2:2", "--intent", "B");
    repo.write({ "c.yml": "x: 0\ny: 0\na: 1\nb: 2\n" });
    const lines = { start: 4, end: 4 };
    expect(repo.json("read", "c.yml").regions).toMatchObject([{ lines, commit: "pending" }]);
    const commit = repo.commit("Configure");
    expect(repo.json("read", "c.yml").regions).toMatchObject([{ lines, commit }]);
  });

  test("attaches to a commit on a branch that was left before any command ran", () => {
    const repo = annotateEarly(start());
    repo.git("checkout", "-qb", "topic");
    const commit = repo.commit("Change");
    repo.git("checkout", "-q", "main");
    expect(notesOn(repo, "a.ts")).toEqual([]);
    expect(notesOn(repo, "a.ts", "--rev", "topic")).toEqual([["Early", commit]]);
  });

  test("is not shown in another worktree, and outlives its own", () => {
    const repo = start();
    const linked = new Sandbox(scratchDir());
    repo.git("worktree", "add", "-q", "-b", "topic", linked.dir);
    annotateEarly(linked);
    expect(notesOn(repo, "a.ts")).toEqual([]);
    const commit = linked.commit("Change", { "a.ts": fee("fee", 3) + OTHER });
    repo.git("worktree", "remove", linked.dir);
    repo.git("merge", "-q", "topic");
    expect(notesOn(repo, "a.ts")).toEqual([["Early", commit]]);
  });
});

test.each(["committed", "uncommitted"])(
  "a dependency on %s code younger than the note's commit is followed",
  (state) => {
    const repo = Sandbox.repo({ "user.ts": USER });
    repo.write({ "a.ts": fee("fee") + OTHER });
    if (state === "committed") repo.commit("Add fees");
    repo.json("annotate", "user.ts", "user", "--intent", "User", "--depends-on", "a.ts:fee=is in cents");
    repo.commit("Go on");
    repo.commit("Rename", { "a.ts": fee("charge") + OTHER });
    expect(dependentsOf(repo, "a.ts::charge")).toEqual(["user"]);
    repo.commit("Move", { "a.ts": OTHER, "b.ts": fee("charge") });
    expect(dependentsOf(repo, "b.ts::charge")).toEqual(["user"]);
  },
);

describe("a directory's note", () => {
  function noted() {
    const repo = Sandbox.repo({ "lib/a.ts": fee("fee"), "lib/deep/b.ts": OTHER, "src/user.ts": USER });
    repo.json("annotate", "lib", "--intent", "Does no I/O");
    return repo;
  }

  test("follows it when it is renamed", () => {
    const repo = noted();
    repo.git("mv", "lib", "core");
    expect(notesOn(repo, "core/deep/b.ts")).toHaveLength(1);
    repo.commit("Rename");
    for (const target of ["core/deep/b.ts", "core", "."]) {
      expect(repo.json("read", target).regions).toMatchObject([{ file: "core", status: "current" }]);
    }
  });

  test("does not spread to a directory that took in its files", () => {
    const repo = noted();
    repo.git("mv", "lib/a.ts", "lib/deep", "src");
    repo.git("clean", "-fdq");
    repo.commit("Dissolve");
    expect(notesOn(repo, "src/user.ts")).toEqual([]);
  });
});

test("code that a sparse checkout leaves out is not gone, and its calls are said to be missing", () => {
  const user = `import { fee } from "../in/a.ts";\n${USER.replace("1", "fee(1)")}`;
  const repo = Sandbox.repo({ "in/a.ts": fee("fee"), "in/b.ts": OTHER, "out/user.ts": user });
  repo.json("annotate", "out/user.ts", "user", "--intent", "User", "--depends-on", "in/a.ts:fee=is in cents");
  repo.git("sparse-checkout", "set", "in");
  expect(repo.json("deps", "in/a.ts", "fee")).toMatchObject({
    dependents: [{ anchor: "user", status: "current" }],
    warnings: [expect.stringContaining("sparse")],
  });
  repo.write({ "in/c.ts": "export function unrelated() {}\n" });
  expect(repo.json("callers", "in/c.ts", "unrelated").warnings).toBeUndefined();
  expect(notesOn(repo, "out/user.ts::user")).toHaveLength(1);
  repo.write({ "in/b.ts": null });
  expect(repo.error(["read", "in/b.ts"]).code).toBe("file_not_found");
});
