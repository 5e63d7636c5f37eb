import { expect, test } from "bun:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { Sandbox } from "../support/sandbox.ts";

const repeat = (count, write) => Array.from({ length: count }, (_, n) => write(n)).join("");
const body = (lines) => repeat(lines, (n) => `    total += weigh(items, ${n});\n`);
const TYPED = "items: Map<string, [number, string]>, done: (error: Error | null) => void = () => {}";
const method = (n, lines) => `  step${n}<T>(${TYPED}): Promise<Record<string, T>> {\n${body(lines)}  }\n`;
const FILES = {
  "short.ts": `class A {\n  size = 0;\n${method(0, 1)}}\n`,
  "fields.ts": `class B {\n${repeat(40, (n) => `  field${n} = 0;\n`)}${method(0, 70)}}\n`,
  "typed.ts": `class C {\n${repeat(12, (n) => method(n, 8))}}\n`,
  "dense.ts": `${repeat(100, (n) => `function tiny${n}() {}\n`)}function large() {\n${body(9)}}\n`,
};
const repo = Sandbox.repo(FILES);
const outline = (...args) => repo.run(["outline", ...args, "--format=text"]).stdout;

test.each([
  ["fields.ts", `42 step0<T>(${TYPED})`, "minor units"],
  ["typed.ts", "2 step0(items, done)\n", "types"],
  ["dense.ts", "101 large\n", "shorter units, signatures"],
])("the outline of %s is cut to a fifth of its tokens, and says how", (file, kept, cut) => {
  const text = outline(file);
  expect(text).toContain(kept);
  expect(text).toEndWith(`Incomplete: left out ${cut}; --level summary has them.\n`);
  expect(countTokens(text)).toBeLessThanOrEqual(countTokens(FILES[file]) / 5);
});

test("a short file, a unit and --level summary are not cut", () => {
  expect(outline("short.ts")).toContain("2 size\n");
  expect(outline("typed.ts", "step3")).toContain(TYPED);
  expect(outline("dense.ts", "--level=summary")).toContain("function tiny99()");
});
