import { describe, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";

const pool = (limit, comment = "") => `export class Pool {
  idle = [];

  acquire(host) {
    const socket = connect(host);
${comment}    if (this.idle.length > ${limit}) this.idle.shift().close();
    this.idle.push(socket);
    return socket;
  }
}

function connect(host) {
  return { host, close() {} };
}
`;
const COMMENT = "    // We close it ourselves, because the broker drops the oldest socket without telling us.\n";

describe("why, for a line or a function", () => {
  const repo = Sandbox.repo({ "README.md": "# Pool\n" });
  const origin = repo.commit("Add a connection pool", { "src/net.ts": pool(99) });
  const fix = repo.commit(
    "Fix resets by closing idle sockets past the fourth (#212)\n\nThe broker keeps four sessions for each client and resets any other.\n\nSigned-off-by: Test <test@example.com>",
    { "src/net.ts": pool(3, COMMENT), "test/pool.test.ts": "test('closes idle sockets', () => {});\n" },
  );
  repo.commit("Move the pool", { "src/net.ts": null, "src/pool.ts": pool(3, COMMENT) });
  repo.commit("Use tabs", { "src/pool.ts": pool(3, COMMENT).replaceAll("  ", "\t") });

  test("gives the comment, the fix and the origin, with no notes and no warning", () => {
    const result = repo.json("why", "src/pool.ts:7");
    expect(result).toMatchObject({
      $schema: "ultragit-why/v1",
      kind: "lines",
      query: { file: "src/pool.ts", lines: { start: 7, end: 7 } },
      excerpt: { text: "if (this.idle.length > 3) this.idle.shift().close();", unit: "Pool::acquire" },
      notes: [],
      comments: [{ file: "src/pool.ts", line: 6, kind: "reason" }],
      origin: { commit: origin, file: "src/net.ts", line: 6 },
      reasons: [
        {
          commit: fix,
          kind: "fix",
          pr: { number: 212 },
          excerpt: "The broker keeps four sessions for each client and resets any other.",
          tests: ["test/pool.test.ts"],
        },
        { commit: origin, kind: "origin" },
      ],
    });
    expect(result.warnings).toBeUndefined();
  });

  test("prints them in a few lines", () => {
    const { stdout } = repo.run(["why", "src/pool.ts:7", "--format", "pretty"]);
    const labels = stdout.split("\n").flatMap((line) => /^[A-Z]\w+/.exec(line) ?? []);
    expect(labels).toEqual(["Comment", "Fix", "Origin"]);
    expect(stdout).toContain("(then src/net.ts:6)");
    expect(stdout).toContain("Tested by test/pool.test.ts");
  });

  test("takes a bare name, a limit and a commit", () => {
    expect(repo.json("why", "acquire", "-n", "1")).toMatchObject({
      kind: "unit",
      query: { anchor: "Pool::acquire" },
      reasons: { length: 1 },
    });
    expect(repo.json("why", "src/net.ts:6", "--rev", origin).reasons).toMatchObject([{ commit: origin }]);
  });

  test("quotes the asked line of a long statement", () => {
    const long = Sandbox.repo({
      "a.py": `total = add(\n${[1, 2, 3, 4, 5, 6, 7].map((n) => `    part${n},\n`).join("")})\n`,
    });
    expect(long.json("why", "a.py:7")).toMatchObject({
      query: { lines: { start: 1, end: 9 } },
      excerpt: { line: 4, text: "part3,\npart4,\npart5,\npart6," },
    });
  });

  test("says so if the code is not committed", () => {
    const copy = repo.clone();
    copy.write({ "src/new.ts": "export const fresh = 1;\n" });
    expect(copy.json("why", "src/new.ts:1")).toMatchObject({ origin: null, reasons: [] });
    expect(copy.run(["why", "src/new.ts:1", "--format", "text"]).stdout).toContain(
      "No commit in this clone explains it.",
    );
  });

  test("keeps to one screen and to a budget, with a constraint first, and says what it left out", () => {
    const copy = repo.clone();
    const regions = Array.from({ length: 9 }, (_, n) => ({
      file: "src/pool.ts",
      anchor: "acquire",
      intent: `Purpose ${n}`,
      reasoning: "A long story. ".repeat(20),
      constraints: n === 4 ? [{ text: "Never blocks" }] : [],
      rejected: ["A queue, which was slow", "A lock, which was slower"],
    }));
    copy.run(["annotate", "--stdin"], { stdin: JSON.stringify({ regions }) });
    expect(copy.json("why", "acquire").notes).toHaveLength(9);
    for (const format of ["pretty", "text"]) {
      const lines = copy.run(["why", "acquire", "--format", format]).stdout.trimEnd().split("\n");
      expect(lines.length).toBeLessThanOrEqual(25);
      expect(lines.join(" ")).toMatch(/Never blocks.*Left out: .*\d notes/);
    }
    const { stdout } = copy.run(["why", "acquire", "--max-tokens", "700"]);
    expect(stdout.length).toBeLessThanOrEqual(4 * 700);
    const { notes, complete } = JSON.parse(stdout);
    expect([notes[0].constraints, complete]).toEqual([["Never blocks"], false]);
  });
});

describe("why, for a file or a directory", () => {
  const cache = (a, b, c) => `/** Opens the cache. */
export function openCache(size) {
  return { size, get: (key) => evictOldest(key) };
}

function evictOldest(key) {
  const first = key.length + ${a};
  const second = first * ${b};
  return second - ${c};
}
`;
  const repo = Sandbox.repo({
    ".github/CODEOWNERS": "* @everyone\n/src/cache/ @cache-team # the experts\nsrc/* @top-level\n",
    ".mailmap": "Test <test@example.com> <old@example.com>\n",
    "CHANGELOG.md": "# Changes\n\nopenCache is faster, see src/cache.\n",
    "docs/design.md": "# Design\n\n```sh\n# not a heading\n```\n\n## Caching\n\nIt lives in src/cache.\n",
    "src/main.ts":
      'import { openCache } from "./cache/cache";\nimport { generated } from "./cache/table";\nopenCache(generated());\n',
    "examples/demo.ts": 'import { openCache } from "../src/cache/cache";\nopenCache(1);\n',
    "src/cache/README.md": "# Cache\n\n[![CI](ci.svg)](ci)\n\nKeeps [answers](a.md) for\na while.\n\nIt is small.\n",
    "src/cache/cache.ts": cache(0, 0, 0),
    "src/cache/table.ts":
      "// Code generated by a script. DO NOT EDIT.\nexport function generated() {\n  return 4;\n}\n",
  });
  const start = repo.git("rev-parse", "HEAD");
  repo.commit("Fix the first step", { "src/cache/cache.ts": cache(1, 0, 0), "test/cache.test.ts": "1;\n" });
  repo.write({ "src/cache/cache.ts": cache(1, 2, 0) });
  repo.git("commit", "-qam", "Fix the second step", "--author", "tester <old@example.com>");
  repo.commit("Subtract three (#7)", { "src/cache/cache.ts": cache(1, 2, 3), "test/cache.test.ts": "2;\n" });
  const revert = repo.commit("Revert #7", { "src/cache/cache.ts": cache(1, 2, 0) });
  repo.json("annotate", "src/cache", "--intent", "Keeps answers", "--constraint", "Holds no secrets");

  test.each(["src/cache", "src/cache/cache.ts"])("%s gets one ranked screen", (path) => {
    const result = repo.json("why", path);
    expect(result).toMatchObject({
      notes: [{ constraints: ["Holds no secrets"] }],
      entry_points: [{ file: "src/cache/cache.ts", anchor: "openCache", users: 1, doc: "Opens the cache." }],
      hotspots: [{ file: "src/cache/cache.ts", anchor: "evictOldest", fixes: 3, callers: 1 }],
      reasons: [{ commit: revert, kind: "revert", reverts: "Subtract three (#7)" }, { kind: "fix" }, { kind: "fix" }],
      people: [{ name: "Test", commits: 5 }],
      owners: ["@cache-team"],
      used_by: [{ path: "src/main.ts", files: 1 }],
      tests: ["test/cache.test.ts"],
    });
    expect(result.origin?.commit).toBe(path === "src/cache" ? undefined : start);
    expect(repo.run(["why", path, "--format", "pretty"]).stdout).toMatch(
      /Constraint +Holds no secrets[\s\S]*Entry +.*openCache/,
    );
  });

  test("names the documents that mention it, by their heading, but no change log", () => {
    expect(repo.json("why", "src/cache").documents).toEqual([
      { file: "src/cache/README.md", line: 1, title: "Cache" },
      { file: "docs/design.md", line: 9, title: "Caching" },
    ]);
  });

  test("opens with what the README or the header comment says, but not with a licence", () => {
    const crate = Sandbox.repo({
      "walk/lib.rs":
        "// Copyright 2020 The Authors of this code\n\n//! Walks a tree of folders.\n//!\n//! An example follows.\n\nfn a() {}\n",
      "walk/step.rs": "/// Takes one more step down.\nfn step() {}\n",
    });
    expect(repo.json("why", "src/cache").about.text).toBe("Keeps answers for a while.");
    expect(crate.json("why", "walk").about).toEqual({ file: "walk/lib.rs", text: "Walks a tree of folders." });
    expect(crate.json("why", "walk/step.rs").about).toBeUndefined();
  });

  test("names no fix that only renamed or reformatted", () => {
    const copy = repo.clone();
    const renamed = copy.commit("Fix the names", {
      "src/cache/cache.ts": cache(1, 2, 0).replaceAll("size", "capacity"),
    });
    const { reasons } = copy.json("why", "src/cache", "-n", "0");
    expect(reasons.map(({ commit }) => commit)).not.toContain(renamed);
    expect(reasons).toHaveLength(3);
  });

  test("leaves out the rules that concern a few lines of one function", () => {
    const rules = Sandbox.repo({
      "src/a.py":
        "import os\n\n# Do not reorder these entries.\nCODES = [1, 2]\n\ndef f(body):\n    # The body must not be empty.\n    # The name must be short.\n    a(body)\n\n    # The size must be even.\n    b(body)\n",
    });
    const lines = (path) => rules.json("why", path).comments.map(({ line }) => line);
    expect([lines("src"), lines("src/a.py"), lines("f")]).toEqual([[3], [3, 7], [7, 11]]);
  });

  test("lets the last rule of CODEOWNERS win, where `dir/*` covers no deeper folder", () => {
    expect(["src/main.ts", "docs"].map((path) => repo.json("why", path).owners)).toEqual([
      ["@top-level"],
      ["@everyone"],
    ]);
  });

  test("works at a commit, and before the first one", () => {
    expect(repo.json("why", ".", "--rev", start)).toMatchObject({
      kind: "directory",
      hotspots: [],
      entry_points: [{ anchor: "openCache" }],
    });
    const empty = Sandbox.repo();
    empty.write({ "a.py": "def f():\n    pass\n" });
    expect(empty.json("why", "a.py")).toMatchObject({ kind: "file", origin: null, people: [] });
  });
});
