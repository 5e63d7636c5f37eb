export interface Difference {
  /** A changed or missing value, a new field, or other words in text that is meant for people. */
  readonly kind: "value" | "added" | "wording";
  readonly path: string;
  readonly before: unknown;
  readonly after: unknown;
}

const PROSE = /\.(warnings|message|hint|findings\[[^\]]*\]\.text)$/;
/** Confidence falls with a note's age, and the two binaries are not asked at the same time. */
const AGEING = /\.(confidence|freshness)$/;
const AGEING_TOLERANCE = 0.011;

export function findDifferences(before: unknown, after: unknown, path = ""): Difference[] {
  if (Bun.deepEquals(before, after)) return [];
  if (AGEING.test(path) && Math.abs(Number(before) - Number(after)) < AGEING_TOLERANCE) return [];
  if (before && after && PROSE.test(path)) return [{ kind: "wording", path, before, after }];
  if (Array.isArray(before) && Array.isArray(after)) return compareLists(before, after, path);
  if (!isRecord(before) || !isRecord(after)) return [{ kind: "value", path, before, after }];
  return Object.keys({ ...before, ...after }).flatMap((key) =>
    key in before || key === "warnings" || key === "complete"
      ? findDifferences(before[key], after[key], `${path}.${key}`)
      : [{ kind: "added", path: `${path}.${key}`, before: undefined, after: after[key] }],
  );
}

/** Pairs items by what identifies them, so that one missing item or another order is one difference. */
function compareLists(before: unknown[], after: unknown[], path: string): Difference[] {
  const [old, now] = [indexItems(before), indexItems(after)];
  const differences = [...new Set([...old.keys(), ...now.keys()])].flatMap((key) =>
    findDifferences(old.get(key), now.get(key), `${path}[${key}]`),
  );
  const oldOrder = [...old.keys()].filter((key) => now.has(key));
  const newOrder = [...now.keys()].filter((key) => old.has(key));
  if (Bun.deepEquals(oldOrder, newOrder)) return differences;
  return [...differences, { kind: "value", path: `${path} (order)`, before: oldOrder, after: newOrder }];
}

function indexItems(items: unknown[]): Map<string, unknown> {
  const index = new Map<string, unknown>();
  for (const item of items) {
    let key = identify(item).replace(/[[\]]/g, "");
    while (index.has(key)) key += "'";
    index.set(key, item);
  }
  return index;
}

function identify(item: unknown): string {
  if (!isRecord(item)) return String(item);
  const anchor = isRecord(item.anchor) ? item.anchor.name : item.anchor;
  const isCommit = "subject" in item;
  return String(item.id ?? (isCommit ? item.commit : item.file ? `${item.file}::${anchor}` : item.type));
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
