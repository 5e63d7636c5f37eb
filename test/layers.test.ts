import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const LAYERS =
  `cli mcp agents commands overview check upkeep pipeline notes lineage comments graph suggest retrieval source languages syntax
  workspace git support`.split(/\s+/);

const src = join(import.meta.dir, "../src");
const texts = new Map(
  [...new Bun.Glob("*/**/*.ts").scanSync(src)].map((path) => [path, readFileSync(join(src, path), "utf8")]),
);
const paths = [...texts.keys()].sort();
const rankOf = (path) => LAYERS.indexOf(path.split("/")[0]);
const resolve = (path, specifier) => (specifier.startsWith(".") ? join(dirname(path), specifier) : specifier);

/** Every import of our own code, types included. */
const importsOf = (path) =>
  [...texts.get(path).matchAll(/(?:from |import\()"(\.[^"]+\.ts)"/g)].map(([, specifier]) => resolve(path, specifier));

/** The files and packages whose code can run when one of these files does. */
function loadedBy(starts) {
  const transpiler = new Bun.Transpiler({ loader: "ts" });
  const loaded = new Set(starts);
  for (const path of loaded) {
    for (const imported of transpiler.scanImports(texts.get(path) ?? "")) loaded.add(resolve(path, imported.path));
  }
  return [...loaded];
}

test("every folder of the source is a known layer", () => {
  expect(new Set(paths.map((path) => path.split("/")[0]))).toEqual(new Set(LAYERS));
});

test("imports point down the layers, never up", () => {
  const upward = paths.flatMap((path) =>
    importsOf(path)
      .filter((target) => rankOf(target) < rankOf(path))
      .map((target) => `${path} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

test("folders that stand side by side import each other in no cycle", () => {
  const edges = new Map();
  for (const path of paths) {
    for (const target of importsOf(path)) {
      const [from, to] = [path, target].map((each) => dirname(each).split("/"));
      const fork = from.findIndex((name, index) => name !== to[index]);
      if (fork < 0 || fork >= to.length) continue;
      const [a, b] = [from, to].map((names) => names.slice(0, fork + 1).join("/"));
      edges.getOrInsert(a, new Set()).add(b);
    }
  }
  const inCycles = [...edges.keys()].filter((start) => {
    const reached = new Set(edges.get(start));
    for (const folder of reached) for (const next of edges.get(folder) ?? []) reached.add(next);
    return reached.has(start);
  });
  expect(edges.has("pipeline/score")).toBe(true);
  expect(inCycles).toEqual([]);
});

test("only the git layer starts git", () => {
  expect(paths.filter((path) => /spawn(Sync)?\(\s*\[\s*"git"/.test(texts.get(path)))).toEqual(["git/git.ts"]);
});

test("the pipeline is its index and the six stages", () => {
  const entries = new Set(paths.filter((path) => path.startsWith("pipeline/")).map((path) => path.split("/")[1]));
  expect(entries).toEqual(new Set(["index.ts", "scope", "blame", "fetch", "filter", "score", "render"]));
});

const IO_MODULE = /^(git|workspace|bun:|node:(?!path$|crypto$))|^support\/(files|log)\.ts/;
const IO_GLOBAL =
  /\bBun\.(file|write|spawn|sleep|\$)|\bprocess\.|\bconsole\.|\bDate\.now|new Date\(\)|(?<![.\w])fetch\(/;
const PORT = /\b(Workspace|Repository|Snapshot|CodeReader|Lineage|NoteSource|CommentSource|Reporter|\w*Ports)\b/;

test.each(["filter", "score", "render"])("%s does no I/O, and is given nothing that could", (stage) => {
  const own = paths.filter((path) => path.startsWith(`pipeline/${stage}/`));
  const loaded = loadedBy(own);
  expect(own).toContain(`pipeline/${stage}/index.ts`);
  expect(loaded.filter((path) => IO_MODULE.test(path) || IO_GLOBAL.test(texts.get(path) ?? ""))).toEqual([]);
  expect(own.filter((path) => PORT.test(texts.get(path)))).toEqual([]);
});

const WRITER = /\b(swapRef|overwriteRef|createCommit|updateNotes|addNotes|savePending|dropPending)\(|"update-ref"/;

test("the pipeline cannot write notes", () => {
  const own = paths.filter((path) => path.startsWith("pipeline/"));
  const writers = (files) => files.filter((path) => WRITER.test(texts.get(path) ?? ""));
  expect(writers(loadedBy(["upkeep/index.ts"]))).toContain("notes/store.ts");
  expect(writers(loadedBy(own))).toEqual([]);
  // With a workspace or git in hand, a stage could write without importing anything.
  expect(own.filter((path) => /\b(Workspace|Repository|Git)\b/.test(texts.get(path)))).toEqual([]);
  // Nor do the ports write. The file that lists pending notes also defines how they are saved.
  const ports = paths.filter((path) => /^(notes\/source|lineage|comments|source)\//.test(path));
  expect(writers(loadedBy(ports))).toEqual(["notes/pending.ts"]);
});
