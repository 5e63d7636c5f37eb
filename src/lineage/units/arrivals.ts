import { type FilePatch, patchesOf } from "../../git/patches.ts";
import { mayBeSource } from "../../languages/index.ts";
import { IMPORT_OR_COMMENT } from "../../languages/patterns.ts";
import { significantLines } from "../../syntax/lines.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { shareIn } from "./similarity.ts";

/** Lines that a commit put into a file and took out of another. A unit may have come with them. */
export interface Arrival {
  readonly commit: string;
  readonly file: string;
  /** The file that lost the lines. */
  readonly from: string;
  /** Empty if that file was renamed. */
  readonly lines: readonly string[];
}

/** The share of a deleted paragraph that must turn up in one file. */
const MOVED_SHARE = 0.4;
/** A whole function can consist of short lines. */
export const MIN_LINE_LENGTH = 5;

const ARRIVALS = defineFact<[commit: string], Arrival[]>("arrivals");

/** The arrivals, in any file, of the newest `count` commits that changed these paths. */
export async function findArrivals(
  { repo, cache }: Workspace,
  tip: string,
  paths: readonly string[],
  count: number,
): Promise<Arrival[]> {
  const commits = await repo.git.list(["rev-list", "--no-merges", `--max-count=${count}`, tip, "--", ...paths], "\n");
  const byCommit = new Map(commits.map((commit) => [commit, cache.get(ARRIVALS(commit))]));
  const unknown = commits.filter((commit) => !byCommit.get(commit));
  for await (const { commit, files } of patchesOf(repo, unknown)) {
    const arrivals = arrivalsAmong(commit, files);
    byCommit.set(commit, arrivals);
    cache.set(ARRIVALS(commit), arrivals);
  }
  return [...byCommit.values()].flatMap((arrivals) => arrivals ?? []);
}

function arrivalsAmong(commit: string, files: readonly FilePatch[]): Arrival[] {
  const gains = new Map<FilePatch, Set<string>>();
  const gainers = new Map<string, FilePatch[]>();
  for (const file of files.filter(({ path }) => path !== "" && mayBeSource(path))) {
    // A line that a file both lost and gained only moved within it.
    const gained = evidenceIn(file.added.join("\n")).difference(evidenceIn(file.removed.join("\n")));
    gains.set(file, gained);
    for (const line of gained) gainers.get(line)?.push(file) ?? gainers.set(line, [file]);
  }

  return files.flatMap(({ oldPath, path, removed }) => {
    const arrived = new Map<string, Set<string>>(oldPath && path && oldPath !== path ? [[path, new Set()]] : []);
    for (const lines of removed.flatMap((hunk) => hunk.split(/\n\s*\n/)).map(evidenceIn)) {
      for (const file of new Set([...lines].flatMap((line) => gainers.get(line) ?? []))) {
        if (shareIn(lines, gains.get(file) ?? new Set()) < MOVED_SHARE) continue;
        for (const line of lines) arrived.getOrInsert(file.path, new Set()).add(line);
      }
    }
    return [...arrived].map(([file, lines]) => ({ commit, file, from: oldPath, lines: [...lines] }));
  });
}

function evidenceIn(text: string): Set<string> {
  return new Set([...significantLines(text, MIN_LINE_LENGTH)].filter((line) => !IMPORT_OR_COMMENT.test(line)));
}
