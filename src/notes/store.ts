import { join } from "node:path";
import { createCommit, type FileEdit } from "../git/create-commit.ts";
import { identityOf } from "../git/identity.ts";
import { swapRef } from "../git/refs.ts";
import { failure, inputError } from "../support/errors.ts";
import { canonicalJson } from "../support/json.ts";
import { MAX_NOTE_BYTES } from "../support/limits.ts";
import { takeTurn } from "../workspace/lock.ts";
import { repositoryCacheDir, type Workspace } from "../workspace/workspace.ts";
import { type Note, serializeNote } from "./format.ts";
import { mergeNotes, replaceNote } from "./merge.ts";
import { refreshIndex } from "./reverse-index.ts";
import { NOTES_REF, NoteTree, unreadableNote } from "./tree.ts";

export interface NotesUpdate {
  /** Each commit's new note. */
  readonly notes: ReadonlyMap<string, FileEdit[1]>;
  /** Another notes commit that this update takes in. */
  readonly merged?: string;
}

const ATTEMPTS = 100;

/**
 * The only way in which notes change. `plan` is given the present notes, and runs again if another writer gets in
 * first. One ref update publishes everything, so a killed writer leaves all of its notes or none.
 */
export async function updateNotes(
  workspace: Workspace,
  message: string,
  plan: (tree: NoteTree) => Promise<NotesUpdate>,
): Promise<NotesUpdate> {
  const { repo, config } = workspace;
  using _turn = await takeTurn(join(repositoryCacheDir(repo), "notes.turn"));
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const tree = await NoteTree.open(repo);
    const update = await plan(tree);
    if (update.notes.size === 0 && !update.merged) return update;
    const commit = await createCommit(repo, {
      parents: [tree.tip, update.merged].filter((parent) => parent !== undefined),
      edits: await Promise.all([...update.notes].map(async ([id, note]) => [await tree.pathFor(id), note] as const)),
      message,
      identity: identityOf(repo.git.env, config),
      date: new Date(),
    });
    if (await swapRef(repo, NOTES_REF, commit, tree.tip)) {
      await refreshIndex(workspace, new NoteTree(repo, commit));
      return update;
    }
    await Bun.sleep(Math.random() * 10 * attempt);
  }
  throw failure("notes_busy", `${NOTES_REF} keeps changing`, "Nothing was written. Try again.");
}

/** Adds each note to its commit's, or with `replace` puts it in its place. Returns the commits whose note changed. */
export async function addNotes(
  workspace: Workspace,
  additions: readonly Note[],
  { message, replace = false }: { message: string; replace?: boolean },
): Promise<string[]> {
  const byCommit = Map.groupBy(additions, ({ commit }) => commit);
  const { notes } = await updateNotes(workspace, message, async (tree) => {
    const changed = new Map<string, string>();
    const stored = [...byCommit].map(async ([commit, group]) => {
      const { note: old, problem } = (await tree.read(commit)) ?? {};
      if (problem && !replace) {
        const hint = `Mend it with \`git notes --ref ultragit edit ${commit}\`, or overwrite it with --replace.`;
        throw inputError("unreadable_note", unreadableNote(commit, problem), hint);
      }
      const addition = group.reduce(mergeNotes);
      if (old && !replace && includes(old, addition)) return;
      changed.set(commit, storable(replace ? replaceNote(old, addition) : old ? mergeNotes(old, addition) : addition));
    });
    await Promise.all(stored);
    return { notes: changed };
  });
  return [...notes.keys()];
}

/** Compared in merged form, since a merge also sorts. */
function includes(note: Note, addition: Note): boolean {
  return canonicalJson(mergeNotes(note, addition)) === canonicalJson(mergeNotes(note, note));
}

/** The text to store, if it is within the limit that readers keep. */
export function storable(note: Note): string {
  const text = serializeNote(note);
  if (Buffer.byteLength(text) <= MAX_NOTE_BYTES) return text;
  const which = note.commit ? `the note on ${note.commit}` : "the note";
  throw inputError("note_too_large", `${which} would be larger than 1 MiB`, "Shorten it, or link to a document.");
}
