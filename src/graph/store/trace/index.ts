/**
 * Finds the uses of a few units without the whole graph. It only chooses files and sites, and `resolve/` resolves them.
 *
 * A site can use a unit only through a *carrier*: the unit's own name, or another that leads to it, such as an alias,
 * a re-export, a subclass or a table of handlers. A trace starts in the unit's file. In each file, `flow.ts` finds the
 * terms that may carry the unit, and `confirm.ts` checks those that other files can reach. Their names are carriers,
 * and the files with those words come next.
 */

import type { Database } from "bun:sqlite";
import { lazy } from "../../../support/lazy.ts";
import { debug } from "../../../support/log.ts";
import { importTag, listWords, PICKS_MEMBERS, wordOfKey } from "../../../syntax/facts/clues.ts";
import type { Site } from "../../../syntax/facts/index.ts";
import { nameOfKey } from "../../../syntax/facts/terms.ts";
import type { Need } from "../../demand.ts";
import { dialectOf } from "../../dialects.ts";
import { Evaluator } from "../../resolve/evaluator.ts";
import { type Resolution, resolveFile } from "../../resolve/resolve.ts";
import { type ClueFile, findByClues } from "../clues.ts";
import type { SourceFacts, StoredFacts } from "../stored-facts.ts";
import { confirm } from "./confirm.ts";
import { Flow, VIRTUAL } from "./flow.ts";
import { type Carries, FUNCTION, INSIDE, MARK, OWNER, Sought } from "./sought.ts";

/** A file is often visited again, and its terms take long to load and much memory to keep. */
const MAX_KEPT_SITES = 100_000;

export class Trace {
  /** Every file that has come up. */
  readonly files = new Set<string>();
  /** The files that `advance` visits, which must be parsed by then. */
  readonly pending = new Set<string>();
  /** For each file, its sites with only those targets and names that were sought. */
  readonly found = new Map<string, Resolution[]>();
  readonly #sought: Sought;
  /** The files of the family. */
  readonly #members: readonly ClueFile[];
  /** The units whose overridden members are wanted. */
  readonly #overriding = new Map<string, Set<number>>();
  /** The files with an owner that a later carrier among its members may yet confirm. */
  readonly #doubtful = new Set<string>();
  readonly #kept = new Map<string, { source: SourceFacts; flow: Flow }>();
  #keptSites = 0;

  /** For each family of languages, one trace for the needs that take certain edges only and one for the rest. */
  static plan(db: Database, facts: StoredFacts, needs: readonly Need[]): Trace[] {
    const traces = new Map<string, Trace>();
    const traceOf = (family: string, isCertainOnly = false): Trace =>
      traces.getOrInsertComputed(`${family} ${isCertainOnly}`, () => new Trace(db, facts, family, isCertainOnly));
    const inFull = new Set(needs.flatMap(([kind, ...unit]) => (kind === "uses" ? unit.join() : [])));
    for (const need of needs) {
      if (need[0] === "open") traceOf(need[1]).#seekName(need[2]);
      if (need[0] !== "uses" && need[0] !== "certain" && need[0] !== "overridden") continue;
      const [kind, path, unit] = need;
      const trace = traceOf(
        facts.dialectAt(path)?.family ?? "",
        kind === "certain" && !inFull.has([path, unit].join()),
      );
      if (kind === "overridden") trace.#overriding.getOrInsert(path, new Set()).add(unit);
      else trace.#sought.addUnit(path, unit);
      trace.#enqueue([path]);
    }
    return [...traces.values()];
  }

  private constructor(
    private readonly db: Database,
    private readonly facts: StoredFacts,
    private readonly family: string,
    private readonly isCertainOnly: boolean,
  ) {
    this.#members = facts.clues().filter(({ language }) => language && dialectOf(language).family === family);
    // A computed name gives no certain edge.
    this.#sought = new Sought(!isCertainOnly && findByClues(this.#members, [PICKS_MEMBERS]).length > 0);
  }

  /** Visits the pending files. One stays pending if it rests on a file that is not parsed, which `facts` then lists. */
  advance(): void {
    for (const path of [...this.pending]) {
      const { misses } = this.facts;
      this.pending.delete(path);
      this.#visit(path);
      if (this.facts.misses > misses) this.pending.add(path);
    }
  }

  #seekName(name: string): void {
    this.#sought.names.add(name);
    this.#addCarrier(wordOfKey(name), MARK);
  }

  #visit(path: string): void {
    const opened = this.#open(path);
    if (!opened) return;
    const { source, flow } = opened;
    const { dialect, facts } = source;
    flow.spread();
    const project = this.facts.openProject(source);
    const evaluator = new Evaluator(project, dialect);
    const root = { key: undefined, term: facts.root };
    for (const { key, term } of [...flow.exposures, root]) {
      // A module that is published is found by its importers, and not by its name.
      if (term.op === "either" && term.of[0] === facts.root) continue;
      const known = key === undefined ? (this.#sought.modules.get(path) ?? 0) : this.#sought.carriedByKey(key);
      const suspected = flow.of(term) & ~VIRTUAL & ~known;
      if (suspected === 0) continue;
      const carries =
        flow.of(term) & VIRTUAL ? suspected : confirm(evaluator, this.#sought, evaluator.start(term, path), suspected);
      if (suspected & ~carries & OWNER) this.#doubtful.add(path);
      if (key === undefined) this.#addModule(source, carries);
      else this.#addCarrier(wordOfKey(key), carries);
    }

    const isOwn = ({ kind, unit }: Site): boolean => kind === "override" && !!this.#overriding.get(path)?.has(unit);
    const mayUse = ({ kind, target }: Site): boolean =>
      (flow.of(target) & (kind === "call" ? MARK | FUNCTION | OWNER : MARK)) !== 0;
    const resolutions = resolveFile(project, dialect, path, facts.sites, (site) => isOwn(site) || mayUse(site));
    this.found.set(
      path,
      resolutions.map((each) => (isOwn(each.site) ? each : this.#keepSought(each))),
    );
  }

  /** Other targets may have earlier sites that were not resolved, so their edges would differ from the whole graph's. */
  #keepSought({ site, targets, open, slots, foreign }: Resolution): Resolution {
    const isSought = (name: string): boolean => site.kind !== "override" && this.#sought.names.has(nameOfKey(name));
    return {
      ...{ site, foreign, open: open.filter(isSought), slots: slots.filter(isSought) },
      targets: targets.filter(
        ({ path, unit, certain }) => this.#sought.hasUnit(path, unit) && (certain || !this.isCertainOnly),
      ),
    };
  }

  #open(path: string): { source: SourceFacts; flow: Flow } | undefined {
    const source = this.#kept.has(path) ? undefined : this.facts.load(path);
    if (!source) return this.#kept.get(path);
    const { modules } = this.#sought;
    const carriedByModule = (specifier: string): Carries => {
      const location = modules.size > 0 && this.facts.openProject().locate(source.dialect, specifier, path);
      return (typeof location === "object" && "path" in location && modules.get(location.path)) || 0;
    };
    const opened = { source, flow: new Flow(source, this.#sought, carriedByModule) };
    this.#keptSites += source.facts.sites.length;
    if (this.#keptSites < MAX_KEPT_SITES) this.#kept.set(path, opened);
    return opened;
  }

  /** The files with the word come next, if they also have the other clues. */
  #addCarrier(word: string, carries: Carries, ...clues: string[]): void {
    const known = this.#sought.carriers.get(word) ?? 0;
    if ((known | carries) === known) return;
    this.#sought.carriers.set(word, known | carries);
    const paths = findByClues(this.#members, [word, ...clues]);
    debug(`the carrier ${word} is in ${paths.length} files`);
    this.#enqueue(paths);
    if (carries & ~known & MARK) this.#enqueue(this.#doubtful);
  }

  #addModule({ path, dialect }: SourceFacts, carries: Carries): void {
    if (!(carries & (INSIDE | OWNER))) return;
    const { modules } = this.#sought;
    modules.set(path, (modules.get(path) ?? 0) | carries);
    const word = listWords(dialect.clues.nameModule?.(path) ?? "").at(-1);
    if (word === undefined) {
      this.#enqueue(this.#findWholeImporters(path));
    } else {
      this.#addCarrier(word, carries, PICKS_MEMBERS);
      this.#enqueue(findByClues(this.#members, [importTag(word)]));
    }
  }

  #findWholeImporters(module: string): string[] {
    const project = this.facts.openProject();
    return this.#wholeImports().flatMap(({ path, dialect, specifier }) => {
      const location =
        dialect.clues.mayLeadTo?.(specifier, module) !== false && project.locate(dialect, specifier, path);
      return typeof location === "object" && "path" in location && location.path === module ? path : [];
    });
  }

  readonly #wholeImports = lazy(() => {
    const sql = "SELECT path, language, imports FROM clues JOIN files ON id = file WHERE family = ? AND imports != ''";
    const rows = this.db.query<Record<"path" | "language" | "imports", string>, [string]>(sql).all(this.family);
    return rows.flatMap(({ path, language, imports }) =>
      imports.split("\n").map((specifier) => ({ path, dialect: dialectOf(language), specifier })),
    );
  });

  #enqueue(paths: Iterable<string>): void {
    for (const path of paths) for (const set of [this.files, this.pending]) set.add(path);
  }
}
