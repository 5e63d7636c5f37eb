import type { Repository } from "./repository.ts";

export interface FileRevision {
  readonly commit: string;
  /** Undefined if the commit deleted the file. */
  readonly blob: string | undefined;
  /** The nearest older commits that changed the file, one for each line of history that matters to it. */
  readonly previous: readonly string[];
}

const LOG = ["log", "--format=%x01%H %P", "--parents", "--raw", "-c", "--no-abbrev", "--no-renames", "--no-notes"];

/** The history of one path. Git walks on while the reader works, until the log is disposed of. */
export class FileLog implements Disposable {
  readonly #read = new Map<string, FileRevision>();
  readonly #stop = new AbortController();
  /** Settles when a record arrives (true) or the log ends (false). */
  #next = Promise.withResolvers<boolean>();

  /** Git is not asked if `known` gives the revisions, the newest first. */
  constructor(
    repo: Repository,
    start: string,
    readonly file: string,
    known?: Promise<readonly FileRevision[] | undefined>,
  ) {
    void this.#receive(repo, start, known);
  }

  async newest(): Promise<FileRevision | undefined> {
    while (this.#read.size === 0 && (await this.#next.promise));
    return this.#read.values().next().value;
  }

  async at(commit: string): Promise<FileRevision | undefined> {
    while (!this.#read.has(commit) && (await this.#next.promise));
    return this.#read.get(commit);
  }

  /** The revision before another, along first parents. */
  async before({ previous: [first] }: FileRevision): Promise<FileRevision | undefined> {
    return first ? this.at(first) : undefined;
  }

  /** The blobs before a revision along its first parents, as far as git has printed them. */
  *blobsBefore(revision: FileRevision): Generator<string> {
    const before = ({ previous }: FileRevision): FileRevision | undefined => this.#read.get(previous[0] ?? "");
    for (let older = before(revision); older?.blob; older = before(older)) yield older.blob;
  }

  [Symbol.dispose](): void {
    this.#stop.abort();
  }

  #add(revisions: readonly FileRevision[]): void {
    for (const revision of revisions) this.#read.set(revision.commit, revision);
    this.#next.resolve(true);
    this.#next = Promise.withResolvers();
  }

  async #receive(
    { git }: Repository,
    start: string,
    known?: Promise<readonly FileRevision[] | undefined>,
  ): Promise<void> {
    try {
      const revisions = await known;
      if (revisions) this.#add(revisions);
      else {
        const records = git.stream([...LOG, start, "--", this.file], "\x01", { signal: this.#stop.signal });
        for await (const record of records) if (record !== "") this.#add([parseRevision(record)]);
      }
      this.#next.resolve(false);
    } catch (error) {
      // It only concerns a reader who needs more than has arrived.
      this.#next.promise.catch(() => {});
      this.#next.reject(error);
    }
  }
}

function parseRevision(record: string): FileRevision {
  const [commit = "", ...previous] = record.slice(0, record.indexOf("\n")).trim().split(" ");
  // The last id of a raw line is the result's, however many parents there are.
  const blob = /^:.* ([0-9a-f]+) [A-Z]+\t/m.exec(record)?.[1];
  return { commit, previous, blob: blob && /[^0]/.test(blob) ? blob : undefined };
}
