import { statSync } from "node:fs";
import { isPartialClone } from "../../git/config.ts";
import { LOCK_PATIENCE_MS, lockPath } from "../../git/refs.ts";
import { readHead } from "../../git/repository.ts";
import { SET_ASIDE } from "../../notes/draft.ts";
import { shownPath } from "../../notes/hooks/dir.ts";
import { INDEX_REF } from "../../notes/index-shards.ts";
import { followedRemotes } from "../../notes/remotes.ts";
import { listSetAside } from "../../notes/sync/merge.ts";
import { NOTES_REF, NoteTree, readNotes, unreadableNote } from "../../notes/tree.ts";
import { uniqueBy } from "../../support/collections.ts";
import { Warnings } from "../../support/reporter.ts";
import { counted, shellQuote } from "../../support/words.ts";
import { assessPending } from "../../upkeep/pending/assess.ts";
import { describeDiscarded } from "../../upkeep/pending/discarded.ts";
import { DEFAULT_SCAN_LIMIT, planRepair } from "../../upkeep/repair/repair.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { fixedBy, type Outcome, ok, problemsOrOk } from "./check.ts";

const UNREADABLE_NAMED = 10;

export async function checkNotes(workspace: Workspace): Promise<Outcome[]> {
  const { repo, report } = workspace;
  const tree = await NoteTree.open(repo);
  const unreadable: Outcome[] = [];
  let count = 0;
  using progress = report.progress("Reading notes");
  for await (const { commit, problem } of readNotes(repo, tree.entries())) {
    if (problem && unreadable.length < UNREADABLE_NAMED) {
      unreadable.push(fixedBy(`git notes --ref ultragit edit ${commit}`, "failure", unreadableNote(commit, problem)));
    }
    count++;
    progress.advance();
  }
  const setAside = (await listSetAside(repo, tree.tip)).length;
  const kept = `${counted(setAside, "version")} that could not be merged, in ${NOTES_REF}:${SET_ASIDE}`;
  return problemsOrOk(
    `${counted(count, "note")}${setAside > 0 ? `, and ${kept}` : ""}`,
    ...unreadable,
    ...uniqueBy(staleLocks(workspace), ({ fix = "" }) => fix),
    ...(await checkPending(workspace)),
    await checkOrphans(workspace),
  );
}

function staleLocks({ repo, config }: Workspace): Outcome[] {
  return [
    NOTES_REF,
    INDEX_REF,
    ...followedRemotes(config).flatMap(({ trackingRef, fetchedRef }) => [trackingRef, fetchedRef]),
  ].flatMap((ref) => {
    const lock = lockPath(repo, ref);
    const age = Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Infinity);
    const fix = `rm ${shellQuote(shownPath(repo, lock))}`;
    return age > LOCK_PATIENCE_MS
      ? [fixedBy(fix, "warning", `${ref} stays locked; unless a git is still running, a killed one left the lock`)]
      : [];
  });
}

async function checkPending(workspace: Workspace): Promise<Outcome[]> {
  const discarded = await describeDiscarded(await assessPending(workspace));
  return discarded.map((description) => ({ status: "warning", ...description }));
}

async function checkOrphans(workspace: Workspace): Promise<Outcome | false> {
  const head = await readHead(workspace.repo);
  // Unreadable notes are reported separately.
  const plan = head && (await planRepair({ ...workspace, report: new Warnings() }, head, DEFAULT_SCAN_LIMIT));
  const count = plan ? plan.placements.length : 0;
  return (
    count > 0 && fixedBy("ultragit repair", "warning", `${counted(count, "note")} left behind by rewritten commits`)
  );
}

export async function checkClone({ repo, config }: Workspace): Promise<Outcome[]> {
  if (repo.shallow) {
    return [fixedBy("git fetch --unshallow", "warning", "it is shallow, so older commits and their notes are missing")];
  }
  if (!isPartialClone(config)) return [ok("it has the whole history")];
  const fix = "Clone again without --filter, if you want the whole history of a unit.";
  return [{ status: "warning", message: "it is partial, so history that needs old file contents is cut short", fix }];
}
