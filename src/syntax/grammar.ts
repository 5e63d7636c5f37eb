import type { SyntaxNode } from "./tree.ts";
import type { UnitType } from "./unit.ts";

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
  /** A later sibling that still belongs to the declaration, such as the text of a heredoc. */
  readonly last?: SyntaxNode;
  /** Units declared within the node are not its members. */
  readonly ownsNothing?: boolean;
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
export interface Enclosing {
  /** The type of the nearest unit. */
  readonly type: UnitType | undefined;
  /** Within a function, named or not, where variables are no units. */
  readonly local: boolean;
}

export type UnitRule = (node: SyntaxNode, scope: Enclosing) => Declared | readonly Declared[] | undefined;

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
  readonly rules: Readonly<Record<string, UnitRule>>;
  /** By node type: the name of an owner that is not itself a unit, such as a Rust `impl`. */
  readonly owners?: Readonly<Record<string, (node: SyntaxNode) => string | undefined>>;
  /** The node types whose variables are local. */
  readonly functions: readonly string[];
  /** A node type that holds no units and that no fingerprint needs, so that it is read only for its errors. */
  readonly opaque?: string;
  /** The node types of decorators, annotations and attributes. */
  readonly decorators?: readonly string[];
  /** By node type: how to see past the choices that a formatter makes. */
  readonly canonical?: Readonly<Record<string, (node: SyntaxNode) => Canonical>>;
  /** Semicolons only separate statements, so a line break does as well. */
  readonly optionalSemicolons?: boolean;
  /** Keywords that open a block, each with the keyword that closes it. */
  readonly keywordPairs?: Readonly<Record<string, string>>;
  /** The text, offset for offset, without what would derail the grammar. */
  readonly hide?: (text: string) => string;
  /** The same, for what can be found only among the tokens of a parse that had errors. */
  readonly respell?: (tokens: readonly SyntaxNode[], text: string) => string;
  /** A quick look at the brackets, for a language whose valid code often fails to parse and needs no repair. */
  readonly isBalanced?: (text: string) => boolean;
  /** Whether code that the grammar rejects may well be valid. */
  readonly excuses?: (code: string) => boolean;
  /** The tokens of which a fingerprint is made instead of the tree, always or where `hide` took some of them away. */
  readonly lexer?: { readonly tokens: (code: string) => string[]; readonly always: boolean };
}
