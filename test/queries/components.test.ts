import { expect, test } from "bun:test";
import { addRawNote, foreignNote, foreignRegion } from "../support/notes.ts";
import { Sandbox } from "../support/sandbox.ts";
import { listing, outline } from "../syntax/support.ts";

/** Large enough that a file in another language would be parsed in parts. */
const FILLER = Array.from(
  { length: 120 },
  (_, n) => `function filler${n}() {\n  return "${"x".repeat(60)}";\n}\n\n`,
).join("");

const FILES = {
  vue: (code, markup) =>
    `<script setup lang="ts">\n${code}</script>\n\n<template>\n${markup}</template>\n\n<style>\np { top: 0 }\n</style>\n`,
  svelte: (code, markup) => `<script lang="ts">\n${code}</script>\n\n${markup}\n<style>\np { top: 0 }\n</style>\n`,
  astro: (code, markup) => `---\n${code}---\n\n${markup}\n<style>\np { top: 0 }\n</style>\n`,
};
const EXTENSIONS = Object.keys(FILES);

test.each(EXTENSIONS)("a .%s file has the units of its script, and its template", async (extension) => {
  const text = FILES[extension]("const limit = 1\n\nfunction total() {}\nconst last = 2\n", "<p>a</p>\n");
  expect(await listing(extension, text)).toEqual([
    "constant limit",
    "function total",
    "constant last",
    "+module <template>",
  ]);
  expect((await outline(extension, text)).units[2].lines).toEqual({ start: 5, end: 5 });
});

test.each(EXTENSIONS)("in a .%s template, markup counts and layout does not", async (extension) => {
  const hash = async (markup) => (await outline(extension, FILES[extension]("", markup))).units[0].fingerprint;
  const before = await hash('<p class="a">one two</p>\n');
  expect(await hash("<p\n  class='a'\n>\n  <!-- Why. -->\n  one\n  two\n</p>\n")).toBe(before);
  expect(await hash('<p class="b">one two</p>\n')).not.toBe(before);
});

test.each(EXTENSIONS)("any prefix of a .%s file can be read", async (extension) => {
  const text = FILES[extension](
    "let a\n",
    '<A :b="c" d={`${e}`} v-for="f in g">{{ h }}{#if i}{j && <k>l</k>}{/if}</A>\n',
  );
  for (let end = 0; end <= text.length; end++) {
    for (const { lines } of (await outline(extension, text.slice(0, end))).units)
      expect(lines.start).toBeLessThanOrEqual(lines.end);
  }
});

test.each(EXTENSIONS)("notes and history follow a function and the template of a .%s file", (extension) => {
  const path = `Cart.${extension}`;
  const version = (result, word) =>
    FILES[extension](`${FILLER}function total() {\n  return ${result};\n}\n`, `<h1>Cart</h1>\n\n<p>${word}</p>\n`);
  const repo = Sandbox.repo({ [path]: version(1, "empty") });
  repo.json("annotate", "--intent", "In cents", "--", path, "total");
  repo.commit("Reword", { [path]: version(1, "none") });
  repo.commit("Double", { [path]: version(2, "none") });
  const subjects = (anchor) => repo.json("history", path, anchor).commits.map(({ subject }) => subject);
  expect([subjects("total"), subjects("<template>")]).toEqual([
    ["Start", "Double"],
    ["Start", "Reword"],
  ]);
  expect(repo.json("read", path, "total").regions.map(({ intent }) => intent)).toEqual(["In cents"]);
});

test("notes by lines and on the whole file, from when a component had no units, are still shown", () => {
  const text = FILES.vue("function total() {\n  return 1;\n}\n", "  <h1>Cart</h1>\n  <p>empty</p>\n");
  const repo = Sandbox.repo({ "Cart.vue": text });
  const atLines = (intent, start, end) => foreignRegion("Cart.vue", "", { intent, lines: { start, end } });
  const regions = [atLines("code", 3, 3), atLines("markup", 9, 9), atLines("style", 13, 13), atLines("across", 4, 8)];
  addRawNote(repo, "HEAD", foreignNote([...regions, foreignRegion("Cart.vue", "", { intent: "file" })]));
  repo.commit("Add a comment", { "Cart.vue": `<!-- The cart. -->\n${text}` });
  const intents = (...args) => repo.json("read", "Cart.vue", ...args).regions.map(({ intent }) => intent);
  expect(intents().sort()).toEqual(["across", "code", "file", "markup", "style"]);
  expect(intents("total")).toContain("code");
  expect(intents("--lines", "10:10")).toContain("markup");
});

test("check sees a change to a style, and a template's call of a deleted function", () => {
  const text = FILES.svelte('import { price } from "./money";\n', "<p>{price(1)}</p>\n");
  const repo = Sandbox.repo({ "Cart.svelte": text, "money.ts": "export function price(c) {}\nexport const a = 1;\n" });
  repo.json("annotate", "--intent", "Pinned", "--constraint", "Stays at the top", "--", "Cart.svelte");
  repo.write({ "Cart.svelte": text.replace("top: 0", "top: 1px"), "money.ts": "export const a = 1;\n" });
  const { findings } = repo.json("check");
  expect(findings.map(({ kind }) => kind).sort()).toEqual(["callers", "constraints"]);
  for (const finding of findings) expect(JSON.stringify(finding)).toContain("Cart.svelte");
});
