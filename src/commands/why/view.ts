import { posix } from "node:path";
import * as ui from "../../pipeline/render/document.ts";
import { isWithin } from "../../support/paths.ts";
import { listSome } from "../../support/warning.ts";
import { counted, dayOf, truncate } from "../../support/words.ts";
import type { LineRange } from "../../syntax/unit.ts";
import { commitLabel } from "../results/commits.ts";
import { placeLabel, proseFields, rangeLabel, STATUS_LABELS } from "../results/notes.ts";
import { targetHeading } from "../target.ts";
import type { WhyResult } from "./result.ts";

const REASON_LABELS = { origin: "Origin", fix: "Fix", revert: ui.warn("Revert"), change: "Change" };
const COMMENT_LABELS = { constraint: ui.warn("Comment"), link: "Link", reason: "Comment" };
/** In characters. A file or directory has more to show, so each of its entries gets less. */
const LONGEST = { code: 76, subject: 110, text: 260, about: 200, brief: 170, doc: 66, note: 400 };
const TESTS_NAMED = 2;

export function whyView(result: WhyResult): ui.Block[] {
  const { kind, excerpt, about, trimmed } = result;
  const isWhole = kind === "file" || kind === "directory";
  const said = ui.blocks(
    result.notes.map((note) => noteView(note, result)),
    result.dependents.map(({ file, anchor, nature }) =>
      ui.field("Needed by", placeLabel(file, anchor), ": ", truncate(nature, LONGEST.text)),
    ),
    result.comments.map((comment) => commentView(comment, result, isWhole)),
  );
  const history = historyView(result, isWhole);
  return ui.blocks(
    excerpt ? ui.heading(describeLines(result), excerpt.unit && ["in ", excerpt.unit]) : targetHeading(result),
    excerpt?.text && codeView(excerpt, result.query.lines),
    about && ui.field("About", truncate(about.text, LONGEST.about)),
    said,
    isWhole && unitsView(result),
    history,
    isWhole && surroundingsView(result),
    history.length === 0 && !isWhole && ui.paragraph(ui.dim("No commit in this clone explains it.")),
    trimmed && ui.omission(`Left out: ${trimmed.join(", ")}. --format json has them.`),
  );
}

function describeLines({ query: { file, lines } }: WhyResult): string {
  return lines ? `${file}:${rangeLabel(lines)}` : file;
}

function codeView({ text, line: first }: NonNullable<WhyResult["excerpt"]>, range: LineRange | undefined): ui.Block {
  const lines = text.replaceAll("\t", "  ").split("\n");
  const shown = lines.map((line) =>
    line.length > LONGEST.code ? `${line.slice(0, LONGEST.code - 1).toWellFormed()}…` : line,
  );
  const hasMore = range !== undefined && range.end >= first + lines.length;
  const before = range !== undefined && range.start < first ? "…\n  " : "";
  return ui.verbatim(`  ${before}${shown.join("\n  ")}${hasMore ? " …" : ""}`);
}

/** A place within the target is named from there, which keeps a directory's lines short. */
function nameFrom({ query, kind }: WhyResult, file: string, rest: string): string {
  if (file === query.file && rest !== "") return rest.startsWith("::") ? rest.slice(2) : `line ${rest.slice(1)}`;
  const isInside = kind === "directory" && file !== query.file && isWithin(file, query.file);
  return (isInside ? posix.relative(query.file, file) : file) + rest;
}

/** A path outside the target, from the target's folder if that is shorter. */
function nameBeside({ query, kind }: WhyResult, path: string): string {
  const relative = posix.relative(kind === "directory" ? query.file : posix.dirname(query.file), path);
  const named = kind === "directory" || relative.startsWith("../") ? relative : `./${relative}`;
  return named.length < path.length ? named : path;
}

function nameUnit(result: WhyResult, { file, anchor }: { file: string; anchor: string }): ui.Inline {
  return ui.code(nameFrom(result, file, anchor && `::${anchor}`));
}

function noteView(note: WhyResult["notes"][number], result: WhyResult): ui.Block[] {
  const { file, ast_anchor, intent, constraints, status } = note;
  const anchor = ast_anchor?.name ?? "";
  const isOnTarget = file === result.query.file && anchor === (result.query.anchor ?? result.excerpt?.unit ?? "");
  const short = (text: string): string => truncate(text, LONGEST.note);
  const lead = !isOnTarget && [nameUnit(result, { file, anchor }), ": "];
  const doubt = status !== "current" && [" (", STATUS_LABELS[status], ")"];
  // A note that was written as a constraint alone has that for its intent.
  const hasIntent = !constraints.includes(intent);
  return ui.blocks(
    hasIntent && ui.field("Note", lead, ui.strong(short(intent)), doubt),
    constraints.map((text) => ui.field(ui.warn("Constraint"), !hasIntent && lead, short(text), !hasIntent && doubt)),
    proseFields({
      dispute: note.dispute,
      risk_notes: note.risk_notes && short(note.risk_notes),
      reasoning: note.reasoning && short(note.reasoning),
      rejected: note.rejected.map(short),
    }),
  );
}

function commentView(comment: WhyResult["comments"][number], result: WhyResult, isWhole: boolean): ui.Block {
  const { file, line, text, kind, target } = comment;
  const isHere = file === result.query.file;
  const where = (isWhole || !isHere || result.kind === "unit") && ui.dim(` (${nameFrom(result, file, `:${line}`)})`);
  const leadsAway = target && isWithin(file, result.query.file);
  return ui.field(
    COMMENT_LABELS[kind],
    truncate(text, isWhole ? LONGEST.brief : LONGEST.text),
    where,
    leadsAway && [" → ", nameUnit(result, target)],
  );
}

function historyView(result: WhyResult, isWhole: boolean): ui.Block[] {
  const { query, origin, reasons } = result;
  const title = ({
    commit,
    timestamp,
    subject,
  }: Pick<WhyResult["reasons"][number], "commit" | "timestamp" | "subject">): ui.Inline => [
    commitLabel(commit),
    ui.dim(` ${dayOf(timestamp)}  `),
    truncate(subject, LONGEST.subject),
  ];
  const formerly =
    origin && origin.file !== query.file && ui.dim(`  (then ${origin.file}${isWhole ? "" : `:${origin.line}`})`);
  const isPart = (lines: LineRange | null): lines is LineRange =>
    lines !== null && query.lines !== undefined && rangeLabel(lines) !== rangeLabel(query.lines);
  return ui.blocks(
    reasons.map((reason) => {
      const { commit, kind, excerpt, lines, tests } = reason;
      const where = result.kind === "unit" && isPart(lines) && ui.dim(`  (line ${rangeLabel(lines)})`);
      return [
        ui.field(REASON_LABELS[kind], title(reason), commit === origin?.commit ? formerly : where),
        reason.reverts && ui.field("", ui.dim("of "), truncate(reason.reverts, LONGEST.subject)),
        excerpt && ui.field("", `"${truncate(excerpt, isWhole ? LONGEST.brief : LONGEST.text)}"`),
        !isWhole && tests.length > 0 && ui.field("", ui.dim(`Tested by ${listSome(tests, TESTS_NAMED)}`)),
      ];
    }),
    origin && !reasons.some(({ commit }) => commit === origin.commit) && ui.field("Origin", title(origin), formerly),
  );
}

function unitsView(result: WhyResult): ui.Block[] {
  const busiest = result.busiest.map(({ path, commits }, index) => [
    ui.code(posix.relative(result.query.file, path)),
    ui.dim(` (${index === 0 ? counted(commits, "commit") : commits})`),
  ]);
  const clients = result.used_by.map(({ path, files }) => [
    ui.code(nameBeside(result, path)),
    files > 1 && ui.dim(` (${counted(files, "file")})`),
  ]);
  return ui.blocks(
    busiest.length > 0 && ui.field("Busiest", ui.joined(", ", ...busiest)),
    result.entry_points.map((entry, index) => [
      ui.field(
        index === 0 ? "Entry" : "",
        nameUnit(result, entry),
        entry.users > 0 && ui.dim(`  used by ${counted(entry.users, "file")}`),
      ),
      entry.doc && ui.field("", ui.dim(`  ${truncate(entry.doc, LONGEST.doc - 4)}`)),
    ]),
    clients.length > 0 && ui.field("Used by", ui.joined(", ", ...clients)),
    result.hotspots.map((hotspot, index) => {
      const { fixes, callers } = hotspot;
      const counts = [fixes > 0 && counted(fixes, "fix", "fixes"), callers > 0 && counted(callers, "caller")];
      const label = index === 0 ? "Hotspots" : "";
      return ui.field(label, nameUnit(result, hotspot), ui.dim(`  ${counts.filter(Boolean).join(", ")}`));
    }),
  );
}

function surroundingsView(result: WhyResult): ui.Block[] {
  const { people, owners, tests, companions, documents } = result;
  const names = people.map(({ name, commits, last }) => [name, ui.dim(` (${commits}, until ${last.slice(0, 7)})`)]);
  return ui.blocks(
    tests.length > 0 && ui.field("Tests", ui.joined(", ", ...tests.map((test) => ui.code(nameBeside(result, test))))),
    names.length > 0 && ui.field("People", ui.joined(", ", ...names)),
    owners.length > 0 && ui.field("Owners", listSome(owners, 6)),
    companions.map(({ file, together, of }, index) =>
      ui.field(index === 0 ? "Companion" : "", ui.code(file), ui.dim(`  changed too in ${together} of ${of} commits`)),
    ),
    documents.map(({ file, line, title }, index) =>
      ui.field(
        index === 0 ? "Docs" : "",
        ui.code(`${file}:${line}`),
        title !== posix.basename(file) && ["  ", truncate(title, LONGEST.doc)],
      ),
    ),
  );
}
