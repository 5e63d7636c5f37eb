import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Repository } from "../git/repository.ts";
import { messageOf, systemCodeOf } from "../support/errors.ts";
import type { Reporter } from "../support/reporter.ts";
import type { Note } from "./format.ts";
import { noteFrom } from "./parse.ts";

/** Stands where a commit's id would, for a note that has no commit yet. */
export const PENDING = "pending";

const CircumstancesSchema = v.object({
  /** The annotated code's version when the note was written, and at HEAD then. */
  version: v.string(),
  base_version: v.nullable(v.string()),
  /** The commits that existed then; the change is in none of their ancestors. */
  known_tips: v.array(v.string()),
});

/** A note with one region, about code that is not committed yet. */
export interface PendingNote extends v.InferOutput<typeof CircumstancesSchema> {
  readonly note: Note;
}

/** Beside the cache folder rather than in it, since a cache may be deleted. */
function folderOf(repo: Repository): string {
  return join(repo.gitDir, "ultragit-pending");
}

function pathOf(repo: Repository, { note }: PendingNote): string {
  return join(folderOf(repo), `${note.regions[0]?.id}.json`);
}

/** One file each, renamed into place, so that parallel or killed writers cannot damage one another's. */
export function savePending(repo: Repository, pending: PendingNote): void {
  mkdirSync(folderOf(repo), { recursive: true });
  const draft = `${pathOf(repo, pending)}.${process.pid}.tmp`;
  writeFileSync(draft, `${JSON.stringify(pending, null, 2)}\n`, { flush: true });
  renameSync(draft, pathOf(repo, pending));
}

export function dropPending(repo: Repository, pending: PendingNote): void {
  rmSync(pathOf(repo, pending), { force: true });
}

export function listPending(repo: Repository, report: Reporter): PendingNote[] {
  const folder = folderOf(repo);
  return namesIn(folder)
    .sort()
    .flatMap((name) => {
      try {
        const document = JSON.parse(readFileSync(join(folder, name), "utf8"));
        const { note, problem } = noteFrom(document.note, PENDING);
        if (!note || problem) throw new Error(problem);
        return [{ ...v.parse(CircumstancesSchema, document), note }];
      } catch (error) {
        // Another process has just attached it.
        if (systemCodeOf(error) === "ENOENT") return [];
        report.warn(`the pending note ${join(folder, name)} cannot be read: ${messageOf(error)}`);
        return [];
      }
    });
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => name.endsWith(".json"));
  } catch (error) {
    if (systemCodeOf(error) === "ENOENT") return [];
    throw error;
  }
}
