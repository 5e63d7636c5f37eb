import type { SyntaxNode } from "../tree.ts";
import type { Extraction } from "./extraction.ts";
import type { FactSource } from "./index.ts";
import type { Library } from "./library.ts";

/**
 * Where an import leads: to a file, to the files that publish keys with a prefix, out of the repository, or to
 * something that may be ours but cannot be found.
 */
export type Location = { readonly path: string } | { readonly prefix: string } | "external" | "unknown";

/** What the call graph knows of a language beyond its units. */
export interface Dialect {
  /** Code can only call code of its own family. */
  readonly family: string;
  /** Whether a variable hides outer names throughout its scope, and not only after its declaration. */
  readonly hoisted: boolean;
  readonly library: Library;
  extract(root: SyntaxNode, file: Extraction): void;
  locate?(specifier: string, from: string, files: FactSource): Location;
  /** The specifier by which a file would import a module that lies below it. */
  submodule?(path: string, name: string): string | undefined;
}
