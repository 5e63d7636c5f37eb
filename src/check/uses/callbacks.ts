/** Judges each place that passes a function as a value, by the function type that is declared for that place. */

import type { GraphUnit } from "../../graph/graph.ts";
import type { Signature } from "../../languages/signature.ts";
import { unique } from "../../support/collections.ts";
import { counted } from "../../support/words.ts";
import { bareName } from "../../syntax/anchors.ts";
import type { SyntaxNode } from "../../syntax/tree.ts";
import type { Change, NewSignature } from "./changes.ts";
import { canOverride } from "./fit.ts";
import type { ParsedFile } from "./reader.ts";
import { type BrokenUse, FIXTURE, indexSites, type NewSide, siteName } from "./sites.ts";

/** The declaration of a parameter or field, and the aliases through which its type is followed. */
const MAX_STEPS = 4;

export async function* judgeCallbacks(
  side: NewSide,
  changes: readonly NewSignature[],
): AsyncGenerator<[Change, BrokenUse]> {
  const { graph, readers } = side;
  for (const change of changes) {
    const { file: declaring, unit: declared } = change.subject.latest;
    const unit = graph.unit(declaring.path, declared);
    const [was, is] = [change.before, change.after].map(([forms]) => (forms?.length === 1 ? forms[0] : undefined));
    if (!unit || !is) continue;
    const references = graph.usesOf(unit).filter(({ kind, from }) => kind === "reference" && !FIXTURE.test(from.file));
    for (const path of unique(references.map(({ from }) => from.file))) {
      const file = (await readers.after.file(path))?.rules.destination && (await readers.after.parse(path));
      if (!file) continue;
      for (const token of file.tokens(bareName(unit.name))) {
        const destination = file.rules.destination?.(token, unit.name);
        if (!destination || (await resolve(side, file, token))?.id !== unit.id) continue;
        const expected = await findFunctionType(side, file, destination.name, destination.argument);
        if (!expected || file.rules.isTolerated?.(token)) continue;
        const fits = (own: Signature): boolean =>
          canOverride({ ...own, hasReceiver: undefined }, expected, file.rules.overriding);
        const isOld = side.diff.lineBefore(path, file.lineOf(token.start)) > 0;
        if (fits(is) || (isOld && was && !fits(was))) continue;
        yield [change, side.describeUse(file, token.start, `passes it as a function of ${describeType(expected)}`)];
      }
    }
  }
}

function describeType({ parameters, results }: Signature): string {
  return counted(parameters.length, "parameter") + (results === undefined ? "" : ` and ${counted(results, "result")}`);
}

/** The one unit that a token certainly means. */
async function resolve({ graph }: NewSide, file: ParsedFile, token: SyntaxNode): Promise<GraphUnit | undefined> {
  const line = file.lineOf(token.start);
  const sites = indexSites(
    await graph.resolveSites(file.path, (site) => site.line === line && siteName(site) === token.text),
  )(line, token.text);
  const meant = sites.map(({ targets: [only, other] }) =>
    only?.certain && !other ? graph.unitAt(only.path, only.unit) : undefined,
  );
  return meant.every((unit) => unit?.id === meant[0]?.id) ? meant[0] : undefined;
}

/** The function type of the field or type that `name` means, or of one parameter of the function that it means. */
async function findFunctionType(
  side: NewSide,
  file: ParsedFile,
  name: SyntaxNode,
  argument: number | undefined,
  steps = MAX_STEPS,
): Promise<Signature | undefined> {
  const unit = await resolve(side, file, name);
  const declaring = unit && (await side.readers.after.parse(unit.file));
  if (!unit || !declaring) return undefined;
  const { units } = await side.readers.after.declarations(unit.file);
  const [only, namesake] = units.filter((each) => each.name === unit.name);
  if (namesake || only?.signatures?.[1]) return undefined;
  const token = declaring.tokens(bareName(unit.name)).find(({ start }) => declaring.lineOf(start) === unit.nameLine);
  const type = token && declaring.rules.functionType?.(token, argument);
  if (!type || "parameters" in type) return type;
  return steps > 1 ? findFunctionType(side, declaring, type, undefined, steps - 1) : undefined;
}
