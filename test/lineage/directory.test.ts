import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { blameDirectory } from "../../src/lineage/lines/directory.ts";
import { Sandbox } from "../support/sandbox.ts";

const pick = fc.nat(1000);
const STEP = fc.record({
  kind: fc.constantFrom("edit", "edit", "edit", "add", "rename", "switch", "merge", "merge"),
  file: pick,
  line: pick,
  removed: fc.nat(2),
  added: fc.nat(2),
});
const FOLDERS = ["src", "src/in [ner]", "other"];

/** Every line is unlike all others, so only one blame is right. */
function buildHistory(steps) {
  let serial = 0;
  const newLines = (count) => Array.from({ length: count }, () => `line ${Bun.hash(`${serial++}`)}\n`);
  const names = ["src/a.ts", "src/b.ts", "src/c.js", "other/d.ts", "other/e.ts"];
  const start = names.map((path) => [path, newLines(14).join("")]);
  const repo = Sandbox.repo({ ".gitattributes": "* merge=union\n", ...Object.fromEntries(start) });
  repo.git("branch", "side");
  let [here, there] = ["main", "side"];
  const merge = () => {
    if (repo.exec(["git", "merge", "-q", "--no-commit", "--no-ff", there]).status !== 0) repo.git("merge", "--abort");
  };
  for (const { kind, file, line, removed, added } of steps) {
    if (kind === "switch") {
      [here, there] = [there, here];
      repo.git("switch", "-q", here);
      continue;
    }
    if (kind === "merge") merge();
    const files = repo.git("ls-files", "*s").split("\n").slice(1);
    const path = files[file % files.length];
    const lines = repo.read(path).split(/(?<=\n)/);
    lines.splice(line % (lines.length + 1), removed, ...newLines(added));
    const newPath = `${FOLDERS[line % FOLDERS.length]}/f${serial++}.${file % 3 === 0 ? "js" : "ts"}`;
    if (kind === "add") repo.commit(kind, { [newPath]: newLines(12).join("") });
    else if (kind === "rename") repo.commit(kind, { [path]: null, [newPath]: lines.join("") });
    else repo.commit(kind, { [path]: lines.join("") });
  }
  merge();
  repo.commit("End", Object.fromEntries([..."uvwxyz"].map((name) => [`src/${name}.ts`, newLines(1)[0]])));
  return repo;
}

test("one pass over a history with renames and merges gives what git blame gives for each file", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(STEP, { minLength: 25, maxLength: 30 }), async (steps) => {
      const repo = buildHistory(steps);
      const paths = repo.git("ls-files", "src").split("\n").filter(Boolean);
      using context = repo.context();
      const blamed = await blameDirectory(await context.workspace(), repo.git("rev-parse", "HEAD"), "src");
      for (const path of paths) {
        const runs = blamed.get(path).toSorted((a, b) => a.start - b.start);
        const expected = repo.git("blame", "--root", "-ls", path).match(/^\w+/gm) ?? [];
        expect(runs.flatMap(({ commit, count }) => Array(count).fill(commit))).toEqual(expected);
      }
    }),
    { seed: 5, numRuns: Number(process.env.PROPERTY_RUNS ?? 4), endOnFailure: true },
  );
});

test("a history that is read in several stretches gives what git blame gives, also past renames of odd names", async () => {
  const names = [..."abcdef"];
  const texts = new Map(names.map((name) => [name, Array.from({ length: 150 }, (_, line) => `${name} ${line}\n`)]));
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const pathOf = (name, step) => (step < 300 ? `old/${name}"é.ts` : step < 400 ? `src/${name}.js` : `src/${name}.ts`);
  const commits = Array.from({ length: 900 }, (_, step) => {
    const isMove = [0, 300, 400].includes(step);
    const files = (isMove ? names : [names[step % names.length]]).map((name) => {
      texts.get(name).splice((step * 37) % 150, step % 2, `${name} at ${step}\n`);
      return `M 100644 inline ${pathOf(name, step)}\n${data(texts.get(name).join(""))}`;
    });
    const header = `commit refs/heads/long\ncommitter T <t@example.com> ${1e9 + step} +0000\n${data(`Step ${step}`)}`;
    return `${header}${isMove ? "deleteall\n" : ""}${files.join("")}`;
  });
  const repo = Sandbox.repo();
  expect(repo.exec(["git", "fast-import", "--quiet"], { stdin: commits.join("") }).status).toBe(0);

  using context = repo.context();
  const blamed = await blameDirectory(await context.workspace(), repo.git("rev-parse", "long"), "src");
  for (const path of names.map((name) => `src/${name}.ts`)) {
    const runs = blamed.get(path).toSorted((a, b) => a.start - b.start);
    const expected = repo.git("blame", "--root", "-ls", "long", "--", path).match(/^\w+/gm);
    expect(runs.flatMap(({ commit, count }) => Array(count).fill(commit))).toEqual(expected);
  }
});

test("the summary of a directory names the commits that the summary of each file does", () => {
  const source = (name, value) => `export function ${name}() {\n  return ${value};\n}\n\nexport function kept() {}\n`;
  const names = ["a", "b", "c", "d", "e", "f", 'quo"te', "é"];
  const repo = Sandbox.repo(Object.fromEntries(names.map((name) => [`src/${name}.ts`, source("run", 0)])));
  const edits = names.map((name) => repo.commit(`Edit ${name}`, { [`src/${name}.ts`]: source("run", 1) }));
  repo.write({ "src/a.ts": `// Uncommitted.\n${source("run", 1)}`, "src/new.ts": source("run", 2) });
  const other = repo.clone();
  other.write({ "src/a.ts": repo.read("src/a.ts"), "src/new.ts": repo.read("src/new.ts") });

  const { units } = repo.json("summary", "src");
  const lastCommit = (name) => units.find(({ file }) => file === `src/${name}.ts`).last_commit?.commit;
  expect([...names, "new"].map(lastCommit)).toEqual([...edits, undefined]);
  const files = [...new Set(units.map(({ file }) => file))];
  expect(units).toEqual(files.flatMap((file) => other.json("summary", file).units));
});
