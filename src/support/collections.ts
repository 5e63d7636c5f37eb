/** The first item for each key, in order. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return [...Map.groupBy(items, keyOf).values()].map((group) => group[0] as T);
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function isDefined<T>(value: T | null | undefined): value is T {
  return value !== undefined && value !== null;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Compares by code unit, so that the locale cannot change an answer. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The first `limit` items; 0 means no limit. */
export function takeFirst<T>(items: readonly T[], limit: number): T[] {
  return limit === 0 ? [...items] : items.slice(0, limit);
}

export function takeLast<T>(items: readonly T[], limit: number): T[] {
  return limit === 0 ? [...items] : items.slice(-limit);
}
