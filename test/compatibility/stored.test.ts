import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { storedNote } from "../support/notes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { extractFacts, readFixture, restore, writeStoredFiles } from "./stored.ts";

function releasedRepository() {
  const repo = Sandbox.repo();
  const git = (args, stdin?) => expect(repo.exec(["git", ...args], { stdin })).toMatchObject({ status: 0 });
  restore(repo.dir, git, BINARY);
  return repo;
}

const intentsOn = (repo, commit) => storedNote(repo, commit).regions.map(({ intent }) => intent);

describe("an answer has the exit status and every fact that the release gave", () => {
  const repo = releasedRepository();
  test.each(readFixture("answers.json"))("$query", ({ query, status, output }) => {
    const args = query.split(" ");
    expect(extractFacts(args, repo.run(args))).toMatchObject({ status, output });
  });
});

test("a rewrite in the release's journal carries its note", () => {
  const repo = releasedRepository();
  expect(() => storedNote(repo, "HEAD")).toThrow();
  repo.json("read", "tools/report.py");
  expect(intentsOn(repo, "HEAD")).toEqual(["One line for the log"]);
  expect(readdirSync(repo.path(".git/ultragit-rewrites"))).toEqual([]);
});

test("the release's hooks attach its pending note, and carry notes through an amend and a rebase", () => {
  const repo = releasedRepository();
  repo.commit("Forget the sockets");
  expect(intentsOn(repo, "HEAD")).toEqual(["Forgets the sockets"]);
  repo.git("commit", "-q", "--amend", "-m", "Forget the closed sockets");
  expect(intentsOn(repo, "HEAD")).toEqual(["Forgets the sockets"]);
  const before = repo.git("rev-parse", "HEAD~1");
  repo.git("rebase", "-q", "--force-rebase", "HEAD~2");
  expect(repo.git("rev-parse", "HEAD~1")).not.toBe(before);
  expect(intentsOn(repo, "HEAD")).toEqual(["Forgets the sockets"]);
  expect(intentsOn(repo, "HEAD~1")).toEqual(["One line for the log"]);
});

test("the release's hooks push the notes with a branch", () => {
  const repo = releasedRepository();
  const remote = Sandbox.repo(undefined, "--bare");
  repo.git("remote", "add", "origin", remote.dir);
  // `init` sets the remote up, and may also replace the hooks.
  repo.json("init");
  writeStoredFiles(repo.dir, BINARY, /hooks/);
  repo.git("push", "-q", "origin", "main");
  expect(intentsOn(remote, "main")).toEqual(["One line for the log"]);
});

test("init --uninstall removes the release's hooks, and keeps its notes", () => {
  const repo = releasedRepository();
  repo.json("init", "--uninstall");
  expect(readdirSync(repo.path(".git/hooks")).filter((name) => !name.endsWith(".sample"))).toEqual([]);
  expect(intentsOn(repo, "HEAD~3")).toContain("Hands out a session");
});

test("a failure of git has exit status 1", () => {
  const repo = releasedRepository();
  repo.git("remote", "add", "origin", repo.path("no-such-remote"));
  expect(repo.error(["sync"])).toMatchObject({ status: 1, code: expect.any(String) });
});
