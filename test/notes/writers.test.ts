import { expect, test } from "bun:test";
import { fn, storedNote } from "../support/notes.ts";
import { Sandbox } from "../support/sandbox.ts";

const WRITERS = 40;

async function annotateInParallel(repo, commitOf) {
  const runs = Array.from({ length: WRITERS }, (_, n) =>
    repo.start(["annotate", "a.ts", "f", "--intent", `${n}`, "--commit", commitOf(n)]),
  );
  const outcomes = await Promise.all(runs.map(({ done }) => done));
  expect(outcomes.filter(({ status }) => status !== 0)).toEqual([]);
}

const intentsOf = (repo) => repo.json("read", "a.ts", "--max-regions", "0").regions.map(({ intent }) => intent);

test("parallel writers on different commits all land", async () => {
  const repo = Sandbox.repo({ "a.ts": fn("f") });
  const commits = Array.from({ length: WRITERS }, (_, n) => repo.commit(`Commit ${n}`));
  await annotateInParallel(repo, (n) => commits[n]);
  expect(repo.git("notes", "--ref", "ultragit", "list").split("\n")).toHaveLength(WRITERS);
  expect(new Set(intentsOf(repo)).size).toBe(WRITERS);
});

test("parallel writers on one commit all land, even when they cannot take turns", async () => {
  const repo = Sandbox.repo({ "a.ts": fn("f") });
  repo.write({ ".git/ultragit": "a file where the folder should be" });
  await annotateInParallel(repo, () => "HEAD");
  expect(storedNote(repo, "HEAD").regions).toHaveLength(WRITERS);
  expect(new Set(intentsOf(repo)).size).toBe(WRITERS);
});

test("a writer killed at any of its git calls leaves the notes whole and the next write possible", async () => {
  const repo = Sandbox.repo({ "a.ts": fn("f") + fn("g") });
  const git = Bun.which("git");
  const counter = repo.path(".git/calls");
  // Stands in for git, and kills the writer that started it once it has been called often enough.
  repo.write({
    ".git/bin/git": `#!/bin/sh\necho >> '${counter}'\n[ "$(wc -l < '${counter}')" -ge "$FATAL_CALL" ] && kill -9 $PPID && exit 1\nexec '${git}' "$@"\n`,
  });
  repo.exec(["chmod", "+x", ".git/bin/git"]);
  const annotate = (intent) => ["annotate", "a.ts", "f", "--intent", intent, "--depends-on", `a.ts:g=${intent}`];

  let kills = 0;
  for (let survived = false; !survived; kills++) {
    repo.write({ ".git/calls": "" });
    const env = { PATH: `${repo.path(".git/bin")}:${process.env.PATH}`, FATAL_CALL: `${kills + 1}` };
    survived = (await repo.start(annotate(`killed ${kills}`), { env }).done).status === 0;
    repo.json(...annotate(`after ${kills}`));
    const deps = (...flags) => repo.json("deps", "a.ts", "g", "--no-callers", ...flags);
    expect(deps()).toMatchObject({
      dependents: deps("--no-index").dependents,
      stats: { scan_method: "reverse_index" },
    });
  }
  expect(kills).toBeGreaterThan(5);
  expect(intentsOf(repo).filter((intent) => intent.startsWith("after"))).toHaveLength(kills);
  repo.git("fsck", "--strict");
});

test("a lock on either ref from before the machine started is cleared", () => {
  const repo = Sandbox.repo({ "a.ts": fn("f") });
  repo.json("annotate", "a.ts", "--intent", "First");
  const locks = [".git/refs/notes/ultragit.lock", ".git/refs/notes/ultragit-deps.lock"];
  repo.exec(["touch", "-t", "202001010000", ...locks]);
  repo.json("annotate", "a.ts", "--intent", "Second");
  expect(intentsOf(repo)).toEqual(["Second", "First"]);
  expect(repo.json("index", "status").indexes[0].state).toBe("current");
});

test("a note can be written where git knows no user, and after plain git has changed the fan-out", () => {
  const repo = Sandbox.repo({ "a.ts": fn("f") });
  const env = {
    GIT_AUTHOR_NAME: undefined,
    GIT_AUTHOR_EMAIL: undefined,
    GIT_COMMITTER_NAME: undefined,
    GIT_COMMITTER_EMAIL: undefined,
  };
  expect(repo.run(["annotate", "a.ts", "--intent", "First"], { env }).status).toBe(0);
  repo.git("notes", "--ref", "ultragit", "copy", "HEAD^", repo.commit("Next"));
  repo.json("annotate", "a.ts", "--intent", "Second");
  expect(storedNote(repo, "HEAD^").regions).toHaveLength(2);
  expect(intentsOf(repo)).toEqual(["Second", "First"]);
});
