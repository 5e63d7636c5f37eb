/** The types of the new side, with their supertypes and subtypes. */

import { posix } from "node:path";
import type { GraphUnit } from "../../graph/graph.ts";
import { languageOf } from "../../languages/index.ts";
import { type Member, type TypeDeclaration, wordPattern } from "../../languages/signature.ts";
import { ownerName } from "../../lineage/units/changes.ts";
import { isDefined, unique } from "../../support/collections.ts";
import { memoize } from "../../support/lazy.ts";
import { bareName } from "../../syntax/anchors.ts";
import type { Site } from "../../syntax/facts/index.ts";
import type { CodeFile } from "./reader.ts";
import { FIXTURE, indexSites, type NewSide, siteName } from "./sites.ts";

export interface Type extends TypeDeclaration {
  readonly file: CodeFile;
  readonly unit: GraphUnit | undefined;
}

export interface PlacedMember extends Member {
  readonly file: CodeFile;
}

/** A type and all its supertypes, the type itself first. */
export interface Ancestry {
  readonly all: readonly Type[];
  /** Those from which it inherits members. */
  readonly providers: readonly Type[];
  /** Whether it may inherit members, or demands for them, that we cannot see. */
  readonly mayInheritMore: boolean;
  readonly hasUnknownBase: boolean;
}

export class Hierarchy {
  readonly #named = memoize((name: string) => this.side.graph.unitsNamed((each) => bareName(each) === name, name));
  readonly #ownedBy = memoize((name: string) => this.side.graph.unitsNamed((each) => ownerName(each) === name, name));

  constructor(private readonly side: NewSide) {}

  readonly typesIn = memoize(async (path: string): Promise<Type[]> => {
    const { readers, graph } = this.side;
    const file = await readers.after.file(path);
    if (!file) return [];
    return (await readers.after.declarations(path)).types.map((type) => {
      const line = file.lineOf(type.offset);
      return {
        ...type,
        file,
        unit: graph.fileUnits(path).find((unit) => unit.nameLine === line && bareName(unit.name) === type.name),
      };
    });
  });

  /** The type that has this name in a file, or else in the file's folder. */
  async find(path: string, name: string): Promise<Type | undefined> {
    const unit = this.#findUnit(path, name);
    return unit && this.#typeOf(unit);
  }

  readonly membersOf = memoize(async (type: Type): Promise<PlacedMember[]> => {
    const folder = posix.dirname(type.file.path);
    const methods = type.file.rules.spreadsMethods ? this.#ownedBy(type.name) : [];
    const paths = unique(methods.map(({ file }) => file)).filter((path) => posix.dirname(path) === folder);
    const parts = (await Promise.all(paths.map(this.typesIn)))
      .flat()
      .filter(({ name, unit }) => name === type.name && !unit);
    return unique([type, ...parts]).flatMap(({ members, file }) => members.map((member) => ({ ...member, file })));
  });

  /** In the order of `bases`. Undefined for one that is not certainly a type of ours. */
  readonly #basesOf = memoize(async ({ bases, file }: Type): Promise<(Type | undefined)[]> => {
    const { graph } = this.side;
    const isBase = (site: Site): boolean => bases.some(({ name }) => name === siteName(site));
    const sitesAt = indexSites(bases.length > 0 ? await graph.resolveSites(file.path, isBase) : []);
    const find = async ({ name, offset }: Type["bases"][number]): Promise<Type | undefined> => {
      const targets = sitesAt(file.lineOf(offset), name)[0]?.targets.filter(({ certain }) => certain) ?? [];
      const types = (await Promise.all(targets.map(({ path, unit }) => this.#typeOf(graph.unitAt(path, unit))))).filter(
        isDefined,
      );
      return unique(types).length === 1 ? types[0] : undefined;
    };
    return Promise.all(bases.map(find));
  });

  readonly ancestryOf = memoize(async (start: Type): Promise<Ancestry> => {
    const [all, providers] = [new Set([start]), new Set([start])];
    let [mayInheritMore, hasUnknownBase] = [false, false];
    for (const type of all) {
      for (const [index, base] of (await this.#basesOf(type)).entries()) {
        if (base) all.add(base);
        else hasUnknownBase ||= !type.file.rules.plainBases?.test(type.bases[index]?.name ?? "");
      }
    }
    for (const type of providers) {
      mayInheritMore ||= type.isOpen === true;
      for (const [index, base] of (await this.#basesOf(type)).entries()) {
        const written = type.bases[index];
        if (base && written?.inherits) providers.add(base);
        else if (written?.inherits) mayInheritMore ||= !type.file.rules.plainBases?.test(written.name);
      }
    }
    return { all: [...all], providers: [...providers], mayInheritMore, hasUnknownBase };
  });

  /** The types that name this one as a base, and theirs in turn. */
  readonly subtypesOf = memoize(async (start: Type): Promise<Type[]> => {
    const found = new Set([start]);
    for (const base of found) {
      const paths = unique((base.unit ? this.side.graph.usesOf(base.unit) : []).map(({ from }) => from.file));
      for (const path of paths.filter((each) => !FIXTURE.test(each))) {
        for (const type of await this.typesIn(path)) if ((await this.#basesOf(type)).includes(base)) found.add(type);
      }
    }
    return [...found].slice(1);
  });

  /** The types in the language of `near` that declare a member of this name. Only those that are wanted are parsed. */
  async typesWith(member: string, near: Type, isWanted: (type: GraphUnit) => boolean): Promise<Type[]> {
    const isNear = ({ file }: GraphUnit): boolean =>
      !FIXTURE.test(file) && languageOf(file)?.loadSignatures === near.file.language.loadSignatures;
    const members = this.#named(member).filter(isNear);
    const owners = unique(members.flatMap(({ file, name }) => this.#findUnit(file, ownerName(name)) ?? []));
    const types: (Type | undefined)[] = [];
    for (const owner of owners.filter(isWanted)) types.push(await this.#typeOf(owner));
    return types.filter(isDefined);
  }

  /** Whether some function has both a value of the type and a place for the interface, which is how one implements the other. */
  isUsedAs(type: GraphUnit | undefined, contract: GraphUnit | undefined): boolean {
    return (
      type !== undefined &&
      contract !== undefined &&
      !this.#findHandlers(type).isDisjointFrom(this.#findHandlers(contract))
    );
  }

  /** The code that names a type, or uses a function or field whose declaration does. */
  readonly #findHandlers = memoize((unit: GraphUnit): Set<string> => {
    const { graph } = this.side;
    const direct = graph.usesOf(unit);
    const inSignature = new RegExp(wordPattern(bareName(unit.name)));
    const declarations = direct
      .flatMap(({ from }) => graph.fileUnits(from.file)[from.index] ?? [])
      .filter(({ signature }) => inSignature.test(signature));
    const uses = [...direct, ...unique(declarations).flatMap((each) => graph.usesOf(each))];
    return new Set(uses.map(({ from, line }) => (from.index < 0 ? `${from.id} ${line}` : from.id)));
  });

  #findUnit(path: string, name: string): GraphUnit | undefined {
    const near = this.#named(bareName(name)).filter(
      (unit) => unit.name === name && posix.dirname(unit.file) === posix.dirname(path),
    );
    return (
      near.find(({ file }) => file === path) ?? near.find(({ file }) => posix.extname(file) === posix.extname(path))
    );
  }

  async #typeOf({ id, file }: GraphUnit): Promise<Type | undefined> {
    return (await this.typesIn(file)).find(({ unit }) => unit?.id === id);
  }
}
