import { isKnown, isOwner, unmarked, type Value, type Values } from "../../syntax/facts/values.ts";
import type { Evaluator } from "./evaluator.ts";

/** The extension functions that surely apply to one of the receivers, each with the mark that names it. */
export function selectExtensions(evaluator: Evaluator, receivers: Values, candidates: Values): Values {
  return candidates.flatMap((candidate): Values => {
    if (candidate.kind !== "function" || !candidate.term.receiver) return [];
    const { term, frame } = candidate;
    const wanted = unmarked(evaluator.evaluate(candidate.term.receiver, frame));
    const applies = unmarked(receivers).some((actual) => wanted.some((type) => isOfType(evaluator, actual, type)));
    if (!applies) return [];
    // Namesakes in other files made it uncertain, but the receiver has chosen among them.
    const chosen = { ...candidate, uncertain: false };
    return term.unit === undefined ? [chosen] : [{ kind: "named", path: frame.path, unit: term.unit }, chosen];
  });
}

function isOfType(evaluator: Evaluator, actual: Value, type: Value): boolean {
  // A type parameter without a bound takes anything.
  if (type.kind === "unknown") return isKnown(actual);
  if (isOwner(actual)) {
    const { members } = evaluator;
    return isOwner(type)
      ? members.ancestors(actual).some(({ shape }) => shape === type.shape)
      : members.foreignBases(actual).some((base) => isOfType(evaluator, base, type));
  }
  if (actual.kind === "external") return type.kind === "external" && type.name === actual.name;
  return actual.kind === "container" && type.kind === "container" && type.of === actual.of;
}
