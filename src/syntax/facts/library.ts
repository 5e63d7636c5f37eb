import type { ContainerKind } from "./terms.ts";
import { A_PRIMITIVE, ANYTHING, across, containerOf, type Lazy, later, type Value, type Values } from "./values.ts";

/** One use of a built-in. The subject is a method's receiver, or a function's or generic type's first argument. */
interface BuiltInUse {
  readonly subject: Lazy;
  readonly rest: readonly Lazy[];
  /** What a loop over these values gives. */
  iterate(values: Values): Values;
  /** What calling these values gives. */
  invoke(values: Values): Values;
}

export type Recipe = (use: BuiltInUse) => Values;

/** The parts of a standard library that values must be followed through. */
export interface Library {
  /** What a type means, by its last name. */
  readonly types: ReadonlyMap<string, Recipe>;
  /** What a function returns, by its last two names or else its last. */
  readonly functions: ReadonlyMap<string, Recipe>;
  /** What a method of a container or of a function returns. */
  readonly methods: ReadonlyMap<string, Recipe>;
  /** A loop over a map gives its keys, not its entries. */
  readonly iteratesKeys?: true;
  /** Methods of every value that return it, such as `clone`. */
  readonly identities?: readonly string[];
  /** Matches the methods of a container whose callback does not take an item first. */
  readonly folds?: RegExp;
  /** Static methods that return an instance of their class. */
  readonly factories?: readonly string[];
  /** Methods of a function that call it. */
  readonly forwarders?: readonly string[];
}

export const NO_LIBRARY: Library = { types: new Map(), functions: new Map(), methods: new Map(), iteratesKeys: true };

/** Whether the result of a global function is unknown. */
export function isOpaque({ functions, types }: Library, name: string): boolean {
  return /^[a-z]\w*$/.test(name) && !functions.has(name) && !types.has(name);
}

/** What a container holds: a map's values, and otherwise its items. */
export function itemsOf(value: Value): Values {
  if (value.kind !== "container") return value.kind === "primitive" ? A_PRIMITIVE : ANYTHING;
  if (value.of === "tuple") return value.items.flatMap((each) => each());
  return value.items[value.of === "map" || value.of === "record" ? 1 : 0]?.() ?? ANYTHING;
}

export function unwrapPromise(value: Value): Values {
  return value.kind === "container" && value.of === "promise" ? itemsOf(value) : [value];
}

export function keysOf(value: Value): Values {
  return (value.kind === "container" && value.of === "map" && value.items[0]?.()) || ANYTHING;
}

export const same: Recipe = ({ subject }) => subject();
export const anything: Recipe = () => ANYTHING;
export const primitive: Recipe = () => A_PRIMITIVE;
export const union: Recipe = ({ subject, rest }) => [subject, ...rest].flatMap((each) => each());
export const item: Recipe = ({ subject }) => across(subject(), itemsOf);
const key: Recipe = ({ subject }) => across(subject(), keysOf);
export const next: Recipe = ({ subject, iterate }) => iterate(subject());
export const result: Recipe = ({ subject, invoke }) => invoke(subject());
export const callbackResult: Recipe = ({ rest, invoke }) => invoke(rest[0]?.() ?? ANYTHING);
export const awaited: Recipe = ({ subject }) => across(subject(), unwrapPromise);
export const classOf: Recipe = ({ subject }) =>
  across(subject(), (value) => (value.kind === "instance" ? [{ ...value, kind: "class" }] : ANYTHING));

/** A container of the type's arguments. */
export function holding(kind: ContainerKind): Recipe {
  return ({ subject, rest }) => containerOf(kind, subject, ...rest);
}

/** A container of what the recipes give. */
export function wrapped(kind: ContainerKind, ...items: Recipe[]): Recipe {
  return (use) => containerOf(kind, ...items.map((recipe) => later(() => recipe(use))));
}

/** A container of the receiver's kind, holding what the callback returns. */
export const mapped: Recipe = (use) =>
  across(use.subject(), (value) => (value.kind === "container" ? wrapped(value.of, callbackResult)(use) : ANYTHING));

export const listed: Recipe = wrapped("list", next);
export const keys: Recipe = wrapped("list", key);
export const values: Recipe = wrapped("list", item);
export const entries: Recipe = wrapped("list", wrapped("tuple", key, item));
export const enumerated: Recipe = wrapped("list", wrapped("tuple", primitive, next));
export const zipped: Recipe = ({ subject, rest, iterate }) =>
  containerOf("list", () => containerOf("tuple", ...[subject, ...rest].map((each) => later(() => iterate(each())))));
