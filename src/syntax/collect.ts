import type { Declared, Language, Enclosing } from "./grammar.ts";
import type { SyntaxNode, SyntaxTree } from "./tree.ts";

/** Units nested deeper are generated code, whose names would grow without bound. */
const MAX_NESTING = 32;

/** A declaration in its place among the others. */
export interface Placed extends Declared {
  readonly name: string;
  /** The first decorator, where decorators stand beside the node and not within it. Otherwise the node. */
  readonly first: SyntaxNode;
  /** Where the unit ends: usually the node, or the last of a run of overload signatures. */
  readonly last: SyntaxNode;
  /** The prototype or first overload signature that was folded into this implementation. */
  readonly announcement?: Placed;
  readonly parent: Placed | undefined;
}

interface Frame extends Enclosing {
  /** The offset at which the scope ends. */
  readonly end: number;
  readonly prefix: string;
  readonly depth: number;
  readonly unit: Placed | undefined;
  /** Whether a public declaration here can be reached from outside the file. */
  readonly visible: boolean;
}

const FILE: Frame = {
  end: Infinity,
  prefix: "",
  depth: 0,
  unit: undefined,
  type: undefined,
  local: false,
  visible: true,
};

/** Applies a language's rules to every node, and qualifies each name by its owners. */
export function collectDeclarations(language: Language, tree: SyntaxTree): Placed[] {
  const rules = new Map(Object.entries(language.rules));
  const owners = new Map(Object.entries(language.owners ?? {}));
  const functions = new Set(language.functions);
  const placed: Placed[] = [];
  const frames: Frame[] = [];

  for (const node of tree.nodes) {
    if (!node.named || node.children.length === 0) continue;
    while (node.start >= (frames.at(-1) ?? FILE).end) frames.pop();
    const outer = frames.at(-1) ?? FILE;
    if (outer.depth >= MAX_NESTING || (outer.local && language.opaque)) continue;

    let frame = outer;
    const found = rules.get(node.type)?.(node, outer);
    if (found) {
      const units = [found]
        .flat()
        .map((declared) => place(declared, outer, language))
        .filter((unit) => unit.name !== outer.prefix);
      for (const unit of units) placed.push(unit);
      if (units[0] && !units[0].ownsNothing) frame = frameOf(units[0], node, outer);
    }
    const owner = owners.get(node.type)?.(node);
    if (owner && !isValueOf(frame.unit, node)) {
      frame = { ...frame, end: node.end, prefix: `${frame.prefix}${owner}::`, depth: frame.depth + 1 };
    }
    if (!frame.local && functions.has(node.type)) frame = { ...frame, end: node.end, local: true, visible: false };
    if (frame !== outer) frames.push(frame);
  }
  return foldStubs(placed);
}

/** A literal or record that is the body of a unit has the unit's name already. */
function isValueOf(unit: Placed | undefined, node: SyntaxNode): boolean {
  const body = unit?.type === "function" || unit?.type === "method" ? undefined : unit?.body;
  return body !== undefined && /^[(\s]*$/.test(node.source.slice(body.start, node.start));
}

function place(declared: Declared, frame: Frame, language: Language): Placed {
  return {
    ...declared,
    name: frame.prefix + (declared.name ?? declared.nameNode.text),
    exported: declared.exported && frame.visible,
    first: firstDecorator(declared.node, language.decorators ?? []),
    last: declared.last ?? declared.node,
    parent: frame.unit,
  };
}

function frameOf(unit: Placed, node: SyntaxNode, outer: Frame): Frame {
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

function keyOf({ name, type, overload }: Placed): string {
  return `${name}\0${type === "function" || type === "method"}\0${overload ?? ""}`;
}

/** A stub gives way to its implementation. A run of stubs that have none becomes one unit. */
function foldStubs(placed: readonly Placed[]): Placed[] {
  const implemented = new Set(placed.filter((unit) => !unit.stub).map(keyOf));
  const announcements = new Map<string, Placed>();
  const units: Placed[] = [];
  for (const unit of placed) {
    const key = keyOf(unit);
    const previous = units.at(-1);
    if (!unit.stub) {
      const announcement = announcements.get(key);
      units.push(announcement ? { ...unit, announcement, exported: unit.exported && announcement.exported } : unit);
    } else if (implemented.has(key)) {
      if (!announcements.has(key)) announcements.set(key, unit);
    } else if (previous?.stub && keyOf(previous) === key && previous.node.parent === unit.node.parent) {
      units[units.length - 1] = { ...previous, last: unit.node };
    } else {
      units.push(unit);
    }
  }
  return units;
}
