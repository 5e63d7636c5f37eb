import { describe, expect, test } from "bun:test";
import { constraintId } from "../../src/notes/corrections.ts";
import { fn, Member } from "./support.ts";

function noted() {
  const repo = Member.alone({ init: false });
  const [{ id }] = repo.note("a", "A holds", "--depends-on", "c.ts:c=is cheap").regions;
  return { repo, id };
}

const correct = (repo, ...flags) => repo.json("correct", "a.ts", "a", "--reason", "Because", ...flags);
const stale = (repo) =>
  repo.json("summary", ".", "--stale").units.map(({ anchor, status }) => `${anchor.name} ${status}`);

test("a flag disputes the newest note until it is confirmed", () => {
  const { repo } = noted();
  const [{ id }] = repo.note("a", "Newer").regions;
  expect(correct(repo)).toMatchObject({ action: "flag", corrected: [{ id, kind: "note" }] });
  expect(repo.ask("a").regions.map(({ status }) => status)).toEqual(["current", "disputed"]);
  correct(repo, "--confirm", id);
  expect(stale(repo)).toEqual([]);
});

test("a note on changed code is stale until it is confirmed, and again at the next change", () => {
  const { repo, id } = noted();
  repo.change("a", 1);
  expect(stale(repo)).toEqual(["a changed"]);
  repo.json("correct", "a.ts::a", "--confirm", id.slice(0, 6));
  expect(stale(repo)).toEqual([]);
  repo.change("a", 2);
  expect(stale(repo)).toEqual(["a changed"]);
});

test("a retired constraint ends in every note that states it, stays stored, and can be stated anew", () => {
  const { repo } = noted();
  repo.annotated("a", 1, "A holds");
  expect(correct(repo, "--retire", constraintId("A holds")).corrected).toHaveLength(2);
  expect(repo.inForce("a")).toEqual([]);
  expect(repo.storedConstraints()).toEqual(["A holds"]);
  repo.note("a", "A holds");
  expect(repo.inForce("a")).toEqual(["A holds"]);
});

test("an amendment rewords a constraint or an intent, and the latest wins", () => {
  const { repo, id } = noted();
  for (const text of ["First try", "Second try"]) correct(repo, "--amend", constraintId("A holds"), "--text", text);
  correct(repo, "--amend", id, "--text", "A better intent");
  expect(repo.ask("a").regions).toMatchObject([{ intent: "A better intent", constraints: ["Second try"] }]);
});

test("a dependency can be retired from the end at which deps shows it", () => {
  const { repo } = noted();
  const [{ id }] = repo.json("deps", "c.ts", "c").dependents;
  repo.json("correct", "c.ts", "c", "--retire", id, "--reason", "No longer");
  expect(repo.json("deps", "c.ts", "c").dependents).toEqual([]);
  expect(repo.inForce("a")).toEqual(["A holds"]);
});

test("the note of a deleted file can be retired but not confirmed", () => {
  const { repo, id } = noted();
  repo.commit("Delete a", { "a.ts": null });
  expect(stale(repo)).toEqual(["a gone"]);
  expect(repo.error(["correct", "a.ts", "a", "--confirm", id]).hint).toContain("--retire");
  correct(repo, "--retire", id);
  expect(stale(repo)).toEqual([]);
});

test("a pending note keeps its correction when it is attached", () => {
  const repo = Member.alone();
  repo.write({ "a.ts": fn("a", 1) });
  repo.note("a", "A holds");
  expect(correct(repo, "--retire", constraintId("A holds")).corrected).toMatchObject([{ commit: "pending" }]);
  const commit = repo.commit("Change a");
  expect(repo.ask("a").regions).toMatchObject([{ commit, constraints: [] }]);
});

test("bad input is refused, and nothing is written", () => {
  const { repo, id } = noted();
  const before = repo.stored();
  const codeOf = (...args) => repo.error(["correct", ...args]).code;
  expect(codeOf("a.ts", "a")).toBe("usage");
  expect(codeOf("a.ts", "a", "--amend", id)).toBe("usage");
  expect(codeOf("a.ts", "a", "--retire", id, "--confirm", id, "--reason", "x")).toBe("usage");
  expect(codeOf("b.ts", "b", "--reason", "x")).toBe("no_note");
  expect(codeOf("a.ts", "nope", "--reason", "x")).toBe("anchor_not_found");
  expect(repo.error(["correct", "a.ts", "a", "--confirm", "zzzz"]).hint).toContain(id);
  expect(repo.stored()).toEqual(before);
});

describe("trailers", () => {
  const CLASS = (value) => `class K {\n  touched() { return ${value}; }\n  other() {}\n}\n`;
  const MESSAGE = `Tune it

The constraint here is prose, and so is this
constraint: a line that only looks like a trailer.

Constraint: Stays
  under a second
Rejected: A cache, which went stale
Depends-on: c.ts:c=is cheap
Depends-On: https://review.example.com/c/12345
Signed-off-by: Test <test@example.com>`;

  test("count as a note on the units that the commit changed, with no notes ref at all", () => {
    const repo = Member.alone({ init: false });
    repo.commit("Add K", { "k.ts": CLASS(0) });
    const commit = repo.commit(MESSAGE, { "k.ts": CLASS(1), "README.md": "Hello" });
    expect(repo.json("summary", ".").units).toMatchObject([
      { anchor: { name: "K::touched" }, intent: "Tune it", constraints: ["Stays under a second"], status: "current" },
    ]);
    expect(repo.json("read", "k.ts", "touched").regions).toMatchObject([
      { commit, rejected: ["A cache, which went stale"] },
    ]);
    expect(repo.json("deps", "c.ts", "c").dependents).toMatchObject([{ anchor: "K::touched", nature: "is cheap" }]);
    expect(repo.json("show").annotation.regions[0].semantic_dependencies).toHaveLength(1);
    expect(repo.json("summary", "k.ts", "--rev", "HEAD~").stats.annotated_units).toBe(0);
    expect(repo.git("for-each-ref", "refs/notes")).toBe("");
  });

  test("go to the file when no unit changed", () => {
    const repo = Member.alone({ init: false });
    repo.commit("Pin it\n\nConstraint: Stays at 3", { "ci.yml": "retries: 3\n" });
    expect(repo.json("read", "ci.yml").regions).toMatchObject([{ constraints: ["Stays at 3"] }]);
  });

  test.each(["squash", "fixup"])("keep to their own units through a %s, and a retired one stays retired", (step) => {
    const repo = Member.alone();
    repo.change("a", 1, "Tune a\n\nConstraint: Retired\nConstraint: A holds");
    repo.change("b", 1, "Tune b\n\nConstraint: B holds");
    correct(repo, "--retire", constraintId("Retired"));
    expect(repo.inForce("a")).toEqual(["A holds"]);
    repo.rebaseInteractively("HEAD~2", `2s/^pick/${step}/`);
    expect([repo.inForce("a"), repo.inForce("b")]).toEqual([["A holds"], ["B holds"]]);
  });
});
