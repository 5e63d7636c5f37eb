export interface Progress {
  advance(steps?: number): void;
  [Symbol.dispose](): void;
}

export interface Reporter {
  /** Whether nothing has been skipped or cut so far. */
  readonly complete: boolean;
  /** Something was skipped or cut, so the result is marked incomplete. */
  warn(message: string): void;
  /** A warning that leaves the result complete. */
  advise(message: string): void;
  /** Advice about set-up, which only a person at a terminal is shown. */
  tip(message: string): void;
  /** Shown only on a terminal, and only for slow work. Declare it with `using`. */
  progress(label: string, total?: number): Progress;
}

export const NO_PROGRESS: Progress = { advance() {}, [Symbol.dispose]() {} };

/** Collects each distinct warning for the result. */
export class Warnings implements Reporter {
  readonly #messages = new Set<string>();
  /** Those of the messages that make the result incomplete. */
  readonly omissions = new Set<string>();
  readonly tips = new Set<string>();

  constructor(readonly progress: Reporter["progress"] = () => NO_PROGRESS) {}

  warn(message: string): void {
    this.omissions.add(message);
    this.#messages.add(message);
  }

  advise(message: string): void {
    this.#messages.add(message);
  }

  tip(message: string): void {
    this.tips.add(message);
  }

  get messages(): string[] {
    return [...this.#messages];
  }

  get complete(): boolean {
    return this.omissions.size === 0;
  }
}
