import { countWhile, type LineOf } from "../lines.ts";
import type { Declaration } from "../outline.ts";
import type { SyntaxNode } from "../tree.ts";
import type { Dialect } from "./index.ts";
import { type Facts, MODULE_UNIT, type Site } from "./index.ts";
import { isOpaque } from "./library.ts";
import { lookUp, Scope, type ScopeKind } from "./scope.ts";
import { simplifier } from "./simplify.ts";
import {
  alias,
  CONSTRUCTOR,
  type Either,
  either,
  member,
  nameOfKey,
  put,
  type Shape,
  shape,
  superOf,
  type Term,
  UNKNOWN,
  type Variable,
} from "./terms.ts";

const MAX_CALLEE_LENGTH = 60;

export type SourceText = Pick<SyntaxNode, "source" | "start" | "end" | "text">;

interface PendingName {
  readonly link: Either;
  readonly scope: Scope;
  readonly key: string;
  readonly offset: number;
  site?: Site;
}

/** Collects one file's facts during a walk. Names are looked up at the end, when all are known. */
export class Extraction {
  readonly root = shape("object");
  readonly published = new Map<string, Either>();
  readonly fileScope = new Scope("function");
  /** The units that are called without being named. */
  readonly entries = new Set<number>();
  /** The modules that the file loads by a pattern. Each glob is from the repository's root. */
  readonly loadedFiles: { readonly glob: string; readonly offset: number }[] = [];
  scope = this.fileScope;
  readonly #sites: Site[] = [];
  readonly #pending: PendingName[] = [];
  readonly #narrowedPaths: { path: string; value: Term; from: number; until: number }[] = [];
  readonly #unitsByName: Map<number, number>;

  constructor(
    readonly path: string,
    /** As written. A node's own text is what was parsed. */
    readonly text: string,
    readonly declarations: readonly Declaration[],
    private readonly lineOf: LineOf,
  ) {
    this.#unitsByName = new Map(declarations.map(({ nameIndex }, index) => [nameIndex, index]));
  }

  /** The unit that this name declares. */
  unitAt(name: SyntaxNode | undefined): number | undefined {
    return name && this.#unitsByName.get(name.start);
  }

  /** The value, tied to the unit that the name declares, if it declares one. */
  declared(name: SyntaxNode | undefined, value: Term): Term {
    const unit = this.unitAt(name);
    return unit === undefined ? value : { op: "declared", unit, value };
  }

  markEntry(name: SyntaxNode | undefined): void {
    const unit = this.unitAt(name);
    if (unit !== undefined) this.entries.add(unit);
  }

  /** A framework that calls a member needs the types around it too. */
  markEntryAndOwners(unit: number | null | undefined): void {
    if (typeof unit !== "number") return;
    this.entries.add(unit);
    this.markEntryAndOwners(this.declarations[unit]?.unit.parent);
  }

  markEntriesWithin({ start, end }: SyntaxNode): void {
    const before = (offset: number): number => countWhile(this.declarations, ({ nameIndex }) => nameIndex < offset);
    for (let unit = before(start); unit < before(end); unit++) this.entries.add(unit);
  }

  inScope<T>(kind: ScopeKind, walk: () => T): T {
    const outer = this.scope;
    this.scope = new Scope(kind, outer);
    const result = walk();
    this.scope = outer;
    return result;
  }

  /** Binds a definition or an import for the whole scope. A key may have several. */
  define(key: string, value: Term, scope = this.scope): void {
    const binding = scope.bind(key);
    binding.defined = true;
    binding.writes.push({ value, from: 0, until: 0 });
  }

  /** Binds a variable. It may have the value after `from`, and is sure to before `until`. */
  write(key: string, value: Term, from = 0, until = Infinity, scope = this.scope): void {
    scope.bind(key).writes.push({ value, from, until });
  }

  /** Gives a variable, or a path such as `self.body`, this value between two offsets. */
  narrow(subject: SyntaxNode, value: Term, from: number, until: number): void {
    if (subject.type === "identifier")
      this.scope.find(subject.text)?.writes.push({ value, from, until, narrows: true });
    else this.#narrowedPaths.push({ path: subject.text, value, from, until });
  }

  /** The value that a type test gave to a path. */
  narrowed(node: SyntaxNode): Term | undefined {
    while ((this.#narrowedPaths.at(-1)?.until ?? Infinity) <= node.start) this.#narrowedPaths.pop();
    return this.#narrowedPaths.findLast(
      ({ path, from, until }) => from <= node.start && node.start < until && path === node.text,
    )?.value;
  }

  /** Binds a type parameter. */
  typeVariable(key: string): Variable {
    const variable: Variable = { op: "variable", bound: UNKNOWN };
    this.define(key, alias(variable));
    return variable;
  }

  publish(key: string, value: Term): void {
    put(this.published, key, value);
  }

  /** What a name means here, without counting as a use. */
  lookUp(key: string, offset: number): Term {
    const link = either();
    this.#pending.push({ link, scope: this.scope, key, offset });
    return link;
  }

  /** A use of a name. */
  name(node: SourceText, key = node.text): Term {
    const link = either();
    this.#pending.push({ link, scope: this.scope, key, offset: node.start, site: this.#add(link, node) });
    return link;
  }

  /** A use of a member. */
  member(of: Term, name: SyntaxNode | undefined, key = name?.text): Term {
    return name && key !== undefined ? this.use(member(of, key), name) : UNKNOWN;
  }

  use(target: Term, node: SourceText): Term {
    this.#add(target, node);
    return target;
  }

  /** A use of a unit by the code around it. */
  useFromOutside(name: SyntaxNode): void {
    const unit = this.unitAt(name);
    if (unit === undefined) return;
    const [target, outer] = [this.declared(name, UNKNOWN), this.declarations[unit]?.unit.parent ?? MODULE_UNIT];
    this.#sites.push({ kind: "reference", target, text: name.text, line: this.lineOf(name.start), unit: outer });
  }

  /** Walks without recording any use. */
  withoutUses<T>(walk: () => T): T {
    const count = this.#sites.length;
    const value = walk();
    this.#sites.length = count;
    return value;
  }

  /** Records a call. If the callee was the last thing used, that use becomes the call. */
  call(callee: Term, written: SourceText, text = written.text): Site {
    const last = this.#sites.at(-1);
    const site = last?.target === callee ? last : this.#add(callee, written);
    const isPlain = text.length <= MAX_CALLEE_LENGTH && !/[\s(]/.test(text.replaceAll("()", ""));
    site.kind = "call";
    if (isPlain) site.text = text;
    else site.text = site === last ? `….${site.text}` : "";
    return site;
  }

  addMember(owner: Shape, key: string, name: SyntaxNode, value: Term): void {
    put(owner.members, key, this.declared(name, value));
    if (key !== CONSTRUCTOR) this.addOverride(owner, key, name);
  }

  addOverride(owner: Shape, key: string, name: SyntaxNode): void {
    const unit = this.unitAt(name);
    if (unit === undefined || owner.bases.length === 0) return;
    this.addOverrideOf(member(superOf(owner), key), nameOfKey(key), unit, name.start);
  }

  /** Records that a use of `target` may mean the unit, whose name is `text` at `offset`. */
  addOverrideOf(target: Term, text: string, unit: number, offset: number): void {
    this.#sites.push({ kind: "override", target, text, line: this.lineOf(offset), unit });
  }

  finish({ hoisted, library }: Pick<Dialect, "hoisted" | "library">): Facts {
    const ignored = new Set<Site>();
    for (const { link, scope, key, offset, site } of this.#pending) {
      const { value, isVariable } = lookUp(scope, key, offset, hoisted);
      link.of.push(value);
      if (site?.kind === "reference" && (isVariable || value.op === "external")) ignored.add(site);
    }
    const simplify = simplifier((name) => isOpaque(library, name));
    const sites = this.#sites.filter((site) => !ignored.has(site));
    for (const site of sites) site.target = simplify(site.target);
    return { root: this.root, published: this.published, sites };
  }

  #add(target: Term, node: SourceText): Site {
    const text = node.source.slice(node.start, Math.min(node.end, node.start + MAX_CALLEE_LENGTH));
    const unit = this.callerAt(node.start);
    const site: Site = { kind: "reference", target, text, line: this.lineOf(node.start), unit };
    this.#sites.push(site);
    return site;
  }

  /** The innermost function around an offset, or else the innermost unit. */
  callerAt(offset: number): number {
    let innermost = MODULE_UNIT;
    let index = countWhile(this.declarations, ({ startIndex }) => startIndex <= offset) - 1;
    for (let found = this.declarations[index]; found; found = this.declarations[index]) {
      if (offset < found.endIndex) {
        if (found.unit.type === "function" || found.unit.type === "method") return index;
        if (innermost === MODULE_UNIT) innermost = index;
      }
      index = found.unit.parent ?? MODULE_UNIT;
    }
    return innermost;
  }
}
