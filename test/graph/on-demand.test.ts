import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { findCallers } from "../../src/graph/callers.ts";
import { Sandbox } from "../support/sandbox.ts";
import { callersOfAll, inGraph } from "./support.ts";

/**
 * Each file of a chain takes a value from the one before it and hands it on under a new name, so the last does not
 * name what the first declares. In a piece, OLD and NEW are those names, and FROM and HERE the two modules.
 * A link is the code that hands the value on, and the expression by which the next file gets it.
 */
const CHAINS = {
  typescript: {
    extension: "ts",
    starts: [
      ["export function NEW() {}", "NEW"],
      ["export class NEW { constructor() {} run() {} static make() {} }", "NEW"],
      ["class Hidden { run() {} }\nexport const NEW = new Hidden();", "NEW"],
      ["function run() {}\nexport const NEW = { run };", "NEW"],
    ],
    imports: [
      'import { OLD } from "./FROM";',
      'import * as all from "./FROM";\nconst OLD = all.OLD;',
      'import { OLD } from "@/lost/FROM";',
      'const { OLD } = require("./FROM");',
    ],
    links: [
      ["export { OLD as NEW };", "SAME"],
      ["export const NEW = VALUE;", "NEW"],
      ["export const NEW = [VALUE];", "NEW[0]"],
      ["export const NEW = { NEWkey: VALUE };", "NEW.NEWkey"],
      ["export function NEW() { return VALUE }", "NEW()"],
      ["function same<T>(x: T): T { return x }\nexport const NEW = same(VALUE);", "NEW"],
      ["function box<T>(x: T) { return { held: x } }\nexport const NEW = box(VALUE);", "NEW.held"],
      ["const base = VALUE;\nexport class NEW extends base {}", "NEW"],
      ["export class NEW { get NEWkey() { return VALUE } }", "new NEW().NEWkey"],
      ["export default VALUE;", 'require("./HERE").default'],
      ['export * as NEW from "./FROM";', "NEW"],
      ["const held = VALUE;\nexport function NEW(use: (x: typeof held) => void) {}", "NEW"],
    ],
    use: `export function use(name) {
  VALUE(); new (VALUE)(); VALUE.run(); VALUE[name](); new (VALUE)()[name](); pass(VALUE);
  VALUE((given) => { given(); given[name]() });
}`,
  },
  python: {
    extension: "py",
    starts: [
      ["def NEW(): pass", "NEW"],
      ["class NEW:\n  def __init__(self): pass\n  def run(self): pass", "NEW"],
      ["class Hidden:\n  def __init__(self): pass\n  def run(self): pass\nNEW = Hidden()", "NEW"],
    ],
    imports: ["from FROM import OLD", "from .FROM import *", "import FROM\nOLD = FROM.OLD", "from lost import OLD"],
    links: [
      ["from FROM import OLD as NEW", "SAME"],
      ["NEW = VALUE", "NEW"],
      ["NEW = {'a': VALUE}", "NEW['a']"],
      ["def NEW(): return VALUE", "NEW()"],
      ["class NEW(VALUE): pass", "NEW"],
      ["class NEW:\n  def __init__(self): self.NEWkey = VALUE", "NEW().NEWkey"],
      ["class NEW:\n  def __call__(self): return VALUE", "NEW()()"],
      ["import FROM as NEW", "NEW"],
    ],
    use: "def use(name):\n  VALUE()\n  VALUE.run()\n  getattr(VALUE, name)\n  getattr(VALUE(), name)\n  type(VALUE)()",
  },
  rust: {
    extension: "rs",
    root: { "lib.rs": "mod m0; mod m1; mod m2; mod m3; mod m4;\n" },
    starts: [
      ["pub fn NEW() {}", "NEW"],
      ["pub struct NEW;\nimpl NEW { pub fn run() {} }", "NEW"],
    ],
    imports: ["use crate::FROM::OLD;", "use super::FROM::*;"],
    links: [
      ["pub use crate::FROM::OLD as NEW;", "SAME"],
      ["pub type NEW = VALUE;", "NEW"],
      ["pub mod NEW { pub use crate::FROM::OLD as NEWkey; }", "NEW::NEWkey"],
    ],
    use: "fn user() { VALUE(); VALUE::run(); }",
  },
};

function writeChain({ extension, root, use }, [start, steps, lastImport]) {
  const fill = (text, index, value) =>
    `${text}\n`
      .replaceAll("VALUE", value)
      .replaceAll("OLD", `name${index - 1}`)
      .replaceAll("NEW", `name${index}`)
      .replaceAll("FROM", `m${index - 1}`)
      .replaceAll("HERE", `m${index}`);
  const files = { ...root, [`m0.${extension}`]: fill(start[0], 0, "") };
  let value = "name0";
  for (const [at, [imported, [code, next]]] of [...steps, [lastImport, [use, ""]]].entries()) {
    files[`m${at + 1}.${extension}`] = fill(`${imported}\n${code}`, at + 1, value);
    value = next === "SAME" ? value.replace(`name${at}`, `name${at + 1}`) : fill(next, at + 1, "").trim();
  }
  return files;
}

test.each(Object.keys(CHAINS))("in %s, callers on demand equal those of the whole graph", async (name) => {
  const chain = CHAINS[name];
  const [start, imported, link] = [chain.starts, chain.imports, chain.links].map((each) => fc.constantFrom(...each));
  const cases = fc.tuple(start, fc.array(fc.tuple(imported, link), { minLength: 1, maxLength: 3 }), imported);
  const repo = Sandbox.repo();
  let throughOtherNames = 0;
  const samples = await fc.sample(cases, { seed: 20261226, numRuns: 25 });
  for (const [index, each] of samples.entries()) {
    const files = writeChain(chain, each);
    repo.write({ [`m3.${chain.extension}`]: "", [`m4.${chain.extension}`]: "", ...files });
    const all = await callersOfAll(repo, 1 + (index % 2));
    const uses = all
      .filter(({ unit }) => unit.file.startsWith("m0"))
      .flatMap((unit) => [...unit.callers, ...unit.possible]);
    if (
      uses.some(
        ({ file, depth }) =>
          depth === 1 && !/name0|run\b/.test(files[file].replace("run(", "")) && !file.startsWith("m0"),
      )
    )
      throughOtherNames++;
  }
  expect(throughOtherNames).toBeGreaterThan(3);
});

const FILES = {
  "lib.ts": "export function a() {}\nexport function b() {}\n",
  "index.ts": 'export { a as renamed } from "./lib";\n',
  "use.ts": 'import { renamed } from "./index";\nfunction f() { renamed() }\n',
  "other.ts": 'import { b } from "./lib";\nfunction g() { b() }\n',
};

function ask(repo, index) {
  return inGraph(repo, (graph) => ({
    callers: findCallers(graph, [graph.unitAt("lib.ts", index)]).callers.map(({ id }) => id),
    parsed: graph.work.parsed,
  }));
}

test("only the files that can use a unit are parsed, and only once", async () => {
  const repo = Sandbox.repo(FILES);
  expect(await ask(repo, 0)).toEqual({ callers: ["use.ts::f"], parsed: 3 });
  expect(await ask(repo, 0)).toEqual({ callers: ["use.ts::f"], parsed: 0 });
  expect(await ask(repo, 1)).toEqual({ callers: ["other.ts::g"], parsed: 1 });
});

test("a query leaves the graph partial, and `index build` completes it", () => {
  const repo = Sandbox.repo(FILES);
  const status = () => repo.json("index", "status").indexes.find(({ name }) => name === "graph");
  repo.json("callers", "lib.ts", "a");
  expect(status()).toMatchObject({ state: "behind", detail: "3 files, 3 units, 1 edge" });
  repo.json("index", "build", "graph");
  expect(status()).toMatchObject({ state: "current", detail: "4 files, 4 units, 2 edges" });
});
