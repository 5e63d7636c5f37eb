/**
 * Follows units through renames and moves.
 *
 * - A **version** is a unit in one blob. Its **counterpart** is the same unit in another commit.
 * - An **outcome** is what a past unit has become at the tip. A **trace** lists the commits that changed a unit.
 * - An **arrival** is code that a commit moved into a file from another.
 */

import { findBlob } from "../../git/trees.ts";
import { isUnreadable } from "../../git/unreadable.ts";
import type { SourceFile } from "../../source/source-file.ts";
import { unique, uniqueBy } from "../../support/collections.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { isWithin } from "../../support/paths.ts";
import { significantLines } from "../../syntax/lines.ts";
import type { LineRange, Unit } from "../../syntax/unit.ts";
import { type CacheKey, defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { loadAncestry } from "../commits/ancestry.ts";
import { type Arrival, findArrivals } from "./arrivals.ts";
import { UnitFollower, type UnitName, type WalkMode } from "./identity.ts";
import { type UnitReference, unitNamedBy } from "./references.ts";
import { shareIn } from "./similarity.ts";
import type { UnitVersion } from "./versions.ts";

/** A unit as a note on `commit` names it. */
export interface PastUnit extends UnitReference {
  readonly commit: string;
  readonly file: string;
  /** A note is often written long after its commit, and may then point to a unit that came in between. */
  readonly mayPostdateCommit?: boolean | undefined;
}

/** `unknown` if its commit has no such unit, and `unfollowed` if we did not look. */
export type Outcome = (UnitName & Pick<Unit, "signature" | "fingerprint">) | "deleted" | "unknown" | "unfollowed";

/** How many of a file's newest commits count as recent. */
export const RECENT_COMMITS = 100;

const LATER_COMMITS_TRIED = 16;
const CUTOFF_INTERVAL = 16;
const WORD = /[\p{L}\p{N}_$]+/gu;

const CUTOFF = defineFact<[tip: string, file: string], { commit: string; words: string[] } | null>("cutoff");
const NAMES = defineFact<[tip: string, unit: string], UnitName[]>("unit names");
const VERSION_IN_BLOB = defineFact<[blob: string, unit: string], UnitVersion>("version in blob");
const VERSION_IN_COMMIT = defineFact<[reference: string], UnitVersion | null>("version in commit");
const ARRIVALS = defineFact<[tip: string, count: number, paths: readonly string[]], Arrival[]>("recent arrivals");
const OUTCOME = defineFact<[tip: string, mode: WalkMode, reference: string], Outcome>("followed unit");
const SHARE_KEPT = defineFact<[commit: string, file: string, lines: LineRange, code: string], number>("share kept");

/** Maps past units to the units of the tip. Answers are cached for that tip. */
export class UnitHistory {
  readonly #follower: UnitFollower;
  readonly #answers = new Map<string, Promise<unknown>>();
  readonly #ancestry = lazy(() => loadAncestry(this.workspace, this.tip));

  /** The newest version of a file that is no longer recent. */
  readonly #findCutoff = memoize(async (file: string): Promise<{ commit: string; words: Set<string> } | undefined> => {
    const cutoff = await this.#remember(CUTOFF(this.tip, file), null, async () => {
      const revisions = await this.#follower.loadRevisions(file);
      const line = revisions.newest ? revisions.downFrom(revisions.newest) : [];
      // It moves in steps, so that most new commits leave the walks from it cached.
      const { commit, blob } = line[RECENT_COMMITS + (line.length % CUTOFF_INTERVAL)] ?? {};
      if (!commit || !blob) return null;
      return { commit, words: unique((await this.#follower.versions.readText({ file, blob })).match(WORD) ?? []) };
    });
    return cutoff ? { commit: cutoff.commit, words: new Set(cutoff.words) } : undefined;
  });

  constructor(
    private readonly workspace: Workspace,
    private readonly tip: string,
  ) {
    this.#follower = new UnitFollower(workspace, tip);
  }

  /** Every name that a unit of the tip has had, its own included. */
  findNames({ path, blob, text }: SourceFile, unit: Unit): Promise<UnitName[]> {
    const file = { file: path, blob };
    const which = `${unit.lines.start} ${unit.name} ${file.file}`;
    return this.#remember(NAMES(this.tip, which), [], async () => {
      const start = await this.workspace.cache.remember(VERSION_IN_BLOB(file.blob, which), () =>
        this.#follower.versions.buildVersion(file, text, unit),
      );
      const names = await Array.fromAsync(this.#follower.findNames(start));
      return uniqueBy(names, (name) => `${name.file}\0${name.anchor}`);
    });
  }

  findArrivals(paths: readonly string[], count: number): Promise<Arrival[]> {
    return this.#remember(ARRIVALS(this.tip, count, paths), [], async () => {
      const arrivals = await findArrivals(this.workspace, this.tip, paths, count);
      return arrivals.filter(({ file }) => paths.some((path) => isWithin(file, path)));
    });
  }

  followForward(past: PastUnit, mode: WalkMode = "fast"): Promise<Outcome> {
    return this.#remember(OUTCOME(this.tip, mode, keyOf(past)), "unfollowed", async () => {
      const start = await this.#findStart(past);
      if (!start) return "unknown";
      const end = await this.#follower.followForward(start.version, start.commit, mode);
      if (!end) return "deleted";
      const { name, signature, fingerprint } = end.unit;
      return { file: end.file, anchor: name, signature, fingerprint };
    });
  }

  /** Like {@link followForward}, but it skips names lost long ago, of which an old file has many. */
  async followIfRecent(past: PastUnit, mode: WalkMode): Promise<Outcome> {
    const cutoff = await this.#findCutoff(past.file);
    if (!cutoff) return this.followForward(past, mode);
    const { generationOf } = await this.#ancestry();
    if ((generationOf(past.commit) ?? 0) >= (generationOf(cutoff.commit) ?? 0)) return this.followForward(past, mode);
    // All the older notes on a name share one walk.
    const { file, anchor, signature, mayPostdateCommit } = past;
    const outcome =
      mayPostdateCommit || cutoff.words.has(lastWordOf(anchor))
        ? await this.followForward({
            commit: cutoff.commit,
            file,
            anchor,
            signature,
            mayPostdateCommit: mayPostdateCommit,
          })
        : "unknown";
    return outcome === "unknown" ? "unfollowed" : outcome;
  }

  /** The share of the lines of a past unit that some code still has. It needs no parse and no walk. */
  shareKept({ commit, file }: PastUnit, { start, end }: LineRange, code: string): Promise<number> {
    const key = SHARE_KEPT(commit, file, { start, end }, String(Bun.hash(code)));
    return this.#remember(key, 1, async () => {
      const blob = await findBlob(this.workspace.repo, commit, file);
      const text = blob ? await this.#follower.versions.readText({ file, blob }) : "";
      // A unit of the same name has much the same first line.
      const lines = significantLines(text.split("\n", end).slice(start).join("\n"));
      return lines.size === 0 ? 1 : shareIn(lines, significantLines(code));
    });
  }

  /** The unit in the reference's commit, or else the first one to have its name since. */
  async #findStart(past: PastUnit): Promise<{ commit: string; version: UnitVersion } | undefined> {
    const version = await this.#findVersion(past);
    if (version) return { commit: past.commit, version };
    const word = lastWordOf(past.anchor);
    if (!past.mayPostdateCommit || word === "") return undefined;
    const range = [this.tip, "--not", `${past.commit}^@`, "--", past.file];
    const args = ["log", "--format=%H %P", "--topo-order", "--reverse", "--no-textconv", `-S${word}`, ...range];
    const stdout = await this.workspace.repo.git.text(args);
    // With their parents, since the note's own commit may be the one that renamed it.
    for (const commit of stdout.match(/\w+/g)?.slice(0, LATER_COMMITS_TRIED) ?? []) {
      const later = await this.#findVersion({ ...past, commit });
      if (later) return { commit, version: later };
    }
    return undefined;
  }

  #findVersion(past: PastUnit): Promise<UnitVersion | null> {
    const { repo, cache } = this.workspace;
    const { versions } = this.#follower;
    return cache.remember(VERSION_IN_COMMIT(keyOf(past)), async () => {
      const blob = await findBlob(repo, past.commit, past.file);
      if (!blob) return null;
      const file = { file: past.file, blob };
      const { units, text } = await versions.outlinedAround(file, lastWordOf(past.anchor));
      const unit = unitNamedBy(units, past);
      return unit ? versions.buildVersion(file, text, unit) : null;
    });
  }

  #remember<T>(key: CacheKey<T>, otherwise: NoInfer<T>, compute: () => Promise<T>): Promise<T> {
    const { cache, report } = this.workspace;
    const ask = (): Promise<T> =>
      cache.remember(key, compute).catch((error: unknown) => {
        if (!isUnreadable(error)) throw error;
        report.warn(`notes under earlier names may be missing: ${error.message}`);
        return otherwise;
      });
    return this.#answers.getOrInsertComputed(key, ask) as Promise<T>;
  }
}

function keyOf({ commit, file, anchor, signature, fingerprint, lines, mayPostdateCommit }: PastUnit): string {
  return JSON.stringify([commit, file, anchor, signature, fingerprint, lines?.start, mayPostdateCommit]);
}

/** A word that the unit's declaration must hold, however the anchor is spelt. */
function lastWordOf(anchor: string): string {
  const name = anchor.replace(/@\d+$|\([^()]*\)$/, "");
  return name.match(WORD)?.at(-1) ?? "";
}
