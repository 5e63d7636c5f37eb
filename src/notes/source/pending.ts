import { type FileDiff, readChangedSources } from "../../lineage/files/diff.ts";
import { PathHistory } from "../../lineage/files/paths.ts";
import { pairUnits, type UnitMove } from "../../lineage/units/diff.ts";
import type { SourceFile } from "../../source/source-file.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Note, Region } from "../format.ts";
import { fileKey, findRegionUnit, Versions, versionInFile } from "../match/versions.ts";
import { mergeAll } from "../merge.ts";
import { listPending, type PendingNote, pendingRegion } from "../pending.ts";

/** After a switch to a distant branch more files differ than this, and reading them would slow every command. */
const MAX_FILES_SEARCHED = 200;

interface PendingNotes {
  /** All of them as one note, under the names and lines that their code has in the snapshot. */
  readonly note: Note;
  /** The ids of the regions whose edit the snapshot no longer has. */
  readonly withdrawn: ReadonlySet<string>;
}

export async function readPendingNotes(workspace: Workspace, snapshot: Snapshot): Promise<PendingNotes | undefined> {
  const all = snapshot.kind === "commit" ? [] : listPending(workspace.repo, workspace.report);
  if (all.length === 0) return undefined;
  const versions = new Versions(workspace);
  const follower = new RegionFollower(versions, snapshot);
  const notes: Note[] = [];
  const withdrawn = new Set<string>();
  for (const pending of all) {
    const region = await follower.follow(pending);
    const file = await versions.file(snapshot, region.file);
    const lines = region.lines && file && versionInFile(file, undefined, region, pending.text)?.lines;
    notes.push({ ...pending.note, regions: [lines ? { ...region, lines: { ...lines } } : region] });
    // The index may still have what has left the work tree.
    if (pending.withdrawn && !isAsAnnotated(file, pending)) withdrawn.add(region.id);
  }
  return { note: mergeAll(notes), withdrawn };
}

function isAsAnnotated(file: SourceFile | undefined, pending: PendingNote): boolean {
  const region = pendingRegion(pending);
  return (file && (region.ast_anchor ? findRegionUnit(file, region)?.fingerprint : fileKey(file))) === pending.version;
}

/** Code can be renamed and moved before it is committed, where no history records it. */
export class RegionFollower {
  readonly #paths: PathHistory;
  readonly #pairsWithin = memoize((before: SourceFile) =>
    memoize((path: string | undefined) => this.#pairUnits(before, path, [])),
  );
  readonly #since = memoize((head: string | undefined) => {
    const { workspace } = this.versions;
    const base = head ? workspace.repo.objects.idOf(`${head}^{commit}`) : undefined;
    const changed = lazy(async () => {
      const commit = await base;
      return commit ? readChangedSources(workspace, commit, this.working, MAX_FILES_SEARCHED) : [];
    });
    return {
      currentPath: memoize(async (path: string) => this.#paths.currentPath(path, await base)),
      pairUnits: memoize((before: SourceFile) =>
        memoize(async (path: string | undefined) => this.#pairUnits(before, path, await changed())),
      ),
    };
  });

  /** `working` is the work tree or the index. */
  constructor(
    private readonly versions: Versions,
    private readonly working: Snapshot,
  ) {
    this.#paths = new PathHistory(versions.workspace, working, "recent");
  }

  /** A pending region under the names that its code has now. It is unchanged if its code cannot be found. */
  async follow(pending: PendingNote): Promise<Region> {
    const { versions, working } = this;
    const region = pendingRegion(pending);
    const since = this.#since(pending.head);
    const here = await versions.file(working, region.file);
    // Even if the file was renamed and a new one took its path, since the note may have been written on the new one.
    if (isAsAnnotated(here, pending)) return region;
    const file = await since.currentPath(region.file);
    if (file === region.file && here && (here.skipped || findRegionUnit(here, region))) return region;
    const before = region.ast_anchor && pending.text && (await versions.fileOfText(region.file, pending.text));
    if (!before) return file === undefined || file === region.file ? region : { ...region, file };

    const annotated = findRegionUnit(before, region);
    const isAnnotated = (pair: UnitMove): boolean => pair.before.unit === annotated;
    // The other changed files are searched only for a unit that its own file has lost.
    const pair =
      (await this.#pairsWithin(before)(file)).find(isAnnotated) ??
      (await since.pairUnits(before)(file)).find(isAnnotated);
    const now = pair?.after;
    if (!now) return region;
    const { type, name, signature, lines } = now.unit;
    return { ...region, file: now.file.path, ast_anchor: { type, name, signature }, lines: { ...lines } };
  }

  async #pairUnits(before: SourceFile, path: string | undefined, others: readonly FileDiff[]): Promise<UnitMove[]> {
    const { versions, working } = this;
    const after = path === undefined ? undefined : await versions.file(working, path);
    return pairUnits([
      { path: path ?? before.path, before, after },
      ...others.filter((other) => other.path !== path && other.path !== before.path),
    ]);
  }
}
