/** Searches the text of a snapshot with `git grep`, which needs no index of ours and no parsing. */

import { escapePattern, grep } from "../git/grep.ts";
import { mayBeSource } from "../languages/index.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";

export interface TextSearch {
  /** A line must hold one of these. */
  readonly texts: readonly string[];
  /** `word` is a whole word, `part` any part of a line, and `anyCase` a part in upper or lower case. */
  readonly match: "word" | "part" | "anyCase";
  readonly directory: string;
}

const MATCH_FLAGS = { word: ["-w"], part: [], anyCase: ["-i"] };

/** The matching lines of each file that may be source. */
export async function findMentions(
  { repo, report }: Workspace,
  snapshot: Snapshot,
  { texts, match, directory }: TextSearch,
): Promise<Map<string, string[]>> {
  const query = { pattern: texts.map(escapePattern).join("|"), flags: MATCH_FLAGS[match] };
  const { files, isComplete } = await grep(repo.git, snapshot, query, [directory]);
  if (!isComplete) report.warn("this clone lacks some files, so a unit of that name in them was not found");
  const sources = [...files].filter(([path]) => mayBeSource(path));
  return new Map(sources.map(([path, lines]) => [path, lines.map(({ text }) => text)]));
}
