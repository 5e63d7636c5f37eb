import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { listGitDirs, type Repository } from "../git/repository.ts";
import { uniqueBy } from "../support/collections.ts";
import { messageOf, systemCodeOf } from "../support/errors.ts";
import { listFolder, readIfPresent, replaceFile } from "../support/files.ts";
import { contentId } from "../support/json.ts";
import { memoize } from "../support/lazy.ts";
import type { Reporter } from "../support/reporter.ts";
import { PENDING } from "./catalog.ts";
import type { Note, Region } from "./format.ts";
import { noteFrom } from "./parse.ts";

const PendingSchema = v.object({
  /** The annotated code's version in the work tree and at HEAD, when the note was written. */
  version: v.string(),
  base_version: v.nullable(v.string()),
  /** Git's id of the annotated file. */
  object: v.optional(v.string()),
  /** The commits that existed then, and some that were searched since. The change is in none of their ancestors. */
  known_tips: v.array(v.string()),
  /** HEAD and the file's text then, which give the annotated edit, and follow code that moves before it is committed. */
  head: v.optional(v.string()),
  text: v.optional(v.string()),
  /** Where the reflog of HEAD ended when the annotated edit was last known to be in the work tree. */
  reflog_mark: v.optional(v.string()),
  /** The edit has left the work tree without being committed: it was discarded or stashed. */
  withdrawn: v.optional(v.boolean()),
});

/** A note with one region, about code that is not committed yet. */
export interface PendingNote extends v.InferOutput<typeof PendingSchema> {
  readonly note: Note;
}

/** `holder` is the worktree that shows the note. It is `removed` if only the backup is left. */
export interface HeldNote {
  readonly pending: PendingNote;
  readonly holder: "this" | "another" | "removed";
}

export function pendingRegion({ note }: PendingNote): Region {
  return note.regions[0] as Region;
}

/** Beside the cache folder rather than in it, since a cache may be deleted. */
function folderIn(gitDir: string): string {
  return join(gitDir, "ultragit-pending");
}

/** `git worktree remove` deletes a worktree's git directory, so its notes are backed up here. */
function backupFolder(repo: Repository): string {
  return join(repo.commonDir, "ultragit-spare");
}

function listFolders(repo: Repository): string[] {
  return [...listGitDirs(repo).map(folderIn), backupFolder(repo)];
}

function pathIn(folder: string, pending: PendingNote): string {
  return join(folder, `${pendingRegion(pending).id}.json`);
}

/**
 * Gives the notes to this worktree. Each has its own file, so that parallel or killed writers cannot damage others. The
 * notes on one version of a source file share a file with its text.
 */
export function savePending(repo: Repository, notes: readonly PendingNote[]): void {
  const own = [folderIn(repo.gitDir), ...(repo.gitDir === repo.commonDir ? [] : [backupFolder(repo)])];
  const nameText = memoize((text: string) => `${contentId(text, 16)}.txt`);
  for (const folder of own) {
    for (const { text, ...pending } of notes) {
      const text_file = text === undefined ? undefined : nameText(text);
      if (text_file && !existsSync(join(folder, text_file))) replaceFile(join(folder, text_file), text ?? "");
      replaceFile(pathIn(folder, pending), `${JSON.stringify({ ...pending, text_file }, null, 2)}\n`);
    }
  }
  for (const folder of listFolders(repo)) if (!own.includes(folder)) removeFrom(folder, notes);
}

export function dropPending(repo: Repository, notes: readonly PendingNote[]): void {
  for (const folder of listFolders(repo).reverse()) removeFrom(folder, notes);
}

function removeFrom(folder: string, notes: readonly PendingNote[]): void {
  const paths = notes.map((pending) => pathIn(folder, pending)).filter((path) => existsSync(path));
  if (paths.length === 0) return;
  const texts = listFolder(folder).filter((name) => name.endsWith(".txt"));
  for (const path of paths) rmSync(path, { force: true });
  const left = listNoteFiles(folder).map((path) => readIfPresent(path));
  for (const name of texts) if (!left.some((json) => json.includes(name))) rmSync(join(folder, name), { force: true });
}

/** The pending notes of this worktree. */
export function listPending(repo: Repository, report: Reporter): PendingNote[] {
  return readFolder(folderIn(repo.gitDir), report);
}

/** The pending notes of every worktree, present or removed. */
export function listAllPending(repo: Repository, report: Reporter): HeldNote[] {
  const held = listFolders(repo).flatMap((folder) => {
    const holder = folder === folderIn(repo.gitDir) ? "this" : folder === backupFolder(repo) ? "removed" : "another";
    return readFolder(folder, report).map((pending): HeldNote => ({ pending, holder }));
  });
  return uniqueBy(held, ({ pending }) => pendingRegion(pending).id);
}

function listNoteFiles(folder: string): string[] {
  return listFolder(folder).flatMap((name) => (name.endsWith(".json") ? join(folder, name) : []));
}

function readFolder(folder: string, report: Reporter): PendingNote[] {
  const readText = memoize((name: unknown) =>
    typeof name === "string" && existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : undefined,
  );
  return listNoteFiles(folder).flatMap((path) => {
    try {
      const document = JSON.parse(readFileSync(path, "utf8"));
      const { note, problem } = noteFrom(document.note, PENDING);
      if (!note || problem) throw new Error(problem);
      return [{ text: readText(document.text_file), ...v.parse(PendingSchema, document), note }];
    } catch (error) {
      // Another process has just attached it.
      if (systemCodeOf(error) === "ENOENT") return [];
      report.warn(`the pending note ${path} cannot be read: ${messageOf(error)}`);
      return [];
    }
  });
}
