import { unique } from "../support/collections.ts";
import { member, moduleOf, nameOfKey, type Term } from "../syntax/facts/terms.ts";
import { isKnown, isOwner, unmarked, type Values } from "../syntax/facts/values.ts";
import { dialectOf } from "./dialects.ts";
import { Evaluator } from "./resolve/evaluator.ts";
import type { Project } from "./resolve/project.ts";
import type { Resolution, Target } from "./resolve/resolve.ts";

/**
 * What looking up a name gives. It is `missing` from a module or type that is known in full, and `unbound` if no scope
 * has it, so that only the language could provide it. A `foreign` type lacks it too, but has a base that we cannot see.
 */
export type Binding = "found" | "missing" | "unbound" | "foreign" | "unknown";

export interface Lookup {
  readonly binding: Binding;
  readonly units: readonly Pick<Target, "path" | "unit">[];
  /** The files of the modules that were found. */
  readonly modules: readonly string[];
  /** The files of the module or type that was searched, and of all that it takes members from. */
  readonly searched: readonly string[];
}

/** Tells a name that is bound to nothing from one that merely cannot be followed, as seen from one file. */
export class Probe {
  readonly resolutions: readonly Resolution[];
  readonly #evaluator: Evaluator;

  constructor(
    private readonly path: string,
    language: string,
    { project, resolutions }: { project: Project; resolutions: readonly Resolution[] },
  ) {
    this.resolutions = resolutions;
    this.#evaluator = new Evaluator(project, dialectOf(language));
  }

  /** `plainBases` matches the foreign bases that are known to bring no members. */
  lookUp(term: Term, plainBases?: RegExp): Lookup {
    const values = this.#evaluate(term);
    const units = values.filter((value) => value.kind === "named").filter(({ uncertain }) => !uncertain);
    const receivers = term.op === "member" ? unmarked(this.#evaluate(term.of)) : [];
    const owners = (term.op === "member" ? receivers : values).filter(isOwner);
    const searched = unique(
      owners.flatMap((owner) => this.#evaluator.members.ancestors(owner)).map(({ frame }) => frame.path),
    );
    const isUnbound = values.every(
      (value) => value.kind === "external" && value.externalDepth === 1 && !value.name.includes("."),
    );
    const modules = values
      .filter(isOwner)
      .flatMap(({ shape, frame }) => (shape === this.#evaluator.project.facts(frame.path)?.root ? frame.path : []));
    const result = (binding: Binding): Lookup => ({ binding, units, modules, searched });
    if (values.length > 0 && isUnbound && term.op !== "member") return result("unbound");
    if (units.length > 0 || values.some(isKnown)) return result("found");
    if (values.length === 0 || values.some(({ kind }) => kind === "unknown")) return result("unknown");
    if (term.op !== "member")
      return result(
        term.op === "published" || term.op === "module" || values.some(({ kind }) => kind === "open")
          ? "missing"
          : "foreign",
      );
    if (receivers.length === 0 || !receivers.every((each) => isOwner(each) || each.kind === "package"))
      return result("unknown");
    const bases = owners.flatMap((owner) => this.#evaluator.members.foreignBases(owner));
    return result(
      bases.every((base) => base.kind === "external" && plainBases?.test(base.name)) ? "missing" : "foreign",
    );
  }

  /** The first of the keys that a module has, or else the least certain of the answers. */
  lookUpIn(module: Term, keys: readonly string[]): Lookup {
    const all = keys.map((key) => this.lookUp(member(module, key)));
    const found = all.find(({ binding }) => binding === "found") ?? all.find(({ binding }) => binding !== "missing");
    return {
      ...(found ?? all[0] ?? this.lookUp(module)),
      ...(all.length > 0 && { units: all.flatMap(({ units }) => units) }),
    };
  }

  /** Whether a module is in the repository, is a dependency, or cannot be found. */
  locate(module: Term): "ours" | "external" | "nowhere" {
    const known = unmarked(this.#evaluate(module)).filter(isKnown);
    if (known.length === 0) return "nowhere";
    return known.some(({ kind }) => kind === "external") ? "external" : "ours";
  }

  /** The names that a module offers. */
  listNames(module: Term): string[] {
    const owners = this.#evaluate(module).filter(isOwner);
    const shapes = owners.flatMap((owner) => this.#evaluator.members.ancestors(owner)).map(({ shape }) => shape);
    return unique(shapes.flatMap(({ members }) => [...members.keys()].map(nameOfKey)));
  }

  /** The file itself, as its importers see it. */
  get ownModule(): Term {
    return this.#evaluator.project.facts(this.path)?.root ?? moduleOf("");
  }

  #evaluate(term: Term): Values {
    return this.#evaluator.start(term, this.path);
  }
}
