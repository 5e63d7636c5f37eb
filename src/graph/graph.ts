/**
 * The call graph. `store/` keeps each file's facts in SQLite, and `resolve/` turns their sites into *edges*, from a use
 * to the unit used. An edge is *certain* or *possible*. An *open* site is one of which only the name is known.
 * What cannot be resolved at all is searched for names: see `mentions.ts` and `skipped.ts`.
 */

import type { Database } from "bun:sqlite";
import { lazy, memoize } from "../support/lazy.ts";
import { bareName } from "../syntax/anchors.ts";
import { MODULE_UNIT, type UnitFacts } from "../syntax/facts/index.ts";
import type { Unit } from "../syntax/unit.ts";
import { Imports } from "./imports.ts";
import { type Mention, Mentions, wordIn } from "./mentions.ts";
import type { Probe } from "./probe.ts";
import type { Resolution } from "./resolve/resolve.ts";
import type { SkippedFiles } from "./skipped.ts";
import { DamagedGraph, KIND } from "./store/database.ts";
import type { Work } from "./store/update.ts";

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
  readonly #facts = lazy(async () => new (await import("./store/stored-facts.ts")).StoredFacts(this.db));
  readonly imports = lazy(() => new Imports(this.db));
  readonly #mentions = lazy(() => new Mentions(this.db));

  constructor(
    private readonly db: Database,
    readonly work: Work,
    readonly skipped: SkippedFiles,
  ) {}

  /** In source order. */
  readonly fileUnits = memoize((path: string): GraphUnit[] =>
    this.#units(`${UNITS} WHERE path = ? ORDER BY unit`, path),
  );

  unit(path: string, { name, nameLine }: Pick<Unit, "name" | "nameLine">): GraphUnit | undefined {
    return this.fileUnits(path).find((unit) => unit.name === name && unit.nameLine === nameLine);
  }

  /** The units of a file, or of every file below a directory. The root is ".". */
  unitsUnder(path: string): GraphUnit[] {
    return this.#units(`${UNITS} WHERE ${BELOW} ORDER BY path, unit`, path);
  }

  /** Whether the graph has read this file, or any below this directory. */
  covers(path: string): boolean {
    return this.db.query(`SELECT 1 FROM files WHERE ${BELOW} LIMIT 1`).get(path) !== null;
  }

  readonly isPublished = memoize(
    (key: string): boolean => this.db.query("SELECT 1 FROM published WHERE key = ? LIMIT 1").get(key) !== null,
  );

  /** The units whose name, with its owners or without, passes a test. */
  unitsNamed(matches: (name: string) => boolean): GraphUnit[] {
    const names = this.db.query<{ name: string }, []>("SELECT DISTINCT name FROM units").all();
    const wanted = JSON.stringify(names.map(({ name }) => name).filter(matches));
    return this.#units(`${UNITS} WHERE name IN (SELECT value FROM json_each(?)) ORDER BY path, unit`, wanted);
  }

  usesOf({ file, index, anchor }: GraphNode): Use[] {
    this.noteName(anchor.replace(/@\d+$/, ""));
    const sql = `SELECT ${USE_COLUMNS} FROM edges u ${USERS} WHERE targetFile = ${FILE_ID} AND targetUnit = ?2`;
    return this.#uses(`${sql} ${USE_ORDER}`, file, index);
  }

  /** Quicker than `usesOf` for a unit with many. */
  isUsedByOtherFile({ file, index }: GraphNode): boolean {
    const sql = `SELECT 1 FROM edges WHERE targetFile = ${FILE_ID} AND targetUnit = ?2 AND kind != ${KIND.override}`;
    return this.db.query(`${sql} AND file != targetFile LIMIT 1`).get(file, index) !== null;
  }

  /** The unresolved sites with the unit's name or a slot that it fills, in the same family of languages. */
  openUses({ file, index }: GraphNode): Use[] {
    const own = `file = ${FILE_ID} AND unit = ?2`;
    const names = `SELECT bare FROM units WHERE ${own} UNION SELECT name FROM open WHERE ${own} AND kind = ${KIND.override}`;
    const sql = `SELECT ${USE_COLUMNS} FROM open u ${USERS} WHERE u.name IN (${names}) AND kind != ${KIND.override}`;
    const uses = this.#uses(`${sql} AND family = (SELECT family FROM files WHERE path = ?1) ${USE_ORDER}`, file, index);
    for (const { from } of uses) this.skipped.unresolved.add(from.file);
    return uses;
  }

  /** The words that spell the unit's name, and for an export the patterns that load its file. */
  mentionsOf({ name, file, exported, parent }: GraphUnit): Mention[] {
    const word = wordIn(bareName(name));
    const mentions = this.#mentions();
    return [...(word ? mentions.of(word) : []), ...(exported && parent === null ? mentions.ofFile(file) : [])];
  }

  /** The places that load a file by a pattern. */
  loadersOf(path: string): Mention[] {
    return this.#mentions().ofFile(path);
  }

  /** Records that the answer depends on who uses or defines this name. */
  noteName(name: string): void {
    const word = wordIn(bareName(name));
    if (word) this.skipped.words.add(word);
  }

  /** The members of supertypes that a unit overrides or implements. */
  overriddenBy({ file, index }: GraphNode): GraphUnit[] {
    const sql = `SELECT path, targetUnit AS unit FROM edges JOIN files ON id = targetFile
      WHERE file = ${FILE_ID} AND unit = ?2 AND kind = ${KIND.override} ORDER BY path, unit`;
    const rows = this.db.query<{ path: string; unit: number }, [string, number]>(sql).all(file, index);
    return rows.map(({ path, unit }) => this.unitAt(path, unit));
  }

  /** Whether a unit may override a member of a type from outside the repository. */
  mayOverrideForeign({ file, index }: GraphNode): boolean {
    const sql = `SELECT 1 FROM open WHERE file = ${FILE_ID} AND unit = ?2 AND kind = ${KIND.override}`;
    return this.db.query(sql).get(file, index) !== null;
  }

  nodeAt(path: string, index: number): GraphNode {
    return index === MODULE_UNIT ? graphNode(path, index, MODULE_ANCHOR) : this.unitAt(path, index);
  }

  unitAt(path: string, index: number): GraphUnit {
    const unit = this.fileUnits(path)[index];
    if (!unit) throw new DamagedGraph(`${path} has no unit ${index}`);
    return unit;
  }

  /** Forward edges are not stored, so this resolves the file again. */
  readonly resolveSites = memoize(
    async (path: string): Promise<Resolution[]> => (await this.#facts()).resolve(path).resolutions,
  );

  /** For questions about a file that its edges do not answer. */
  async probe(path: string, language: string): Promise<Probe> {
    return new (await import("./probe.ts")).Probe(path, language, (await this.#facts()).resolve(path));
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

function graphNode(file: string, index: number, anchor: string): GraphNode {
  return { id: `${file}::${anchor}`, file, anchor, index };
}
