import { expect, test } from "bun:test";
import { excerptMessage } from "../../src/lineage/commits/excerpt.ts";
import { classifyMessage } from "../../src/lineage/commits/kind.ts";
import { revertedBy } from "../../src/lineage/commits/reverts.ts";

const CLAIM = "This reverts commit 0123456789abcdef.";
const SQUASH = `* Add a cache\n\n* Revert "Add a cache"\n\n${CLAIM}\n\n* Batch the requests`;

test.each([
  ["Fix a crash on empty input", "", "fix"],
  ["fix(pool): close idle sockets (#12)", "", "fix"],
  ["[POOL-12] net: fixed the timeout", "", "fix"],
  ["pool: avoid a deadlock when closing", "", "fix"],
  ["Close idle sockets", "Fixes #12", "fix"],
  ["revert: fix a crash on empty commits", "", "fix"],
  ["Use a fixed-width font", "", "change"],
  ["Read into a fixed buffer", "", "change"],
  ["Add a --fix option", "Fixes #12", "change"],
  ["walk: allow filtering with a predicate", "Fixes #12", "change"],
  ["Move the matching to its own crate", "Fixes #12", "change"],
  ["Address a crash on empty input", "Fixes #12", "fix"],
  ["fix typing", "", "change"],
  ["fix mypy errors", "", "change"],
  ["Add a regression test", "", "change"],
  ["Add the bug report command", "", "change"],
  ["Fix a typo", "", "change"],
  ["docs: fix the example", "", "change"],
  ["Add a button to revert edits", "", "change"],
  ["Rollback support for migrations", "", "change"],
  ["Batch the requests (#7)", SQUASH, "change"],
  ['Revert "Add a cache"', CLAIM, "revert"],
  ["fix: revert the cache", "", "revert"],
  ['revert: "feat: add a cache"', "", "revert"],
  ["Drop the cache", `It went stale.\n\n${CLAIM}`, "revert"],
])("%s is told apart", (subject, body, kind) => {
  expect(classifyMessage({ subject, body })).toBe(kind);
});

test("a squash reverts a commit only if reverting is what it does", () => {
  expect(revertedBy({ subject: "Batch the requests (#7)", body: SQUASH })).toEqual([]);
  expect(revertedBy({ subject: "Revert the cache (#8)", body: SQUASH })).toEqual(["0123456789abcdef"]);
  expect(revertedBy({ subject: "Drop it (#9)", body: `* Revert "Add a cache"\n\n${CLAIM}` })).toHaveLength(1);
});

test.each([
  [
    "the paragraph that names the code",
    "Tidy the logs.\n\nWindows locks the file,\nso retry_rename waits.",
    "Windows locks the file, so retry_rename waits.",
  ],
  ["no trailer or link", "It failed.\nCloses #3\n\nSigned-off-by: Test <test@example.com>", "It failed."],
  ["no bullet of a squash that is about something else", "* wip\n\n* address review\n\n* lint", ""],
  [
    "the bullet that is about the code",
    "* wip\n\n* retry the rename when locked\n\n* lint",
    "retry the rename when locked",
  ],
  [
    "no mere introduction to a listing",
    "Saving a document used to print this:\n\n    EBUSY\n\nWindows holds its lock for a while.",
    "Windows holds its lock for a while.",
  ],
  ["nothing from an empty body", "", ""],
])("an excerpt has %s", (_, body, excerpt) => {
  expect(excerptMessage({ subject: "Subject", body }, ["retryRename", "attempts"])).toBe(excerpt);
});
