const COLLECT_AFTER_BYTES = 24 * 1024 * 1024;

let uncollected = 0;

/**
 * Counts discarded bytes, and collects when they add up. On a large machine the collector lets hundreds of megabytes
 * pile up, and touching new pages costs more than collecting our small heap.
 */
export function countGarbage(bytes: number): void {
  uncollected += bytes;
  if (uncollected < COLLECT_AFTER_BYTES) return;
  uncollected = 0;
  Bun.gc(true);
}
