import { describe, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { check, edit } from "./support.ts";

const source = (body, other = 0) => ({
  "a.ts": `export function digest(x) {\n  return ${body};\n}\nexport function other() {\n  return ${other};\n}\n`,
});
const priorOf = (repo) => check(repo).units[0].prior.map(({ kind, subject }) => `${kind}: ${subject}`);

test("earlier reverts and fixes of the changed lines are listed, newest first, and are no finding", () => {
  const repo = Sandbox.repo(source("x"));
  repo.commit("fix(hash): handle null\n\nIt crashed on an empty body.", source("x ?? 0"));
  repo.commit("Fix the other one", source("x ?? 0", 1));
  repo.commit("Add a prefix", source("1 + (x ?? 0)", 1));
  repo.commit("Hash in chunks", source("chunks(x)", 1));
  repo.git("revert", "--no-edit", "HEAD");
  repo.commit("Fix lint", source("2 + (x ?? 0)", 1));
  repo.write(source("stream(x)", 1));
  expect(priorOf(repo)).toEqual(['revert: Revert "Hash in chunks"', "fix: fix(hash): handle null"]);
  const { status, findings, units } = check(repo, "--fail-on", "callers");
  expect(units[0].prior[1].body).toBe("It crashed on an empty body.");
  expect(findings).toEqual([]);
  expect(status).toBe(0);
});

test("a revert that does not say so is known by its code, and so is doing the same again", () => {
  const repo = Sandbox.repo(source("x"));
  repo.commit("Hash in chunks", source("chunks(x)"));
  repo.commit("Simplify", source("(x)"));
  repo.write(source("chunks( x )"));
  expect(priorOf(repo)).toEqual(["revert: Simplify"]);
  expect(check(repo).findings[0].text).toMatch(/^digest goes back to the code that \w+ \(.*\) reverted: Simplify$/);
});

test("the same change on two branches is no revert", () => {
  const repo = Sandbox.repo(source("x"));
  repo.git("branch", "stable");
  repo.commit("Double", source("2 * x"));
  repo.commit("Triple", source("3 * x"));
  repo.git("switch", "-q", "stable");
  repo.commit("Double here too", source("2 * x"));
  repo.git("switch", "-q", "main");
  repo.git("merge", "-q", "--no-commit", "-s", "ours", "stable");
  repo.commit("Merge", source("6 * x"));
  repo.write(source("7 * x"));
  expect(priorOf(repo)).toEqual([]);
});

describe("a file's history", () => {
  test("goes on through a revert of an old deletion, and ends at any other late addition", () => {
    const repo = Sandbox.repo(source("x"));
    repo.commit("fix: handle null", source("x ?? 0"));
    repo.git("rm", "-q", "a.ts");
    repo.commit("Drop it");
    repo.env.GIT_COMMITTER_DATE = "2040-01-01T00:00:00Z";
    repo.git("revert", "--no-edit", "HEAD");
    repo.write(source("stream(x)"));
    expect(priorOf(repo)).toContain("fix: fix: handle null");

    repo.git("rm", "-qf", "a.ts");
    repo.commit("Drop it for good");
    repo.env.GIT_COMMITTER_DATE = "2041-01-01T00:00:00Z";
    repo.commit("Start again", source("x ?? 0"));
    repo.write(source("stream(x)"));
    expect(priorOf(repo)).toEqual([]);
  });

  test("ends at its addition when an older file is changed too", () => {
    const repo = Sandbox.repo({ ...source("x"), "b.ts": "export const size = 1;\n" });
    repo.commit("fix: handle null", source("x ?? 0"));
    repo.commit("Drop it", { "a.ts": null });
    repo.env.GIT_COMMITTER_DATE = "2040-01-01T00:00:00Z";
    repo.commit("Start again", source("x ?? 0"));
    repo.write({ ...source("stream(x)"), "b.ts": "export const size = 2;\n" });
    expect(check(repo).units.map(({ prior }) => prior)).toEqual([[], []]);
  });

  test("goes on when the file is split in two commits", () => {
    const repo = Sandbox.repo(source("x"));
    repo.commit("fix: handle null", source("x ?? 0"));
    repo.git("mv", "a.ts", "base.ts");
    repo.commit("Move");
    repo.commit("Split", { ...source("x ?? 0"), "base.ts": "export const size = 1;\n" });
    repo.write(source("stream(x)"));
    expect(priorOf(repo)).toContain("fix: fix: handle null");
  });

  test("goes through a rename there and back", () => {
    const repo = Sandbox.repo(source("x"));
    repo.commit("fix: handle null", source("x ?? 0"));
    repo.git("mv", "a.ts", "b.ts");
    repo.commit("Move");
    repo.git("mv", "b.ts", "a.ts");
    repo.commit("Move back");
    repo.write(source("stream(x)"));
    expect(priorOf(repo)).toEqual(["fix: fix: handle null"]);
  });

  test("has the commits of a long branch when all dates are equal", () => {
    const repo = Sandbox.repo();
    repo.env.GIT_COMMITTER_DATE = "2024-01-01T00:00:00Z";
    repo.commit("Start", source("x"));
    repo.git("switch", "-qc", "long");
    repo.commit("fix: handle null", source("x ?? 0"));
    for (const step of [1, 2, 3, 4]) repo.commit("Elsewhere", { "b.txt": `${step}` });
    repo.git("switch", "-q", "main");
    repo.commit("Count from one", source("x", 1));
    repo.git("merge", "-q", "--no-edit", "long");
    repo.write(source("stream(x)", 1));
    expect(priorOf(repo)).toEqual(["fix: fix: handle null"]);
  });
});

describe("taking a fix or a revert back", () => {
  const GUARD = "  if (socket.closed) return undefined;\n";
  const POOL = `export function acquire(pool, limit) {
  const socket = pool.idle.shift();
  pool.busy.add(socket);
  for (let turn = 0; turn <= limit; turn++) pool.poll();
  log("acquired", socket.id);
  const started = now();
  socket.touch(started);
  pool.stats.count += 1;
  pool.stats.last = started;
  const timeout = pool.timeout;
  return socket;
}

export function drain(pool, limit) {
  for (let turn = 0; turn < limit; turn++) pool.poll();
  pool.idle.length = 0;
}
`;
  const repo = Sandbox.repo({ "pool.ts": POOL });
  const change = (from, to) => edit(repo, "pool.ts", from, to);
  const commit = (message, from, to) => {
    change(from, to);
    return repo.commit(message);
  };
  const guard = commit("fix: skip closed sockets", "  pool.busy.add", `${GUARD}  pool.busy.add`);
  const bound = commit("Fix one poll too many", "turn <= limit", "turn < limit");
  commit("Let the caller wait longer", "pool.timeout;", "pool.timeout * backoff(limit);");
  repo.git("revert", "--no-edit", "HEAD");
  const revert = repo.git("rev-parse", "HEAD");
  const squash = commit(
    `Count twice (#7)\n\n* Try it\n\n* Revert "Try it"\n\nThis reverts commit ${guard}.\n\n* Count`,
    "count += 1",
    "count += 2",
  );
  commit(
    "Trace the pool",
    "  const socket = pool.idle.shift();\n",
    "  trace(pool);\n  const socket = pool.idle.pop();\n",
  );
  commit("Mark it busy first", "  pool.busy.add(socket);", "  socket.busy = true;\n  pool.busy.add(socket);");
  repo.git("mv", "pool.ts", "old.ts");
  repo.commit("Move it");
  repo.git("mv", "old.ts", "pool.ts");
  repo.commit("Move it back");

  const undoneBy = (...edits) => {
    repo.git("checkout", "-q", ".");
    for (const [from, to] of edits) change(from, to);
    return check(repo).findings.map((finding) => finding.commit);
  };

  test("a fix is named after later edits around it, and after its file was renamed", () => {
    expect(undoneBy([GUARD, ""])).toEqual([guard]);
    expect(check(repo).findings[0].text).toMatch(/^acquire undoes the fix \w+ \(.*\): fix: skip closed sockets$/);
  });

  test("a fix of one character is named, but not for the same edit in another function", () => {
    expect(undoneBy(["< limit; turn++) pool.poll();\n  log", "<= limit; turn++) pool.poll();\n  log"])).toEqual([
      bound,
    ]);
    expect(undoneBy(["< limit; turn++) pool.poll();\n  pool", "<= limit; turn++) pool.poll();\n  pool"])).toEqual([]);
  });

  test("what a revert took out is named though it comes back in another layout", () => {
    expect(undoneBy(["pool.timeout;", "pool.timeout*backoff( limit ); // again"])).toEqual([revert]);
  });

  test("moving, extending or replacing a fix, or deleting its function, is no finding", () => {
    expect(undoneBy([GUARD, ""], ["  return socket;", `${GUARD}  return socket;`])).toEqual([]);
    expect(undoneBy(["socket.closed", "socket.closed || socket.stale"])).toEqual([]);
    expect(undoneBy([GUARD, "  assertOpen(socket);\n"])).toEqual([]);
    expect(undoneBy([/export function acquire.*?\n}\n/s.exec(repo.git("show", "HEAD:pool.ts"))[0], ""])).toEqual([]);
  });

  test("a one-line edit in a function that had a revert elsewhere is no finding", () => {
    expect(undoneBy(['"acquired"', '"took"'])).toEqual([]);
    expect(check(repo).units[0].prior.map(({ commit }) => commit)).not.toContain(revert);
  });

  test("a squash that quotes a revert in one of its bullets is no revert", () => {
    expect(undoneBy(["count += 2", "count += 1"])).toEqual([]);
    expect(check(repo).units[0].prior.map(({ commit }) => commit)).not.toContain(squash);
  });
});

test("undoing most of a fix is a finding, and undoing a small part is none", () => {
  const steps = ["lock(queue);", "flush(queue, disk);", "verify(disk, checksum);", "unlock(queue);"];
  const save = (kept) => ({
    "a.c": `void save(void) {\n  open_all();\n${kept.map((step) => `  ${step}\n`).join("")}  close_all();\n}\n`,
  });
  const repo = Sandbox.repo(save([]));
  repo.commit("Fix lost writes", save(steps));
  repo.write(save(steps.slice(3)));
  expect(check(repo).findings).toMatchObject([{ text: expect.stringContaining("undoes much of the fix") }]);
  repo.write(save(steps.slice(0, 3)));
  expect(check(repo).findings).toEqual([]);
});

test("a file that a revert deleted, a reordering and a setting can each be taken back", () => {
  const ordered = (first, second) =>
    `def stop(server):\n    server.${first}()\n    server.${second}()\n    return True\n`;
  const repo = Sandbox.repo({ "stop.py": ordered("close", "drain"), "app.yaml": "name: app\npool: 8\n" });
  const cache = { "cache.py": "def cached(key):\n    return STORE[key]\n" };
  repo.commit("Add a cache", cache);
  repo.git("revert", "--no-edit", "HEAD");
  const commits = [
    repo.git("rev-parse", "HEAD"),
    repo.commit("Fix lost requests", { "stop.py": ordered("drain", "close") }),
    repo.commit("Fix exhausted connections", { "app.yaml": "name: app\npool: 4\n" }),
  ];
  repo.write({ ...cache, "stop.py": ordered("close", "drain"), "app.yaml": "name: app\npool: 8\n" });
  expect(
    check(repo)
      .findings.map(({ commit }) => commit)
      .sort(),
  ).toEqual(commits.sort());
  repo.write({ ".gitattributes": "*.py linguist-generated\n*.yaml linguist-vendored\n" });
  expect(check(repo).findings).toEqual([]);
});

test.each(["fix mypy finding", "fix type hint for endpoint", "fix(types): return a name"])(
  "undoing %p is a finding, although it changed no behaviour",
  (subject) => {
    const app = (type) => ({ "app.py": `def endpoint(rule) -> ${type}:\n    return rule.endpoint\n` });
    const repo = Sandbox.repo(app("Any"));
    const commit = repo.commit(subject, app("Name"));
    repo.write(app("Any"));
    expect(check(repo).findings).toMatchObject([{ kind: "prior", commit }]);
  },
);

test("dropping the `type: ignore` of a fix is a finding only if no other change may explain it", () => {
  const app = (comment) => ({ "app.py": `def endpoint(rule):\n    return rule.endpoint${comment}\n` });
  const repo = Sandbox.repo({ ...app(""), "requirements.txt": "mypy==1.0\n" });
  const commit = repo.commit("Fix the failing build", app("  # type: ignore[no-any-return]"));
  repo.write(app(""));
  expect(check(repo).findings).toMatchObject([{ commit }]);
  repo.write({ "requirements.txt": "mypy==1.1\n" });
  expect(check(repo).findings).toEqual([]);
});
