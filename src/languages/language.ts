import type { Dialect } from "../syntax/facts/index.ts";
import type { Grammar } from "../syntax/grammar.ts";
import type { SignatureRules } from "./signature.ts";
import type { TestRules } from "./tests.ts";

export type * from "../syntax/grammar.ts";
export type { SyntaxNode } from "../syntax/tree.ts";
export type { UnitType } from "../syntax/unit.ts";

export interface Language extends Grammar {
  readonly id: string;
  readonly extensions: readonly string[];
  readonly filenames?: readonly string[];
  /** Programs named in a shebang, without a version. */
  readonly interpreters?: readonly string[];
  /** Takes a file from the language that its extension suggests. */
  readonly claims?: (extension: string, text: string) => boolean;
  /** Matches the names of the files that configure imports, such as `package.json`. */
  readonly manifests?: RegExp;
  /** Imports the rules for calls, which only an update of the call graph needs. */
  readonly loadCalls: () => Promise<{ readonly dialect: Dialect }>;
  /** Imports the rules for judging a use against a declaration, which only `check` needs. */
  readonly loadSignatures?: () => Promise<{ readonly rules: SignatureRules }>;
  /** Imports the rules for finding and running tests, which only `tests` and `check` need. */
  readonly loadTests?: () => Promise<{ readonly rules: TestRules }>;
  /** Alternatives of regular expressions, for reading code without a parser. `patterns.ts` explains each. */
  readonly words?: Partial<Record<WordKind, string>>;
}

export type WordKind = "closer" | "clause" | "continuation" | "import" | "visibility" | "testModule";
