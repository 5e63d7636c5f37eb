import { isRecord } from "../support/collections.ts";
import { estimateTokens } from "../support/words.ts";

/** How much of each kind of value is kept. */
interface Caps {
  /** Characters of a text. */
  readonly text: number;
  /** Items of a list within an item. */
  readonly inner: number;
  /** Items of a list of the result itself. */
  readonly outer: number;
}

/** Each cap is lowered no further than needed, and as far as its floor before the next is tried: details go first. */
const STEPS: readonly (readonly [cap: keyof Caps, floor: number])[] = [
  ["inner", 10],
  ["text", 400],
  ["inner", 2],
  ["outer", 1],
  ["inner", 0],
  ["outer", 0],
];

/** These go only with the item that holds them. */
const VITAL = new Set(["constraints", "constraint_ids", "earlier_constraints"]);

/**
 * The result as JSON, cut if need be to about `maxTokens`, with a warning of what went. Lists keep their first items,
 * which are their best, unless they are named as having the newest last.
 */
export function withinBudget(result: object, maxTokens: number, newestLast: readonly string[] = []): string {
  const whole = JSON.stringify(result);
  if (maxTokens === 0 || estimateTokens(whole) <= maxTokens) return whole;
  const render = (caps: Caps): string => JSON.stringify(cutTo(result, caps, maxTokens, newestLast));
  const fits = (caps: Caps): boolean => estimateTokens(render(caps)) <= maxTokens;

  let caps: Caps = { text: whole.length, inner: whole.length, outer: whole.length };
  for (const [cap, floor] of STEPS) {
    const loose = caps;
    caps = { ...loose, [cap]: Math.min(floor, loose[cap]) };
    if (!fits(caps)) continue;
    for (let tooMany = loose[cap]; tooMany - caps[cap] > 1; ) {
      const middle = { ...caps, [cap]: (caps[cap] + tooMany) >>> 1 };
      if (fits(middle)) caps = middle;
      else tooMany = middle[cap];
    }
    break;
  }
  return render(caps);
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
      const cap = Math.min(value.length, isOuter ? caps.outer : VITAL.has(key) ? value.length : caps.inner);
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
