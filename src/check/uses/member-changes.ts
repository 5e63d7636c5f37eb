/** Compares the members of each type on the two sides of a diff. */

import { posix } from "node:path";
import type { Member, TypeDeclaration } from "../../languages/signature.ts";
import type { FileDiff } from "../../lineage/files/diff.ts";
import type { UnitSide } from "../../lineage/units/diff.ts";
import { unique } from "../../support/collections.ts";
import type { Diff, Side } from "../diff.ts";
import type { MemberChange, Readers } from "./changes.ts";
import type { CodeFile } from "./reader.ts";

interface TypePart {
  readonly diff: FileDiff;
  readonly file: CodeFile;
  readonly type: TypeDeclaration;
}

export async function findMemberChanges(
  diff: Diff,
  files: readonly FileDiff[],
  readers: Readers,
): Promise<MemberChange[]> {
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
      const event = describeEvent(before, after);
      const subject = unit ? { subject: unit } : { subject: part.diff, name, line: part.file.lineOf(part.type.offset) };
      return [{ ...subject, cause: `${name} ${event}`, file: part.diff.path, type: part.type, member, before, after }];
    });
  });
}

function describeEvent(before: readonly Member[], after: readonly Member[]): string {
  if (before.length === 0) return "is added";
  if (after.length === 0) return "is removed";
  const [was, is] = [before, after].map((members) => members.some(({ isRequired }) => isRequired));
  return is && !was ? "is now required" : "has a new signature";
}
