/** The graph holds the files that git lists. For any other path an empty answer would be wrong. */

import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { join, posix } from "node:path";
import type { Repository } from "../git/repository.ts";
import { inputError, type UltragitError } from "../support/errors.ts";
import { directoriesAbove, isWithin } from "../support/paths.ts";
import { shellQuote } from "../support/words.ts";

export const OUTSIDE_GRAPH = "outside_graph";

/** Why the graph lacks a path, and where to ask. Undefined if the path just holds no code. */
export async function explainOutside({ root, git }: Repository, path: string): Promise<UltragitError | undefined> {
  if (root === undefined) return undefined;
  const outside = (reason: string, hint: string): UltragitError =>
    inputError(OUTSIDE_GRAPH, `${path} ${reason}, so it is not in the call graph`, hint);
  const nested = [path, ...directoriesAbove(path)].find((each) => each !== "." && existsSync(join(root, each, ".git")));
  if (nested) {
    const hint = `Ask there, with \`ultragit -C ${shellQuote(nested)}\`. For its uses here, run \`git grep -w NAME\`.`;
    return outside(nested === path ? "is another repository" : `belongs to the repository in ${nested}`, hint);
  }
  if (lstatSync(join(root, path), { throwIfNoEntry: false })?.isSymbolicLink()) {
    return outside("is a symbolic link", `Ask about ${posix.join(path, "..", readlinkSync(join(root, path)))}.`);
  }
  const ignored = await git.list(
    ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", path.split("/")[0] ?? path],
    "\0",
  );
  const isIgnored = ignored.some((entry) => isWithin(path, entry.replace(/\/$/, "")));
  return isIgnored ? outside("is ignored by git", "For its uses, run `git grep -w NAME`.") : undefined;
}
