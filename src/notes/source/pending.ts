import { objectIdOf } from "../../git/repository.ts";
import { FileNames } from "../../lineage/files/paths.ts";
import { followLines } from "../../lineage/lines/line-map.ts";
import { unitNamedBy } from "../../lineage/units/references.ts";
import { filesChangedSince, pairsIn } from "../../pipeline/moves.ts";
import { loadSourceFile, type SourceFile } from "../../source/source-file.ts";
import type { Unit } from "../../syntax/unit.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Region } from "../format.ts";
import type { PendingNote } from "../pending.ts";

/** Code goes on being renamed, moved and pushed down between a pending note and its commit, where no history records it. */

/** So many differ after a switch to a distant branch, and every command would pay for reading them. */
const MAX_FILES_SEARCHED = 200;

export function unitOf({ units }: SourceFile, { ast_anchor, fingerprint, lines }: Region): Unit | undefined {
  if (!ast_anchor) return undefined;
  return unitNamedBy(units, { anchor: ast_anchor.name, signature: ast_anchor.signature, fingerprint, lines });
}

/** A pending region under the names that its code has in the working tree. Unchanged if they are the same, or unknown. */
export async function renamedRegion(workspace: Workspace, working: Snapshot, pending: PendingNote): Promise<Region> {
  const { head, text } = pending;
  const region = pending.note.regions[0] as Region;
  const here = await loadSourceFile(workspace, working, region.file);
  if (here && (here.skipped || !region.ast_anchor || unitOf(here, region))) return region;
  const base = head && (await workspace.repo.objects.idOf(`${head}^{commit}`));
  const file = here ? region.file : await new FileNames(workspace, working).today(region.file, base);
  if (!region.ast_anchor || text === undefined) return { ...region, file: file ?? region.file };

  const bytes = Buffer.from(text);
  const then = { ...working, read: async () => ({ blob: objectIdOf(workspace.repo, "blob", bytes), bytes }) };
  const before = await loadSourceFile(workspace, then, region.file);
  const after = file === undefined ? undefined : await loadSourceFile(workspace, working, file);
  const others = base ? await filesChangedSince(workspace, base, working, MAX_FILES_SEARCHED) : [];
  const files = [
    { path: file ?? region.file, before, after, own: undefined },
    ...others.filter(({ path }) => path !== file && path !== region.file),
  ];
  const annotated = before && unitOf(before, region);
  const now = pairsIn(files).find((pair) => pair.before.unit === annotated)?.after;
  if (!now) return region;
  const { type, name, signature, lines } = now.unit;
  return { ...region, file: now.file.path, ast_anchor: { type, name, signature }, lines: { ...lines } };
}

/** A pending region with the line numbers that its code has in a snapshot. */
export async function renumbered(
  workspace: Workspace,
  snapshot: Snapshot,
  region: Region,
  { text }: PendingNote,
): Promise<Region> {
  const file = region.lines && (await loadSourceFile(workspace, snapshot, region.file));
  if (!file || !region.lines || text === undefined) return region;
  const lines = region.ast_anchor ? unitOf(file, region)?.lines : followLines(text, file.text, region.lines);
  return lines ? { ...region, lines: { ...lines } } : region;
}
