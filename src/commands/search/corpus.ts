import { join } from "node:path";
import { type Commit, readCommit } from "../../git/commits.ts";
import { readHead } from "../../git/repository.ts";
import { PENDING } from "../../notes/catalog.ts";
import { type CorrectedRegion, correctRegion } from "../../notes/corrections.ts";
import type { Note, Region } from "../../notes/format.ts";
import { listPending } from "../../notes/pending.ts";
import { type NoteEntry, NoteTree, readNoteBlob } from "../../notes/tree.ts";
import type { Corpus, Document } from "../../retrieval/collection.ts";
import { isDefined, unique } from "../../support/collections.ts";
import { lazy } from "../../support/lazy.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** What an id stands for: a commit's message with its note's summary, or one region of its note. */
export interface Entry {
  readonly commit: string;
  readonly message: Commit | undefined;
  readonly note: Note | undefined;
  readonly region: Region | undefined;
}

/** The notes and commit messages that HEAD can reach, and the pending notes. */
export interface History extends Corpus {
  /** Each worktree has its own, since each has its own HEAD. */
  readonly folder: string;
  readEntry(id: string): Promise<Entry>;
  /** The ids of the regions, and of the commits that have a note. */
  notedIds(): Promise<string[]>;
}

const CHUNK = /.{1,700}(?:\s|$)|.{700}/gsu;
const MAX_CHUNKS = 4;
const TRAILER = /^([\w-]+-(by|to)|Change-Id|Cc): .*\n?/gim;

const REGION_IDS = defineFact<[commit: string, blob: string], string[]>("search regions");

/** An id is `COMMIT`, `COMMIT BLOB` if it has a note, or `COMMIT BLOB REGION`. A pending note's hash is its blob. */
export async function openHistory(workspace: Workspace): Promise<History> {
  const { repo, cache, report } = workspace;
  const [head, tree] = await Promise.all([readHead(repo), NoteTree.open(repo)]);
  const pending = new Map(
    listPending(repo, report).map(({ note }) => [Bun.hash(JSON.stringify(note)).toString(16), note]),
  );
  // Ids come in runs of one note, and parsing it again for each would be quadratic.
  let latest: { blob: string; commit: string; note: Promise<Note | undefined> } | undefined;
  const readNote = (entry: NoteEntry): Promise<Note | undefined> => {
    if (entry.commit === PENDING) return Promise.resolve(pending.get(entry.blob));
    if (latest?.blob !== entry.blob || latest.commit !== entry.commit) {
      latest = { ...entry, note: readNoteBlob(repo, entry).then(({ note }) => note) };
    }
    return latest.note;
  };
  const regionIds = (entry: NoteEntry): Promise<string[]> =>
    cache.remember(REGION_IDS(entry.commit, entry.blob), async () =>
      ((await readNote(entry))?.regions ?? []).map(({ id }) => `${entry.commit} ${entry.blob} ${id}`),
    );

  const readEntry = async (id: string): Promise<Entry> => {
    const [commit = "", blob, ...words] = id.split(" ");
    const [message, note] = await Promise.all([
      commit === PENDING ? undefined : readCommit(repo, commit),
      blob ? readNote({ commit, blob }) : undefined,
    ]);
    return { commit, message, note, region: note?.regions.find((region) => region.id === words.join(" ")) };
  };

  const listCommits = async (): Promise<string[]> => (head ? repo.git.list(["rev-list", head, "--"], "\n") : []);
  const listIds = async (commits: readonly string[]): Promise<string[]> => {
    const blobs = new Map((await Array.fromAsync(tree.entries())).map(({ commit, blob }) => [commit, blob]));
    const notes = [
      ...[...pending.keys()].map((blob) => ({ commit: PENDING, blob })),
      ...commits.flatMap((commit) => (blobs.has(commit) ? { commit, blob: blobs.get(commit) ?? "" } : [])),
    ];
    const regions = (await Array.fromAsync(mapConcurrently(notes, 64, regionIds))).flat();
    return unique([...regions, ...commits.map((commit) => `${commit} ${blobs.get(commit) ?? ""}`.trim())]);
  };

  return {
    label: "notes and commits",
    folder: join(repo.gitDir, "ultragit", "search"),
    version: [
      head,
      tree.tip,
      repo.shallow && Bun.file(join(repo.commonDir, "shallow")).lastModified,
      ...pending.keys(),
    ].join(" "),
    readEntry,
    ids: lazy(async () => listIds(await listCommits())),
    notedIds: async () => (await listIds(tree.tip ? await listCommits() : [])).filter((id) => id.includes(" ")),
    async read(id) {
      const entry = await readEntry(id);
      const { region } = entry;
      if (!region) return toDocument(commitParagraphs(entry), "");
      const place = `${region.ast_anchor?.name ?? ""} ${region.file}`;
      return toDocument(regionParagraphs(region, correctRegion(region)), place);
    },
  };
}

export function commitParagraphs({ message, note }: Entry): string[] {
  const body = message?.body.replace(TRAILER, "").split("\n\n") ?? [];
  const concerns = note?.cross_cutting?.map(({ description }) => description) ?? [];
  return tidy([message?.subject, ...body, note?.summary, note?.task, ...concerns]);
}

export function regionParagraphs({ rejected }: Region, reading: CorrectedRegion): string[] {
  if (reading.retired) return [];
  return tidy([
    reading.intent,
    reading.reasoning,
    ...reading.constraints.map(({ text }) => `Constraint: ${text}`),
    reading.riskNotes && `Risk: ${reading.riskNotes}`,
    ...(rejected ?? []).map((text) => `Rejected: ${text}`),
    ...reading.dependencies.map(
      ({ file, anchor, text }) => `Depends on ${anchor ? `${file}::${anchor}` : file}: ${text}`,
    ),
  ]);
}

function tidy(paragraphs: readonly (string | null | undefined)[]): string[] {
  return unique(paragraphs.filter(isDefined).map((text) => text.trim())).filter(Boolean);
}

function toDocument(paragraphs: readonly string[], place: string): Document | undefined {
  const [first] = paragraphs;
  if (first === undefined) return undefined;
  // A long text is embedded in chunks, since a model reads only so much and one vector would blur it.
  const chunks = paragraphs.join(" ").match(CHUNK) ?? [];
  const summaries = chunks.slice(0, MAX_CHUNKS).map((text) => `${place} ${text}`.trim());
  return { title: `${place} ${first}`, passages: paragraphs, summaries };
}

export function isRegion(id: string): boolean {
  return id.split(" ").length > 2;
}
