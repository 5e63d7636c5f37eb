import { bareName } from "../../syntax/anchors.ts";
import type { Unit } from "../../syntax/unit.ts";

export const CHANGE_KINDS = ["introduced", "body", "signature", "doc", "format", "renamed", "moved"] as const;

export type ChangeKind = (typeof CHANGE_KINDS)[number];

export interface UnitText extends Pick<Unit, "name" | "signature" | "fingerprint"> {
  /** Its lines, without any docstring. */
  readonly code: string;
  readonly doc: string;
}

export function extractUnitText(unit: Unit, fileLines: readonly string[]): UnitText {
  const { name, signature, fingerprint, lines, docLines } = unit;
  // A docstring may share the line of the name, which must stay.
  const isDoc = (line: number): boolean =>
    docLines !== null && line >= docLines.start && line <= docLines.end && line !== unit.nameLine;
  const code = fileLines.slice(lines.start - 1, lines.end).filter((_, index) => !isDoc(lines.start + index));
  const doc = docLines ? fileLines.slice(docLines.start - 1, docLines.end) : [];
  return { name, signature, fingerprint, code: code.join("\n"), doc: doc.join("\n") };
}

/** `Owner` of `Owner::name`, or empty. */
export function ownerName(name: string): string {
  return name.slice(0, Math.max(name.lastIndexOf("::"), 0));
}

/** In the order of {@link CHANGE_KINDS}. Empty if nothing changed. */
export function changesBetween(before: UnitText, after: UnitText, movedFile = false): ChangeKind[] {
  const kinds = new Set<ChangeKind>(before.code === after.code ? [] : codeChanges(before, after));
  if (stripFormatting(before.doc) !== stripFormatting(after.doc)) kinds.add("doc");
  if (bareName(before.name) !== bareName(after.name)) kinds.add("renamed");
  if (kinds.size === 0 && (before.code !== after.code || before.doc !== after.doc)) kinds.add("format");
  if (movedFile || ownerName(before.name) !== ownerName(after.name)) kinds.add("moved");
  return CHANGE_KINDS.filter((kind) => kinds.has(kind));
}

function codeChanges(before: UnitText, after: UnitText): ChangeKind[] {
  if (before.fingerprint === after.fingerprint)
    return stripFormatting(before.code) === stripFormatting(after.code) ? [] : ["doc"];
  const [was, is] = [splitHeadAndBody(before), splitHeadAndBody(after)];
  const kinds: ChangeKind[] = [];
  if (was.head !== is.head) kinds.push("signature");
  // If the text shows no reason for another fingerprint, the reason is block structure, such as a Python dedent.
  const unexplained = kinds.length === 0 && bareName(before.name) === bareName(after.name) && before.doc === after.doc;
  if (was.body !== is.body || unexplained) kinds.push("body");
  return kinds;
}

/** The decorators and signature, and the rest, both without layout and without the unit's own name. */
function splitHeadAndBody({ name, signature, code }: UnitText): { head: string; body: string } {
  const whole = squeeze(code);
  const declared = squeeze(signature);
  const at = whole.indexOf(declared);
  const head = at < 0 ? declared : whole.slice(0, at + declared.length);
  const body = at < 0 ? whole.slice(whole.indexOf("{") + 1) : whole.slice(head.length);
  const own = squeeze(bareName(name));
  const nameAt = head.indexOf(own, Math.max(at, 0));
  const called = head.indexOf(`${own}(`, Math.max(at, 0));
  const cut = called < 0 ? nameAt : called;
  return { head: cut < 0 ? head : head.slice(0, cut) + head.slice(cut + own.length), body };
}

function squeeze(code: string): string {
  return code.replace(/[\s,;]+/g, "").replaceAll("'", '"');
}

/** Drops layout, punctuation and comment markers. */
function stripFormatting(text: string): string {
  return text.replace(/[\s*/#,;'"`(){}|\\]+/g, "");
}

/**
 * What a commit itself did to a unit, given how it differs from each parent that has it. A merge that only puts
 * together its parents' lines did nothing: the commits that wrote those lines are in the history already.
 */
export function changesOfMerge(
  merged: UnitText,
  parents: readonly { unit: UnitText; changes: readonly ChangeKind[] }[],
): ChangeKind[] {
  if (parents.length === 0) return ["introduced"];
  const common = CHANGE_KINDS.filter((kind) => parents.every(({ changes }) => changes.includes(kind)));
  if (parents.length === 1) return common;

  const linesOf = ({ doc, code }: UnitText): Set<string> => new Set(`${doc}\n${code}`.split("\n").map(squeeze));
  const own = linesOf(merged).add("");
  const inherited = parents.map(({ unit }) => linesOf(unit));
  const wroteLine = !own.isSubsetOf(inherited.reduce((all, lines) => all.union(lines)).add(""));
  const droppedLine = !inherited.reduce((all, lines) => all.intersection(lines)).isSubsetOf(own);
  return wroteLine || droppedLine ? common : common.filter((kind) => kind === "moved" || kind === "renamed");
}
