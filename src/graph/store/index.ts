/**
 * The stored graph of one snapshot. Every file is *skimmed* for its clues. It is *parsed* into facts when a query needs
 * it. The graph is *complete* once every file is parsed and resolved, and until then it is *partial*.
 */

import type { Database } from "bun:sqlite";
import { isManifest, mayBeSource } from "../../languages/index.ts";
import { unparsedKind } from "../../languages/unparsed.ts";
import { timed } from "../../support/log.ts";
import type { Reporter } from "../../support/reporter.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { retryWhileBusy } from "../../workspace/sqlite.ts";
import { isComplete, type Need } from "../demand.ts";
import { createLayout, type FileRow, hasCurrentLayout, storedFiles } from "./database.ts";
import type { StoredFacts } from "./stored-facts.ts";
import type { Difference, Update, Work } from "./update.ts";

/** Between its methods the database is in a transaction, so that other writers' changes stay invisible. */
export class GraphStore implements Update {
  readonly work: Work = { parsed: 0, resolved: 0 };
  files = new Map<string, FileRow>();
  hasChanged = false;
  #facts: Promise<StoredFacts> | undefined;
  /** SQLite changes this number when another connection commits. */
  #dataVersion: unknown;

  constructor(
    readonly db: Database,
    readonly snapshot: Snapshot,
    readonly report: Reporter,
    readonly shared: Update["shared"],
    readonly shares: boolean,
  ) {}

  facts(): Promise<StoredFacts> {
    this.#facts ??= import("./stored-facts.ts").then(({ StoredFacts }) => new StoredFacts(this.db, this.files));
    return this.#facts;
  }

  /** The files that resolving has needed and found unparsed, since the last call. */
  async takeMissing(): Promise<Need[]> {
    return ((await this.#facts)?.takeMissing() ?? []).map((path) => ["file", path]);
  }

  /** Catches up with the snapshot, and completes the graph if it is wanted `whole`. */
  async refresh(whole: boolean): Promise<void> {
    const stamps = await timed("list files", () => listStamps(this.snapshot));
    this.db.run("BEGIN");
    if (hasCurrentLayout(this.db)) {
      const { suspects, removed } = this.#compare(stamps);
      if (suspects.length + removed.length === 0 && (!whole || isComplete(this.db))) return;
    }
    await this.#write(() => this.#update(stamps, whole));
  }

  /** A need may stay unmet if a file changes meanwhile. */
  meet(needs: readonly Need[]): Promise<void> {
    return this.#write(async () => {
      if (this.#readDataVersion() !== this.#dataVersion) await this.#update(await listStamps(this.snapshot), false);
      if (isComplete(this.db)) return;
      const { fill } = await import("./fill.ts");
      if (!(await fill(this, await this.facts(), needs))) this.#facts = undefined;
    });
  }

  async #write(change: () => Promise<void>): Promise<void> {
    this.db.run("COMMIT");
    // Whoever holds the lock is doing much of the same work, so waiting is the quickest way.
    await retryWhileBusy(() => this.db.run("BEGIN IMMEDIATE"));
    await change();
    this.hasChanged = true;
    this.db.run("COMMIT; BEGIN");
    if (this.#readDataVersion() === this.#dataVersion) return;
    // Another writer came between those two statements.
    this.db.run("COMMIT");
    await this.refresh(false);
  }

  async #update(stamps: Difference["stamps"], whole: boolean): Promise<void> {
    if (!hasCurrentLayout(this.db)) createLayout(this.db);
    const { update } = await import("./update.ts");
    await update(this, this.#compare(stamps), whole);
  }

  #compare(stamps: Difference["stamps"]): Difference {
    this.files = storedFiles(this.db);
    this.#facts = undefined;
    this.#dataVersion = this.#readDataVersion();
    return findDifference(this.files, stamps);
  }

  #readDataVersion(): unknown {
    return this.db.query("PRAGMA data_version").values()[0]?.[0];
  }
}

export function listStamps(snapshot: Snapshot): Promise<Map<string, string>> {
  return snapshot.stamps((path) => mayBeSource(path) || unparsedKind(path) !== undefined || isManifest(path));
}

export function findDifference(stored: ReadonlyMap<string, FileRow>, stamps: Difference["stamps"]): Difference {
  const suspects: string[] = [];
  for (const [path, stamp] of stamps) {
    const row = stored.get(path);
    if (stamp === "" || (stamp !== row?.stamp && stamp !== row?.blob)) suspects.push(path);
  }
  return { stamps, suspects, removed: [...stored.values()].filter(({ path }) => !stamps.has(path)) };
}
