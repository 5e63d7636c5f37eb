import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { FileLog } from "../../src/git/file-log.ts";
import { findLandmark, findUnchanged, passDelta } from "../../src/lineage/statements/unchanged.ts";
import { writeHistoryIndex } from "../../src/lineage/stored/build.ts";
import { applyDelta, makeDelta } from "../../src/lineage/stored/delta.ts";
import { openFileLog } from "../../src/lineage/stored/index.ts";
import { Sandbox, scratchDir } from "../support/sandbox.ts";

const INDEX = ".git/ultragit/history.sqlite";
const PATHS = ["a.c", "b.c", "lib/c.c", "lib/d.c"];

function dice(seed: number) {
  let throws = 0;
  return (sides: number) => Number(Bun.hash(`${seed} ${throws++}`) % BigInt(sides));
}

type Tree = Map<string, { lines: string[]; mode: string }>;

const fileOf = (lines: string[]) =>
  `int run(int total) {\n${lines.map((line) => `\t${line}\n`).join("")}\treturn 0;\n}\n`;

/** Imports commits that edit, restore, move, rename, delete and merge in every way. Returns them, oldest first. */
function growHistory(repo: Sandbox, seed: number, count: number): string[] {
  const roll = dice(seed);
  const newLine = () =>
    roll(5) === 0 ? "total++;" : `total = step${roll(999)}(total, limit${roll(999)}) + ${roll(999)} * size${roll(99)};`;
  const newFile = () => ({ lines: Array.from({ length: 8 }, newLine), mode: "100644" });
  const trees: Tree[] = [];
  const deleted: string[] = [];
  let stream = "";
  for (let index = 0; index < count; index++) {
    const recent = () => Math.max(index - 1 - roll(4), 0);
    const others = Array.from({ length: [0, 0, 0, 1, 1, 2][roll(6)] }, recent);
    const parents = index === 0 ? [] : [...new Set([recent(), ...others])];
    const tree: Tree = structuredClone(trees[parents[0]] ?? new Map(PATHS.slice(1).map((path) => [path, newFile()])));
    for (const path of parents.length > 1 ? PATHS : []) {
      const theirs = trees[parents[roll(parents.length)]].get(path);
      if (theirs) tree.set(path, structuredClone(theirs));
      else if (roll(2)) tree.delete(path);
    }
    for (let edits = parents.length > 1 ? roll(2) : 1 + roll(2); edits > 0; edits--) {
      const [path, other, action] = [PATHS[roll(4)], PATHS[roll(4)], roll(16)];
      const file = tree.getOrInsertComputed(path, newFile);
      const at = roll(file.lines.length + 1);
      if (action < 3 && !tree.has(other) && tree.delete(path)) tree.set(other, file);
      else if (action === 3 && tree.size > 2) tree.delete(path);
      else if (action === 4) file.mode = file.mode === "100644" ? "100755" : "100644";
      else if (action < 7) (tree.get(other)?.lines ?? deleted).push(...file.lines.splice(at, 1));
      else if (action < 9) deleted.push(...file.lines.splice(at, 1));
      else if (action < 12) file.lines.splice(at, 0, deleted.pop() ?? newLine());
      else file.lines[at] = file.lines[at]?.replace(/\+ \d+/, `+ ${roll(4)}`) ?? newLine();
    }
    trees.push(tree);
    const data = (text: string) => `data ${text.length}\n${text}\n`;
    stream += `commit refs/heads/main\nmark :${index + 1}\ncommitter T <t@example.com> ${1e9 + index * 60} +0000\n`;
    stream += data(`Change ${index}`);
    stream += parents.map((parent, place) => `${place === 0 ? "from" : "merge"} :${parent + 1}\n`).join("");
    stream += "deleteall\n";
    for (const [path, { lines, mode }] of tree) stream += `M ${mode} inline ${path}\n${data(fileOf(lines))}`;
    stream += `get-mark :${index + 1}\n`;
  }
  const { stdout, stderr } = repo.exec(["git", "fast-import", "--quiet"], { stdin: stream });
  expect(stderr).toBe("");
  repo.git("reset", "-q", "--hard");
  return stdout.trim().split("\n");
}

async function readLog(log: FileLog) {
  using _log = log;
  const revisions = new Set([await log.newest()]);
  for (const revision of revisions) for (const commit of revision?.previous ?? []) revisions.add(await log.at(commit));
  return [...revisions];
}

/** Runs `work`, and tells how often git was asked for a file's log meanwhile. */
async function countLogs(repo: Sandbox, work: () => unknown): Promise<number> {
  const trace = join(scratchDir(), "trace");
  repo.env.GIT_TRACE = trace;
  await work();
  repo.env.GIT_TRACE = undefined;
  return readFileSync(trace, "utf8").match(/built-in: git log .*--parents/g)?.length ?? 0;
}

/** The answers on some lines of every file, without the help of earlier ones. */
function askWhy(repo: Sandbox) {
  rmSync(repo.path(".git/ultragit/cache.sqlite"), { force: true });
  const files = repo.git("ls-files").split("\n");
  return files.flatMap((file) => [1, 2, 5].map((line) => repo.json("why", `${file}:${line}`, "--limit", "0")));
}

const stateOf = (repo: Sandbox) => repo.json("index", "status").indexes.find(({ name }) => name === "history").state;

test.each([1, 2, 3])(
  "the index gives git's log of any path from any commit, older or newer (seed %d)",
  async (seed) => {
    const repo = Sandbox.repo();
    const commits = growHistory(repo, seed, 50);
    const questions = commits.filter((_, index) => index % 3 === 1).flatMap((id) => PATHS.map((path) => [id, path]));
    const ask = async (open) => {
      using context = repo.context();
      const workspace = await context.workspace();
      return await Array.fromAsync(questions, ([commit, path]) => readLog(open(workspace, commit, path)));
    };
    const expected = await ask((workspace, commit, path) => new FileLog(workspace.repo, commit, path));
    expect(expected.flat().some((revision) => revision?.previous.length > 1)).toBe(true);
    for (const tip of [commits[25], commits[49]]) {
      {
        using context = repo.context();
        await writeHistoryIndex(await context.workspace(), tip);
      }
      expect(await countLogs(repo, async () => expect(await ask(openFileLog)).toEqual(expected))).toBe(0);
    }
  },
);

test.each([4, 5])("why answers the same with an index that is current, behind or ahead (seed %d)", async (seed) => {
  const repo = Sandbox.repo();
  const commits = growHistory(repo, seed, 90);
  const indexAt = (commit: string) => {
    repo.git("reset", "-q", "--hard", commit);
    repo.json("index", "build", "history");
    repo.git("reset", "-q", "--hard", commits[80]);
  };
  repo.git("reset", "-q", "--hard", commits[80]);
  let expected: { reasons: unknown[] }[] = [];
  expect(await countLogs(repo, () => (expected = askWhy(repo)))).toBeGreaterThan(0);
  expect(expected.some(({ reasons }) => reasons.length > 1)).toBe(true);
  for (const commit of [commits[55], commits[80], commits[89]]) {
    indexAt(commit);
    expect(await countLogs(repo, () => expect(askWhy(repo)).toEqual(expected))).toBe(0);
  }
});

test("code that another file lost is found with the index too, and git is not asked about a line that none had", () => {
  const [moved, own] = [
    "total = clamp(scale(total, factor), lowest_of(table, 3), highest_of(table, 7) - margin);",
    "total = widen(total, WIDTH_OF_TABLE);",
  ];
  const repo = Sandbox.repo({ "a.c": fileOf([]), "b.c": fileOf(["total--;"]) });
  repo.commit("Clamp", { "a.c": fileOf([moved]) });
  repo.commit("Drop", { "a.c": fileOf([]), "b.c": fileOf(["total++;"]) });
  repo.commit("Widen", { "b.c": fileOf(["total++;", own]) });
  repo.commit("Clamp again", { "b.c": fileOf(["total++;", own, moved]) });
  const ask = (line: number) => {
    rmSync(repo.path(".git/ultragit/cache.sqlite"), { force: true });
    repo.env.GIT_TRACE = join(scratchDir(), "trace");
    const { origin } = repo.json("why", `b.c:${line}`);
    return [origin.subject, /git diff-tree .*-S/.test(readFileSync(repo.env.GIT_TRACE, "utf8"))];
  };
  expect([ask(3), ask(4)]).toEqual([
    ["Widen", true],
    ["Clamp", true],
  ]);
  repo.json("index", "build", "history");
  expect([ask(3), ask(4)]).toEqual([
    ["Widen", false],
    ["Clamp", true],
  ]);
});

test("an index changes no answer after its commits are rewritten and pruned", () => {
  const repo = Sandbox.repo();
  growHistory(repo, 6, 30);
  repo.json("index", "build", "history");
  repo.git("reset", "-q", "--soft", "HEAD~3");
  repo.commit("Squash");
  const rewritten = askWhy(repo);
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("gc", "-q", "--prune=now");
  const pruned = askWhy(repo);
  expect(stateOf(repo)).toBe("behind");
  rmSync(repo.path(INDEX));
  expect([rewritten, pruned]).toEqual(Array(2).fill(askWhy(repo)));
});

test("the index of a shallow clone holds only until the clone is deepened", () => {
  const origin = Sandbox.repo();
  growHistory(origin, 7, 30);
  const repo = origin.clone("--depth", "4");
  const shallow = askWhy(repo);
  repo.json("index", "build", "history");
  expect(stateOf(repo)).toBe("current");
  expect(askWhy(repo)).toEqual(shallow);
  repo.git("fetch", "-q", "--unshallow");
  expect(stateOf(repo)).toBe("missing");
  expect(askWhy(repo)).toEqual(askWhy(origin));
});

test.each(["blob:none", "tree:0"])("index build fetches nothing into a partial clone with %s", (filter) => {
  const origin = Sandbox.repo();
  growHistory(origin, 8, 20);
  origin.git("config", "uploadpack.allowFilter", "true");
  const repo = origin.clone(`--filter=${filter}`);
  const [answers, objects] = [askWhy(repo), repo.git("count-objects", "-v")];
  repo.json("index", "build", "history");
  expect(stateOf(repo)).toBe(filter === "blob:none" ? "current" : "missing");
  expect(askWhy(repo)).toEqual(answers);
  expect(repo.git("count-objects", "-v")).toBe(objects);
});

test("a path that has been a directory is left to git", async () => {
  const repo = Sandbox.repo({ "tool/main.c": fileOf([]) });
  repo.git("rm", "-qr", "tool");
  repo.commit("Replace the folder", { tool: "first\nsecond\nthird\nfourth\nfifth\n" });
  const answers = askWhy(repo);
  repo.json("index", "build", "history");
  expect(await countLogs(repo, () => expect(askWhy(repo)).toEqual(answers))).toBeGreaterThan(0);
});

test("status tells what became of the index, damage changes no answer, and a build repairs it", async () => {
  const repo = Sandbox.repo();
  growHistory(repo, 9, 30);
  const answers = askWhy(repo);
  expect(stateOf(repo)).toBe("missing");
  expect(existsSync(repo.path(INDEX))).toBe(false);
  expect(repo.json("index", "build").indexes.at(-1)).toMatchObject({ name: "history", state: "current" });

  const db = new Database(repo.path(INDEX));
  db.run("UPDATE entries SET value = zeroblob(9) WHERE rowid % 3 = 0 AND key NOT LIKE '%summary%'");
  db.close();
  expect(stateOf(repo)).toBe("corrupt");
  expect(askWhy(repo)).toEqual(answers);
  expect(repo.json("index", "build", "history").indexes[0].state).toBe("current");

  repo.write({ [INDEX]: "not a database".repeat(99) });
  expect(askWhy(repo)).toEqual(answers);
  repo.write({ [INDEX]: "not a database".repeat(99) });
  expect(repo.json("index", "build", "history").indexes[0].state).toBe("current");
  repo.commit("More");
  expect(stateOf(repo)).toBe("behind");
});

test("a delta makes its text, and passes a range only to where a comparison of the texts finds it", () => {
  const roll = dice(10);
  const newLine = () => ["", "}", "é();", `call(${roll(9)});`, `${"long ".repeat(9)}${roll(30)}`][roll(5)];
  let passed = 0;
  for (let round = 0; round < 2000; round++) {
    const lines = Array.from({ length: 1 + roll(30) }, newLine);
    const edited = [...lines];
    for (let edits = roll(4); edits > 0; edits--) {
      const from = roll(lines.length);
      edited.splice(roll(lines.length), roll(3), ...(roll(2) ? lines.slice(from, from + roll(5)) : [newLine()]));
    }
    const [text, other] = [lines.join("\n"), edited.join("\n")];
    const delta = makeDelta(text, other);
    expect(applyDelta(text, delta)).toBe(other);
    for (const { 0: line, index: start } of text.matchAll(/.+/g)) {
      const range = { start, end: start + line.length };
      const landmark = findLandmark(text, range);
      const found = landmark && passDelta(delta, range, landmark);
      if (found === undefined) continue;
      passed++;
      expect(found).toBe(findUnchanged(text, other, range));
    }
  }
  expect(passed).toBeGreaterThan(1000);
});
