import type { Repository } from "./repository.ts";

/** A commit that changed a file. */
export interface FileRevision {
  readonly commit: string;
  /** Undefined if the commit deleted the file. */
  readonly blob: string | undefined;
  /** The nearest older commits that changed the file, one for each line of history that matters to it. */
  readonly previous: readonly string[];
}

const LOG = ["log", "--format=%x01%H %P", "--parents", "--raw", "-c", "--no-abbrev", "--no-renames", "--no-notes"];

/** The history of one path, read only as far as it is asked for. Git walks on while the reader works. */
export class FileLog implements Disposable {
  readonly #records: AsyncGenerator<string>;
  readonly #read = new Map<string, FileRevision>();
  readonly #stop = new AbortController();
  #reading: Promise<boolean> | undefined;

  constructor(
    repo: Repository,
    start: string,
    readonly file: string,
  ) {
    this.#records = repo.git.stream([...LOG, start, "--", file], "\x01", { signal: this.#stop.signal });
  }

  async newest(): Promise<FileRevision | undefined> {
    while (this.#read.size === 0 && (await this.#readMore()));
    return this.#read.values().next().value;
  }

  async at(commit: string): Promise<FileRevision | undefined> {
    while (!this.#read.has(commit) && (await this.#readMore()));
    return this.#read.get(commit);
  }

  [Symbol.dispose](): void {
    this.#stop.abort();
  }

  /** Readers that wait together share one step, so none reads past what it needs. */
  #readMore(): Promise<boolean> {
    this.#reading ??= this.#records.next().then(({ done, value }) => {
      this.#reading = undefined;
      if (value) {
        const revision = parseRevision(value);
        this.#read.set(revision.commit, revision);
      }
      return !done;
    });
    return this.#reading;
  }
}

function parseRevision(record: string): FileRevision {
  const [commit = "", ...previous] = record.slice(0, record.indexOf("\n")).trim().split(" ");
  // The last id of a raw line is the result's, however many parents there are.
  const blob = /^:.* ([0-9a-f]+) [A-Z]+\t/m.exec(record)?.[1];
  return { commit, previous, blob: blob && /[^0]/.test(blob) ? blob : undefined };
}
