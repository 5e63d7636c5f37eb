import type { Repository } from "./repository.ts";

/** A regular file that differs between two commits. A side on which it is absent has no blob. */
export interface ChangedFile {
  readonly path: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
}

/** Compares trees only, so it reads no blob and sees no rename. */
export async function changedFiles(repo: Repository, from: string, to: string): Promise<ChangedFile[]> {
  const fields = await repo.git.list(["diff-tree", "-r", "-z", "--no-renames", from, to], "\0");
  const files: ChangedFile[] = [];
  for (let index = 0; index + 1 < fields.length; index += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[index] ?? "").slice(1).split(" ");
    const before = oldMode?.startsWith("100") ? oldId : undefined;
    const after = newMode?.startsWith("100") ? newId : undefined;
    if (before !== after) files.push({ path: fields[index + 1] ?? "", before, after });
  }
  return files;
}

/** The paths that `to` and its first parents changed since `from`. Null unless `from` is within `limit` of them. */
export async function pathsChangedAlong(
  repo: Repository,
  from: string,
  to: string,
  limit: number,
): Promise<string[] | null> {
  const range = ["--first-parent", `--max-count=${limit}`, `${from}..${to}`, "--"];
  const { status, stdout } = await repo.git.attempt([
    "log",
    "-z",
    "--format=%x01%P",
    "--name-only",
    "--no-renames",
    "--diff-merges=first-parent",
    "--no-notes",
    ...range,
  ]);
  const records = stdout.split("\x01").slice(1);
  if (status !== 0 || !records.at(-1)?.startsWith(from)) return null;
  return [...new Set(records.flatMap((record) => record.replace(/^.*?\0\n?/, "").split("\0")))];
}
