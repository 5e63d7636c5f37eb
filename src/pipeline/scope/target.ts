import { realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { languageOf } from "../../languages/index.ts";
import type { CodeReader } from "../../source/index.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";

export interface TargetInput {
  /** `PATH`, `PATH::ANCHOR`, `PATH:LINE`, `PATH:A-B` or `NAME`. */
  readonly path: string;
  readonly anchor?: string | undefined;
  /** `A:B`. */
  readonly lines?: string | undefined;
  /** Makes `PATH:LINE` mean that line, and not the unit around it. */
  readonly exactLine?: boolean;
}

export interface ParsedTarget {
  /** From the root, which is ".". */
  readonly path: string;
  readonly anchor?: string;
  readonly line?: number;
  /** `A-B`. */
  readonly lines?: string;
}

type Location = CodeReader["location"];

/** The anchor of code outside any unit. */
const MODULE = "<module>";

/** The first reading of the target that names something in the snapshot. */
export async function findTarget(
  location: Location,
  snapshot: Snapshot,
  input: TargetInput,
): Promise<(ParsedTarget & { kind: "file" | "directory" }) | undefined> {
  for (const target of parseTarget(location, input)) {
    const kind = await snapshot.kindOf(target.path);
    if (kind) return { ...target, kind };
  }
  return undefined;
}

/** A path may itself hold a colon, so the whole text is tried first, and then each place at which it could split. */
export function parseTarget(location: Location, { path: typed, anchor }: TargetInput): ParsedTarget[] {
  const splits = anchor === undefined ? [...typed.matchAll(/(?<!^|:)::?/g)] : [];
  const readings = [
    { path: typed, anchor },
    ...splits.map(({ index, 0: separator }) => {
      const rest = typed.slice(index + separator.length);
      // Compilers print PATH:LINE:COLUMN.
      const line = separator === ":" ? /^(\d+)(?::\d+)?:?$/.exec(rest)?.[1] : undefined;
      const path = typed.slice(0, index);
      if (separator === ":" && /^\d+(?:-|,\+?)\d+$/.test(rest)) return { path, lines: rest };
      return { path, ...(line ? { line: Number(line) } : { anchor: rest || undefined }) };
    }),
  ];
  return readings.flatMap((reading) => {
    const wholeFile = "anchor" in reading && reading.anchor === MODULE;
    return resolvePaths(location, reading.path).map((path) => (wholeFile ? { path } : { ...reading, path }));
  });
}

/** Whether the input may be a unit's name, if it is no path. `app.ts` and `src/app` are always taken for paths. */
export function mayBeName({ path: typed, anchor }: TargetInput): boolean {
  const [start = ""] = typed.split(":");
  // `Router.go` is as likely a method as a file.
  const isFileName = languageOf(start) !== undefined && !/^[A-Z]\w*\.\w\w?$/.test(typed);
  return anchor === undefined && !/[/\\\0]|^\.|(?<!:):(?!:)/.test(typed) && !isFileName;
}

/** From the current directory as git does, then from the root. What lies outside the work tree is left out. */
export function resolvePaths({ root, prefix }: Location, typed: string): string[] {
  const slashed = (path: string): string => path.replaceAll(sep, "/");
  const written = isAbsolute(typed) ? [typed] : [prefix + slashed(typed), slashed(typed)];
  // A file in a linked folder is tracked only under its real path.
  const candidates = written.flatMap((path) => {
    if (root === undefined) return isAbsolute(path) ? [] : path;
    const absolute = resolve(root, path);
    return [withRealFolder(absolute), absolute].map((each) => slashed(relative(root, each)));
  });
  const paths = candidates.map((path) => posix.normalize(path).replace(/\/$/, ""));
  return [...new Set(paths)].filter((path) => !/^\.\.(\/|$)|(^|\/)\.git(\/|$)|\0/.test(path));
}

/** Resolves symbolic links in the folder. The root is a real path too. */
function withRealFolder(path: string): string {
  try {
    return join(realpathSync(dirname(path)), basename(path));
  } catch {
    return path;
  }
}
