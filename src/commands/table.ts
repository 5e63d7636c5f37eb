import type { Command } from "./command.ts";

export interface TableEntry {
  /** The heading under which help lists it. Without one it is for our own use, and listed nowhere. */
  readonly group?: string;
  load(): Promise<{ command: Command }>;
}

export type Table = Readonly<Record<string, TableEntry>>;

export const GROUPS = {
  why: "Why is it so?",
  who: "Who calls it?",
  how: "How do I do it?",
  record: "Record and share",
  programs: "For other programs",
} as const;

/** Every command, in the order of help. Each loads only when it is asked for. */
export const COMMANDS: Table = {
  // why

  // who

  // how

  // record

  schema: { group: GROUPS.programs, load: () => import("./schema.ts") },
};
