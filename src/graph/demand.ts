/**
 * The stored graph may be partial, so each question first states its *need*. Until that is *met*, the question gets
 * an empty answer, and `withGraph` discards what was made of it, fills the store and asks again.
 */

import type { Database } from "bun:sqlite";

export type Need =
  | readonly [kind: "whole"]
  /** The facts of a file. */
  | readonly [kind: "file", path: string]
  /** The facts of every file that has these clues. */
  | readonly [kind: "clues", ...clues: string[]]
  /** The edges to a unit, only the certain ones, or those from it to the members that it overrides. */
  | readonly [kind: "uses" | "certain" | "overridden", path: string, unit: number]
  /** The facts that it takes to resolve a file's sites of one name. */
  | readonly [kind: "sites", path: string, name: string]
  /** The open sites of a name, in a family of languages. */
  | readonly [kind: "open", family: string, name: string];

export const WHOLE_GRAPH: Need = ["whole"];

/** The needs that one run of a query finds unmet. */
export class Demand {
  readonly isComplete: boolean;
  readonly #unmet = new Map<string, Need>();

  constructor(private readonly db: Database) {
    this.isComplete = isComplete(db);
  }

  get unmet(): Need[] {
    return [...this.#unmet.values()];
  }

  /** Returns whether the need is met. */
  require(...need: Need): boolean {
    if (this.isComplete || isMet(this.db, need)) return true;
    this.#unmet.set(JSON.stringify(need), need);
    return false;
  }
}

function isMet(db: Database, need: Need): boolean {
  if (need[0] === "certain" && isMet(db, ["uses", need[1], need[2]])) return true;
  return need[0] === "file"
    ? db.query("SELECT 1 FROM files WHERE path = ? AND NOT parsed").get(need[1]) === null
    : db.query("SELECT 1 FROM met WHERE need = ?").get(JSON.stringify(need)) !== null;
}

export function isComplete(db: Database): boolean {
  return isMet(db, WHOLE_GRAPH);
}

export function markMet(db: Database, needs: readonly Need[]): void {
  const insert = db.query("INSERT OR IGNORE INTO met VALUES (?)");
  for (const need of needs) if (need[0] !== "file") insert.run(JSON.stringify(need));
}

/** Keeps only what depends on one file alone. */
export function forgetEdges(db: Database): void {
  for (const table of ["met", "edges", "open", "imports", "reads"]) db.run(`DELETE FROM ${table}`);
}
