import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { findPullRequest } from "../../src/git/forge.ts";
import { parseTarget } from "../../src/pipeline/scope/target.ts";
import { anchorMatches } from "../../src/syntax/anchors.ts";

const seeded = { seed: 7, numRuns: 2000 };
const piece = fc.constantFrom(
  "a",
  "b.ts",
  "/",
  "..",
  ".",
  ":",
  "::",
  "12",
  "@",
  ".git",
  "<",
  ">",
  "(",
  ")",
  "\0",
  " ",
  "é",
);
const typed = fc.array(piece, { minLength: 1, maxLength: 10 }).map((pieces) => pieces.join(""));

test("no reading of any target leads out of the work tree, or into .git", async () => {
  await fc.assert(
    fc.property(typed, fc.constantFrom("", "src/deep/"), (path, prefix) => {
      for (const reading of parseTarget({ root: "/repo", prefix }, { path })) {
        expect(reading.path).not.toStartWith("/");
        expect(reading.path.split("/").filter((part) => part === ".." || part === ".git")).toEqual([]);
      }
    }),
    seeded,
  );
});

test("any name is matched by itself", async () => {
  const name = typed.filter((text) => !text.startsWith(":"));
  await fc.assert(
    fc.property(name, (text) => anchorMatches(text, text)),
    seeded,
  );
});

test.each([
  ["Fix it (#12)", "git@github.com:team/app.git", "https://github.com/team/app/pull/12"],
  [
    "Merge pull request #12 from fork/branch",
    "https://token@github.com/team/app/",
    "https://github.com/team/app/pull/12",
  ],
  [
    'Revert "Fix it (#3)" (#12)',
    "ssh://git@gitlab.example.com:2222/a/b.git",
    "https://gitlab.example.com/a/b/-/merge_requests/12",
  ],
  ["Fix it (#12)", "/srv/app.git", null],
])("%s at %s names its pull request", (subject, remote, url) => {
  expect(findPullRequest(subject, new Map([["remote.origin.url", remote]]))).toEqual({ number: 12, url });
});
