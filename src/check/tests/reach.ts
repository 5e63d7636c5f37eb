/**
 * Which tests may run a unit. Each unit gets the set of tests that may run one of its users, until no set grows.
 *
 * A call that may mean any method of some name counts only for the tests that may also make a value of the method's
 * class. A method that the language or a library calls runs for all those tests.
 */

import { posix } from "node:path";
import { certainUses, findMentions, possibleUses } from "../../graph/callers.ts";
import type { Graph, GraphNode, GraphUnit, Use } from "../../graph/graph.ts";
import { TEST_FILE } from "../../languages/patterns.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { isWithin } from "../../support/paths.ts";
import { bareName } from "../../syntax/anchors.ts";
import { MODULE_UNIT } from "../../syntax/facts/index.ts";
import { sliceLines } from "../hunks.ts";
import type { Loading } from "./loading.ts";
import type { Suite } from "./suite.ts";

/** A set of files, one bit for each. */
type Bits = bigint;

interface Entry {
  readonly node: GraphNode;
  tests: Bits;
  /** The tests that may run one of its uncertain users. They count only if they are in `loaders` and the owner's. */
  possible: Bits;
  loaders: Bits;
  owner: Entry | undefined;
  /** The entries that this one uses, and so passes its tests on to. */
  readonly used: { readonly entry: Entry; readonly as: Role }[];
}

type Role = "user" | "possible user" | "owner";

const EVERY_TEST: Bits = -1n;
const CODE_TYPES: readonly string[] = ["function", "method", "constant"];

export class Reach {
  readonly #entries = new Map<string, Entry>();
  readonly #unexplored: Entry[] = [];
  readonly #bits = new Map<string, Bits>();

  /** Only the files that pass `isInScope` are searched for users. */
  constructor(
    private readonly graph: Graph,
    private readonly suite: Suite,
    private readonly loading: Loading,
    private readonly isInScope: (path: string) => boolean,
  ) {}

  /** The candidates that may run one of the units. */
  async findTests(nodes: readonly GraphNode[]): Promise<string[]> {
    const starts = nodes.map((node) => this.#enter(node));
    for (const entry of this.#unexplored) await this.#explore(entry);
    this.#unexplored.length = 0;
    const pending = new Set([...this.#entries.values()].reverse());
    for (const from of pending) {
      pending.delete(from);
      for (const { entry, as } of from.used) {
        if (as === "possible user") entry.possible |= from.tests;
        const possible = entry.possible & entry.loaders & (entry.owner?.tests ?? EVERY_TEST);
        const tests = entry.tests | possible | (as === "user" ? from.tests : 0n);
        if (tests !== entry.tests) pending.add(entry);
        entry.tests = tests;
      }
    }
    const found = starts.reduce((bits, { tests }) => bits | tests, 0n);
    return [...this.#bits].flatMap(([path, bit]) => (found & bit ? path : []));
  }

  /** Whether a unit is a test or lies among them. */
  isTestCode({ file, index }: GraphNode): boolean {
    if (!this.suite.candidates.has(file)) return false;
    return this.suite.rulesOf(file)?.isTestCode?.(file, this.graph.fileUnits(file)[index]) ?? true;
  }

  #enter(node: GraphNode): Entry {
    return this.#entries.getOrInsertComputed(`${node.index} ${node.file}`, () => {
      const tests = this.isTestCode(node) ? this.#toBits([node.file]) : 0n;
      const entry = { node, tests, possible: 0n, loaders: EVERY_TEST, owner: undefined, used: [] };
      if (tests === 0n || !this.#isLeaf(node)) this.#unexplored.push(entry);
      return entry;
    });
  }

  #toBits(paths: Iterable<string>): Bits {
    let bits = 0n;
    for (const path of paths) {
      if (this.suite.candidates.has(path)) bits |= this.#bits.getOrInsert(path, 1n << BigInt(this.#bits.size));
    }
    return bits;
  }

  /** Whether only its own file can run a piece of test code. */
  #isLeaf({ file, index }: GraphNode): boolean {
    const rules = this.suite.rulesOf(file);
    if (rules?.loads && this.loading.findLoaders([file]).size === 1) return true;
    const unit = this.graph.fileUnits(file)[index];
    return unit?.type === "function" && rules?.isCase(unit) === true;
  }

  readonly #loadersOf = memoize((file: string): Bits => this.#toBits(this.loading.findLoaders([file]).keys()));

  /** A file that no test imports may be loaded by name, as a plugin is, by whatever loads the rest of its folder. */
  readonly #possibleLoadersOf = memoize((file: string): Bits => {
    if (this.suite.rulesOf(file)?.loads !== "anything") return EVERY_TEST;
    return this.#loadersOf(file) || this.#toBits(this.loading.findLoaders(this.loading.listSiblings(file)).keys());
  });

  async #explore(entry: Entry): Promise<void> {
    const { graph } = this;
    const { file, index } = entry.node;
    const link = (nodes: readonly GraphNode[], as: Role): void => {
      const entries = nodes.filter((node) => this.isInScope(node.file)).map((node) => this.#enter(node));
      for (const each of new Set(entries)) each.used.push({ entry, as });
    };
    entry.loaders = this.#possibleLoadersOf(file);
    if (index === MODULE_UNIT) {
      // Code outside the units may leave its result in any of them, or anywhere else once the file is loaded.
      entry.tests |= this.#loadersOf(file);
      if (!this.isTestCode(entry.node)) link(graph.fileUnits(file), "user");
      return;
    }
    const unit = graph.unitAt(file, index);
    const owner = this.#findOwner(unit);
    const [certain, possible] = [certainUses(graph, unit), possibleUses(graph, unit)];
    const hasUses = certain.length + possible.length > 0;
    // What a test file declares is seldom meant by a name that could not be resolved in another file.
    const isNear = ({ from }: Use): boolean => from.file === file || !this.isTestCode(unit);
    const uncertain = [...possible, ...findMentions(graph, unit, hasUses)].filter(isNear);
    link(await this.#listUsers(unit, certain), "user");
    link(await this.#listUsers(unit, uncertain), "possible user");
    link(await this.#listHiddenUsers(unit, owner, hasUses), "user");
    if (owner) {
      entry.owner = this.#enter(owner);
      link([owner], "owner");
    } else if (bareName(unit.name) === "main") entry.tests |= this.#toBits(await this.#listStarters(file));
  }

  /** Code that only names a class as a type makes no value of it, unless a framework reads that type. */
  async #listUsers(unit: GraphUnit, uses: readonly Use[]): Promise<GraphNode[]> {
    const rules = this.suite.rulesOf(unit.file);
    const namesAsType = unit.type === "class" ? rules?.namesAsType : undefined;
    const users: GraphNode[] = [];
    for (const { from, kind } of uses) {
      const user = this.graph.fileUnits(from.file)[from.index];
      // A hook looks up the methods of a new class by name to inspect them, and not to run them.
      if (kind === "mention" && user && bareName(user.name) === rules?.subclassHook) continue;
      const isPlain = !user || (CODE_TYPES.includes(user.type) && (!user.entry || user.type === "method"));
      if (!namesAsType || kind !== "reference" || !isPlain) users.push(from);
      else if (!namesAsType(bareName(unit.name), await this.#readSource(from))) users.push(from);
    }
    return users;
  }

  /** What runs a unit without naming it: the language, a library, or the runner. */
  async #listHiddenUsers(unit: GraphUnit, owner: GraphUnit | undefined, hasUses: boolean): Promise<GraphNode[]> {
    const { graph } = this;
    const rules = this.suite.rulesOf(unit.file);
    const name = bareName(unit.name);
    if (owner && name === rules?.subclassHook) {
      const users = certainUses(graph, owner).map(({ from }) => from);
      return users.filter(
        ({ file, index }) => this.suite.candidates.has(file) || graph.fileUnits(file)[index]?.type === "class",
      );
    }
    const isImplicit =
      graph.mayOverrideForeign(unit) ||
      (unit.type === "method" ? rules?.implicitMethods : rules?.implicitFunctions)?.test(name);
    if (owner) return CODE_TYPES.includes(owner.type) || isImplicit || (unit.entry && !hasUses) ? [owner] : [];
    if (name === "main") return [];
    if (unit.entry && rules?.isRequestedByName?.(await this.#readSource(unit))) return this.#listRequesters(unit);
    const isHook = !hasUses && this.loading.listSetUp(unit.file).length > 0;
    return isImplicit || unit.entry || isHook ? [graph.nodeAt(unit.file, MODULE_UNIT)] : [];
  }

  /** A method may be declared outside its type, even in another file of the folder. */
  #findOwner({ file, parent, name, type }: GraphUnit): GraphUnit | undefined {
    const holder = parent === null ? undefined : this.graph.unitAt(file, parent);
    if (holder && holder.type !== "module") return holder;
    if (type !== "method") return undefined;
    const ownerName = name.slice(0, -bareName(name).length - "::".length);
    const isOwner = (unit: GraphUnit): boolean => unit.name === ownerName;
    return (
      this.graph.fileUnits(file).find(isOwner) ??
      this.loading.listSiblings(file).flatMap(this.graph.fileUnits).find(isOwner)
    );
  }

  readonly #readLines = memoize(async (file: string) => (await this.suite.read(file)).split("\n"));

  /** A unit's text, or that of the file outside its units. */
  async #readSource({ file, index }: GraphNode): Promise<string> {
    const [lines, units] = [await this.#readLines(file), this.graph.fileUnits(file)];
    const unit = units[index];
    if (unit) return sliceLines(lines, unit.lines).join("\n");
    const outside = [...lines];
    for (const {
      lines: { start, end },
    } of units)
      outside.fill("", start - 1, end);
    return outside.join("\n");
  }

  /** The tests and fixtures that name a fixture, among the files that can see it. */
  async #listRequesters(fixture: GraphUnit): Promise<GraphNode[]> {
    const { graph, suite } = this;
    const name = bareName(fixture.name);
    const loaders = this.loading.findLoaders([fixture.file]);
    const setups = suite.setupFiles
      .map(({ path }) => path)
      .filter((path) => isWithin(path, posix.dirname(fixture.file)) || isWithin(fixture.file, posix.dirname(path)));
    const requesters: GraphNode[] = [];
    for (const path of new Set([...loaders.keys(), ...setups])) {
      const text = await suite.read(path);
      if (!text.includes(name)) continue;
      const lines = text.split("\n").flatMap((line, index) => (line.split(/\W+/).includes(name) ? index + 1 : []));
      const units = graph.fileUnits(path);
      for (const line of suite.candidates.has(path) ? lines.slice(0, 1) : lines) {
        const holder = units.find(({ lines: { start, end } }) => start <= line && line <= end);
        if (holder || suite.candidates.has(path)) requesters.push(holder ?? graph.nodeAt(path, MODULE_UNIT));
      }
    }
    return requesters;
  }

  /** The tests that start a program, which may be the one whose `main` is in this file. */
  async #listStarters(file: string): Promise<string[]> {
    const rules = this.suite.rulesOf(file);
    return (await this.#allStarters()).filter((path) => this.suite.rulesOf(path) === rules);
  }

  readonly #allStarters = lazy(async (): Promise<string[]> => {
    const { suite } = this;
    const starters: string[] = [];
    for (const path of suite.paths) {
      const pattern = suite.rulesOf(path)?.startsProgram;
      if (pattern && TEST_FILE.test(path) && pattern.test(await suite.read(path))) starters.push(path);
    }
    return [...this.loading.findLoaders(starters).keys()];
  });
}
