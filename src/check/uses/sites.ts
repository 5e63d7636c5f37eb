/** Ties the graph's sites, which know only their line, to the tokens of a parsed file. */

import type { Graph } from "../../graph/graph.ts";
import type { Resolution } from "../../graph/resolve/resolve.ts";
import type { FileDiff } from "../../lineage/files/diff.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { truncate } from "../../support/words.ts";
import type { Site } from "../../syntax/facts/index.ts";
import type { Diff } from "../diff.ts";
import type { Readers } from "./changes.ts";
import type { CodeFile } from "./reader.ts";

/** A use that no longer fits. */
export interface BrokenUse {
  readonly file: string;
  readonly anchor: string;
  readonly line: number;
  /** The end of a sentence about the use: "lacks an argument for radix". */
  readonly problem: string;
  /** The text of its line. */
  readonly code: string;
}

const CODE_LENGTH = 100;
/** The code in these folders is a test's input, and may be wrong on purpose. */
export const FIXTURE = /(?:^|\/)(?:_*(?:test)?fixtures?_*|testdata|test-data|compile-fail)\//;

/** The new side of a diff, on which uses are judged. */
export class NewSide {
  readonly #changed: ReadonlyMap<string, FileDiff>;
  readonly #addedWords = lazy(() => {
    const files = new Map<string, string[]>();
    for (const { path } of this.diff.files.filter(({ after }) => after?.language)) {
      for (const word of new Set(this.addedText(path).match(/[\p{ID_Continue}$]+/gu)))
        files.getOrInsert(word, []).push(path);
    }
    return files;
  });

  constructor(
    readonly diff: Diff,
    readonly graph: Graph,
    readonly readers: Readers,
  ) {
    this.#changed = new Map(diff.files.map((file) => [file.path, file]));
  }

  changed(path: string): FileDiff | undefined {
    return this.#changed.get(path);
  }

  readonly addedText = memoize((path: string): string => {
    const lines = this.changed(path)?.after?.text.split("\n") ?? [];
    return lines.flatMap((line, index) => (this.diff.lineBefore(path, index + 1) === 0 ? `${line}\n` : [])).join("");
  });

  /** The source files in which a new or edited line has the word. */
  filesAdding(word: string): readonly string[] {
    return this.#addedWords().get(word) ?? [];
  }

  describeUse({ path, text, lineOf }: CodeFile, offset: number, problem: string): BrokenUse {
    const line = lineOf(offset);
    const around = this.graph.fileUnits(path).filter(({ lines }) => lines.start <= line && line <= lines.end);
    const unit = around.findLast(({ type }) => type === "function" || type === "method") ?? around.at(-1);
    const end = text.indexOf("\n", offset);
    const code = text.slice(text.lastIndexOf("\n", offset) + 1, end < 0 ? undefined : end);
    return { file: path, anchor: unit?.anchor ?? "<module>", line, problem, code: truncate(code, CODE_LENGTH) };
  }
}

/** `c` of `a.b.c`. */
export function siteName({ text }: Site): string {
  return /([\p{ID_Continue}$#]+[?!]?)$/u.exec(text.replace(/!$/, ""))?.[1] ?? "";
}

/** Finds the uses of a name on a line. */
export function indexSites(resolutions: readonly Resolution[]): (line: number, name: string) => Resolution[] {
  const byLine = Map.groupBy(resolutions, ({ site }) => site.line);
  return (line, name) =>
    (byLine.get(line) ?? []).filter(({ site }) => site.kind !== "override" && siteName(site) === name);
}
