export type Source<T> = Iterable<T> | AsyncIterable<T>;

/** Maps with at most `limit` calls at once, and yields the results in input order. */
export async function* mapConcurrently<T, R>(
  items: Source<T>,
  limit: number,
  map: (item: T) => Promise<R>,
): AsyncGenerator<R> {
  const running: Promise<R>[] = [];
  for await (const item of items) {
    const result = map(item);
    // A later failure is thrown in its turn; until then it must not count as unhandled.
    result.catch(() => {});
    running.push(result);
    if (running.length >= limit) yield await (running.shift() as Promise<R>);
  }
  for (const result of running) yield await result;
}

export async function* inBatches<T>(items: Source<T>, size: number): AsyncGenerator<T[]> {
  let batch: T[] = [];
  for await (const item of items) {
    batch.push(item);
    if (batch.length === size) {
      yield batch;
      batch = [];
    }
  }
  if (batch.length > 0) yield batch;
}

/** Decodes UTF-8 chunks and cuts them at a separator. */
export async function* splitRecords(chunks: AsyncIterable<Uint8Array>, separator: string): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  // The end of the unfinished record is kept apart, since it may be the start of a separator.
  let [rest, end] = ["", ""];
  for await (const chunk of chunks) {
    const records = (end + decoder.decode(chunk, { stream: true })).split(separator);
    const last = records.pop() ?? "";
    const cut = Math.max(0, last.length - separator.length + 1);
    for (const record of records) {
      yield rest + record;
      rest = "";
    }
    [rest, end] = [rest + last.slice(0, cut), last.slice(cut)];
  }
  rest += end + decoder.decode();
  if (rest !== "") yield rest;
}
