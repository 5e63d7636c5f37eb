/** Works out from a path's marks what `git log --parents -- PATH` prints, for any commit to start from. */

import type { FileRevision } from "../../git/file-log.ts";
import type { ModedChange } from "../../git/first-parents.ts";
import { isDefined, unique } from "../../support/collections.ts";
import { countWhile } from "../../syntax/lines.ts";

/** The number of an indexed commit, or the id of a newer one. */
type Position = number | string;

interface Change {
  readonly commit: string;
  readonly parents: readonly Position[];
  /** The mode and the blob that the commit left. Empty if it deleted the path. */
  readonly state: string;
}

export interface Mark extends Change {
  readonly number: number;
  /** The first number past the commit's span. */
  readonly end: number;
  /** The index of the nearest mark along its first parents, or -1. */
  readonly above: number;
}

/** A commit that the index lacks. It has no state if the path is as in its first parent. */
export type NewerCommit = Omit<Change, "state"> & { readonly state: string | undefined };

export function toState({ mode, after }: ModedChange): string {
  return after ? `${mode} ${after.blob}` : "";
}

export function blobOf({ state }: Change): string | undefined {
  return state.slice(state.indexOf(" ") + 1) || undefined;
}

/** The index of the first mark, from `index` on along first parents, whose span holds a number. -1 if there is none. */
export function climbTo(marks: readonly Mark[], index: number, number: number): number {
  let at = index;
  for (let mark = marks[at]; mark && mark.end <= number; mark = marks[at]) at = mark.above;
  return at;
}

export class PathMarks {
  /** `marks` are sorted by number. */
  constructor(
    private readonly marks: readonly Mark[],
    private readonly newer?: ReadonlyMap<string, NewerCommit>,
  ) {}

  /** Depth first from the newest, so that its line of first parents comes before any branch. */
  listRevisions(start: Position): FileRevision[] {
    const revisions: FileRevision[] = [];
    const reached = new Set<Change>();
    const pending = [this.#findRevision(start)];
    for (let change = pending.pop(); change; change = pending.pop()) {
      if (reached.has(change)) continue;
      reached.add(change);
      const older = unique(change.parents.map((parent) => this.#findRevision(parent)).filter(isDefined));
      revisions.push({ commit: change.commit, blob: blobOf(change), previous: older.map(({ commit }) => commit) });
      pending.push(...older.reverse());
    }
    return revisions;
  }

  /** At a merge, git follows only the first of the parents that have the path as the merge has it, if any has. */
  #findRevision(start: Position): Change | undefined {
    for (let change = this.#findLastChange(start); change; ) {
      const { parents, state } = change;
      const same = parents.find((each, index) => index > 0 && (this.#findLastChange(each)?.state ?? "") === state);
      if (same === undefined) return change;
      change = this.#findLastChange(same);
    }
    return undefined;
  }

  /** The nearest commit along first parents, from `start` on, that changed the path. */
  #findLastChange(start: Position): Change | undefined {
    let at: Position | undefined = start;
    while (typeof at === "string") {
      const commit: NewerCommit | undefined = this.newer?.get(at);
      if (commit?.state !== undefined) return commit as Change;
      at = commit?.parents[0];
    }
    const number = at;
    if (number === undefined) return undefined;
    const { marks } = this;
    return marks[climbTo(marks, countWhile(marks, (mark) => mark.number <= number) - 1, number)];
  }
}
