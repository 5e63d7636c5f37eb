import type { Declared, Enclosing, Grammar } from "./grammar.ts";
import type { SyntaxNode, SyntaxTree } from "./tree.ts";

/** Units nested deeper are generated code, whose names would grow without bound. */
const MAX_NESTING = 32;

/** A declaration with its qualified name and its parent. */
export interface Qualified extends Declared {
  readonly name: string;
  /** The first decorator, where decorators stand beside the node and not within it. Otherwise the node. */
  readonly first: SyntaxNode;
  /** Where the unit ends: usually the node, or the last of a run of overload signatures. */
  readonly last: SyntaxNode;
  /** The prototype or first overload signature that was folded into this implementation. */
  readonly prototype?: Qualified;
  readonly parent: Qualified | undefined;
}

interface Level extends Enclosing {
  /** The offset at which the scope ends. */
  readonly end: number;
  readonly prefix: string;
  readonly depth: number;
  readonly unit: Qualified | undefined;
  /** Whether a public declaration here can be reached from outside the file. */
  readonly visible: boolean;
}

const FILE: Level = {
  end: Infinity,
  prefix: "",
  depth: 0,
  unit: undefined,
  type: undefined,
  local: false,
  visible: true,
};

/** Applies a language's rules to every node, and qualifies each name by its owners. */
export function collectDeclarations(grammar: Grammar, tree: SyntaxTree, text: string): Qualified[] {
  const rules = new Map(Object.entries(grammar.rules));
  const owners = new Map(Object.entries(grammar.owners ?? {}));
  const functions = new Set(grammar.functions);
  const all: Qualified[] = [];
  const levels: Level[] = [];

  for (const node of tree.nodes) {
    if (!node.named || node.children.length === 0) continue;
    while (node.start >= (levels.at(-1) ?? FILE).end) levels.pop();
    const outer = levels.at(-1) ?? FILE;
    if (outer.depth >= MAX_NESTING || (outer.local && grammar.opaque)) continue;

    let level = outer;
    const found = rules.get(node.type)?.(node, outer, text);
    if (found) {
      const units = [found]
        .flat()
        .map((declared) => qualify(declared, outer, grammar))
        .filter((unit) => unit.name !== outer.prefix);
      for (const unit of units) all.push(unit);
      if (units[0] && !units[0].ownsNothing) level = enterUnit(units[0], node, outer);
    }
    const owner = owners.get(node.type)?.(node);
    if (owner && !isValueOf(level.unit, node)) {
      level = { ...level, end: node.end, prefix: `${level.prefix}${owner}::`, depth: level.depth + 1 };
    }
    if (!level.local && functions.has(node.type)) level = { ...level, end: node.end, local: true, visible: false };
    if (level !== outer) levels.push(level);
  }
  return foldStubs(withoutRedeclared(all));
}

/** A literal or record that is the body of a unit has the unit's name already. */
function isValueOf(unit: Qualified | undefined, node: SyntaxNode): boolean {
  const body = unit?.type === "function" || unit?.type === "method" ? undefined : unit?.body;
  return body !== undefined && /^[(\s]*$/.test(node.source.slice(body.start, node.start));
}

function qualify(declared: Declared, level: Level, grammar: Grammar): Qualified {
  // A method's own name is the last part of the prefix.
  const prefix = declared.implicit ? level.prefix.replace(/[^:]+::$/, "") : level.prefix;
  return {
    ...declared,
    name: prefix + (declared.name ?? declared.nameNode.text),
    exported: declared.exported && (declared.implicit ? level.unit?.parent?.exported === true : level.visible),
    first: firstDecorator(declared.node, grammar.decorators ?? []),
    last: declared.last ?? declared.node,
    parent: level.unit,
  };
}

function enterUnit(unit: Qualified, node: SyntaxNode, outer: Level): Level {
  const { type, name, exported } = unit;
  const local = outer.local && ["function", "method", "constant", "field"].includes(type);
  return { end: node.end, prefix: `${name}::`, depth: outer.depth + 1, unit, type, local, visible: exported };
}

function firstDecorator(node: SyntaxNode, decorators: readonly string[]): SyntaxNode {
  let first = node;
  for (let above = node.previous; above; above = above.previous) {
    if (decorators.includes(above.type)) first = above;
    else if (!above.isComment) break;
  }
  return first;
}

/** Keeps an implicit unit only if it is the first of its name, and no other unit has that name. */
function withoutRedeclared(all: readonly Qualified[]): readonly Qualified[] {
  if (!all.some(({ implicit }) => implicit)) return all;
  const taken = new Set(all.flatMap(({ name, implicit }) => (implicit ? [] : name)));
  return all.filter(({ name, implicit }) => !implicit || taken.size < taken.add(name).size);
}

function stubKey({ name, type, overload }: Qualified): string {
  return `${name}\0${type === "function" || type === "method"}\0${overload ?? ""}`;
}

/** Drops a stub that has an implementation. Consecutive stubs without one become one unit. */
function foldStubs(all: readonly Qualified[]): Qualified[] {
  const implemented = new Set(all.filter((unit) => !unit.stub).map(stubKey));
  const prototypes = new Map<string, Qualified>();
  const units: Qualified[] = [];
  for (const unit of all) {
    const key = stubKey(unit);
    const previous = units.at(-1);
    if (!unit.stub) {
      const prototype = prototypes.get(key);
      units.push(prototype ? { ...unit, prototype, exported: unit.exported && prototype.exported } : unit);
    } else if (implemented.has(key)) {
      if (!prototypes.has(key)) prototypes.set(key, unit);
    } else if (previous?.stub && stubKey(previous) === key && previous.node.parent === unit.node.parent) {
      units[units.length - 1] = { ...previous, last: unit.node };
    } else {
      units.push(unit);
    }
  }
  return units;
}
