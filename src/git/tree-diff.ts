import { inputError } from "../support/errors.ts";
import type { GitOptions } from "./git.ts";
import type { Repository } from "./repository.ts";

/** A regular file that differs between two commits. A side on which it is absent has no blob. */
interface ChangedFile {
  readonly path: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
}

/** One side of a change to a path. */
export interface DiffEntry {
  readonly path: string;
  /** All zeros for a file of the work tree that git has not hashed. */
  readonly blob: string;
  /** False for a symbolic link or a submodule. */
  readonly isFile: boolean;
}

/** A path that was added, deleted, changed or renamed. */
export interface PathChange {
  readonly before: DiffEntry | undefined;
  readonly after: DiffEntry | undefined;
}

export async function rawDiff(
  { git }: Repository,
  [command = "", ...args]: readonly string[],
  options?: GitOptions,
): Promise<PathChange[]> {
  const fields = await git.list([command, "--raw", "-z", "--ignore-submodules=dirty", ...args, "--"], "\0", options);
  const changes: PathChange[] = [];
  for (let at = 0; at < fields.length; ) {
    const header = fields[at++] ?? "";
    const status = header.slice(header.lastIndexOf(" ") + 1);
    const from = fields[at++] ?? "";
    const to = status.startsWith("R") ? (fields[at++] ?? "") : from;
    if (status === "U") {
      throw inputError("unmerged", `${from} has a conflict, so it is not staged`, "Resolve it and `git add` it.");
    }
    changes.push(parseRawChange(header, from, to));
  }
  return changes;
}

/** `header` is what `--raw` prints before the paths. */
export function parseRawChange(header: string, from: string, to: string): PathChange {
  const [oldMode, newMode, oldBlob, newBlob] = header.slice(1).split(" ");
  const toEntry = (path: string, mode = "", blob = ""): DiffEntry | undefined =>
    mode === "000000" ? undefined : { path, blob, isFile: mode.startsWith("100") };
  return { before: toEntry(from, oldMode, oldBlob), after: toEntry(to, newMode, newBlob) };
}

/** Compares trees only, so it reads no blob and sees no rename. */
export async function changedFiles(repo: Repository, from: string, to: string): Promise<ChangedFile[]> {
  return (await rawDiff(repo, ["diff-tree", "-r", "--no-renames", from, to])).flatMap((change) => {
    const [before, after] = [change.before, change.after].map((entry) => (entry?.isFile ? entry.blob : undefined));
    return before === after ? [] : [{ path: (change.after ?? change.before)?.path ?? "", before, after }];
  });
}

/** The paths that `to` and its first parents changed since `from`. Null unless `from` is within `limit` of them. */
export async function pathsChangedAlong(
  repo: Repository,
  from: string,
  to: string,
  limit: number,
): Promise<string[] | null> {
  if (!(await repo.objects.idOf(from))) return null;
  const format = ["-z", "--format=%x01%P", "--name-only", "--no-renames", "--diff-merges=first-parent", "--no-notes"];
  const log = await repo.git.text(["log", ...format, "--first-parent", `--max-count=${limit}`, `${from}..${to}`, "--"]);
  const records = log.split("\x01").slice(1);
  if (!records.at(-1)?.startsWith(from)) return null;
  return [...new Set(records.flatMap((record) => record.replace(/^.*?\0\n?/, "").split("\0")))];
}

/**
 * The files but one in which a commit changed how often a text occurs, as its parent had them. Merges are skipped.
 * If `paths` are given, only those are searched.
 */
export async function findLossesOfText(
  { git }: Repository,
  commits: readonly string[],
  text: string,
  except: string,
  paths: readonly string[] = [],
): Promise<{ commit: string; parent: string; path: string; blob: string }[]> {
  const args = ["diff-tree", "--stdin", "-r", "-z", "--raw", "--format=%x01%H %P", "--diff-filter=MD", "--no-textconv"];
  const search = `-S${text.replace(/\0.*/s, "").slice(0, 200).toWellFormed()}`;
  const pathspecs = [...paths.map((path) => `:(literal)${path}`), `:(exclude,literal)${except}`];
  const stdout = await git.text([...args, search, "--", ...pathspecs], {
    env: { GIT_LITERAL_PATHSPECS: undefined },
    stdin: `${commits.join("\n")}\n`,
  });
  return stdout.split("\x01").flatMap((record) => {
    const [, commit = "", parent = ""] = /^(\w+) (\w+)/.exec(record) ?? [];
    const files = [...record.matchAll(/:100\d+ \d+ (\w+) \w+ \w\0([^\0]+)/g)];
    return files.map(([, blob = "", path = ""]) => ({ commit, parent, path, blob }));
  });
}
