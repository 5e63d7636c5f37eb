/** Questions that go by the words of the files. Their cost is known beforehand, which that of a trace is not. */

import { posix } from "node:path";
import { CONSTRUCTOR_NAME } from "../languages/patterns.ts";
import { uniqueBy } from "../support/collections.ts";
import { memoize } from "../support/lazy.ts";
import { bareName } from "../syntax/anchors.ts";
import { listWords } from "../syntax/facts/clues.ts";
import type { Demand } from "./demand.ts";
import { type Graph, type GraphNode, type GraphUnit, isPrivateFunction, type Use } from "./graph.ts";
import type { StoredFacts } from "./store/stored-facts.ts";

export class TextSearch {
  constructor(
    private readonly graph: Graph,
    private readonly facts: StoredFacts,
    private readonly demand: Demand,
  ) {}

  /** The source files whose text has a unit's name. This parses nothing. */
  readonly filesNaming = memoize((name: string): readonly string[] =>
    this.facts.findSources(listWords(bareName(name))),
  );

  /** The files in which `spelledUsesOf` looks. */
  filesSpelling({ file, index }: GraphNode): readonly string[] {
    const unit = this.graph.fileUnits(file)[index];
    const reach = unit ? this.#reachOf(unit) : "file";
    if (!unit || reach === "file") return [file];
    const files = this.filesNaming(this.#spell(unit));
    return reach === "directory" ? files.filter((path) => posix.dirname(path) === posix.dirname(file)) : files;
  }

  /** The certain uses that write the unit's name, one for each line. A use under an alias is not among them. */
  spelledUsesOf(node: GraphNode): Use[] {
    const unit = this.graph.fileUnits(node.file)[node.index];
    const word = unit && listWords(this.#spell(unit)).at(-1);
    if (!word) return [];
    const uses = this.filesSpelling(node).flatMap((file) => {
      const resolutions = this.demand.require("sites", file, word) ? this.facts.resolveName(file, word) : [];
      return (resolutions ?? []).flatMap(({ site: { kind, line, unit: index }, targets }) =>
        kind !== "override" &&
        targets.some(({ path, unit, certain }) => certain && path === node.file && unit === node.index)
          ? { from: this.graph.nodeAt(file, index), line, kind }
          : [],
      );
    });
    return uniqueBy(uses, ({ from, line }) => `${line} ${from.id}`);
  }

  /** In bytes. */
  sizeOf(paths: Iterable<string>): number {
    return this.facts.sizeOf(paths);
  }

  /** Of all source files, in bytes. */
  get codeSize(): number {
    return this.facts.codeSize();
  }

  /** Where a unit's name can mean it. */
  #reachOf(unit: GraphUnit): "file" | "directory" | "anywhere" {
    if (!isPrivateFunction(unit)) return "anywhere";
    const owner = unit.parent === null ? undefined : this.graph.unitAt(unit.file, unit.parent);
    if (owner?.type === "function" || owner?.type === "method") return "file";
    return this.facts.dialectAt(unit.file)?.clues.privateReach ?? "anywhere";
  }

  /** A constructor is called by the name of its class. Outside Ruby, `initialize` is a method like any other. */
  #spell({ name, file, parent }: GraphUnit): string {
    const own = bareName(name);
    if (parent === null || !CONSTRUCTOR_NAME.test(own)) return own;
    const owner = bareName(this.graph.unitAt(file, parent).name);
    if (own !== "initialize") return owner;
    return this.facts.dialectAt(file)?.family === "ruby" ? `${owner}.new` : own;
  }
}
