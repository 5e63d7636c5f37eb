import { isRecord } from "../support/collections.ts";
import { counted, estimateTokens } from "../support/words.ts";

/** How much of each kind of value is kept. */
interface Caps {
  /** Characters of a string. */
  readonly text: number;
  /** Items of a nested list. */
  readonly inner: number;
  /** Items of a top-level list. */
  readonly outer: number;
}

/** Limits are lowered in this order, each as little as needed and at most to its floor, so details are cut first. */
const STEPS: readonly (readonly [cap: keyof Caps, floor: number])[] = [
  ["inner", 10],
  ["text", 400],
  ["inner", 2],
  ["outer", 1],
  ["inner", 0],
  ["outer", 0],
];

/** These nested lists are dropped only with their parent. */
const KEPT_WHOLE = new Set(["constraints", "constraint_ids", "earlier_constraints"]);

/**
 * The result as JSON, cut to about `maxTokens`, with a warning that says what was removed. Lists are ranked, so they
 * keep their first items. Those in `newestLast` keep their last.
 */
export function fitToBudget(result: object, maxTokens: number, newestLast: readonly string[] = []): string {
  const whole = JSON.stringify(result);
  if (maxTokens === 0 || estimateTokens(whole) <= maxTokens) return whole;
  const render = (caps: Caps): string => JSON.stringify(cutTo(result, caps, maxTokens, newestLast));
  const fits = (caps: Caps): boolean => estimateTokens(render(caps)) <= maxTokens;

  let caps: Caps = { text: whole.length, inner: whole.length, outer: whole.length };
  for (const [cap, floor] of STEPS) {
    const previous = caps;
    caps = { ...previous, [cap]: Math.min(floor, previous[cap]) };
    if (!fits(caps)) continue;
    for (let tooMany = previous[cap]; tooMany - caps[cap] > 1; ) {
      const middle = { ...caps, [cap]: (caps[cap] + tooMany) >>> 1 };
      if (fits(middle)) caps = middle;
      else tooMany = middle[cap];
    }
    break;
  }
  return render(caps);
}

/** Text puts the most important first, so it loses its last lines. `reword` is applied to what it says was left out. */
export function fitTextToBudget(text: string, maxTokens: number, reword: (line: string) => string): string {
  const whole = text.replace(/^Incomplete: .*/gm, reword);
  if (maxTokens === 0 || estimateTokens(whole) <= maxTokens) return whole;
  const lines = whole.trimEnd().split("\n");
  const ending = (left: number): string =>
    `Left out ${counted(left, "line")} to fit ${maxTokens} tokens; narrow the question.`;
  let room = maxTokens - estimateTokens(ending(lines.length));
  const kept = lines.filter((line) => {
    room -= estimateTokens(`${line}\n`);
    return room >= 0;
  });
  return `${[...kept, ending(lines.length - kept.length)].join("\n")}\n`;
}

function cutTo(result: object, caps: Caps, maxTokens: number, newestLast: readonly string[]): object {
  const dropped = new Map<string, number>();
  const shortened = new Set<string>();
  const cut = (value: unknown, path: string, key: string): unknown => {
    if (typeof value === "string") {
      if (value.length <= caps.text) return value;
      shortened.add(path);
      return `${value.slice(0, caps.text).toWellFormed()}…`;
    }
    if (Array.isArray(value)) {
      const isOuter = path === key;
      const cap = Math.min(value.length, isOuter ? caps.outer : KEPT_WHOLE.has(key) ? value.length : caps.inner);
      if (cap < value.length) dropped.set(path, (dropped.get(path) ?? 0) + value.length - cap);
      const kept = isOuter && newestLast.includes(key) ? value.slice(value.length - cap) : value.slice(0, cap);
      return kept.map((item) => cut(item, `${path}[]`, key));
    }
    if (!isRecord(value)) return value;
    const entries = Object.entries(value).map(([name, inner]) => [
      name,
      cut(inner, path ? `${path}.${name}` : name, name),
    ]);
    return Object.fromEntries(entries);
  };

  const { warnings = [], ...fields } = cut(result, "", "") as { warnings?: string[] };
  const losses = [
    ...[...dropped].map(([path, count]) => `${count} of ${path}`),
    ...[...shortened].map((path) => `the end of ${path}`),
  ];
  const warning = `cut to fit ${maxTokens} tokens, leaving out ${losses.join(", ")}; narrow the question or raise max_tokens`;
  return losses.length === 0 ? result : { ...fields, warnings: [...warnings, warning], complete: false };
}
