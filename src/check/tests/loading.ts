/** Which files load a file: by importing it, through a pattern, as a part of their package, or as a runner's setup. */

import { posix } from "node:path";
import type { Graph } from "../../graph/graph.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { isWithin } from "../../support/paths.ts";
import type { Suite } from "./suite.ts";

export class Loading {
  readonly #byFolder = lazy(() => Map.groupBy(this.suite.paths, (path) => posix.dirname(path)));

  constructor(
    private readonly graph: Graph,
    private readonly suite: Suite,
  ) {}

  /** The files, and all that load one of them however indirectly, each with the number of steps between. */
  findLoaders(paths: Iterable<string>): Map<string, number> {
    const steps = new Map([...paths].map((path) => [path, 0]));
    for (const [path, count] of steps) for (const loader of this.#loadersOf(path)) steps.getOrInsert(loader, count + 1);
    return steps;
  }

  /** The files that may load anything, since they lead to an import that could not be followed. */
  readonly listLost = lazy(() => this.findLoaders(this.graph.imports().listLostImporters()));

  /** The files of its folder and its language. */
  listSiblings(path: string): string[] {
    const { rulesOf } = this.suite;
    return (this.#byFolder().get(posix.dirname(path)) ?? []).filter((each) => rulesOf(each) === rulesOf(path));
  }

  /** The tests for which a runner loads this file. */
  listSetUp(path: string): string[] {
    const { setupFiles, candidates, rulesOf } = this.suite;
    return setupFiles
      .filter((setup) => setup.path === path)
      .flatMap(({ folder, only = /./ }) =>
        [...candidates].filter((test) => isWithin(test, folder) && only.test(test) && rulesOf(test) === rulesOf(path)),
      );
  }

  readonly #loadersOf = memoize((path: string): string[] => {
    const { graph, suite } = this;
    const rules = suite.rulesOf(path);
    const exists = suite.paths.has(path);
    if (rules?.loads !== "folder") {
      const importers = exists ? graph.imports().importersOf(path) : graph.imports().seekersOf(path);
      return [...importers, ...graph.loadersOf(path).map(({ file }) => file), ...this.listSetUp(path)];
    }
    const siblings = this.listSiblings(path);
    // A package's tests are not a part of what others import.
    if (suite.candidates.has(path)) return siblings.filter((each) => suite.candidates.has(each));
    return [...siblings, ...graph.imports().importersOf(exists ? path : (siblings[0] ?? path))];
  });
}
