const COLLECT_AFTER_BYTES = 24 * 1024 * 1024;

let uncollected = 0;

/**
 * Notes that a buffer of this size is about to become garbage. On a machine with much memory the collector lets
 * hundreds of megabytes pile up, and touching fresh pages costs more than a collection of our small heap.
 */
export function discarding(bytes: number): void {
  uncollected += bytes;
  if (uncollected < COLLECT_AFTER_BYTES) return;
  uncollected = 0;
  Bun.gc(true);
}
