import { unlessUnreadable } from "../git/unreadable.ts";
import { languageOf } from "../languages/index.ts";
import { TEST_FILE } from "../languages/patterns.ts";
import { type Companion, findCompanions, readRecentChanges } from "../lineage/files/companions.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Activity, countChanges } from "./activity.ts";

/** Of a directory's files, only this many are asked about: those that change most. */
const FILES_ASKED = 10;
const MIN_TEST_CHANGES = 2;

/** What changes with these files: their companions, and the test files that their recent commits changed, most first. */
export async function findCoChanges(
  workspace: Workspace,
  snapshot: Snapshot,
  files: readonly string[],
  activity: readonly Activity[],
): Promise<{ companions: Companion[]; tests: string[] }> {
  const count = countChanges(activity);
  const paths = files.toSorted((a, b) => count(b) - count(a)).slice(0, FILES_ASKED);
  const tip = snapshot.commit;
  const recent = tip && (await unlessUnreadable(readRecentChanges(workspace, tip, paths), undefined));
  if (!tip || !recent) return { companions: [], tests: [] };

  const isTestCode = (path: string): boolean => TEST_FILE.test(path) && !!languageOf(path) && !paths.includes(path);
  const changes = new Map<string, number>();
  for (const commits of recent.values()) {
    for (const [test, { length }] of Map.groupBy(commits.flat().filter(isTestCode), (path) => path)) {
      if (length >= MIN_TEST_CHANGES) changes.set(test, (changes.get(test) ?? 0) + length);
    }
  }
  const ranked = [...changes].sort(([, a], [, b]) => b - a).map(([path]) => path);
  const kinds = await Promise.all(ranked.map((path) => snapshot.kindOf(path)));
  return {
    companions: await findCompanions(workspace, tip, paths),
    tests: ranked.filter((_, index) => kinds[index] === "file"),
  };
}
