import { accessSync, chmodSync, constants, lstatSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Unlike `existsSync`, also true for a link that leads nowhere. */
export function isPresent(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Renamed into place, since a shell may be reading the old file. Hooks are read as Latin-1, which keeps any bytes. */
export function replaceFile(path: string, text: string, mode: number, encoding: "latin1" | "utf8" = "latin1"): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, text, encoding);
  chmodSync(draft, mode);
  renameSync(draft, path);
}
