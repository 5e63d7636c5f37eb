/** Stage 2, blame: which commits made each part's code, and under which names. The names tell fetch where to look. */

import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { languageOf } from "../../languages/index.ts";
import type { Change } from "../../lineage/changes.ts";
import type { Lineage } from "../../lineage/index.ts";
import type { LineBlame } from "../../lineage/lines/blame.ts";
import type { Explanation } from "../../lineage/statements/index.ts";
import type { CodeReader } from "../../source/index.ts";
import { type FileScope, unitsIn } from "../../source/scope.ts";
import { memoize } from "../../support/lazy.ts";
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

/** A file may wait for a `git blame` of its own, so a few more than the cores keeps them all busy. */
const PARTS_AT_ONCE = Math.min(availableParallelism() + 2, 16);

type BlamePorts = NamePorts & { readonly code: CodeReader };

export function blame(parts: Source<Part>, options: BlameOptions, ports: BlamePorts): AsyncGenerator<BlamedPart> {
  const { lineage } = ports;
  const blameIn = memoize((directory: string) => blameDirectory(directory, ports));
  let filesBlamed = 0;
  const findNames = createNameFinder(options, ports);
  return mapConcurrently(parts, PARTS_AT_ONCE, async (part) => {
    const { scope, isListed } = part;
    const file = options.lineBlame && scope?.kind !== "directory" ? scope : undefined;
    // A stream's first files do not wait for the whole directory.
    const isFirst = options.stream && file && filesBlamed++ < PARTS_AT_ONCE;
    const blameLines = file && isListed && !isFirst ? await blameIn(part.target.path) : lineage.blame;

    const isCode = scope?.kind === "lines" || scope?.kind === "units";
    const [names, lineBlame, changes, explanation] = await Promise.all([
      findNames(part),
      file ? (options.lineBlame === "scope" ? lineage.writers(file) : blameUnits(file, blameLines)) : [],
      scope && !isListed && options.changes !== undefined ? lineage.changes(scope, options.changes) : [],
      isCode && options.reasons !== undefined ? lineage.explain(scope, options.reasons) : undefined,
    ]);
    return { ...part, names, lineBlame, changes, explanation };
  });
}

/** While git reads the history, the files are parsed, so that the scope stage finds their outlines in the cache. */
async function blameDirectory(directory: string, { code, lineage }: BlamePorts): Promise<Lineage["blame"]> {
  let isBlamed = false;
  const parse = async (): Promise<void> => {
    for (const path of await code.snapshot.filesUnder(directory)) {
      await setImmediate();
      if (isBlamed) return;
      if (languageOf(path)) await code.readSource(path);
    }
  };
  const [blameLines] = await Promise.all([lineage.blameDirectory(directory).finally(() => (isBlamed = true)), parse()]);
  return blameLines;
}

async function blameUnits(scope: FileScope, blameLines: Lineage["blame"]): Promise<LineBlame> {
  const ranges = unitsIn(scope).map(({ lines }) => lines);
  return ranges.length > 0 ? blameLines(scope.file, ranges) : [];
}
