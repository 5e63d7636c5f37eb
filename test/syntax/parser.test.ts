import { expect, spyOn, test } from "bun:test";
import { python } from "../../src/languages/python/index.ts";
import { withTree } from "../../src/syntax/parser.ts";

test("a parse is given up for the processor time that it uses, and not for the time that it waits", async () => {
  const parse = () => withTree(python, "x = 1\n".repeat(1000), (root) => root.childCount);
  await parse();
  let now = 0;
  using _clock = spyOn(performance, "now").mockImplementation(() => (now += 60_000));
  expect(await parse()).toBe(1000);
  using _usage = spyOn(process, "cpuUsage").mockReturnValue({ user: 60_000_000, system: 0 });
  await expect(parse()).rejects.toMatchObject({ code: "parse_timeout" });
});

test("a tree that is kept serves the same text, until newer ones take its place", async () => {
  const parse = (text, options) => withTree(python, text, (root) => root.tree, options);
  const kept = await parse("a = 1\n", { keeps: true });
  expect(await parse("a = 1\n")).toBe(kept);
  expect(await parse("a = 2\n")).not.toBe(kept);
  for (let count = 0; count < 100; count++) await parse(`b = ${count}\n`, { keeps: true });
  expect(await parse("a = 1\n")).not.toBe(kept);
  expect(await withTree(python, "a = 1\n", (root) => root.text)).toBe("a = 1\n");
});
