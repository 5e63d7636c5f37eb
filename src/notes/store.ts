import { join } from "node:path";
import { createCommit } from "../git/create-commit.ts";
import { getIdentity } from "../git/identity.ts";
import { swapRef } from "../git/refs.ts";
import { failure, inputError } from "../support/errors.ts";
import { lockIfPossible } from "../workspace/lock.ts";
import { repositoryCacheDir, type Workspace } from "../workspace/workspace.ts";
import { NotesDraft, storable } from "./draft.ts";
import type { Note } from "./format.ts";
import { refreshIndex } from "./index-writer.ts";
import { includesNote, mergeAll, mergeNotes, replaceNote } from "./merge.ts";
import { propagate } from "./rewrite/copies.ts";
import { NOTES_REF, NoteTree, unreadableNote } from "./tree.ts";

export interface UpdateOptions {
  readonly message: string;
  /** Leaves the update of the reverse index to the next reader. For hooks, where git is waiting. */
  readonly skipIndex?: boolean;
  /** Runs the plan, and stores nothing. */
  readonly dryRun?: boolean;
}

const ATTEMPTS = 100;

/**
 * The only way in which notes change. `plan` fills in a draft of the present notes, and runs again if another writer
 * gets in first. One ref update publishes everything, so a killed writer leaves all of its notes or none.
 */
export async function updateNotes<Result>(
  workspace: Workspace,
  { message, skipIndex, dryRun }: UpdateOptions,
  plan: (draft: NotesDraft) => Promise<Result>,
): Promise<Result> {
  const { repo } = workspace;
  using _lock = await lockIfPossible(join(repositoryCacheDir(repo), "notes.turn"));
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const draft = new NotesDraft(repo, await NoteTree.open(repo));
    const result = await plan(draft);
    if (draft.isEmpty || dryRun) return result;
    const commit = draft.merged?.ahead ? draft.merged.tip : await commitDraft(workspace, draft, message);
    if (await swapRef(repo, NOTES_REF, commit, draft.tree.tip)) {
      if (!skipIndex) await refreshIndex(workspace, new NoteTree(repo, commit));
      return result;
    }
    await Bun.sleep(Math.random() * 10 * attempt);
  }
  throw failure("notes_busy", `${NOTES_REF} keeps changing`, "Nothing was written. Try again.");
}

async function commitDraft({ repo, config }: Workspace, draft: NotesDraft, message: string): Promise<string> {
  return createCommit(repo, {
    parents: [draft.tree.tip, draft.merged?.tip].filter((parent) => parent !== undefined),
    edits: await draft.edits(),
    message,
    identity: getIdentity(repo.git.env, config),
    date: new Date(),
  });
}

/** Merges each note into its commit's, or overwrites that with `replace`. Returns the changed commits. */
export function addNotes(
  workspace: Workspace,
  additions: readonly Note[],
  { replace = false, ...options }: UpdateOptions & { replace?: boolean },
): Promise<string[]> {
  const byCommit = Map.groupBy(additions, ({ commit }) => commit);
  return updateNotes(workspace, options, async (draft) => {
    const linked: string[] = [];
    const stored = [...byCommit].map(async ([commit, group]) => {
      const { note: old, problem } = (await draft.read(commit)) ?? {};
      if (problem && !replace) {
        const hint = `Fix it with \`git notes --ref ultragit edit ${commit}\`, or overwrite it with --replace.`;
        throw inputError("unreadable_note", unreadableNote(commit, problem), hint);
      }
      const addition = mergeAll(group);
      if (old && !replace && includesNote(old, addition)) return;
      draft.put(commit, storable(replace ? replaceNote(old, addition) : old ? mergeNotes(old, addition) : addition));
      if (old) linked.push(commit);
    });
    await Promise.all(stored);
    const { changed } = draft;
    await propagate(draft, linked);
    return changed;
  });
}
