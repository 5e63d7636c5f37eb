import { noFTL } from "bun:jsc";
import { memoize } from "../../support/lazy.ts";
import type { Dialect } from "../../syntax/facts/index.ts";
import { unwrapPromise } from "../../syntax/facts/library.ts";
import type { Shape, Term } from "../../syntax/facts/terms.ts";
import {
  A_PRIMITIVE,
  ANYTHING,
  across,
  containerOf,
  distinct,
  type Frame,
  fileFrame,
  isKnown,
  isOwner,
  type Lazy,
  later,
  MISSING_VALUE,
  type Owner,
  UNDECLARED_VALUE,
  unmarked,
  type Value,
  type Values,
} from "../../syntax/facts/values.ts";
import { CallEvaluator } from "./calls.ts";
import { selectExtensions } from "./extensions.ts";
import { Members } from "./members.ts";
import type { Project } from "./project.ts";

/** Bounds on the work for one site. Past them its value is unknown. */
const MAX_DEPTH = 150;
const MAX_STEPS = 20_000;

/** The members of an external module are external to this depth, as in `os.path.join`. */
const MODULE_DEPTH = 2;

/** Works out what terms stand for. Where terms form a cycle, a result may depend on what it evaluated before. */
export class Evaluator {
  readonly members = new Members(this);
  readonly calls = new CallEvaluator(this);
  readonly #fileFrame = memoize(fileFrame);
  #depth = 0;
  #steps = 0;

  constructor(
    readonly project: Project,
    readonly dialect: Dialect,
  ) {}

  /** Evaluates a site's term with a new step budget. */
  start(term: Term, path: string): Values {
    this.#steps = 0;
    return this.evaluate(term, this.#fileFrame(path));
  }

  evaluate(term: Term, frame: Frame): Values {
    if (term.op === "unknown") return ANYTHING;
    if (term.op === "primitive") return A_PRIMITIVE;
    const known = frame.known.get(term);
    if (known) return known;
    if (this.#depth >= MAX_DEPTH || ++this.#steps > MAX_STEPS) return ANYTHING;
    // A recursive reference to the term adds no values.
    frame.known.set(term, []);
    this.#depth++;
    const values = this.compute(term, frame);
    this.#depth--;
    frame.known.set(term, values);
    return values;
  }

  /** The values published under a key. If several files publish it, none is certain. */
  published(key: string): Values {
    const values = this.allPublished(key);
    if (values.length === 0) return [MISSING_VALUE];
    return distinct(this.project.publishers(key).length > 1 ? uncertain(values, true) : values);
  }

  allPublished(key: string): Values {
    return this.project.publishers(key).flatMap((path) => {
      const term = this.project.facts(path)?.published.get(key);
      return term?.of.flatMap((each) => this.evaluate(each, this.#fileFrame(path))) ?? [];
    });
  }

  /** A submodule that its parent need not declare. */
  submodule({ shape, frame }: Owner, name: string): Values | undefined {
    const specifier = this.dialect.submodule?.(frame.path, name);
    if (specifier === undefined || shape !== this.project.facts(frame.path)?.root) return undefined;
    const found = this.#module(specifier, frame.path);
    return found.some(isKnown) ? found : undefined;
  }

  /** What a type parameter stands for here, if it was given. */
  boundType(variable: Term, frame: Frame | undefined): Lazy | undefined {
    return frame && (frame.types?.get(variable) ?? this.boundType(variable, frame.parent));
  }

  static {
    // Compiling it at the highest JIT tier costs more than it saves.
    noFTL(Evaluator.prototype.compute);
  }

  private compute(term: Exclude<Term, { op: "unknown" | "primitive" }>, frame: Frame): Values {
    const now = (part: Term): Values => this.evaluate(part, frame);
    const defer = (parts: readonly Term[]): Lazy[] => parts.map((part) => later(() => now(part)));
    switch (term.op) {
      case "external":
        return [{ kind: "external", name: term.name, externalDepth: 1 }];
      case "either":
        return term.of.length === 1 && term.of[0] ? now(term.of[0]) : distinct(term.of.flatMap(now));
      case "first":
        return this.#first(term.of, frame);
      case "orElse":
        return now(term.of).some(({ kind }) => kind === "missing") ? now(term.otherwise) : now(term.of);
      case "declared":
        return [{ kind: "named", path: frame.path, unit: term.unit }, ...unmarked(now(term.value))];
      case "module":
        return this.#module(term.specifier, frame.path);
      case "published":
        return this.published(term.key);
      case "member":
        return this.members.of(now(term.of), term.key);
      case "ownMember":
        return across(now(term.of), (value) => (isOwner(value) && this.members.find(value, term.key)) || []);
      case "extension": {
        const candidates = now(term.candidates);
        return candidates.some(isKnown) ? selectExtensions(this, now(term.of), candidates) : [];
      }
      case "call":
        return this.calls.invoke(now(term.callee), defer(term.values), defer(term.types));
      case "instance":
        return this.calls.instantiate(now(term.of), defer(term.types));
      case "container":
        return containerOf(term.kind, ...defer(term.items));
      case "element":
        return this.calls.element(now(term.of), term.index);
      case "iterated":
        return this.calls.iterate(now(term.of));
      case "awaited":
        return across(now(term.of), unwrapPromise);
      case "like":
        return uncertain(now(term.of), false);
      case "maybe":
        return possibleMarks(now(term.of));
      case "anyMember":
        return possibleMarks(this.members.withPrefix(now(term.of), term.prefix));
      case "except": {
        const excluded = now(term.type).flatMap((type) => (isOwner(type) ? type.shape : []));
        const isExcluded = (value: Value): boolean =>
          value.kind === "instance" && this.members.ancestors(value).some(({ shape }) => excluded.includes(shape));
        const rest = unmarked(now(term.of)).filter((value) => !isExcluded(value));
        return rest.length > 0 ? rest : now(term.of);
      }
      case "typed":
        return seenAs(now(term.type), unmarked(now(term.value)));
      case "parameter":
        return uncertain(this.calls.parameter(now(term.of), term.index, term.count), false);
      case "self":
        return this.#self(term.of, frame);
      case "super":
        return [{ kind: "instance", shape: term.of, frame, types: [], inherited: true }];
      case "variable": {
        const given = this.boundType(term, frame)?.();
        return given?.some(isKnown) ? given : now(term.bound);
      }
      case "alias":
        return [{ kind: "alias", term, frame }];
      case "function":
        return [{ kind: "function", term, frame, uncertain: false }];
      case "shape":
        return [{ kind: term.kind === "object" ? "instance" : "class", shape: term, frame, types: [] }];
    }
  }

  #first(terms: readonly Term[], frame: Frame): Values {
    let values: Values = [];
    for (const term of terms) {
      values = this.evaluate(term, frame);
      if (values.some(isKnown)) break;
    }
    return values;
  }

  #self(shape: Shape, frame: Frame): Values {
    for (let outer: Frame | undefined = frame; outer; outer = outer.parent) {
      if (outer.self?.shape === shape) return [outer.self.value];
    }
    if (!shape.extends) return [{ kind: "instance", shape, frame, types: [] }];
    const extended = this.calls.instantiate(this.evaluate(shape.extends, frame));
    // A block that extends a foreign type still has its own members.
    return extended.some(isOwner) ? extended : [{ kind: "instance", shape, frame, types: [] }];
  }

  #module(specifier: string, from: string): Values {
    const location = this.project.locate(this.dialect, specifier, from);
    if (location === "external") return [{ kind: "external", name: specifier, externalDepth: MODULE_DEPTH }];
    if (location === "undeclared") return [UNDECLARED_VALUE];
    if (location === "unknown") return ANYTHING;
    if ("prefix" in location) return [{ kind: "package", prefix: location.prefix }];
    const root = this.project.facts(location.path)?.root;
    return root ? this.evaluate(root, this.#fileFrame(location.path)) : ANYTHING;
  }
}

function seenAs(type: Values, values: Values): Values {
  const literals = values
    .filter(isLiteral)
    .map((value): Value => (value.kind === "function" && values.length === 1 ? { ...value, pinned: true } : value));
  return literals.length > 0 ? [...type.filter(isKnown), ...literals] : type;
}

function isLiteral(value: Value): boolean {
  if (value.kind === "function") return value.term.unit !== undefined;
  return value.kind === "instance" && value.shape.kind === "object" && !value.shape.abstract;
}

function possibleMarks(values: Values): Values {
  return values.flatMap((value): Value | [] => (value.kind === "named" ? { ...value, uncertain: true } : []));
}

/** Makes functions uncertain, and drops marks unless `keepMarks` is set. */
function uncertain(values: Values, keepMarks: boolean): Values {
  return (keepMarks ? values : unmarked(values)).map(
    (value): Value => (value.kind === "function" ? { ...value, uncertain: true } : value),
  );
}
