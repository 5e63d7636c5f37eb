import { expect, test } from "bun:test";
import { typescript } from "../../src/languages/typescript/index.ts";
import { matchUnits } from "../../src/lineage/units/match.ts";
import { parseOutline } from "../../src/syntax/outline.ts";

async function match(before, after) {
  const outlined = async (text) => ({ text, units: (await parseOutline(typescript, text)).units });
  const { pairs, added, removed } = matchUnits(await outlined(before), await outlined(after));
  return [
    ...pairs.map((pair) => `${pair.before.name} > ${pair.after.name}: ${pair.changes.join(" ")}`),
    ...added.map(({ name }) => `+ ${name}`),
    ...removed.map(({ name }) => `- ${name}`),
  ];
}

const parse = "(text) {\n  const fields = text.split(SEPARATOR);\n  return fields.map(Number).filter(isFinite);\n}\n";
const print = "(rows) {\n  for (const row of rows) console.log(pad(row.label, WIDTH), row.value);\n}\n";

test("units are paired whatever their order", async () => {
  expect(await match(`function a${parse}function b${print}`, `function b${print}function a${parse}`)).toEqual([
    "b > b: ",
    "a > a: ",
  ]);
});

test("two renames at once go by the code", async () => {
  expect(await match(`function a${parse}function b${print}`, `function c${print}function d${parse}`)).toEqual([
    "b > c: renamed",
    "a > d: renamed",
  ]);
});

test("a function that keeps its name is the same one, however it was rewritten", async () => {
  expect(await match(`function a${parse}`, `function a${print}`)).toEqual(["a > a: body signature"]);
});

test("a method that becomes a function has moved", async () => {
  expect(await match(`class A {\nread${parse}}\n`, `class A {\n}\nfunction read${parse}`)).toContain(
    "A::read > read: signature moved",
  );
});

test("short functions that only look alike are not paired", async () => {
  expect(await match("function width() { return w; }", "function height() { return h; }")).toEqual([
    "+ height",
    "- width",
  ]);
});
