import { readBlocks } from "../../comments/read.ts";
import { isPartialClone } from "../../git/config.ts";
import { readHead } from "../../git/repository.ts";
import { unlessUnreadable } from "../../git/unreadable.ts";
import { languageOf } from "../../languages/index.ts";
import { findExcluded } from "../../source/excluded.ts";
import { loadSourceFile } from "../../source/source-file.ts";
import { countGarbage } from "../../support/garbage.ts";
import { commitSnapshot } from "../../workspace/snapshot.ts";
import type { Context } from "../context.ts";

/** Caches the outline and the comments of each source file of HEAD that is neither generated nor vendored. */
export async function parseFiles(context: Context): Promise<void> {
  const workspace = await context.workspace();
  const commit = await readHead(workspace.repo);
  // A partial clone may lack the files, and its next fetch would empty the cache.
  if (!commit || isPartialClone(workspace.config)) return;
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
