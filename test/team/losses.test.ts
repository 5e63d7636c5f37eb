// What other programs do to the notes ref, its lock and a push.
import { describe, expect, test } from "bun:test";
import { existsSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { isDryRunPush } from "../../src/commands/hook/dry-run.ts";
import { constraintId } from "../../src/notes/corrections.ts";
import { BINARY, scratchDir } from "../support/sandbox.ts";
import { Member, NOTES, remote } from "./support.ts";

const prune = (clone) => clone.git("notes", "--ref", NOTES, "prune");
/** As release 0.1.0 does, which pushes whatever the notes ref holds. */
const pushAsIs = (clone) => clone.git("push", "-q", "--no-verify", "origin", NOTES);

describe("a sync restores", () => {
  function unpushed() {
    const origin = remote();
    const [author, other] = [0, 1].map(() => Member.early(origin, { init: false }));
    const commit = author.annotated("a", 1, "A holds");
    for (const member of [author, other]) member.json("sync");
    return { origin, author, other, commit };
  }

  test("a note that a teammate pruned and pushed, and sends it back", () => {
    const { origin, author, other, commit } = unpushed();
    prune(other);
    pushAsIs(other);
    expect(origin.stored(commit)).toBeUndefined();
    expect(author.json("sync").warnings).toEqual([expect.stringContaining("restored 1 note")]);
    expect([author.storedConstraints(), origin.storedConstraints(commit)]).toEqual([["A holds"], ["A holds"]]);
  });

  test("it also in a clone that never had it", () => {
    const { origin, other, commit } = unpushed();
    prune(other);
    pushAsIs(other);
    expect(Member.of(origin).storedConstraints(commit)).toEqual(["A holds"]);
  });

  test("what a shallow clone pruned, before it pushes", () => {
    const { origin, author, commit } = unpushed();
    author.change("b", 1);
    author.git("push", "-q");
    const shallow = Member.of(origin, { flags: ["--depth=1"] });
    prune(shallow);
    shallow.annotated("c", 1, "C holds");
    shallow.git("push", "-q");
    expect([origin.storedConstraints(commit), origin.storedConstraints()]).toEqual([["A holds"], ["C holds"]]);
  });

  test("the regions and corrections of a note that was overwritten, but not what --replace dropped", () => {
    const { author, other } = unpushed();
    author.git("push", "-q");
    other.git("pull", "-q");
    const first = other.git("notes", "--ref", NOTES, "list", "HEAD");
    author.note("a", "Second");
    author.json("correct", "a.ts", "a", "--retire", constraintId("A holds"), "--reason", "No longer");
    for (const member of [author, other]) member.json("sync");
    other.git("notes", "--ref", NOTES, "add", "-f", "-C", first);
    pushAsIs(other);
    author.json("sync");
    expect(author.inForce("a")).toEqual(["Second"]);
    other.json("sync");
    other.note("a", "Instead", "--replace");
    for (const member of [other, author]) expect(member.json("sync")).not.toHaveProperty("warnings");
    expect(author.storedConstraints()).toEqual(["Instead"]);
  });

  test("no note that was removed by hand from a commit that no branch has", () => {
    const { origin, author, other, commit } = unpushed();
    author.git("reset", "--hard", "HEAD~");
    author.git("notes", "--ref", NOTES, "remove", commit);
    for (const member of [author, other]) member.json("sync");
    expect([origin, author, other].map((each) => each.stored(commit))).toEqual([undefined, undefined, undefined]);
  });
});

test.each(["none", "some"])(
  "after a mirror push from a clone with %s of the notes, the next push restores them",
  (has) => {
    const origin = remote();
    const [author, other] = [Member.early(origin), Member.early(origin, { init: false })];
    if (has === "some") other.note("b", "B holds");
    author.note("a", "A holds");
    author.git("push", "-q");
    other.git("push", "-q", "--mirror");
    expect(origin.storedConstraints()).not.toContain("A holds");
    author.change("c", 1);
    author.git("push", "-q");
    expect(origin.storedConstraints("HEAD~")).toEqual(has === "some" ? ["A holds", "B holds"] : ["A holds"]);
  },
);

test("a clone with hooks keeps the notes that its own mirror push overwrites", () => {
  const origin = remote();
  const [author, other] = [Member.early(origin), Member.early(origin)];
  other.note("b", "B holds");
  author.note("a", "A holds");
  author.git("push", "-q");
  other.git("push", "-q", "--mirror");
  other.git("push", "-q");
  expect(origin.storedConstraints()).toEqual(["A holds", "B holds"]);
});

describe("a lock", () => {
  /** Starts git, and returns once its hook has begun to hold the transaction open. */
  async function holdLock(repo, seconds, ...args) {
    const hook = `[ "$1" != prepared ] || [ -z "$HOLD" ] || { : >.git/held; sleep "$HOLD"; }`;
    repo.executable(".git/hooks/reference-transaction", `#!/bin/sh\n${hook}\n`);
    const child = Bun.spawn(["git", ...args], { cwd: repo.dir, env: { ...repo.env, HOLD: String(seconds) } });
    while (!existsSync(repo.path(".git/held")) && child.exitCode === null) await Bun.sleep(20);
    return child;
  }

  test("that a live writer holds for 5 s is waited for, and both notes are stored", async () => {
    const repo = Member.alone({ init: false });
    const older = repo.head();
    repo.change("a", 1);
    const writer = await holdLock(repo, 5, "notes", "--ref", NOTES, "add", "-m", '{"regions":[]}', older);
    repo.note("a", "A holds");
    expect([await writer.exited, repo.stored(older), repo.storedConstraints()]).toEqual([
      0,
      { regions: [] },
      ["A holds"],
    ]);
  });

  test("on another ref, which with reftable locks them all, only delays a write", async () => {
    const repo = Member.alone({ init: false });
    const writer = await holdLock(repo, 2, "branch", "other");
    repo.note("a", "A holds");
    expect([await writer.exited, repo.storedConstraints()]).toEqual([0, ["A holds"]]);
  });

  test("of unknown origin stays, and the error says how to remove it", () => {
    const repo = Member.alone({ init: false });
    repo.note("a", "First");
    const lock = repo.notesLock();
    repo.exec(["touch", lock]);
    const written = new Date(Date.now() - 20_000);
    utimesSync(lock, written, written);
    const { status, code, hint } = repo.error(["annotate", "a.ts", "a", "--constraint", "Second"]);
    expect([status, code, existsSync(lock), repo.inForce("a")]).toEqual([1, "notes_busy", true, ["First"]]);
    repo.exec(["sh", "-c", hint.split("`")[1]]);
    repo.note("a", "Second");
  });

  // Reftable's lock is empty, so nothing shows whose it is.
  test.skipIf(process.env.GIT_DEFAULT_REF_FORMAT === "reftable")("that our own killed git left is removed", () => {
    const repo = Member.alone({ init: false });
    const hook = `[ "$1" != prepared ] || [ -z "$FATAL" ] || ! grep -q ${NOTES} || kill -9 $PPID`;
    repo.executable(".git/hooks/reference-transaction", `#!/bin/sh\n${hook}\n`);
    expect(repo.error(["annotate", "a.ts", "--intent", "Why"], { env: { FATAL: "1" } }).code).toBe("git_failed");
    expect(existsSync(repo.notesLock())).toBe(false);
  });

  test("is released when our whole process group is killed", () => {
    const repo = Member.alone({ init: false });
    const hook = `[ "$1" != prepared ] || [ -z "$GROUP" ] || ! grep -q ${NOTES} || kill -9 "-$GROUP"`;
    repo.executable(".git/hooks/reference-transaction", `#!/bin/sh\n${hook}\n`);
    // `timeout` leads a process group of its own.
    const script = 'GROUP=$PPID exec "$0" annotate a.ts a --constraint Killed';
    expect(repo.exec(["timeout", "100", "sh", "-c", script, BINARY]).status).not.toBe(0);
    repo.note("a", "After");
    expect(repo.storedConstraints()).toEqual(["After", "Killed"]);
  });
});

describe("a dry run", () => {
  test.each([
    ["git push --dr", true],
    ["/usr/bin/git -C push -c a=b push -fn origin", true],
    ["git-push origin --dry-run", true],
    ["git push --dry-run --no-dry", false],
    ["git push --no-verify -o -n --push-option --dry-run -onow -- -n", false],
    ["git commit -m push -n", undefined],
    ["sh -c git push -n", undefined],
  ])("is read from `%s` as %p", (line, expected) => expect(isDryRunPush(line.split(" "))).toBe(expected));

  test("publishes no note, however it is spelled, and with no ps", () => {
    const origin = remote();
    const author = Member.early(origin);
    author.annotated("a", 1, "A holds");
    const tools = scratchDir();
    for (const name of ["git", "cat", "sh"]) symlinkSync(Bun.which(name), join(tools, name));
    author.env.PATH = tools;
    author.git("config", "alias.try", "push -n");
    for (const command of ["push --dry-run", "push --dry", "try"]) author.git(...command.split(" "));
    expect(origin.git("for-each-ref", NOTES)).toBe("");
    author.git("push");
    expect(origin.storedConstraints()).toEqual(["A holds"]);
    rmSync(tools, { recursive: true });
  });

  test("is ruled out by the remote where the command line cannot be seen", async () => {
    const origin = remote();
    const author = Member.early(origin);
    const commit = author.annotated("a", 1, "A holds");
    const stdin = `refs/heads/main ${commit} refs/heads/main ${origin.head()}\n`;
    author.run(["hook", "pre-push", "origin"], { stdin, env: { ULTRAGIT_HOOK_WAIT: "1500" } });
    expect(origin.git("for-each-ref", NOTES)).toBe("");
    author.git("push", "-q", "--no-verify");
    while (!origin.stored()) await Bun.sleep(200);
    expect(origin.storedConstraints()).toEqual(["A holds"]);
  });
});
