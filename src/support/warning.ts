import type { Reporter } from "./reporter.ts";

/** A warning as data, for code that has no reporter. Unless it is only advice, it marks the result as incomplete. */
export interface Warning {
  readonly message: string;
  readonly isAdvice?: true;
}

export function reportAll(report: Reporter, warnings: readonly Warning[]): void {
  for (const { message, isAdvice } of warnings) report[isAdvice ? "advise" : "warn"](message);
}

/** The first few names, for a message. */
export function listSome(names: readonly string[], count: number): string {
  return names.slice(0, count).join(", ") + (names.length > count ? ", …" : "");
}
