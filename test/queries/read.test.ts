import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { addRawNote, fn, foreignNote, foreignRegion } from "../support/notes.ts";
import { Sandbox } from "../support/sandbox.ts";

const intents = ({ regions }) => regions.map(({ intent }) => intent);

describe("targets", () => {
  const CLASSES = "class A {\n  run() {\n    return 1;\n  }\n}\nclass B {\n  run() {}\n}\n";
  const repo = Sandbox.repo({ "src/x.ts": CLASSES, "conf.yaml": "a: 1\nb: 2\nc: 3\n" });
  repo.json("annotate", "src/x.ts", "A::run", "--intent", "Of A");
  repo.json("annotate", "src/x.ts", "B.run", "--intent", "Of B");

  test.each(
    [
      ["src/x.ts", "A.run"],
      ["src/x.ts::A::run"],
      ["src/x.ts:3"],
      ["./src/x.ts:3:5"],
      [repo.path("src/x.ts"), "A::run"],
    ].map((args) => [args]),
  )("%j names one method", (args) =>
    expect(repo.json("read", ...args)).toMatchObject({
      query: { file: "src/x.ts", anchor: "A::run" },
      regions: [{ intent: "Of A" }],
    }),
  );

  test("a bare name is answered for all its units, but refused for writing", () => {
    const result = repo.json("read", "src/x.ts", "run");
    expect(result.ambiguous_anchor).toBe(true);
    expect(intents(result).sort()).toEqual(["Of A", "Of B"]);
    expect(repo.error(["annotate", "src/x.ts", "run", "--intent", "Which?"])).toMatchObject({
      status: 2,
      message: expect.stringContaining("A::run, B::run"),
    });
  });

  test("a class includes its methods", () => {
    expect(intents(repo.json("read", "src/x.ts", "B"))).toEqual(["Of B"]);
  });

  test.each([
    [["src/y.ts"], "file_not_found", "src/x.ts"],
    [["src/x.ts", "A::rnu"], "anchor_not_found", "A::run"],
    [["conf.yaml", "a"], "anchor_not_found", "--lines"],
    [["src/x.ts:99"], "line_out_of_range", "Lines"],
    [["src/x.ts", "--lines", "5:2"], "usage", "10:20"],
    [["src", "run"], "ambiguous_anchor", "src/x.ts::B::run"],
    [["src", "--lines", "1:2"], "usage", "file"],
    [["../outside.ts"], "outside_repository", "work tree"],
    [["src/x.ts", "--rev", "--output=x"], "unknown_revision", "commit"],
    [["src/x.ts", "--since", "soon"], "usage", "2025-01-31"],
  ])("%j is refused as %s", (args, code, hint) => {
    expect(repo.error(["read", ...args])).toMatchObject({ status: 2, code, hint: expect.stringContaining(hint) });
  });

  test("outside a repository the error says so", () => {
    expect(new Sandbox().error(["read", "a.ts"])).toMatchObject({ status: 2, code: "not_a_repository" });
  });
});

test("notes on a file and on the directories above apply to a unit, after its own and the nearest first", () => {
  const repo = Sandbox.repo({ "src/a.ts": fn("a"), "srcs/b.ts": fn("b") });
  repo.json("annotate", "src/a.ts", "a", "--intent", "Unit");
  for (const path of ["src", "src/a.ts", "."]) repo.json("annotate", path, "--intent", path);
  expect(intents(repo.json("read", "src/a.ts", "a"))).toEqual(["Unit", "src/a.ts", "src", "."]);
  expect(intents(repo.json("read", "srcs/b.ts"))).toEqual(["."]);
  expect(repo.json("read", "src").regions).toHaveLength(4);
});

test("a note on lines of a file with no grammar moves with them", () => {
  const repo = Sandbox.repo({ "conf.yaml": "a: 1\nb: 2\nc: 3\n" });
  repo.json("annotate", "conf.yaml", "--lines", "2:2", "--intent", "B must be even");
  repo.commit("Add above, and change it", { "conf.yaml": "x: 0\ny: 0\na: 1\nb: 4\nc: 3\n" });
  expect(repo.json("read", "conf.yaml:4").regions).toMatchObject([{ lines: { start: 4, end: 4 } }]);
  expect(repo.json("read", "conf.yaml", "--lines", "1:3").regions).toEqual([]);
});

test("with no notes it gives the commits behind the present lines, newest first", () => {
  const repo = Sandbox.repo({ "a.ts": fn("a") + fn("b") });
  repo.commit("Return two\n\nOne was too few.", { "a.ts": fn("a", 2) + fn("b") });
  repo.commit("Change b", { "a.ts": fn("a", 2) + fn("b", 3) });
  repo.write({ "a.ts": `// uncommitted\n\n${repo.read("a.ts")}` });
  expect(repo.json("read", "a.ts", "a").commits).toMatchObject([
    { subject: "Return two", body: "One was too few.", lines: 1 },
    { subject: "Start", lines: 2 },
  ]);
});

describe("confidence", () => {
  test("weighs freshness, context, anchor and provenance", () => {
    const repo = Sandbox.repo();
    repo.env.GIT_COMMITTER_DATE = "2024-06-29T00:00:00Z";
    const commit = repo.commit("Start", { "a.ts": fn("a") });
    const fields = { context_level: "inferred", provenance: { operation: "amend" } };
    addRawNote(repo, commit, foreignNote([foreignRegion("a.ts", "a", { fingerprint: "v9:unknown" })], fields));
    expect(repo.json("read", "a.ts").regions).toMatchObject([
      {
        changed_since: null,
        confidence: 0.57,
        confidence_factors: { freshness: 0.5, context: 0.5, anchor: 0.7, provenance: 0.8 },
      },
    ]);
  });

  test("falls when the note's commit is reverted, and returns when the revert is", () => {
    const repo = Sandbox.repo({ "a.ts": fn("a") });
    repo.json("annotate", "a.ts", "a", "--intent", "First");
    repo.commit("Try two", { "a.ts": fn("a", 2) });
    repo.json("annotate", "a.ts", "a", "--intent", "Second", "--constraint", "Returns two");
    repo.git("revert", "--no-edit", "HEAD");
    expect(repo.json("read", "a.ts").regions).toMatchObject([
      { intent: "First", confidence: 1 },
      { status: "reverted", confidence: 0.3 },
    ]);
    expect(repo.json("summary", "a.ts").units).toMatchObject([{ intent: "First", earlier_constraints: [] }]);
    repo.git("revert", "--no-edit", "HEAD");
    expect(repo.json("read", "a.ts").regions[0]).toMatchObject({ intent: "Second", status: "current" });
  });
});

describe("filters and budgets", () => {
  const repo = Sandbox.repo({ "a.ts": fn("a") + fn("b") + fn("c") });
  const link = (anchor) => [{ commit: repo.git("rev-parse", "HEAD"), anchor, relationship: "follows" }];
  const regions = [
    foreignRegion("a.ts", "a", {
      tags: ["io"],
      constraints: ["Never blocks"],
      reasoning: "long ".repeat(400),
      related_annotations: link("b"),
    }),
    foreignRegion("a.ts", "b", {
      context_level: "inferred",
      timestamp: "2030-01-01T00:00:00Z",
      related_annotations: link("c"),
    }),
    foreignRegion("a.ts", "c", { related_annotations: link("a") }),
  ];
  addRawNote(
    repo,
    "HEAD",
    foreignNote(regions, { cross_cutting: [{ description: "Change together", regions: ["a.ts:a", "a.ts:b"] }] }),
  );
  const read = (...args) => repo.json("read", "a.ts", ...args);

  test("each filter narrows the notes", () => {
    expect(intents(read("--tags", "net,io"))).toEqual(["About a"]);
    expect(intents(read("--context-level", "inferred"))).toEqual(["About b"]);
    expect(intents(read("--since", "2029-01-01"))).toEqual(["About b"]);
    expect(intents(read("--min-confidence", "0.99"))).toEqual([]);
    expect(read("--max-regions", "1")).toMatchObject({ complete: false, stats: { regions_returned: 1 } });
  });

  test("--depth follows related notes, and a cycle ends", () => {
    const related = (depth) => read("a", "--depth", depth).regions[0].related.map(({ intent }) => intent);
    expect([related("0"), related("1"), related("9")]).toEqual([[], ["About b"], ["About b", "About c"]]);
  });

  test("a cross-cutting concern shows on each of its units and on no other", () => {
    expect(read("b").cross_cutting).toMatchObject([{ description: "Change together" }]);
    expect(read("c").cross_cutting).toEqual([]);
  });

  test("a budget drops reasoning before constraints, and says what went", () => {
    const { stdout } = repo.run(["read", "a.ts", "--max-tokens", "400"]);
    expect(stdout.length / 4).toBeLessThanOrEqual(400);
    const result = JSON.parse(stdout);
    expect(result.regions).toMatchObject([{ constraints: ["Never blocks"], reasoning: null }]);
    expect(result.trimmed).toContain("1 reasoning");
    expect(read("--max-tokens", "100000").trimmed).toBeUndefined();
  });
});

test("pretty fits 80 columns and shows no control character; markdown shows no markup", () => {
  const repo = Sandbox.repo({ "a.ts": fn("a") });
  const intent = `\x1b[2J<script>[x](y) @team\n# Title ${"very long ".repeat(30)}${"z".repeat(120)}`;
  repo.json("annotate", "a.ts", "a", "--intent", intent, "--constraint", intent);
  for (const command of ["read", "summary", "history"]) {
    const pretty = repo.run([command, "a.ts", "--format", "pretty"]).stdout;
    expect(pretty).toContain("\\x1b[2J");
    expect(pretty).not.toContain("\x1b");
    expect(Math.max(...pretty.split("\n").map((line) => line.length))).toBeLessThanOrEqual(80);
    expect(repo.run([command, "a.ts", "--format", "markdown"]).stdout).not.toMatch(
      /<script>|\[x\]\(y\)|@team|^\s*# Title/m,
    );
  }
});

test("reverts are known with no cache, from before and from after the index was built", () => {
  const repo = Sandbox.repo({ "a.ts": fn("a"), "b.ts": fn("b") });
  const tryAndRevert = (name) => {
    repo.commit("Try two", { [`${name}.ts`]: fn(name, 2) });
    repo.json("annotate", `${name}.ts`, name, "--intent", "Returns two");
    repo.git("revert", "--no-edit", "HEAD");
  };
  const statuses = () => {
    rmSync(repo.path(".git/ultragit"), { recursive: true });
    return repo.json("read", ".").regions.map(({ status }) => status);
  };
  tryAndRevert("a");
  repo.json("index", "build", "deps");
  tryAndRevert("b");
  expect(statuses()).toEqual(["reverted", "reverted"]);
  repo.git("reset", "-q", "--hard", "HEAD~3");
  expect(statuses()).toEqual(["current"]);
});
