import { type FilePatch, patchesOf } from "../../git/patches.ts";
import { languageOf } from "../../languages/index.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { shareIn, tellingLines } from "./similarity.ts";

/** Lines that a commit put into a file and took out of another. A unit may have come with them. */
export interface Arrival {
  readonly commit: string;
  readonly file: string;
  readonly lines: readonly string[];
}

/** The share of a deleted paragraph that must turn up in one file. */
const MOVED_SHARE = 0.4;
/** Lines that many files have, and that declare no unit. */
const COMMONPLACE = /^(?:import|from|use|using|package|require|#\s*include)\b|^(?:\/[/*]|\*|# )/;

/** The arrivals in the newest `count` commits that changed these paths. Those in other files come too. */
export async function arrivalsIn(
  { repo, cache }: Workspace,
  tip: string,
  paths: readonly string[],
  count: number,
): Promise<Arrival[]> {
  const commits = await repo.git.list(["rev-list", "--no-merges", `--max-count=${count}`, tip, "--", ...paths], "\n");
  const byCommit = new Map(commits.map((commit) => [commit, cache.get<Arrival[]>(`arrivals ${commit}`)]));
  const unknown = commits.filter((commit) => !byCommit.get(commit));
  for await (const { commit, files } of patchesOf(repo, unknown)) {
    const arrivals = arrivalsAmong(commit, files);
    byCommit.set(commit, arrivals);
    cache.set(`arrivals ${commit}`, arrivals);
  }
  return [...byCommit.values()].flatMap((arrivals) => arrivals ?? []);
}

function arrivalsAmong(commit: string, files: readonly FilePatch[]): Arrival[] {
  const gains = new Map<FilePatch, Set<string>>();
  const gainers = new Map<string, FilePatch[]>();
  for (const file of files.filter(({ path }) => path !== "" && (languageOf(path) || !path.includes(".")))) {
    // A line that a file both lost and gained only moved within it.
    const gained = evidenceIn(file.added.join("\n")).difference(evidenceIn(file.removed.join("\n")));
    gains.set(file, gained);
    for (const line of gained) gainers.get(line)?.push(file) ?? gainers.set(line, [file]);
  }

  const arrived = new Map<string, Set<string>>();
  for (const paragraph of files.flatMap(({ removed }) => removed.flatMap((hunk) => hunk.split(/\n\s*\n/)))) {
    const lines = evidenceIn(paragraph);
    for (const file of new Set([...lines].flatMap((line) => gainers.get(line) ?? []))) {
      if (shareIn(lines, gains.get(file) ?? new Set()) < MOVED_SHARE) continue;
      const all = arrived.get(file.path) ?? new Set();
      for (const line of lines) all.add(line);
      arrived.set(file.path, all);
    }
  }
  return [...arrived].map(([file, lines]) => ({ commit, file, lines: [...lines] }));
}

function evidenceIn(text: string): Set<string> {
  return new Set([...tellingLines(text)].filter((line) => !COMMONPLACE.test(line)));
}
