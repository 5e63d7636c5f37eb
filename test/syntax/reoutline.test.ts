import { expect, test } from "bun:test";
import { languageOf } from "../../src/languages/index.ts";
import { parseOutline } from "../../src/syntax/outline.ts";
import { reoutline } from "../../src/syntax/reoutline.ts";

const many = (unit) => Array.from({ length: 40 }, (_, index) => unit(`f${index}_`)).join("\n");
const TS = many((name) => `/** Doc. */\nfunction ${name}() {\n  return "${name}";\n}\n`);
const C = `#include "a.h"\n\nint later(void);\n\n${many((name) => `int ${name}(void)\n{\n\treturn go("${name}");\n}\n`)}`;
const PY = many((name) => `class ${name}:\n    def run(self):\n        return "${name}"\n`);

/** Whether the edit was parsed in part. If so, the result must be that of a whole parse. */
async function isParsedInPart(file, before, from, to) {
  const language = languageOf(file);
  const after = before.replace(from, to);
  expect(after).not.toBe(before);
  const outline = await reoutline(language, after, { text: before, outline: await parseOutline(language, before) });
  if (outline) expect(outline).toEqual(await parseOutline(language, after));
  return outline !== undefined;
}

test.each([
  ["a longer body", "a.ts", TS, 'return "f9_";', "a();\n  b();"],
  ["a new function", "a.ts", TS, /$/, "\nfunction added() {}\n"],
  ["a rename", "a.c", C, "int f20_(", "int other("],
  ["a new method", "a.py", PY, 'return "f9_"\n', "pass\n\n    def stop(self):\n        pass\n"],
])("%s is parsed in part", async (_, ...edit) => {
  expect(await isParsedInPart(...edit)).toBe(true);
});

test.each([
  ["an export list", "a.ts", TS, /$/, "\nexport { f3_ };\n"],
  [
    "a comment around many functions",
    "a.ts",
    TS,
    /function f9_[^@]*function f20_/,
    (all) => `/*\n${all.replaceAll("*/", "")}`,
  ],
  ["a namespace around many functions", "a.cpp", C, /int f9_[^@]*"f20_"\);\n}\n/, "namespace n {\n$&}\n"],
  ["the body of a distant prototype", "a.c", C, /$/, "\nint later(void)\n{\n\treturn 0;\n}\n"],
  ["a syntax error", "a.py", PY, 'return "f9_"', "return ("],
])("%s needs a whole parse", async (_, ...edit) => {
  expect(await isParsedInPart(...edit)).toBe(false);
});
