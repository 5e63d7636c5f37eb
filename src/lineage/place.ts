import type { LineRange, Unit } from "../syntax/unit.ts";
import type { PastUnit } from "./units/history.ts";

/** With no commit, it names code that is not committed yet. */
export interface Reference extends Omit<PastUnit, "commit"> {
  readonly commit: string | undefined;
}

export interface Place {
  readonly level: "directory" | "file" | "lines" | "unit";
  /** Today's path, or the reference's if the file is gone. */
  readonly file: string;
  /** Today's anchor, or the reference's if the unit is gone. Empty unless the level is `unit`. */
  readonly anchor: string;
  readonly unit?: Unit;
  readonly lines?: LineRange;
  /** What the reference and the code still have in common. */
  readonly match: "exact" | "name" | "lines" | "gone";
  /** Set if the unit counts as gone only because it was not followed far enough. */
  readonly unfollowed?: true;
}

/** How far back a unit that lost its name is followed. `recent` suits the many lost names of a whole file. */
export type SearchDepth = "all" | "recent";

export function placeKey({ file, anchor, level, lines }: Place): string {
  return `${file}\0${anchor}\0${level === "lines" ? `${lines?.start}:${lines?.end}` : ""}`;
}
