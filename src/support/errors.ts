/** Helpers that know nothing about git or notes. This file has the error type; `reporter.ts` has warnings. */

/** The one error type. The front ends print it and pick the exit status. */
export class UltragitError extends Error {
  constructor(
    /** `input` is the user's mistake (status 2); `failure` comes from git, Ollama or the disk (status 1). */
    readonly kind: "input" | "failure",
    /** Stable and in snake case, for programs. */
    readonly code: string,
    message: string,
    /** What to do about it. */
    readonly hint: string,
    cause?: unknown,
  ) {
    super(message, { cause });
  }
}

export function inputError(code: string, message: string, hint: string): UltragitError {
  return new UltragitError("input", code, message, hint);
}

export function failure(code: string, message: string, hint: string, cause?: unknown): UltragitError {
  return new UltragitError("failure", code, message, hint, cause);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT` or the like of a failed system call. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function asUltragitError(error: unknown): UltragitError {
  if (error instanceof UltragitError) return error;
  if (error instanceof Error && "syscall" in error) {
    return failure("io_failed", error.message, "Check the path, its permissions and the free disk space.", error);
  }
  const hint = "This is a bug. Run again with ULTRAGIT_LOG=debug and report it.";
  return failure("internal", messageOf(error), hint, error);
}
