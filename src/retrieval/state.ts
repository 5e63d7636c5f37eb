import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { listFolder, replaceFile } from "../support/files.ts";
import { counted } from "../support/words.ts";

/** Raise it when documents are read, split or stemmed differently, so that every index is rebuilt. */
const FORMAT = 1;

const StateSchema = v.object({
  format: v.literal(FORMAT),
  /** The corpus's version at the last update. */
  version: v.optional(v.string()),
  /** A hash of the tables' files. Absent while they are being written. */
  inventory: v.optional(v.string()),
  documents: v.number(),
  /** Documents skipped because there were too many to add during a query. */
  postponed: v.number(),
  embedding: v.optional(
    v.object({
      name: v.string(),
      digest: v.string(),
      documents: v.number(),
      /** The similarity that this model finds between nonsense and its nearest document. */
      noise: v.number(),
    }),
  ),
});

/** What a collection holds, kept beside its tables so that it can be read without LanceDB. */
export type State = v.InferOutput<typeof StateSchema>;

export const EMPTY_STATE: State = { format: FORMAT, documents: 0, postponed: 0 };

/** Undefined if it is missing, damaged or of another format. */
export function readState(folder: string): State | undefined {
  try {
    return v.parse(StateSchema, JSON.parse(readFileSync(join(folder, "state.json"), "utf8")));
  } catch {
    return undefined;
  }
}

export function writeState(folder: string, state: State): State {
  replaceFile(join(folder, "state.json"), JSON.stringify(state));
  return state;
}

/** Detects damage: with some files missing, LanceDB gives wrong scores rather than an error. */
export function hashFiles(folder: string): string {
  const files = listFolder(folder, true).flatMap((name) => {
    const stats = statSync(join(folder, name));
    return stats.isFile() ? `${basename(name)} ${stats.size} ${stats.mtimeMs}` : [];
  });
  return Bun.hash(files.sort().join("\n")).toString(16);
}

/** For `index status`. `wanted` is the corpus's version, and `nouns` name its documents. */
export function describeStates(
  states: readonly (State | undefined)[],
  wanted: string,
  ...nouns: [string, string]
): { state: "current" | "behind" | "missing"; detail: string } {
  const [first] = states;
  if (!first) return { state: "missing", detail: "built on first use" };
  const total = (key: "documents" | "postponed"): number => states.reduce((sum, each) => sum + (each?.[key] ?? 0), 0);
  const { embedding } = first;
  const details = [
    counted(total("documents"), ...nouns),
    total("postponed") > 0 && `${total("postponed").toLocaleString("en-US")} left out`,
    embedding ? `${embedding.documents.toLocaleString("en-US")} embedded with ${embedding.name}` : "by keyword only",
  ];
  const current = total("postponed") === 0 && states.every((each) => each?.version === wanted);
  return { state: current ? "current" : "behind", detail: details.filter(Boolean).join(", ") };
}
