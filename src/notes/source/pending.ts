import { hashObject } from "../../git/repository.ts";
import { readChangedSources } from "../../lineage/files/diff.ts";
import { PathHistory } from "../../lineage/files/paths.ts";
import { followLines } from "../../lineage/lines/line-map.ts";
import { pairUnits } from "../../lineage/units/diff.ts";
import { unitNamedBy } from "../../lineage/units/references.ts";
import { loadSourceFile, type SourceFile } from "../../source/source-file.ts";
import { contentId } from "../../support/json.ts";
import type { Unit } from "../../syntax/unit.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Note, Region } from "../format.ts";
import { mergeNotes } from "../merge.ts";
import { listPending, type PendingNote } from "../pending.ts";

/** After a switch to a distant branch more files differ than this, and reading them would slow every command. */
const MAX_FILES_SEARCHED = 200;

/** All pending notes as one note, under the names and lines that their code has in the snapshot. */
export async function readPendingNote(workspace: Workspace, snapshot: Snapshot): Promise<Note | undefined> {
  const notes: Note[] = [];
  for (const pending of snapshot.kind === "commit" ? [] : listPending(workspace.repo, workspace.report)) {
    const region = await renumberRegion(workspace, snapshot, await followRegion(workspace, snapshot, pending), pending);
    notes.push({ ...pending.note, regions: [region] });
  }
  return notes.length > 0 ? notes.reduce(mergeNotes) : undefined;
}

export function findRegionUnit({ units }: SourceFile, { ast_anchor, fingerprint, lines }: Region): Unit | undefined {
  if (!ast_anchor) return undefined;
  return unitNamedBy(units, { anchor: ast_anchor.name, signature: ast_anchor.signature, fingerprint, lines });
}

/**
 * A pending region under the names that its code has in the work tree or the index. Code can be renamed and moved before
 * it is committed, where no history records it. The region is unchanged if its code cannot be found.
 */
export async function followRegion(workspace: Workspace, working: Snapshot, pending: PendingNote): Promise<Region> {
  const { head, text } = pending;
  const region = pending.note.regions[0] as Region;
  const base = head && (await workspace.repo.objects.idOf(`${head}^{commit}`));
  const here = await loadSourceFile(workspace, working, region.file);
  const renamed = await new PathHistory(workspace, working).currentPath(region.file, base);
  const there = renamed === region.file || !renamed ? undefined : await loadSourceFile(workspace, working, renamed);
  // If a new file has taken the path of a renamed one, the note may have been written on either.
  const hasAnnotatedCode = (source: SourceFile | undefined): boolean =>
    !!source &&
    (region.ast_anchor ? findRegionUnit(source, region)?.fingerprint : contentId(source.text, 16)) === pending.version;
  const file = hasAnnotatedCode(here) && !hasAnnotatedCode(there) ? region.file : renamed;
  if (file === region.file && here && (here.skipped || findRegionUnit(here, region))) return region;
  if (!region.ast_anchor || text === undefined) return { ...region, file: file ?? region.file };

  const bytes = Buffer.from(text);
  const then = { ...working, read: async () => ({ blob: hashObject(workspace.repo, "blob", bytes), bytes }) };
  const before = await loadSourceFile(workspace, then, region.file);
  const after = file === undefined ? undefined : await loadSourceFile(workspace, working, file);
  const others = base ? await readChangedSources(workspace, base, working, MAX_FILES_SEARCHED) : [];
  const files = [
    { path: file ?? region.file, before, after },
    ...others.filter(({ path }) => path !== file && path !== region.file),
  ];
  const annotated = before && findRegionUnit(before, region);
  const now = pairUnits(files).find((pair) => pair.before.unit === annotated)?.after;
  if (!now) return region;
  const { type, name, signature, lines } = now.unit;
  return { ...region, file: now.file.path, ast_anchor: { type, name, signature }, lines: { ...lines } };
}

/** A pending region with the line numbers that its code has in a snapshot. */
export async function renumberRegion(
  workspace: Workspace,
  snapshot: Snapshot,
  region: Region,
  { text }: PendingNote,
): Promise<Region> {
  const file = region.lines && (await loadSourceFile(workspace, snapshot, region.file));
  if (!file || !region.lines || text === undefined) return region;
  const lines = region.ast_anchor ? findRegionUnit(file, region)?.lines : followLines(text, file.text, region.lines);
  return lines ? { ...region, lines: { ...lines } } : region;
}
