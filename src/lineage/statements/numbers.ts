/**
 * A number is often what a reader wonders about, and it outlives its statement: `if (limit > 1000)` becomes
 * `capped = limit > 1000`. The commit that chose it is then a reason, although it wrote another statement.
 */

import { type Statement, tokensIn } from "../../syntax/statements.ts";
import { isCode, type Token } from "../../syntax/tokens.ts";
import type { CommitChange } from "./commit-change.ts";
import type { Claim, Step } from "./step.ts";

/** The number and this many tokens beside it must be the same in the removed code. */
const MIN_NEIGHBOURS = 2;
/** In more code than this, one number explains too little to be worth following. */
const MAX_TOKENS = 120;

/** A number that somebody chose, unlike 0, 1 and 2. */
export function isChosenNumber({ role, text }: Token): boolean {
  return role === "code" && /^\d/.test(text) && !/^[012]$/.test(text);
}

/** Hands the claims of each number that the step seems to have written to the removed code that had it, if there is any. */
export async function followNumbers(change: CommitChange, statement: Statement, step: Step): Promise<void> {
  const tokens = tokensIn(change.own.newer, statement).filter(isCode);
  const claimOf = ({ offset }: Token): Claim | undefined => step.written.get(offset - statement.start);
  const isWrittenNumber = (token: Token): boolean => isChosenNumber(token) && claimOf(token)?.[1] === 1;
  if (tokens.length > MAX_TOKENS || !tokens.some(isWrittenNumber)) return;

  const { older, origins } = await change.whole();
  const kept = new Set(origins);
  const removed = older.tokens.filter((token) => isCode(token) && !kept.has(token.line - 1));
  for (const [index, token] of tokens.entries()) {
    if (!isWrittenNumber(token)) continue;
    const [best] = removed
      .flatMap((old, oldIndex) =>
        old.text === token.text ? [{ old, run: pairRun(tokens, index, removed, oldIndex) }] : [],
      )
      .sort((a, b) => b.run.length - a.run.length);
    if (!best || best.run.length <= MIN_NEIGHBOURS) continue;
    const home = older.statements.findLast(({ start, end }) => start <= best.old.offset && best.old.offset < end);
    if (!home) continue;
    const claims = new Map<number, Claim>();
    for (const [ours, old] of best.run) {
      const claim = claimOf(ours);
      if (!claim || old.offset < home.start || old.offset >= home.end) continue;
      claims.set(old.offset - home.start, claim);
      step.written.delete(ours.offset - statement.start);
    }
    const { file, blob, text } = older;
    step.tracks.push({
      file: { file, blob, text },
      track: { start: home.start, end: home.end, claims, isAsked: false },
    });
  }
}

/** The tokens at two indexes, paired with each other, and so their neighbours as far as those are the same. */
function pairRun(
  tokens: readonly Token[],
  index: number,
  others: readonly Token[],
  otherIndex: number,
): [Token, Token][] {
  const run: [Token, Token][] = [];
  for (const [first, direction] of [
    [0, 1],
    [-1, -1],
  ] as const) {
    for (let shift: number = first; ; shift += direction) {
      const [ours, theirs] = [tokens[index + shift], others[otherIndex + shift]];
      if (!ours || ours.text !== theirs?.text) break;
      run.push([ours, theirs]);
    }
  }
  return run;
}
