import { readFileSync } from "node:fs";

export interface Question {
  readonly question: string;
  /** The man page of the tool that answers it. */
  readonly primary: string;
}

/** The ranking was tuned on the odd lines of the file. The even ones were held out. */
export function readQuestions(path: string): { tuning: Question[]; heldOut: Question[] } {
  const all = Bun.JSONL.parse(readFileSync(path, "utf8")) as Question[];
  return { tuning: all.filter((_, index) => index % 2 === 0), heldOut: all.filter((_, index) => index % 2 === 1) };
}

export function percent(hits: readonly boolean[]): string {
  const count = hits.filter(Boolean).length;
  return `${((100 * count) / hits.length).toFixed(1)}% (${count}/${hits.length})`;
}

/** The milliseconds that a debug log gives for a stage, which is a regular expression. */
export function spentOn(stage: string, log: string): number {
  return [...log.matchAll(RegExp(`${stage} took ([\\d.]+)`, "g"))].reduce((sum, [, ms]) => sum + Number(ms), 0);
}
