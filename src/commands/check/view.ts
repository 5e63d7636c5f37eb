import { ACK_TRAILER } from "../../check/gate.ts";
import type { FindingKind } from "../../check/rules/finding.ts";
import * as ui from "../../pipeline/render/document.ts";
import { renderMarkdown } from "../../pipeline/render/markdown.ts";
import { unique } from "../../support/collections.ts";
import { counted, shortCommit, truncate } from "../../support/words.ts";
import { commitLabel } from "../results/commits.ts";
import { idLabel } from "../results/notes.ts";
import { listNames, listView, moreView } from "./lists.ts";
import type { CheckResult, Finding } from "./result.ts";
import { unitsView } from "./units-view.ts";

const ITEMS_SHOWN = 15;
const COMPANIONS_SHOWN = 5;
const TESTS_SHOWN = 2;
const FINDING_LENGTH = 1000;
/** A comment on a pull request holds 65,536 characters. The rest is left for the warnings. */
const MAX_MARKDOWN = 55_000;

const TITLES: Record<FindingKind, string> = {
  callers: "Callers left behind",
  dependents: "Assumptions to check",
  constraints: "Constraints to keep",
  links: "Changed on one side only",
  prior: "Fixes and reverts taken back",
};

/** Shortens its lists until it fits in a comment on a pull request. */
export function checkView(result: CheckResult, { verbose }: { readonly verbose: boolean }): ui.Block[] {
  for (let limit = ITEMS_SHOWN; ; limit = Math.floor(limit / 2)) {
    const view = buildView(result, verbose, limit);
    if (limit === 0 || renderMarkdown(view).length <= MAX_MARKDOWN) return view;
  }
}

function buildView(result: CheckResult, verbose: boolean, limit: number): ui.Block[] {
  const { diff, findings, companions, units, files, failed } = result;
  const blocking = findings.find(
    ({ kind, acknowledged, advisory }) => kind === failed[0] && !acknowledged && !advisory,
  );
  return ui.blocks(
    ui.heading(
      `What ${diffLabel(diff)} puts at risk`,
      files.length > 0 && `${counted(units.length, "unit")} in ${counted(files.length, "file")}`,
    ),
    findings.length === 0 && ui.paragraph(files.length === 0 ? ui.dim("No code changed.") : ui.good("No findings.")),
    [...Map.groupBy(findings, ({ kind }) => kind)].map(([kind, group]) => [
      ui.heading(TITLES[kind]),
      group.slice(0, limit).map(findingView),
      moreView(group.length - limit, "finding"),
    ]),
    companions.length > 0 && ui.heading("Usually changed too"),
    listView(companions, Math.min(limit, COMPANIONS_SHOWN), "file", ({ file, because, together, of }) => [
      ui.code(file),
      [ui.dim(`in ${together} of the last ${of} changes to `), ui.code(because)],
    ]),
    verbose && unitsView(result, limit),
    testsView(result),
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
  const shown = truncate(text, FINDING_LENGTH);
  const places = unique(related.map((at) => (at.line ? `${at.file}:${at.line}` : at.file)));
  const others = places.filter((place) => !shown.includes(`${place} `));
  // Each broken use after the first starts a line.
  const starts = places.map((place) => `${RegExp.escape(place)} `).join("|");
  const lines = kind === "callers" ? shown.split(new RegExp(`(?<=\\);) (?=${starts})`)) : [shown];
  return ui.item(
    [ui.code(`${file}:${line}`), idLabel(id)],
    ui.joined(", ", noted, status === "disputed" && ui.bad("disputed"), acknowledged && ui.good("acknowledged")),
    ...lines.map((each) => ui.paragraph(each)),
    others.length > 0 && ui.paragraph(ui.dim(others.length < places.length ? "See also " : "See "), listNames(others)),
  );
}

function testsView({ tests: { files } }: CheckResult): ui.Block | false {
  const shown = files.slice(0, TESTS_SHOWN).map(({ file }) => ui.code(file));
  const more = [ui.dim("for all that may run the change, see "), ui.code("ultragit tests")];
  return shown.length > 0 && ui.field("Tests", ui.joined("; ", ui.joined(", ", ...shown), more));
}
