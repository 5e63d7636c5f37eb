/** Takes a track one commit back: which of its tokens the parent already had, and which the commit wrote. */

import type { OffsetRange } from "../../syntax/lines.ts";
import { type Statement, tokensIn } from "../../syntax/statements.ts";
import { isCode, isName, type Token } from "../../syntax/tokens.ts";
import type { ChangeKind } from "../units/changes.ts";
import { align, findGaps, type Gap } from "./align.ts";
import type { CommitChange } from "./commit-change.ts";
import type { FileText, ParsedFile } from "./file-change.ts";
import { headOf, type Match } from "./match.ts";

/** An old token stands for one of today's, by its index. The weight is 1 if it is that token, and less if it was replaced. */
export type Claim = readonly [token: number, weight: number];

/** A statement that is being followed, in some version of its file. */
export interface Track extends OffsetRange {
  /** By the offset of the token from the start of the statement. */
  readonly claims: ReadonlyMap<number, Claim>;
  /** Whether it is a statement that was asked about, and not a part of one that came from elsewhere. */
  readonly isAsked: boolean;
}

export interface Step {
  /** Where to go on in the parent. */
  readonly tracks: { readonly file: FileText; readonly track: Track }[];
  /** The claims, keyed as in a track, of the tokens that the parent lacks. */
  readonly written: Map<number, Claim>;
  /** The claims next to which the commit deleted code, weighed by how much. */
  readonly deleted: Claim[];
  /** What happened to the claimed tokens. */
  readonly changes: Set<ChangeKind>;
}

/** With less of it found in place, a statement within the followed one is looked for elsewhere. */
const MOSTLY_KEPT = 0.7;
/** With less, what a statement shares with the older code is chance. */
const BARELY_KEPT = 0.35;
/** Up to this share of a moved statement's names may change to fit its new place. */
const ADAPTED_SHARE = 0.35;
const KEYWORD = /^(?:if|else|for|while|return|break|continue|throw|raise|not|and|or|await|true|false|null|nil|none)$/i;

/** `inheritance` is the share of a claim's weight that passes to the code which its token replaced. */
export async function stepBack(
  change: CommitChange,
  statement: Statement,
  track: Track,
  match: Match | undefined,
  inheritance: number,
): Promise<Step> {
  const step: Step = { tracks: [], written: new Map(), deleted: [], changes: new Set() };
  const claims = new Map([...track.claims].map(([offset, claim]) => [offset + track.start, claim]));
  await new Stepper(change, claims, step, track.start, inheritance).follow(statement, match, track.isAsked);
  return step;
}

class Stepper {
  readonly #file: ParsedFile;

  constructor(
    private readonly change: CommitChange,
    /** By offset in the file. Each is removed once it is dealt with. */
    private readonly claims: Map<number, Claim>,
    private readonly step: Step,
    private readonly base: number,
    private readonly inheritance: number,
  ) {
    this.#file = change.own.newer;
  }

  async follow(statement: Statement, match: Match | undefined, isAsked: boolean): Promise<void> {
    const all = tokensIn(this.#file, statement);
    const claimed = all.filter(({ offset }) => this.claims.has(offset));
    const oldAll = match ? tokensIn(match.file, match.statement) : [];
    const alignLayer = (belongs: (token: Token) => boolean): Layer => {
      const [tokens, oldTokens] = [all.filter(belongs), oldAll.filter(belongs)];
      return { tokens, oldTokens, origins: align(textsOf(tokens), textsOf(oldTokens)) };
    };
    const code = alignLayer(isCode);
    const layers = [code, alignLayer(({ role }) => role === "comment")];
    const renamed = match ? await this.#pairRenames(code, statement, match) : [];
    const kept = new Set(layers.flatMap(({ tokens, origins }) => tokens.filter((_, index) => origins[index] !== -1)));
    await this.#followStrays(statement, kept);

    const older = new Map<number, Claim>();
    for (const layer of layers) {
      for (const [index, token] of layer.tokens.entries()) if (!kept.has(token)) layer.origins[index] = -1;
      const isAdapted = layer === code && match?.isMoved === true && isAdaptation(layer);
      this.#passClaims(layer, layer === code ? "body" : "doc", isAdapted, (token, claim) =>
        older.set(token.offset - (match?.statement.start ?? 0), claim),
      );
    }
    if (!match) return;
    const { start, end } = match.statement;
    const { file, blob, text } = match.file;
    this.step.tracks.push({ file: { file, blob, text }, track: { start, end, claims: older, isAsked } });
    if (claimed.length === 0) return;

    const { changes } = this.step;
    if (renamed.some((token) => claimed.includes(token))) changes.add("renamed");
    if (changes.size === 0) this.#noteQuietChange(statement, match, code, claimed, older);
    if (match.isMoved) changes.add("moved");
  }

  /** Aligns the names that the commit renamed, and returns their tokens. */
  async #pairRenames({ tokens, oldTokens, origins }: Layer, statement: Statement, match: Match): Promise<Token[]> {
    const verdicts = new Map<string, Promise<boolean>>();
    const renamed: Token[] = [];
    for (const { newer, older } of findGaps(origins, oldTokens.length)) {
      if (newer.end - newer.start !== older.end - older.start) continue;
      for (let index = newer.start, oldIndex = older.start; index < newer.end; index++, oldIndex++) {
        const [token, old] = [tokens[index] as Token, oldTokens[oldIndex] as Token];
        if (!isName(token) || !isName(old) || KEYWORD.test(token.text)) continue;
        const verdict = verdicts.getOrInsertComputed(`${old.text} ${token.text}`, () =>
          this.change.renames(old.text, token.text, statement, match),
        );
        if (!(await verdict)) continue;
        origins[index] = oldIndex;
        renamed.push(token);
      }
    }
    return renamed;
  }

  /** Follows the inner statements that came from another place, and takes them and chance likenesses out of `kept`. */
  async #followStrays(outer: Statement, kept: Set<Token>): Promise<void> {
    for (const statement of outer.children) {
      const all = tokensIn(this.#file, statement);
      if (!all.some(({ offset }) => this.claims.has(offset))) continue;
      const words = all.filter((token) => (statement.kind === "comment" || isCode(token)) && /\w/.test(token.text));
      const share = words.filter((token) => kept.has(token)).length / (words.length || 1);
      if (share === 1) continue;
      const match = share < MOSTLY_KEPT ? await this.change.find(statement) : undefined;
      const forgotten = match ? all : share < BARELY_KEPT ? headOf(this.#file, statement) : [];
      for (const token of forgotten) kept.delete(token);
      await (match ? this.follow(statement, match, false) : this.#followStrays(statement, kept));
    }
  }

  #passClaims(layer: Layer, kind: ChangeKind, isAdapted: boolean, pass: (token: Token, claim: Claim) => void): void {
    const { tokens, oldTokens, origins } = layer;
    const claimAt = (index: number): Claim | undefined => this.claims.get(tokens[index]?.offset ?? -1);
    const inheritance = isAdapted ? 1 : this.inheritance;
    for (const gap of findGaps(origins, oldTokens.length)) {
      const added = tokens.slice(gap.newer.start, gap.newer.end);
      const removed = oldTokens.slice(gap.older.start, gap.older.end);
      const claims = added.flatMap(({ offset }) => [this.claims.get(offset)].filter((claim) => claim !== undefined));
      const neighbour = added.length === 0 ? findNeighbour(layer, gap, claimAt) : undefined;
      if (claims.length === 0 && !neighbour) continue;
      if (!isAdapted) {
        this.step.changes.add(kind);
        for (const { offset } of added) {
          const claim = this.claims.get(offset);
          if (claim) this.step.written.set(offset - this.base, claim);
        }
        if (neighbour) this.step.deleted.push(...removed.slice(0, 4).map(() => neighbour));
      }
      // Much old code that gave way to little shares the weight of that little.
      const share = inheritance * Math.min(1, (2 * Math.max(claims.length, 1)) / removed.length);
      for (const [index, token] of inheritance > 0 ? removed.entries() : []) {
        const [id, weight] = neighbour ?? (claims[Math.floor((index * claims.length) / removed.length)] as Claim);
        pass(token, [id, weight * share]);
      }
    }
    for (const [index, { offset }] of tokens.entries()) {
      const [claim, old] = [this.claims.get(offset), oldTokens[origins[index] ?? -1]];
      if (claim && old) pass(old, claim);
    }
    for (const { offset } of tokens) this.claims.delete(offset);
  }

  /** No claimed token changed, but the nesting, the types or the layout around them may have. */
  #noteQuietChange(
    statement: Statement,
    match: Match,
    code: Layer,
    claimed: readonly Token[],
    older: ReadonlyMap<number, Claim>,
  ): void {
    const { changes, deleted } = this.step;
    const oldTokens = tokensIn(match.file, match.statement);
    const oldClaimed = oldTokens.filter(({ offset }) => older.has(offset - match.statement.start));
    if (code.tokens.length === code.oldTokens.length && !code.origins.includes(-1)) {
      const depths = measureDepths(this.#file, statement);
      const oldDepths = measureDepths(match.file, match.statement);
      for (const [index, token] of code.oldTokens.entries()) {
        const claim = older.get(token.offset - match.statement.start);
        if (!claim || depths[index] === oldDepths[index]) continue;
        deleted.push(claim);
        changes.add("body");
      }
    }
    const [lines, oldLines] = [linesAround(this.#file, claimed), linesAround(match.file, oldClaimed)];
    if (changes.size > 0 || lines === oldLines) return;
    const listTypes = (tokens: readonly Token[]): string =>
      textsOf(tokens.filter(({ role }) => role === "type")).join();
    changes.add(listTypes(tokensIn(this.#file, statement)) === listTypes(oldTokens) ? "format" : "signature");
  }
}

/** Code and comments are aligned apart, so that neither passes for the other. */
interface Layer {
  readonly tokens: readonly Token[];
  readonly oldTokens: readonly Token[];
  readonly origins: number[];
}

/** The claim that a deletion concerns: one on the same line, or one of two that surround it. */
function findNeighbour(
  { oldTokens }: Layer,
  { newer, older }: Gap,
  claimAt: (index: number) => Claim | undefined,
): Claim | undefined {
  const [before, after] = [claimAt(newer.start - 1), claimAt(newer.end)];
  if (after && oldTokens[older.end]?.line === oldTokens[older.end - 1]?.line) return after;
  const isSameLine = oldTokens[older.start - 1]?.line === oldTokens[older.start]?.line;
  if (isSameLine) return before;
  // A whole statement went, so no line of today's was written.
  return before && (after || older.end === oldTokens.length) ? [before[0], before[1] / 2] : undefined;
}

/** Whether only a few names differ, such as `this.limit` that became the parameter `limit`. */
function isAdaptation({ tokens, oldTokens, origins }: Layer): boolean {
  const differing = findGaps(origins, oldTokens.length).flatMap(({ newer, older }) => [
    ...tokens.slice(newer.start, newer.end),
    ...oldTokens.slice(older.start, older.end),
  ]);
  const isFitting = (token: Token): boolean =>
    isName(token) ? token.text === "return" || !KEYWORD.test(token.text) : /^[(&*=]$/.test(token.text);
  return differing.length <= (tokens.length + oldTokens.length) * ADAPTED_SHARE && differing.every(isFitting);
}

/** For each code token, how many statements hold it. */
function measureDepths(file: ParsedFile, statement: Statement): number[] {
  const depths = new Map<Token, number>();
  const visit = (inner: Statement, depth: number): void => {
    for (const token of headOf(file, inner)) depths.set(token, depth);
    for (const child of inner.children) if (child.kind !== "entry") visit(child, depth + 1);
  };
  visit(statement, 0);
  return tokensIn(file, statement)
    .filter(isCode)
    .map((token) => depths.get(token) ?? 0);
}

function linesAround({ text }: FileText, tokens: readonly Token[]): string {
  const end = text.indexOf("\n", tokens.at(-1)?.offset);
  return text.slice(text.lastIndexOf("\n", tokens[0]?.offset ?? 0) + 1, end < 0 ? undefined : end);
}

function textsOf(tokens: readonly Token[]): string[] {
  return tokens.map(({ text }) => text);
}
