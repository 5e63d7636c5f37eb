/**
 * Judges each use against the new declaration, and finds the **broken** ones: those that fitted before and do not now.
 *
 * - A **change** is something in a diff that a use may not survive: a **loss** of a name, a new signature, or a member
 *   that a type gained, lost or changed. `changes.ts` finds them in the changed files alone.
 * - `names.ts` judges the uses of lost names, which `former.ts` finds on the old side. `arguments.ts` judges calls,
 *   `callbacks.ts` functions that are passed as values, and `implementers.ts` subtypes. What is particular to a language
 *   is in its `signature.ts`.
 *
 * A use is broken only if that is certain. Types are never compared.
 */

import type { Graph } from "../../graph/graph.ts";
import { compareText, uniqueBy } from "../../support/collections.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Diff } from "../diff.ts";
import { judgeArguments } from "./arguments.ts";
import { judgeCallbacks } from "./callbacks.ts";
import { type Change, type Changes, findChanges, type Readers } from "./changes.ts";
import { type FormerUses, findFormerUses, keepWanted, type LostName } from "./former.ts";
import { canBreak, judgeImplementers } from "./implementers.ts";
import { judgeNames } from "./names.ts";
import { Reader } from "./reader.ts";
import { type BrokenUse, NewSide } from "./sites.ts";

/** One change, and the uses that it breaks. */
export interface Breakage extends Change {
  readonly uses: readonly BrokenUse[];
}

/** For each change, its broken uses. It is plain data, so that it can be cached. */
type Verdicts = readonly (readonly BrokenUse[])[];

export class UseJudge {
  readonly #all: readonly Change[];

  private constructor(
    private readonly diff: Diff,
    private readonly readers: Readers,
    private readonly changes: Changes,
  ) {
    const { losses, signatures, members } = changes;
    this.#all = [...signatures, ...losses, ...members];
  }

  static async open(workspace: Workspace, diff: Diff): Promise<UseJudge> {
    const readers = {
      before: new Reader(workspace, diff.range.before),
      after: new Reader(workspace, diff.range.after),
    };
    const changes = await findChanges(diff, readers);
    const losses = await keepWanted(workspace, readers.before, changes.losses);
    return new UseJudge(diff, readers, { ...changes, losses });
  }

  /** Whether the graph of the new side has anything to judge. */
  get hasChanges(): boolean {
    const { losses, signatures, members } = this.changes;
    return losses.length + signatures.length > 0 || members.some(canBreak);
  }

  /** All that `findFormerUses` depends on, besides the old commit. */
  get lostNames(): LostName[] {
    return this.changes.losses.map(({ file, unit, exported }) => ({
      file,
      ...(unit && { unit }),
      ...(exported && { exported }),
    }));
  }

  findFormerUses(oldGraph: Graph): Promise<FormerUses[]> {
    return findFormerUses(oldGraph, this.readers.before, this.lostNames);
  }

  async judge(newGraph: Graph, former: readonly FormerUses[]): Promise<Verdicts> {
    const side = new NewSide(this.diff, newGraph, this.readers);
    const { losses, signatures, members } = this.changes;
    const found = [
      ...(await Array.fromAsync(judgeArguments(side, signatures))),
      ...(await Array.fromAsync(judgeCallbacks(side, signatures))),
      ...(await Array.fromAsync(judgeNames(side, losses, former))),
      ...(members.some(canBreak) ? await Array.fromAsync(judgeImplementers(side, members)) : []),
    ];
    // Several changes may explain one broken use, such as the loss of a unit and of its file. The first is named.
    const byChange = Map.groupBy(
      uniqueBy(found, ([, { file, line, problem }]) => `${file}:${line} ${problem}`),
      ([change]) => change,
    );
    const inOrder = (a: BrokenUse, b: BrokenUse): number => compareText(a.file, b.file) || a.line - b.line;
    return this.#all.map((change) => (byChange.get(change) ?? []).map(([, use]) => use).sort(inOrder));
  }

  listBreakages(verdicts: Verdicts): Breakage[] {
    return this.#all.flatMap((change, index) => (verdicts[index]?.length ? { ...change, uses: verdicts[index] } : []));
  }
}
