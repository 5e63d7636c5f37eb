import type { LanguageId } from "../../languages/index.ts";
import { byName } from "./by-name.ts";
import type { Dialect } from "./dialect.ts";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { javascript } from "./javascript/index.ts";
import { python } from "./python/index.ts";
import { rust } from "./rust/index.ts";

const DIALECTS: Partial<Record<LanguageId, Dialect>> = {
  typescript: javascript,
  tsx: javascript,
  javascript,
  python,
  rust,
  go,
  java,
  cpp: byName("c"),
};

/** A language without a dialect of its own is resolved by name. */
export function dialectOf(language: LanguageId): Dialect {
  return DIALECTS[language] ?? byName(language);
}
