/**
 * Keyword and vector search over LanceDB. A corpus supplies documents, and a collection is its index on disk. A term is
 * a stemmed word. Ollama supplies the vectors.
 */

import { rmSync } from "node:fs";
import { join } from "node:path";
import { failure, messageOf, systemCodeOf, UltragitError } from "../support/errors.ts";
import { debug, timed } from "../support/log.ts";
import type { Reporter } from "../support/reporter.ts";
import { inBatches } from "../support/streams.ts";
import { lock } from "../workspace/lock.ts";
import type { Embedder } from "./embedder.ts";
import { cacheFolder } from "./folders.ts";
import { EMPTY_STATE, hashFiles, readState, type State, writeState } from "./state.ts";
import { FIELDS, type Field, Tables, type TermRow, type VectorRow } from "./tables.ts";
import { toTerms } from "./terms.ts";

export interface Document {
  readonly title: string;
  /** Each is about one thing, such as an option or a constraint. */
  readonly passages: readonly string[];
  /** The texts to embed. The closest one gives the document's similarity. */
  readonly summaries: readonly string[];
}

export interface Corpus {
  /** As in "Indexing man pages". */
  readonly label: string;
  /** Cheap to compute, and changes whenever `ids` would. */
  readonly version: string;
  /** The most important first. A changed document has a new id. */
  ids(): Promise<readonly string[]>;
  /** Undefined for a document with nothing to search. */
  read(id: string): Promise<Document | undefined>;
}

/** How well one document matches: a BM25 score for each field, and its similarity if it was among the nearest. */
export type Scores = Record<Field, number> & { similarity?: number };

/** Each batch is one LanceDB commit, so an interrupt loses at most this many. */
const DOCUMENTS_PER_COMMIT = 2000;
const DOCUMENTS_PER_REQUEST = 16;
const SAVE_VECTORS_EVERY_MS = 3000;
const LOCK_TIMEOUT_MS = 120_000;
const CANDIDATES: Readonly<Record<Field | "vector", number>> = { title: 200, body: 400, passage: 800, vector: 200 };

const NONSENSE = ["xqzj vbnwk plorf", "asdfgh qwerty zxcvb", "blarg wibble fnord snorf", "lorem ipsum dolor sit amet"];

/** The index of a corpus. It is updated before every use, and rebuilt if it is damaged. */
export class Collection {
  readonly #folder: string;
  #state: State = EMPTY_STATE;

  /** If more than `inlineLimit` documents are missing, they are all left for `refresh`. */
  constructor(
    folder: string,
    private readonly corpus: Corpus,
    private readonly report: Reporter,
    private readonly inlineLimit = Number.POSITIVE_INFINITY,
  ) {
    this.#folder = cacheFolder(folder);
  }

  /** As of the last use. */
  get state(): State {
    return this.#state;
  }

  /** Checks every document, whatever the corpus's version says, and adds all that are missing. */
  refresh(): Promise<void> {
    return this.#use(async () => {}, true);
  }

  /** Embeds the documents that lack a vector from this model, until the time is up. */
  async embed(embedder: Embedder, budgetMs = Number.POSITIVE_INFINITY): Promise<void> {
    const missing = await this.#use((tables) => this.#unembedded(tables, embedder));
    if (missing.length === 0) return;
    const deadline = Date.now() + budgetMs;
    using progress = this.report.progress(`Embedding ${this.corpus.label}`, missing.length);
    const probes = await embedder.questions(NONSENSE);
    let unsaved: VectorRow[] = [];
    let savedAt = Date.now();
    // The lock is taken only to save, so that questions are answered while a long run embeds.
    const save = async (last: boolean): Promise<void> => {
      await this.#use((tables) => this.#saveVectors(tables, embedder, unsaved, probes, last));
      [unsaved, savedAt] = [[], Date.now()];
    };
    try {
      for await (const ids of inBatches(missing, DOCUMENTS_PER_REQUEST)) {
        unsaved.push(...(await this.#embedBatch(ids, embedder)));
        progress.advance(ids.length);
        if (Date.now() > deadline) break;
        if (Date.now() - savedAt > SAVE_VECTORS_EVERY_MS) await save(false);
      }
    } finally {
      await save(true);
    }
  }

  /** The documents that match the terms or lie near the vector, which must come from the model last given to `embed`. */
  async search(terms: readonly string[], vector?: readonly number[]): Promise<Map<string, Scores>> {
    this.#state = readState(this.#folder) ?? EMPTY_STATE;
    if (this.#state.version === this.corpus.version && this.#state.documents === 0) return new Map();
    return this.#use(async (tables) => {
      const [near, matches] = await Promise.all([
        vector ? timed("vector search", () => tables.nearest(vector, CANDIDATES.vector)) : [],
        timed("keyword search", () =>
          Promise.all(FIELDS.map((each) => tables.matching(each, terms, CANDIDATES[each]))),
        ),
      ]);
      const found = new Map<string, Scores>();
      const keepBest = (key: keyof Scores, scores: [string, number][] = []): void => {
        for (const [id, score] of scores) {
          const evidence = found.get(id) ?? { title: 0, body: 0, passage: 0 };
          found.set(id, { ...evidence, [key]: Math.max(evidence[key] ?? score, score) });
        }
      };
      for (const [index, field] of FIELDS.entries()) keepBest(field, matches[index]);
      keepBest("similarity", near);
      return found;
    });
  }

  async #use<T>(work: (tables: Tables) => Promise<T>, checkAll = false): Promise<T> {
    using _lock = await this.#lock();
    const attempt = async (state: State | undefined): Promise<T> => {
      const folder = join(this.#folder, "tables");
      const intact = state && (state.inventory === undefined || state.inventory === hashFiles(folder));
      if (!intact) rmSync(folder, { recursive: true, force: true });
      this.#state = intact ? state : writeState(this.#folder, EMPTY_STATE);
      using tables = await Tables.open(folder);
      if (checkAll || !this.#state.inventory || this.#state.version !== this.corpus.version) {
        await this.#catchUp(tables, checkAll ? Number.POSITIVE_INFINITY : this.inlineLimit);
      }
      const result = await work(tables);
      if (!this.#state.inventory) this.#save({ inventory: hashFiles(folder) });
      return result;
    };
    try {
      return await attempt(readState(this.#folder));
    } catch (error) {
      if (error instanceof UltragitError) throw error;
      debug(`building ${this.#folder} again: ${messageOf(error)}`);
    }
    return await attempt(undefined).catch((error) => {
      if (error instanceof UltragitError) throw error;
      const message = `cannot build the index in ${this.#folder}: ${messageOf(error)}`;
      throw failure("index_failed", message, "Check the folder's permissions and the free disk space.", error);
    });
  }

  async #lock(): Promise<Disposable> {
    using waiting = this.report.progress("Waiting for another ultragit to finish indexing");
    return await lock(join(this.#folder, "lock"), LOCK_TIMEOUT_MS, () => waiting.advance(0)).catch((error) => {
      if (systemCodeOf(error) !== "SQLITE_BUSY") throw error;
      throw failure("index_busy", `another ultragit is still writing ${this.#folder}`, "Let it finish, or stop it.");
    });
  }

  async #catchUp(tables: Tables, inlineLimit: number): Promise<void> {
    const [wanted, present] = await Promise.all([this.corpus.ids(), tables.ids()]);
    const gone = [...present.difference(new Set(wanted))];
    const missing = wanted.filter((id) => !present.has(id));
    const added = missing.length > inlineLimit ? [] : missing;
    using progress = this.report.progress(`Indexing ${this.corpus.label}`, added.length);

    // An interrupted run may have left rows that are not in the full-text index yet.
    const changed = !this.#state.inventory || gone.length + added.length > 0;
    this.#beginWriting();
    await tables.remove(gone);
    for await (const ids of inBatches(added, DOCUMENTS_PER_COMMIT)) {
      const rows = await timed("read documents", () =>
        Promise.all(ids.map(async (id) => toTermRow(id, await this.corpus.read(id).finally(() => progress.advance())))),
      );
      await timed("write terms", () => tables.addTerms(rows));
    }
    if (changed) await timed("index terms", () => tables.indexTerms());

    const postponed = missing.length - added.length;
    const { embedding } = this.#state;
    this.#save({
      version: this.corpus.version,
      documents: wanted.length - postponed,
      postponed,
      embedding: embedding && changed ? { ...embedding, documents: (await tables.embeddedIds()).size } : embedding,
    });
  }

  async #unembedded(tables: Tables, { model }: Embedder): Promise<string[]> {
    const { embedding, documents } = this.#state;
    if (embedding?.name !== model.name || embedding.digest !== model.digest) {
      this.#beginWriting();
      await tables.dropVectors();
      this.#save({ embedding: { ...model, documents: 0, noise: 0 } });
    } else if (embedding.documents >= documents) {
      return [];
    }
    const embedded = await tables.embeddedIds();
    return (await this.corpus.ids()).filter((id) => !embedded.has(id));
  }

  async #embedBatch(ids: readonly string[], embedder: Embedder): Promise<VectorRow[]> {
    const documents = await Promise.all(ids.map((id) => this.corpus.read(id)));
    const summaries = ids.flatMap((id, index) => (documents[index]?.summaries ?? [id]).map((text) => ({ id, text })));
    const vectors = await embedder.documents(summaries.map(({ text }) => text));
    return summaries.map(({ id }, index) => ({ id, vector: vectors[index] ?? [] }));
  }

  async #saveVectors(
    tables: Tables,
    { model }: Embedder,
    rows: VectorRow[],
    probes: number[][],
    last: boolean,
  ): Promise<void> {
    // Another run may have changed the model meanwhile, or embedded the same documents.
    if (this.#state.embedding && this.#state.embedding.digest !== model.digest) return;
    const embedded = await tables.embeddedIds();
    const fresh = rows.filter(({ id }) => !embedded.has(id));
    this.#beginWriting();
    if (fresh.length > 0) await tables.addVectors(fresh);
    if (last) await tables.compactVectors();
    const best = await Promise.all(probes.map(async (probe) => (await tables.nearest(probe, 1))[0]?.[1] ?? 0));
    const noise = best.reduce((sum, similarity) => sum + similarity) / best.length;
    const documents = embedded.union(new Set(fresh.map(({ id }) => id))).size;
    this.#save({ embedding: { ...model, documents, noise } });
  }

  #beginWriting(): void {
    this.#save({ inventory: undefined });
  }

  #save(changes: Partial<State>): void {
    this.#state = writeState(this.#folder, { ...this.#state, ...changes });
  }
}

function toTermRow(id: string, document: Document | undefined): TermRow {
  const title = toTerms(document?.title ?? "").join(" ");
  const passages = (document?.passages ?? []).map((text) => toTerms(text).join(" ")).filter(Boolean);
  return { id, title, body: [title, ...passages].join(" "), passages };
}
