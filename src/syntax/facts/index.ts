import type { Unit } from "../unit.ts";
import type { Either, Shape, Term } from "./terms.ts";

/** Stands in for a unit's index where code lies outside every unit. */
export const MODULE_UNIT = -1;

/** A place where code names something. An `override` asks what a member's supertypes have under its name. */
export interface Site {
  kind: "call" | "reference" | "override";
  target: Term;
  /** As written. */
  text: string;
  readonly line: number;
  /** The index of the unit that it stands in. */
  readonly unit: number;
  /** A call's arguments, where they choose among overloads. */
  values?: readonly Term[];
}

/** What other files can see of a file. While it stays the same, so do their edges. */
export interface Surface {
  /** What importing the file gives. */
  readonly root: Shape;
  /** What can be reached without importing the file, by keys that each dialect chooses. */
  readonly published: Map<string, Either>;
  /** The settings of a manifest, such as `package.json`. */
  readonly manifest?: unknown;
}

/** All that the resolver needs of one file. It depends on the file's path and content alone. */
export interface Facts extends Surface {
  readonly sites: readonly Site[];
}

export type UnitFacts = Pick<
  Unit,
  "name" | "type" | "signature" | "doc" | "lines" | "nameLine" | "exported" | "parent"
> & {
  /** The name, with `@LINE` if the file has it twice. */
  readonly anchor: string;
  /** The language or a framework calls it without naming it: `main`, a test, a decorated function. */
  readonly entry: boolean;
};

/** The files of one version of a repository. */
export interface FactSource {
  has(path: string): boolean;
  /** Undefined for a file that is absent or was skipped. */
  facts(path: string): Surface | undefined;
  /** Sorted. */
  publishers(key: string): readonly string[];
}
