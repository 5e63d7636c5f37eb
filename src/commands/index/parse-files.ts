import { readBlocks } from "../../comments/read.ts";
import { unlessUnreadable } from "../../git/unreadable.ts";
import { languageOf } from "../../languages/index.ts";
import { findExcluded } from "../../source/excluded.ts";
import { loadSourceFile } from "../../source/source-file.ts";
import { countGarbage } from "../../support/garbage.ts";
import { commitSnapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** Caches the outline and the comments of each source file of a commit that is neither generated nor vendored. */
export async function parseFilesOf(workspace: Workspace, commit: string): Promise<void> {
  const snapshot = commitSnapshot(workspace.repo, commit);
  const paths = (await snapshot.filesUnder(".")).filter((path) => languageOf(path));
  const excluded = await findExcluded(workspace, snapshot, paths);
  using progress = workspace.report.progress("Reading units and comments", paths.length);
  for (const path of paths) {
    const file = excluded.has(path) ? undefined : await loadSourceFile(workspace, snapshot, path);
    if (file) await unlessUnreadable(readBlocks(workspace.cache, file), []);
    countGarbage(file?.text.length ?? 0);
    progress.advance();
  }
}
