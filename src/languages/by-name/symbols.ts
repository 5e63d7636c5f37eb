import { bareName } from "../../syntax/anchors.ts";
import { countWhile, type OffsetRange } from "../../syntax/lines.ts";
import type { Declaration } from "../../syntax/outline.ts";
import { type Callable, type Extraction, type Shape, type SyntaxNode, type Term, t } from "../dialect.ts";

export interface Namespace extends OffsetRange {
  /** With `::` between its parts. */
  readonly name: string;
}

/** How a language names what a file declares. */
export interface Naming {
  readonly family: string;
  /** Matches the names that the language calls implicitly, besides those of constructors. */
  readonly implicit?: RegExp;
  /** The name of every constructor. By default a constructor is named after its class. */
  readonly constructorName?: string;
  /** Whether other files can name a unit. By default they can. */
  readonly isGlobal?: (exported: boolean, path: string) => boolean;
  /** Whether a unit is known by its bare name, whatever it stands in. */
  readonly isUnscoped?: (unit: Declaration["unit"], path: string) => boolean;
  /** The namespaces that are not part of the units' names, outermost first. */
  readonly listNamespaces?: (root: SyntaxNode) => Namespace[];
  /** What sets a type apart from its namesakes, such as the number of its type parameters. */
  readonly suffix?: (declaration: SyntaxNode) => string;
  /** For a language with overloads. */
  readonly arity?: (name: SyntaxNode, isInClass: boolean) => Callable["arity"] | undefined;
  /** For a language in which a class's own methods are apart from those of its instances. */
  readonly isStatic?: (name: SyntaxNode) => boolean;
  /** A method may be defined outside its class, and a class cannot be reopened. */
  readonly definesOutsideClass?: true;
}

/** A class as one file sees it. Its members may be spread over several files, each of which publishes a `part`. */
export interface ClassPart {
  /** The whole class. */
  readonly type: Term;
  readonly part: Shape;
}

const TEST_GROUP = /^(?:\w+\.)?(?:describe|context|feature)[ (]/;
const CLASS_TYPE = /^(?:class|struct|interface|trait|enum|module)$/;

/** The innermost node at an offset. */
function leafAt(node: SyntaxNode, offset: number): SyntaxNode {
  const child = node.children[countWhile(node.children, ({ end }) => end <= offset)];
  return child ? leafAt(child, offset) : node;
}

/** What a file declares, by qualified name. It publishes the same for other files. */
export class Symbols {
  /** By the unit of the class, or of a method that is defined outside it. */
  readonly classes = new Map<number, ClassPart>();
  readonly #own = new Map<string, Term[]>();
  readonly #namespaces: readonly Namespace[];

  constructor(
    private readonly file: Extraction,
    private readonly root: SyntaxNode,
    private readonly naming: Naming,
  ) {
    this.#namespaces = naming.listNamespaces?.(root) ?? [];
    const owners = new Set(
      file.declarations.filter(({ unit }) => unit.type === "method").map(({ unit }) => unit.parent),
    );
    for (const [index, declaration] of file.declarations.entries()) {
      const { type, signature } = declaration.unit;
      // A plain struct or a namespace has no constructor and inherits nothing.
      const isPlain =
        naming.definesOutsideClass && (type === "module" || !(owners.has(index) || signature.includes(":")));
      this.#declare(index, declaration, CLASS_TYPE.test(type) && !isPlain);
    }
  }

  /** What this file or else any other declares under a qualified name. */
  find(name: string): Term {
    return this.findOwn(name) ?? t.published(this.key(name));
  }

  findOwn(name: string): Term | undefined {
    const own = this.#own.get(name);
    return own && { op: "either", of: own };
  }

  key(name: string): string {
    return `${this.naming.family} ${name}`;
  }

  /** A name that is declared at an offset, with the namespace there. */
  qualify(name: string, offset: number): string {
    const namespace = this.#namespaces.findLast(({ start, end }) => start <= offset && offset < end)?.name;
    return namespace && name ? `${namespace}::${name}` : (namespace ?? name);
  }

  /** The key of a method or field among the members of its class. */
  memberKey(name: string): string {
    const [bare = "", owner] = name.split("::").reverse();
    return bare === (this.naming.constructorName ?? owner) ? t.CONSTRUCTOR : bare;
  }

  #declare(index: number, { unit, nameIndex, stub }: Declaration, isClass: boolean): void {
    const { file, naming } = this;
    const bare = bareName(unit.name);
    const key = this.memberKey(unit.name);
    const isMember = unit.type === "method" || unit.type === "field";
    if (key === t.CONSTRUCTOR || naming.implicit?.test(bare) || stub) file.entries.add(index);
    let owner = this.classes.get(unit.parent ?? -1);
    if (stub) {
      // Any class that derives from it may implement a virtual method.
      if (owner && /\b(?:virtual|override)\b/.test(unit.signature)) t.put(owner.part.members, key, t.unbound(bare));
      return;
    }

    // A test is named by its title, or by the arguments of a macro, of which the first may be its class.
    const isTitled = !file.text.startsWith(bare, nameIndex) || TEST_GROUP.test(unit.signature);
    if (unit.type === "function" && !unit.exported && isTitled) {
      file.entries.add(index);
      if (naming.definesOutsideClass && unit.name.includes("::")) this.#addPartOutside(index, unit.name);
      return;
    }

    const node = (): SyntaxNode => leafAt(this.root, nameIndex);
    const scoped = naming.isUnscoped?.(unit, file.path) ? bare : unit.name;
    const name = this.qualify(scoped, nameIndex) + (isClass ? (naming.suffix?.(node().parent ?? node()) ?? "") : "");
    const isCallable = unit.type === "function" || unit.type === "method";
    const held = isCallable ? t.callable(index) : isClass ? this.#addClass(index, name) : t.PRIMITIVE;
    if (held.op === "function") held.arity = naming.arity?.(node(), owner !== undefined) ?? held.arity;
    const value: Term = { op: "declared", unit: index, value: held };
    const isOutside = !owner && unit.type === "method" && naming.definesOutsideClass;
    if (isOutside) owner = this.#addPartOutside(index, unit.name);

    const isInitializer = key === t.CONSTRUCTOR && /\bstatic\b.*\(\)$/.test(unit.signature);
    if (owner && !isInitializer && (isMember || unit.type === "constant")) {
      const { members, statics } = owner.part;
      const isStatic = statics && (unit.type === "constant" || naming.isStatic?.(node()));
      // A module's methods may be called on the module itself.
      const isModule = file.declarations[unit.parent ?? -1]?.unit.type === "module";
      if (!isStatic) t.put(members, key, value);
      if (statics && (isStatic || isModule)) t.put(statics, key, value);
    }
    // What looks like a method outside its class may be a function of a namespace.
    if (isMember && (!isOutside || key === t.CONSTRUCTOR)) return;
    this.#own.getOrInsert(name, []).push(value);
    if (naming.isGlobal?.(unit.exported, file.path) ?? true) file.publish(this.key(name), value);
  }

  #addClass(index: number, name: string): Shape {
    const { file, naming } = this;
    const extensions = this.key(`(parts) ${naming.definesOutsideClass ? bareName(name) : name}`);
    const type: Shape = { ...t.shape("class"), extensions };
    const part: Shape = { ...t.shape("class"), ...(naming.isStatic && { statics: new Map() }) };
    if (naming.definesOutsideClass) {
      part.extends = type;
      file.publish(this.key(`(class) ${bareName(name)}`), type);
    }
    file.publish(extensions, part);
    this.classes.set(index, { type, part });
    return type;
  }

  /** The class is sought by the name as qualified here, and otherwise in any namespace. */
  #addPartOutside(index: number, method: string): ClassPart {
    const name = method.slice(0, method.lastIndexOf("::"));
    const type = t.first(this.find(name), t.published(this.key(`(class) ${bareName(name)}`)));
    const owner = { type, part: { ...t.shape("class"), extends: type } };
    this.file.publish(this.key(`(parts) ${bareName(name)}`), owner.part);
    this.classes.set(index, owner);
    return owner;
  }
}
