/**
 * *Facts* describe one file for the call graph, and a language's *dialect* extracts them. A *site* is a use of a name.
 * Its *term* (terms.ts) says how to find what it refers to, and evaluates to *values* (values.ts).
 */

import type { SyntaxNode } from "../tree.ts";
import type { Unit } from "../unit.ts";
import type { ClueRules } from "./clues.ts";
import type { Extraction } from "./extraction.ts";
import type { Library } from "./library.ts";
import type { Either, Shape, Term } from "./terms.ts";

/** The unit index of code outside every unit. */
export const MODULE_UNIT = -1;

/** The key that a file publishes to say that the units of a file or directory may be unused on purpose. */
export function keptKey(path: string): string {
  return `kept ${path}`;
}

/** An `override` site looks up a member's name in its supertypes. */
export interface Site {
  kind: "call" | "reference" | "override";
  target: Term;
  /** As written. */
  text: string;
  readonly line: number;
  /** The index of the enclosing unit. */
  readonly unit: number;
  /** A call's arguments, where they choose among overloads. */
  values?: readonly Term[];
}

/** What other files can see. Their edges stay valid while it is unchanged. */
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
  /** The specifiers of the modules that it loads when it runs. */
  readonly imports?: readonly string[] | undefined;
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

/**
 * Where an import leads: to a file, or to the files that publish keys with a prefix. It is `external` only if the
 * platform provides it or the project declares that dependency. Anything else may be ours: it is `undeclared` if it
 * names a package that nothing here provides, and otherwise `unknown`.
 */
export type Location = { readonly path: string } | { readonly prefix: string } | "external" | "undeclared" | "unknown";

/** What a file such as `package.json` says about imports. */
export interface Manifest {
  /** What it publishes, such as the key that names its package. */
  readonly keys?: readonly string[];
  /** What `locate` needs. */
  readonly settings?: unknown;
}

/** What the call graph knows of a language beyond its units. */
export interface Dialect {
  /** Code can only call code of its own family. */
  readonly family: string;
  /** Whether a variable hides outer names throughout its scope, and not only after its declaration. */
  readonly hoisted: boolean;
  readonly library: Library;
  readonly clues: ClueRules;
  extract(root: SyntaxNode, file: Extraction): void;
  /** The specifiers of the modules that a file loads when it runs, given all of its nodes. */
  listImports?(nodes: readonly SyntaxNode[], path: string): string[];
  locate?(specifier: string, from: string, files: FactSource): Location;
  /** The specifier by which a file would import a module that lies below it. */
  submodule?(path: string, name: string): string | undefined;
  /** Undefined if the file configures nothing after all. Throws on bad syntax. */
  readManifest?(text: string, filename: string): Manifest | undefined;
}
