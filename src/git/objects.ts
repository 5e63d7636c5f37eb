import { type Git, gitFailure } from "./git.ts";

export interface GitObject {
  readonly id: string;
  readonly type: string;
  readonly size: number;
  /** Undefined when the object is larger than the reader asked for. */
  readonly bytes: Buffer | undefined;
}

interface Request {
  readonly name: string;
  readonly maxBytes: number;
  resolve(object: GitObject | undefined): void;
  reject(error: unknown): void;
}

const NEWLINE = 0x0a;
const CAT_FILE = ["cat-file", "--batch"];

/** Reads any number of objects through one `git cat-file`. Reads made together go as one batch. */
export class ObjectReader {
  #child: Bun.Subprocess<"pipe", "pipe", "pipe"> | undefined;
  #waiting: Request[] = [];
  #answered = 0;
  #unsent: string[] = [];

  constructor(private readonly git: Git) {}

  /** `name` is anything that git resolves: an id, a ref, `REV:PATH`. Undefined if there is no such object here. */
  read(name: string, maxBytes = Number.POSITIVE_INFINITY): Promise<GitObject | undefined> {
    if (/[\n\r\0]/.test(name)) return Promise.resolve(undefined);
    return new Promise((resolve, reject) => this.#enqueue({ name, maxBytes, resolve, reject }));
  }

  async idOf(name: string): Promise<string | undefined> {
    return (await this.read(name, 0))?.id;
  }

  close(): void {
    const child = this.#child;
    this.#child = undefined;
    child?.kill();
  }

  #enqueue(request: Request): void {
    this.#child ??= this.#start();
    this.#waiting.push(request);
    if (this.#unsent.push(request.name) === 1) queueMicrotask(() => this.#send());
  }

  async #send(): Promise<void> {
    const names = this.#unsent.splice(0);
    if (names.length === 0) return;
    try {
      await this.#child?.stdin.write(`${names.join("\n")}\n`);
      await this.#child?.stdin.flush();
    } catch {
      // Git has exited; #recover handles the unanswered requests.
    }
  }

  #start(): Bun.Subprocess<"pipe", "pipe", "pipe"> {
    const child = this.git.spawn(CAT_FILE);
    void Promise.all([child.stderr.text(), this.#receive(child.stdout)]).then(([stderr]) => {
      if (this.#child === child) this.#recover(stderr);
    });
    return child;
  }

  async #receive(chunks: AsyncIterable<Uint8Array>): Promise<void> {
    let header = "";
    let object: GitObject | undefined;
    let received = 0;
    for await (const raw of chunks) {
      const chunk = Buffer.from(raw.buffer, raw.byteOffset, raw.byteLength);
      let at = 0;
      while (at < chunk.length) {
        if (object) {
          // The content is followed by a newline, which `copy` drops because the buffer is full.
          const taken = Math.min(object.size + 1 - received, chunk.length - at);
          if (object.bytes && received < object.size) chunk.copy(object.bytes, received, at, at + taken);
          at += taken;
          received += taken;
          if (received > object.size) {
            this.#answer(object);
            object = undefined;
          }
          continue;
        }
        const end = chunk.indexOf(NEWLINE, at);
        header += chunk.toString("latin1", at, end < 0 ? chunk.length : end);
        if (end < 0) break;
        at = end + 1;
        object = this.#parseHeader(header);
        if (!object) this.#answer(undefined);
        header = "";
        received = 0;
      }
    }
  }

  #parseHeader(header: string): GitObject | undefined {
    const [, id, type, digits] = /^([0-9a-f]+) (blob|tree|commit|tag) (\d+)$/.exec(header) ?? [];
    if (!id || !type) return undefined;
    const size = Number(digits);
    const wanted = size <= (this.#waiting[this.#answered]?.maxBytes ?? 0);
    return { id, type, size, bytes: wanted ? Buffer.allocUnsafe(size) : undefined };
  }

  #answer(object: GitObject | undefined): void {
    this.#waiting[this.#answered++]?.resolve(object);
    if (this.#answered * 2 >= this.#waiting.length) {
      this.#waiting = this.#waiting.slice(this.#answered);
      this.#answered = 0;
    }
  }

  /** Git dies on some names, such as an object that a partial clone lacks. The other requests get a new process. */
  #recover(stderr: string): void {
    const [fatal, ...others] = this.#waiting.slice(this.#answered);
    this.#child = undefined;
    this.#waiting = [];
    this.#answered = 0;
    this.#unsent = [];
    if (/promisor|lazy fetch|upstream|no such branch|only has \d+ entries|outside repository/.test(stderr)) {
      fatal?.resolve(undefined);
    } else {
      fatal?.reject(gitFailure(CAT_FILE, stderr));
    }
    for (const request of others) this.#enqueue(request);
  }
}
