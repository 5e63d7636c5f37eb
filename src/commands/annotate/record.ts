import { randomBytes } from "node:crypto";
import { readCommit } from "../../git/commits.ts";
import { getIdentity } from "../../git/identity.ts";
import { resolveCommit } from "../../git/repository.ts";
import type { Lineage } from "../../lineage/index.ts";
import { PENDING } from "../../notes/catalog.ts";
import { storable } from "../../notes/draft.ts";
import { type Note, REGION_ID_LENGTH, type Region } from "../../notes/format.ts";
import { dropPending } from "../../notes/pending.ts";
import { refuseSecrets } from "../../notes/secrets.ts";
import { openNotes } from "../../notes/source/index.ts";
import { addNotes } from "../../notes/store.ts";
import { NoteTree } from "../../notes/tree.ts";
import { findRegion } from "../../pipeline/fetch/related.ts";
import { requireOneUnit } from "../../pipeline/scope/resolve.ts";
import type { TargetInput } from "../../pipeline/scope/target.ts";
import { type Scope, wholeFile } from "../../source/scope.ts";
import { UltragitError } from "../../support/errors.ts";
import { shortCommit } from "../../support/words.ts";
import { holdPending, readVersions, settlePending } from "../../upkeep/pending.ts";
import { commitSnapshot, type Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { findScope } from "../target.ts";
import type { Draft, RegionDraft } from "./draft.ts";

export interface WorkTree {
  readonly workspace: Workspace;
  readonly snapshot: Snapshot;
  readonly lineage: Lineage;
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

/** A region and the commit that it goes to, which may be {@link PENDING}. */
export interface Recorded {
  readonly region: Region;
  readonly commit: string;
}

/** Looks in the commit if one is named, and then in the work tree. */
export async function scopeToAnnotate(
  { workspace, snapshot }: WorkTree,
  target: TargetInput,
  commit: string | undefined,
): Promise<Scope> {
  const inWorkingTree = (): Promise<Scope> => findScope(workspace, target, snapshot);
  const scope = await (commit === undefined
    ? inWorkingTree()
    : findScope(workspace, target, commitSnapshot(workspace.repo, commit)).catch((error: unknown) => {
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
  // Sorted, since a merge orders the regions of one moment by id.
  const ids = scopes.map(() => randomBytes(REGION_ID_LENGTH / 2).toString("hex")).sort();
  const recorded: Recorded[] = [];
  for (const [index, regionDraft] of draft.regions.entries()) {
    const scope = scopes[index] as Scope;
    const region = await buildRegion(code, draft, regionDraft, { id: ids[index] as string, scope, commit });
    recorded.push(commit === undefined ? await chooseCommit(code, region, scope) : { region, commit });
  }
  const concerns = draft.cross_cutting?.map(async ({ description, regions }) => ({
    description,
    regions: await Promise.all(regions.map((place) => resolvePlace(code, place, commit))),
  }));
  const head = { ...draft, cross_cutting: concerns && (await Promise.all(concerns)) };
  const noteOn = async (target: string, group: readonly Recorded[]): Promise<Note> => {
    const regions = group.map(({ region }) => region);
    const subject = target === PENDING ? regions[0]?.intent : (await readCommit(workspace.repo, target))?.subject;
    const note = { ...head, commit: target, summary: draft.summary || (subject ?? ""), regions };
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
  for (const note of held) await holdPending(workspace, snapshot, note);
  await checkIgnoredFilesAndLinks(code, recorded);
  const isReplaced = ({ regions: [old] }: Note): boolean =>
    held.some(({ regions: [fresh] }) => fresh?.file === old?.file && fresh?.ast_anchor?.name === old?.ast_anchor?.name);
  for (const pending of waiting) if (replace && isReplaced(pending.note)) dropPending(workspace.repo, pending);
  return recorded;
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

/** The last commit that changed the code, or pending. */
async function chooseCommit(code: WorkTree, region: Region, scope: Scope): Promise<Recorded> {
  const { now, committed } = await readVersions(code.workspace, code.snapshot, region);
  const tip = code.snapshot.commit;
  if (!tip || now !== committed) return { region, commit: PENDING };
  // A range's numbers hold for the last commit that changed any part of its file.
  const changes = await code.lineage.changes(scope.kind === "lines" ? wholeFile(scope.file) : scope, 1);
  return { region, commit: changes.at(-1)?.commit.id ?? tip };
}

/** A commit may have notes on many units, so `--replace` can drop some that the user did not mean. */
async function describeDroppedNotes({ repo }: Workspace, notes: readonly Note[]): Promise<string[]> {
  const tree = await NoteTree.open(repo);
  const placesIn = (note: Note | undefined): Set<string> =>
    new Set(note?.regions.map(({ file, ast_anchor }) => (ast_anchor ? `${file}::${ast_anchor.name}` : file)));
  const messages = notes.map(async (note) => {
    const places = [...placesIn((await tree.read(note.commit))?.note).difference(placesIn(note))];
    if (places.length === 0 || !tree.tip) return [];
    return [
      `--replace also dropped the notes of ${shortCommit(note.commit)} on ${places.join(", ")}; \`git grep -h "" ${shortCommit(tree.tip)} -- '*${note.commit.slice(-20)}'\` prints them`,
    ];
  });
  return (await Promise.all(messages)).flat();
}

async function checkIgnoredFilesAndLinks(
  { workspace, snapshot }: WorkTree,
  recorded: readonly Recorded[],
): Promise<void> {
  for (const { region } of recorded.filter(({ commit }) => commit === PENDING)) {
    if ((await snapshot.filesUnder(region.file)).length > 0) continue;
    workspace.report.advise(`git ignores ${region.file}, so its note stays pending, and is shared with nobody`);
  }
  const links = recorded.flatMap(({ region }) => region.related_annotations ?? []);
  if (links.length === 0) return;
  const notes = await openNotes(workspace, snapshot);
  for (const { commit, anchor } of links) {
    if (await findRegion(commit, anchor, notes)) continue;
    workspace.report.advise(`${shortCommit(commit)} has no note on "${anchor}", so the link to it leads nowhere yet`);
  }
}
