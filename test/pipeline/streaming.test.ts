import { expect, test } from "bun:test";
import { openPorts } from "../../src/commands/query.ts";
import { query } from "../../src/pipeline/index.ts";
import { openSnapshot } from "../../src/workspace/snapshot.ts";
import { Sandbox } from "../support/sandbox.ts";

const FILES = Array.from({ length: 40 }, (_, index) => `src/f${index + 10}.py`);

function annotatedRepository() {
  const repo = Sandbox.repo(Object.fromEntries(FILES.map((path, n) => [path, `def work():\n    return ${n}\n`])));
  const regions = FILES.map((file) => ({ file, anchor: "work", intent: `About ${file}` }));
  expect(repo.run(["annotate", "--stdin"], { stdin: JSON.stringify({ regions }) }).status).toBe(0);
  return repo;
}

test.each(["paths", "outlines"])(
  "a directory's first note arrives before its last file is read: %s",
  async (byFile) => {
    using context = annotatedRepository().context();
    const workspace = await context.workspace();
    const snapshot = await openSnapshot(workspace.repo);
    const opened = [];
    const read = (path) => opened.push(path) && snapshot.read(path);
    const ports = await openPorts(workspace, { ...snapshot, read });

    const openedAtEachNote = [];
    const question = { roles: ["describes"], byFile, stream: true };
    for await (const { notes } of query({ kind: "directory", path: "src" }, question, ports)) {
      if (notes.length > 0) openedAtEachNote.push(opened.includes(FILES.at(-1)));
    }
    expect(openedAtEachNote).toHaveLength(FILES.length);
    expect([openedAtEachNote[0], openedAtEachNote.at(-1)]).toEqual([false, true]);
  },
);

test("the streamed lines of read hold what its JSON does", () => {
  const repo = annotatedRepository();
  const { regions, stats } = repo.json("read", "src", "--max-regions", "0");
  const { stdout } = repo.run(["read", "src", "--max-regions", "0", "--format", "jsonl"]);
  const lines = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const streamed = lines.filter(({ type }) => type === "region").map(({ $schema, type, ...region }) => region);
  expect(streamed.map(({ file }) => file)).toEqual(FILES);
  expect(streamed).toEqual(regions.toSorted((a, b) => a.file.localeCompare(b.file)));
  expect(lines.at(-1).stats).toEqual(stats);
});
