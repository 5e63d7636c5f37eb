/**
 * The call graph. `store/` keeps each file's facts in SQLite, and `resolve/` turns their sites into *edges*, from a use
 * to the unit used. An edge is *certain* or *possible*. An *open* site is one of which only the name is known.
 * What cannot be resolved at all is searched for names: see `mentions.ts` and `skipped.ts`.
 */

import type { Database } from "bun:sqlite";
import { lazy, memoize } from "../support/lazy.ts";
import { bareName } from "../syntax/anchors.ts";
import { LOADS_BY_PATTERN, listWords } from "../syntax/facts/clues.ts";
import { MODULE_UNIT, type UnitFacts } from "../syntax/facts/index.ts";
import { nameOfKey } from "../syntax/facts/terms.ts";
import type { Unit } from "../syntax/unit.ts";
import type { Demand } from "./demand.ts";
import { Imports } from "./imports.ts";
import { type Mention, Mentions, wordIn } from "./mentions.ts";
import type { Probe } from "./probe.ts";
import type { Resolution, SiteFilter } from "./resolve/resolve.ts";
import type { SkippedFiles } from "./skipped.ts";
import { DamagedGraph, KIND } from "./store/database.ts";
import type { GraphStore } from "./store/index.ts";
import type { ResolvedFile } from "./store/stored-facts.ts";
import type { Work } from "./store/update.ts";
import { TextSearch } from "./text-search.ts";

/** A unit, or the code of a file that lies outside every unit. */
export interface GraphNode {
  /** `PATH::ANCHOR`. */
  readonly id: string;
  readonly file: string;
  readonly anchor: string;
  /** The index in the file's outline. */
  readonly index: number;
}

export interface GraphUnit extends GraphNode, UnitFacts {}

export interface Use {
  readonly from: GraphNode;
  readonly line: number;
  readonly kind: keyof typeof KIND;
}

interface UnitRow extends Pick<Unit, "name" | "type" | "signature" | "doc" | "nameLine" | "parent"> {
  readonly path: string;
  readonly unit: number;
  readonly suffix: string;
  readonly first: number;
  readonly last: number;
  readonly exported: number;
  readonly entry: number;
}

interface UseRow {
  readonly path: string;
  readonly unit: number;
  readonly anchor: string | null;
  readonly line: number;
  readonly kind: number;
}

const MODULE_ANCHOR = "<module>";
const KINDS = Object.keys(KIND) as (keyof typeof KIND)[];
const FILE_ID = "(SELECT id FROM files WHERE path = ?1)";
const BELOW = "?1 = '.' OR path = ?1 OR substr(path, 1, length(?1) + 1) = ?1 || '/'";
const UNITS = "SELECT path, units.* FROM units JOIN files ON id = file";
/** Joins to a table of uses with the alias `u`. */
const USERS = "JOIN files ON id = u.file LEFT JOIN units ON units.file = u.file AND units.unit = u.unit";
const USE_COLUMNS = "path, u.unit, units.name || suffix AS anchor, line, kind";
const USE_ORDER = "ORDER BY path, line, u.unit, kind";

export class Graph {
  readonly work: Work;
  private readonly db: Database;
  readonly #mentions = lazy(() => new Mentions(this.db));

  constructor(
    private readonly store: GraphStore,
    private readonly demand: Demand,
    readonly skipped: SkippedFiles,
  ) {
    this.db = store.db;
    this.work = store.work;
  }

  readonly imports = lazy((): Imports => {
    this.demand.require("whole");
    return new Imports(this.db);
  });

  /** In source order. */
  readonly fileUnits = memoize((path: string): GraphUnit[] => {
    this.demand.require("file", path);
    return this.#units(`${UNITS} WHERE path = ? ORDER BY unit`, path);
  });

  unit(path: string, { name, nameLine }: Pick<Unit, "name" | "nameLine">): GraphUnit | undefined {
    return this.fileUnits(path).find((unit) => unit.name === name && unit.nameLine === nameLine);
  }

  /** The units of a file, or of every file below a directory. The root is ".". */
  unitsUnder(path: string): GraphUnit[] {
    const unparsed = `SELECT path FROM files WHERE NOT parsed AND (${BELOW})`;
    for (const file of this.db.query<{ path: string }, [string]>(unparsed).all(path))
      this.demand.require("file", file.path);
    return this.#units(`${UNITS} WHERE ${BELOW} ORDER BY path, unit`, path);
  }

  /** Whether the graph has read this file, or any below this directory. */
  covers(path: string): boolean {
    return this.db.query(`SELECT 1 FROM files WHERE ${BELOW} LIMIT 1`).get(path) !== null;
  }

  readonly isPublished = memoize(
    (key: string): boolean =>
      this.demand.require("whole") && this.db.query("SELECT 1 FROM published WHERE key = ? LIMIT 1").get(key) !== null,
  );

  /** The units whose name passes a test. If every such name holds some `text`, only the files with that are parsed. */
  unitsNamed(matches: (name: string) => boolean, text = ""): GraphUnit[] {
    if (!this.#requireText(text)) return [];
    const wanted = JSON.stringify(this.#names().filter(matches));
    return this.#units(`${UNITS} WHERE name IN (SELECT value FROM json_each(?)) ORDER BY path, unit`, wanted);
  }

  usesOf(node: GraphNode): Use[] {
    return this.#usesOf(node, "uses");
  }

  /** The calls and references that surely mean the unit, which takes less parsing than all its uses. */
  certainUsesOf(node: GraphNode): Use[] {
    return this.#usesOf(node, "certain").filter(({ kind }) => kind === "call" || kind === "reference");
  }

  #usesOf({ file, index }: GraphNode, need: "uses" | "certain"): Use[] {
    const unit = this.fileUnits(file)[index];
    // Only a possible use can be in a file that the trace does not reach.
    if (unit && !isPrivateFunction(unit)) this[need === "uses" ? "expectName" : "noteName"](unit.name);
    if (!unit || !this.demand.require(need, file, index)) return [];
    const sql = `SELECT ${USE_COLUMNS} FROM edges u ${USERS} WHERE targetFile = ${FILE_ID} AND targetUnit = ?2`;
    return this.#uses(`${sql} ${USE_ORDER}`, file, index);
  }

  /** Quicker than `usesOf` for a unit with many. */
  isUsedByOtherFile({ file, index }: GraphNode): boolean {
    if (!this.demand.require("uses", file, index)) return false;
    const sql = `SELECT 1 FROM edges WHERE targetFile = ${FILE_ID} AND targetUnit = ?2 AND kind != ${KIND.override}`;
    return this.db.query(`${sql} AND file != targetFile LIMIT 1`).get(file, index) !== null;
  }

  /** The unresolved sites with the unit's name or a slot that it fills, in the same family of languages. */
  openUses({ file, index }: GraphNode): Use[] {
    const own = `file = ${FILE_ID} AND unit = ?2`;
    const names = `SELECT bare AS name FROM units WHERE ${own} UNION SELECT name FROM open WHERE ${own} AND kind = ${KIND.override}`;
    const family = "SELECT family FROM files WHERE path = ?1";
    if (!this.demand.isComplete) {
      const rows = this.db
        .query<{ name: string; family: string }, [string, number]>(`SELECT name, (${family}) AS family FROM (${names})`)
        .all(file, index);
      // A slot ends in a member's name, and a test's title is no name.
      const members = rows.filter(
        ({ name }) => !name.includes(" ") || name !== bareName(this.unitAt(file, index).name),
      );
      const met = members.map(({ name, family }) => this.demand.require("open", family, nameOfKey(name)));
      if (!this.demand.require("overridden", file, index) || met.includes(false)) return [];
    }
    const sql = `SELECT ${USE_COLUMNS} FROM open u ${USERS} WHERE u.name IN (${names}) AND kind != ${KIND.override}`;
    const uses = this.#uses(`${sql} AND family = (${family}) ${USE_ORDER}`, file, index);
    for (const { from } of uses) this.skipped.unresolved.add(from.file);
    return uses;
  }

  /** The words that spell the unit's name, and for an export the patterns that load its file. */
  mentionsOf({ name, file, exported, parent }: GraphUnit): Mention[] {
    const word = wordIn(bareName(name));
    const spelled = word && this.expectName(name) ? this.#mentions().of(word) : [];
    return [...spelled, ...(exported && parent === null ? this.loadersOf(file) : [])];
  }

  /** The places that load a file by a pattern. */
  loadersOf(path: string): Mention[] {
    return this.demand.require("clues", LOADS_BY_PATTERN) ? this.#mentions().ofFile(path) : [];
  }

  /** Records that the answer depends on who uses or defines this name. */
  noteName(name: string): void {
    const word = wordIn(bareName(name));
    if (word) this.skipped.words.add(word);
  }

  /** The same, and has the files that hold the name parsed. Returns whether they are. */
  expectName(name: string): boolean {
    const word = wordIn(bareName(name));
    this.noteName(name);
    return word === undefined || this.#requireText(word);
  }

  /** The members of supertypes that a unit overrides or implements. */
  overriddenBy({ file, index }: GraphNode): GraphUnit[] {
    if (!this.demand.require("overridden", file, index)) return [];
    const sql = `SELECT path, targetUnit AS unit FROM edges JOIN files ON id = targetFile
      WHERE file = ${FILE_ID} AND unit = ?2 AND kind = ${KIND.override} ORDER BY path, unit`;
    const rows = this.db.query<{ path: string; unit: number }, [string, number]>(sql).all(file, index);
    return rows.map(({ path, unit }) => this.unitAt(path, unit));
  }

  /** Whether a unit may override a member of a type from outside the repository. */
  mayOverrideForeign({ file, index }: GraphNode): boolean {
    const sql = `SELECT 1 FROM open WHERE file = ${FILE_ID} AND unit = ?2 AND kind = ${KIND.override}`;
    return this.demand.require("overridden", file, index) && this.db.query(sql).get(file, index) !== null;
  }

  nodeAt(path: string, index: number): GraphNode {
    return index === MODULE_UNIT ? graphNode(path, index, MODULE_ANCHOR) : this.unitAt(path, index);
  }

  unitAt(path: string, index: number): GraphUnit {
    const unit = this.fileUnits(path)[index];
    if (!unit) throw new DamagedGraph(`${path} has no unit ${index}`);
    return unit;
  }

  /** Forward edges are not stored, so this resolves the file again. The fewer sites are wanted, the less is parsed. */
  async resolveSites(path: string, isWanted: SiteFilter): Promise<Resolution[]> {
    return (await this.#resolve(path, isWanted)).resolutions;
  }

  /** The sites of a file that have a name by which it uses one of the units. */
  async resolveUses(path: string, units: readonly GraphUnit[]): Promise<Resolution[]> {
    const nameOf = (text: string): string | undefined => listWords(text).at(-1);
    const own = new Set(units.map(({ name }) => nameOf(name)));
    const lines = units
      .flatMap((unit) => this.usesOf(unit))
      .flatMap(({ from, line }) => (from.file === path ? line : []));
    const sites = Map.groupBy((await this.#load(path))?.facts.sites ?? [], ({ line }) => line);
    // Where a line lacks the units' own names, any of its names may be the alias.
    const written = lines.map((line) => sites.get(line)?.map(({ text }) => nameOf(text)) ?? []);
    const names = own.union(new Set(written.filter((each) => !each.some((name) => own.has(name))).flat()));
    return this.resolveSites(path, ({ text }) => names.has(nameOf(text)));
  }

  /** For questions about a file that its edges do not answer. Its `resolutions` are those of the wanted sites. */
  async probe(path: string, language: string, isWanted: SiteFilter = () => false): Promise<Probe> {
    const { Probe } = await import("./probe.ts");
    return new Probe(path, language, await this.#resolve(path, isWanted));
  }

  async searchText(): Promise<TextSearch> {
    return new TextSearch(this, await this.store.facts(), this.demand);
  }

  readonly #load = memoize(async (path: string) => (await this.store.facts()).load(path));

  async #resolve(path: string, isWanted: SiteFilter): Promise<ResolvedFile> {
    return (await this.store.facts()).resolve(await this.#load(path), isWanted);
  }

  readonly #names = lazy((): string[] => this.db.query("SELECT DISTINCT name FROM units").values().flat() as string[]);

  #requireText(text: string): boolean {
    const words = listWords(text);
    return words.length > 0 ? this.demand.require("clues", ...words) : this.demand.require("whole");
  }

  #units(sql: string, value: string): GraphUnit[] {
    return this.db
      .query<UnitRow, [string]>(sql)
      .all(value)
      .map(({ path, unit, name, suffix, type, signature, doc, first, last, nameLine, parent, exported, entry }) => ({
        ...graphNode(path, unit, name + suffix),
        ...{ name, type, signature, doc, nameLine, parent },
        lines: { start: first, end: last },
        exported: exported === 1,
        entry: entry === 1,
      }));
  }

  #uses(sql: string, file: string, index: number): Use[] {
    return this.db
      .query<UseRow, [string, number]>(sql)
      .all(file, index)
      .map(({ path, unit, anchor, line, kind }) => ({
        from: graphNode(path, unit, anchor ?? MODULE_ANCHOR),
        line,
        kind: KINDS[kind] as Use["kind"],
      }));
  }
}

/** Other files seldom have its name because of it. */
export function isPrivateFunction({ exported, type }: Pick<Unit, "exported" | "type">): boolean {
  return !exported && type === "function";
}

function graphNode(file: string, index: number, anchor: string): GraphNode {
  return { id: `${file}::${anchor}`, file, anchor, index };
}
