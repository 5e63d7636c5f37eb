import { posix } from "node:path";

/** Whether `path` is `directory` or lies below it. The root is ".". */
export function isWithin(path: string, directory: string): boolean {
  return directory === "." || path === directory || path.startsWith(`${directory}/`);
}

/** Nearest first, ending with the root. */
export function directoriesAbove(path: string): string[] {
  return path === "." ? [] : [posix.dirname(path), ...directoriesAbove(posix.dirname(path))];
}

/** As in `.gitignore`, a pattern with no inner slash matches at any depth, and a folder covers all that is in it. */
export function matchesAnyPattern(patterns: readonly string[]): (path: string) => boolean {
  const globs = patterns.flatMap((pattern) => {
    const rooted = /\/./.test(pattern) ? pattern.replace(/^\.?\//, "") : `**/${pattern}`;
    return (rooted.endsWith("/") ? [`${rooted}**`] : [rooted, `${rooted}/**`]).map((each) => new Bun.Glob(each));
  });
  return (path) => globs.some((glob) => glob.match(path));
}
