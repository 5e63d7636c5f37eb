import { ACK_TRAILER } from "../../check/gate.ts";
import { isTest } from "../../check/impact.ts";
import type { FindingKind } from "../../check/rules/finding.ts";
import { ownerName } from "../../lineage/units/changes.ts";
import {
  type Block,
  bad,
  blocks,
  code,
  dim,
  field,
  good,
  heading,
  type Inline,
  item,
  joined,
  paragraph,
  rows,
  warn,
} from "../../pipeline/render/document.ts";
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
  prior: "Taken back before",
};

export function checkView({ diff, findings, units, files, notes_added = [], failed }: CheckResult): Block[] {
  const title = heading(
    `What ${diffLabel(diff)} puts at risk`,
    files.length > 0 && `${counted(units.length, "unit")} in ${counted(files.length, "file")}`,
  );
  const untold = withoutRepeats(units, findings);
  const [telling, quiet] = [untold.filter(hasDetails), outermostOf(untold.filter((unit) => !hasDetails(unit)))];
  const open = findings.filter(({ acknowledged }) => !acknowledged);
  const blocking = open.find(({ kind }) => kind === failed[0]);
  return blocks(
    title,
    files.length === 0 && paragraph(dim("No code changed.")),
    files.length > 0 && findings.length === 0 && paragraph(good("No findings.")),
    [...Map.groupBy(findings, ({ kind }) => kind)].map(([kind, group]) => [
      heading(TITLES[kind]),
      group.slice(0, SHOWN.findings).map(findingView),
      moreView(group.length - SHOWN.findings, "finding"),
    ]),
    units.length > 0 && heading("Changed units"),
    telling.slice(0, SHOWN.units).map(unitView),
    listView([...telling.slice(SHOWN.units), ...quiet], "unit", (unit) => [
      dim(unit.change),
      placeLabel(unit.file, unit.anchor),
    ]),
    testFilesView(units),
    notes_added.length > 0 && heading("Notes added"),
    listView(notes_added, "note", ({ file, anchor, intent }) => [placeLabel(file, anchor), intent]),
    blocking && [
      heading(`Fails on ${failed.join(", ")}`),
      paragraph("To accept a finding, add a trailer such as ", code(`${ACK_TRAILER}: ${blocking.id}`), " to a commit."),
    ],
  );
}

function diffLabel({ from, to }: CheckResult["diff"]): string {
  if (to === "worktree") return "the working tree";
  if (to === "staged") return "the staged change";
  return from ? `${shortCommit(from)}..${shortCommit(to)}` : shortCommit(to);
}

function findingView({ id, file, line, text, commit, kind, status, related, acknowledged }: Finding): Block {
  const noted = commit && kind !== "prior" && ["noted on ", commitLabel(commit)];
  return item(
    [code(`${file}:${line}`), idLabel(id)],
    joined(", ", noted, status === "disputed" && bad("disputed"), acknowledged && good("acknowledged")),
    paragraph(text),
    related.length > 0 &&
      paragraph(dim("See "), someOf(unique(related.map((at) => (at.line ? `${at.file}:${at.line}` : at.file))))),
  );
}

function hasDetails(unit: UnitResult): boolean {
  const { constraints, risk_notes, rejected, dependents, callers, possible_callers, prior } = unit;
  if ([constraints, risk_notes, rejected, dependents].some(({ length }) => length > 0)) return true;
  const hasUntouched = [...callers, ...possible_callers].some((caller) => !caller.touched && !isTest(caller));
  return !isTest(unit) && (hasUntouched || prior.length > 0 || (unit.signature ?? unit.previous) !== undefined);
}

/** A class that is added or removed stands for its members. */
function outermostOf(units: readonly UnitResult[]): UnitResult[] {
  const keys = new Set(units.map(({ change, file, anchor }) => `${change} ${file} ${anchor}`));
  return units.filter(
    ({ change, file, anchor }) => change === "modified" || !keys.has(`${change} ${file} ${ownerName(anchor)}`),
  );
}

/** What a finding or an earlier unit has said is not said again. */
function withoutRepeats(units: readonly UnitResult[], findings: readonly Finding[]): UnitResult[] {
  const said = new Set(findings.map(({ quote }) => quote));
  const isNews = (text: string): boolean => said.size < said.add(text).size;
  const warned = new Set(findings.filter(({ kind }) => kind === "prior").map(({ anchor, commit }) => anchor + commit));
  return units.map((unit) => ({
    ...unit,
    constraints: unit.constraints.filter(isNews),
    risk_notes: unit.risk_notes.filter(isNews),
    rejected: unit.rejected.filter(isNews),
    dependents: unit.dependents.filter(({ nature }) => isNews(nature)),
    prior: unit.prior.filter(({ commit }) => !warned.has(unit.anchor + commit)),
  }));
}

function unitView(unit: UnitResult): Block {
  const callersField = (label: string, callers: UnitResult["callers"]): Block | false => {
    const names = uniqueBy(
      callers.filter((caller) => !isTest(caller)),
      ({ id }) => id,
    ).map(({ anchor, file }) => (anchor.startsWith("<") ? file : anchor));
    return names.length > 0 && field(label, someOf(names));
  };
  const { prior } = unit;
  return item(
    placeLabel(unit.file, unit.anchor),
    joined(", ", unit.change, unit.exported && "exported"),
    unit.previous && field("Was", placeLabel(unit.previous.file, unit.previous.anchor)),
    unit.signature && [field("Before", code(unit.signature.before)), field("After", code(unit.signature.after))],
    constraintFields(unit.constraints),
    unit.risk_notes.map((text) => field(warn("Risk"), text)),
    unit.rejected.map((text) => field("Rejected", text)),
    unit.dependents.map(({ file, anchor, nature, touched, status }) =>
      field("Dependent", placeLabel(file, anchor), `: ${nature}`, dim(` (${touched ? "touched" : status})`)),
    ),
    callersField("Used by", unit.callers),
    callersField("Maybe by", unit.possible_callers),
    prior
      .slice(0, SHOWN.prior)
      .map(({ kind, commit, timestamp, subject }) =>
        field(
          kind === "revert" ? warn("Reverted") : "Fixed",
          commitLabel(commit),
          dim(` ${dayOf(timestamp)} `),
          subject,
        ),
      ),
    prior.length > SHOWN.prior && field("Earlier", dim(counted(prior.length - SHOWN.prior, "more commit"))),
  );
}

function testFilesView(units: readonly UnitResult[]): Block[] {
  const nearestFirst = units.flatMap(({ tests }) => tests).sort((a, b) => a.depth - b.depth);
  const files = unique(nearestFirst.map(({ file }) => file));
  return blocks(
    files.length > 0 && heading("Tests that reach them"),
    listView(files, "file", (file) => [code(file)]),
  );
}

function listView<T>(items: readonly T[], noun: string, cellsOf: (item: T) => Inline[]): Block[] {
  return blocks(
    items.length > 0 && rows(items.slice(0, SHOWN.rows).map(cellsOf)),
    moreView(items.length - SHOWN.rows, noun),
  );
}

function moreView(hidden: number, noun: string): Block | false {
  return hidden > 0 && paragraph(dim(`… and ${counted(hidden, `more ${noun}`)}, which --format json lists.`));
}

function someOf(names: readonly string[]): Inline {
  return joined(", ", ...names.slice(0, SHOWN.names).map(code), names.length > SHOWN.names && dim("and more"));
}
