export interface Progress {
  advance(steps?: number): void;
  [Symbol.dispose](): void;
}

export interface Reporter {
  /** Something was skipped or cut, so the result is marked incomplete. */
  warn(message: string): void;
  /** A warning that leaves the result complete. */
  advise(message: string): void;
  /** Shown only on a terminal, and only for slow work. Declare it with `using`. */
  progress(label: string, total?: number): Progress;
}

const NO_PROGRESS: Progress = { advance() {}, [Symbol.dispose]() {} };

/** Collects each distinct warning for the result. */
export class Warnings implements Reporter {
  readonly #messages = new Set<string>();
  #complete = true;

  constructor(readonly progress: Reporter["progress"] = () => NO_PROGRESS) {}

  warn(message: string): void {
    this.#complete = false;
    this.#messages.add(message);
  }

  advise(message: string): void {
    this.#messages.add(message);
  }

  get messages(): string[] {
    return [...this.#messages];
  }

  get complete(): boolean {
    return this.#complete;
  }
}
