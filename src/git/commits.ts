import { decodeText } from "../support/decode.ts";
import type { Repository } from "./repository.ts";

export interface Commit {
  readonly id: string;
  readonly tree: string;
  readonly parents: readonly string[];
  readonly author: string;
  /** When it was authored, in ISO 8601. A rebase keeps this. */
  readonly timestamp: string;
  /** When it was committed, in seconds. */
  readonly committedAt: number;
  readonly subject: string;
  readonly body: string;
  /** The header by which Jujutsu and others identify a change through all of its rewrites. */
  readonly changeId?: string | undefined;
}

/** Undefined if this clone lacks the commit. */
export async function readCommit(repo: Repository, id: string): Promise<Commit | undefined> {
  const object = await repo.objects.read(id);
  return object?.type === "commit" && object.bytes ? parseCommit(repo, object.id, object.bytes) : undefined;
}

/** Reads in one batch, and leaves out the commits that this clone lacks. */
export async function readCommits(repo: Repository, ids: Iterable<string>): Promise<Map<string, Commit>> {
  const commits = await Promise.all([...new Set(ids)].map((id) => readCommit(repo, id)));
  return new Map(commits.flatMap((commit) => (commit ? [[commit.id, commit]] : [])));
}

/** The commits that this clone has. In a partial clone, git fails if it is given a missing one. */
export async function keepPresent(repo: Repository, ids: readonly string[]): Promise<string[]> {
  const objects = await Promise.all(ids.map((id) => repo.objects.read(id, 0)));
  return ids.filter((_, index) => objects[index]?.type === "commit");
}

function parseCommit(repo: Repository, id: string, bytes: Buffer): Commit {
  const encoding = /^encoding (.+)$/m.exec(bytes.toString("latin1", 0, bytes.indexOf("\n\n")))?.[1];
  const text = decodeText(bytes, encoding ?? "utf-8");
  const cut = text.indexOf("\n\n");
  const header = cut < 0 ? text : text.slice(0, cut);
  const message = cut < 0 ? "" : text.slice(cut + 2).replaceAll("\r\n", "\n");
  const [subject = "", ...paragraphs] = message.trim().split("\n\n");
  const [, author = "", authoredAt] = /^author (.*?) ?<.*> (\d{1,11})\b/m.exec(header) ?? [];
  return {
    id,
    tree: /^tree (\w+)/.exec(header)?.[1] ?? "",
    parents: repo.grafts.get(id) ?? [...header.matchAll(/^parent (\w+)$/gm)].flatMap((match) => match[1] ?? []),
    author,
    timestamp: toTimestamp(Number(authoredAt ?? 0)),
    committedAt: Number(/^committer .*> (\d+)/m.exec(header)?.[1] ?? 0),
    subject: subject.replaceAll("\n", " "),
    body: paragraphs.join("\n\n").trim(),
    changeId: /^change-id (.+)$/m.exec(header)?.[1],
  };
}

/** ISO 8601 for one of git's times, which are in seconds. */
export function toTimestamp(seconds: number): string {
  return new Date(seconds * 1000).toISOString().replace(".000Z", "Z");
}
