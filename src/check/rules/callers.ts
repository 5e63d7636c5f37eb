import { unique } from "../../support/collections.ts";
import { counted } from "../../support/words.ts";
import type { Assessment } from "../assess.ts";
import { identityOf, type RaisedFinding, raiseFinding } from "./finding.ts";

const USES_NAMED = 3;

/** One finding for a unit, and one for each name that a file's other changes concern. */
export function findStrandedCallers({ subject, stranded }: Assessment): RaisedFinding[] {
  return [...Map.groupBy(stranded, ({ name }) => name)].map(([name, breakages]) => {
    const uses = breakages.flatMap((each) => each.uses);
    const causes = unique(breakages.map(({ cause }) => cause)).join(" and ");
    const named = uses
      .slice(0, USES_NAMED)
      .map(({ file, line, problem, code }) => `${file}:${line} ${problem} (${code})`);
    const others = uses.length > USES_NAMED ? [`and ${counted(uses.length - USES_NAMED, "more use")}`] : [];
    const text = `${causes}, but ${[...named, ...others].join("; ")}`;
    const identity = [identityOf(subject.previous ?? subject), ...(name === undefined ? [] : [name])];
    const place = { ...subject, line: breakages[0]?.line ?? subject.line };
    return raiseFinding("callers", identity, place, { text, commit: null, related: uses });
  });
}
