import type { LanguageId } from "../../syntax/languages/index.ts";
import { byName } from "./by-name.ts";
import type { Dialect } from "./dialect.ts";
import { javascript } from "./javascript/index.ts";
import { python } from "./python/index.ts";

const c = byName("c");

const DIALECTS: Partial<Record<LanguageId, Dialect>> = {
  typescript: javascript,
  tsx: javascript,
  javascript,
  python,
  c,
  cpp: c,
};

export function dialectOf(language: LanguageId): Dialect {
  return DIALECTS[language] ?? byName(language);
}
