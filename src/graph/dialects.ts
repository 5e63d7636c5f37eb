import { LANGUAGES } from "../languages/index.ts";
import type { Dialect } from "../syntax/facts/index.ts";
import { DamagedGraph } from "./store/database.ts";

// Importing this file loads every dialect, so only code that updates or resolves the graph should do so.
const DIALECTS = new Map(
  await Promise.all(LANGUAGES.map(async ({ id, loadCalls }) => [id, await loadCalls()] as const)),
);

export function dialectOf(language: string): Dialect {
  const found = DIALECTS.get(language);
  if (!found) throw new DamagedGraph(`unknown language ${language}`);
  return found.dialect;
}
