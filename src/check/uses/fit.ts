/** Whether a call, or an override, fits a signature. */

import type { Call, Parameter, Signature, SignatureRules } from "../../languages/signature.ts";
import { counted } from "../../support/words.ts";

export type Arguments = Omit<Call, "node">;

function positional({ parameters }: Signature): Parameter[] {
  return parameters.filter(({ passed, isRest }) => passed !== "keyword" && !isRest);
}

function hasRest({ parameters }: Signature, passed?: "keyword"): boolean {
  return parameters.some((each) => each.isRest && each.passed === passed);
}

/** A parameter with a default is still needed if a required one follows it. */
function countRequired(signature: Signature): number {
  return positional(signature).findLastIndex(({ isOptional }) => !isOptional) + 1;
}

/** Why a call fits none of the signatures, as the end of a sentence about the call. Undefined if it may fit one. */
export function findMismatch(call: Arguments, signatures: readonly Signature[]): string | undefined {
  const problems = signatures.map((signature) => {
    const bound = matchArguments(call, signature);
    if (signature.hasReceiver === false && call.receiver === "bound")
      return "calls it as a method, but it takes no self";
    if (!signature.hasReceiver || call.receiver === "bound") return bound;
    const isEmpty = call.positional === 0 && !call.spread;
    const passed = isEmpty
      ? "lacks self"
      : matchArguments({ ...call, positional: Math.max(call.positional - 1, 0) }, signature);
    return call.receiver === "passed" ? passed : passed && bound;
  });
  if (problems.includes(undefined)) return undefined;
  return problems.length > 1 ? `fits none of its ${problems.length} overloads` : problems[0];
}

function matchArguments(call: Arguments, signature: Signature): string | undefined {
  const { positional: count, keywords = [], spread, results } = call;
  const slots = positional(signature);
  const named = signature.parameters.filter(({ passed, isRest }) => passed && !isRest);
  if (spread === "rest" && !hasRest(signature)) return "spreads a slice, but there is no variadic parameter";
  if (count > slots.length && (spread === "rest" || !(hasRest(signature) || signature.ignoresSurplus))) {
    const noun = named.length > 0 ? "positional argument" : "argument";
    return `passes ${counted(count, noun)} where it takes ${slots.length}`;
  }
  const unknown = keywords.find((keyword) => !named.some(({ name }) => name === keyword));
  if (unknown && !hasRest(signature, "keyword")) return `passes the unknown keyword ${unknown}`;
  const twice = slots.slice(0, count).find(({ name, passed }) => passed && keywords.includes(name));
  if (twice) return `passes ${twice.name} both by position and by keyword`;

  const maySpread = spread === "any" || spread === "one";
  const unfilled = [...(maySpread ? [] : slots.slice(count)), ...named.filter(({ passed }) => passed === "keyword")];
  const lacking = unfilled.filter(
    ({ name, passed, isOptional }) => !isOptional && !(passed && (call.spreadsKeywords || keywords.includes(name))),
  );
  if (lacking.length > 0)
    return `lacks ${lacking.length > 1 ? "arguments" : "an argument"} for ${lacking.map(({ name }) => name).join(", ")}`;
  if (results === undefined || signature.results === undefined || results === signature.results) return undefined;
  return `takes ${counted(results, "result")} where it returns ${signature.results}`;
}

/** Where any number of arguments is allowed, an old call still breaks if one of them now goes to another parameter. */
export function findShift({ positional: count }: Arguments, before: Signature, after: Signature): string | undefined {
  const [was, is] = [before, after].map((signature) => positional(signature).map(({ name }) => name));
  if (!was || !is || was.length === is.length) return undefined;
  const moved = was.slice(0, count).find((name, index) => is.includes(name) && is[index] !== name);
  return (
    moved && `passes ${moved} as argument ${was.indexOf(moved) + 1}, which is now argument ${is.indexOf(moved) + 1}`
  );
}

/** Whether every call that fits `before` also fits `after`. */
export function acceptsAllCalls(before: Signature, after: Signature): boolean {
  const keepsPositions = before.parameters.every((old, index) => {
    const now =
      old.passed === "keyword" ? after.parameters.find(({ name }) => name === old.name) : after.parameters[index];
    return (
      now?.name === old.name &&
      now.passed === old.passed &&
      !now.isRest === !old.isRest &&
      (now.isOptional || !old.isOptional)
    );
  });
  const added = after.parameters.filter(({ name }) => !before.parameters.some((old) => old.name === name));
  return (
    keepsPositions &&
    added.every(({ isOptional, isRest }) => isOptional || isRest) &&
    before.hasReceiver === after.hasReceiver &&
    before.results === after.results &&
    Bun.deepEquals(before.conditions, after.conditions) &&
    (after.ignoresSurplus === true || !before.ignoresSurplus)
  );
}

export function canOverride(own: Signature, contract: Signature, rule: SignatureRules["overriding"]): boolean {
  const demanded = positional(contract).length;
  if (rule === "fewer") return hasRest(contract) || countRequired(own) <= demanded;
  if (rule === "exact") {
    const isSameKind = own.hasReceiver === contract.hasReceiver && own.results === contract.results;
    return isSameKind && own.parameters.length === contract.parameters.length;
  }
  if (hasRest(contract)) return true;
  const keywords = contract.parameters.filter(({ passed, isRest }) => passed === "keyword" && !isRest);
  const longest = {
    positional: demanded,
    keywords: keywords.map(({ name }) => name),
    spreadsKeywords: hasRest(contract, "keyword"),
  };
  // A leading underscore marks a parameter that is unused, or not meant to be named.
  const isRenamed = positional(contract).some(({ name, passed }, index) => {
    const other = positional(own)[index]?.name ?? name;
    return passed && other !== name && !other.startsWith("_") && !name.startsWith("_");
  });
  return !matchArguments(longest, own) && !isRenamed;
}
