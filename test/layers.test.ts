import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const LAYERS = [
  "cli",
  "mcp",
  "commands",
  "check",
  "upkeep",
  "pipeline",
  "lineage",
  "graph",
  "notes",
  "suggest",
  "retrieval",
  "source",
  "languages",
  "syntax",
  "workspace",
  "git",
  "support",
];

const src = join(import.meta.dir, "../src");
const sources = [...new Bun.Glob("*/**/*.ts").scanSync(src)].map((path) => ({
  path,
  text: readFileSync(join(src, path), "utf8"),
}));
const rankOf = (path) => LAYERS.indexOf(path.split("/")[0]);

test("every folder of the source is a known layer", () => {
  expect(sources.length).toBeGreaterThan(0);
  expect(sources.filter(({ path }) => rankOf(path) < 0).map(({ path }) => path)).toEqual([]);
});

test.todo("imports point down the layers, never up", () => {
  const upward = sources.flatMap(({ path, text }) =>
    [...text.matchAll(/(?:from |import\()"(\.[^"]+\.ts)"/g)]
      .map(([, specifier]) => join(dirname(path), specifier))
      .filter((target) => rankOf(target) < rankOf(path))
      .map((target) => `${path} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

test("only the git layer starts git", () => {
  const starters = sources.filter(({ text }) => /spawn(Sync)?\(\s*\[\s*"git"/.test(text));
  expect(starters.map(({ path }) => path)).toEqual(["git/git.ts"]);
});
