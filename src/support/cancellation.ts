import { AsyncLocalStorage } from "node:async_hooks";

const signals = new AsyncLocalStorage<AbortSignal>();

/** Runs work that `signal` cancels: the git processes that it waits for are stopped, and it can start no more. */
export function runCancellable<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return signals.run(signal, work);
}

/** The signal of the enclosing {@link runCancellable}, if there is one. */
export function currentSignal(): AbortSignal | undefined {
  return signals.getStore();
}
