/** Compares changes by their words, so that neither layout, nor comments, nor the way git cuts a diff matters. */

/** For each feature of the code, the weight that a change adds to it, or takes away if negative. */
export type Delta = Map<string, number>;

/** The same lines before and after a change, with a few unchanged ones around them. */
export interface Edit {
  readonly before: readonly string[];
  readonly after: readonly string[];
}

const TOKEN = /[\p{L}\p{N}_$]+|[()[\]{}]|["'`]|[^\s\p{L}\p{N}_$()[\]{}"'`,;]+/gu;
const COMMENT = /^\s*(?:\/\/|\/\*|\*(?:\s|\/|$)|#(?:\s|#|:|$)).*|\s(?:\/\/|#)\s[^"'`]*$/;
/** A comment that silences a type checker, a linter or a coverage tool, to the end of its line. */
const SUPPRESSION =
  /(?:#|\/\/|\/\*+) ?(?:(?:type|pyright|ty): ?ignore|noqa|pragma: no|@ts-\w+|eslint-disable|biome-ignore|nolint).*/;
/** A comment that a compiler or bundler acts on. */
const DIRECTIVE = /(?:#|\/\/|\/\*+) ?(?:pragma|go:\w+|\+build|@vite-ignore|[@#]__[A-Z_]+__)/;
const WORD = /^[\p{L}\p{N}_$]+$/u;
const BRACKET = /^[()[\]{}]$/;
/** The order and indentation of lines decide only when a change does little else. */
const ORDER_WEIGHT = 0.1;

export function hasDirective(line: string): boolean {
  return DIRECTIVE.test(line) || SUPPRESSION.test(line);
}

export function tokenize(line: string): string[] {
  return (hasDirective(line) ? line : line.replace(COMMENT, "")).replaceAll("'", '"').match(TOKEN) ?? [];
}

/** Whether an edit changes more than the spacing within lines, and comments. */
export function changesCode(edit: Edit): boolean {
  return sizeOf(measureEdits([edit])) > 0;
}

export function changesOnlySuppressions({ before, after }: Edit): boolean {
  const strip = (lines: readonly string[]): string[] => lines.map((line) => line.replace(SUPPRESSION, ""));
  return !changesCode({ before: strip(before), after: strip(after) });
}

export function measureEdits(edits: readonly Edit[]): Delta {
  const delta: Delta = new Map();
  for (const { before, after } of edits) {
    addLines(delta, before, -1);
    addLines(delta, after, 1);
  }
  return delta;
}

/** The features are each word, each token with the word before it on its line, and each pair of adjacent lines. */
function addLines(delta: Delta, lines: readonly string[], sign: number): void {
  const add = (feature: string, weight: number): void => {
    const sum = (delta.get(feature) ?? 0) + sign * weight;
    if (Math.abs(sum) < ORDER_WEIGHT / 2) delta.delete(feature);
    else delta.set(feature, sum);
  };
  let above: { code: string; indent: number } | undefined;
  for (const line of lines) {
    const tokens = tokenize(line);
    if (tokens.length === 0) continue;
    let word = "";
    for (const token of tokens) {
      if (word) add(`${word} ${token}`, 1);
      if (BRACKET.test(token)) continue;
      add(token, 1);
      word = token;
    }
    const here = { code: tokens.join(" "), indent: line.search(/\S/) };
    if (above) add(`${above.code}\n${Math.sign(here.indent - above.indent)} ${here.code}`, ORDER_WEIGHT);
    above = here;
  }
}

export function sizeOf(delta: Delta): number {
  return delta.values().reduce((sum, weight) => sum + Math.abs(weight), 0);
}

/** How many words the change `later` brings in, other than those that `earlier` took out. */
export function countNewWords(earlier: Delta, later: Delta): number {
  return [...later].filter(([feature, weight]) => weight > 0 && WORD.test(feature) && (earlier.get(feature) ?? 0) >= 0)
    .length;
}

/** How much of `earlier` the change `later` takes back. */
export function measureReversal(earlier: Delta, later: Delta): number {
  let sum = 0;
  for (const [feature, weight] of earlier) {
    const opposite = -(later.get(feature) ?? 0);
    if (opposite * weight > 0) sum += Math.min(Math.abs(weight), Math.abs(opposite));
  }
  return sum;
}
