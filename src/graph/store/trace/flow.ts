/** Finds which terms of one file may carry what is sought, without evaluating any. It errs on the side of too many. */

import { wordOfKey } from "../../../syntax/facts/clues.ts";
import { CONSTRUCTOR, type Either, type Shape, type Term } from "../../../syntax/facts/terms.ts";
import type { SourceFacts } from "../stored-facts.ts";
import { type Carries, enclose, FUNCTION, INSIDE, isUnnamed, MARK, OWNER, type Sought } from "./sought.ts";

/** The term only hands on a member of `self`. A subclass may give that a value which evaluating it here does not show. */
export const VIRTUAL = 16;

/** A value that other files can reach by a key. */
export interface Exposure {
  readonly key: string;
  readonly term: Either;
}

export class Flow {
  readonly exposures: Exposure[] = [];
  readonly #users = new Map<Term, Term[]>();
  /** By word: the terms that look up a key which ends in it. */
  readonly #lookups = new Map<string, Term[]>();
  /** The word of the key under which a term is a member, or is published. */
  readonly #words = new Map<Term, string[]>();
  /** The terms that may carry by themselves, besides the lookups. */
  readonly #sources: Term[] = [];
  readonly #carries = new Map<Term, Carries>();
  readonly #ownCarriers = new Map<string, Carries>();

  /** `carriedByModule` is given a specifier. */
  constructor(
    private readonly source: SourceFacts,
    private readonly sought: Sought,
    private readonly carriedByModule: (specifier: string) => Carries,
  ) {
    const { root, published, sites } = source.facts;
    this.#addTable(published, true);
    this.#index([root, ...published.values()], true);
    this.#index(
      sites.map(({ target }) => target),
      false,
    );
  }

  of(term: Term): Carries {
    return this.#carries.get(term) ?? 0;
  }

  /** Catches up with what is sought. */
  spread(): void {
    const pending = new Set(this.#sources);
    const revisit = (terms: readonly Term[] = []): void => {
      for (const term of terms) pending.add(term);
    };
    for (const word of this.sought.carriers.keys()) revisit(this.#lookups.get(word));
    for (const term of pending) {
      pending.delete(term);
      const carries = this.of(term) | this.#derive(term);
      if (carries === this.of(term)) continue;
      this.#carries.set(term, carries);
      revisit(this.#users.get(term));
      for (const word of this.#words.get(term) ?? []) {
        const known = this.#ownCarriers.get(word) ?? 0;
        const all = known | (carries & ~VIRTUAL);
        this.#ownCarriers.set(word, all);
        if (all !== known) revisit(this.#lookups.get(word));
      }
    }
  }

  #index(starts: readonly Term[], isExposed: boolean): void {
    const pending: Term[] = [];
    const enter = (term: Term): Term[] =>
      this.#users.getOrInsertComputed(term, () => {
        pending.push(term);
        return [];
      });
    for (const term of starts) enter(term);
    for (let term = pending.pop(); term; term = pending.pop()) {
      for (const part of partsOf(term)) enter(part).push(term);
      const key = term.op === "shape" ? term.extensions : "key" in term ? term.key : undefined;
      if (key !== undefined) this.#lookups.getOrInsert(wordOfKey(key), []).push(term);
      if (term.op === "shape") for (const table of tablesOf(term)) this.#addTable(table, isExposed);
      if (term.op === "module" || ("unit" in term && this.sought.hasUnit(this.source.path, term.unit)))
        this.#sources.push(term);
    }
  }

  #addTable(table: ReadonlyMap<string, Either>, isExposed: boolean): void {
    for (const [key, term] of table) {
      const isPublished = table === this.source.facts.published;
      if (!isPublished && isUnnamed(this.source.dialect, key)) continue;
      this.#words.getOrInsert(term, []).push(wordOfKey(key));
      if (isExposed) this.exposures.push({ key, term });
    }
  }

  #any(terms: Iterable<Term>): Carries {
    let carries = 0;
    for (const term of terms) carries |= this.of(term);
    return carries;
  }

  #byKey(key: string): Carries {
    return this.sought.carriedByKey(key) | (this.#ownCarriers.get(wordOfKey(key)) ?? 0);
  }

  #derive(term: Term): Carries {
    const isSought = "unit" in term && this.sought.hasUnit(this.source.path, term.unit);
    switch (term.op) {
      case "unknown":
      case "primitive":
      case "external":
        return 0;
      case "declared":
        return (this.of(term.value) & ~MARK) | (isSought ? MARK : 0);
      case "function":
        return enclose(this.#any(partsOf(term))) | (this.of(term.returns) & VIRTUAL) | (isSought ? FUNCTION : 0);
      case "module":
        return this.carriedByModule(term.specifier);
      case "published":
        return this.#byKey(term.key);
      case "member":
      case "ownMember":
        return this.#ofMember(term.of, term.key);
      case "anyMember":
        return this.of(term.of) & (OWNER | INSIDE) ? MARK : 0;
      case "extension":
        return this.of(term.candidates) | (this.of(term.candidates) & FUNCTION ? MARK : 0);
      case "call":
        return extract(this.of(term.callee) | enclose(this.#any([...term.values, ...term.types])));
      case "instance":
        return extract(this.of(term.of) | enclose(this.#any(term.types)));
      case "element":
      case "iterated":
      case "parameter":
        return extract(this.of(term.of));
      case "awaited":
        return this.of(term.of) | extract(this.of(term.of));
      case "container":
      case "alias":
        return enclose(this.#any(partsOf(term)));
      case "shape":
        return this.#ofShape(term);
      case "either":
      case "first":
      case "orElse":
      case "like":
      case "maybe":
      case "except":
      case "typed":
      case "variable":
      case "self":
      case "super":
        return this.#any(partsOf(term));
    }
  }

  #ofMember(receiver: Term, key: string): Carries {
    const { forwarders, identities, methods } = this.source.dialect.library;
    const [own, of] = [this.#byKey(key), this.of(receiver)];
    const isBuiltIn = methods.has(key) || forwarders?.includes(key) || identities?.includes(key);
    return (
      own |
      extract(of) |
      (of & FUNCTION && isBuiltIn ? FUNCTION | INSIDE : 0) |
      (of & OWNER && key === CONSTRUCTOR ? MARK | FUNCTION : 0) |
      (this.sought.carriedByKey(key) & (FUNCTION | INSIDE) && isSelf(receiver) ? VIRTUAL : 0)
    );
  }

  #ofShape(shape: Shape): Carries {
    const inherited = this.#any([...shape.bases, ...(shape.extends ? [shape.extends] : [])]);
    let carries = (inherited | (shape.extensions === undefined ? 0 : this.#byKey(shape.extensions))) & (INSIDE | OWNER);
    for (const [key, term] of tablesOf(shape).flatMap((table) => [...table])) {
      const member = this.of(term);
      if (key === CONSTRUCTOR) carries |= member & (MARK | FUNCTION) ? OWNER | (member & INSIDE) : enclose(member);
      else if (isUnnamed(this.source.dialect, key)) carries |= enclose(member) | (member & MARK ? INSIDE : 0);
      else if (member & MARK && this.sought.picksMembers) carries |= OWNER;
    }
    return carries;
  }
}

/** What a part of a value, or its result, may carry. */
function extract(outer: Carries): Carries {
  return (outer & INSIDE ? MARK | FUNCTION | INSIDE : 0) | (outer & OWNER);
}

function isSelf(term: Term, depth = 0): boolean {
  return term.op === "self" || (term.op === "either" && depth < 3 && term.of.some((each) => isSelf(each, depth + 1)));
}

function tablesOf({ members, statics }: Shape): ReadonlyMap<string, Either>[] {
  return statics ? [members, statics] : [members];
}

/** The terms from which a term's value is made. */
function partsOf(term: Term): readonly Term[] {
  switch (term.op) {
    case "unknown":
    case "primitive":
    case "external":
    case "module":
    case "published":
      return [];
    case "either":
    case "first":
      return term.of;
    case "orElse":
      return [term.of, term.otherwise];
    case "declared":
      return [term.value];
    case "extension":
      return [term.candidates];
    case "call":
      return [term.callee, ...term.values, ...term.types];
    case "instance":
      return [term.of, ...term.types];
    case "container":
      return term.items;
    case "typed":
      return [term.type, term.value];
    case "alias":
      return [term.type];
    case "variable":
      return [term.bound];
    case "function":
      return [term.returns, ...term.parameters];
    case "shape":
      return [...tablesOf(term).flatMap((table) => [...table.values()]), ...term.bases, term.extends ?? []].flat();
    default:
      return [term.of];
  }
}
