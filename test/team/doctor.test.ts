import { describe, expect, test } from "bun:test";
import { chmodSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { BINARY, Sandbox, scratchDir } from "../support/sandbox.ts";
import { husky, lefthook, Member, NOTES, remote } from "./support.ts";

const OF_THE_MACHINE = ["man", "ollama"];
const SCRIPT = ".git/ultragit-hooks/run";

function examine(repo) {
  const { status, stdout } = repo.run(["doctor"], { env: { MANPATH: repo.home } });
  const { healthy, checks } = JSON.parse(stdout);
  expect(status).toBe(healthy ? 0 : 1);
  return checks.filter((check) => check.status !== "ok" && !OF_THE_MACHINE.includes(check.name));
}

function rewriteScript(repo, from, to) {
  repo.write({ [SCRIPT]: repo.read(SCRIPT).replace(from, to) });
}

/** Each breaks a sound clone, and may return another to examine in its place. */
const BREAKAGES: Record<string, [name: string, status: string, (repo: Member, origin: Member) => unknown]> = {
  "init was never run": ["hooks", "failure", (_, origin) => Member.of(origin, { init: false })],
  "a hook was deleted": ["hooks", "failure", (repo) => repo.write({ ".git/hooks/post-rewrite": null })],
  "a hook was overwritten": [
    "hooks",
    "failure",
    (repo) => repo.write({ ".git/hooks/pre-push": "#!/usr/bin/env python3\n" }),
  ],
  "a hook is not executable": ["hooks", "failure", (repo) => chmodSync(repo.path(".git/hooks/post-commit"), 0o644)],
  "the script was deleted": ["hooks", "failure", (repo) => rmSync(repo.path(SCRIPT))],
  "the binary is gone": ["hooks", "failure", (repo) => rewriteScript(repo, /^binary=.*/m, "binary=/gone/ultragit")],
  "the script is another version's": ["hooks", "warning", (repo) => rewriteScript(repo, "set +eu", "set +e")],
  "Husky took over": ["hooks", "failure", husky],
  "lefthook took over": [
    "hooks",
    "failure",
    (repo) => {
      repo.write({ "lefthook.yml": "post-commit:\n  commands:\n    x:\n      run: 'true'\n" });
      lefthook(repo);
    },
  ],
  "a shared folder took over": ["hooks", "failure", (repo) => repo.git("config", "core.hooksPath", scratchDir())],
  "a fetch would discard notes": [
    "refspecs",
    "failure",
    (repo) => repo.git("config", "--add", "remote.origin.fetch", "+refs/notes/*:refs/notes/*"),
  ],
  "a push would send only notes": ["refspecs", "failure", (repo) => repo.git("config", "remote.origin.push", NOTES)],
  "a fetch brings no notes": [
    "refspecs",
    "warning",
    (repo) => repo.git("config", "--unset", "remote.origin.fetch", "ultragit"),
  ],
  "notes are unpushed": ["sync", "warning", (repo) => repo.note("a", "Unpushed")],
  "notes are unfetched": [
    "sync",
    "failure",
    (_, origin) => origin.git("notes", "--ref", NOTES, "add", "-m", '{"regions":[]}'),
  ],
  "a note cannot be read": [
    "notes",
    "failure",
    (repo) => {
      repo.git("notes", "--ref", NOTES, "add", "-m", "{ broken");
      repo.env.GIT_EDITOR = `echo '{"regions":[]}' >`;
    },
  ],
  "a note is orphaned": [
    "notes",
    "warning",
    (repo) => {
      repo.annotated("a", 1, "A holds");
      repo.exec(["git", "commit", "--amend", "-m", "Reworded"], { env: { ULTRAGIT_HOOKS: "0" } });
    },
  ],
  "a lock was left": [
    "notes",
    "warning",
    (repo) => {
      mkdirSync(dirname(repo.notesLock()), { recursive: true });
      repo.exec(["touch", "-t", "202001010000", repo.notesLock()]);
    },
  ],
  "the index is corrupt": [
    "indexes",
    "warning",
    (repo) => {
      repo.note("a", "A holds");
      repo.git("update-ref", `${NOTES}-deps`, "HEAD");
    },
  ],
  "the clone is shallow": [
    "clone",
    "warning",
    (repo, origin) => {
      repo.change("a", 1);
      repo.git("push", "-q");
      return Member.of(origin, { flags: ["--depth=1"] });
    },
  ],
};

describe("doctor finds it, and its advice mends it, when", () => {
  test.each(Object.keys(BREAKAGES))("%s", (breakage) => {
    const [name, status, breakIt] = BREAKAGES[breakage];
    const origin = remote();
    const sound = Member.early(origin);
    const result = breakIt(sound, origin);
    const repo = result instanceof Member ? result : sound;
    let problems = examine(repo);
    expect(problems).toContainEqual(expect.objectContaining({ name, status }));
    // Mending a note leaves one to push, which takes a second round.
    for (let round = 0; round < 2 && problems.length > 0; round++) {
      for (const { fix } of problems) {
        const env = { PATH: `${dirname(BINARY)}:${repo.env.PATH}` };
        expect(repo.exec(["sh", "-c", fix], { env })).toMatchObject({ status: 0 });
      }
      problems = examine(repo);
    }
    expect(problems).toEqual([]);
  });
});

test("doctor warns if git is set to copy our notes itself", () => {
  const repo = Member.alone();
  const warnsOf = (pattern) => {
    repo.git("config", "--add", "notes.rewriteRef", pattern);
    return examine(repo).some(({ message }) => message.includes("notes.rewriteRef"));
  };
  expect(["refs/notes/commits", "refs/notes/*", "refs/notes/other"].map(warnsOf)).toEqual([false, true, true]);
});

test("doctor finds nothing wrong with a sound clone", () => {
  expect(examine(Member.early(remote()))).toEqual([]);
});

test("doctor tells that a worktree lacks Husky's stubs", () => {
  const repo = Member.alone({ init: false });
  husky(repo);
  repo.json("init");
  repo.commit("Share the hooks");
  const linked = new Member(join(scratchDir(), "linked"));
  repo.git("worktree", "add", "-q", linked.dir);
  const hookProblems = () => examine(linked).filter(({ name }) => name === "hooks");
  expect(hookProblems()).toMatchObject([{ status: "failure", fix: "npx husky && ultragit init" }]);
  husky(linked);
  expect(hookProblems()).toEqual([]);
});

test("a remote out of reach, or no repository at all, is only a warning", () => {
  const repo = Member.early(remote());
  repo.git("remote", "set-url", "origin", repo.path("missing"));
  expect(examine(repo)).toMatchObject([{ name: "sync", status: "warning" }]);
  expect(examine(new Sandbox())).toMatchObject([{ name: "repository", status: "warning" }]);
});

test("missing man pages and a missing Ollama are warnings, each with its fix", () => {
  const { status, stdout } = new Sandbox().run(["doctor"], { env: { MANPATH: scratchDir() } });
  const checks = JSON.parse(stdout).checks.filter(({ name }) => OF_THE_MACHINE.includes(name));
  expect(checks).toMatchObject(OF_THE_MACHINE.map((name) => ({ name, status: "warning", fix: expect.any(String) })));
  expect(status).toBe(0);
});
