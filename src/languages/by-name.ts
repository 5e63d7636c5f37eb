/** For languages whose types we do not follow. A name is sought in the caller's type, then its file, then all files. */

import { bareName } from "../syntax/anchors.ts";
import type { Dialect, Extraction, Rules, SourceText, SyntaxNode, Term } from "./dialect.ts";
import { byWord, recipe, t, Walker } from "./dialect.ts";
import { markFrameworkEntries } from "./frameworks.ts";

const SELF = /^(?:this|self|\$this|static)$/;

/** The parent nodes under which an identifier declares a local variable. */
const DECLARING = /^(?:\w*parameters?|variable_declarator|assignment|foreach_statement)$/;

interface Options {
  readonly family: string;
  readonly rules: Rules<NameWalker>;
  /** Matches the names that the language calls implicitly, besides those of constructors. */
  readonly implicit?: RegExp;
  /** Whether other files can name a unit. By default they can. */
  readonly isGlobal?: (exported: boolean, path: string) => boolean;
}

export class NameWalker extends Walker {
  readonly #units = new Map<string, Term[]>();
  /** The variables of the current function. */
  locals: Set<string> | undefined;

  private readonly family: string;

  constructor(file: Extraction, { family, rules, implicit, isGlobal }: Options) {
    super(file, byWord(rules));
    this.family = family;
    for (const [unit, { unit: declared, stub }] of file.declarations.entries()) {
      const { name, type, exported } = declared;
      const value: Term = {
        op: "declared",
        unit,
        value: type === "function" || type === "method" ? t.callable(unit) : t.PRIMITIVE,
      };
      const [bare = "", owner] = name.split("::").reverse();
      if (bare === owner || implicit?.test(bare) || stub) file.entries.add(unit);
      if (stub) continue;
      const isMember = owner !== undefined && (type === "method" || type === "field");
      for (const key of [...(owner === undefined ? [] : [`${owner}::${bare}`]), ...(isMember ? [] : [bare])]) {
        this.#units.set(key, [...(this.#units.get(key) ?? []), value]);
        if (isGlobal?.(exported, file.path) ?? true) file.publish(`${family} ${key}`, value);
      }
    }
  }

  /** Resolves a name that has no receiver, or `this`. */
  unqualified(node: SourceText): Term {
    const owners = this.file.declarations[this.file.callerAt(node.start)]?.unit.name.split("::").reverse() ?? [];
    return this.#lookUp([...owners.slice(1).map((owner) => `${owner}::${node.text}`), node.text], node.text);
  }

  qualified(receiver: SyntaxNode, name: SyntaxNode): Term {
    if (SELF.test(receiver.text)) return this.unqualified(name);
    this.visit(receiver);
    const owner = receiver.end - receiver.start < 200 ? /([\w]+)$/.exec(receiver.text)?.[1] : undefined;
    const isVariable = owner === undefined || this.locals?.has(owner);
    return this.#lookUp(isVariable ? [] : [`${owner}::${name.text}`], name.text);
  }

  #lookUp(keys: readonly string[], name: string): Term {
    const candidates: Term[] = [];
    for (const key of keys) {
      const own = this.#units.get(key);
      if (own) return t.first(...candidates, { op: "either", of: own });
      candidates.push(t.published(`${this.family} ${key}`));
    }
    return t.first(...candidates, t.member(t.UNKNOWN, name));
  }
}

/** The receiver and the name in a callee, through template arguments. */
function splitCallee(node: SyntaxNode): [SyntaxNode | undefined, SyntaxNode | undefined] {
  if (node.children.length === 0) return [undefined, node];
  const receiver = ["receiver", "object", "scope", "expression", "argument"]
    .map((role) => node.field(role))
    .find(Boolean);
  const isWrapper = /^(?:generic_name|command_name|qualified_name)$/.test(node.type);
  const name =
    node.field("method") ??
    node.field("field") ??
    node.name ??
    (isWrapper ? node.operands.findLast((each) => !each.type.includes("argument")) : undefined);
  if (!name) return [undefined, undefined];
  const [inner, bare] = splitCallee(name);
  return [inner ?? (node.type === "command" ? undefined : receiver), bare];
}

export function access(walker: NameWalker, node: SyntaxNode): Term | undefined {
  const [receiver, name] = splitCallee(node);
  if (!name) return walker.visitParts(node);
  if (!receiver && node.type !== "call" && walker.locals?.has(name.text)) return t.UNKNOWN;
  return walker.file.use(receiver ? walker.qualified(receiver, name) : walker.unqualified(name), name);
}

export function invocation(walker: NameWalker, node: SyntaxNode): undefined {
  const written =
    node.field("function") ?? node.field("type") ?? (node.name || node.field("method") ? node : node.operands[0]);
  const list = node.field("arguments") ?? node.child("arguments");
  const callee = written && (access(walker, written) ?? t.UNKNOWN);
  if (written && callee) {
    const name = splitCallee(written)[1];
    const site = walker.file.call(callee, written, node.source.slice(written.start, name?.end ?? written.end));
    site.values = [];
  }
  walker.visitAll(
    written === node
      ? [list, node.field("block"), ...node.fields("argument")].filter((each) => each !== undefined)
      : node.operands.filter((each) => each !== written),
  );
}

export function identifier(walker: NameWalker, node: SyntaxNode): Term | undefined {
  const { file, locals } = walker;
  if (file.unitAt(node) !== undefined) return undefined;
  if (
    node.role === "declarator" ||
    (node.role !== "right" && node.role !== "type" && DECLARING.test(node.parent?.type ?? ""))
  ) {
    if (node.type === "identifier") locals?.add(node.text);
    return undefined;
  }
  return locals?.has(node.text) ? undefined : file.use(walker.unqualified(node), node);
}

export function functionScope(walker: NameWalker, node: SyntaxNode): undefined {
  walker.with("locals", new Set(walker.locals), () => walker.visitParts(node));
}

/** A member of an unknown receiver. */
export function looseMember({ file }: NameWalker, node: SyntaxNode): Term | undefined {
  return file.unitAt(node) === undefined
    ? file.member(t.UNKNOWN, node, bareName(node.text).replace(/^:/, ""))
    : undefined;
}

export function byName(options: Options): Dialect {
  return {
    family: options.family,
    hoisted: true,
    library: recipe.NO_LIBRARY,
    extract(root, file) {
      new NameWalker(file, options).visitParts(root);
      markFrameworkEntries(root, file, options.family);
    },
  };
}
