import { ACK_TRAILER } from "../../check/gate.ts";
import { isTest } from "../../check/impact.ts";
import type { FindingKind } from "../../check/rules/finding.ts";
import { ownerName } from "../../lineage/units/changes.ts";
import * as ui from "../../pipeline/render/document.ts";
import { unique, uniqueBy } from "../../support/collections.ts";
import { counted, dayOf, shortCommit } from "../../support/words.ts";
import { commitLabel } from "../results/commits.ts";
import { constraintFields, idLabel, placeLabel } from "../results/notes.ts";
import type { CheckResult, Finding, UnitResult } from "./result.ts";

/** These keep a large diff readable, and within the size of a comment on a pull request. */
const SHOWN = { findings: 15, units: 20, rows: 30, names: 4, prior: 3 };

const TITLES: Record<FindingKind, string> = {
  callers: "Callers left behind",
  dependents: "Assumptions to check",
  constraints: "Constraints to keep",
  prior: "Reverted earlier",
};

export function checkView({ diff, findings, units, files, notes_added = [], failed }: CheckResult): ui.Block[] {
  const title = ui.heading(
    `What ${diffLabel(diff)} puts at risk`,
    files.length > 0 && `${counted(units.length, "unit")} in ${counted(files.length, "file")}`,
  );
  const deduplicated = withoutRepeats(units, findings);
  const detailed = deduplicated.filter(hasDetails);
  const plain = keepOutermost(deduplicated.filter((unit) => !hasDetails(unit)));
  const open = findings.filter(({ acknowledged }) => !acknowledged);
  const blocking = open.find(({ kind }) => kind === failed[0]);
  return ui.blocks(
    title,
    files.length === 0 && ui.paragraph(ui.dim("No code changed.")),
    files.length > 0 && findings.length === 0 && ui.paragraph(ui.good("No findings.")),
    [...Map.groupBy(findings, ({ kind }) => kind)].map(([kind, group]) => [
      ui.heading(TITLES[kind]),
      group.slice(0, SHOWN.findings).map(findingView),
      moreView(group.length - SHOWN.findings, "finding"),
    ]),
    units.length > 0 && ui.heading("Changed units"),
    detailed.slice(0, SHOWN.units).map(unitView),
    listView([...detailed.slice(SHOWN.units), ...plain], "unit", (unit) => [
      ui.dim(unit.change),
      placeLabel(unit.file, unit.anchor),
    ]),
    testFilesView(units),
    notes_added.length > 0 && ui.heading("Notes added"),
    listView(notes_added, "note", ({ file, anchor, intent }) => [placeLabel(file, anchor), intent]),
    blocking && [
      ui.heading(`Fails on ${failed.join(", ")}`),
      ui.paragraph(
        "To accept a finding, add a trailer such as ",
        ui.code(`${ACK_TRAILER}: ${blocking.id}`),
        " to a commit.",
      ),
    ],
  );
}

function diffLabel({ from, to }: CheckResult["diff"]): string {
  if (to === "worktree") return "the working tree";
  if (to === "staged") return "the staged change";
  return from ? `${shortCommit(from)}..${shortCommit(to)}` : shortCommit(to);
}

function findingView({ id, file, line, text, commit, kind, status, related, acknowledged }: Finding): ui.Block {
  const noted = commit && kind !== "prior" && ["noted on ", commitLabel(commit)];
  return ui.item(
    [ui.code(`${file}:${line}`), idLabel(id)],
    ui.joined(", ", noted, status === "disputed" && ui.bad("disputed"), acknowledged && ui.good("acknowledged")),
    ui.paragraph(text),
    related.length > 0 &&
      ui.paragraph(
        ui.dim("See "),
        listNames(unique(related.map((at) => (at.line ? `${at.file}:${at.line}` : at.file)))),
      ),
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
      .slice(0, SHOWN.prior)
      .map(({ kind, commit, timestamp, subject }) =>
        ui.field(
          kind === "revert" ? ui.warn("Reverted") : "Fixed",
          commitLabel(commit),
          ui.dim(` ${dayOf(timestamp)} `),
          subject,
        ),
      ),
    prior.length > SHOWN.prior && ui.field("Earlier", ui.dim(counted(prior.length - SHOWN.prior, "more commit"))),
  );
}

function testFilesView(units: readonly UnitResult[]): ui.Block[] {
  const nearestFirst = units.flatMap(({ tests }) => tests).sort((a, b) => a.depth - b.depth);
  const files = unique(nearestFirst.map(({ file }) => file));
  return ui.blocks(
    files.length > 0 && ui.heading("Tests that reach them"),
    listView(files, "file", (file) => [ui.code(file)]),
  );
}

function listView<T>(items: readonly T[], noun: string, toCells: (item: T) => ui.Inline[]): ui.Block[] {
  return ui.blocks(
    items.length > 0 && ui.rows(items.slice(0, SHOWN.rows).map(toCells)),
    moreView(items.length - SHOWN.rows, noun),
  );
}

function moreView(hidden: number, noun: string): ui.Block | false {
  return hidden > 0 && ui.paragraph(ui.dim(`… and ${counted(hidden, `more ${noun}`)}, which --format json lists.`));
}

function listNames(names: readonly string[]): ui.Inline {
  return ui.joined(", ", ...names.slice(0, SHOWN.names).map(ui.code), names.length > SHOWN.names && ui.dim("and more"));
}
