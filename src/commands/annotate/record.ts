import { randomBytes } from "node:crypto";
import { readCommit } from "../../git/commits.ts";
import { getIdentity } from "../../git/identity.ts";
import { resolveCommit } from "../../git/repository.ts";
import type { Lineage } from "../../lineage/index.ts";
import { PENDING } from "../../notes/catalog.ts";
import { storable } from "../../notes/draft.ts";
import { type Note, REGION_ID_LENGTH, type Region } from "../../notes/format.ts";
import { Versions } from "../../notes/match/versions.ts";
import { dropPending } from "../../notes/pending.ts";
import { refuseSecrets } from "../../notes/secrets.ts";
import { addNotes } from "../../notes/store.ts";
import { requireOneUnit } from "../../pipeline/scope/resolve.ts";
import type { TargetInput } from "../../pipeline/scope/target.ts";
import type { Scope } from "../../source/scope.ts";
import { UltragitError } from "../../support/errors.ts";
import { holdPending } from "../../upkeep/pending/hold.ts";
import { settlePending } from "../../upkeep/pending/settle.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { findScope } from "../target.ts";
import { adviseOfDeadLinks, adviseOfUnshared, describeDroppedNotes } from "./advice.ts";
import { chooseCommits, type Recorded } from "./choose-commit.ts";
import type { Draft, RegionDraft } from "./draft.ts";

export interface WorkTree {
  readonly workspace: Workspace;
  readonly snapshot: Snapshot;
  readonly lineage: Lineage;
  /** One snapshot for each commit, so that the regions in a file share one copy of it. */
  snapshotAt(commit: string): Snapshot;
}

interface Request {
  readonly draft: Draft;
  /** The code that each of the draft's regions is about. */
  readonly scopes: readonly Scope[];
  /** Undefined to let each region go to the last commit that changed its code. */
  readonly commit: string | undefined;
  readonly replace: boolean;
  readonly allowSecret: boolean;
}

/** Looks in the commit if one is named, and then in the work tree. */
export async function scopeToAnnotate(
  { workspace, snapshot, snapshotAt }: WorkTree,
  target: TargetInput,
  commit: string | undefined,
): Promise<Scope> {
  const inWorkingTree = (): Promise<Scope> => findScope(workspace, target, snapshot);
  const scope = await (commit === undefined
    ? inWorkingTree()
    : findScope(workspace, target, snapshotAt(commit)).catch((error: unknown) => {
        if (error instanceof UltragitError && error.kind === "input") return inWorkingTree();
        throw error;
      }));
  requireOneUnit(scope);
  return scope;
}

/** Checks everything before it writes anything. */
export async function record(
  code: WorkTree,
  { draft, scopes, commit, replace, allowSecret }: Request,
): Promise<Recorded[]> {
  if (!allowSecret) refuseSecrets(draft);
  const { workspace, snapshot } = code;
  const waiting = await settlePending(workspace);
  const versions = new Versions(workspace, { snapshot, paths: scopes.map(({ path }) => path) });
  // Sorted, since a merge orders the regions of one moment by id.
  const ids = scopes.map(() => randomBytes(REGION_ID_LENGTH / 2).toString("hex")).sort();
  const built = draft.regions.map((region, index) =>
    buildRegion(code, draft, region, { id: ids[index] as string, scope: scopes[index] as Scope, commit }),
  );
  const regions = await Promise.all(built);
  const recorded = commit
    ? regions.map((region) => ({ region, commit }))
    : await chooseCommits(code, versions, regions, scopes);
  const concerns = draft.cross_cutting?.map(async ({ description, regions }) => ({
    description,
    regions: await Promise.all(regions.map((place) => resolvePlace(code, place, commit))),
  }));
  const head = { ...draft, cross_cutting: concerns && (await Promise.all(concerns)) };
  const noteOn = async (target: string, group: readonly Recorded[]): Promise<Note> => {
    const own = group.map(({ region }) => region);
    const subject = target === PENDING ? own[0]?.intent : (await readCommit(workspace.repo, target))?.subject;
    const note = { ...head, commit: target, summary: draft.summary || (subject ?? ""), regions: own };
    storable(note);
    return note;
  };

  const byCommit = Map.groupBy(
    recorded.filter((each) => each.commit !== PENDING),
    (each) => each.commit,
  );
  if (recorded.length === 0) byCommit.set(commit ?? (await resolveCommit(workspace.repo, "HEAD")), []);
  const notes = await Promise.all([...byCommit].map(([target, group]) => noteOn(target, group)));
  const held = await Promise.all(
    recorded.filter((each) => each.commit === PENDING).map((each) => noteOn(PENDING, [each])),
  );

  const dropped = replace ? await describeDroppedNotes(workspace, notes) : [];
  if (notes.length > 0) await addNotes(workspace, notes, { message: "Annotate", replace });
  for (const message of dropped) workspace.report.advise(message);
  await holdPending(versions, snapshot, held);
  const heldRegions = held.flatMap(({ regions }) => regions);
  await adviseOfUnshared(workspace, heldRegions);
  await adviseOfDeadLinks(
    workspace,
    snapshot,
    recorded.map(({ region }) => region),
  );
  const replaced = waiting.filter(({ region }) => replace && heldRegions.some((fresh) => isSamePlace(fresh, region)));
  dropPending(
    workspace.repo,
    replaced.map(({ pending }) => pending),
  );
  return recorded;
}

/** Overloads share a name, and ranges have none, so their lines in today's file tell them apart. */
function isSamePlace(a: Region, b: Region): boolean {
  if (a.file !== b.file || a.ast_anchor?.name !== b.ast_anchor?.name) return false;
  return a.lines?.start === b.lines?.start && a.lines?.end === b.lines?.end;
}

async function buildRegion(
  code: WorkTree,
  draft: Draft,
  { anchor: _anchor, ...given }: RegionDraft,
  { id, scope, commit }: { id: string; scope: Scope; commit: string | undefined },
): Promise<Region> {
  const { repo, config } = code.workspace;
  const dependencies = given.semantic_dependencies?.map(async ({ nature, ...place }) => ({
    ...(await resolvePlace(code, place, commit)),
    nature,
  }));
  const links = given.related_annotations?.map(async (link) => ({
    ...link,
    commit: await resolveCommit(repo, link.commit),
  }));
  const filled = {
    id,
    timestamp: given.timestamp ?? draft.timestamp,
    author: given.author ?? getIdentity(repo.git.env, config).name,
    context_level: given.context_level ?? draft.context_level,
    provenance: given.provenance ?? draft.provenance,
    ...toPlaceFields(scope),
  };
  return {
    ...filled,
    ...given,
    ...filled,
    semantic_dependencies: dependencies && (await Promise.all(dependencies)),
    related_annotations: links && (await Promise.all(links)),
  };
}

function toPlaceFields(scope: Scope): Pick<Region, "file" | "ast_anchor" | "lines" | "fingerprint"> {
  const unit = scope.kind === "units" ? scope.units[0] : undefined;
  const lines = scope.kind === "lines" ? scope.lines : unit?.lines;
  return {
    file: scope.path,
    ast_anchor: unit && { type: unit.type, name: unit.name, signature: unit.signature },
    lines: lines && { ...lines },
    fingerprint: unit?.fingerprint,
  };
}

/** Stored under its full name. A signature tells overloads apart, where a line number would soon be wrong. */
async function resolvePlace(
  code: WorkTree,
  { file, anchor }: { file: string; anchor: string },
  commit: string | undefined,
): Promise<{ file: string; anchor: string; signature?: string }> {
  // A number is a line. After a lone colon, what was taken for the anchor may be the rest of the path.
  const target = /^\d+$|(?<!:):(?!:)/.test(anchor)
    ? { path: `${file}:${anchor}` }
    : { path: file, anchor: anchor || undefined };
  const scope = await scopeToAnnotate(code, target, commit);
  if (scope.kind !== "units") return { file: scope.path, anchor: "" };
  const [{ name, signature }] = scope.units;
  const isOverloaded = scope.file.units.filter((unit) => unit.name === name).length > 1;
  return { file: scope.path, anchor: name, ...(isOverloaded && { signature }) };
}
