/**
 * Decides by content which commit a note belongs to: the one that brings its code. Pending notes, rewrites, `repair` and
 * reverts all ask here. They differ only in the commits that they offer, and in the weakest match that they accept.
 *
 * - A **version** is a region's code in one snapshot.
 * - An **annotated change** is what a region is about: the version that was annotated, and the edit that led to it.
 * - A **match** says how closely a commit makes that change.
 */

import type { LoggedCommit } from "../../git/commit-log.ts";
import { readCommit } from "../../git/commits.ts";
import { isDefined } from "../../support/collections.ts";
import { lazy } from "../../support/lazy.ts";
import { isWithin } from "../../support/paths.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { Edit } from "./edit.ts";
import { type CodeName, DIRECTORY, isSameVersion, sliceLines, type Version, type Versions } from "./versions.ts";

/**
 * The closest first. The commit brings the code as it was annotated (`exact`), or the annotated edit among other changes
 * (`edited`). It makes an edit that may be a later attempt at the same (`similar`), or some other (`changed`). The last
 * two prove nothing by themselves.
 */
const MATCHES = ["exact", "edited", "similar", "changed"] as const;

export type Match = (typeof MATCHES)[number];

export function isAtLeast(match: Match | undefined, weakest: Match): boolean {
  return match !== undefined && MATCHES.indexOf(match) <= MATCHES.indexOf(weakest);
}

interface ChangeFacts {
  /** The names that the code may have: first the one that it was annotated under. */
  readonly names: readonly [CodeName, ...CodeName[]];
  /** The keys and git ids that are known to stand for the annotated version. */
  readonly keys: readonly (string | null | undefined)[];
  /** Undefined if this clone no longer has the annotated code. */
  readonly after: Version | undefined;
  /** The commit that the change was made on, if there was one. */
  readonly base: string | undefined;
}

export interface Found {
  readonly commit: string;
  readonly match: Match;
}

export class AnnotatedChange {
  readonly #keys: ReadonlySet<string>;

  readonly readBase = lazy(() => this.readAt(this.facts.base));

  /** Undefined for code that has no lines, such as an image, and where the text before or after it is not known. */
  readonly #edit = lazy(async (): Promise<Edit | undefined> => {
    const { after, names, base } = this.facts;
    if (!after?.file || after.file.skipped) return undefined;
    if (base && !(await readCommit(this.versions.workspace.repo, base))) return undefined;
    const [before, lines] = [await this.readBase(), linesIn(after)];
    // Any new unit of this name would have much the same first line.
    const heading = names[0].ast_anchor && lines.length > 1 ? lines.slice(0, 1) : [];
    return new Edit(before ? linesIn(before) : heading, lines, !before);
  });

  constructor(
    private readonly versions: Versions,
    private readonly facts: ChangeFacts,
  ) {
    this.#keys = new Set([...facts.keys, facts.after?.key].filter(isDefined));
  }

  /** What `commit` did to a region's code. If this clone lacks the commit, only the fingerprint is known. */
  static async ofCommit(versions: Versions, commit: string, names: ChangeFacts["names"]): Promise<AnnotatedChange> {
    const [name] = names;
    const snapshot = versions.at(commit);
    const [base] = (await readCommit(versions.workspace.repo, commit))?.parents ?? [];
    const after = await versions.read(snapshot, name, (await versions.file(snapshot, name.file))?.text);
    return new AnnotatedChange(versions, { names, keys: [name.fingerprint], after, base });
  }

  /** Whether the note is known to be about code that was there before, so that no commit of its own brings it. */
  async isEmpty(): Promise<boolean> {
    const { after } = this.facts;
    return after !== undefined && isSameVersion(after, await this.readBase());
  }

  /** Whether it is known only to add lines to code that was there. */
  async isInsertion(): Promise<boolean> {
    return (await this.#edit())?.isInsertion ?? false;
  }

  /** The code in a snapshot, and the name that it has there. */
  async locate(snapshot: Snapshot): Promise<{ name: CodeName; version: Version } | undefined> {
    const found: { name: CodeName; version: Version }[] = [];
    for (const name of this.facts.names) {
      const version = await this.versions.read(snapshot, name, this.facts.after?.file?.text);
      if (version) found.push({ name, version });
    }
    return found.find(({ version }) => this.isAnnotated(version)) ?? found[0];
  }

  async readAt(commit: string | undefined): Promise<Version | undefined> {
    return (await this.locate(this.versions.at(commit)))?.version;
  }

  isAnnotated(version: Version | undefined): boolean {
    return version !== undefined && (this.#keys.has(version.key) || this.#keys.has(version.object ?? version.key));
  }

  /** Whether a version has the annotated change, with or without others. */
  async isMadeIn(version: Version | undefined): Promise<boolean> {
    if (!version) return false;
    return this.isAnnotated(version) || ((await this.#edit())?.isMadeIn(linesIn(version)) ?? false);
  }

  /** How the step from `parents` to `snapshot` matches. Undefined if it leaves the code as a parent has it. */
  async match(snapshot: Snapshot, parents: readonly string[]): Promise<Match | undefined> {
    const now = (await this.locate(snapshot))?.version;
    const earlier = parents.length > 0 ? await Promise.all(parents.map((each) => this.readAt(each))) : [undefined];
    if (earlier.some((version) => isSameVersion(version, now))) {
      return now?.key === DIRECTORY && earlier.every((each) => each?.object !== now.object) ? "changed" : undefined;
    }
    if (!now || earlier.some((version) => this.isAnnotated(version))) return "changed";
    if (this.isAnnotated(now)) return "exact";
    const edit = await this.#edit();
    if (!edit) return "similar";
    if (earlier.some((version) => version && edit.isMadeIn(linesIn(version)))) return "changed";
    if (edit.isMadeIn(linesIn(now))) return "edited";
    return edit.resembles(linesIn(earlier[0]), linesIn(now)) ? "similar" : "changed";
  }

  /** The candidate with the closest match, down to `weakest`. Of equals, the first wins. */
  async findCommit(
    candidates: readonly LoggedCommit[],
    weakest: Match,
    isEligible: (candidate: LoggedCommit, match: Match) => boolean | Promise<boolean> = () => true,
  ): Promise<Found | undefined> {
    let best: Found | undefined;
    for (const candidate of candidates) {
      const { commit, parents, files } = candidate;
      if (!this.facts.names.some(({ file }) => files.some((path) => isWithin(path, file)))) continue;
      const match = await this.match(this.versions.at(commit), parents);
      if (!match || !isAtLeast(match, weakest) || isAtLeast(best?.match, match)) continue;
      if (await isEligible(candidate, match)) best = { commit, match };
      if (best?.match === "exact") break;
    }
    return best;
  }
}

function linesIn(version: Version | undefined): string[] {
  return version?.file ? sliceLines(version.file, version.lines) : [];
}
