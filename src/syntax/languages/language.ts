import type { SyntaxNode } from "../tree.ts";
import type { UnitType } from "../unit.ts";

export type LanguageId =
  | "typescript"
  | "tsx"
  | "javascript"
  | "python"
  | "rust"
  | "go"
  | "java"
  | "c"
  | "cpp"
  | "csharp"
  | "ruby"
  | "php"
  | "bash";

/** What a node declares, as its language sees it. */
export interface Declared {
  readonly type: UnitType;
  readonly nameNode: SyntaxNode;
  /** Where the name differs from the text of `nameNode`. It may carry owners: `Receiver::name`. */
  readonly name?: string;
  /** The whole declaration, which may be an ancestor of the declaring node, such as an export statement. */
  readonly node: SyntaxNode;
  /** Where the signature ends. */
  readonly body?: SyntaxNode;
  readonly docstring?: SyntaxNode;
  /** Whether the declaration itself is public. A member of a private owner is still private. */
  readonly exported: boolean;
  /** A prototype or overload signature, which is no unit if the file also holds its implementation. */
  readonly stub?: boolean;
  /** Tells apart overloads that are separate units, when stubs are paired with implementations. */
  readonly overload?: string;
}

/** What encloses a node. */
export interface Scope {
  /** The type of the nearest unit. */
  readonly type: UnitType | undefined;
  /** Within a function, named or not, where variables are no units. */
  readonly local: boolean;
}

export type Rule = (node: SyntaxNode, scope: Scope) => Declared | readonly Declared[] | undefined;

/** What stands for a node in a fingerprint: one token, or other nodes and tokens. Undefined leaves the node as it is. */
export type Canonical = string | readonly (SyntaxNode | string)[] | undefined;

export interface Language {
  readonly id: LanguageId;
  /** The path of the grammar's `.wasm`. */
  readonly grammar: string;
  readonly extensions: readonly string[];
  readonly filenames?: readonly string[];
  /** Programs named in a shebang, without a version. */
  readonly interpreters?: readonly string[];
  /** Takes a file from the language that its extension suggests. */
  readonly claims?: (extension: string, text: string) => boolean;
  /** By node type: the units that such a node declares. */
  readonly rules: Readonly<Record<string, Rule>>;
  /** By node type: the name of an owner that is not itself a unit, such as a Rust `impl`. */
  readonly owners?: Readonly<Record<string, (node: SyntaxNode) => string | undefined>>;
  /** The node types whose variables are local. */
  readonly functions: readonly string[];
  /** The node types of decorators, annotations and attributes. */
  readonly decorators?: readonly string[];
  /** By node type: how to see past the choices that a formatter makes. */
  readonly canonical?: Readonly<Record<string, (node: SyntaxNode) => Canonical>>;
  /** Semicolons only separate statements, so a line break does as well. */
  readonly optionalSemicolons?: boolean;
  /** Keywords that open a block, each with the keyword that closes it. */
  readonly keywordPairs?: Readonly<Record<string, string>>;
  readonly preprocessor?: Preprocessor;
}

/** For a language whose text is not quite what its grammar describes. */
export interface Preprocessor {
  /** The text with spaces in place of whatever would derail the grammar. */
  readonly hide: (text: string) => string;
  /** A quick look at the brackets of the hidden text, since most errors in valid code need no repair. */
  readonly isBalanced: (text: string) => boolean;
  /** Whether lines that the grammar rejects may well be valid. */
  readonly excuses: (lines: string) => boolean;
  /** What a unit's fingerprint is made of, instead of its tree. */
  readonly tokens: (code: string) => string[];
}
