import { type Commit, toTimestamp } from "../git/commits.ts";
import { unlessUnreadable } from "../git/unreadable.ts";
import { classifyMessage, type MessageKind } from "../lineage/commits/kind.ts";
import { compareText, unique } from "../support/collections.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** A commit that changed a file or directory. */
export interface Activity extends Pick<Commit, "id" | "subject" | "body"> {
  /** As `.mailmap` spells it. */
  readonly author: string;
  readonly email: string;
  /** When it was authored, in seconds. */
  readonly time: number;
  readonly kind: MessageKind;
  /** The changed files within the target, by their paths in that commit. */
  readonly files: readonly string[];
  /** If it created the file that was asked about: the path that it gave the file. */
  readonly createdAt: string | undefined;
}

/** Older commits say little about today's code, and reading all of a large repository's takes many seconds. */
const MAX_COMMITS = 2000;
const FORMAT = "--format=%x01%H%x00%aN%x00%aE%x00%at%x00%s%x00%b";

/** The newest commits that changed a path, newest first, in one pass. A file is followed through renames. */
export async function readActivity(
  workspace: Workspace,
  tip: string,
  path: string,
  isFile: boolean,
): Promise<Activity[]> {
  const options = ["-z", FORMAT, "--name-status", "--no-merges", "--no-notes", `--max-count=${MAX_COMMITS}`];
  const args = ["log", ...options, isFile ? "--follow" : "--no-renames", tip, "--", path];
  const activity: Activity[] = [];
  const read = async (): Promise<void> => {
    for await (const record of workspace.repo.git.stream(args, "\x01")) {
      const [id, author = "", email = "", time, subject = "", body = "", ...changes] = record.split("\0");
      if (!id || !/^[0-9a-f]{40,64}$/.test(id)) continue;
      const message = { subject, body: body.trim() };
      const createdAt = isFile && /^\s*[AC]/.test(changes[0] ?? "") ? changes.findLast(Boolean) : undefined;
      const files = isFile ? [path] : changes.filter((_, index) => index % 2 === 1);
      activity.push({
        id,
        author,
        email,
        time: Number(time),
        ...message,
        kind: classifyMessage(message),
        files,
        createdAt,
      });
      // Before this, git would go on with the file that this one was copied from, or an older file at the same path.
      if (createdAt) break;
    }
  };
  if ((await unlessUnreadable(read(), "cut short")) === "cut short") {
    workspace.report.warn(`the history of ${path} is cut short, since git could not read all of it`);
  }
  return activity;
}

export interface Person {
  readonly name: string;
  readonly commits: number;
  /** The time of their latest commit, in ISO 8601. */
  readonly last: string;
}

const HALF_LIFE_SECONDS = 2 * 365 * 24 * 60 * 60;
/** Of the first person's weight. Someone with less only passed by. */
const MIN_SHARE = 0.1;
const BOT = /\[bot\]$|[\s-]bot$|^(?:dependabot|renovate|github.actions)\b/i;

/** A commit counts half as much for every two years by which it is older than the newest. */
export function weighAge(time: number, [newest]: readonly Activity[]): number {
  return 0.5 ** (((newest?.time ?? time) - time) / HALF_LIFE_SECONDS);
}

/** Who to ask: those with the most recent commits first. */
export function rankPeople(activity: readonly Activity[]): Person[] {
  // People change how they spell their name, and few projects keep a `.mailmap`.
  const latestNames = new Map(activity.toReversed().flatMap(({ email, author }) => (email ? [[email, author]] : [])));
  const byAuthor = Map.groupBy(
    activity.filter(({ author }) => !BOT.test(author)),
    ({ author, email }) => latestNames.get(email) ?? author,
  );
  const ranked = [...byAuthor]
    .map(([name, commits]) => ({
      name,
      times: commits.map(({ time }) => time),
      weight: commits.reduce((sum, { time }) => sum + weighAge(time, activity), 0),
    }))
    .sort((a, b) => b.weight - a.weight || compareText(a.name, b.name));
  return ranked
    .filter(({ weight }) => weight >= MIN_SHARE * (ranked[0]?.weight ?? 0))
    .map(({ name, times }) => ({ name, commits: times.length, last: toTimestamp(Math.max(...times)) }));
}

/** How many of the commits changed each group of files. */
export function countChanges(
  activity: readonly Activity[],
  groupOf = (path: string) => path,
): (group: string) => number {
  const changes = Map.groupBy(
    activity.flatMap(({ files }) => unique(files.map(groupOf))),
    (group) => group,
  );
  return (group) => changes.get(group)?.length ?? 0;
}

export interface BusyPath {
  readonly path: string;
  readonly commits: number;
}

/** Where a folder has this share of the files, the folder says nothing, and its children are ranked in its place. */
const DOMINANT_SHARE = 0.8;

/** The files and folders directly in a directory, those with the most commits first. */
export function rankChildren(directory: string, files: readonly string[], activity: readonly Activity[]): BusyPath[] {
  const depth = directory === "." ? 0 : directory.split("/").length;
  const childOf = (path: string): string => path.split("/", depth + 1).join("/");
  const children = [...Map.groupBy(files, childOf)];
  const dominant = children.find(([path, below]) => below[0] !== path && below.length >= files.length * DOMINANT_SHARE);
  if (dominant) return rankChildren(...dominant, activity);
  const count = countChanges(activity, childOf);
  const ranked = children.map(([path]) => ({ path, commits: count(path) })).sort((a, b) => b.commits - a.commits);
  return ranked.length > 1 ? ranked.filter(({ commits }) => commits > 1) : [];
}
