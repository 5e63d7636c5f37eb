import { appendFileSync, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { uniqueBy } from "../../support/collections.ts";
import type { Environment } from "../../support/environment.ts";
import { listFolder, readIfPresent, removeIfPossible } from "../../support/files.ts";
import { userCacheDir } from "../../workspace/workspace.ts";
import type { AgentEvent } from "./event.ts";
import { compose, type Fact, takeFitting } from "./message.ts";
import { hashText, type Touch } from "./touches.ts";

interface Entry {
  readonly startedAt?: number;
  readonly touched?: Touch;
  /** The hash of a fact that an agent was told, or of a touch whose facts it was all told. */
  readonly told?: string;
  /** The process that told it. */
  readonly by?: number;
}

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** Kept in the user's cache as JSON Lines. Hooks may run at the same time, so they only append. */
export class Conversation {
  readonly #path: string;
  readonly #agent: string;
  readonly #now: number;
  #entries: Entry[] = [];

  constructor({ session, agent }: AgentEvent, env: Environment, now: Date) {
    this.#path = join(userCacheDir(env), "conversations", hashText(session));
    this.#agent = agent;
    this.#now = now.getTime();
    this.#read();
  }

  /** When the first tool had run, in milliseconds. Undefined if none has. */
  get startedAt(): number | undefined {
    return this.#entries[0]?.startedAt;
  }

  /** Oldest first, with those of subagents. */
  get touches(): Touch[] {
    return this.#entries.flatMap(({ touched }) => touched ?? []);
  }

  record(touches: readonly Touch[]): void {
    if (this.#entries.length === 0) this.#start();
    this.#append(touches.map((touched) => ({ touched })));
  }

  markAnswered(touches: readonly Touch[]): void {
    this.#append(touches.map((touch) => ({ told: this.#hash(touch) })));
  }

  isAnswered(touch: Touch): boolean {
    return this.#findTold(touch) !== undefined;
  }

  /** The first facts that are new and fit, as one message. The others wait for a later event. */
  tell(facts: readonly Fact[], footer?: string): { message: string | undefined; isWhole: boolean } {
    this.#read();
    const fresh = uniqueBy(facts, ({ key }) => key).filter(({ key }) => !this.#findTold(key));
    const fitting = takeFitting(fresh, footer);
    this.#append(fitting.map(({ key }) => ({ told: this.#hash(key), by: process.pid })));
    // Of two hooks that found the same fact, the one whose line is first tells it.
    this.#read();
    const own = fitting.filter(({ key }) => this.#findTold(key)?.by === process.pid);
    const leftOut = fresh.length - fitting.length;
    return { message: own.length > 0 ? compose(own, leftOut, footer) : undefined, isWhole: leftOut === 0 };
  }

  /** A subagent has not seen what its parent was told. */
  #hash(subject: string | Touch): string {
    return hashText(JSON.stringify([this.#agent, subject]));
  }

  #findTold(subject: string | Touch): Entry | undefined {
    const hash = this.#hash(subject);
    return this.#entries.find(({ told }) => told === hash);
  }

  /** A line that a full disk cut short costs only itself. */
  #read(): void {
    const lines = readIfPresent(this.#path).split("\n");
    this.#entries = lines.flatMap((line) => Bun.JSONL.parseChunk(`${line}\n`).values as Entry[]);
  }

  #start(): void {
    const folder = dirname(this.#path);
    mkdirSync(folder, { recursive: true });
    for (const path of listFolder(folder).map((name) => join(folder, name))) {
      if (Number(statSync(path, { throwIfNoEntry: false })?.mtimeMs) < this.#now - KEPT_MS) removeIfPossible(path);
    }
    this.#append([{ startedAt: this.#now }]);
  }

  #append(entries: readonly Entry[]): void {
    if (entries.length === 0) return;
    appendFileSync(this.#path, entries.map((entry) => `\n${JSON.stringify(entry)}`).join(""));
    this.#entries.push(...entries);
  }
}
