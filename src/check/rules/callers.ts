import { unique } from "../../support/collections.ts";
import { listSome } from "../../support/warning.ts";
import { counted } from "../../support/words.ts";
import type { Assessment } from "../assess.ts";
import { describeChange, identityOf, type RaisedFinding, raiseFinding } from "./finding.ts";

const CALLERS_NAMED = 3;

export function findStrandedCallers({ subject, stranded }: Assessment): RaisedFinding[] {
  if (stranded.length === 0) return [];
  const names = unique(stranded.map(({ id }) => id));
  const listed = listSome(names, CALLERS_NAMED);
  const text = `${describeChange(subject)}, but the diff leaves ${counted(names.length, "caller")} untouched: ${listed}`;
  const related = stranded.map(({ file, anchor, line }) => ({ file, anchor, line }));
  return [raiseFinding("callers", [identityOf(subject.previous ?? subject)], subject, { text, commit: null, related })];
}
