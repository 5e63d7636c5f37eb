import { describe, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { trace } from "./support.ts";

const LANGUAGES = {
  ts: {
    unit: (name, limit) =>
      `export function ${name}(items: Item[]): number {\n  const heavy = items.filter((item) => item.weight > ${limit});\n  return heavy.length * RATE + baseFee(items);\n}\n`,
    other: (name) => `export function ${name}(): void {\n  console.log("${name}");\n}\n`,
  },
  py: {
    unit: (name, limit) =>
      `def ${name}(items):\n    heavy = [item for item in items if item.weight > ${limit}]\n    return len(heavy) * RATE + base_fee(items)\n`,
    other: (name) => `def ${name}():\n    print("${name}")\n`,
  },
  rs: {
    unit: (name, limit) =>
      `pub fn ${name}(items: &[Item]) -> usize {\n    let heavy = items.iter().filter(|item| item.weight > ${limit});\n    heavy.count() * RATE + base_fee(items)\n}\n`,
    other: (name) => `fn ${name}() {\n    println!("${name}");\n}\n`,
  },
  go: {
    head: "package shop\n",
    unit: (name, limit) =>
      `func ${name}(items []Item) int {\n\theavy := filter(items, func(item Item) bool { return item.Weight > ${limit} })\n\treturn len(heavy)*rate + baseFee(items)\n}\n`,
    other: (name) => `func ${name}() {\n\tprintln("${name}")\n}\n`,
  },
  c: {
    unit: (name, limit) =>
      `int ${name}(struct list *items)\n{\n\tint heavy = count_over(items, WEIGHT, ${limit});\n\treturn heavy * RATE + base_fee(items);\n}\n`,
    other: (name) => `void ${name}(void)\n{\n\tputs("${name}");\n}\n`,
  },
  rb: {
    unit: (name, limit) =>
      `def ${name}(items)\n  heavy = items.select { |item| item.weight > ${limit} }\n  heavy.size * RATE + base_fee(items)\nend\n`,
    other: (name) => `def ${name}\n  puts "${name}"\nend\n`,
  },
};

const { unit: fee, other } = LANGUAGES.ts;

test.each(Object.keys(LANGUAGES))("a function is followed through a rename and two moves in .%s", async (extension) => {
  const { head = "", unit, other } = LANGUAGES[extension];
  const file = (...parts) => [head, ...parts].join("\n");
  const [a, b, c] = ["cart", "shipping", "lib/freight"].map((name) => `${name}.${extension}`);
  const repo = Sandbox.repo({ [a]: file(other("open"), other("close")), [b]: file(other("track")) });
  repo.commit("Add", { [a]: file(other("open"), unit("fee", 1), other("close")) });
  repo.commit("Edit", { [a]: file(other("open"), unit("fee", 2), other("close")) });
  repo.commit("Neighbour", { [a]: file(other("start"), other("open"), unit("fee", 2)) });
  repo.commit("Rename", { [a]: file(other("start"), other("open"), unit("cost", 2)) });
  repo.commit("Move", { [a]: file(other("start"), other("open")), [b]: file(other("track"), unit("cost", 2)) });
  repo.commit("Rename file", { [b]: null, [c]: file(other("track"), unit("cost", 3)) });

  expect(await trace(repo, c, "cost")).toEqual({
    steps: ["Add: introduced", "Edit: body", "Rename: renamed", "Move: moved", "Rename file: body moved"],
    places: [`${a} fee`, `${a} fee`, `${a} cost`, `${b} cost`, `${c} cost`],
    warnings: [],
  });
});

test("each kind of change has its own label", async () => {
  const source = (doc, head, body) => `class Cart {\n  size = 0;\n\n  /** ${doc} */\n  ${head} {\n${body}\n  }\n}\n`;
  const repo = Sandbox.repo({ "a.ts": source("Sums.", "total(a)", "    return sum(a, 'x');") });
  const edit = (subject, ...parts: [string, string, string]) => repo.commit(subject, { "a.ts": source(...parts) });
  edit("Doc", "Adds up.", "total(a)", "    return sum(a, 'x');");
  edit("Layout", "Adds up.", "total(a)", '    return sum(\n      a,\n      "x",\n    )');
  edit("Remark", "Adds up.", "total(a)", '    // In cents.\n    return sum(a, "x");');
  edit("Parameter", "Adds up.", "total(a, b)", '    // In cents.\n    return sum(a, "x");');
  edit("Decorator", "Adds up.", "@memo\n  total(a, b)", '    // In cents.\n    return sum(a, "x");');
  repo.commit("Line ends", { "a.ts": repo.read("a.ts").replaceAll("\n", "\r\n") });
  repo.commit("Owner", { "a.ts": repo.read("a.ts").replace("Cart", "Basket") });

  expect((await trace(repo, "a.ts", "total")).steps).toEqual([
    "Start: introduced",
    "Doc: doc",
    "Layout: format",
    "Remark: doc",
    "Parameter: signature",
    "Decorator: signature",
    "Owner: moved",
  ]);
});

test("a Python function changes when it loses its last line, is dedented, or gets another docstring", async () => {
  const source = (doc, tail) =>
    `class A:\n    def run(self):\n        """${doc}"""\n        if self.on:\n            go()\n${tail}`;
  const repo = Sandbox.repo({ "a.py": source("Runs.", "            log()\n\n# Why not\n        end()\n") });
  repo.commit("Shorten", { "a.py": source("Runs.", "            log()\n") });
  repo.commit("Dedent", { "a.py": source("Runs.", "        log()\n") });
  repo.commit("Doc", { "a.py": source("Goes.", "        log()\n") });
  expect((await trace(repo, "a.py", "run")).steps).toEqual([
    "Start: introduced",
    "Shorten: body",
    "Dedent: body",
    "Doc: doc",
  ]);
});

test("overloads keep their own histories", async () => {
  const source = (...methods) => `class Log\n{\n${methods.join("\n")}}\n`;
  const text = (body) => `    void put(String text)\n    {\n        ${body};\n    }\n`;
  const number = (type) => `    void put(${type} number)\n    {\n        out.writeDigits(number, RADIX);\n    }\n`;
  const repo = Sandbox.repo({ "Log.java": source(text("out.write(text)")) });
  repo.commit("Overload", { "Log.java": source(number("int"), text("out.write(text)")) });
  repo.commit("Both", { "Log.java": source(number("long"), text("out.write(text.trim())")) });
  expect((await trace(repo, "Log.java", "put@3")).steps).toEqual(["Overload: introduced", "Both: signature"]);
  expect((await trace(repo, "Log.java", "put@8")).steps).toEqual(["Start: introduced", "Both: body"]);
});

test("the same method in another class is another unit", async () => {
  const owner = (name) => `impl ${name} {\n    fn len(&self) -> usize {\n        self.items.len()\n    }\n}\n`;
  const repo = Sandbox.repo({ "a.rs": owner("Stack") });
  repo.commit("Queue", { "a.rs": `${owner("Queue")}\n${owner("Stack")}` });
  expect((await trace(repo, "a.rs", "Queue::len")).steps).toEqual(["Queue: introduced"]);
  expect((await trace(repo, "a.rs", "Stack::len")).steps).toEqual(["Start: introduced"]);
});

test("a copy is a new unit, and so is a function that merely replaces another", async () => {
  const repo = Sandbox.repo({ "a.ts": fee("fee", 1) + other("open") });
  repo.commit("Copy", { "a.ts": fee("fee", 1) + other("close"), "b.ts": fee("fee", 1) });
  repo.commit("Replace", { "a.ts": `${fee("fee", 1)}function stop(code) {\n  process.exit(code ?? 0);\n}\n` });
  expect((await trace(repo, "b.ts", "fee")).steps).toEqual(["Copy: introduced"]);
  expect((await trace(repo, "a.ts", "stop")).steps).toEqual(["Replace: introduced"]);
});

test("a change and its revert both count", async () => {
  const repo = Sandbox.repo({ "a.ts": fee("fee", 1) });
  repo.commit("Try", { "a.ts": fee("fee", 2) });
  repo.commit("Undo", { "a.ts": fee("fee", 1) });
  expect((await trace(repo, "a.ts", "fee")).steps).toEqual(["Start: introduced", "Try: body", "Undo: body"]);
});

test("odd paths, a change of language and personal git settings change nothing", async () => {
  const [from, to] = ['-a "b"/订单 1.js', "*.ts"];
  const code = (limit) => fee("fee", limit).replace(": Item[]): number", ")");
  const repo = Sandbox.repo({ [from]: code(1) });
  for (const setting of ["diff.renames=copies", "log.follow=true", "log.diffMerges=off", "format.pretty=raw"]) {
    repo.git("config", ...setting.split("="));
  }
  repo.commit("Edit", { [from]: code(2) });
  repo.commit("Convert", { [from]: null, [to]: code(2) });
  expect((await trace(repo, to, "fee")).steps).toEqual(["Start: introduced", "Edit: body", "Convert: moved"]);
});

describe("at a merge", () => {
  const source = (first, last) => `function run() {\n  ${first}();\n  a();\n  b();\n  c();\n  ${last}();\n}\n`;
  function forked(onSide, onMain) {
    const repo = Sandbox.repo({ "a.ts": source("open", "close") });
    repo.git("switch", "-qc", "side");
    repo.commit("Side", onSide);
    repo.git("switch", "-q", "main");
    repo.commit("Main", onMain);
    repo.exec(["git", "merge", "side", "-m", "Merge"]);
    return repo;
  }

  test("both branches count, and a clean merge does not", async () => {
    const repo = forked({ "a.ts": source("begin", "close") }, { "a.ts": source("open", "end") });
    expect((await trace(repo, "a.ts", "run")).steps).toEqual(["Start: introduced", "Side: body", "Main: body"]);
  });

  test("a resolution that writes its own line counts", async () => {
    const repo = forked({ "a.ts": source("begin", "close") }, { "a.ts": source("start", "close") });
    repo.commit("Resolve", { "a.ts": source("launch", "close") });
    expect((await trace(repo, "a.ts", "run")).steps.slice(1)).toEqual(["Side: body", "Main: body", "Resolve: body"]);
  });

  test("an edit on one branch meets a file rename on the other", async () => {
    const repo = forked({ "a.ts": source("begin", "close") }, { "a.ts": null, "b.ts": source("open", "close") });
    expect((await trace(repo, "b.ts", "run")).steps).toEqual(["Start: introduced", "Side: body", "Main: moved"]);
  });
});

describe("a clone that lacks history", () => {
  const origin = Sandbox.repo({ "a.ts": fee("fee", 1) });
  origin.git("config", "uploadpack.allowFilter", "true");
  origin.commit("Second", { "a.ts": fee("fee", 2) });
  origin.commit("Third", { "a.ts": fee("fee", 3) });

  test("a shallow one says so, claims no introduction, and knows more once deepened", async () => {
    const clone = origin.clone("--depth=2");
    const cut = await trace(clone, "a.ts", "fee");
    expect(cut.steps).toEqual(["Second: ", "Third: body"]);
    expect(cut.warnings).toEqual([expect.stringContaining("shallow")]);
    clone.git("fetch", "-q", "--unshallow");
    expect((await trace(clone, "a.ts", "fee")).steps).toEqual(["Start: introduced", "Second: body", "Third: body"]);
  });

  test.each(["blob:none", "tree:0"])("one filtered by %s says so, and fetches nothing", async (filter) => {
    const clone = origin.clone(`--filter=${filter}`);
    const packs = clone.git("count-objects", "-v");
    const { steps, warnings } = await trace(clone, "a.ts", "fee");
    expect(steps.join()).not.toContain("introduced");
    expect(warnings).toEqual([expect.stringContaining("cut short")]);
    expect(clone.git("count-objects", "-v")).toBe(packs);
  });
});

test("braces that a formatter puts around a closure's body are layout", async () => {
  const repo = Sandbox.repo({ "a.rs": "fn order(items: Items) {\n    items.sort_by(|a, b| compare(a, b));\n}\n" });
  repo.commit("Wrap", { "a.rs": repo.read("a.rs").replace("compare(a, b)", "{\n        compare(a, b)\n    }") });
  expect((await trace(repo, "a.rs", "order")).steps).toEqual(["Start: introduced", "Wrap: format"]);
});
