/** Walks the revisions of a file, newest first, with all the tracks that are in it. */

import { type Commit, readCommit } from "../../git/commits.ts";
import { FileLog, type FileRevision } from "../../git/file-log.ts";
import { isUnreadable, Unreadable } from "../../git/unreadable.ts";
import { type Statement, tokensIn } from "../../syntax/statements.ts";
import { isCode } from "../../syntax/tokens.ts";
import { type CacheKey, defineFact } from "../../workspace/cache.ts";
import { commitSnapshot, type Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { ChangeKind } from "../units/changes.ts";
import { Versions } from "../units/versions.ts";
import { CommitChange } from "./commit-change.ts";
import { type FileText, findStatement, findUnchanged, type ParsedFile } from "./file-change.ts";
import { findDeleted } from "./restored.ts";
import { type Claim, type Step, stepBack, type Track } from "./step.ts";

/** What one commit did to one track. */
export interface Edit {
  readonly commit: string;
  /** Where the commit left the statement. */
  readonly file: string;
  readonly line: number;
  readonly changes: readonly ChangeKind[];
  /** The claims of the tokens that it wrote, or next to which it deleted some. */
  readonly claims: readonly Claim[];
  /** Whether it first wrote a statement that was asked about. */
  readonly isOrigin?: boolean;
  /** Whether it brought back code that an earlier commit had replaced or deleted. */
  restores?: boolean;
}

export interface StatementTrace {
  /** Newest first. */
  readonly edits: readonly Edit[];
  /** Why the walk ended before the code's beginning, if it did. */
  readonly cut?: string | undefined;
}

export interface WalkOptions {
  /**
   * `writers` ends when each of today's tokens has its commit. `changes` goes on with the code that they replaced, and
   * `origin` goes on to the beginning of the whole statement.
   */
  readonly goal: "writers" | "changes" | "origin";
  /** The commits whose changes do not count. */
  readonly ignored: readonly string[];
  /** Stops once this many commits are found. */
  readonly enough?: number;
}

interface Stop {
  readonly log: FileLog;
  readonly revision: FileRevision;
  readonly version: FileText;
  readonly tracks: Track[];
}

const INHERITANCE = 0.3;
/** Each costs two parses. Only a very large target comes near it. */
const MAX_COMMITS_COMPARED = 250;

const TRACE = defineFact<[commit: string, file: string, question: string], StatementTrace>("statement trace");

/** Follows statements of a file of the snapshot, whose uncommitted edits belong to no commit. */
export async function traceStatements(
  workspace: Workspace,
  snapshot: Snapshot,
  start: { readonly version: FileText; readonly isCommitted: boolean; readonly tracks: readonly Track[] },
  options: WalkOptions,
): Promise<StatementTrace> {
  if (!snapshot.commit || start.tracks.length === 0) return { edits: [] };
  using walk = new Walk(workspace, options);
  try {
    if (start.isCommitted) await walk.enter(snapshot.commit, start.version, start.tracks);
    else await walk.enterFromUncommitted(snapshot, snapshot.commit, start.version, start.tracks);
    return await walk.run();
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    return { edits: walk.edits, cut: error.message };
  }
}

class Walk implements Disposable {
  readonly edits: Edit[] = [];
  readonly #versions: Versions;
  readonly #stops = new Map<string, Stop>();
  readonly #logs = new Set<FileLog>();
  /** The asked statements that were met, so that two lines of history do not both follow one after they join. */
  readonly #met = new Set<string>();
  /** By their code: the versions that commits left behind, to notice when an older version is the same. */
  readonly #later = new Map<string, { readonly edit: Edit; readonly claims: readonly (Claim | undefined)[] }>();
  #compared = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly options: WalkOptions,
  ) {
    this.#versions = new Versions(workspace);
  }

  [Symbol.dispose](): void {
    for (const log of this.#logs) log[Symbol.dispose]();
  }

  async enterFromUncommitted(
    snapshot: Snapshot,
    parent: string,
    version: FileText,
    tracks: readonly Track[],
  ): Promise<void> {
    const change = await CommitChange.open(this.workspace, this.#versions, { snapshot, parent }, version, tracks);
    for (const track of tracks) {
      const statement = findStatement(change.own.newer, track);
      const inheritance = this.options.goal === "writers" ? 0 : 1 - Number.EPSILON;
      const step = await stepBack(change, statement, track, await change.find(statement), { inheritance });
      for (const older of step.tracks) await this.enter(parent, older.file, [older.track]);
    }
  }

  /** Goes on from a version of a file in `commit`: in the log of the stop before if that leads to it, or in a new one. */
  async enter(commit: string, version: FileText, tracks: readonly Track[], from?: Stop): Promise<void> {
    const alive = tracks.filter(
      ({ claims, isAsked }) => claims.size > 0 || (isAsked && this.options.goal === "origin"),
    );
    if (alive.length === 0) return;
    for (const previous of from?.log.file === version.file ? from.revision.previous : []) {
      const revision = await from?.log.at(previous);
      if (from && revision?.blob === version.blob)
        return this.#queue({ log: from.log, revision, version, tracks: alive });
    }
    const waiting = this.#stops
      .values()
      .find((stop) => stop.version.blob === version.blob && stop.log.file === version.file);
    if (waiting) return this.#queue({ ...waiting, tracks: alive });
    const log = new FileLog(this.workspace.repo, commit, version.file);
    this.#logs.add(log);
    const revision = await log.newest();
    if (!revision) throw new Unreadable(`git shows no history of ${version.file}`);
    this.#queue({ log, revision, version, tracks: alive });
  }

  async run(): Promise<StatementTrace> {
    const { cache } = this.workspace;
    const { enough = 0 } = this.options;
    let firstKey: CacheKey<StatementTrace> | undefined;
    let trace: StatementTrace | undefined;
    for (let stop = await this.#takeNewest(); stop && !trace; stop = await this.#takeNewest()) {
      // Until something happens to the tracks, a trace from an earlier tip is the whole answer.
      const key = this.#compared === 0 && this.#stops.size === 0 ? this.#keyOf(stop) : undefined;
      firstKey ??= key;
      trace = key && cache.get(key);
      if (!trace) await this.#visit(stop);
      if (this.#stops.size === 0) break;
      if (enough > 0 && new Set(this.edits.map(({ commit }) => commit)).size >= enough) return { edits: this.edits };
      if (this.#compared >= MAX_COMMITS_COMPARED) {
        trace = { edits: this.edits, cut: `only its newest ${MAX_COMMITS_COMPARED} changes were read` };
      }
    }
    trace ??= { edits: this.edits };
    if (firstKey) cache.set(firstKey, trace);
    return trace;
  }

  #keyOf({ revision, version, tracks }: Stop): CacheKey<StatementTrace> {
    const question = [
      this.options.goal,
      this.options.ignored,
      tracks.map((track) => ({ ...track, claims: [...track.claims] })),
    ];
    return TRACE(revision.commit, version.file, Bun.hash(JSON.stringify(question)).toString(36));
  }

  #queue(stop: Stop): void {
    const key = `${stop.revision.commit} ${stop.version.file}`;
    const { tracks } = this.#stops.getOrInsert(key, { ...stop, tracks: [] });
    for (const track of stop.tracks) {
      const place = `${key} ${track.start} ${track.end}`;
      const index = tracks.findIndex(({ start, end }) => start === track.start && end === track.end);
      const twin = tracks[index];
      const isAsked = track.isAsked && !this.#met.has(place);
      if (isAsked) this.#met.add(place);
      if (twin)
        tracks[index] = { ...twin, claims: mergeClaims(twin.claims, track.claims), isAsked: twin.isAsked || isAsked };
      else if (isAsked || track.claims.size > 0) tracks.push({ ...track, isAsked });
    }
  }

  async #takeNewest(): Promise<Stop | undefined> {
    const used = new Set(this.#stops.values().map(({ log }) => log));
    for (const log of this.#logs.difference(used)) log[Symbol.dispose]();
    let newest: { key: string; stop: Stop; time: number } | undefined;
    for (const [key, stop] of this.#stops) {
      const time = this.#stops.size > 1 ? (await this.#readCommit(stop.revision.commit)).committedAt : 0;
      if (!newest || time > newest.time) newest = { key, stop, time };
    }
    if (newest) this.#stops.delete(newest.key);
    return newest?.stop;
  }

  readonly #commits = new Map<string, Promise<Commit | undefined>>();

  async #readCommit(id: string): Promise<Commit> {
    const commit = await this.#commits.getOrInsertComputed(id, () => readCommit(this.workspace.repo, id));
    if (!commit) throw new Unreadable("this clone is shallow (`git fetch --unshallow` brings the rest)");
    return commit;
  }

  /** Like git at a merge, a track follows only a parent that has it unchanged, if there is one. */
  async #visit(stop: Stop): Promise<void> {
    const { log, revision, version } = stop;
    this.#versions.readAhead(log.blobsBefore(revision));
    let { tracks } = stop;
    for (const commit of revision.previous) {
      const previous = tracks.length > 0 ? await log.at(commit) : undefined;
      if (!previous?.blob) continue;
      const older = { file: version.file, blob: previous.blob };
      const text = await this.#versions.readText(older);
      const unchanged: Track[] = [];
      tracks = tracks.filter((track) => {
        const start = findUnchanged(version.text, text, track);
        if (start !== undefined) unchanged.push({ ...track, start, end: start + track.end - track.start });
        return start === undefined;
      });
      if (unchanged.length > 0)
        this.#queue({ log, revision: previous, version: { ...older, text }, tracks: unchanged });
    }
    if (tracks.length > 0) await this.#compare(stop, tracks);
  }

  async #compare(stop: Stop, tracks: readonly Track[]): Promise<void> {
    this.#compared++;
    const { repo } = this.workspace;
    const commit = await this.#readCommit(stop.revision.commit);
    const snapshot = commitSnapshot(repo, commit.id);
    const changes: CommitChange[] = [];
    for (const parent of commit.parents) {
      await this.#readCommit(parent);
      changes.push(await CommitChange.open(this.workspace, this.#versions, { snapshot, parent }, stop.version, tracks));
    }
    for (const track of tracks) {
      const [only] = changes;
      if (only && changes.length === 1) await this.#stepToParent(stop, track, only);
      else await this.#stepToParents(stop, track, changes);
    }
  }

  async #stepToParent(stop: Stop, given: Track, change: CommitChange): Promise<void> {
    const { goal, ignored } = this.options;
    const isIgnored = ignored.includes(stop.revision.commit);
    const statement = findStatement(change.own.newer, given);
    const code = given.isAsked ? keyOfCode(change.own.newer, statement) : "";
    const track = this.#withRestoredClaims(given, code, change.own.newer, statement);

    const match = await change.find(statement);
    const deleted =
      !match && track.isAsked ? await findDeleted(this.#versions, stop, change.own, statement) : undefined;
    const inheritance = isIgnored ? 1 : goal === "writers" ? 0 : INHERITANCE;
    const step = await stepBack(change, statement, track, match ?? deleted?.match, { inheritance });
    if (deleted) step.changes.add("body");
    const isOrigin = track.isAsked && !match && !deleted;
    const edit = this.#record(
      stop,
      track,
      isIgnored && match ? { ...step, written: new Map(), deleted: [] } : step,
      isOrigin,
    );
    if (edit && deleted) edit.restores = true;
    if (edit && code !== "" && step.changes.has("body")) {
      const tokens = tokensIn(change.own.newer, statement).filter(isCode);
      this.#later.set(code, { edit, claims: tokens.map(({ offset }) => track.claims.get(offset - track.start)) });
    }
    for (const { file, track: older } of step.tracks) {
      if (deleted && older.isAsked)
        this.#queue({ ...stop, revision: deleted.revision, version: file, tracks: [older] });
      else await this.enter(change.parent, file, [older], stop);
    }
  }

  /** If a later commit restored this very code, today's tokens are this version's again. */
  #withRestoredClaims(track: Track, code: string, file: ParsedFile, statement: Statement): Track {
    const later = this.#later.get(code);
    if (!later) return track;
    later.edit.restores = true;
    const claims = new Map(track.claims);
    for (const [index, { offset }] of tokensIn(file, statement).filter(isCode).entries()) {
      const claim = later.claims[index];
      if (claim) claims.set(offset - track.start, claim);
    }
    return { ...track, claims };
  }

  /** A merge wrote only the tokens that no parent has, and a root commit wrote all. */
  async #stepToParents(stop: Stop, track: Track, changes: readonly CommitChange[]): Promise<void> {
    const sides = [];
    for (const change of changes) {
      const statement = findStatement(change.own.newer, track);
      const match = await change.find(statement);
      const isSame =
        match !== undefined && keyOfCode(match.file, match.statement) === keyOfCode(change.own.newer, statement);
      sides.push({ change, statement, match, isSame });
    }
    const isSettled = sides.some(({ isSame }) => isSame);
    let { claims } = track;
    for (const [index, { change, statement, match }] of sides
      .sort((a, b) => Number(b.isSame) - Number(a.isSame))
      .entries()) {
      const isAsked = track.isAsked && (index === 0 || !isSettled);
      if (claims.size === 0 && !isAsked) break;
      const step = await stepBack(change, statement, { ...track, claims, isAsked }, match, { inheritance: 0 });
      for (const older of step.tracks) await this.enter(change.parent, older.file, [older.track], stop);
      claims = step.written;
    }
    const step: Step = {
      tracks: [],
      written: new Map(claims),
      deleted: [],
      changes: new Set(claims.size > 0 ? ["body"] : []),
    };
    this.#record(stop, track, step, track.isAsked && sides.every(({ match }) => !match));
  }

  #record({ revision, version }: Stop, track: Track, step: Step, isOrigin: boolean): Edit | undefined {
    if (step.changes.size === 0 && !isOrigin) return undefined;
    const edit = {
      commit: revision.commit,
      file: version.file,
      line: version.text.slice(0, track.start).split("\n").length,
      changes: [...step.changes],
      claims: [...step.written.values(), ...step.deleted],
      isOrigin,
    };
    this.edits.push(edit);
    return edit;
  }
}

function keyOfCode(file: ParsedFile, statement: Statement): string {
  return tokensIn(file, statement)
    .filter(isCode)
    .map(({ text }) => text)
    .join("\0");
}

function mergeClaims(a: Track["claims"], b: Track["claims"]): Track["claims"] {
  return new Map([...a, ...b].sort(([, x], [, y]) => x[1] - y[1]));
}
