import type * as Lance from "@lancedb/lancedb";
import type * as Arrow from "apache-arrow";
import { lazy } from "../support/lazy.ts";
import { timed } from "../support/log.ts";
import { inBatches } from "../support/streams.ts";

/** A document's searchable parts, each as terms with spaces between them. */
export interface TermRow {
  readonly id: string;
  readonly title: string;
  readonly body: string;
  readonly passages: readonly string[];
}

export interface VectorRow {
  readonly id: string;
  readonly vector: readonly number[];
}

export type Field = (typeof FIELDS)[number];

export const FIELDS = ["title", "body", "passage"] as const;
const COLUMNS = ["id", ...FIELDS] as const;
const TERMS = "terms";
const VECTORS = "vectors";

/**
 * The two LanceDB tables of a collection. In `terms` a document is one row with its title and body, and a row for
 * each passage. They share a table so that a document is written in one commit, and an interrupt cannot split it.
 */
export class Tables {
  private constructor(
    private readonly lance: typeof Lance,
    private readonly arrow: typeof Arrow,
    private readonly database: Lance.Connection,
    private readonly terms: Lance.Table,
    private vectors: Lance.Table | undefined,
  ) {}

  static async open(folder: string): Promise<Tables> {
    const [lance, arrow] = await loadLanceDb();
    const database = await lance.connect(folder);
    const names = await database.tableNames();
    const fields = COLUMNS.map((name) => new arrow.Field(name, new arrow.Utf8(), true));
    const [terms, vectors] = await Promise.all([
      names.includes(TERMS) ? database.openTable(TERMS) : database.createEmptyTable(TERMS, new arrow.Schema(fields)),
      names.includes(VECTORS) ? database.openTable(VECTORS) : undefined,
    ]);
    return new Tables(lance, arrow, database, terms, vectors);
  }

  async ids(): Promise<Set<string>> {
    return readIds(this.terms.query().where("passage IS NULL"));
  }

  async embeddedIds(): Promise<Set<string>> {
    return this.vectors ? readIds(this.vectors.query()) : new Set();
  }

  async addTerms(documents: readonly TermRow[]): Promise<void> {
    const rows = documents.flatMap(({ id, title, body, passages }) => [
      { id, title, body, passage: null },
      ...passages.map((passage) => ({ id, title: null, body: null, passage })),
    ]);
    const { Table, Utf8, vectorFromArray } = this.arrow;
    const columns = COLUMNS.map(
      (name) =>
        [
          name,
          vectorFromArray(
            rows.map((row) => row[name]),
            new Utf8(),
          ),
        ] as const,
    );
    await this.terms.add(new Table(Object.fromEntries(columns)));
  }

  async addVectors(rows: readonly VectorRow[]): Promise<void> {
    const records = rows.map((row) => ({ ...row }));
    if (this.vectors) await this.vectors.add(records);
    else this.vectors = await this.database.createTable(VECTORS, records);
  }

  async dropVectors(): Promise<void> {
    if (this.vectors) await this.database.dropTable(VECTORS);
    this.vectors = undefined;
  }

  async remove(ids: readonly string[]): Promise<void> {
    for await (const batch of inBatches(ids, 2000)) {
      const filter = `id IN (${batch.map((id) => `'${id.replaceAll("'", "''")}'`).join(",")})`;
      await this.vectors?.delete(filter);
      await this.terms.delete(filter);
    }
  }

  /** Updates the full-text indexes, and frees the space of earlier revisions. */
  async indexTerms(): Promise<void> {
    const indexed = (await this.terms.listIndices()).flatMap(({ columns }) => columns);
    await compact(this.terms);
    for (const field of FIELDS.filter((each) => !indexed.includes(each))) {
      const config = this.lance.Index.fts({ baseTokenizer: "whitespace", stem: false, removeStopWords: false });
      await this.terms.createIndex(field, { config });
    }
  }

  async compactVectors(): Promise<void> {
    if (this.vectors) await compact(this.vectors);
  }

  /** The BM25 scores of the best rows. A document may come more than once. */
  async matching(field: Field, terms: readonly string[], limit: number): Promise<[string, number][]> {
    if (terms.length === 0) return [];
    const query = this.terms.query().fullTextSearch(new this.lance.MatchQuery(terms.join(" "), field));
    const rows = await query.select(["id", "_score"]).limit(limit).toArray();
    return rows.map((row) => [row.id, row._score]);
  }

  /** The cosine similarities of the nearest rows. Exact: an approximate index pays only past some 100,000 rows. */
  async nearest(vector: readonly number[], limit: number): Promise<[string, number][]> {
    const query = this.vectors?.vectorSearch([...vector]).distanceType("cosine");
    const rows = (await query?.select(["id", "_distance"]).limit(limit).toArray()) ?? [];
    return rows.map((row) => [row.id, 1 - row._distance]);
  }

  [Symbol.dispose](): void {
    this.terms.close();
    this.vectors?.close();
    this.database.close();
  }
}

// LanceDB requires Arrow's CommonJS build, and `import` would load a second Arrow beside it.
const loadLanceDb = lazy(() =>
  timed("load LanceDB", (): [typeof Lance, typeof Arrow] => [require("@lancedb/lancedb"), require("apache-arrow")]),
);

async function readIds(query: Lance.Query): Promise<Set<string>> {
  return new Set((await query.select(["id"]).toArrow()).getChild("id"));
}

/** The caller holds the lock, so nobody is reading the old revisions or writing the unfinished ones. */
async function compact(table: Lance.Table): Promise<void> {
  await table.optimize({ cleanupOlderThan: new Date(), deleteUnverified: true });
}
