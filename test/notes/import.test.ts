import { describe, expect, test } from "bun:test";
import { fn, storedNote } from "../support/notes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";

describe("an export", () => {
  const source = Sandbox.repo({ "a.ts": fn("f") });
  source.json("annotate", "a.ts", "f", "--intent", "Café");
  source.commit("Add g", { "b.ts": fn("g") });
  source.json("annotate", "b.ts", "g", "--intent", "Why g", "--depends-on", "a.ts:f=is 1");
  const exported = source.run(["export"]).stdout;
  const entries = exported
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

  test("has a line for each note", () => {
    expect(entries).toHaveLength(2);
    for (const { commit_sha, timestamp, annotation } of entries) {
      expect(annotation).toEqual({ ...storedNote(source, commit_sha), timestamp });
    }
  });

  test.each([
    ["as it is", exported],
    ["with a BOM, CRLF and blank lines", `\ufeff${exported.replaceAll("\n", "\r\n\r\n")}`],
    ["in UTF-16", Buffer.from(`\ufeff${exported}`, "utf16le")],
    ["as an indented array", JSON.stringify(entries, null, 2)],
  ])("%s imports to the same notes, and a second time changes nothing", (_, content) => {
    const copy = source.clone();
    copy.write({ "notes.jsonl": content });
    expect(copy.json("import", "notes.jsonl")).toMatchObject({ imported: 2, unchanged: 0 });
    expect(copy.run(["export"]).stdout).toBe(exported);
    expect(JSON.parse(copy.run(["import"], { stdin: content }).stdout)).toMatchObject({ imported: 0, unchanged: 2 });
  });

  test.each([
    ["{ cut", "line 3"],
    ['{"annotation":{}}', "line 3 has no commit_sha"],
    ['{"commit_sha":"HEAD","annotation":{}}', "line 3 names no commit"],
    [JSON.stringify({ ...entries[0], annotation: { regions: [{ file: "a.ts" }] } }), "intent is missing"],
  ])("with the bad line %s imports nothing", (bad, named) => {
    const copy = source.clone();
    expect(copy.error(["import"], { stdin: exported + bad })).toMatchObject({
      status: 2,
      message: expect.stringContaining(named),
    });
    expect(copy.git("for-each-ref", "refs/notes")).toBe("");
  });
});

test("git-chronicle's three formats and its conventions become notes that queries find", () => {
  const repo = Sandbox.repo({ "src/a.ts": fn("f") + fn("g") });
  const attach = (object, note) =>
    repo.git("notes", "--ref", "chronicle", "add", "-m", JSON.stringify(note).replace("\\n", "\n"), object);
  const timestamp = "2024-01-01T00:00:00-08:00";
  const anchor = { unit_type: "fn", name: "f" };
  attach("HEAD", {
    schema: "chronicle/v1",
    commit: "wrong",
    timestamp,
    summary: "Two\nlines",
    regions: [{ file: "src/a.ts", ast_anchor: anchor, intent: "From v1" }],
  });
  attach(repo.commit("Second", { "src/a.ts": fn("f", 2) + fn("g") }), {
    schema: "chronicle/v2",
    timestamp,
    narrative: { summary: "From v2. More." },
    markers: [
      { file: "src/a.ts", anchor, kind: { type: "contract", description: "Is even", source: "author" } },
      {
        file: "src/a.ts",
        anchor,
        kind: { type: "dependency", target_file: "src/a.ts", target_anchor: "g", assumption: "is 1" },
      },
    ],
  });
  attach(repo.commit("Third", { "b.ts": fn("h") }), {
    schema: "chronicle/v3",
    timestamp,
    summary: "From v3",
    wisdom: [{ category: "dead_end", content: "Polling" }],
  });
  attach(repo.git("hash-object", "-w", "-t", "tree", "/dev/null"), {
    schema: "chronicle/knowledge-v1",
    conventions: [{ scope: "src/", rule: "No I/O" }],
  });
  attach(repo.commit("Fourth"), { schema: "chronicle/v9" });

  expect(repo.json("import", "--ref", "refs/notes/chronicle")).toMatchObject({
    imported: 3,
    skipped: 1,
    complete: false,
  });
  const { regions } = repo.json("read", "src/a.ts", "f");
  expect(regions.find(({ intent }) => intent === "From v1").changed_since).toBe(true);
  expect(regions.flatMap(({ constraints }) => constraints)).toEqual(["Is even", "No I/O"]);
  expect(repo.json("deps", "src/a.ts", "g").dependents).toMatchObject([{ anchor: "f", nature: "is 1" }]);
  expect(repo.json("read", "b.ts").regions).toMatchObject([{ file: "b.ts", rejected: ["Polling"] }]);
  expect(repo.json("import", "--ref", "chronicle").imported).toBe(0);
  expect(repo.error(["import", "--ref", "absent"]).hint).toContain("git fetch");
});

test("a line with no end is refused without being read to its end", () => {
  const repo = Sandbox.repo({ "a.ts": "" });
  const { stderr } = repo.exec(["sh", "-c", `(echo; yes | tr -d '\\n') | "$0" import`, BINARY]);
  expect(stderr).toContain("line 2 is longer than 16 MiB");
});
