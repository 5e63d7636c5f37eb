import { bareName } from "../syntax/anchors.ts";
import type { Dialect } from "../syntax/facts/dialect.ts";
import type { Extraction, SourceText } from "../syntax/facts/extraction.ts";
import { NO_LIBRARY } from "../syntax/facts/library.ts";
import type { Term } from "../syntax/facts/terms.ts";
import * as t from "../syntax/facts/terms.ts";
import { byWord, type Rules, Walker } from "../syntax/facts/walker.ts";
import type { SyntaxNode } from "../syntax/tree.ts";

// These languages are resolved by name: in the caller's own type, then in its file, then if the name is unique.

const SELF = /^(?:this|self|\$this|static)$/;
/** A string, a comment, or a name with any `.` or `->` before it and any `(` after it. */
const MACRO_TOKEN = /"(?:[^"\\]|\\.)*"|\/\*.*?\*\/|(\.|->)?\b([A-Za-z_]\w*)(\s*\()?/gs;
const HEADER = /\.(?:h|hh|hpp|hxx|inc)$/;
const FUNCTIONS = "function_definition method_declaration constructor_declaration method singleton_method";
/** The roles and parents under which an identifier introduces a local variable. */
const DECLARING = /^(?:\w*parameters?|variable_declarator|assignment|foreach_statement)$/;

class NameWalker extends Walker {
  protected readonly rules = RULES;
  readonly #units = new Map<string, Term[]>();
  /** Of the function being walked. */
  locals: Set<string> | undefined;

  constructor(
    file: Extraction,
    private readonly family: string,
  ) {
    super(file);
    for (const [unit, { unit: declared, stub }] of file.declarations.entries()) {
      const { name, type, exported } = declared;
      const value: Term = {
        op: "declared",
        unit,
        value: type === "function" || type === "method" ? t.callable(unit) : t.PRIMITIVE,
      };
      const [bare = "", owner] = name.split("::").reverse();
      if (bare === owner || /^(?:initialize$|__|~|operator\b)/.test(bare) || stub) file.entries.add(unit);
      if (stub) continue;
      const isMember = owner !== undefined && (type === "method" || type === "field");
      for (const key of [...(owner === undefined ? [] : [`${owner}::${bare}`]), ...(isMember ? [] : [bare])]) {
        this.#units.set(key, [...(this.#units.get(key) ?? []), value]);
        if (exported || HEADER.test(file.path) || family !== "c") file.publish(`${family} ${key}`, value);
      }
    }
  }

  /** What a name means if the code gives no receiver, or its own. */
  unqualified(node: SourceText): Term {
    const owners = this.file.declarations[this.file.callerAt(node.start)]?.unit.name.split("::").reverse() ?? [];
    return this.#firstOf([...owners.slice(1).map((owner) => `${owner}::${node.text}`), node.text], node.text);
  }

  qualified(receiver: SyntaxNode, name: SyntaxNode): Term {
    if (SELF.test(receiver.text)) return this.unqualified(name);
    this.visit(receiver);
    const owner = receiver.end - receiver.start < 200 ? /([\w]+)$/.exec(receiver.text)?.[1] : undefined;
    const isVariable = owner === undefined || this.locals?.has(owner);
    return this.#firstOf(isVariable ? [] : [`${owner}::${name.text}`], name.text);
  }

  #firstOf(keys: readonly string[], name: string): Term {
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
function partsOf(node: SyntaxNode): [SyntaxNode | undefined, SyntaxNode | undefined] {
  if (node.children.length === 0) return [undefined, node];
  const receiver = ["receiver", "object", "scope", "expression", "argument"]
    .map((role) => node.field(role))
    .find(Boolean);
  const isWrapper = /^(?:generic_name|command_name|qualified_name)$/.test(node.type);
  const name =
    node.field("method") ??
    node.field("field") ??
    node.field("name") ??
    (isWrapper ? node.operands.findLast((each) => !each.type.includes("argument")) : undefined);
  if (!name) return [undefined, undefined];
  const [inner, bare] = partsOf(name);
  return [inner ?? (node.type === "command" ? undefined : receiver), bare];
}

function access(walker: NameWalker, node: SyntaxNode): Term | undefined {
  const [receiver, name] = partsOf(node);
  if (!name) return walker.visitParts(node);
  if (!receiver && node.type !== "call" && walker.locals?.has(name.text)) return t.UNKNOWN;
  return walker.file.use(receiver ? walker.qualified(receiver, name) : walker.unqualified(name), name);
}

function invocation(walker: NameWalker, node: SyntaxNode): undefined {
  const written =
    node.field("function") ??
    node.field("type") ??
    (node.field("name") || node.field("method") ? node : node.operands[0]);
  const list = node.field("arguments") ?? node.child("arguments");
  const callee = written && (access(walker, written) ?? t.UNKNOWN);
  if (written && callee) {
    const name = partsOf(written)[1];
    const site = walker.file.call(callee, written, node.source.slice(written.start, name?.end ?? written.end));
    site.values = [];
  }
  walker.visitAll(
    written === node
      ? [list, node.field("block"), ...node.fields("argument")].filter((each) => each !== undefined)
      : node.operands.filter((each) => each !== written),
  );
}

function identifier(walker: NameWalker, node: SyntaxNode): undefined {
  const { file, locals } = walker;
  if (file.unitAt(node) !== undefined) return;
  if (
    node.role === "declarator" ||
    (node.role !== "right" && node.role !== "type" && DECLARING.test(node.parent?.type ?? ""))
  ) {
    if (node.type === "identifier") locals?.add(node.text);
  } else if (!locals?.has(node.text)) {
    const target = file.use(walker.unqualified(node), node);
    // In Ruby a bare name that is no variable is a call.
    if (node.type === "identifier" && file.path.endsWith(".rb")) file.call(target, node);
  }
}

/** The grammar leaves the body of a C macro as text. */
function macroBody(walker: NameWalker, node: SyntaxNode): undefined {
  const { file } = walker;
  const parameters = node.parent?.field("parameters")?.operands.map(({ text }) => text) ?? [];
  for (const match of node.text.matchAll(MACRO_TOKEN)) {
    const [, selector, text, bracket] = match;
    if (text === undefined || parameters.includes(text)) continue;
    const start = node.start + match.index + (selector?.length ?? 0);
    const name = { source: node.source, start, end: start + text.length, text };
    const target = file.use(selector ? t.member(t.UNKNOWN, text) : walker.unqualified(name), name);
    if (bracket) file.call(target, name).values = [];
  }
}

const RULES = byWord<Rules<NameWalker>[string]>({
  [FUNCTIONS](walker, node) {
    const outer = walker.locals;
    walker.locals = new Set(outer);
    walker.visitParts(node);
    walker.locals = outer;
    return undefined;
  },
  "call_expression invocation_expression object_creation_expression new_expression call command": invocation,
  "function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression": invocation,
  "field_expression member_access_expression scope_resolution": access,
  "identifier type_identifier constant name": identifier,
  "field_identifier simple_symbol"(walker, node) {
    const isDeclaration = walker.file.unitAt(node) !== undefined;
    return isDeclaration ? undefined : walker.file.member(t.UNKNOWN, node, bareName(node.text).replace(/^:/, ""));
  },
  preproc_arg: macroBody,
  preproc_params: () => undefined,
  // A shell function is passed by its name, as to `trap`.
  word: (walker, node) => (/^[A-Za-z_]\w+$/.test(node.text) ? identifier(walker, node) : undefined),
  "variable_name using_directive namespace_use_declaration": () => undefined,
});

export function byName(family: string): Dialect {
  return {
    family,
    hoisted: true,
    library: NO_LIBRARY,
    extract: (root, file) => new NameWalker(file, family).visitParts(root),
  };
}
