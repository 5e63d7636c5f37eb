/** Stage 1, scope: from targets to parts. `resolve.ts` turns what the user typed into a target first. */

import { mayBeSource } from "../../languages/index.ts";
import type { CodeReader } from "../../source/index.ts";
import { type FileScope, rangesOf, type Scope, type Target, wholeFile } from "../../source/scope.ts";
import { problemWith } from "../../source/source-file.ts";
import type { Source } from "../../support/streams.ts";
import type { Warning } from "../../support/warning.ts";

export interface ScopeOptions {
  /**
   * Asks for a part for each file. `outlines` also parses each file of a directory; `paths` leaves that to the stages
   * that need it. Without this, a target is one part.
   */
  readonly byFile?: "paths" | "outlines";
}

export interface Part {
  /** What was asked about. */
  readonly target: Target;
  /** Whether the target is split by file. Its parts then come in the order of their paths, a directory's own first. */
  readonly isSplit: boolean;
  /** The file or directory that this part covers. */
  readonly path: string;
  /** The code at that path. Undefined if it is gone, was not parsed, or has no grammar. */
  readonly scope: Scope | undefined;
  /** Whether the path is one of the files of a directory target. */
  readonly isListed?: true;
  readonly warnings: readonly Warning[];
}

export async function* scope(
  targets: Source<Target>,
  { byFile }: ScopeOptions,
  { code }: { readonly code: CodeReader },
): AsyncGenerator<Part> {
  for await (const target of targets) {
    const whole = { target, isSplit: byFile !== undefined };
    yield { ...whole, path: target.path, scope: target.kind === "gone" ? undefined : target, warnings: [] };
    if (!byFile || target.kind !== "directory") continue;

    for (const path of await code.snapshot.filesUnder(target.path)) {
      const file = byFile === "outlines" && mayBeSource(path) ? await code.readSource(path) : undefined;
      const message = file?.language && (await findProblem(wholeFile(file), code));
      yield { ...whole, path, isListed: true, scope: file && wholeFile(file), warnings: message ? [{ message }] : [] };
    }
  }
}

/**
 * What may be wrong with the units in a scope. A syntax error below the scope cannot have changed it, and one in
 * excluded code is not for the reader to fix.
 */
export async function findProblem(scope: FileScope, code: CodeReader): Promise<string | undefined> {
  const { file, path } = scope;
  const end = Math.max(...rangesOf(scope).map((range) => range.end));
  // An error right after a unit may be where the parser cut that unit short.
  const next = file.units.find(({ lines }) => lines.start > end)?.lines.start ?? Number.POSITIVE_INFINITY;
  const problem = problemWith({ ...file, errorLines: file.errorLines.filter((line) => line <= next) });
  return problem && (await code.findExcluded([path])).size === 0 ? problem : undefined;
}
