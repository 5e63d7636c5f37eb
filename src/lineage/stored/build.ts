/** Writes the history index. What git prints waits in a temporary database, so that memory grows only with the commits. */

import { Database } from "bun:sqlite";
import { isPartialClone } from "../../git/config.ts";
import { diffFirstParents, listParentage, type ModedChange, type Parentage } from "../../git/first-parents.ts";
import { unique } from "../../support/collections.ts";
import { countGarbage } from "../../support/garbage.ts";
import { MAX_SOURCE_BYTES } from "../../support/limits.ts";
import { timed } from "../../support/log.ts";
import { directoriesAbove } from "../../support/paths.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { decodeSource } from "../../syntax/text.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { makeDelta } from "./delta.ts";
import { HolderTable, mayHoldLines } from "./holders.ts";
import { blobOf, climbTo, type Mark, PathMarks, toState } from "./marks.ts";
import { type Deltas, GROUP_DIGITS, HistoryStore, type StoredCommit } from "./store.ts";

interface Span {
  number: number;
  size: number;
  readonly parents: readonly string[];
}

const MAX_STORED_CHANGES = 100;
const READ_AHEAD = 16;

const SETUP = `PRAGMA journal_mode = OFF; BEGIN;
  CREATE TABLE marks (path TEXT, number INTEGER, id TEXT, state TEXT, PRIMARY KEY (path, number)) WITHOUT ROWID;
  CREATE TABLE changes (id TEXT PRIMARY KEY, json TEXT)`;

export async function writeHistoryIndex(workspace: Workspace, tip: string): Promise<void> {
  const { repo, report, config, historyIndex } = workspace;
  const commits = await listParentage(repo, [tip]);
  const spans = numberCommits(commits);
  using scratch = new Database("");
  scratch.run(SETUP);
  await timed("read the changes", () => readChanges(workspace, commits, spans, scratch));

  const store = new HistoryStore(historyIndex, tip);
  store.begin();
  writeCommits(store, spans, scratch);
  const paths = scratch.query("SELECT DISTINCT path FROM marks").values().flat() as string[];
  const directories = new Set(paths.flatMap(directoriesAbove));
  using progress = report.progress("Indexing the history of files", paths.length);
  const holders = isPartialClone(config) ? undefined : new HolderTable();
  for (const [number, path] of paths.entries()) {
    progress.advance();
    // Names that are not UTF-8 cannot be told apart once they are decoded.
    if (path.includes("\ufffd")) continue;
    const marks = readMarks(scratch, spans, path);
    const isFile = !directories.has(path);
    if (isFile) store.writeMarks(path, marks);
    if (!holders || !mayHoldLines(path)) continue;
    const bases = isFile && marks.length > 1 ? chooseBases(marks, spans.get(tip)?.number ?? 0) : undefined;
    const deltas = bases && (await makeDeltas(workspace, bases, store.readDeltas(path) ?? {}));
    if (deltas) store.writeDeltas(path, deltas);
    for await (const text of readAllLines(workspace, marks, deltas ?? {})) holders.add(number, text);
  }
  holders?.listGroups().forEach((group, index) => void store.writeHolders(index, group));
  store.finish(commits.length, paths);
}

function numberCommits(commits: readonly Parentage[]): Map<string, Span> {
  const spans = new Map(commits.map(([id, ...parents]): [string, Span] => [id, { number: 0, size: 1, parents }]));
  for (const { parents, size } of spans.values()) {
    const parent = spans.get(parents[0] ?? "");
    if (parent) parent.size += size;
  }
  // For each commit, and for the roots together, the number that its next child gets.
  const next = new Map<Span | undefined, number>();
  for (const span of [...spans.values()].reverse()) {
    const parent = spans.get(span.parents[0] ?? "");
    span.number = next.get(parent) ?? 0;
    next.set(parent, span.number + span.size).set(span, span.number + 1);
  }
  return spans;
}

async function readChanges(
  { repo, report }: Workspace,
  commits: readonly Parentage[],
  spans: ReadonlyMap<string, Span>,
  scratch: Database,
): Promise<void> {
  using progress = report.progress("Reading the commits", commits.length);
  const addMark = scratch.query("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)");
  const addChanges = scratch.query("INSERT INTO changes VALUES (?, ?)");
  for await (const { commit, changes } of diffFirstParents(repo, commits)) {
    const { number, parents } = spans.get(commit) as Span;
    for (const change of changes)
      addMark.run((change.after ?? change.before)?.path ?? "", number, commit, toState(change));
    if (parents.length === 1 && isWorthStoring(changes)) {
      addChanges.run(commit, JSON.stringify(changes.map(({ before, after }) => ({ before, after }))));
    }
    progress.advance();
  }
}

/** Only git can tell whether a file that was deleted and one that was added are a rename. */
function isWorthStoring(changes: readonly ModedChange[]): boolean {
  const mayRename = changes.some(({ before }) => !before) && changes.some(({ after }) => !after);
  return changes.length <= MAX_STORED_CHANGES && !mayRename;
}

function writeCommits(store: HistoryStore, spans: ReadonlyMap<string, Span>, scratch: Database): void {
  const select = scratch.query<{ json: string }, [string]>("SELECT json FROM changes WHERE id = ?");
  for (const [group, members] of Map.groupBy(spans, ([id]) => id.slice(0, GROUP_DIGITS))) {
    const commits = members.map(([id, { number, parents }]): [string, StoredCommit] => {
      const json = select.get(id)?.json;
      return [id, json && parents[0] ? { number, parent: parents[0], changes: JSON.parse(json) } : { number }];
    });
    store.writeCommits(group, Object.fromEntries(commits));
  }
}

function readMarks(scratch: Database, spans: ReadonlyMap<string, Span>, path: string): Mark[] {
  const select = scratch.query<{ id: string; state: string }, [string]>(
    "SELECT id, state FROM marks WHERE path = ? ORDER BY number",
  );
  const marks: Mark[] = [];
  for (const { id, state } of select.all(path)) {
    const { number, size, parents } = spans.get(id) as Span;
    const above = climbTo(marks, marks.length - 1, number);
    const numbers = parents.map((parent) => (spans.get(parent) as Span).number);
    marks.push({ commit: id, parents: numbers, state, number, end: number + size, above });
  }
  return marks;
}

/** For each blob, the one that a walk most likely reads just before it. A base is listed before what is made from it. */
function chooseBases(marks: readonly Mark[], tip: number): Map<string, string | undefined> {
  const bases = new Map<string, string | undefined>();
  const newerBlobs = new Map<string, string | undefined>();
  for (const { commit, blob, previous } of new PathMarks(marks).listRevisions(tip)) {
    if (blob) bases.getOrInsert(blob, newerBlobs.get(commit));
    for (const older of previous) newerBlobs.set(older, blob);
  }
  return bases;
}

async function makeDeltas(
  { repo }: Workspace,
  bases: ReadonlyMap<string, string | undefined>,
  earlier: Deltas,
): Promise<Deltas> {
  const deltas: Deltas = {};
  // For each base, how many of the deltas that are still to be made need its text.
  const uses = new Map<string, number>();
  for (const [blob, base] of bases) {
    const known = earlier[blob];
    if (known && known[0] === base) deltas[blob] = known;
    else if (base) uses.set(base, (uses.get(base) ?? 0) + 1);
  }
  const needed = bases.entries().filter(([blob, base]) => uses.has(blob) || (base && !deltas[blob]));
  const versions = mapConcurrently([...needed], READ_AHEAD, async ([blob, base = ""]) => {
    return { blob, base, bytes: (await repo.objects.read(blob, MAX_SOURCE_BYTES))?.bytes };
  });
  const texts = new Map<string, string>();
  for await (const { blob, base, bytes } of versions) {
    const text = bytes && decodeSource(bytes);
    countGarbage(bytes?.length ?? 0);
    if (text !== undefined && uses.has(blob)) texts.set(blob, text);
    const baseText = texts.get(base);
    if (baseText === undefined || deltas[blob]) continue;
    // A copy, since a piece of a text would keep the whole in memory.
    if (text !== undefined) deltas[blob] = [base, JSON.parse(JSON.stringify(makeDelta(baseText, text)))];
    uses.set(base, (uses.get(base) ?? 0) - 1);
    if (uses.get(base) === 0) texts.delete(base);
  }
  return deltas;
}

/** Texts that between them have each line of every version: what the deltas insert, and the versions that have none. */
async function* readAllLines({ repo }: Workspace, marks: readonly Mark[], deltas: Deltas): AsyncGenerator<string> {
  for (const [, delta] of Object.values(deltas)) yield delta.filter((piece) => typeof piece === "string").join("\n");
  const blobs = unique(marks.flatMap((mark) => blobOf(mark) ?? [])).filter((blob) => !deltas[blob]);
  for await (const object of mapConcurrently(blobs, READ_AHEAD, (blob) => repo.objects.read(blob, MAX_SOURCE_BYTES))) {
    countGarbage(object?.bytes?.length ?? 0);
    yield (object?.bytes && decodeSource(object.bytes)) ?? "";
  }
}
