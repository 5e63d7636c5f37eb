import type { Language, Node } from "web-tree-sitter";
import { memoize } from "../support/lazy.ts";
import {
  addressOf,
  INLINE,
  INLINE_FLAG,
  type Kind,
  type Production,
  RECORD,
  RECORD_FLAG,
  readGrammar,
  runtime,
  SLOT_BYTES,
} from "./subtrees.ts";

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

/** A subtree whose children are being copied. */
interface Level {
  slot: number;
  readonly lastSlot: number;
  /** How many of its children came before, extras aside. */
  place: number;
  readonly production: Production;
  /** Undefined if it is hidden. */
  readonly node: SyntaxNode | undefined;
  /** What a hidden subtree passes on to its children. */
  readonly role: string | undefined;
  readonly end: number;
}

const NO_PRODUCTION: Production = { aliases: [], roles: [] };

/** By symbol and by production, filled as they come up. */
const tablesOf = memoize((_: Language) => ({
  kinds: new Map<number, Kind & { readonly isComment: boolean }>(),
  productions: new Map<number, Production>(),
}));

/** Copies a tree without recursion. An `opaque` node without errors is copied without its children. */
export function copyTree({ tree }: Node, source: string, opaque?: string): SyntaxTree {
  const { HEAPU8: bytes, HEAPU16: halves, HEAPU32: words } = runtime;
  const { readKind, readProduction } = readGrammar(tree.language);
  const { kinds, productions } = tablesOf(tree.language);
  const nodes: SyntaxNode[] = [];
  const comments: SyntaxNode[] = [];
  const errors: SyntaxNode[] = [];
  const root = addressOf(tree);
  const outer: Level[] = [];
  let level: Level | undefined = {
    slot: root,
    lastSlot: root,
    place: 0,
    production: NO_PRODUCTION,
    node: undefined,
    role: undefined,
    end: 0,
  };
  let parent: SyntaxNode | undefined;
  let previous: SyntaxNode | undefined;
  /** Where the last subtree ended. A subtree's padding is also that of its first child. */
  let offset = 0;
  while (level) {
    const { slot } = level;
    if (slot > level.lastSlot) {
      offset = level.end;
      if (level.node) {
        previous = level.node;
        parent = previous.parent;
      }
      level = outer.pop();
      continue;
    }
    level.slot += SLOT_BYTES;
    const isInline = ((bytes[slot] as number) & INLINE_FLAG.isInline) !== 0;
    const record = isInline ? 0 : (words[slot >>> 2] as number);
    const flags = (isInline ? bytes[slot + INLINE.flags] : halves[(record + RECORD.flags) >>> 1]) as number;
    const padding = (isInline ? bytes[slot + INLINE.padding] : words[(record + RECORD.padding) >>> 2]) as number;
    const size = (isInline ? bytes[slot + INLINE.size] : words[(record + RECORD.size) >>> 2]) as number;
    const start = offset + (padding >>> 1);
    const end = start + (size >>> 1);
    const isExtra = (flags & (isInline ? INLINE_FLAG.extra : RECORD_FLAG.extra)) !== 0;
    const place = isExtra ? -1 : level.place++;
    const isListed = place >= 0 && place < level.production.aliases.length;
    const alias = isListed ? (level.production.aliases[place] as number) : 0;
    const role: string | undefined = isExtra ? undefined : (isListed && level.production.roles[place]) || level.role;
    let count = isInline ? 0 : (words[(record + RECORD.childCount) >>> 2] as number);

    let node: SyntaxNode | undefined;
    if (alias !== 0 || flags & (isInline ? INLINE_FLAG.visible : RECORD_FLAG.visible) || slot === root) {
      const symbol =
        alias || ((isInline ? bytes[slot + INLINE.symbol] : halves[(record + RECORD.symbol) >>> 1]) as number);
      let kind = kinds.get(symbol);
      if (!kind) {
        const { type, named } = readKind(symbol);
        kind = { type, named, isComment: named && COMMENT_TYPE.test(type) };
        kinds.set(symbol, kind);
      }
      const { type, named, isComment } = kind;
      node = new SyntaxNode(
        source,
        nodes.length,
        type,
        named,
        isComment,
        named ? role : undefined,
        start,
        end,
        parent,
        previous,
      );
      nodes.push(node);
      parent?.adopt(node);
      previous = node;
      if (isComment) comments.push(node);
      else if (type === "ERROR" || flags & (isInline ? INLINE_FLAG.missing : RECORD_FLAG.missing)) errors.push(node);
      if (!named || isComment || (count > 0 && type === opaque && words[(record + RECORD.errorCost) >>> 2] === 0))
        count = 0;
    }
    if (count === 0) {
      offset = end;
      continue;
    }
    const id = halves[(record + RECORD.production) >>> 1] as number;
    outer.push(level);
    level = {
      slot: record - count * SLOT_BYTES,
      lastSlot: record - SLOT_BYTES,
      place: 0,
      production: productions.getOrInsertComputed(id, readProduction),
      node,
      role: node ? undefined : role,
      end,
    };
    if (node) {
      parent = node;
      previous = undefined;
    }
  }
  return { nodes, comments, errors };
}
