import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { addRawNote, fn } from "../support/notes.ts";
import { Sandbox } from "../support/sandbox.ts";

/** Files as a release wrote them. They are never edited: a new format gets a new folder. */
const stored = (name) => readFileSync(join(import.meta.dir, "fixtures", name), "utf8");

test("a v1 note opens with its fingerprint, ids and corrections", () => {
  const repo = Sandbox.repo({ "a.ts": fn("f") + fn("g") });
  addRawNote(repo, "HEAD", stored("v1/note.json"));
  expect(repo.json("read", "a.ts", "f").regions).toMatchObject([
    { intent: "Why f", changed_since: false, constraints: ["Is pure"], constraint_ids: ["b698faf"] },
  ]);
  expect(repo.json("deps", "a.ts", "g").dependents).toMatchObject([{ anchor: "f", nature: "is 1" }]);
});

test("a v1 pending note attaches to its commit", () => {
  const repo = Sandbox.repo({ "a.ts": fn("f") + fn("g") });
  repo.write({ ".git/ultragit-pending/32b11e9be5d8.json": stored("v1/pending.json") });
  const commit = repo.commit("Change g", { "a.ts": fn("f") + fn("g", 2) });
  expect(repo.json("read", "a.ts", "g").regions).toMatchObject([{ intent: "Why g", commit, changed_since: false }]);
});
