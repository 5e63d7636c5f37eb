/** Computes on first use, and only once. */
export function lazy<T>(compute: () => T): () => T {
  return memoize<void, T>(compute);
}

export function memoize<K, T>(compute: (key: K) => T): (key: K) => T {
  const results = new Map<K, T>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key) as T;
  };
}
