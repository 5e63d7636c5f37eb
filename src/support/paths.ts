import { posix } from "node:path";

/** Whether `path` is `directory` or lies below it. The root is ".". */
export function isWithin(path: string, directory: string): boolean {
  return directory === "." || path === directory || path.startsWith(`${directory}/`);
}

/** Nearest first, ending with the root. */
export function directoriesAbove(path: string): string[] {
  return path === "." ? [] : [posix.dirname(path), ...directoriesAbove(posix.dirname(path))];
}
