import { extname } from "node:path/posix";
import type { PathChange } from "../../git/tree-diff.ts";
import { findBlob } from "../../git/trees.ts";
import { languageOf } from "../../languages/index.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { mapConcurrently } from "../../support/streams.ts";
import type { OffsetRange } from "../../syntax/lines.ts";
import { type Statement, tokensIn } from "../../syntax/statements.ts";
import { decodeSource } from "../../syntax/text.ts";
import { isCode } from "../../syntax/tokens.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { comparePaths } from "../files/renames.ts";
import { splitDifference } from "../stored/delta.ts";
import { rateNearness } from "../units/counterpart.ts";
import type { Versions } from "../units/versions.ts";
import { compareFiles, type FileChange, type FileText, findStatement } from "./file-change.ts";
import { CERTAIN, findMatch, type Match } from "./match.ts";

/** What the commit did to another file, as far as lines can tell. */
interface Source {
  readonly older: FileText;
  readonly newer: FileText;
  readonly removed: string;
  readonly added: string;
  readonly removedWords: ReadonlySet<string>;
}

const WORD = /[\p{L}\p{N}_$]+/gu;
const READ_AHEAD = 16;
const MAX_SOURCES_READ = 1000;
const MAX_SOURCES_TRIED = 3;
const MAX_SOURCES_PARSED = 8;
/** The share of a statement's words that a file must have lost to be worth parsing. */
const PROMISING_SHARE = 0.6;
/** With this score in its own file, a statement is not looked for in others. */
const GOOD_ENOUGH = 0.8;

/** What a commit, or the work tree, changed since one parent, as seen from one of its files. */
export class CommitChange {
  readonly #parsed = new Map<Source, Promise<FileChange>>();
  readonly #sources = lazy(() => this.#readSources());
  readonly #ownWords = memoize((text: string) => new Set(text.match(WORD)));
  /** The statement in the parent, as far as the code around its place tells. */
  readonly findNear = memoize((statement: Statement) => findMatch({ file: this.own.newer, statement }, this.own));
  /** Parsed wherever the two versions differ. */
  readonly whole = lazy(async () =>
    this.own.isWhole ? this.own : compareFiles(this.own.newer, this.own.older, this.followed, "all", this.own),
  );

  private constructor(
    private readonly workspace: Workspace,
    private readonly versions: Versions,
    private readonly snapshot: Snapshot,
    readonly parent: string,
    /** Parsed only around what is followed, which mostly stays in place. */
    readonly own: FileChange,
    private readonly followed: readonly OffsetRange[],
  ) {}

  static async open(
    workspace: Workspace,
    versions: Versions,
    { snapshot, parent }: { readonly snapshot: Snapshot; readonly parent: string },
    newer: FileText,
    followed: readonly OffsetRange[],
  ): Promise<CommitChange> {
    let older = { file: newer.file, blob: (await findBlob(workspace.repo, parent, newer.file)) ?? "" };
    if (older.blob === "") {
      const renamed = (await comparePaths(workspace, parent, snapshot)).find(({ after }) => after?.path === newer.file);
      if (renamed?.before) older = { file: renamed.before.path, blob: renamed.before.blob };
    }
    const text = older.blob === "" ? "" : await versions.readText(older);
    const own = await compareFiles(newer, { ...older, text }, followed, older.blob === "" ? "all" : "followed");
    return new CommitChange(workspace, versions, snapshot, parent, own, followed);
  }

  /** The statement in the parent, in whatever file. */
  async find(statement: Statement): Promise<Match | undefined> {
    const near = this.findNear(statement);
    if (near?.isInPlace && near.score >= CERTAIN) return near;
    const whole = await this.whole();
    const ours = { file: whole.newer, statement: findStatement(whole.newer, statement) };
    let best = findMatch(ours, whole);
    if (best && best.score >= GOOD_ENOUGH) return best;
    for (const source of await this.#findPromising(statement)) {
      if (!this.#parsed.has(source) && this.#parsed.size >= MAX_SOURCES_PARSED) continue;
      const change = await this.#parsed.getOrInsertComputed(source, () =>
        compareFiles(source.newer, source.older, [], "all"),
      );
      const match = findMatch(ours, change);
      if (match && match.score > (best ? best.score + 0.2 : 0)) best = match;
    }
    return best;
  }

  /** Whether the commit renamed a declaration, as opposed to using another one in its place. */
  async renames(from: string, to: string, statement: Statement, match: Match): Promise<boolean> {
    const { newer, older } = this.own;
    const uses = (tokens: readonly { text: string }[], name: string): number =>
      tokens.filter(({ text }) => text === name).length;
    const [scope, oldScope] = [
      tokensIn(newer, statement.owner ?? statement).filter(isCode),
      tokensIn(match.file, match.statement.owner ?? match.statement).filter(isCode),
    ];
    const swaps = (before: string, after: string): boolean =>
      countDeclarations(before, from) > countDeclarations(after, from) &&
      countDeclarations(after, to) > countDeclarations(before, to);
    if (uses(scope, from) === 0 && uses(oldScope, to) === 0) {
      // A variable is declared and used, and its first mention is neither a call nor a member.
      const { offset = 0 } = oldScope.find(({ text }) => text === from) ?? {};
      const around = match.file.text.slice(Math.max(offset - 2, 0), offset + from.length + 1);
      if (
        uses(oldScope, from) > 1 &&
        !/^(?:.\.|->|::)|[.(]$/s.test(around) &&
        !/^(?:true|false|null|nil|None)$/i.test(from)
      )
        return true;
    }
    if (swaps(older.text, newer.text)) return true;
    return (await this.#sources()).some(
      ({ removedWords, removed, added }) => removedWords.has(from) && swaps(removed, added),
    );
  }

  async #findPromising(statement: Statement): Promise<Source[]> {
    const { newer } = this.own;
    const tokens = tokensIn(newer, statement).filter((token) => statement.kind === "comment" || isCode(token));
    const words = this.#ownWords(tokens.map(({ text }) => text).join(" "));
    if (words.size < 2) return [];
    const context = this.#ownWords(newer.text.slice(statement.owner?.start ?? 0, statement.owner?.end ?? 0));
    const weighed = (await this.#sources()).flatMap((source) => {
      const share = words.intersection(source.removedWords).size / words.size;
      const support = context.intersection(source.removedWords).size / (context.size || 1);
      return share < PROMISING_SHARE ? [] : [{ source, weight: share + support / 2 }];
    });
    return weighed
      .sort((a, b) => b.weight - a.weight)
      .slice(0, MAX_SOURCES_TRIED)
      .map(({ source }) => source);
  }

  /** The other files of the same language that lost lines, those with the most similar path first. */
  async #readSources(): Promise<Source[]> {
    const { file } = this.own.newer;
    const isKindred = (path: string): boolean =>
      extname(path) === extname(file) || (languageOf(path) !== undefined && languageOf(file) !== undefined);
    const changes = (await comparePaths(this.workspace, this.parent, this.snapshot))
      .filter(({ before, after }) => before?.isFile && after?.path !== file && before.blob !== after?.blob)
      .filter(({ before }) => isKindred(before?.path ?? ""))
      .map((change) => ({ change, nearness: rateNearness(file, change.before?.path ?? "") }))
      .sort((a, b) => b.nearness - a.nearness)
      .slice(0, MAX_SOURCES_READ);
    return Array.fromAsync(mapConcurrently(changes, READ_AHEAD, ({ change }) => this.#readSource(change)));
  }

  async #readSource({ before, after }: PathChange): Promise<Source> {
    const version = { file: before?.path ?? "", blob: before?.blob ?? "" };
    const [text, content] = await Promise.all([
      this.versions.readText(version, "skip if large"),
      after?.isFile ? this.snapshot.read(after.path) : undefined,
    ]);
    const newText = (content?.bytes && decodeSource(content.bytes)) ?? "";
    const { removed, added } = compareLines(text, newText);
    return {
      older: { ...version, text },
      newer: { file: after?.path ?? version.file, blob: content?.blob ?? "", text: newText },
      removed,
      added,
      removedWords: new Set(removed.match(WORD)),
    };
  }
}

/** The lines of each text that the other has fewer of. Only those outside the stretches that they share are counted. */
function compareLines(older: string, newer: string): { removed: string; added: string } {
  const { removed, added } = splitDifference(older, newer);
  return { removed: subtractLines(removed, added), added: subtractLines(added, removed) };
}

function subtractLines(lines: readonly string[], others: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  const left = lines.filter((line) => {
    const count = counts.get(line) ?? 0;
    counts.set(line, count - 1);
    return count <= 0;
  });
  return left.join("\n");
}

/** How often a name follows a keyword or a type, or opens a line that defines it. This needs no parse. */
function countDeclarations(text: string, name: string): number {
  if (!text.includes(name)) return 0;
  const word = RegExp.escape(name);
  const afterType = String.raw`(?:[\w>\]]|^func \(.*\))(?<!\b(?:return|new|await|else|throw|raise|in|of|is|not|and|or|if|while|case|yield|import|from|goto|go|defer|instanceof|extends|implements|assert|with|typeof)|[=-]>| >) (?:[*&]+)?${word}(?![\w$.])`;
  const opensLine = String.raw`^\s*(?:self\.|this\.|@)?${word}(?:\??:\s|\s+:?=\s|\(.*\{$|[ \t]+[\w*[][\w.*[\]]*$)`;
  const lines = text.split("\n").filter((line) => line.includes(name) && !/^\s*(?:\/[/*]|\*|# )/.test(line));
  const declaration = new RegExp(`${afterType}|${opensLine}`);
  return lines.filter((line) => declaration.test(line)).length;
}
