/**
 * This folder parses source code, in any language that a `Grammar` describes. A *unit* is a named piece of code that a
 * note can be tied to, and an *outline* lists the units of a file. An *anchor* is the name by which a user refers to a
 * unit. A *fingerprint* is a hash of a unit's code.
 */

export const UNIT_TYPES = [
  "function",
  "method",
  "class",
  "struct",
  "enum",
  "trait",
  "interface",
  "module",
  "type",
  "constant",
  "field",
] as const;

export type UnitType = (typeof UNIT_TYPES)[number];

/** Counted from 1, both ends included. */
export interface LineRange {
  readonly start: number;
  readonly end: number;
}

/** Plain data, so that it can be cached. */
export interface Unit {
  /** `Owner::name` in every language, `outer::inner` when nested. */
  readonly name: string;
  readonly type: UnitType;
  /** The declaration without its body or decorators, on one line. */
  readonly signature: string;
  /** Covers decorators but not the doc comment. */
  readonly lines: LineRange;
  readonly nameLine: number;
  /** The first sentence of the doc comment. */
  readonly doc: string | null;
  /** The whole doc comment: above `lines`, or within them for a docstring. */
  readonly docLines: LineRange | null;
  readonly exported: boolean;
  /** `v1:` and a hash of the syntax tree, which ignores layout and comments. */
  readonly fingerprint: string;
  /** The index, in the outline, of the unit whose text encloses this one. */
  readonly parent: number | null;
  /** A field that only an assignment in a method declares. That line still belongs to the method. */
  readonly implicit?: true;
}

export interface Outline {
  /** In source order, an owner before its members. */
  readonly units: readonly Unit[];
  /** The first line of each stretch that could not be parsed. It may be valid, and only unknown to the grammar. */
  readonly errorLines: readonly number[];
}
