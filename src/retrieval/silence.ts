/** A server that is alive may take this many timeouts to begin its answer. By default that is Ollama's own limit for loading a model. */
const MAX_WAITS = 10;

/**
 * Aborts a request when the server has sent nothing for `seconds`; 0 means never. Ollama sends nothing while it loads a
 * model or reads a prompt, and gives up that work if the client leaves. So until the answer begins, the wait goes on for
 * as long as `isAlive` says that the server responds.
 */
export class SilenceTimer {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  /** How long the silence had lasted when the request was aborted for it. */
  expiredAfter: number | undefined;
  #timer: Timer | undefined;

  constructor(
    private readonly seconds: number,
    isAlive?: (signal: AbortSignal) => Promise<boolean>,
  ) {
    this.#wait(1, isAlive);
  }

  /** Call it for each piece of the answer. */
  restart(): void {
    this.#wait(1);
  }

  #wait(count: number, isAlive?: (signal: AbortSignal) => Promise<boolean>): void {
    clearTimeout(this.#timer);
    if (this.seconds === 0) return;
    const timer = setTimeout(async () => {
      const alive = count < MAX_WAITS && (await isAlive?.(this.signal));
      // The answer may have begun or ended meanwhile.
      if (this.#timer !== timer || this.signal.aborted) return;
      if (alive) return this.#wait(count + 1, isAlive);
      this.expiredAfter = count * this.seconds;
      this.#controller.abort();
    }, this.seconds * 1000);
    this.#timer = timer;
  }

  /** Also closes the connection, which stops a model that is still writing. */
  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    this.#controller.abort();
  }
}
