/** Finds the changes of a diff that a use may not survive. It reads the changed files and nothing else. */

import { posix } from "node:path";
import type { Access, Export, Member, Signature, TypeDeclaration } from "../../languages/signature.ts";
import type { FileDiff } from "../../lineage/files/diff.ts";
import { ownerName } from "../../lineage/units/changes.ts";
import { isDisplaced, type UnitDiff, type UnitSide } from "../../lineage/units/diff.ts";
import { isDefined, unique } from "../../support/collections.ts";
import { bareName } from "../../syntax/anchors.ts";
import type { Unit } from "../../syntax/unit.ts";
import { changesOutsideUnits, type Diff, type Side } from "../diff.ts";
import type { CodeFile, Declaration, Reader } from "./reader.ts";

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
  const removedNames = new Set(
    diff.units.flatMap(({ before, after }) => (before && !after ? bareName(before.unit.name) : [])),
  );
  const losses: Loss[] = [];
  const signatures: NewSignature[] = [];
  for (const unit of diff.units.filter(({ latest }) => inFiles.has(latest.diff))) {
    const { before, after } = unit;
    // A new unit has only new callers, unless it takes the place of another.
    const isJudged = after && (before ?? (removedNames.has(bareName(after.unit.name)) || after.unit.type === "method"));
    const [was, is] = isJudged
      ? [before && (await readUnit(readers.before, before)), await readUnit(readers.after, after)]
      : [];
    const hasNewSignature = is && is.signatures.length > 0 && !Bun.deepEquals(was?.signatures, is.signatures);
    const cause = `${unit.latest.unit.name} has a new signature`;
    const isConstructor = after && isConstructorName(after.unit.name);
    if (hasNewSignature && (before ?? (isConstructor || removedNames.has(bareName(unit.latest.unit.name))))) {
      signatures.push({ subject: unit, cause, before: was?.signatures ?? [], after: is.signatures });
    }
    if (!before) continue;
    const place = {
      subject: unit,
      file: before.file.path,
      unit: { name: before.unit.name, nameLine: before.unit.nameLine },
    };
    const access =
      is?.access && is.access.level !== was?.access?.level ? { before: was?.access, after: is.access } : undefined;
    if (isDisplaced(unit)) losses.push({ ...place, cause: describeDisplacement(before, after) });
    else if (access)
      losses.push({
        ...place,
        access,
        cause: `${before.unit.name} is ${before.unit.exported && before.unit.parent === null ? "no longer exported, but" : "now"} ${access.after.level}`,
      });
    else if (unit.unexported) losses.push({ ...place, cause: `${before.unit.name} is no longer exported` });
    if (hasNewSignature && (await readers.after.file(unit.latest.file.path))?.rules.overloadsByCount) {
      losses.push({ ...place, cause, signatures: is.signatures[0] ?? [] });
    }
  }
  for (const file of files) losses.push(...(await findLostExports(diff, file, readers)));
  return { losses, signatures, members: await findMemberChanges(diff, files, readers) };
}

function isConstructorName(name: string): boolean {
  return /::(?:constructor|__init__)$/.test(name) || bareName(name) === bareName(ownerName(name));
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
    namesakes.flatMap(({ signatures }: Declaration) => signatures ?? []),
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

interface TypePart {
  readonly diff: FileDiff;
  readonly file: CodeFile;
  readonly type: TypeDeclaration;
}

async function findMemberChanges(diff: Diff, files: readonly FileDiff[], readers: Readers): Promise<MemberChange[]> {
  const listTypes = async (side: Side): Promise<Map<string, TypePart[]>> => {
    const parts: TypePart[] = [];
    for (const each of files) {
      const file = each[side] && (await readers[side].file(each[side].path));
      if (!file?.rules.type || each.before?.skipped || each.after?.skipped) continue;
      for (const type of (await readers[side].declarations(file.path)).types) parts.push({ diff: each, file, type });
    }
    return Map.groupBy(parts, ({ diff: { path }, file: { rules }, type: { name, kind, bases } }) =>
      rules.spreadsMethods
        ? `${posix.dirname(path)} ${name}`
        : `${path} ${name} ${kind === "concrete" ? bases[0]?.name : ""}`,
    );
  };
  const [was, is] = [await listTypes("before"), await listTypes("after")];
  const shapeOf = (members: readonly Member[]): string => JSON.stringify(members.map(({ offset: _, ...rest }) => rest));
  return unique([...was.keys(), ...is.keys()]).flatMap((key) => {
    const [old, now] = [was.get(key) ?? [], is.get(key) ?? []];
    const part = now[0] ?? old[0];
    // A type whose methods lie in many files may have its other parts outside the diff.
    const isPartial = part?.file.rules.spreadsMethods && part.type.kind === "concrete";
    if (!part || (!isPartial && (old.length !== 1 || now.length !== 1))) return [];
    const [oldMembers, newMembers] = [old, now].map((parts) =>
      Map.groupBy(
        parts.flatMap(({ type }) => type.members),
        ({ name }) => name,
      ),
    );
    return unique([...(oldMembers?.keys() ?? []), ...(newMembers?.keys() ?? [])]).flatMap((member): MemberChange[] => {
      const [before, after] = [oldMembers?.get(member) ?? [], newMembers?.get(member) ?? []];
      if (shapeOf(before) === shapeOf(after)) return [];
      const name = `${part.type.name}::${member}`;
      const isMember = (side: UnitSide | undefined): boolean =>
        side !== undefined &&
        `::${side.unit.name}`.endsWith(`::${name}`) &&
        [...old, ...now].some((each) => each.diff === side.diff);
      const unit = diff.units.find((each) => isMember(each.after)) ?? diff.units.find((each) => isMember(each.before));
      const event =
        before.length === 0
          ? "is added"
          : after.length === 0
            ? "is removed"
            : after.some((each) => each.isRequired) && !before.some((each) => each.isRequired)
              ? "is now required"
              : "has a new signature";
      const subject = unit ? { subject: unit } : { subject: part.diff, name, line: part.file.lineOf(part.type.offset) };
      return [{ ...subject, cause: `${name} ${event}`, file: part.diff.path, type: part.type, member, before, after }];
    });
  });
}
