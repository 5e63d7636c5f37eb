import {
  type Extraction,
  type Rule,
  type Scope,
  type Shape,
  type SourceText,
  type SyntaxNode,
  type Term,
  t,
  Walker,
} from "../../dialect.ts";
import { classKey, methodKey, qualifiedClass } from "../../java/jvm.ts";
import { plainName } from "../declarations.ts";

/** How a name is used: called with so many arguments, named as in `::f`, read or assigned. */
export type Access = number | "any" | "get" | "set";

/** A value whose members can be named without it. `label` is the `Outer` of `this@Outer`. */
interface Receiver {
  readonly value: Term;
  readonly label?: string;
  /** False for the class around a companion's members, and for a lambda that may have no receiver. */
  readonly isThis: boolean;
}

interface Import {
  /** The package or class that holds what is imported. */
  readonly container: string;
  /** Undefined for a wildcard. */
  readonly name?: string;
  readonly alias?: string;
}

/** The member of a function type that holds the `T` of `T.() -> R`. */
export const RECEIVER = "(receiver)";

/** Members have the keys that Java gives them, so that each language finds the other's. */
export function memberKey(name: string, access: Access): string {
  return access === "get" || access === "set" ? t.fieldKey(name) : methodKey(name, access);
}

export function extensionKey(name: string, access: Access): string {
  return `extension ${memberKey(name, access)}`;
}

/** The method by which Java reads or assigns a property, and by which Kotlin finds a property of Java's. */
export function accessorKey(name: string, access: "get" | "set"): string {
  const isFlag = /^is[A-Z]/.test(name);
  const stem = isFlag ? name.slice(2) : name.charAt(0).toUpperCase() + name.slice(1);
  return access === "set" ? methodKey(`set${stem}`, 1) : methodKey(isFlag ? name : `get${stem}`, 0);
}

/** The key under which a top-level function or property is published. */
export function topLevelKey(packageName: string, key: string): string {
  return `kotlin ${packageName} ${key}`;
}

export class KotlinWalker extends Walker {
  owner: Shape | undefined;
  /** Innermost first. */
  receivers: readonly Receiver[] = [];
  /** Where the class's initializers run, which see the parameters of its primary constructor. */
  initializers: Scope | undefined;
  readonly imports: Import[] = [];
  /** The class in which Java finds the file's top-level declarations. */
  readonly facade = t.shape("class");

  constructor(
    file: Extraction,
    rules: ReadonlyMap<string, Rule<KotlinWalker>>,
    readonly packageName: string,
  ) {
    super(file, rules);
  }

  qualify(name: string): string {
    return this.packageName ? `${this.packageName}.${name}` : name;
  }

  withReceivers<T>(added: readonly Receiver[], walk: () => T): T {
    return this.with("receivers", [...added, ...this.receivers], walk);
  }

  inInitializer<T>(walk: () => T): T {
    const outer = this.file.scope;
    this.file.scope = this.initializers ?? outer;
    const result = walk();
    this.file.scope = outer;
    return result;
  }

  /** Binds a local variable or a parameter. */
  declare(name: SyntaxNode | undefined, value: Term): void {
    if (name) this.file.write(t.fieldKey(plainName(name)), value);
  }

  /** What the local declarations so far give a key. */
  findLocal(key: string, at: SourceText): Term | undefined {
    return this.file.scope.find(key) && this.file.lookUp(key, at.start);
  }

  isImported(name: string): boolean {
    return this.imports.some(({ alias }) => alias === name);
  }

  /** A type by the file's imports and package. */
  findType(name: string): Term {
    const imported = this.imports.find(({ alias }) => alias === name);
    if (imported) return qualifiedClass(`${imported.container}.${imported.name}`);
    const wildcards = this.imports.filter((each) => each.name === undefined);
    const within = ({ container }: Import): Term =>
      isClass(container)
        ? t.ownMember(qualifiedClass(container), t.typeKey(name))
        : t.published(classKey(`${container}.${name}`));
    return t.first(t.published(classKey(this.qualify(name))), ...wildcards.map(within), t.external(name));
  }

  /** The places outside any class where a function or property may be, best first. */
  listTopLevel(name: string, keyOf: (name: string) => string): Term[] {
    const within = ({ container, name: original = name }: Import): Term =>
      isClass(container)
        ? t.ownMember(qualifiedClass(container), keyOf(original))
        : t.published(topLevelKey(container, keyOf(original)));
    const ownKey = topLevelKey(this.packageName, keyOf(name));
    return [
      ...this.imports.filter(({ alias }) => alias === name).map(within),
      t.either(this.file.lookUp(ownKey, 0), t.published(ownKey)),
      ...this.imports.filter((each) => each.name === undefined).map(within),
    ];
  }

  /** Every extension of this name that can be seen from here. */
  findExtensions(name: string, access: Access, at: SourceText): Term {
    const key = extensionKey(name, access);
    return t.either(
      this.findLocal(key, at) ?? t.NOTHING,
      ...this.receivers.map(({ value }) => t.ownMember(value, key)),
      ...this.listTopLevel(name, (each) => extensionKey(each, access)),
    );
  }
}

/** By convention only a class has a capital. */
function isClass(path: string): boolean {
  return /(?:^|\.)[A-Z]/.test(path);
}
