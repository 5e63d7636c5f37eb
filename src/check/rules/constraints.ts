import type { Claim } from "../../notes/corrections.ts";
import type { ScoredNote } from "../../pipeline/score/index.ts";
import type { ActiveNotes } from "../../pipeline/score/rank.ts";
import type { Assessment } from "../assess.ts";
import type { DiffNotes } from "../notes.ts";
import { describeChange, identityOf, isInForce, type RaisedFinding, raiseFinding } from "./finding.ts";

/** Each constraint, with the notes in force that state it, newest first. */
export function groupConstraints(
  active: readonly ActiveNotes[],
): { claim: Claim; notes: [ScoredNote, ...ScoredNote[]] }[] {
  return active.flatMap((group) => {
    const stated = group.notes
      .filter(isInForce)
      .flatMap((note) => note.reading.constraints.map((claim) => ({ claim, note })));
    return [...Map.groupBy(stated, ({ claim }) => claim.text.trim()).values()].flatMap(([newest, ...older]) =>
      newest ? [{ claim: newest.claim, notes: [newest.note, ...older.map(({ note }) => note)] }] : [],
    );
  });
}

/** The constraints on the changed code, unless they came with the diff itself. */
export function findConstraints({ subject, active }: Assessment, diffNotes: DiffNotes): RaisedFinding[] {
  return groupConstraints(active)
    .filter(({ notes }) => !notes.every((note) => diffNotes.describesOutcome(note)))
    .map(({ claim, notes: [{ place, commit, status }] }) => {
      const isOwn =
        subject.anchor === "" ? place.level !== "directory" : place.anchor === (subject.previous ?? subject).anchor;
      const holder = isOwn ? "it" : place.anchor || (place.level === "directory" ? `${place.file}/` : place.file);
      const text = `${describeChange(subject)}, and ${holder} has a constraint: "${claim.text}"`;
      return raiseFinding("constraints", [identityOf(place), claim.id], subject, {
        text,
        quote: claim.text,
        commit,
        status,
        related: [],
      });
    });
}
