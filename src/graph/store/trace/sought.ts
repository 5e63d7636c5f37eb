import { wordOfKey } from "../../../syntax/facts/clues.ts";
import type { Dialect } from "../../../syntax/facts/index.ts";

/** The ways in which a value *carries* what is sought, as bits. */
export type Carries = number;

/** It has the mark of a sought unit or open name, so naming it is a use. */
export const MARK = 1;
/** It is a sought function, so calling it is a use. */
export const FUNCTION = 2;
/** Such a function lies deeper: in its items, its result, its type arguments, or a member that has no name. */
export const INSIDE = 4;
/** It is or leads to an owner whose sought member can be used without its name: by construction, or a computed name. */
export const OWNER = 8;

/** What a trace looks for, in one family of languages. */
export class Sought {
  readonly names = new Set<string>();
  /** For each word, how the members and published values whose keys end in it may carry what is sought. */
  readonly carriers = new Map<string, Carries>();
  /** The same for the modules, by path. */
  readonly modules = new Map<string, Carries>();
  readonly #units = new Map<string, Set<number>>();

  /** `picksMembers` is false if no file picks a member by a computed name. */
  constructor(readonly picksMembers: boolean) {}

  addUnit(path: string, unit: number): void {
    this.#units.getOrInsertComputed(path, () => new Set()).add(unit);
  }

  hasUnit(path: string, unit: number | undefined): boolean {
    return unit !== undefined && this.#units.get(path)?.has(unit) === true;
  }

  carriedByKey(key: string): Carries {
    return this.carriers.get(wordOfKey(key)) ?? 0;
  }
}

/** Whether code uses a member without writing its key. */
export function isUnnamed({ clues }: Dialect, key: string): boolean {
  return key.startsWith("(") || clues.unnamed?.includes(key) === true;
}

/** What a value carries by holding another. */
export function enclose(inner: Carries): Carries {
  return (inner & (FUNCTION | INSIDE) ? INSIDE : 0) | (inner & OWNER);
}
