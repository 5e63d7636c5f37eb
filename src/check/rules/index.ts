import type { Finding, FindingKind } from "../../commands/check/result.ts";
import type { Claim } from "../../notes/corrections.ts";
import type { Standing } from "../../pipeline/knowledge.ts";
import type { Scored } from "../../pipeline/score/index.ts";
import { unique, uniqueBy } from "../../support/collections.ts";
import { contentId } from "../../support/json.ts";
import { counted, dayOf, shortCommit } from "../../support/words.ts";
import type { Assessment } from "../assess.ts";
import type { Diff, Named } from "../diff.ts";
import type { DiffNotes } from "../notes.ts";

type Raised = Omit<Finding, "acknowledged">;

const ID_LENGTH = 8;
const CALLERS_NAMED = 3;

const HAPPENED = {
  removed: "is removed",
  renamed: "is renamed",
  signature: "has a new signature",
  modified: "is changed",
  added: "is added",
};

/** What one change puts at risk, the most dangerous first. */
export function findingsOf(assessment: Assessment, diff: Diff, notes: DiffNotes): Raised[] {
  return [
    ...strandedCallers(assessment),
    ...untouchedDependents(assessment, diff),
    ...constraints(assessment, notes),
    ...repeats(assessment),
  ];
}

export function isInForce({ status }: Scored): boolean {
  return status !== "reverted" && status !== "gone";
}

/** Each with the notes in force that state it, newest first. */
export function constraintsOf(standings: readonly Standing[]): { claim: Claim; notes: [Scored, ...Scored[]] }[] {
  return standings.flatMap((standing) => {
    const stated = standing.notes
      .filter(isInForce)
      .flatMap((note) => note.reading.constraints.map((claim) => ({ claim, note })));
    return [...Map.groupBy(stated, ({ claim }) => claim.text.trim()).values()].flatMap(([newest, ...older]) =>
      newest ? [{ claim: newest.claim, notes: [newest.note, ...older.map(({ note }) => note)] }] : [],
    );
  });
}

function strandedCallers({ subject, stranded }: Assessment): Raised[] {
  if (stranded.length === 0) return [];
  const names = unique(stranded.map(({ id }) => id));
  const listed = names.slice(0, CALLERS_NAMED).join(", ") + (names.length > CALLERS_NAMED ? ", …" : "");
  const text = `${happeningTo(subject)}, but the diff leaves ${counted(names.length, "caller")} untouched: ${listed}`;
  const related = stranded.map(({ file, anchor, line }) => ({ file, anchor, line }));
  return [raised("callers", [identityOf(subject.previous ?? subject)], subject, { text, commit: null, related })];
}

function untouchedDependents({ subject, dependents }: Assessment, diff: Diff): Raised[] {
  const assumptions = dependents.flatMap(({ newest, earlier }) => [newest, ...earlier]);
  return assumptions
    .filter(({ by }) => isInForce(by) && !diff.touchesPlace("after", by.place))
    .map(({ by: { place, commit, status }, claim }) => {
      const { file, anchor, lines } = place;
      const dependent = anchor ? `${anchor} in ${file}` : file;
      return raised("dependents", [identityOf(place), claim.id], subject, {
        text: `${happeningTo(subject)}, but ${dependent} depends on it and is untouched: "${claim.text}"`,
        quote: claim.text,
        commit,
        status,
        related: [{ file, anchor, line: lines?.start ?? null }],
      });
    });
}

function constraints({ subject, standings }: Assessment, diffNotes: DiffNotes): Raised[] {
  return constraintsOf(standings)
    .filter(({ notes }) => !notes.every((note) => diffNotes.describesOutcome(note)))
    .map(({ claim, notes: [{ place, commit, status }] }) => {
      const isOwn =
        subject.anchor === "" ? place.level !== "directory" : place.anchor === (subject.previous ?? subject).anchor;
      const holder = isOwn ? "it" : place.anchor || (place.level === "directory" ? `${place.file}/` : place.file);
      const text = `${happeningTo(subject)}, and ${holder} has a constraint: "${claim.text}"`;
      return raised("constraints", [identityOf(place), claim.id], subject, {
        text,
        quote: claim.text,
        commit,
        status,
        related: [],
      });
    });
}

/** A fix is worth knowing of, but only a revert, or bringing back what was fixed, is a warning. */
function repeats({ subject, prior }: Assessment): Raised[] {
  const warnings = prior.filter(
    ({ kind, repeated }) => repeated || (kind === "revert" && subject.change !== "removed"),
  );
  return uniqueBy(warnings, ({ commit }) => commit.id).map(({ kind, commit, repeated }) => {
    const when = `${shortCommit(commit.id)} (${dayOf(commit.timestamp)})`;
    const what = repeated
      ? `goes back to the code that ${when} ${kind === "revert" ? "reverted" : "fixed"}`
      : `was reverted before, in ${when}`;
    const text = `${subject.anchor} ${what}: ${commit.subject}`;
    return raised("prior", [identityOf(subject), commit.id], subject, { text, commit: commit.id, related: [] });
  });
}

function happeningTo({ file, anchor, change, previous }: Assessment["subject"]): string {
  if (change !== "renamed" || !previous) return `${anchor || file} ${HAPPENED[change]}`;
  if (previous.anchor === anchor) return `${anchor} is moved from ${previous.file}`;
  return `${previous.anchor} ${HAPPENED.renamed} to ${anchor}`;
}

/** Without the line that tells namesakes apart, which any edit above would change. */
function identityOf({ file, anchor }: Named): string {
  return `${file}::${anchor.replace(/@\d+$/, "")}`;
}

function raised(
  kind: FindingKind,
  identity: readonly string[],
  { file, anchor, line }: Assessment["subject"],
  details: Pick<Finding, "text" | "quote" | "commit" | "status" | "related">,
): Raised {
  return { id: contentId([kind, ...identity], ID_LENGTH), kind, file, anchor, line, ...details };
}
