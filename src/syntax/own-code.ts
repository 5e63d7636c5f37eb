import { collectDeclarations, type Qualified } from "./collect.ts";
import { fingerprinter } from "./fingerprint.ts";
import type { Grammar } from "./grammar.ts";
import { withTree } from "./parser.ts";
import { copyTree } from "./tree.ts";

/** Fingerprints that leave nested units out, and so tell a change to a class from a change to one of its methods. */
export interface OwnFingerprints {
  /** Of the code outside every unit. */
  readonly module: string;
  /** In the order of the outline. */
  readonly units: readonly string[];
}

export function hashOwnCode(grammar: Grammar, text: string): Promise<OwnFingerprints> {
  return withTree(grammar, text, (root, { text: parsed, faults, backdated }) => {
    const tree = copyTree(root, parsed, grammar.opaque);
    const found = collectDeclarations(grammar, tree, text);
    const levels = Map.groupBy(
      found.filter(({ implicit }) => !implicit),
      depthOf,
    );
    const omittingLevel = Array.from({ length: levels.size + 2 }, (_, depth) =>
      fingerprinter(grammar, tree, text, [...faults, ...backdated], levels.get(depth)),
    );
    const [top] = tree.nodes;
    return {
      module: (top && omittingLevel[0]?.(top, top)) ?? "",
      units: found.map((unit) => omittingLevel[depthOf(unit) + 1]?.(unit.first, unit.last) ?? ""),
    };
  });
}

function depthOf({ parent }: Qualified): number {
  return parent ? depthOf(parent) + 1 : 0;
}
