import { uniqueBy } from "../../support/collections.ts";
import { dayOf, shortCommit } from "../../support/words.ts";
import type { Assessment } from "../assess.ts";
import { identityOf, type RaisedFinding, raiseFinding } from "./finding.ts";

/** A fix is worth knowing of, but only a revert, or bringing back what was fixed, is a warning. */
export function findRepeatedMistakes({ subject, prior }: Assessment): RaisedFinding[] {
  const warnings = prior.filter(
    ({ kind, repeated }) => repeated || (kind === "revert" && subject.change !== "removed"),
  );
  return uniqueBy(warnings, ({ commit }) => commit.id).map(({ kind, commit, repeated }) => {
    const when = `${shortCommit(commit.id)} (${dayOf(commit.timestamp)})`;
    const what = repeated
      ? `goes back to the code that ${when} ${kind === "revert" ? "reverted" : "fixed"}`
      : `was reverted before, in ${when}`;
    const text = `${subject.anchor} ${what}: ${commit.subject}`;
    return raiseFinding("prior", [identityOf(subject), commit.id], subject, { text, commit: commit.id, related: [] });
  });
}
