/** Judges the implementers of a member that an interface, trait or base class gained or changed, or that they lost. */

import type { GraphUnit } from "../../graph/graph.ts";
import type { Member } from "../../languages/signature.ts";
import { unique } from "../../support/collections.ts";
import type { Side } from "../diff.ts";
import type { Change, MemberChange } from "./changes.ts";
import { canOverride } from "./fit.ts";
import { Hierarchy, type PlacedMember, type Type } from "./hierarchy.ts";
import type { BrokenUse, NewSide } from "./sites.ts";

interface Problem {
  readonly at: Pick<PlacedMember, "file" | "offset">;
  readonly text: string;
}

export async function* judgeImplementers(
  side: NewSide,
  changes: readonly MemberChange[],
): AsyncGenerator<[Change, BrokenUse]> {
  const hierarchy = new Hierarchy(side);
  const changed = new Map<Type, MemberChange[]>();
  for (const change of changes) {
    const file = await side.readers.after.file(change.file);
    const type =
      file && !file.rules.spreadsMethods
        ? (await hierarchy.typesIn(change.file)).find(({ offset }) => offset === change.type.offset)
        : await hierarchy.find(change.file, change.type.name);
    if (type) changed.getOrInsert(type, []).push(change);
  }
  const judge = new ContractJudge(side, hierarchy, changed);
  for (const [type, own] of changed) {
    for (const change of own.filter(canBreak)) {
      for (const [implementer, contract] of await judge.findImplementers(type, change)) {
        const problem = await judge.findProblem(implementer, contract, change.member, "after");
        if (!problem || (await judge.findProblem(implementer, contract, change.member, "before"))) continue;
        yield [change, side.describeUse(problem.at.file, problem.at.offset, problem.text)];
      }
    }
  }
}

/** A new member that nobody has to provide breaks no one. */
export function canBreak({ before, after }: MemberChange): boolean {
  return before.length > 0 || after.some(({ isRequired }) => isRequired);
}

class ContractJudge {
  constructor(
    private readonly side: NewSide,
    private readonly hierarchy: Hierarchy,
    private readonly changed: ReadonlyMap<Type, readonly MemberChange[]>,
  ) {}

  /** The types that a change concerns, each with an interface that it implements without naming it, if any. */
  async findImplementers(type: Type, { member, before, after }: MemberChange): Promise<[Type, Type | undefined][]> {
    const { hierarchy } = this;
    const { spreadsMethods } = type.file.rules;
    const isContract = type.kind === "abstract" || [...before, ...after].some(({ isAbstract }) => isAbstract);
    // An ordinary member concerns only the subclasses that override it.
    const findOverriders = async (): Promise<Type[]> => {
      const derived = await hierarchy.typesWith(member, type, ({ signature }) =>
        /\b(?:extends|implements)\b|\(/.test(signature),
      );
      const ancestries = await Promise.all(derived.map(hierarchy.ancestryOf));
      return derived.filter((_, index) => ancestries[index]?.all.includes(type, 1));
    };
    const subtypes = isContract
      ? await hierarchy.subtypesOf(type)
      : type.unit && !spreadsMethods
        ? await findOverriders()
        : [];
    const family = [type, ...subtypes];
    const pairs = family.map((each): [Type, Type | undefined] => [each, undefined]);
    const isInterface = (unit: GraphUnit): boolean => unit.type === "interface";
    const others = spreadsMethods && !type.isStructural ? await hierarchy.typesWith(member, type, isInterface) : [];
    for (const declaring of others) {
      for (const contract of [declaring, ...(await hierarchy.subtypesOf(declaring))]) {
        if (contract.isStructural && (await this.#implemented(type, contract))) pairs.push([type, contract]);
      }
    }
    for (const contract of family.filter(({ isStructural }) => isStructural)) {
      const demands = await this.#demands((await hierarchy.ancestryOf(contract)).all, "before");
      const candidates = await Promise.all(
        demands
          .slice(0, 2)
          .map(({ name }) => hierarchy.typesWith(name, contract, (unit) => hierarchy.isUsedAs(unit, contract.unit))),
      );
      for (const each of unique(candidates.flat())) {
        if (each.kind !== "abstract" && (await this.#implemented(each, contract))) pairs.push([each, contract]);
      }
    }
    return pairs;
  }

  /** With `before`, the changed types have the members that they had on the old side. */
  async findProblem(type: Type, unnamed: Type | undefined, name: string, side: Side): Promise<Problem | undefined> {
    const { overriding, overloadsByCount } = type.file.rules;
    const { all, providers, mayInheritMore, hasUnknownBase } = await this.hierarchy.ancestryOf(type);
    // Embedding an interface in a struct demands nothing of the struct.
    const named = type.file.rules.spreadsMethods ? [] : all.slice(1);
    const bases = unnamed ? (await this.hierarchy.ancestryOf(unnamed)).all : named;
    const own = await this.#members([type], side, name);
    const inherited = await this.#members(type.file.rules.spreadsMethods ? all : providers, side, name);
    const provided = inherited.filter(({ isAbstract }) => !isAbstract || type.file.rules.spreadsMethods);
    const matches = (member: Member, contract: Member): boolean =>
      member.signatures?.some((a) => contract.signatures?.some((b) => canOverride(a, b, overriding)) ?? true) ?? true;

    for (const base of bases) {
      const contracts = await this.#members([base], side, name);
      const mismatch = own[0] && { at: own[0], text: `declares it with other parameters than ${base.name} does` };
      const unmet = contracts.some(
        (contract) => contract.isRequired && !provided.some((each) => !overloadsByCount || matches(each, contract)),
      );
      if (unmet && !mayInheritMore && (unnamed || (await this.#isConcrete(type)))) {
        return (
          (overloadsByCount && mismatch) || {
            at: type,
            text: `lacks ${name}, which ${base.name} requires of ${type.name}`,
          }
        );
      }
      const binding = overloadsByCount ? [] : contracts;
      if (mismatch && binding.length > 0 && !own.some((each) => binding.some((contract) => matches(each, contract))))
        return mismatch;
    }
    const overridden = await this.#members(named, side, name);
    const stale = own.find(
      (each) => each.mustOverride && !overridden.some((contract) => !overloadsByCount || matches(each, contract)),
    );
    const isKnown = !hasUnknownBase && named.length > 0 && !named.some(({ isOpen }) => isOpen);
    return stale && isKnown ? { at: stale, text: "overrides a member that no supertype has" } : undefined;
  }

  /** Whether a type had all the methods of an interface before the diff, and is used as one. */
  async #implemented(type: Type, contract: Type): Promise<boolean> {
    if (!this.hierarchy.isUsedAs(type.unit, contract.unit)) return false;
    const demands = await this.#demands((await this.hierarchy.ancestryOf(contract)).all, "before");
    for (const { name } of demands) if (await this.findProblem(type, contract, name, "before")) return false;
    return demands.length > 0;
  }

  /** A class that says neither is abstract if it already lacked a member, or is only ever derived from. */
  async #isConcrete(type: Type): Promise<boolean> {
    if (type.kind !== "unknown") return type.kind === "concrete";
    const { all } = await this.hierarchy.ancestryOf(type);
    const provided = new Set(
      (await this.#members(all, "before")).flatMap(({ name, isAbstract }) => (isAbstract ? [] : name)),
    );
    if ((await this.#demands(all, "before")).some(({ name }) => !provided.has(name))) return false;
    const isCreated = type.unit && this.side.graph.usesOf(type.unit).some(({ kind }) => kind === "call");
    return isCreated || (await this.hierarchy.subtypesOf(type)).length === 0;
  }

  async #demands(types: readonly Type[], side: Side): Promise<PlacedMember[]> {
    return (await this.#members(types, side)).filter(({ isRequired }) => isRequired);
  }

  async #members(types: readonly Type[], side: Side, only?: string): Promise<PlacedMember[]> {
    const lists = types.map(async (type) => {
      const changes = side === "before" ? (this.changed.get(type) ?? []) : [];
      const kept = (await this.hierarchy.membersOf(type)).filter(
        ({ name }) => !changes.some(({ member }) => member === name),
      );
      return [...kept, ...changes.flatMap(({ before }) => before.map((member) => ({ ...member, file: type.file })))];
    });
    return (await Promise.all(lists)).flat().filter(({ name }) => only === undefined || name === only);
  }
}
