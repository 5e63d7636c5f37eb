import { memoize } from "../../support/lazy.ts";
import { external, member, type Term, UNKNOWN } from "./terms.ts";

/**
 * Simplifies terms as far as is possible without other files, and skips the links left by name lookup. The arguments
 * of a call with an unknown result need not be stored.
 */
export function simplifier(isOpaque: (externalName: string) => boolean): (term: Term) => Term {
  const done = new Map<Term, Term>();
  const externalNamed = memoize(external);
  const ofUnknown = memoize((key: string) => member(UNKNOWN, key));
  const isUnknown = (term: Term): boolean => term === UNKNOWN || (term.op === "member" && term.of === UNKNOWN);

  const step = (term: Term): Term => {
    switch (term.op) {
      case "either":
        return term.of.length === 1 && term.of[0] ? simplify(term.of[0]) : term;
      case "external":
        return externalNamed(term.name);
      case "member": {
        const of = simplify(term.of);
        return isUnknown(of) ? ofUnknown(term.key) : Object.assign(term, { of });
      }
      case "awaited":
      case "iterated":
      case "element":
      case "like": {
        const of = simplify(term.of);
        return isUnknown(of) ? UNKNOWN : Object.assign(term, { of });
      }
      case "call": {
        const callee = simplify(term.callee);
        const isLost = isUnknown(callee) || (callee.op === "external" && isOpaque(callee.name));
        return isLost ? UNKNOWN : Object.assign(term, { callee });
      }
      default:
        return term;
    }
  };

  const simplify = (term: Term): Term => {
    const known = done.get(term);
    if (known) return known;
    // A term that leads back to itself stays as it is.
    done.set(term, term);
    const simpler = step(term);
    done.set(term, simpler);
    return simpler;
  };
  return simplify;
}
