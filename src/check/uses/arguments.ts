/** Judges each call of a unit that has a new signature. */

import type { GraphUnit } from "../../graph/graph.ts";
import type { Resolution } from "../../graph/resolve/resolve.ts";
import type { Call, Signature } from "../../languages/signature.ts";
import { isDefined, unique } from "../../support/collections.ts";
import type { SyntaxNode } from "../../syntax/tree.ts";
import { type Change, isConstructorName, type NewSignature } from "./changes.ts";
import { type Arguments, acceptsAllCalls, findMismatch, findShift } from "./fit.ts";
import type { ParsedFile } from "./reader.ts";
import { type BrokenUse, FIXTURE, indexSites, type NewSide, siteName } from "./sites.ts";

interface Callee {
  readonly change: NewSignature;
  /** All the units of its file that have its name. */
  readonly units: readonly GraphUnit[];
  /** The signatures of other units that a call may mean instead. */
  readonly rivals: readonly Signature[];
}

const MAX_RIVALS = 8;

export async function* judgeArguments(
  side: NewSide,
  changes: readonly NewSignature[],
): AsyncGenerator<[Change, BrokenUse]> {
  const { graph, readers } = side;
  const byFile = new Map<string, Callee[]>();
  for (const change of changes) {
    const { file, unit } = change.subject.latest;
    const units = graph.fileUnits(file.path).filter(({ name }) => name === unit.name);
    const isByName = (await readers.after.file(file.path))?.rules.isByName;
    const rivals = isByName ? await listRivals(side, file.path, unit.name) : [];
    if (!rivals) continue;
    const callers = units
      .flatMap((each) => graph.usesOf(each))
      .filter(({ kind }) => kind === findSiteKind(change) || kind === "possible");
    const canBreakOldCalls = !onlyWidens(change);
    for (const path of unique(callers.map(({ from }) => from.file))) {
      if (!FIXTURE.test(path) && (canBreakOldCalls || side.changed(path)))
        byFile.getOrInsert(path, []).push({ change, units, rivals });
    }
  }
  for (const [path, callees] of byFile) {
    const file = await readers.after.parse(path);
    if (!file) continue;
    for (const callee of callees) {
      const resolutions = await graph.resolveUses(path, callee.units);
      for (const [token, call] of findCalls(file, resolutions, callee)) {
        if (callee.rivals.length > 0 && !findMismatch(call, callee.rivals)) continue;
        const problem = judgeCall(side, file, token, call, callee.change);
        if (problem && !file.rules.isTolerated?.(token))
          yield [callee.change, side.describeUse(file, token.start, problem)];
      }
    }
  }
}

/** By name alone, a call may mean any namesake, or take its defaults from a prototype. Undefined if one cannot be read. */
async function listRivals({ graph, readers }: NewSide, path: string, name: string): Promise<Signature[] | undefined> {
  // A construction names its class, so only a constructor of a class of that name is a rival.
  const tail = (whole: string): string =>
    whole
      .split("::")
      .slice(isConstructorName(name) ? -2 : -1)
      .join();
  const namesakes = graph.unitsNamed((each) => tail(each) === tail(name), tail(name));
  const others = namesakes.filter((each) => each.file !== path || each.name !== name);
  if (others.length > MAX_RIVALS) return undefined;
  const lists = await Promise.all(
    others.map(
      async ({ file, nameLine }) =>
        (await readers.after.declarations(file)).units.find(({ line }) => line === nameLine)?.signatures,
    ),
  );
  return lists.every(isDefined) ? lists.flat() : undefined;
}

function findSiteKind({ after }: NewSignature): "call" | "reference" {
  return after[0]?.[0]?.isLiteral ? "reference" : "call";
}

function onlyWidens({ before, after }: NewSignature): boolean {
  const widens = (list: readonly Signature[], index: number): boolean =>
    before[index]?.every((old) => list.some((now) => acceptsAllCalls(old, now))) ?? false;
  return after.every(widens);
}

/** The calls that can mean nothing but the callee. */
function* findCalls(
  file: ParsedFile,
  resolutions: readonly Resolution[],
  { change, units }: Callee,
): Generator<[SyntaxNode, Call]> {
  const [first] = units;
  if (!first) return;
  const kind = findSiteKind(change);
  const isOwn = ({ path, unit }: Resolution["targets"][number]): boolean =>
    path === first.file && units.some(({ index }) => index === unit);
  const isCall = ({ site, targets }: Resolution): boolean => {
    const own = targets.filter(isOwn);
    // A construction calls both a class and its constructor. Overloads that all fail to fit are each only possible.
    const isAlone = own.length === targets.length || targets.length - own.length === 1;
    return site.kind === kind && isAlone && (own.some(({ certain }) => certain) || own.length > 1);
  };
  const sitesAt = indexSites(resolutions);
  for (const name of unique(resolutions.filter(isCall).map(({ site }) => siteName(site)))) {
    const tokens = /^(?:super|this)$/.test(name) ? file.nodes.filter(({ type }) => type === name) : file.tokens(name);
    for (const token of tokens) {
      const call = file.rules.call(token, first.name);
      if (!call) continue;
      const sites = sitesAt(file.lineOf(token.start), name).filter(({ site }) => site.kind === kind);
      const written = file.text.slice(call.node.start, token.end);
      const exact = sites.filter(({ site }) => site.text === written);
      const candidates = exact.length > 0 ? exact : sites;
      if (candidates.length > 0 && candidates.every(isCall)) yield [token, call];
    }
  }
}

function judgeCall(
  side: NewSide,
  file: ParsedFile,
  token: SyntaxNode,
  written: Call,
  change: NewSignature,
): string | undefined {
  const { start, end } = written.node;
  const text = file.text.slice(Math.min(start, token.start), end);
  const old = side.changed(file.path);
  const isOld = !old || (old.before?.text.includes(text) ?? false);
  const [was, is] = [change.before[0] ?? [], change.after[0] ?? []];
  // If the call was right before, the old signature shows how many values its only argument stands for.
  const [only] = was;
  const count =
    written.spread === "one" && isOld && only && !only.parameters.some(({ isRest }) => isRest)
      ? only.parameters.length
      : undefined;
  const call: Arguments = count === undefined ? written : { ...written, spread: undefined, positional: count };
  const isLoose = file.rules.mayPassMore?.(token, change.subject.latest.unit.name) ?? false;
  const conditions = file.rules.conditions?.(token) ?? [];
  const isBeside = file.path === change.subject.latest.file.path;
  const judge = (lists: NewSignature["after"]): string | undefined =>
    lists
      .flatMap((list) => splitByCondition(list, conditions, isBeside))
      .map((list) => findMismatch(call, isLoose ? list.map((each) => ({ ...each, ignoresSurplus: true })) : list))
      .find(Boolean);
  // By name alone, a new call may mean a library's overload.
  if (isOld ? judge(change.before) : file.rules.isByName) return undefined;
  const mayShift = isOld && only && is[0] && was.length === 1 && is.length === 1 && (isLoose || is[0].ignoresSurplus);
  return (
    judge(change.after) ??
    (mayShift && is[0] && isOnOldLine(side, file, token) ? findShift(call, only, is[0]) : undefined)
  );
}

/** A call that is always compiled must fit each conditional definition in its file, and any other the one compiled with it. */
function splitByCondition(
  list: readonly Signature[],
  held: readonly string[],
  isBeside: boolean,
): (readonly Signature[])[] {
  const conditional = list.filter(({ conditions }) => conditions?.length);
  if (isBeside && held.length === 0 && conditional.length === list.length) return list.map((each) => [each]);
  const implied = conditional.filter(({ conditions }) => conditions?.every((each) => held.includes(each)));
  return [implied.length > 0 ? implied : list];
}

function isOnOldLine(side: NewSide, file: ParsedFile, token: SyntaxNode): boolean {
  return side.diff.lineBefore(file.path, file.lineOf(token.start)) > 0;
}
