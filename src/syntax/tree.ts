import type { Node } from "web-tree-sitter";

export const CLOSERS = new Set([")", "]", "}", ">"]);
/** Matches the node types of comments, in every grammar. */
export const COMMENT_TYPE = /^(?:\w+_)?comment$/;

const NO_CHILDREN: readonly SyntaxNode[] = [];

/** A node copied out of WebAssembly, where every access costs a call. */
export class SyntaxNode {
  // `declare` spares every node a first pass that sets its fields to undefined.
  declare children: readonly SyntaxNode[];
  declare readonly source: string;
  /** The index in `SyntaxTree.nodes`. */
  declare readonly id: number;
  declare readonly type: string;
  /** False for keywords and punctuation. */
  declare readonly named: boolean;
  declare readonly isComment: boolean;
  /** The node's field name in its parent. */
  declare readonly role: string | undefined;
  declare readonly start: number;
  declare readonly end: number;
  declare readonly parent: SyntaxNode | undefined;
  declare readonly previous: SyntaxNode | undefined;

  constructor(
    source: string,
    id: number,
    type: string,
    named: boolean,
    isComment: boolean,
    role: string | undefined,
    start: number,
    end: number,
    parent: SyntaxNode | undefined,
    previous: SyntaxNode | undefined,
  ) {
    this.children = NO_CHILDREN;
    this.source = source;
    this.id = id;
    this.type = type;
    this.named = named;
    this.isComment = isComment;
    this.role = role;
    this.start = start;
    this.end = end;
    this.parent = parent;
    this.previous = previous;
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  /** The children that are neither punctuation, keywords nor comments. */
  get operands(): SyntaxNode[] {
    return this.children.filter((child) => child.named && !child.isComment);
  }

  get name(): SyntaxNode | undefined {
    return this.field("name");
  }

  field(role: string): SyntaxNode | undefined {
    const { children } = this;
    for (let index = 0; index < children.length; index++) if (children[index]?.role === role) return children[index];
    return undefined;
  }

  /** Empty if there is no such field. */
  fieldText(role: string): string {
    return this.field(role)?.text ?? "";
  }

  /** The operands of a field that is a list. */
  items(role: string): SyntaxNode[] {
    return this.field(role)?.operands ?? [];
  }

  fields(role: string): SyntaxNode[] {
    return this.children.filter((child) => child.role === role && child.named);
  }

  child(type: string): SyntaxNode | undefined {
    return this.children.find((child) => child.type === type);
  }

  /** The parent, if it has one of these types. */
  within(...types: string[]): SyntaxNode | undefined {
    return this.parent && types.includes(this.parent.type) ? this.parent : undefined;
  }

  adopt(child: SyntaxNode): void {
    if (this.children === NO_CHILDREN) this.children = [child];
    else (this.children as SyntaxNode[]).push(child);
  }
}

export interface SyntaxTree {
  /** In source order, a parent before its children. */
  readonly nodes: readonly SyntaxNode[];
  readonly comments: readonly SyntaxNode[];
  /** Skipped text and missing tokens. */
  readonly errors: readonly SyntaxNode[];
}

interface Kind {
  readonly type: string;
  readonly named: boolean;
  readonly isComment: boolean;
}

/** Copies a tree without recursion. An `opaque` node without errors is copied without its children. */
export function copyTree(root: Node, source: string, opaque?: string): SyntaxTree {
  const roles = root.tree.language.fields;
  const kinds = new Map<number, Kind>();
  const nodes: SyntaxNode[] = [];
  const comments: SyntaxNode[] = [];
  const errors: SyntaxNode[] = [];
  const cursor = root.walk();
  let parent: SyntaxNode | undefined;
  let previous: SyntaxNode | undefined;
  try {
    for (;;) {
      const typeId = cursor.nodeTypeId;
      let kind = kinds.get(typeId);
      if (!kind) {
        const { nodeType: type, nodeIsNamed: named } = cursor;
        kind = { type, named, isComment: named && COMMENT_TYPE.test(type) };
        kinds.set(typeId, kind);
      }
      const { type, named, isComment } = kind;
      const role = named ? (roles[cursor.currentFieldId] ?? undefined) : undefined;
      const { startIndex: start, endIndex: end } = cursor;
      const id = nodes.length;
      const node: SyntaxNode = new SyntaxNode(source, id, type, named, isComment, role, start, end, parent, previous);
      nodes.push(node);
      parent?.adopt(node);
      if (isComment) comments.push(node);
      else if (type === "ERROR" || (start === end && cursor.nodeIsMissing)) errors.push(node);

      const isLeaf = !named || isComment || (type === opaque && !cursor.currentNode.hasError);
      if (!isLeaf && cursor.gotoFirstChild()) {
        parent = node;
        previous = undefined;
        continue;
      }
      previous = node;
      while (!cursor.gotoNextSibling()) {
        if (!parent || !cursor.gotoParent()) return { nodes, comments, errors };
        previous = parent;
        parent = parent.parent;
      }
    }
  } finally {
    cursor.delete();
  }
}
