import type { Language } from "../languages/index.ts";
import { collectDeclarations, type Placed } from "./collect.ts";
import { fingerprinter } from "./fingerprint.ts";
import { readingOf, withTree } from "./parser.ts";
import { copyTree } from "./tree.ts";

/** Fingerprints that leave nested units out, and so tell a change to a class from a change to one of its methods. */
export interface OwnFingerprints {
  /** Of the code outside every unit. */
  readonly module: string;
  /** In the order of the outline. */
  readonly units: readonly string[];
}

export function ownFingerprintsOf(language: Language, text: string): Promise<OwnFingerprints> {
  return withTree(language, text, (root) => {
    const { text: read, faults } = readingOf(root) ?? { text, faults: [] };
    const tree = copyTree(root, read, language.opaque);
    const placed = collectDeclarations(language, tree);
    const levels = Map.groupBy(placed, depthOf);
    const omittingLevel = Array.from({ length: levels.size + 1 }, (_, depth) =>
      fingerprinter(language, tree, text, faults, levels.get(depth)),
    );
    const [top] = tree.nodes;
    return {
      module: (top && omittingLevel[0]?.(top, top)) ?? "",
      units: placed.map((unit) => omittingLevel[depthOf(unit) + 1]?.(unit.first, unit.last) ?? ""),
    };
  });
}

function depthOf({ parent }: Placed): number {
  return parent ? depthOf(parent) + 1 : 0;
}
