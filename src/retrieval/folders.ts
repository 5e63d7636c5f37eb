import { accessSync, constants, lstatSync, mkdirSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf } from "../support/errors.ts";
import { removeIfPossible } from "../support/files.ts";
import { debug } from "../support/log.ts";

/**
 * Folders for derived files, best first: the preferred one, this user's in the temporary folder, and one for this run
 * alone. Each exists when it is yielded, and no other user can write to it.
 */
export function* cacheFolders(preferred: string): Generator<string> {
  if (makePrivate(preferred)) yield preferred;

  const ours = join(tmpdir(), `ultragit-${process.getuid?.() ?? "cache"}`);
  const fallback = join(ours, Bun.hash(preferred).toString(16));
  if (makePrivate(ours) && makePrivate(fallback)) yield fallback;

  const oneRun = mkdtempSync(join(tmpdir(), "ultragit-"));
  process.once("exit", () => removeIfPossible(oneRun));
  yield oneRun;
}

export function cacheFolder(preferred: string): string {
  return cacheFolders(preferred).next().value;
}

function makePrivate(folder: string): boolean {
  try {
    mkdirSync(dirname(folder), { recursive: true });
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    const status = lstatSync(folder);
    // Windows has no such owners or modes, and gives each user their own cache and temporary folders.
    return status.isDirectory() && (!process.getuid || (status.uid === process.getuid() && !(status.mode & 0o022)));
  } catch (error) {
    debug(`cannot use ${folder}: ${messageOf(error)}`);
    return false;
  }
}
