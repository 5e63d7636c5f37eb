import { UltragitError } from "../support/errors.ts";

/** This clone lacks an object, or it is too large to read. */
export class Unreadable extends Error {}

/** Whether an error only means that history cannot be followed any further. */
export function isUnreadable(error: unknown): error is Error {
  if (error instanceof Unreadable) return true;
  return (
    error instanceof UltragitError && (error.code === "parse_timeout" || /promisor|lazy fetch/.test(error.message))
  );
}

/** The result, or `fallback` if this clone lacks the history for it. Any other failure is thrown. */
export function unlessUnreadable<T, F>(work: Promise<T>, fallback: F): Promise<T | F> {
  return work.catch((error: unknown) => {
    if (isUnreadable(error)) return fallback;
    throw error;
  });
}
