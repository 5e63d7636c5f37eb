import { describe, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";

const fee = (name, limit = 1) =>
  `export function ${name}(items: Item[]): number {\n  const heavy = items.filter((item) => item.weight > ${limit});\n  return heavy.length * RATE + baseFee(items);\n}\n\n`;
const bill = (name) =>
  `export function ${name}(order: Order): string {\n  const rows = order.lines.map((line) => format(line, CURRENCY));\n  return rows.join(NEWLINE);\n}\n\n`;
const other = (name) => `export function ${name}(): void {\n  console.log("${name}");\n}\n\n`;

const placesOf = (items) => items.map(({ file, anchor }) => `${file} ${anchor.name ?? anchor}`);
const read = (repo, ...target) =>
  repo
    .json("read", ...target)
    .regions.map(({ file, ast_anchor, intent, status }) => `${file} ${ast_anchor?.name}: ${intent}, ${status}`);
const noted = (repo, ...target) => placesOf(repo.json("summary", ...target).units.filter(({ annotated }) => annotated));

describe("after both ends of a dependency were renamed and moved", () => {
  const repo = Sandbox.repo({
    "old/cart.ts": other("open") + fee("fee"),
    "old/print.ts": other("flush") + bill("bill"),
    "new/freight.ts": other("track"),
    "new/invoice.ts": other("send"),
  });
  repo.json("annotate", "old/cart.ts", "fee", "--intent", "Charges by weight");
  repo.json("annotate", "old/cart.ts", "open", "--intent", "Opens");
  repo.json("annotate", "old/print.ts", "bill", "--intent", "Prints", "--depends-on", "old/cart.ts:fee=in cents");
  repo.commit("Rename", { "old/cart.ts": other("open") + fee("cost") });
  repo.commit("Move", {
    "old/cart.ts": other("open"),
    "old/print.ts": other("flush"),
    "new/freight.ts": other("track") + fee("cost"),
    "new/invoice.ts": other("send") + bill("bill"),
  });
  repo.commit("Rename again", {
    "new/freight.ts": other("track") + fee("price", 2),
    "new/invoice.ts": other("send") + bill("render"),
  });

  test("history has the note, under today's name", () => {
    expect(placesOf(repo.json("history", "new/freight.ts", "price").timeline)).toEqual(["new/freight.ts price"]);
  });

  test.each([["new/freight.ts price"], ["new/freight.ts"], ["new/freight.ts --lines 5:6"]])(
    "read %s has it",
    (target) => {
      expect(read(repo, ...target.split(" "))).toEqual(["new/freight.ts price: Charges by weight, changed"]);
    },
  );

  test("summary has it for the file and for each directory above, and no longer where it was", () => {
    expect(noted(repo, "new/freight.ts")).toEqual(["new/freight.ts price"]);
    expect(noted(repo, "new")).toEqual(["new/freight.ts price", "new/invoice.ts render"]);
    expect(noted(repo, ".")).toEqual(["new/freight.ts price", "new/invoice.ts render", "old/cart.ts open"]);
    expect(noted(repo, "old/cart.ts", "--stale")).toEqual([]);
  });

  test.each([["new/freight.ts price"], ["new/freight.ts"], ["new"]])("deps %s names the dependent", (target) => {
    expect(placesOf(repo.json("deps", ...target.split(" ")).dependents)).toEqual(["new/invoice.ts render"]);
  });

  test("an older commit knows it by the name that it had there", () => {
    expect(read(repo, "old/cart.ts", "cost", "--rev", "HEAD~2")).toEqual([
      "old/cart.ts cost: Charges by weight, changed",
    ]);
  });
});

function annotated(files, ...target) {
  const repo = Sandbox.repo(files);
  repo.json("annotate", ...target, "--intent", "Why");
  return repo;
}

test("a note follows a rename that is not committed yet", () => {
  const repo = annotated({ "a.ts": other("open") + fee("fee") }, "a.ts", "fee");
  repo.write({ "a.ts": other("open") + fee("cost") });
  expect(read(repo, "a.ts", "cost")).toEqual(["a.ts cost: Why, changed"]);
});

test("a note stays with its function when another takes over the old name", () => {
  const repo = annotated({ "a.ts": fee("fee") }, "a.ts", "fee");
  repo.commit("Retire", { "a.ts": fee("oldFee") });
  repo.commit("Anew", {
    "a.ts": `${fee("oldFee")}export function fee(items: Item[]): number {\n  return lookUp(TARIFF, zoneOf(items));\n}\n`,
  });
  expect(read(repo, "a.ts", "oldFee")).toEqual(["a.ts oldFee: Why, changed"]);
  expect(read(repo, "a.ts", "fee")).toEqual([]);
});

test("the notes on a class and on its methods follow its rename", () => {
  const source = (name) =>
    `class ${name}:\n    def total(self):\n        return sum(line.price for line in self.lines)\n`;
  const repo = annotated({ "a.py": source("Cart") }, "a.py", "Cart.total");
  repo.json("annotate", "a.py", "Cart", "--intent", "Holds lines");
  repo.commit("Rename", { "a.py": source("Basket") });
  expect(read(repo, "a.py", "total")).toEqual([
    "a.py Basket::total: Why, current",
    "a.py Basket: Holds lines, changed",
  ]);
});

test("a note on a deleted overload does not pass to the one that is left", () => {
  const methods = [
    "  void put(int n) {\n    out.writeDigits(n, RADIX);\n  }\n",
    "  void put(String s) {\n    log.add(s);\n  }\n",
  ];
  const repo = annotated({ "A.java": `class A {\n${methods.join("")}}\n` }, "A.java:2");
  repo.commit("Drop", { "A.java": `class A {\n${methods[1]}}\n` });
  expect(read(repo, "A.java", "put")).toEqual([]);
  expect(read(repo, "A.java")).toEqual(["A.java A::put: Why, gone"]);
});

test("a note follows a function out of a file that was then deleted, but not into a copy", () => {
  const repo = annotated({ "a.ts": other("open") + fee("fee"), "b.ts": other("track") }, "a.ts", "fee");
  repo.commit("Copy", { "c.ts": fee("fee") });
  repo.commit("Merge files", { "a.ts": null, "b.ts": other("track") + fee("fee") + bill("bill") });
  expect(read(repo, "b.ts", "fee")).toEqual(["b.ts fee: Why, current"]);
  expect(read(repo, "c.ts", "fee")).toEqual([]);
});

test("a name that lived only on a branch is followed through the merge", () => {
  const repo = Sandbox.repo({ "a.ts": other("open") });
  repo.git("switch", "-qc", "side");
  repo.commit("Add", { "a.ts": other("open") + fee("fee") });
  repo.json("annotate", "a.ts", "fee", "--intent", "Why");
  repo.commit("Rename", { "a.ts": other("open") + fee("cost") });
  repo.git("switch", "-q", "main");
  repo.commit("Main", { "a.ts": bill("bill") + other("open") });
  repo.git("merge", "-q", "side");
  expect(read(repo, "a.ts", "cost")).toEqual(["a.ts cost: Why, changed"]);
});

test("a rename of long ago is followed for its unit, while a whole file says what it skipped", () => {
  const repo = annotated({ "a.ts": fee("fee") }, "a.ts", "fee");
  const commits = Array.from({ length: 130 }, (_, index) => {
    const text = fee("cost") + other(`step${index}`);
    const from = index === 0 ? "from refs/heads/main^0\n" : "";
    return `commit refs/heads/main\ncommitter T <t@example.com> ${1_800_000_000 + index} +0000\ndata 0\n${from}M 100644 inline a.ts\ndata ${text.length}\n${text}\n`;
  });
  repo.exec(["git", "fast-import", "--quiet"], { stdin: commits.join("") });
  repo.git("reset", "-q", "--hard");
  expect(read(repo, "a.ts", "cost")).toEqual(["a.ts cost: Why, changed"]);
  expect(repo.json("summary", "a.ts").warnings).toEqual([expect.stringContaining("ask for a unit")]);
});

test("the note of a deleted unit does not pass to its twin", () => {
  const first = "if WINDOWS:\n    def clock():\n        return performance_counter()\n";
  const repo = Sandbox.repo({ "m.py": `${first}else:\n    def clock():\n        return wall_time_since(EPOCH)\n` });
  repo.json("annotate", "m.py:5", "--intent", "Elsewhere");
  repo.commit("Support Windows alone", { "m.py": first });
  expect(read(repo, "m.py", "clock")).toEqual([]);
  expect(read(repo, "m.py")).toEqual(["m.py clock: Elsewhere, gone"]);
});
