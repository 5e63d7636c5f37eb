/** Stage 2, blame: which commits made each part's code, and under which names. The names tell fetch where to look. */

import { availableParallelism } from "node:os";
import type { Change } from "../../lineage/changes.ts";
import type { Lineage } from "../../lineage/index.ts";
import type { LineBlame } from "../../lineage/lines/blame.ts";
import type { Explanation } from "../../lineage/statements/index.ts";
import { type FileScope, unitsIn } from "../../source/scope.ts";
import { mapConcurrently, type Source } from "../../support/streams.ts";
import type { Part } from "../scope/index.ts";
import { createNameFinder, type NameOptions, type NamePorts, type Names } from "./names.ts";

export interface BlameOptions extends NameOptions {
  /** Asks for the commit that last wrote each line: of the scope itself, or of all the units that it touches. */
  readonly lineBlame?: "scope" | "units" | undefined;
  /** Asks for at least this many of the newest commits that changed the target. 0 means all. */
  readonly changes?: number;
  /** Asks for the origin of lines or units, and this many of the commits that explain them. 0 means all. */
  readonly reasons?: number | undefined;
}

export interface BlamedPart extends Part {
  readonly names: Names;
  readonly lineBlame: LineBlame;
  /** Oldest first. */
  readonly changes: readonly Change[];
  /** Set if `reasons` were asked for, and the part is lines or units. */
  readonly explanation?: Explanation | undefined;
}

/** Each file waits for one `git blame`, so a few more than the cores keeps them all busy. */
const PARTS_AT_ONCE = Math.min(availableParallelism() + 2, 16);

export function blame(parts: Source<Part>, options: BlameOptions, ports: NamePorts): AsyncGenerator<BlamedPart> {
  const { lineage } = ports;
  const findNames = createNameFinder(options, ports);
  return mapConcurrently(parts, PARTS_AT_ONCE, async (part) => {
    const { scope, isListed } = part;
    const file = options.lineBlame && scope?.kind !== "directory" ? scope : undefined;

    const isCode = scope?.kind === "lines" || scope?.kind === "units";
    const [names, lineBlame, changes, explanation] = await Promise.all([
      findNames(part),
      file ? (options.lineBlame === "scope" ? lineage.writers(file) : blameUnits(file, lineage)) : [],
      scope && !isListed && options.changes !== undefined ? lineage.changes(scope, options.changes) : [],
      isCode && options.reasons !== undefined ? lineage.explain(scope, options.reasons) : undefined,
    ]);
    return { ...part, names, lineBlame, changes, explanation };
  });
}

async function blameUnits(scope: FileScope, lineage: Lineage): Promise<LineBlame> {
  const ranges = unitsIn(scope).map(({ lines }) => lines);
  return ranges.length > 0 ? lineage.blame(scope.file, ranges) : [];
}
