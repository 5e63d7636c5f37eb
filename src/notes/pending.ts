import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Repository } from "../git/repository.ts";
import { messageOf, systemCodeOf } from "../support/errors.ts";
import { listFolder, replaceFile } from "../support/files.ts";
import type { Reporter } from "../support/reporter.ts";
import { PENDING } from "./catalog.ts";
import type { Note } from "./format.ts";
import { noteFrom } from "./parse.ts";

const PendingSchema = v.object({
  /** The annotated code's version in the work tree and at HEAD, when the note was written. */
  version: v.string(),
  base_version: v.nullable(v.string()),
  /** The commits that existed then; the change is in none of their ancestors. */
  known_tips: v.array(v.string()),
  /** HEAD and the file's text then, used to follow code that moves before it is committed. */
  head: v.optional(v.string()),
  text: v.optional(v.string()),
});

/** A note with one region, about code that is not committed yet. */
export interface PendingNote extends v.InferOutput<typeof PendingSchema> {
  readonly note: Note;
}

/** Beside the cache folder rather than in it, since a cache may be deleted. */
function folderOf({ gitDir }: Pick<Repository, "gitDir">): string {
  return join(gitDir, "ultragit-pending");
}

/** `git worktree remove` deletes a worktree's git directory, so its notes are backed up here. */
function backupFolder(repo: Repository): string {
  return join(repo.commonDir, "ultragit-spare");
}

function pathIn(folder: string, { note }: PendingNote): string {
  return join(folder, `${note.regions[0]?.id}.json`);
}

/** Each note has its own file, so that parallel or killed writers cannot damage others. */
export function savePending(repo: Repository, pending: PendingNote): void {
  for (const folder of [folderOf(repo), ...(repo.gitDir === repo.commonDir ? [] : [backupFolder(repo)])]) {
    replaceFile(pathIn(folder, pending), `${JSON.stringify(pending, null, 2)}\n`);
  }
}

export function dropPending(repo: Repository, pending: PendingNote): void {
  for (const folder of [backupFolder(repo), folderOf(repo)]) rmSync(pathIn(folder, pending), { force: true });
}

export function listPending(repo: Repository, report: Reporter): PendingNote[] {
  return readFolder(folderOf(repo), report);
}

/** The pending notes of other linked worktrees, present or removed. */
export function listBackups(repo: Repository, report: Reporter): PendingNote[] {
  return readFolder(backupFolder(repo), report).filter((backup) => !existsSync(pathIn(folderOf(repo), backup)));
}

/** Whether the worktree that wrote a backup still has the note. */
export function isHeldByWorktree({ commonDir }: Repository, backup: PendingNote): boolean {
  const worktrees = join(commonDir, "worktrees");
  return listFolder(worktrees).some((name) => existsSync(pathIn(folderOf({ gitDir: join(worktrees, name) }), backup)));
}

function readFolder(folder: string, report: Reporter): PendingNote[] {
  return listFolder(folder)
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => {
      try {
        const document = JSON.parse(readFileSync(join(folder, name), "utf8"));
        const { note, problem } = noteFrom(document.note, PENDING);
        if (!note || problem) throw new Error(problem);
        return [{ ...v.parse(PendingSchema, document), note }];
      } catch (error) {
        // Another process has just attached it.
        if (systemCodeOf(error) === "ENOENT") return [];
        report.warn(`the pending note ${join(folder, name)} cannot be read: ${messageOf(error)}`);
        return [];
      }
    });
}
