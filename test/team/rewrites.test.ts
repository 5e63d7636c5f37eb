import { describe, expect, test } from "bun:test";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { constraintId } from "../../src/notes/corrections.ts";
import { BINARY, scratchDir } from "../support/sandbox.ts";
import { fn, Member, NOTES } from "./support.ts";

/** A branch `topic` with a note on `a`, beside a main that has moved on. */
function diverged(mainChanges = "c") {
  const repo = Member.alone();
  repo.change(mainChanges, "main");
  repo.git("checkout", "-q", "-b", "topic", "HEAD~");
  return { repo, old: repo.annotated("a", 1, "A holds") };
}

function resolveConflict(repo, command) {
  repo.write({ "a.ts": fn("a", "both") });
  repo.git("add", "-A");
  repo.git(command, "--continue");
}

describe("the new commit has the note", () => {
  test("after an amend, with its provenance and its region's id", () => {
    const repo = Member.alone();
    const old = repo.annotated("a", 1, "A holds");
    repo.git("commit", "--amend", "-m", "Reworded");
    const note = repo.stored();
    expect(note).toMatchObject({ commit: repo.head(), provenance: { operation: "amend", derived_from: [old] } });
    expect(note.regions.map(({ id }) => id)).toEqual([repo.stored(old).regions[0].id]);
    expect(repo.ask("a")).not.toHaveProperty("warnings");
  });

  test.each(["--merge", "--apply"])("after a rebase %s", (backend) => {
    const { repo } = diverged();
    repo.annotated("b", 1, "B holds");
    repo.git("rebase", backend, "main");
    expect([repo.storedConstraints("HEAD~"), repo.storedConstraints()]).toEqual([["A holds"], ["B holds"]]);
    expect(repo.stored("main")).toBeUndefined();
  });

  test("after a rebase with a conflict", () => {
    const { repo } = diverged("a");
    expect(repo.exec(["git", "rebase", "main"]).status).toBe(1);
    resolveConflict(repo, "rebase");
    expect(repo.storedConstraints()).toEqual(["A holds"]);
  });

  test.each([
    ["a clean", "c"],
    ["a conflicted", "a"],
  ])("after %s cherry-pick", (_, mainChanges) => {
    const { repo, old } = diverged(mainChanges);
    repo.git("checkout", "-q", "main");
    if (repo.exec(["git", "cherry-pick", old]).status !== 0) resolveConflict(repo, "cherry-pick");
    expect(repo.stored().provenance).toEqual({ operation: "amend", derived_from: [old] });
    repo.change("b", 1);
    expect(repo.stored()).toBeUndefined();
  });

  test("in a linked worktree", () => {
    const { repo, old } = diverged();
    const linked = new Member(join(scratchDir(), "linked tree"));
    repo.git("worktree", "add", "-q", linked.dir, "main");
    linked.git("cherry-pick", old);
    linked.git("commit", "--amend", "-m", "Reworded");
    expect(linked.storedConstraints()).toEqual(["A holds"]);
  });

  test("in a SHA-256 repository", () => {
    const repo = new Member();
    repo.git("init", "-q", "--object-format=sha256");
    repo.json("init");
    repo.annotated("a", 1, "A holds");
    repo.git("commit", "--amend", "-m", "Reworded");
    expect(repo.storedConstraints()).toEqual(["A holds"]);
  });

  test("when it was written during a stop in a rebase", () => {
    const { repo } = diverged();
    repo.rebaseInteractively("main", "s/^pick/edit/");
    expect(repo.inForce("a")).toEqual(["A holds"]);
    repo.note("a", "Seen later");
    repo.git("commit", "--amend", "-m", "Reworded");
    repo.git("rebase", "--continue");
    expect(repo.storedConstraints()).toEqual(["A holds", "Seen later"]);
  });

  test("after a reset and a split into two commits", () => {
    const repo = Member.alone();
    repo.commit("Both", { "a.ts": fn("a", 1), "b.ts": fn("b", 1) });
    repo.note("a", "A holds");
    repo.note("b", "B holds");
    repo.git("reset", "HEAD~");
    for (const file of ["a.ts", "b.ts"]) repo.git("commit", "-m", `Only ${file}`, file);
    expect([repo.storedConstraints("HEAD~"), repo.storedConstraints()]).toEqual([["A holds"], ["B holds"]]);
  });
});

describe("a squash leaves one note with everything", () => {
  const squashes = {
    squash: (repo) => repo.rebaseInteractively("main", "2,3s/^pick/squash/"),
    fixup: (repo) => repo.rebaseInteractively("main", "2,3s/^pick/fixup/"),
    "fixup in place": (repo) => repo.rebaseInteractively("HEAD~3", "2,3s/^pick/fixup/"),
    "merge --squash": (repo) => {
      repo.git("checkout", "-q", "main");
      repo.git("merge", "--squash", "topic");
      repo.git("commit", "-m", "Messages dropped");
    },
    "reset --soft": (repo) => {
      repo.git("reset", "--soft", "HEAD~3");
      repo.git("commit", "-m", "All at once");
    },
  };

  test.each(Object.keys(squashes))("%s", (kind) => {
    const { repo, old } = diverged();
    const second = repo.annotated("b", 1, "B holds", "--depends-on", "c.ts:c=is cheap");
    const third = repo.annotated("a", 2, "A still holds");
    squashes[kind](repo);
    expect(repo.storedConstraints()).toEqual(["A holds", "A still holds", "B holds"]);
    expect(repo.stored().provenance).toEqual({ operation: "squash", derived_from: [old, second, third].sort() });
    expect(repo.json("deps", "c.ts", "c").dependents).toMatchObject([{ nature: "is cheap", commit: repo.head() }]);
  });
});

describe("no note goes to a commit that lacks its change", () => {
  test("when a rebase skips it", () => {
    const { repo } = diverged("a");
    repo.exec(["git", "rebase", "main"]);
    repo.git("rebase", "--skip");
    expect(repo.stored()).toBeUndefined();
  });

  test("when the work is thrown away and done differently", () => {
    const repo = Member.alone();
    repo.annotated("a", 1, "A holds");
    repo.git("reset", "--hard", "HEAD~");
    repo.change("a", 2);
    expect(repo.stored()).toBeUndefined();
  });

  test("when a cherry-pick is aborted", () => {
    const { repo, old } = diverged("a");
    repo.git("checkout", "-q", "main");
    repo.exec(["git", "cherry-pick", old]);
    repo.git("add", "-A");
    repo.exec(["git", "commit"], { env: { GIT_EDITOR: "false" } });
    repo.git("cherry-pick", "--abort");
    repo.change("b", 1);
    expect(repo.stored()).toBeUndefined();
  });
});

test("a retracted constraint does not return with a pick or a squash of the old commit", () => {
  const { repo, old } = diverged();
  repo.git("checkout", "-q", "-b", "reworked");
  repo.git("commit", "--amend", "-m", "Reworded");
  repo.json("correct", "a.ts", "a", "--retire", constraintId("A holds"), "--reason", "No longer");
  repo.git("checkout", "-q", "-b", "picked", "main");
  repo.git("cherry-pick", old);
  expect(repo.ask("a").regions).toMatchObject([{ intent: "Why a", constraints: [] }]);
  repo.git("checkout", "-q", "main");
  repo.git("merge", "--squash", "topic");
  repo.git("commit", "-m", "Squashed");
  expect(repo.ask("a").regions).toMatchObject([{ intent: "Why a", constraints: [] }]);
});

test("a note that cannot be read is carried as it is", () => {
  const repo = Member.alone();
  repo.git("notes", "--ref", NOTES, "add", "-m", "{ not JSON");
  repo.git("commit", "--amend", "-m", "Reworded");
  expect(repo.git("notes", "--ref", NOTES, "show")).toBe("{ not JSON");
});

test("git works when the binary is gone, and the notes follow once it is back", () => {
  const repo = Member.alone({ init: false });
  const copy = join(scratchDir(), "it's ultragit");
  copyFileSync(BINARY, copy);
  repo.exec([copy, "init"]);
  repo.annotated("a", 1, "A holds");
  repo.git("commit", "--amend", "-m", "While it is there");
  expect(repo.storedConstraints()).toEqual(["A holds"]);
  rmSync(copy);

  const env = {
    PATH: repo.env.PATH?.split(":")
      .filter((folder) => !existsSync(join(folder, "ultragit")))
      .join(":"),
  };
  for (const message of ["Once", "Twice"]) {
    const amend = repo.exec(["git", "commit", "--amend", "-m", message], { env });
    expect(amend).toMatchObject({ status: 0, stderr: expect.stringContaining("ultragit init") });
  }
  expect(repo.stored()).toBeUndefined();
  expect(repo.inForce("a")).toEqual(["A holds"]);

  repo.exec(["git", "commit", "--amend", "-m", "Moved"], { env: { PATH: `${join(BINARY, "..")}:${env.PATH}` } });
  expect(repo.storedConstraints()).toEqual(["A holds"]);
});

test("a plain commit does not start the binary", () => {
  const repo = Member.alone();
  repo.annotated("a", 1, "A holds");
  const stderrOf = (...args) => repo.exec(["git", "commit", ...args], { env: { ULTRAGIT_LOG: "debug" } }).stderr;
  expect(stderrOf("--allow-empty", "-m", "Plain")).toBe("");
  expect(stderrOf("--allow-empty", "--amend", "-m", "Amended")).toContain("debug:");
});

describe("a pending note", () => {
  function pending() {
    const repo = Member.alone();
    repo.change("c", "main");
    repo.git("checkout", "-q", "-b", "topic", "HEAD~");
    repo.change("a", 1);
    repo.change("a", 2);
    repo.write({ "a.ts": fn("a", 3) });
    expect(repo.note("a", "A holds").attached_to).toBe("pending");
    return repo;
  }

  test("attaches at an amend", () => {
    const repo = pending();
    repo.git("commit", "-a", "--amend", "--no-edit");
    expect(repo.storedConstraints()).toEqual(["A holds"]);
  });

  test("waits through a rebase with autostash, and through further edits", () => {
    const repo = pending();
    repo.git("rebase", "--autostash", "main");
    expect(repo.git("for-each-ref", NOTES)).toBe("");
    repo.change("a", 4);
    expect(repo.storedConstraints()).toEqual(["A holds"]);
  });

  test("waits while its code is stashed, though another change to the unit is committed", () => {
    const repo = pending();
    repo.git("stash");
    repo.change("a", "hotfix");
    expect(repo.stored()).toBeUndefined();
    repo.git("checkout", "stash", "--", "a.ts");
    repo.git("commit", "-m", "Back to it");
    expect(repo.storedConstraints()).toEqual(["A holds"]);
  });
});
