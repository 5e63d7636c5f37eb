/** Finds the changes of a diff that a use may not survive. It reads the changed files and nothing else. */

import { CONSTRUCTOR_NAME } from "../../languages/patterns.ts";
import type { Access, Export, Member, Signature, TypeDeclaration } from "../../languages/signature.ts";
import type { FileDiff } from "../../lineage/files/diff.ts";
import { ownerName } from "../../lineage/units/changes.ts";
import { isDisplaced, type UnitDiff, type UnitSide } from "../../lineage/units/diff.ts";
import { isDefined } from "../../support/collections.ts";
import { bareName } from "../../syntax/anchors.ts";
import type { Unit } from "../../syntax/unit.ts";
import { changesOutsideUnits, type Diff, type Side } from "../diff.ts";
import { findMemberChanges } from "./member-changes.ts";
import type { Reader } from "./reader.ts";

export type Readers = Readonly<Record<Side, Reader>>;

export interface Change {
  readonly subject: UnitDiff | FileDiff;
  /** What happened, as a sentence: "parse is no longer exported". */
  readonly cause: string;
  /** For a change outside every unit: the name that it concerns, and its line on the new side. */
  readonly name?: string;
  readonly line?: number;
}

/** A name that is removed, renamed, moved or hidden: a unit's, an export's, or with neither a whole file's. */
export interface Loss extends Change {
  /** On the old side. */
  readonly file: string;
  readonly unit?: Pick<Unit, "name" | "nameLine">;
  readonly exported?: Export;
  readonly access?: { readonly before: Access | undefined; readonly after: Access };
  /** Set if the unit remains, but as another overload. */
  readonly signatures?: readonly Signature[];
}

/** Calls must fit one of the signatures of each list. */
export interface NewSignature extends Change {
  readonly subject: UnitDiff;
  readonly before: readonly (readonly Signature[])[];
  readonly after: readonly (readonly Signature[])[];
}

/** A member that a type gained, lost or changed. */
export interface MemberChange extends Change {
  /** Where the type is, on the new side. */
  readonly file: string;
  readonly type: TypeDeclaration;
  readonly member: string;
  readonly before: readonly Member[];
  readonly after: readonly Member[];
}

export interface Changes {
  readonly losses: readonly Loss[];
  readonly signatures: readonly NewSignature[];
  readonly members: readonly MemberChange[];
}

export async function findChanges(diff: Diff, readers: Readers): Promise<Changes> {
  const suspects = diff.units.filter(mayChangeDeclaration);
  const suspectFiles = new Set(suspects.flatMap(({ before, after }) => [before?.diff, after?.diff]));
  const files = diff.files.filter(
    (file) => (file.after ?? file.before)?.language && (suspectFiles.has(file) || changesOutsideUnits(file)),
  );
  const inFiles = new Set(files);
  const removed = new Set(
    diff.units.flatMap(({ before, after }) => (before && !after ? bareName(before.unit.name) : [])),
  );
  // A new unit has only new callers, unless it takes the place of a removed one or of an implicit constructor.
  const hasOldCallers = ({ before, latest: { unit } }: UnitDiff): boolean =>
    before !== undefined || removed.has(bareName(unit.name)) || isConstructorName(unit.name);
  const losses: Loss[] = [];
  const signatures: NewSignature[] = [];
  for (const subject of diff.units.filter((unit) => inFiles.has(unit.latest.diff) && hasOldCallers(unit))) {
    const { before, after, latest } = subject;
    const was = before && after && (await readUnit(readers.before, before));
    const is = after && (await readUnit(readers.after, after));
    losses.push(...findLoss(subject, was?.access, is?.access));
    if (!is?.signatures[0] || Bun.deepEquals(was?.signatures, is.signatures)) continue;
    const cause = `${latest.unit.name} has a new signature`;
    signatures.push({ subject, cause, before: was?.signatures ?? [], after: is.signatures });
    // Where the number of arguments is part of a method's identity, an old call no longer resolves to it.
    if (before && (await readers.after.file(latest.file.path))?.rules.overloadsByCount) {
      losses.push({ subject, cause, ...placeOf(before), signatures: is.signatures[0] });
    }
  }
  for (const file of files) losses.push(...(await findLostExports(diff, file, readers)));
  return { losses, signatures, members: await findMemberChanges(diff, files, readers) };
}

function placeOf({ file, unit: { name, nameLine } }: UnitSide): Pick<Loss, "file" | "unit"> {
  return { file: file.path, unit: { name, nameLine } };
}

function findLoss(subject: UnitDiff, was: Access | undefined, is: Access | undefined): Loss[] {
  const { before, after, unexported } = subject;
  if (!before) return [];
  const loss = { subject, ...placeOf(before) };
  const { name, type } = before.unit;
  if (isDisplaced(subject)) return [{ ...loss, cause: describeDisplacement(before, after) }];
  if (!is || is.level === was?.level) return unexported ? [{ ...loss, cause: `${name} is no longer exported` }] : [];
  const isExport = unexported && type !== "method" && type !== "field";
  const cause = isExport ? `${name} is no longer exported (it is ${is.level})` : `${name} is now ${is.level}`;
  return [{ ...loss, cause, access: { before: was, after: is } }];
}

export function isConstructorName(name: string): boolean {
  const [own, owner] = [bareName(name), ownerName(name)];
  return (owner !== "" && CONSTRUCTOR_NAME.test(own)) || own === bareName(owner);
}

/** False if only the body of a function changed. */
function mayChangeDeclaration(unit: UnitDiff): boolean {
  const { before, after, latest, change } = unit;
  if (isDisplaced(unit) || unit.unexported) return true;
  if (!change) return false;
  if (!before || !after || (latest.unit.type !== "function" && latest.unit.type !== "method")) return true;
  const decorators = ({ file, unit }: UnitSide): string =>
    file.text
      .split("\n", unit.nameLine - 1)
      .slice(unit.lines.start - 1)
      .join("\n");
  const { signature } = after.unit;
  return signature !== before.unit.signature || signature.endsWith("…") || decorators(before) !== decorators(after);
}

/** The units of one name are overloads, or alternatives for different platforms, so a call need fit only one. */
async function readUnit(
  reader: Reader,
  { file, unit }: UnitSide,
): Promise<{ signatures: (readonly Signature[])[]; access: Access | undefined }> {
  const namesakes = (await reader.declarations(file.path)).units.filter(({ name }) => name === unit.name);
  const isKnown = namesakes.length > 0 && namesakes.every(({ signatures }) => signatures);
  const implementations = namesakes.map(({ implementation }) => implementation);
  const lists = [
    namesakes.flatMap(({ signatures }) => signatures ?? []),
    ...(implementations.every(isDefined) ? [implementations] : []),
  ];
  return { signatures: isKnown ? lists : [], access: namesakes.find(({ line }) => line === unit.nameLine)?.access };
}

function describeDisplacement(before: UnitSide, after: UnitSide | undefined): string {
  const { name } = before.unit;
  if (!after) return `${name} is removed`;
  return after.unit.name === name
    ? `${name} is moved from ${before.file.path}`
    : `${name} is renamed to ${after.unit.name}`;
}

async function findLostExports(diff: Diff, subject: FileDiff, readers: Readers): Promise<Loss[]> {
  const { before, after } = subject;
  if (!before || before.skipped || after?.skipped) return [];
  const file = before.path;
  if (after?.path !== file) {
    return [
      { subject, file, name: "", line: 1, cause: after ? `${file} is renamed to ${after.path}` : `${file} is removed` },
    ];
  }
  const [was, is, old] = await Promise.all([
    readers.before.declarations(file),
    readers.after.declarations(file),
    readers.before.file(file),
  ]);
  const keyOf = ({ name, module }: Export): string => name + JSON.stringify(module ?? "");
  const kept = new Map(is.exports.map((each) => [keyOf(each), each]));
  return was.exports.flatMap((exported): Loss[] => {
    const now = kept.get(keyOf(exported));
    const isHidden = now?.access && now.access.level !== exported.access?.level;
    if (!old || (now && !isHidden) || exported.access?.level === "private") return [];
    const { name, offset } = exported;
    const what =
      name === "*" ? `what ${file} took from ${exported.source}` : name === "default" ? "the default export" : name;
    const loss = {
      subject,
      file,
      exported,
      name: keyOf(exported),
      line: diff.lineAfter(file, old.lineOf(offset)),
      cause: `${what} is no longer exported${name === "*" ? "" : ` from ${file}`}`,
    };
    return [now?.access ? { ...loss, access: { before: exported.access, after: now.access } } : loss];
  });
}
