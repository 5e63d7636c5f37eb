import { describe, expect, test } from "bun:test";
import { fn, Member, NOTES, remote, squashOnForge } from "./support.ts";

/** A pushed branch whose last commit has no note and rewrites the annotated code, so no fingerprint survives. */
function proposed(options?) {
  const origin = remote();
  const author = Member.early(origin, options);
  author.git("checkout", "-q", "-b", "topic");
  author.annotated("a", 1, "A holds", "--depends-on", "c.ts:c=is cheap");
  author.annotated("b", 1, "B holds");
  author.commit("Review", { "a.ts": fn("a", 2), "b.ts": fn("b", 2) });
  author.git("push", "-q", "origin", "topic");
  return { origin, author };
}

const BOTH = ["A holds", "B holds"];

describe("after a squash merge on the forge", () => {
  test("a fresh clone that lacks the old commits is told of repair, which finds the new one", () => {
    const { origin, author } = proposed();
    const other = Member.of(origin, { init: false });
    other.commit("Beside it", { "a.ts": `// A line of context.\n\n${fn("a", 0)}` });
    other.git("push", "-q");
    const merged = squashOnForge(origin, "topic");

    const fresh = Member.of(origin);
    expect(fresh.exec(["git", "cat-file", "-e", author.head()]).status).not.toBe(0);
    const advice = [expect.stringContaining("ultragit repair")];
    expect(fresh.ask("a").warnings).toEqual(advice);
    expect(fresh.json("deps", "c.ts", "c").warnings).toEqual(advice);

    const planned = fresh.json("repair", "--dry-run");
    expect(planned.reattached).toMatchObject([{ onto: merged, matched_by: "patch" }, { onto: merged }]);
    expect(fresh.stored()).toBeUndefined();
    expect(fresh.json("repair")).toEqual({ ...planned, dry_run: false });
    expect(fresh.storedConstraints()).toEqual(BOTH);
    expect(fresh.stored().provenance.operation).toBe("squash");
    expect(fresh.ask("a")).not.toHaveProperty("warnings");
    expect(fresh.json("repair")).toMatchObject({ reattached: [], unplaced: [] });
  });

  test("a pull repairs by itself", () => {
    const { origin, author } = proposed();
    squashOnForge(origin, "topic");
    author.git("checkout", "-q", "main");
    expect(author.exec(["git", "pull", "-q"]).stderr).toBe("ultragit: reattached 2 notes to rewritten commits\n");
    expect(author.storedConstraints()).toEqual(BOTH);
  });

  test("so does a pull --rebase that drops the only commit", () => {
    const origin = remote();
    const author = Member.early(origin);
    author.annotated("a", 1, "A holds");
    author.git("push", "-q", "origin", "main:topic");
    const merged = squashOnForge(origin, "topic");
    author.git("pull", "--rebase");
    expect([author.head(), author.storedConstraints()]).toEqual([merged, ["A holds"]]);
  });

  test("without hooks, the reflog still knows the deleted branch", () => {
    const { origin, author } = proposed({ init: false });
    squashOnForge(origin, "topic");
    author.git("checkout", "-q", "main");
    author.git("pull", "-q", "--prune");
    author.git("branch", "-D", "topic");
    author.json("repair");
    expect(author.storedConstraints()).toEqual(BOTH);
  });

  test("a file that the maintainer edited goes along with the rest of its branch", () => {
    const { origin } = proposed();
    squashOnForge(origin, "topic", (forge) => forge.write({ "a.ts": fn("a", "edited") }));
    const fresh = Member.of(origin);
    const grounds = fresh.json("repair").reattached.map(({ matched_by }) => matched_by);
    expect(grounds.sort()).toEqual(["branch", "file"]);
    expect(fresh.storedConstraints()).toEqual(BOTH);
  });

  test("the note of a commit that was pushed and then dropped does not go along", () => {
    const origin = remote();
    const author = Member.early(origin);
    author.git("checkout", "-q", "-b", "topic");
    author.change("a", 1);
    author.annotated("b", 1, "B holds");
    author.annotated("a", 2, "A holds");
    author.git("push", "-q", "origin", "topic");
    author.git("reset", "-q", "--hard", "HEAD~");
    author.change("b", 2);
    author.git("push", "-q", "--force", "origin", "topic");
    squashOnForge(origin, "topic");
    const fresh = Member.of(origin);
    expect(fresh.json("repair").unplaced).toMatchObject([{ regions: [{ anchor: "a" }] }]);
    expect(fresh.storedConstraints()).toEqual(["B holds"]);
  });

  test("nor does a note that was split off from its commit and then dropped", () => {
    const origin = remote();
    const author = Member.early(origin);
    author.git("checkout", "-q", "-b", "topic");
    author.change("a", 1);
    author.commit("Both", { "a.ts": fn("a", 2), "b.ts": fn("b", 1) });
    author.note("a", "A holds");
    author.note("b", "B holds");
    author.git("reset", "-q", "HEAD~");
    author.git("commit", "-m", "First part", "b.ts");
    author.git("commit", "-m", "Second part", "a.ts");
    author.git("reset", "-q", "--hard", "HEAD~");
    author.git("push", "-q", "origin", "topic");
    squashOnForge(origin, "topic", (forge) => forge.write({ "c.ts": fn("c", "edited") }));
    const fresh = Member.of(origin);
    fresh.json("repair");
    expect(fresh.storedConstraints()).toEqual(["B holds"]);
  });

  test("a note pushed by plain git is placed by its code", () => {
    const origin = remote();
    const author = Member.early(origin, { init: false });
    author.annotated("a", 1, "A holds");
    author.git("push", "-q", "origin", "main:topic", NOTES);
    squashOnForge(origin, "topic");
    const fresh = Member.of(origin);
    expect(fresh.json("repair").reattached).toMatchObject([{ onto: fresh.head(), matched_by: "unit" }]);
  });
});

test("a revert that only brings the annotated code back does not get its note", () => {
  const repo = Member.alone({ init: false });
  repo.annotated("a", 1, "A holds");
  repo.git("reset", "-q", "--hard", "HEAD~");
  const landed = repo.commit("Land it", { "a.ts": fn("a", 1) });
  repo.change("a", 2);
  repo.git("revert", "--no-edit", "HEAD");
  repo.forgetUnreachable();
  expect(repo.json("repair").reattached).toMatchObject([{ onto: landed, matched_by: "unit" }]);
});

test("a commit that was rebased elsewhere, with a conflict, is known by its author and subject", () => {
  const repo = Member.alone({ init: false });
  const old = repo.annotated("a", 1, "A holds");
  repo.write({ "a.ts": fn("a", "resolved") });
  repo.git("commit", "-a", "--amend", "--no-edit");
  expect(repo.json("repair").reattached).toEqual([{ from: old, onto: repo.head(), matched_by: "authorship" }]);
  expect(repo.stored().provenance.operation).toBe("amend");
});

test("an abandoned branch's notes go nowhere, and are reported once no branch has them", () => {
  const repo = Member.alone({ init: false });
  repo.change("b", "on main");
  repo.git("checkout", "-q", "-b", "topic");
  const old = repo.annotated("a", "one way", "A holds");
  repo.note("b", "About code that the branch did not change", "--commit", old);
  repo.git("checkout", "-q", "main");
  const other = repo.change("a", "another way");
  expect(repo.json("repair")).toMatchObject({ reattached: [], unplaced: [] });
  expect(repo.ask("a")).not.toHaveProperty("warnings");

  repo.git("branch", "-D", "topic");
  expect(repo.json("repair")).toMatchObject({
    reattached: [],
    unplaced: [{ commit: old, regions: [{ anchor: "a" }, {}] }],
  });
  expect(repo.ask("c")).not.toHaveProperty("warnings");
  repo.forgetUnreachable();
  repo.json("repair", "--from", old.slice(0, 8), "--onto", other);
  expect(repo.inForce("a")).toEqual(["A holds"]);
});

test("--from and --onto go together and must exist", () => {
  const repo = Member.alone({ init: false });
  expect(repo.error(["repair", "--from", "HEAD"])).toMatchObject({ status: 2, code: "usage" });
  expect(repo.error(["repair", "--from", "abcdef12", "--onto", "HEAD"]).code).toBe("unknown_revision");
});
