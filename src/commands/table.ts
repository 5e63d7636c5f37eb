import type { Command } from "./command.ts";

/** Help lists a command under its `group`. Internal commands have none and are not listed. */
export type Table = Readonly<Record<string, { readonly group?: string; load(): Promise<{ command: Command }> }>>;

export interface ListedCommand {
  readonly name: string;
  readonly group: string;
  readonly command: Command;
}

export function listedCommands(table: Table): Promise<ListedCommand[]> {
  const listed = Object.entries(table).flatMap(([name, { group, load }]) => (group ? { name, group, load } : []));
  return Promise.all(listed.map(async ({ name, group, load }) => ({ name, group, command: (await load()).command })));
}

export const GROUPS = {
  why: "Why is it so?",
  who: "Who calls it?",
  how: "How do I do it?",
  record: "Record and share",
  programs: "For other programs",
} as const;

/** Every command, in the order of help. Each is loaded on first use. */
export const COMMANDS: Table = {
  why: { group: GROUPS.why, load: () => import("./why/command.ts") },
  read: { group: GROUPS.why, load: () => import("./read/command.ts") },
  deps: { group: GROUPS.why, load: () => import("./deps.ts") },
  history: { group: GROUPS.why, load: () => import("./history.ts") },
  summary: { group: GROUPS.why, load: () => import("./summary/command.ts") },
  check: { group: GROUPS.why, load: () => import("./check/command.ts") },
  tests: { group: GROUPS.why, load: () => import("./tests.ts") },
  show: { group: GROUPS.why, load: () => import("./show.ts") },
  search: { group: GROUPS.why, load: () => import("./search/command.ts") },

  outline: { group: GROUPS.who, load: () => import("./outline.ts") },
  callers: { group: GROUPS.who, load: () => import("./callers.ts") },
  calls: { group: GROUPS.who, load: () => import("./calls.ts") },
  find: { group: GROUPS.who, load: () => import("./find.ts") },
  unused: { group: GROUPS.who, load: () => import("./unused.ts") },

  suggest: { group: GROUPS.how, load: () => import("./suggest.ts") },

  annotate: { group: GROUPS.record, load: () => import("./annotate/command.ts") },
  correct: { group: GROUPS.record, load: () => import("./correct/command.ts") },
  init: { group: GROUPS.record, load: () => import("./init.ts") },
  sync: { group: GROUPS.record, load: () => import("./sync.ts") },
  repair: { group: GROUPS.record, load: () => import("./repair.ts") },
  export: { group: GROUPS.record, load: () => import("./export.ts") },
  import: { group: GROUPS.record, load: () => import("./import/command.ts") },
  "index build": { group: GROUPS.record, load: () => import("./index/build.ts") },
  "index status": { group: GROUPS.record, load: () => import("./index/status.ts") },
  doctor: { group: GROUPS.record, load: () => import("./doctor/command.ts") },
  hook: { load: () => import("./hook/command.ts") },
};
