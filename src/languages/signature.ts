/**
 * What `check` reads of a language to judge a use against a declaration. A *signature* is one way to call a unit. A
 * *contract* is a member that subtypes must provide, or must match if they do. Whatever a rule cannot read for certain it
 * leaves undefined, and nothing is judged by it.
 */

import type { Qualified } from "../syntax/collect.ts";
import type { Term } from "../syntax/facts/terms.ts";
import type { SyntaxNode } from "../syntax/tree.ts";

export type { Qualified, SyntaxNode };

export interface Parameter {
  readonly name: string;
  /** By position, unless this says otherwise. */
  readonly passed?: "keyword" | "either" | undefined;
  readonly isOptional?: boolean | undefined;
  /** Takes all further positional arguments, or with `passed: "keyword"` all further keywords. */
  readonly isRest?: boolean | undefined;
}

export interface Signature {
  /** Without the receiver. */
  readonly parameters: readonly Parameter[];
  /** Whether it takes `self`, where a call can show that. */
  readonly hasReceiver?: boolean | undefined;
  /** Further arguments are ignored, as in JavaScript. */
  readonly ignoresSurplus?: boolean | undefined;
  /** How many values it returns, where an assignment must match that. */
  readonly results?: number | undefined;
  /** It is that of a struct's literal, which the graph has as a reference and not as a call. */
  readonly isLiteral?: boolean;
  /** It is compiled only if all of these hold. */
  readonly conditions?: readonly string[];
}

export interface Call {
  /** The whole call. */
  readonly node: SyntaxNode;
  /** Not counting spread arguments. */
  readonly positional: number;
  readonly keywords?: readonly string[];
  /** `one` is a single call as the only argument, which in Go passes all its results. `rest` needs a rest parameter. */
  readonly spread?: "any" | "one" | "rest" | undefined;
  readonly spreadsKeywords?: boolean;
  /** Whether `self` stands before the dot or among the arguments. Undefined if it may be either. */
  readonly receiver?: "bound" | "passed" | undefined;
  readonly results?: number | undefined;
}

/** A place that takes a value. */
export interface Destination {
  /** The name of a function that is called, of a field, or of a variable's type. */
  readonly name: SyntaxNode;
  /** In a call, the value's position, from 0. */
  readonly argument?: number;
}

/** Who may use a declaration that is not public. */
export interface Access {
  /** As a message says it: "private". */
  readonly level: string;
  /** The offsets of the code that may use it, if that is a part of its file. */
  readonly within?: readonly [start: number, end: number] | undefined;
  readonly package?: string;
}

export interface Member {
  readonly name: string;
  readonly offset: number;
  /** A concrete subtype must provide it. */
  readonly isRequired?: boolean | undefined;
  /** It only describes a member, and so provides nothing to a subtype. */
  readonly isAbstract?: boolean | undefined;
  /** It is an error if no supertype has this member. */
  readonly mustOverride?: boolean | undefined;
  readonly signatures?: readonly Signature[] | undefined;
}

export interface Base {
  readonly name: string;
  readonly offset: number;
  /** Whether it may bring members with it, and not only demand them. */
  readonly inherits: boolean;
}

/** A class, interface or trait, or anything else that implements one, such as an `impl` or a typed object literal. */
export interface TypeDeclaration {
  readonly name: string;
  readonly offset: number;
  /** `unknown` where only its use shows it. */
  readonly kind: "concrete" | "abstract" | "unknown";
  /** It may have members that its text does not show. */
  readonly isOpen?: boolean | undefined;
  /** A type implements it by having its methods, without naming it. */
  readonly isStructural?: boolean | undefined;
  readonly bases: readonly Base[];
  readonly members: readonly Member[];
}

export interface Import {
  readonly node: SyntaxNode;
  /** The module, as written. */
  readonly source: string;
  readonly module: Term;
  /** Empty if the module is imported as a whole. */
  readonly name: string;
  /** The keys under which the module may hold the name. */
  readonly keys: readonly string[];
}

export interface Export {
  /** `*` for all the names of `module`. */
  readonly name: string;
  readonly offset: number;
  readonly module?: Term;
  /** That module, as written. */
  readonly source?: string;
  readonly access?: Access | undefined;
  /** For a name that is importable only because the file imports it: the source of a pattern that its users match. */
  readonly mention?: string | undefined;
}

export interface SignatureRules {
  /** A call must fit one of the overloads, or of the declarations that share the unit's name. */
  signatures(declaration: Qualified): readonly Signature[] | undefined;
  /** The implementation behind overloads, which a call must fit too. */
  implementation?(declaration: Qualified): Signature | undefined;
  /** The call whose callee ends in this name. `callee` is the qualified name of the unit that it resolves to. */
  call(name: SyntaxNode, callee: string): Call | undefined;
  /** Where the function that ends in this name goes, if it is passed as a value. `unit` is its qualified name. */
  destination?(name: SyntaxNode, unit: string): Destination | undefined;
  /**
   * The type of a declared field or alias, or of one parameter of a declared function. It is a signature for a function
   * type, and the last token of its name for a named type.
   */
  functionType?(declared: SyntaxNode, parameter: number | undefined): Signature | SyntaxNode | undefined;
  /** The conditions under which a node is compiled, as a signature has them. */
  conditions?(node: SyntaxNode): string[];
  /** Whether this call may pass more arguments than the callee declares. */
  mayPassMore?(name: SyntaxNode, callee: string): boolean;
  /** Whether the code expects a use to fail, tests for it first, or only assigns to it. */
  isTolerated?(use: SyntaxNode): boolean;

  access?(declaration: Qualified): Access | undefined;
  mayAccess?(access: Access, declaredIn: string, use: SyntaxNode, usedIn: string): boolean;

  /** Of one node of the tree. */
  type?(node: SyntaxNode): TypeDeclaration | undefined;
  /** `exact` needs the same parameters; `callable` that the override takes the contract's calls; `fewer` no more. */
  readonly overriding?: "exact" | "callable" | "fewer";
  /** Methods with different numbers of parameters are different members, as in Java. */
  readonly overloadsByCount?: boolean;
  /** A type's methods may lie in any file of its folder. */
  readonly spreadsMethods?: boolean;

  /** Of one node of the tree. */
  imports?(node: SyntaxNode): Import[];
  /** Roughly matches each import statement, so that a file need not be parsed for a name that it does not import. */
  readonly importPattern?: RegExp;
  exports?(root: SyntaxNode, path: string): Export[];

  /** Whether the language itself provides a name, or gives every value such a member. */
  isBuiltIn?(name: string, isMember: boolean): boolean;
  /** Matches the supertypes from outside the repository that bring only built-in members. */
  readonly plainBases?: RegExp;
  /** Whether a file may declare the name in a way that has no syntax of its own, as by a macro. */
  mayGenerate?(text: string, name: string, isMember: boolean): boolean;
  /** Calls are resolved by name alone, so the graph cannot prove that a name is bound to nothing. */
  readonly isByName?: boolean;
}

/** The nodes around a node, the nearest first. */
export function ancestors(node: SyntaxNode): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  for (let outer = node.parent; outer; outer = outer.parent) found.push(outer);
  return found;
}

export function enclosing(node: SyntaxNode, ...types: string[]): SyntaxNode | undefined {
  return ancestors(node).find(({ type }) => types.includes(type));
}

export function descendants(node: SyntaxNode): SyntaxNode[] {
  const found = [node];
  for (const each of found) for (const child of each.children) found.push(child);
  return found;
}

/** The text and position of a name. */
export function named({ text, start }: SyntaxNode): Pick<Member, "name" | "offset"> {
  return { name: text, offset: start };
}

export function isWithinAccess({ within }: Access, use: SyntaxNode): boolean {
  return !within || (within[0] <= use.start && use.end <= within[1]);
}

/** The text from the start of the line above a node to the end of the node's first line. */
export function textAround({ source, start }: SyntaxNode): string {
  const end = source.indexOf("\n", start);
  return source.slice(source.lastIndexOf("\n", source.lastIndexOf("\n", start) - 1) + 1, end < 0 ? undefined : end);
}

export function wordPattern(name: string): string {
  return String.raw`(?<![\w$])${RegExp.escape(name)}(?![\w$])`;
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
