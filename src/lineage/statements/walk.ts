/** Walks the revisions of files, newest first, with all the tracks that are in them. */

import { type Commit, readCommit } from "../../git/commits.ts";
import type { FileLog } from "../../git/file-log.ts";
import { isUnreadable, Unreadable } from "../../git/unreadable.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { type CacheKey, defineFact } from "../../workspace/cache.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { openFileLog } from "../stored/index.ts";
import { type FileVersion, Versions } from "../units/versions.ts";
import { type Continuation, type Edit, EditFinder, type EditOptions, type Stop } from "./edits.ts";
import type { FileText } from "./file-change.ts";
import type { Track } from "./step.ts";
import { findLandmark, findUnchanged, type Landmark, passDelta } from "./unchanged.ts";

export interface StatementTrace {
  /** Newest first. */
  readonly edits: readonly Edit[];
  /** Why the walk ended before the code's beginning, if it did. */
  readonly cut?: string | undefined;
  /** Set if the budget ran out, after which only the origin was looked for. */
  readonly isPartial?: boolean;
}

export interface WalkOptions extends EditOptions {
  /** Stops once this many commits are found. */
  readonly enough?: number;
}

interface Start {
  readonly version: FileText;
  /** Whether the snapshot's commit has this very version. */
  readonly isCommitted: boolean;
  readonly tracks: readonly Track[];
}

/** A stop that has yet to be visited. Its text is not read as long as deltas show that its tracks did not change. */
interface Waiting extends Omit<Stop, "version" | "tracks"> {
  readonly version: FileVersion & { readonly text?: string };
  readonly tracks: MarkedTrack[];
}

type MarkedTrack = Track & { readonly landmark?: Landmark | undefined };

/** How many characters of followed code are compared, over all commits. A large class with a long past takes more. */
const BUDGET = 1_200_000;
/** A claim with less weight cannot make its commit a reason. */
const MIN_WEIGHT = 0.05;

const TRACE = defineFact<[commit: string, file: string, question: string], StatementTrace>("statement trace");

/** Follows statements of a file of the snapshot, whose uncommitted edits belong to no commit. */
export async function traceStatements(
  workspace: Workspace,
  snapshot: Snapshot,
  start: Start,
  options: WalkOptions,
): Promise<StatementTrace> {
  if (!snapshot.commit || start.tracks.length === 0) return { edits: [] };
  using walk = new Walk(workspace, options);
  return await walk.trace(snapshot, snapshot.commit, start);
}

class Walk implements Disposable {
  readonly #versions: Versions;
  readonly #finder: EditFinder;
  readonly #stops = new Map<string, Waiting>();
  readonly #logs = new Set<FileLog>();
  /** The asked statements that were met, so that two lines of history do not both follow one after they join. */
  readonly #met = new Set<string>();
  /** In characters. */
  #compared = 0;

  readonly #readCommit = memoize(async (id: string): Promise<Commit> => {
    const commit = await readCommit(this.workspace.repo, id);
    if (!commit) throw new Unreadable("this clone is shallow (`git fetch --unshallow` brings the rest)");
    return commit;
  });

  constructor(
    private readonly workspace: Workspace,
    private readonly options: WalkOptions,
  ) {
    this.#versions = new Versions(workspace);
    this.#finder = new EditFinder(workspace, this.#versions, options);
  }

  [Symbol.dispose](): void {
    for (const log of this.#logs) log[Symbol.dispose]();
  }

  async trace(snapshot: Snapshot, commit: string, { version, isCommitted, tracks }: Start): Promise<StatementTrace> {
    const starts = isCommitted
      ? tracks.map((track) => ({ commit, file: version, track }))
      : this.#finder.passUncommitted(snapshot, commit, version, tracks);
    try {
      for await (const start of starts) await this.#enter(start);
      return await this.#run();
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      return { edits: this.#finder.edits, cut: error.message };
    }
  }

  async #run(): Promise<StatementTrace> {
    const { cache } = this.workspace;
    const { edits } = this.#finder;
    const { enough = 0 } = this.options;
    let firstKey: CacheKey<StatementTrace> | undefined;
    let trace: StatementTrace | undefined;
    while (!trace && this.#stops.size > 0) {
      if (enough > 0 && new Set(edits.map(({ commit }) => commit)).size >= enough) return { edits };
      const stop = await this.#takeNewest();
      // Until something happens to the tracks, a trace from an earlier tip is the whole answer.
      const isUntouched = this.#compared === 0 && this.#stops.size === 0;
      // Where deltas are passed, going on costs less than looking.
      const key = isUntouched && stop.version.text !== undefined ? this.#keyOf(stop) : undefined;
      firstKey ??= key;
      trace = key && cache.get(key);

      if (!trace) await this.#visit(stop);
    }
    trace ??= { edits, isPartial: this.#compared > BUDGET };
    if (firstKey) cache.set(firstKey, trace);
    return trace;
  }

  #keyOf({ revision, version, tracks }: Waiting): CacheKey<StatementTrace> {
    const { goal, ignored } = this.options;
    const question = [
      goal,
      ignored,
      tracks.map(({ start, end, isAsked, claims }) => [start, end, isAsked, [...claims]]),
    ];
    return TRACE(revision.commit, version.file, Bun.hash(JSON.stringify(question)).toString(36));
  }

  /** Like git at a merge, a track follows only a parent that has it unchanged, if there is one. */
  async #visit(waiting: Waiting): Promise<void> {
    const { log, revision, version } = waiting;
    this.#versions.readAhead(log, revision);
    const readText = lazy(() => version.text ?? this.#versions.readText(version));
    let { tracks } = waiting;
    for (const commit of revision.previous) {
      const previous = tracks.length > 0 ? await log.at(commit) : undefined;
      if (!previous?.blob) continue;
      const older = { file: version.file, blob: previous.blob };
      const delta = this.#versions.findDelta(version, older);
      const readOlder = lazy(() => this.#versions.readText(older));
      const touched: MarkedTrack[] = [];
      for (const track of tracks) {
        let landmark = delta && (track.landmark ?? findLandmark(await readText(), track));
        let start = delta && landmark && passDelta(delta, track, landmark);
        let next: Waiting["version"] = older;
        if (start === undefined) {
          const [text, olderText] = [await readText(), await readOlder()];
          [start, landmark, next] = [findUnchanged(text, olderText, track), undefined, { ...older, text: olderText }];
        }
        if (start === undefined) touched.push(track);
        else {
          const shifted = { ...track, start, end: start + track.end - track.start, landmark };
          this.#queue({ log, revision: previous, version: next }, shifted);
        }
      }
      tracks = touched;
    }
    if (tracks.length === 0) return;

    for (const { start, end } of tracks) this.#compared += end - start;
    const commit = await this.#readCommit(revision.commit);
    for (const parent of commit.parents) await this.#readCommit(parent);
    const stop = { log, revision, version: { ...version, text: await readText() }, tracks };
    for await (const older of this.#finder.passCommit(commit, stop)) await this.#enter(older, stop);
  }

  /** Goes on in the log of the stop before if that leads to this version, and otherwise starts another log. */
  async #enter({ commit, file: version, track: whole }: Continuation, from?: Stop): Promise<void> {
    const track = this.#prune(whole, version);
    if (track.claims.size === 0 && !(track.isAsked && this.options.goal === "origin")) return;
    for (const previous of from?.log.file === version.file ? from.revision.previous : []) {
      const revision = await from?.log.at(previous);
      if (from && revision?.blob === version.blob) return this.#queue({ log: from.log, revision, version }, track);
    }
    const waiting = this.#stops
      .values()
      .find((stop) => stop.version.blob === version.blob && stop.log.file === version.file);
    if (waiting) return this.#queue(waiting, track);
    const log = openFileLog(this.workspace, commit, version.file);
    this.#logs.add(log);
    const revision = await log.newest();
    if (!revision) throw new Unreadable(`git shows no history of ${version.file}`);
    this.#queue({ log, revision, version }, track);
  }

  /** Past the budget, a track is only the first line of its statement, which few commits touch. */
  #prune(track: Track, { text }: FileText): Track {
    if (this.#compared > BUDGET) {
      const end = Math.min(track.end, text.indexOf("\n", track.start) >>> 0);
      return { ...track, end, claims: new Map() };
    }
    if (this.options.goal !== "origin") return track;
    return { ...track, claims: new Map(track.claims.entries().filter(([, [, weight]]) => weight >= MIN_WEIGHT)) };
  }

  #queue(stop: Omit<Waiting, "tracks">, track: MarkedTrack): void {
    const key = `${stop.revision.commit} ${stop.version.file}`;
    const place = `${key} ${track.start} ${track.end}`;
    const isAsked = track.isAsked && !this.#met.has(place);
    if (!isAsked && track.claims.size === 0) return;
    if (isAsked) this.#met.add(place);
    const { tracks } = this.#stops.getOrInsert(key, { ...stop, tracks: [] });
    const index = tracks.findIndex(({ start, end }) => start === track.start && end === track.end);
    const twin = tracks[index];
    if (!twin) tracks.push({ ...track, isAsked });
    else {
      const claims = new Map([...twin.claims, ...track.claims].sort(([, a], [, b]) => a[1] - b[1]));
      tracks[index] = { ...twin, claims, isAsked: twin.isAsked || isAsked };
    }
  }

  async #takeNewest(): Promise<Waiting> {
    const used = new Set(this.#stops.values().map(({ log }) => log));
    for (const log of this.#logs.difference(used)) log[Symbol.dispose]();
    const timed = [];
    for (const [key, stop] of this.#stops) {
      const time = this.#stops.size > 1 ? (await this.#readCommit(stop.revision.commit)).committedAt : 0;
      timed.push({ key, stop, time });
    }
    const { key, stop } = timed.reduce((newest, each) => (each.time > newest.time ? each : newest));
    this.#stops.delete(key);
    return stop;
  }
}
