/** What `--verbose` adds. */

import { isTest } from "../../languages/patterns.ts";
import { ownerName } from "../../lineage/units/changes.ts";
import * as ui from "../../pipeline/render/document.ts";
import { uniqueBy } from "../../support/collections.ts";
import { counted, dayOf } from "../../support/words.ts";
import { commitLabel } from "../results/commits.ts";
import { constraintFields, placeLabel } from "../results/notes.ts";
import { listNames, listView } from "./lists.ts";
import type { CheckResult, Finding, UnitResult } from "./result.ts";

const PRIORS_SHOWN = 3;

/** `limit` is the length of each list. */
export function unitsView({ units, findings, notes_added = [] }: CheckResult, limit: number): ui.Block[] {
  const deduplicated = withoutRepeats(units, findings);
  const detailed = deduplicated.filter(hasDetails);
  const plain = keepOutermost(deduplicated.filter((unit) => !hasDetails(unit)));
  return ui.blocks(
    units.length > 0 && ui.heading("Changed units"),
    detailed.slice(0, limit).map(unitView),
    listView([...detailed.slice(limit), ...plain], limit, "unit", (unit) => [
      ui.dim(unit.change),
      placeLabel(unit.file, unit.anchor),
    ]),
    notes_added.length > 0 && ui.heading("Notes added"),
    listView(notes_added, limit, "note", ({ file, anchor, intent }) => [placeLabel(file, anchor), intent]),
  );
}

function hasDetails(unit: UnitResult): boolean {
  const { constraints, risk_notes, rejected, dependents, callers, possible_callers, prior } = unit;
  if ([constraints, risk_notes, rejected, dependents].some(({ length }) => length > 0)) return true;
  const hasUntouched = [...callers, ...possible_callers].some((caller) => !caller.touched && !isTest(caller));
  return !isTest(unit) && (hasUntouched || prior.length > 0 || (unit.signature ?? unit.previous) !== undefined);
}

/** Drops the members of a class that is added or removed as a whole. */
function keepOutermost(units: readonly UnitResult[]): UnitResult[] {
  const keys = new Set(units.map(({ change, file, anchor }) => `${change} ${file} ${anchor}`));
  return units.filter(
    ({ change, file, anchor }) => change === "modified" || !keys.has(`${change} ${file} ${ownerName(anchor)}`),
  );
}

/** Drops the texts that a finding or an earlier unit already shows. */
function withoutRepeats(units: readonly UnitResult[], findings: readonly Finding[]): UnitResult[] {
  const shown = new Set(findings.map(({ quote }) => quote));
  const isNew = (text: string): boolean => shown.size < shown.add(text).size;
  const warned = new Set(findings.filter(({ kind }) => kind === "prior").map(({ anchor, commit }) => anchor + commit));
  return units.map((unit) => ({
    ...unit,
    constraints: unit.constraints.filter(isNew),
    risk_notes: unit.risk_notes.filter(isNew),
    rejected: unit.rejected.filter(isNew),
    dependents: unit.dependents.filter(({ nature }) => isNew(nature)),
    prior: unit.prior.filter(({ commit }) => !warned.has(unit.anchor + commit)),
  }));
}

function unitView(unit: UnitResult): ui.Block {
  const callersField = (label: string, callers: UnitResult["callers"]): ui.Block | false => {
    const names = uniqueBy(
      callers.filter((caller) => !isTest(caller)),
      ({ id }) => id,
    ).map(({ anchor, file }) => (anchor.startsWith("<") ? file : anchor));
    return names.length > 0 && ui.field(label, listNames(names));
  };
  const { prior } = unit;
  return ui.item(
    placeLabel(unit.file, unit.anchor),
    ui.joined(", ", unit.change, unit.exported && "exported"),
    unit.previous && ui.field("Was", placeLabel(unit.previous.file, unit.previous.anchor)),
    unit.signature && [
      ui.field("Before", ui.code(unit.signature.before)),
      ui.field("After", ui.code(unit.signature.after)),
    ],
    constraintFields(unit.constraints),
    unit.risk_notes.map((text) => ui.field(ui.warn("Risk"), text)),
    unit.rejected.map((text) => ui.field("Rejected", text)),
    unit.dependents.map(({ file, anchor, nature, touched, status }) =>
      ui.field("Dependent", placeLabel(file, anchor), `: ${nature}`, ui.dim(` (${touched ? "touched" : status})`)),
    ),
    callersField("Used by", unit.callers),
    callersField("Maybe by", unit.possible_callers),
    prior
      .slice(0, PRIORS_SHOWN)
      .map(({ kind, commit, timestamp, subject }) =>
        ui.field(
          kind === "revert" ? ui.warn("Reverted") : "Fixed",
          commitLabel(commit),
          ui.dim(` ${dayOf(timestamp)} `),
          subject,
        ),
      ),
    prior.length > PRIORS_SHOWN && ui.field("Earlier", ui.dim(counted(prior.length - PRIORS_SHOWN, "more commit"))),
  );
}
