import { bareName } from "../../syntax/anchors.ts";
import { type Extraction, type Rule, type SourceText, type SyntaxNode, type Term, t, Walker } from "../dialect.ts";
import { type ClassPart, type Naming, Symbols } from "./symbols.ts";

/** Looks names up in the classes and namespaces around them. A path has `::` between its parts in every language. */
export class NameWalker extends Walker {
  readonly symbols: Symbols;
  /** The variables of the current function, each with its type as written. */
  locals: Map<string, string> | undefined;
  /** The namespaces whose names the file may use unqualified. */
  readonly opened: string[] = [];
  /** The classes, and the namespaces of other files, whose members the file may use unqualified. */
  readonly openedValues: Term[] = [];
  /** The paths that imported names stand for. */
  readonly aliases = new Map<string, string>();
  readonly #paths = new Map<string, Term>();

  constructor(
    file: Extraction,
    root: SyntaxNode,
    rules: ReadonlyMap<string, Rule<NameWalker>>,
    private readonly naming: Naming,
  ) {
    super(file, rules);
    this.symbols = new Symbols(file, root, naming);
  }

  /** The classes around an offset, innermost first. A method of an anonymous class has none. */
  classesAt(offset: number): ClassPart[] {
    const found: ClassPart[] = [];
    const { declarations } = this.file;
    for (let index = this.file.callerAt(offset); declarations[index]; index = declarations[index]?.unit.parent ?? -1) {
      const { type, parent } = declarations[index]?.unit ?? {};
      const owner = this.symbols.classes.get(index);
      if (owner) found.push(owner);
      else if (type === "method" && !this.symbols.classes.has(parent ?? -1)) break;
    }
    return found;
  }

  /** The class whose code is at an offset. */
  classAt(offset: number): Term {
    return this.classesAt(offset)[0]?.type ?? t.UNKNOWN;
  }

  /** The bases of that class. */
  superAt(offset: number): Term {
    const type = this.classAt(offset);
    return type.op === "shape" ? t.superOf(type) : t.UNKNOWN;
  }

  /** What a path means in the scopes around an offset, or through the file's imports. It has no value if none has it. */
  findPath(path: string, offset: number): Term {
    const { symbols, file } = this;
    if (path.startsWith("::")) return symbols.find(path.slice(2));
    const unit = file.declarations[file.callerAt(offset)]?.unit;
    const innermost = symbols.qualify(unit?.name ?? "", offset);
    const local = symbols.findOwn(`${innermost}::${path}`);
    if (local) return local;
    // Other files add nothing to a function.
    const isContainer = !unit || this.symbols.classes.has(file.callerAt(offset)) || unit.type === "module";
    const scope = innermost
      .split("::")
      .slice(0, isContainer && unit?.type !== "method" && unit?.type !== "function" ? undefined : -1)
      .filter(Boolean);
    return this.#paths.getOrInsertComputed(`${scope} ${path} ${this.opened.length} ${this.aliases.size}`, () => {
      const [head = ""] = path.split("::", 1);
      const alias = this.aliases.get(head);
      const enclosing = scope.map((_, depth) =>
        symbols.find([...scope.slice(0, scope.length - depth), path].join("::")),
      );
      if (alias !== undefined)
        return t.first(...enclosing, ...this.#findRelative(scope, alias + path.slice(head.length)));
      const opened = this.opened.flatMap((namespace) => this.#findRelative(scope, `${namespace}::${path}`));
      return t.first(
        ...enclosing,
        symbols.find(path),
        ...opened,
        ...this.openedValues.map((value) => t.member(value, path)),
      );
    });
  }

  /** An import may name its namespace from any of the scopes around it. */
  #findRelative(scope: readonly string[], path: string): Term[] {
    return [[], ...scope.map((_, depth) => scope.slice(0, depth + 1))].map((prefix) =>
      this.symbols.find([...prefix, path].join("::")),
    );
  }

  /** A use of the first of these that is found. If none is, it may mean any unit of that name. */
  useFirst(name: SourceText, ...candidates: Term[]): Term {
    return this.file.use(t.first(...candidates, t.unbound(name.text)), name);
  }

  /** A use of a name that stands alone: a member of a class around it, or else a path. */
  useName(name: SourceText, { path = name.text, isType = false } = {}): Term {
    if (!isType && this.locals?.has(name.text)) return t.UNKNOWN;
    const members = (isType ? [] : this.classesAt(name.start)).map(({ type }) => t.ownMember(type, name.text));
    return this.useFirst(name, ...members, this.findPath(path, name.start));
  }

  /** Only a class or `this` has known members. The type of a variable is not followed. */
  useMember(of: Term, name: SourceText): Term {
    return of === t.UNKNOWN
      ? this.file.use(t.unbound(name.text), name)
      : this.useFirst(name, t.ownMember(of, name.text));
  }

  /** Records a call, whose text ends at `end`. The number of its arguments chooses among overloads. */
  call(callee: Term, written: SyntaxNode, count: number, end = written.end): void {
    const text = written.source.slice(written.start, end).replace(/<.*>$/s, "");
    this.file.call(callee, written, text).values = Array.from({ length: count }, () => t.UNKNOWN);
  }

  /** Gives the class at a node a base. One that is not ours may call any method of the class, as Unity calls `Start`. */
  addBase(node: SyntaxNode, base: Term, place: "first" | "last" = "last"): void {
    const bases = this.classesAt(node.start)[0]?.part.bases;
    bases?.splice(place === "first" ? 0 : bases.length, 0, t.instance(t.first(base, t.external(node.text))));
  }

  /** Ties each member to the one that it overrides, and each prototype to its definition, so that they share callers. */
  linkDeclarations(): void {
    const { file, symbols } = this;
    for (const [index, { unit, nameIndex, stub }] of file.declarations.entries()) {
      const isInheritedValue = unit.exported && (unit.type === "field" || unit.type === "constant");
      if (unit.type !== "method" && !isInheritedValue && !stub) continue;
      const owner = symbols.classes.get(unit.parent ?? -1);
      const key = symbols.memberKey(unit.name);
      const link = (target: Term): void => file.addOverrideOf(target, bareName(unit.name), index, nameIndex);
      const isShared = owner !== undefined || this.naming.isGlobal?.(false, file.path);
      if (stub && isShared && (unit.type === "function" || unit.type === "method"))
        link(owner ? t.ownMember(owner.type, key) : symbols.find(unit.name));
      else if (!stub && owner?.type.op === "shape" && owner.part.bases.length > 0 && key !== t.CONSTRUCTOR)
        link(t.member(t.superOf(owner.type), key));
    }
  }
}
