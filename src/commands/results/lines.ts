import type { TaggedLine } from "../command.ts";

/**
 * `jsonl` for a ranked result, which is only known as a whole: a line for each item of the tagged lists, and then
 * one with all the other fields.
 */
export async function* linesOf<Output extends object>(
  result: Output | Promise<Output>,
  tags: { readonly [Key in keyof Output]?: string },
): AsyncGenerator<TaggedLine> {
  const rest: [string, unknown][] = [];
  for (const [key, value] of Object.entries(await result)) {
    const type = tags[key as keyof Output];
    if (type && Array.isArray(value)) yield* value.map((entry) => ({ type, ...entry }));
    else rest.push([key, value]);
  }
  yield { type: "stats", ...Object.fromEntries(rest) };
}
