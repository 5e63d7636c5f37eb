import { readCommit } from "../../git/commits.ts";
import { isAncestor } from "../../lineage/commits/ancestry.ts";
import type { Region } from "../../notes/format.ts";
import type { Rewrite } from "../../notes/rewrite/carry.ts";
import { authorshipId, cachedPatchIds, type Evidence } from "../../notes/rewrite/evidence.ts";
import type { Orphan } from "../../notes/source/orphans.ts";
import { loadSourceFile } from "../../source/source-file.ts";
import { isDefined } from "../../support/collections.ts";
import { isWithin } from "../../support/paths.ts";
import { commitSnapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** How an orphan was matched to a commit, the most reliable first. */
export const MATCH_METHODS = ["named", "authorship", "patch", "file", "unit", "branch"] as const;

export interface Placement extends Rewrite {
  readonly method: (typeof MATCH_METHODS)[number];
}

/** A commit that may have taken the place of others. */
export interface Candidate {
  readonly commit: string;
  readonly base: string;
  readonly files: readonly string[];
}

interface IdentifiedCandidate extends Candidate {
  readonly authorship: string | undefined;
  readonly whole: string | undefined;
  readonly fileIds: ReadonlyMap<string, string>;
}

interface IdentifiedOrphan extends Orphan {
  readonly ids: ReadonlySet<string>;
  readonly forks: readonly string[];
}

interface Hit {
  readonly orphan: IdentifiedOrphan;
  readonly candidate: IdentifiedCandidate;
  readonly method: Placement["method"];
  /** Undefined for the whole note. */
  readonly region?: Region;
}

/** Finds the commit that has each orphan's change. `candidates` come newest first, since a change may land twice. */
export async function placeOrphans(
  workspace: Workspace,
  orphans: readonly Orphan[],
  candidates: readonly Candidate[],
  evidence: ReadonlyMap<string, Evidence>,
): Promise<Placement[]> {
  const identified = await identify(workspace, candidates);
  const sought = orphans.map((orphan): IdentifiedOrphan => {
    const sources = [orphan.note, evidence.get(orphan.note.commit)];
    const ids = new Set(sources.flatMap((source) => source?.patch_ids ?? []));
    return { ...orphan, ids, forks: sources.flatMap((source) => source?.forked_from ?? []) };
  });
  const hits: Hit[] = [];
  for (const orphan of sought) hits.push(...(await findHits(workspace, orphan, identified)));
  const carried: Hit[] = [];
  for (const orphan of sought) carried.push(...(await carryWithBranch(workspace, orphan, hits)));
  const groups = Map.groupBy([...hits, ...carried], ({ orphan, candidate }) => orphan.note.commit + candidate.commit);
  return [...groups.values()].flatMap(toPlacement);
}

async function identify(workspace: Workspace, candidates: readonly Candidate[]): Promise<IdentifiedCandidate[]> {
  const patches = await cachedPatchIds(workspace, candidates);
  const identified = candidates.map(async (candidate, index) => {
    const commit = await readCommit(workspace.repo, candidate.commit);
    const { whole, files = [] } = patches[index] ?? {};
    return { ...candidate, authorship: commit && authorshipId(commit), whole, fileIds: new Map(files) };
  });
  return Promise.all(identified);
}

async function findHits(
  workspace: Workspace,
  orphan: IdentifiedOrphan,
  candidates: readonly IdentifiedCandidate[],
): Promise<Hit[]> {
  const first = async (
    test: (candidate: IdentifiedCandidate) => boolean | Promise<boolean>,
  ): Promise<IdentifiedCandidate | undefined> => {
    for (const each of candidates) if ((await test(each)) && (await isLater(workspace, each, orphan))) return each;
    return undefined;
  };
  const knows = (id: string | undefined): boolean => id !== undefined && orphan.ids.has(id);
  const touches = ({ files }: IdentifiedCandidate): boolean =>
    orphan.note.regions.some(({ file }) => files.some((path) => isWithin(path, file)));

  const same = await first((each) => knows(each.whole) || (knows(each.authorship) && touches(each)));
  if (same) return [{ orphan, candidate: same, method: knows(same.authorship) ? "authorship" : "patch" }];

  const hits: Hit[] = [];
  for (const region of orphan.regions) {
    const byFile = await first(({ fileIds }) => knows(fileIds.get(region.file)));
    const candidate = byFile ?? (await first((each) => bringsUnit(workspace, each, region)));
    if (candidate) hits.push({ orphan, candidate, method: byFile ? "file" : "unit", region });
  }
  return hits;
}

/**
 * Code that was edited in review matches nothing. Its note goes along with the rest of its commit or branch, if the
 * commit that those went to changed that code too.
 */
async function carryWithBranch(workspace: Workspace, orphan: IdentifiedOrphan, hits: readonly Hit[]): Promise<Hit[]> {
  const own = hits.filter((hit) => hit.orphan === orphan);
  const left = orphan.regions.filter((region) => !own.some((hit) => !hit.region || hit.region === region));
  const isSameBranch = (hit: Hit): boolean =>
    hit.orphan === orphan || (!!hit.region && !hit.orphan.ids.isDisjointFrom(orphan.ids));
  const candidates = new Set(left.length > 0 ? hits.filter(isSameBranch).map(({ candidate }) => candidate) : []);
  const carried: Hit[] = [];
  for (const region of left) {
    for (const candidate of candidates) {
      if (!(await changesCode(workspace, candidate, region)) || !(await isLater(workspace, candidate, orphan)))
        continue;
      carried.push({ orphan, candidate, method: "branch", region });
      break;
    }
  }
  return carried;
}

function toPlacement(group: readonly Hit[]): Placement[] {
  const [hit] = group.toSorted((a, b) => MATCH_METHODS.indexOf(a.method) - MATCH_METHODS.indexOf(b.method));
  if (!hit) return [];
  const { orphan, candidate, method } = hit;
  const regions = group.map(({ region }) => region?.id).filter(isDefined);
  const operation = method === "authorship" ? "amend" : "squash";
  const isPart = hit.region && regions.length < orphan.note.regions.length;
  return [{ from: orphan.note.commit, to: candidate.commit, operation, regions: isPart ? regions : undefined, method }];
}

/** A commit that was there before the branch began cannot be what became of it. */
async function isLater(workspace: Workspace, { commit }: Candidate, { forks }: IdentifiedOrphan): Promise<boolean> {
  for (const fork of forks) if (await isAncestor(workspace, commit, fork)) return false;
  return true;
}

async function bringsUnit(workspace: Workspace, candidate: Candidate, region: Region): Promise<boolean> {
  if (!region.fingerprint || !candidate.files.includes(region.file)) return false;
  const has = async (commit: string): Promise<boolean> =>
    (await fingerprintsAt(workspace, commit, region)).includes(region.fingerprint ?? "");
  return (await has(candidate.commit)) && !(await has(candidate.base));
}

async function changesCode(workspace: Workspace, { commit, base, files }: Candidate, region: Region): Promise<boolean> {
  if (!files.some((path) => isWithin(path, region.file))) return false;
  if (!region.fingerprint) return true;
  const [before, after] = await Promise.all([base, commit].map((each) => fingerprintsAt(workspace, each, region)));
  return before?.join() !== after?.join();
}

async function fingerprintsAt(workspace: Workspace, commit: string, { file, ast_anchor }: Region): Promise<string[]> {
  const source = await loadSourceFile(workspace, commitSnapshot(workspace.repo, commit), file);
  return (source?.units ?? []).filter(({ name }) => name === ast_anchor?.name).map(({ fingerprint }) => fingerprint);
}
