import { join } from "node:path";
import type { LoggedCommit } from "../../git/commit-log.ts";
import { readCommit } from "../../git/commits.ts";
import { isAncestor } from "../../lineage/commits/ancestry.ts";
import { classifyMessage } from "../../lineage/commits/kind.ts";
import type { Note, Region } from "../../notes/format.ts";
import { Versions } from "../../notes/match/versions.ts";
import type { Rewrite } from "../../notes/rewrite/carry.ts";
import { type Evidence, listIdentities } from "../../notes/rewrite/evidence.ts";
import { findMoves, findNamesake } from "../../notes/rewrite/moves.ts";
import { readOwnPatches } from "../../notes/rewrite/patches.ts";
import { placeNote, readChange } from "../../notes/rewrite/place.ts";
import type { Orphan } from "../../notes/source/orphans.ts";
import { readIfPresent } from "../../support/files.ts";
import { isWithin } from "../../support/paths.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** How an orphan was matched to a commit, the most reliable first. */
export const MATCH_METHODS = ["named", "identity", "authorship", "patch", "file", "unit", "edit", "branch"] as const;

type Method = (typeof MATCH_METHODS)[number];

export interface Placement extends Rewrite {
  readonly method: Method;
}

/** A commit that may have taken the place of others. */
interface Candidate extends LoggedCommit {
  readonly authorship: string | undefined;
  readonly changeId: string | undefined;
  readonly whole: string | undefined;
  readonly fileIds: ReadonlyMap<string, string>;
  readonly isRevert: boolean;
}

interface Sought extends Orphan {
  readonly ids: ReadonlySet<string>;
  /** A commit that was there before the branch began cannot be what became of it. */
  isLater(candidate: LoggedCommit): Promise<boolean>;
}

/** A region that has found its commit. */
interface Hit {
  readonly orphan: Sought;
  readonly region: Region;
  readonly commit: string;
  readonly method: Method;
}

/** Finds the commits that bring the code of orphans. */
export class OrphanMatcher {
  readonly #versions: Versions;
  readonly #filtered: ReadonlyMap<string, string>;

  private constructor(
    private readonly workspace: Workspace,
    private readonly candidates: readonly Candidate[],
    private readonly evidence: ReadonlyMap<string, Evidence>,
  ) {
    this.#versions = new Versions(workspace);
    // `git filter-repo` deletes the old commits, and lists what became of each.
    const map = readIfPresent(join(workspace.repo.commonDir, "filter-repo/commit-map"));
    this.#filtered = new Map([...map.matchAll(/^(\w+) (\w+)$/gm)].map(([, from = "", to = ""]) => [from, to]));
  }

  /**
   * `commits` come newest first, since a change may land twice. Reverts are tried last: one that brings the annotated code
   * back is seldom the commit that first brought it.
   */
  static async among(
    workspace: Workspace,
    commits: readonly LoggedCommit[],
    evidence: ReadonlyMap<string, Evidence> = new Map(),
  ): Promise<OrphanMatcher> {
    const patches = await readOwnPatches(
      workspace,
      commits.map(({ commit }) => commit),
    );
    const candidates = commits.map(async (logged, index) => {
      const commit = await readCommit(workspace.repo, logged.commit);
      const [authorship, changeId] = listIdentities(commit);
      const { whole, files } = patches[index] ?? {};
      const isRevert = commit !== undefined && classifyMessage(commit) === "revert";
      return { ...logged, authorship, changeId, whole, fileIds: new Map(files), isRevert };
    });
    const ordered = (await Promise.all(candidates)).sort((a, b) => Number(a.isRevert) - Number(b.isRevert));
    return new OrphanMatcher(workspace, ordered, evidence);
  }

  async place(orphans: readonly Orphan[]): Promise<Placement[]> {
    const placements: Placement[] = [];
    const searches: Sought[] = [];
    const hits: Hit[] = [];
    for (const orphan of orphans) {
      const sought = await this.#identify(orphan);
      const successor = await this.#findSuccessor(sought);
      const parts = successor ? await this.#divide(orphan.note, successor) : [];
      placements.push(...parts);
      const regions = orphan.regions.filter(({ id }) => !parts.some((part) => part.regions?.includes(id) ?? true));
      const rest = { ...sought, regions };
      searches.push(rest);
      for (const region of regions) hits.push(...(await this.#findByContent(rest, region)));
    }
    const withBranch: Hit[] = [];
    for (const orphan of searches) withBranch.push(...(await this.#findWithBranch(orphan, hits)));
    const groups = Map.groupBy([...hits, ...withBranch], ({ orphan, commit }) => orphan.note.commit + commit);
    for (const group of groups.values()) placements.push(await this.#toPlacement(group));
    return placements;
  }

  /** Places all of a note: on its own successor among the candidates, or else on `fallback`. */
  async placeAll(note: Note, fallback: string): Promise<Placement[]> {
    const successor = await this.#findSuccessor(await this.#identify({ note, regions: note.regions }));
    const { to = fallback, operation = "squash" } = successor ?? {};
    return this.#divide(note, { from: note.commit, to, operation, method: "named" }, true);
  }

  async #identify(orphan: Orphan): Promise<Sought> {
    const { workspace } = this;
    const sources = [orphan.note, this.evidence.get(orphan.note.commit)];
    const own = listIdentities(await readCommit(workspace.repo, orphan.note.commit));
    const forks = sources.flatMap((source) => source?.forked_from ?? []);
    return {
      ...orphan,
      ids: new Set([...own, ...sources.flatMap((source) => source?.patch_ids ?? [])]),
      async isLater({ commit }) {
        for (const fork of forks) if (await isAncestor(workspace, commit, fork)) return false;
        return true;
      },
    };
  }

  /** The commit that took the place of the orphan's as a whole. */
  async #findSuccessor({ note, ids, isLater }: Sought): Promise<Placement | undefined> {
    const knows = (id: string | undefined): boolean => id !== undefined && ids.has(id);
    const touches = ({ files }: Candidate): boolean =>
      note.regions.some(({ file }) => files.some((path) => isWithin(path, file)) || findNamesake(file, files));
    const tests: [Method, (candidate: Candidate) => boolean][] = [
      ["identity", ({ commit, changeId }) => knows(changeId) || commit === this.#filtered.get(note.commit)],
      ["authorship", (each) => knows(each.authorship) && knows(each.whole)],
      ["patch", ({ whole }) => knows(whole)],
      ["authorship", (each) => knows(each.authorship) && touches(each)],
    ];
    for (const [method, test] of tests) {
      for (const candidate of this.candidates.filter(test)) {
        if (!(await isLater(candidate))) continue;
        return { from: note.commit, to: candidate.commit, operation: method === "patch" ? "squash" : "amend", method };
      }
    }
    return undefined;
  }

  async #divide(note: Note, placement: Placement, isForced = false): Promise<Placement[]> {
    const parts = await placeNote(this.#versions, note, placement, isForced);
    return parts.map((part) => ({ ...part, method: placement.method }));
  }

  async #findByContent(orphan: Sought, region: Region): Promise<Hit[]> {
    const { note, ids, isLater } = orphan;
    const change = await readChange(this.#versions, note.commit, region);
    for (const candidate of this.candidates.filter(({ fileIds }) => ids.has(fileIds.get(region.file) ?? ""))) {
      const { commit, parents } = candidate;
      // The patch may be that of the whole branch, in which a later commit undid this one.
      const changesIt = (await change.match(this.#versions.at(commit), parents)) || (await change.isEmpty());
      if (changesIt && (await isLater(candidate))) return [{ orphan, region, commit, method: "file" }];
    }
    const found = await change.findCommit(this.candidates, "edited", isLater);
    if (found) return [{ orphan, region, commit: found.commit, method: found.match === "exact" ? "unit" : "edit" }];

    for (const candidate of this.candidates.filter(({ files }) => findNamesake(region.file, files))) {
      const moves = await findMoves(this.#versions, { ...note, regions: [region] }, candidate.commit, candidate.files);
      if (!moves) break;
      const moved = await readChange(this.#versions, note.commit, region, moves);
      if (await moved.findCommit([candidate], "exact", isLater))
        return [{ orphan, region, commit: candidate.commit, method: "unit" }];
    }
    return [];
  }

  /**
   * Code that was edited in review matches nothing. Its note goes along with the rest of its commit or branch, if the
   * commit that those went to makes a similar edit.
   */
  async #findWithBranch(orphan: Sought, hits: readonly Hit[]): Promise<Hit[]> {
    const left = orphan.regions.filter(
      (region) => !wasSplitOff(orphan, region) && !hits.some((hit) => hit.region === region),
    );
    if (left.length === 0) return [];
    const ofBranch = hits
      .filter((hit) => hit.orphan === orphan || !hit.orphan.ids.isDisjointFrom(orphan.ids))
      .filter((hit) => !wasSplitOff(hit.orphan, hit.region));
    const candidates = this.candidates.filter(({ commit }) => ofBranch.some((hit) => hit.commit === commit));
    const found: Hit[] = [];
    for (const region of candidates.length > 0 ? left : []) {
      const change = await readChange(this.#versions, orphan.note.commit, region);
      // Inserted lines that are missing leave no sign of having been edited, and their commit may have been dropped.
      if (await change.isInsertion()) continue;
      const weakest = (await change.isEmpty()) ? "changed" : "similar";
      const { commit } = (await change.findCommit(candidates, weakest, orphan.isLater)) ?? {};
      if (commit) found.push({ orphan, region, commit, method: "branch" });
    }
    return found;
  }

  /** The hits of one note on one commit. */
  async #toPlacement(group: readonly Hit[]): Promise<Placement> {
    const [best] = group.toSorted((a, b) => MATCH_METHODS.indexOf(a.method) - MATCH_METHODS.indexOf(b.method));
    const { orphan, commit, method } = best as Hit;
    const files = this.candidates.find((candidate) => candidate.commit === commit)?.files ?? [];
    const moves = await findMoves(
      this.#versions,
      { ...orphan.note, regions: group.map(({ region }) => region) },
      commit,
      files,
    );
    return {
      from: orphan.note.commit,
      to: commit,
      operation: "squash",
      regions: group.map(({ region }) => region.id),
      moves,
      method,
    };
  }
}

/** Such a region has a copy on a part of its commit, and only that copy shows which branch it is on now. */
function wasSplitOff({ note }: Orphan, { id }: Region): boolean {
  return note.carried_to?.some(({ regions }) => regions?.includes(id)) ?? false;
}
