import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { fitToBudget } from "../../src/mcp/budget.ts";

const numbers = (length) => Array.from({ length }, (_, n) => n);

test("any result fits its budget, and is either whole or marked as cut", async () => {
  const item = fc.record({ name: fc.string(), body: fc.string({ size: "large" }), uses: fc.array(fc.string()) });
  const results = fc.record({ first: fc.array(item, { maxLength: 40, size: "max" }), second: fc.array(item) });
  await fc.assert(
    fc.property(results, fc.integer({ min: 100, max: 3000 }), (result, budget) => {
      const text = fitToBudget(result, budget);
      expect(text.length / 4).toBeLessThanOrEqual(budget);
      if (JSON.stringify(result).length / 4 <= budget) expect(text).toBe(JSON.stringify(result));
      else expect(JSON.parse(text).complete).toBe(false);
    }),
    { seed: 7, numRuns: 60 },
  );
});

test("details are cut before items, and constraints only with their item", () => {
  const units = numbers(5).map(() => ({ constraints: numbers(12), callers: numbers(500) }));
  const cut = JSON.parse(fitToBudget({ units, warnings: ["earlier"] }, 130));
  expect(cut.units.map(({ constraints }) => constraints.length)).toEqual([12, 12, 12, 12, 12]);
  expect(cut.warnings).toEqual(["earlier", expect.stringContaining("of units[].callers")]);
});

test("a history keeps its newest entries", () => {
  expect(JSON.parse(fitToBudget({ commits: numbers(500) }, 100, ["commits"])).commits.at(-1)).toBe(499);
});
