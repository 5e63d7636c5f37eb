import { uniqueBy } from "../support/collections.ts";
import type { ParsedNote } from "./parse.ts";

/** The commit id of a note that has no commit yet. */
export const PENDING = "pending";

/** How a note concerns a file. A note that cannot be read could be about anything, so it is listed under the root. */
export type Role = "describes" | "depends" | "unreadable";

/** One note's mention of one place, under the names that the note uses. An empty anchor is the whole file. */
export interface Mention {
  readonly role: Role;
  readonly file: string;
  readonly anchor: string;
  readonly commit: string;
}

/** Finds notes by file, without reading them. */
export interface Catalog {
  mentions(role: Role, file: string): Promise<readonly Mention[]>;
  /** Every file that is mentioned in a role. Its cost grows with the repository. */
  files(role: Role): Promise<readonly string[]>;
}

export function mentionsIn(commit: string, { note, problem }: ParsedNote): Mention[] {
  const mention = (role: Role, file: string, anchor = ""): Mention => ({ role, file, anchor, commit });
  const all = [
    ...(problem ? [mention("unreadable", ".")] : []),
    ...(note?.regions ?? []).flatMap((region) => [
      mention("describes", region.file, region.ast_anchor?.name),
      ...(region.semantic_dependencies ?? []).map(({ file, anchor }) => mention("depends", file, anchor)),
    ]),
    ...(note?.cross_cutting ?? []).flatMap(({ regions }) => regions.map((r) => mention("describes", r.file, r.anchor))),
  ];
  return uniqueBy(all, ({ role, file, anchor }) => `${role}:${file}\0${anchor}`);
}

export function keyOf(role: Role, file: string): string {
  return `${role}:${file}`;
}

export function filesAmong(keys: Iterable<string>, role: Role): string[] {
  const prefix = keyOf(role, "");
  return [...new Set(keys)].filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
}

export function catalogOf(mentions: Iterable<Mention>): Catalog {
  const byKey = Map.groupBy(mentions, ({ role, file }) => keyOf(role, file));
  return {
    mentions: async (role, file) => byKey.get(keyOf(role, file)) ?? [],
    files: async (role) => filesAmong(byKey.keys(), role),
  };
}

export function combined(...catalogs: Catalog[]): Catalog {
  return {
    mentions: async (role, file) => (await Promise.all(catalogs.map((each) => each.mentions(role, file)))).flat(),
    files: async (role) => [...new Set((await Promise.all(catalogs.map((each) => each.files(role)))).flat())],
  };
}
