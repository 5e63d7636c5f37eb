/** The graph lacks the files that a sparse checkout leaves out. This tells whether that could change an answer. */

import { escapePattern, grep } from "../git/grep.ts";
import { languageOf } from "../languages/index.ts";
import { isWithin } from "../support/paths.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { SkippedFiles } from "./skipped.ts";

/** With more names or files than this, a search takes long and nearly always finds one. */
const MAX_WORDS = 500;
const MAX_FILES = 5000;

/** The source files that a sparse checkout leaves out of the work tree. */
export async function listSparseSources({ repo, config }: Workspace): Promise<string[]> {
  if (config.get("core.sparsecheckout") !== "true") return [];
  const entries = await repo.git.list(["ls-files", "-t", "-z"], "\0");
  return entries.flatMap((entry) => (entry.startsWith("S ") ? entry.slice(2) : [])).filter((path) => languageOf(path));
}

/** Whether such a file was asked about, mentions a name that was, or may define something that the answer left unresolved. */
export async function isSparseRelevant(
  workspace: Workspace,
  { kind, commit }: Snapshot,
  { words, patterns, paths, unresolved }: SkippedFiles,
): Promise<boolean> {
  const absent = kind === "worktree" ? await listSparseSources(workspace) : [];
  if (absent.length === 0) return false;
  if (patterns.length > 0 || unresolved.size > 0 || words.size > MAX_WORDS || absent.length > MAX_FILES) return true;
  if (paths.values().some((wanted) => absent.some((path) => isWithin(path, wanted)))) return true;
  if (words.size === 0) return false;
  const query = { pattern: [...words].map(escapePattern).join("|"), flags: ["-w"] };
  const { files, isComplete } = await grep(workspace.repo.git, { kind: "commit", commit }, query, absent);
  return files.size > 0 || !isComplete;
}
