import type { SyntaxNode } from "./tree.ts";
import type { UnitType } from "./unit.ts";

/** What a node declares, as its language sees it. */
export interface Declared {
  readonly type: UnitType;
  readonly nameNode: SyntaxNode;
  /** Set if the name differs from the text of `nameNode`. It may have owners: `Receiver::name`. */
  readonly name?: string;
  /** The whole declaration, which may be an ancestor of the declaring node, such as an export statement. */
  readonly node: SyntaxNode;
  /** A later sibling that still belongs to the declaration, such as the text of a heredoc. */
  readonly last?: SyntaxNode;
  /** Units declared within the node are not its members. */
  readonly ownsNothing?: boolean;
  /** Set if the signature is not the code up to the body. */
  readonly signature?: string;
  /** Where the signature ends. */
  readonly body?: SyntaxNode;
  readonly docstring?: SyntaxNode;
  /** Whether the declaration itself is public. A member of a private owner is still private. */
  readonly exported: boolean;
  /** A prototype or overload signature. It is a unit only if the file lacks its implementation. */
  readonly stub?: boolean;
  /** A member of the enclosing class that a method sets. It is a unit only if nothing else declares it. */
  readonly implicit?: true;
  /** Tells apart overloads that are separate units, when stubs are paired with implementations. */
  readonly overload?: string;
}

/** What encloses a node. */
export interface Enclosing {
  /** The type of the nearest unit. */
  readonly type: UnitType | undefined;
  /** Within a function, where variables are not units. */
  readonly local: boolean;
}

/** `text` is the file as written, where a node's own text is what was parsed. */
export type UnitRule = (node: SyntaxNode, scope: Enclosing, text: string) => Declared | readonly Declared[] | undefined;

/** What stands for a node in a fingerprint: one token, or other nodes and tokens. Undefined leaves the node as it is. */
export type Canonical = string | readonly (SyntaxNode | string)[] | undefined;

/** How to parse one language and find its units. */
export interface Grammar {
  /** The path of the tree-sitter grammar. */
  readonly wasm: string;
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
  /** By node type: a form that is the same however the code is formatted. */
  readonly canonical?: Readonly<Record<string, (node: SyntaxNode) => Canonical>>;
  /** Semicolons only separate statements, so a line break does as well. */
  readonly optionalSemicolons?: boolean;
  /** For code within markup: the code alone, at the same offsets. A part of such a file cannot be parsed by itself. */
  readonly extractCode?: (text: string) => string;
  /** Respells valid code that the grammar misreads, keeping every offset. The nodes still show it as written. */
  readonly disguise?: (text: string) => string;
  /** The same for syntax that is newer than the grammar. It is tried only on a file that does not parse without it. */
  readonly backdate?: (text: string) => string;
  /** Blanks out what the grammar cannot parse, keeping every offset. */
  readonly hide?: (text: string) => string;
  readonly comments?: {
    /** Matches a comment that is meant for a tool, and so is not documentation. */
    readonly directive?: RegExp;
    /** Finds the comments without parsing, for a language that is slow to parse and simple to scan. */
    readonly find?: (text: string) => { start: number; end: number }[];
    /** Removes the delimiters of docstrings, and of comments other than `//`, `#` and C's block comments. */
    readonly unwrap?: (text: string) => string;
  };
  readonly signatures?: {
    /** Whether a node is only there because the declaration is wrapped. */
    readonly omits?: (node: SyntaxNode) => boolean;
    /** Whether a line break stands for a semicolon between two tokens. */
    readonly needsSemicolon?: (left: SyntaxNode, right: SyntaxNode) => boolean;
  };
  readonly repair?: RepairRules;
  /** Makes fingerprints from tokens, not the tree: always, or only where `hide` removed code. */
  readonly lexer?: { readonly tokens: (code: string) => string[]; readonly always: boolean };
}

/** What a language adds to the repair of code that does not parse. */
export interface RepairRules {
  /** Tokens that open a block, besides the plain brackets, each with the token that closes it. */
  readonly pairs?: Readonly<Record<string, string>>;
  /** Whether such a token opens no block here. `open` is the token that opened the enclosing block. */
  readonly opensNothing?: (token: SyntaxNode, startsStatement: boolean, open: string) => boolean;
  /** Matches lines that may be indented no further than their block, besides `case`, `else` and labels. */
  readonly outdented?: RegExp;
  /** Rewrites valid code that the grammar does not know, keeping every offset. */
  readonly respell?: (tokens: readonly SyntaxNode[], text: string) => string;
  /** A quick check that skips bracket repair, for a language whose valid code often fails to parse. */
  readonly isBalanced?: (text: string) => boolean;
  /** Drops the parse errors that valid code could have caused. */
  readonly realErrors?: (errors: readonly SyntaxNode[], text: string) => readonly SyntaxNode[];
}
