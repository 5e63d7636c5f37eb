import { anchorOf } from "../syntax/anchors.ts";
import type { LineRange, Unit } from "../syntax/unit.ts";
import type { SourceFile } from "./source-file.ts";

export type Scope = DirectoryScope | FileScope;

export interface DirectoryScope {
  readonly kind: "directory";
  readonly path: string;
}

export type FileScope = { readonly path: string; readonly file: SourceFile } & (
  | { readonly kind: "file" }
  | { readonly kind: "lines"; readonly lines: LineRange }
  /** Several units when the anchor is ambiguous, and never none. */
  | { readonly kind: "units"; readonly anchor: string; readonly units: readonly [Unit, ...Unit[]] }
);

/** A file or unit that was asked about and no longer exists. Notes may still be about it. */
export interface GoneTarget {
  readonly kind: "gone";
  readonly path: string;
  readonly anchor?: string | undefined;
}

export type Target = Scope | GoneTarget;

export function wholeFile(file: SourceFile): FileScope {
  return { kind: "file", path: file.path, file };
}

export function unitScope(file: SourceFile, unit: Unit): FileScope {
  return { kind: "units", path: file.path, file, anchor: anchorOf(unit, file.units), units: [unit] };
}

/** The units that the scope covers: those that it names, and their members. */
export function unitsIn(scope: FileScope): Unit[] {
  const { units } = scope.file;
  if (scope.kind === "file") return [...units];
  if (scope.kind === "lines") return units.filter(({ lines }) => overlap(lines, scope.lines));
  return units.filter((unit) => scope.units.some((named) => unit === named || isMember(unit, named, units)));
}

/** A member is nested in its owner, or named after it, like a method that is declared outside its type. */
export function isMember(unit: Unit, owner: Unit, units: readonly Unit[]): boolean {
  const parent = unit.parent === null ? undefined : units[unit.parent];
  if (parent && (parent === owner || isMember(parent, owner, units))) return true;
  return owner.type !== "function" && owner.type !== "method" && unit.name.startsWith(`${owner.name}::`);
}

export function rangesOf(scope: FileScope): LineRange[] {
  if (scope.kind === "units") return scope.units.map(({ lines }) => lines);
  return [scope.kind === "lines" ? scope.lines : { start: 1, end: scope.file.lineCount }];
}

export function overlap(a: LineRange, b: LineRange): boolean {
  return a.start <= b.end && b.start <= a.end;
}

/** Whether the scope names units that have no members. */
export function isSingleUnit(scope: Target): scope is FileScope & { kind: "units" } {
  return scope.kind === "units" && unitsIn(scope).length === scope.units.length;
}
