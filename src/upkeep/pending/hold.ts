import { markReflog, readReflog } from "../../git/reflog.ts";
import type { Note, Region } from "../../notes/format.ts";
import { fileKey, isSameVersion, type Version, type Versions } from "../../notes/match/versions.ts";
import { savePending } from "../../notes/pending.ts";
import { isDefined, unique } from "../../support/collections.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";

/** A region's code in the work tree, and in the commit under it. */
export interface WorkingState {
  readonly now: Version | undefined;
  readonly committed: Version | undefined;
  readonly isCommitted: boolean;
}

export async function readWorkingState(versions: Versions, working: Snapshot, region: Region): Promise<WorkingState> {
  const text = (await versions.file(working, region.file))?.text;
  const now = await versions.read(working, region, text);
  const committed = await versions.read(versions.at(working.commit), region, text);
  return { now, committed, isCommitted: committed !== undefined && isSameVersion(now, committed) };
}

/** Keeps notes of one region each until their code is committed. */
export async function holdPending(versions: Versions, working: Snapshot, notes: readonly Note[]): Promise<void> {
  if (notes.length === 0) return;
  const { repo } = versions.workspace;
  const [tips, reflog] = await Promise.all([
    repo.git.list(["for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"], "\n"),
    readReflog(repo, 20),
  ]);
  const shared = {
    known_tips: unique([working.commit, ...tips].filter(isDefined)),
    head: working.commit,
    reflog_mark: markReflog(reflog),
  };
  const held = notes.map(async (note) => {
    const region = note.regions[0] as Region;
    const { now, committed } = await readWorkingState(versions, working, region);
    const describe = (version: Version | undefined): string | undefined =>
      version?.file && !region.ast_anchor ? fileKey(version.file, version.object) : version?.key;
    const text = now?.file?.skipped ? undefined : now?.file?.text;
    return {
      note,
      version: describe(now) ?? "",
      base_version: describe(committed) ?? null,
      object: now?.object,
      ...shared,
      text,
    };
  });
  savePending(repo, await Promise.all(held));
}
