import { byName } from "../languages/by-name.ts";
import { go } from "../languages/go/calls.ts";
import type { LanguageId } from "../languages/index.ts";
import { java } from "../languages/java/calls.ts";
import { javascript } from "../languages/javascript/calls/index.ts";
import { python } from "../languages/python/calls/index.ts";
import { rust } from "../languages/rust/calls/index.ts";
import type { Dialect } from "../syntax/facts/dialect.ts";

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
