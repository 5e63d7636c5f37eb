/** A *mention* is a word that may name a unit, in a place that the resolver cannot read. */

import type { Database } from "bun:sqlite";
import { lazy } from "../support/lazy.ts";

/**
 * Where the word stands: in `code` that was not parsed, in `text` such as a string or a configuration, or in a source
 * file that was `skipped`. For `files`, the word is a slash and a glob of the modules that some code loads.
 */
export type MentionKind = "code" | "text" | "skipped" | "files";

export interface Mention {
  readonly word: string;
  readonly kind: MentionKind;
  readonly file: string;
  readonly unit: number;
  readonly line: number;
}

export const WORD = /[A-Za-z_\u00c0-\u1fff\u3040-\ud7ff][\w\u00c0-\u1fff\u3040-\ud7ff]*/g;

/** After this many searches it is quicker to load every mention. */
const MAX_SEARCHES = 30;

/** Such as `parseSize` or `is_zero`, which no sentence holds by chance. */
export function isCompound(word: string): boolean {
  return /_|[a-z\d][A-Z]/.test(word);
}

/** The word by which a name is mentioned, such as `empty` for `empty?`. A test's title has none, nor has `<template>`. */
export function wordIn(name: string): string | undefined {
  return /[ <]/.test(name) ? undefined : name.match(WORD)?.sort((a, b) => b.length - a.length)[0];
}

/** A file's mentions are stored as one text, which is much quicker to write than a row for each. */
export function formatMention(word: string, kind: MentionKind, unit: number, line: number): string {
  return `\n${word}\t${kind}\t${unit}\t${line}`;
}

export class Mentions {
  #searches = 0;
  readonly #byWord = lazy(() => Map.groupBy(this.#search(""), ({ word }) => word));
  readonly #globs = lazy(() => this.#search("/").map((each) => ({ each, glob: new Bun.Glob(each.word.slice(1)) })));

  constructor(private readonly db: Database) {}

  of(word: string): readonly Mention[] {
    return ++this.#searches > MAX_SEARCHES ? (this.#byWord().get(word) ?? []) : this.#search(`${word}\t`);
  }

  /** The places that load a file by a pattern. */
  ofFile(path: string): Mention[] {
    return this.#globs().flatMap(({ each, glob }) => (glob.match(path) ? each : []));
  }

  #search(prefix: string): Mention[] {
    const start = `\n${prefix}`;
    const sql = "SELECT path, words FROM mentions JOIN files ON id = file WHERE instr(words, ?) ORDER BY path";
    const found: Mention[] = [];
    for (const { path, words } of this.db.query<{ path: string; words: string }, [string]>(sql).all(start)) {
      for (let at = words.indexOf(start); at >= 0; at = words.indexOf(start, at + 1)) {
        const end = words.indexOf("\n", at + 1);
        const [word = "", kind, unit, line] = words.slice(at + 1, end < 0 ? undefined : end).split("\t");
        found.push({ word, kind: kind as MentionKind, file: path, unit: Number(unit), line: Number(line) });
      }
    }
    return found;
  }
}
