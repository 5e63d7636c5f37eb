import type { Assessment } from "../assess.ts";
import type { Diff } from "../diff.ts";
import { describeChange, identityOf, isInForce, type RaisedFinding, raiseFinding } from "./finding.ts";

export function findUntouchedDependents({ subject, dependents }: Assessment, diff: Diff): RaisedFinding[] {
  const assumptions = dependents.flatMap(({ newest, earlier }) => [newest, ...earlier]);
  return assumptions
    .filter(({ by }) => isInForce(by) && !diff.touchesPlace("after", by.place))
    .map(({ by: { place, commit, status }, claim }) => {
      const { file, anchor, lines } = place;
      const dependent = anchor ? `${anchor} in ${file}` : file;
      return raiseFinding("dependents", [identityOf(place), claim.id], subject, {
        text: `${describeChange(subject)}, but ${dependent} depends on it and is untouched: "${claim.text}"`,
        quote: claim.text,
        commit,
        status,
        related: [{ file, anchor, line: lines?.start ?? null }],
      });
    });
}
