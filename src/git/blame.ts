import type { Repository } from "./repository.ts";

/** Lines, counted from 1, that one commit wrote last. */
export interface WrittenRun {
  readonly commit: string;
  readonly start: number;
  readonly count: number;
}

interface BlameRun extends WrittenRun {
  /** Set if the lines are older than the range of commits: where they stand in `commit`, at which it stopped. */
  readonly beyond: { readonly path: string; readonly start: number } | undefined;
}

// A personal blame.ignoreRevsFile would change the answer, or fail where that file is missing.
const BLAME = ["blame", "--incremental", "--root", "--no-textconv", "--no-ignore-revs-file"];
const RUN = /^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)\n((?:.*\n)*?)filename (.*)$/gm;

/** `commits` is a commit or a range. */
export async function blameFile(
  repo: Repository,
  commits: string,
  path: string,
  lines?: { first: number; last: number },
): Promise<BlameRun[]> {
  const only = lines ? [`-L${lines.first},${lines.last}`] : [];
  const stdout = await repo.git.text([...BLAME, ...only, commits, "--", path]);
  // Git describes a commit only the first time that it names it.
  const boundaries = new Set<string>();
  const runs = stdout.replace(/[\r\u2028\u2029]/g, " ").matchAll(RUN);
  return [...runs].map(([, commit = "", origin, start, count, details = "", file = ""]) => {
    if (/^boundary$/m.test(details)) boundaries.add(commit);
    const beyond = boundaries.has(commit) ? { path: file, start: Number(origin) } : undefined;
    return { commit, start: Number(start), count: Number(count), beyond };
  });
}
