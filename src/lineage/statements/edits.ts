/** Works out what one commit did to the tracks that it touched, and where they go on in its parents. */

import type { Commit } from "../../git/commits.ts";
import type { FileLog, FileRevision } from "../../git/file-log.ts";
import { type Statement, tokensIn } from "../../syntax/statements.ts";
import { isCode } from "../../syntax/tokens.ts";
import { commitSnapshot, type Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { ChangeKind } from "../units/changes.ts";
import type { Versions } from "../units/versions.ts";
import { CommitChange } from "./commit-change.ts";
import { type FileText, findStatement, type ParsedFile } from "./file-change.ts";
import { followNumbers } from "./numbers.ts";
import { DeletionSearch } from "./restored.ts";
import { type Claim, type Step, stepBack, type Track } from "./step.ts";

/** What one commit did to one track. */
export interface Edit {
  readonly commit: string;
  /** Where the commit left the statement. */
  readonly file: string;
  readonly line: number;
  readonly changes: readonly ChangeKind[];
  /** The claims of the tokens that it wrote, or next to which it deleted some. */
  claims: readonly Claim[];
  /** Whether it first wrote a statement that was asked about. */
  readonly isOrigin: boolean;
  /** Whether it brought back code that an earlier commit had replaced or deleted. */
  restores: boolean;
}

export interface EditOptions {
  /**
   * `writers` ends when each of today's tokens has its commit. `changes` goes on with the code that they replaced, and
   * `origin` goes on to the beginning of the whole statement.
   */
  readonly goal: "writers" | "changes" | "origin";
  /** The commits that count as having written nothing. */
  readonly ignored: readonly string[];
}

/** Tracks in one revision of a file. */
export interface Stop {
  readonly log: FileLog;
  readonly revision: FileRevision;
  readonly version: FileText;
  readonly tracks: Track[];
}

/** A track in a version of a file that `commit` has. */
export interface Continuation {
  readonly commit: string;
  readonly file: FileText;
  readonly track: Track;
}

const INHERITANCE = 0.3;
/** Code that is being edited is still explained by what it replaces, although no commit wrote its new tokens. */
const UNCOMMITTED_INHERITANCE = 0.9;

export class EditFinder {
  /** Newest first. */
  readonly edits: Edit[] = [];
  /** By their code: the versions that commits left behind, to notice when an older version is the same. */
  readonly #later = new Map<string, { readonly edit: Edit; readonly claims: readonly (Claim | undefined)[] }>();

  constructor(
    private readonly workspace: Workspace,
    private readonly versions: Versions,
    private readonly options: EditOptions,
  ) {}

  async *passUncommitted(
    snapshot: Snapshot,
    parent: string,
    version: FileText,
    tracks: readonly Track[],
  ): AsyncGenerator<Continuation> {
    const change = await CommitChange.open(this.workspace, this.versions, { snapshot, parent }, version, tracks);
    const inheritance = this.options.goal === "writers" ? 0 : UNCOMMITTED_INHERITANCE;
    for (const track of tracks) {
      const statement = findStatement(change.own.newer, track);
      yield* continueIn(parent, await stepBack(change, statement, track, await change.find(statement), inheritance));
    }
  }

  async *passCommit(commit: Commit, stop: Stop): AsyncGenerator<Continuation> {
    const snapshot = commitSnapshot(this.workspace.repo, commit.id);
    const changes: CommitChange[] = [];
    for (const parent of commit.parents) {
      changes.push(
        await CommitChange.open(this.workspace, this.versions, { snapshot, parent }, stop.version, stop.tracks),
      );
    }
    const [first, second] = changes;
    for (const track of stop.tracks) {
      yield* first && !second ? this.#passPlain(commit, stop, track, first) : this.#passMerge(stop, track, changes);
    }
  }

  async *#passPlain(commit: Commit, stop: Stop, given: Track, change: CommitChange): AsyncGenerator<Continuation> {
    const { newer } = change.own;
    const statement = findStatement(newer, given);
    const code = given.isAsked ? keyOfCode(newer, statement) : "";
    const track = this.#withRestoredClaims(given, code, newer, statement);

    const addition = { ...stop, commit, change: change.own, statement };
    const search = track.isAsked ? new DeletionSearch(this.workspace, this.versions, addition) : undefined;
    if (search && !change.findNear(statement)) await search.startEarly();
    const match = await change.find(statement);
    const deleted = match ? undefined : await search?.find();
    const isIgnored = this.options.ignored.includes(commit.id);
    const inheritance = isIgnored ? 1 : this.options.goal === "writers" ? 0 : INHERITANCE;
    const step = await stepBack(change, statement, track, match ?? deleted?.match, inheritance);
    if (this.options.goal === "origin") await followNumbers(change, statement, step);
    const restores = deleted !== undefined && !deleted.isMove;
    if (restores) step.changes.add("body");

    const edit = this.#record(stop, track, step, track.isAsked && !match && !deleted);
    if (edit && !isIgnored && step.changes.has("body")) {
      edit.restores = restores;
      const tokens = tokensIn(newer, statement).filter(isCode);
      const claims = tokens.map(({ offset }) => track.claims.get(offset - track.start));
      if (code !== "") this.#later.set(code, { edit, claims });
    }
    for (const older of step.tracks) {
      yield { ...older, commit: older.file.blob === deleted?.match.file.blob ? deleted.commit : change.parent };
    }
  }

  /** If a later commit restored this very code, today's tokens are this version's again. */
  #withRestoredClaims(track: Track, code: string, file: ParsedFile, statement: Statement): Track {
    const later = this.#later.get(code);
    if (!later || later.edit.restores) return track;
    later.edit.restores = true;
    // What the commits in between wrote was undone.
    const restored = new Set(later.claims.map((claim) => claim?.[0]));
    for (const edit of this.edits.slice(this.edits.indexOf(later.edit) + 1)) {
      edit.claims = edit.claims.filter(([token, weight]) => weight === 1 || !restored.has(token));
    }
    const claims = new Map(track.claims);
    for (const [index, { offset }] of tokensIn(file, statement).filter(isCode).entries()) {
      const claim = later.claims[index];
      if (claim) claims.set(offset - track.start, claim);
    }
    return { ...track, claims };
  }

  /** A merge wrote only the tokens that no parent has, and so a root commit wrote all. */
  async *#passMerge(stop: Stop, track: Track, changes: readonly CommitChange[]): AsyncGenerator<Continuation> {
    const sides = [];
    for (const change of changes) {
      const statement = findStatement(change.own.newer, track);
      const match = await change.find(statement);
      const isSame = !!match && keyOfCode(match.file, match.statement) === keyOfCode(change.own.newer, statement);
      sides.push({ change, statement, match, isSame });
    }
    sides.sort((a, b) => Number(b.isSame) - Number(a.isSame));
    let written = new Map(track.claims);
    for (const [index, { change, statement, match }] of sides.entries()) {
      const isAsked = track.isAsked && (index === 0 || !sides[0]?.isSame);
      if (written.size === 0 && !isAsked) break;
      const step = await stepBack(change, statement, { ...track, claims: written, isAsked }, match, 0);
      yield* continueIn(change.parent, step);
      ({ written } = step);
    }
    const kinds = new Set<ChangeKind>(written.size > 0 ? ["body"] : []);
    const isOrigin = track.isAsked && sides.every(({ match }) => !match);
    this.#record(stop, track, { written, deleted: [], changes: kinds }, isOrigin);
  }

  #record({ revision, version }: Stop, track: Track, step: Omit<Step, "tracks">, isOrigin: boolean): Edit | undefined {
    if (step.changes.size === 0 && !isOrigin) return undefined;
    const { commit } = revision;
    const edit = {
      commit,
      file: version.file,
      line: version.text.slice(0, track.start).split("\n").length,
      changes: [...step.changes],
      claims: this.options.ignored.includes(commit) ? [] : [...step.written.values(), ...step.deleted],
      isOrigin,
      restores: false,
    };
    this.edits.push(edit);
    return edit;
  }
}

function continueIn(commit: string, { tracks }: Step): Continuation[] {
  return tracks.map((older) => ({ ...older, commit }));
}

function keyOfCode(file: ParsedFile, statement: Statement): string {
  const tokens = tokensIn(file, statement).filter(isCode);
  return tokens.map(({ text }) => text).join("\0");
}
