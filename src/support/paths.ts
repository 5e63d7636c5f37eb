import { posix } from "node:path";

/** Whether `path` is `directory` or lies below it. The root is ".". */
export function isWithin(path: string, directory: string): boolean {
  return directory === "." || path === directory || path.startsWith(`${directory}/`);
}

/** Nearest first, ending with the root. */
export function directoriesAbove(path: string): string[] {
  return path === "." ? [] : [posix.dirname(path), ...directoriesAbove(posix.dirname(path))];
}

/** A file's name without its extensions, or its folder's name if it is the folder's entry file. */
export function nameFile(path: string): string {
  const [stem = ""] = posix.basename(path).split(".");
  return /^(?:index|mod|lib|main|__init__)$/.test(stem) ? posix.basename(posix.dirname(path)) : stem;
}

/** As in `.gitignore`, a pattern with no inner slash matches at any depth, and a folder covers all that is in it. */
export function matchesAnyPattern(patterns: readonly string[]): (path: string) => boolean {
  const globs = patterns.flatMap((pattern) => {
    const rooted = /\/./.test(pattern) ? pattern.replace(/^\.?\//, "") : `**/${pattern}`;
    return (rooted.endsWith("/") ? [`${rooted}**`] : [rooted, `${rooted}/**`]).map((each) => new Bun.Glob(each));
  });
  return (path) => globs.some((glob) => glob.match(path));
}
