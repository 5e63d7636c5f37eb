/** Tells which of the skipped files could change an answer, so that no other is reported. */

import type { Database } from "bun:sqlite";
import { posix } from "node:path";
import { escapePattern, grep } from "../git/grep.ts";
import { isManifest } from "../languages/index.ts";
import { findExcluded } from "../source/excluded.ts";
import { isWithin } from "../support/paths.ts";
import { inBatches } from "../support/streams.ts";
import { counted } from "../support/words.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";

const PROBLEMS_PER_WARNING = 20;
const WORDS_PER_SEARCH = 500;

interface SkippedFile {
  readonly path: string;
  readonly problem: string;
  /** Its stored mentions, if it could be read. */
  readonly words: string | null;
}

/** The graph records here what it is asked about. */
export class SkippedFiles {
  /** The names whose uses or definitions are wanted. */
  readonly words = new Set<string>();
  readonly patterns: ((name: string) => boolean)[] = [];
  /** The files and directories whose units are wanted. */
  readonly paths = new Set<string>();
  /** The files whose unresolved uses are in the answer, which a broken manifest above them may explain. */
  readonly unresolved = new Set<string>();

  constructor(
    private readonly db: Database,
    private readonly workspace: Workspace,
    private readonly snapshot: Snapshot,
  ) {}

  async listWarnings(): Promise<string[]> {
    const relevant: SkippedFile[] = [];
    for (const file of this.#list()) if (await this.#isRelevant(file)) relevant.push(file);
    const excluded = await findExcluded(
      this.workspace,
      this.snapshot,
      relevant.map(({ path }) => path),
    );
    const reported = relevant.filter(({ path }) => !excluded.has(path));
    return [...Map.groupBy(reported, ({ problem }) => problem)].flatMap(([problem, files]) =>
      files.length < PROBLEMS_PER_WARNING
        ? files.map(({ path }) => `${path} was skipped: ${problem}`)
        : `${counted(files.length, "file")} were skipped, each because ${problem}: ${files.map(({ path }) => path).join(", ")}`,
    );
  }

  /** Those of the words that stand in a file which is too large to have stored mentions. */
  async searchLargeFiles(words: readonly string[]): Promise<Set<string>> {
    const found = new Set<string>();
    for (const { path, words: stored } of this.#list())
      for (const word of (stored === null && (await this.#grep(path, words))) || []) found.add(word);
    return found;
  }

  #list(): SkippedFile[] {
    const sql = "SELECT path, problem, words FROM files LEFT JOIN mentions ON id = file WHERE problem IS NOT NULL";
    return this.db.query<SkippedFile, []>(`${sql} ORDER BY path`).all();
  }

  async #isRelevant({ path, words }: SkippedFile): Promise<boolean> {
    if (isManifest(path)) return this.unresolved.values().some((file) => isWithin(file, posix.dirname(path)));
    if (this.paths.values().some((wanted) => isWithin(path, wanted))) return true;
    if (words === null) return this.patterns.length > 0 || (await this.#grep(path, [...this.words]))?.length !== 0;
    const held = words.split("\n").map((entry) => entry.slice(0, entry.indexOf("\t")));
    return held.some((word) => this.words.has(word) || (word !== "" && this.patterns.some((matches) => matches(word))));
  }

  /** The words that a file holds, or undefined if git cannot read it either. */
  async #grep(path: string, words: readonly string[]): Promise<string[] | undefined> {
    const found: string[] = [];
    for await (const batch of inBatches(words, WORDS_PER_SEARCH)) {
      const query = { pattern: batch.map(escapePattern).join("|"), flags: ["--text", "-o", "-w"] };
      const { files, isComplete } = await grep(this.workspace.repo.git, this.snapshot, query, [path]);
      if (!isComplete) return undefined;
      for (const { text } of files.get(path) ?? []) found.push(text);
    }
    return found;
  }
}
