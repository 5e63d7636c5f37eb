/** Computes on first use, and only once. */
export function lazy<T>(compute: () => T): () => T {
  return memoize<void, T>(compute);
}

/** Computes once for each key. */
export function memoize<K, T>(compute: (key: K) => T): (key: K) => T {
  const held = new Map<K, T>();
  return (key) => {
    if (!held.has(key)) held.set(key, compute(key));
    return held.get(key) as T;
  };
}
