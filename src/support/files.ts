import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { messageOf, systemCodeOf } from "./errors.ts";
import { debug } from "./log.ts";

/** Writes a temporary file and renames it into place, so that no reader sees half of it. */
export function replaceFile(path: string, content: string | Uint8Array, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, content, { flush: true });
    if (mode !== undefined) chmodSync(temporary, mode);
    renameSync(temporary, path);
  } finally {
    removeIfPossible(temporary);
  }
}

/** Empty if there is no such file. */
export function readIfPresent(path: string, encoding: BufferEncoding = "utf8"): string {
  return existsSync(path) ? readFileSync(path, encoding) : "";
}

/** Sorted, and empty if there is no such folder. */
export function listFolder(folder: string, recursive = false): string[] {
  try {
    return readdirSync(folder, { recursive, encoding: "utf8" }).sort();
  } catch (error) {
    if (systemCodeOf(error) === "ENOENT") return [];
    throw error;
  }
}

export function removeIfPossible(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    debug(`cannot remove ${path}: ${messageOf(error)}`);
  }
}
