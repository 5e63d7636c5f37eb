import type { Place } from "../../lineage/locate.ts";
import { anchorMatches } from "../../syntax/anchors.ts";
import { isMember, isWithin, overlap, rangesOf, type Scope } from "../scope/resolve.ts";

/** A place is part of a scope, or `inherited` when it encloses the scope and so its notes apply there too. */
export type Bearing = "direct" | "inherited";

export function bearingOf(place: Place, scope: Scope): Bearing | undefined {
  if (scope.kind === "directory" && isWithin(place.file, scope.path)) return "direct";
  if (place.level === "directory") return isWithin(scope.path, place.file) ? "inherited" : undefined;
  if (scope.kind === "directory" || place.file !== scope.path) return undefined;
  if (scope.kind === "file") return "direct";
  if (place.level === "file") return "inherited";

  const { unit, lines } = place;
  if (scope.kind === "units" && unit) {
    const { units } = scope.file;
    // The scope and the place may hold separate copies of the outline.
    const own = units.find(({ name, lines }) => name === unit.name && lines.start === unit.lines.start) ?? unit;
    if (scope.units.some((named) => named === own || isMember(own, named, units))) return "direct";
    return scope.units.some((named) => isMember(named, own, units)) ? "inherited" : undefined;
  }
  return lines && rangesOf(scope).some((range) => overlap(range, lines)) ? "direct" : undefined;
}

/** A target that no longer exists, as it was typed. */
export interface GoneTarget {
  readonly path: string;
  readonly anchor?: string | undefined;
}

export function isGoneTarget(place: Place, { path, anchor }: GoneTarget): boolean {
  if (place.match !== "gone" || place.file !== path) return false;
  return anchor === undefined || anchorMatches(place.anchor, anchor) || anchorMatches(anchor, place.anchor);
}
