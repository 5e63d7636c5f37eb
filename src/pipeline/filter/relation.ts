import type { Place } from "../../lineage/place.ts";
import { type GoneTarget, isMember, overlap, rangesOf, type Target } from "../../source/scope.ts";
import { isWithin } from "../../support/paths.ts";
import { anchorMatches } from "../../syntax/anchors.ts";

/** A note is `direct` if its place is part of the target, and `inherited` if its place encloses the target. */
export type Relation = "direct" | "inherited";

/** Undefined if the place has nothing to do with the target. */
export function relationTo(scope: Target, place: Place): Relation | undefined {
  if (scope.kind === "gone") return isAtGoneTarget(place, scope) ? "direct" : undefined;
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

function isAtGoneTarget(place: Place, { path, anchor }: GoneTarget): boolean {
  if (place.match !== "gone" || place.file !== path) return false;
  return anchor === undefined || anchorMatches(place.anchor, anchor) || anchorMatches(anchor, place.anchor);
}
