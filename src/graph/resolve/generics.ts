import { itemsOf } from "../../syntax/facts/library.ts";
import type { Term } from "../../syntax/facts/terms.ts";
import { ANYTHING, across, isOwner, type Lazy, later, type Values } from "../../syntax/facts/values.ts";

const MAX_DEPTH = 6;

/** The type parameter that a term names, if that is all it does. */
function asVariable(term: Term | undefined, depth = 0): Term | undefined {
  if (!term || depth > MAX_DEPTH) return undefined;
  switch (term.op) {
    case "variable":
      return term;
    case "instance":
      return asVariable(term.of, depth + 1);
    case "declared":
      return asVariable(term.value, depth + 1);
    case "alias":
      return term.type.op === "variable" ? term.type : undefined;
    case "either":
      return term.of.length === 1 ? asVariable(term.of[0], depth + 1) : undefined;
    default:
      return undefined;
  }
}

/** Pairs type parameters with the types that were written for them. */
export function bindTypes(variables: readonly Term[], types: readonly Lazy[]): Map<Term, Lazy> {
  const bound = new Map<Term, Lazy>();
  types.forEach((type, index) => {
    const variable = asVariable(variables[index]);
    if (variable) bound.set(variable, type);
  });
  return bound;
}

/** Binds the type parameters within a declared type to the matching parts of an argument. */
export function inferTypes(
  declared: Term,
  actual: Lazy,
  bound: Map<Term, Lazy>,
  invoke: (values: Values) => Values,
): void {
  const infer = (term: Term, values: Lazy, depth: number): void => {
    const variable = asVariable(term);
    if (variable && !bound.has(variable)) bound.set(variable, values);
    if (variable || depth > MAX_DEPTH) return;
    if (term.op === "either") for (const each of term.of) infer(each, values, depth + 1);
    if (term.op === "function") {
      const returned = later(() => invoke(values()));
      infer(term.returns, returned, depth + 1);
    }
    const parts = term.op === "instance" ? term.types : term.op === "container" ? term.items : [];
    for (const [index, part] of parts.entries()) infer(part, typeArgument(values, index), depth + 1);
  };
  infer(declared, actual, 0);
}

function typeArgument(values: Lazy, index: number): Lazy {
  return later(() =>
    across(values(), (value) => {
      // As in `type[T]`.
      if (value.kind === "class") return [{ ...value, kind: "instance" }];
      if (value.kind === "container") return value.items[index]?.() ?? itemsOf(value);
      return (isOwner(value) && value.types[index]?.()) || ANYTHING;
    }),
  );
}
