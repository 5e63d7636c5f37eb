import type { RepairRules } from "./grammar.ts";
import { blankOut } from "./lines.ts";
import type { SyntaxNode } from "./tree.ts";

// One unclosed bracket can make a grammar misread the rest of a file. Indentation tells where it should have closed.

const BRACKETS = { "{": "}", "(": ")", "[": "]" };
/** Lines that may be indented no further than their block. */
const LABEL = /^(?:#|(?:case|default|else)\b|\w+:(?!:))/;

/** With more faults, the file is a template or in another language. */
const MAX_FAULTS = 8;

const MAX_UNCLOSED = 200;
const MAX_INTERPOLATION_DEPTH = 8;
const GUESS_TOLERANCE = 80;
const MAX_LONE_QUOTES = 4;
/** An approximation for all languages. The group is empty for an unclosed double-quoted string. */
const STRING_OR_COMMENT =
  /\/\/.*|\/\*[\s\S]*?\*\/|# .*|"""[\s\S]*?"""|`[^`]*`|'(?:\\.|[^'\\\n])*'|"(?:\\[\s\S]|[^"\\\n])*("?)/g;
/** Blocks whose contents are often not indented. */
const FLAT = /\b(?:namespace|extern)\b[^;{}()]*$/;

export interface Repair {
  /** As long as the original, with every line at its old offset. */
  readonly text: string;
  /** Where each fault begins. */
  readonly faults: readonly number[];
  /** For a guess: how many characters may still fail to parse for it to be accepted. */
  readonly tolerance?: number;
}

interface Block {
  readonly opener: SyntaxNode;
  readonly closer: string;
  readonly indent: number;
  readonly isFlat: boolean;
}

interface Unclosed extends Block {
  /** The token after which the closer belongs. */
  readonly last: SyntaxNode;
}

interface Mismatches {
  readonly unclosed: readonly Unclosed[];
  readonly stray: readonly SyntaxNode[];
}

type Attempt = (tokens: readonly SyntaxNode[], text: string) => Repair | undefined;

/** What to try, in order, on a text that had errors. */
export function repairsFor(rules: RepairRules, source: string): Attempt[] {
  const { respell, isBalanced } = rules;
  const repairs: Attempt[] = [];
  if (respell) repairs.push((tokens, text) => ({ text: respell(tokens, text), faults: [] }));
  for (const quote of loneQuotes(source)) repairs.push((_, text) => closeString(text, quote));
  if (!isBalanced?.(source)) repairs.push((tokens, text) => balanceBrackets(tokens, rules, text));
  return repairs;
}

/** The offsets of the first few quotes that open a string which their line does not close. */
function loneQuotes(text: string): number[] {
  const quotes: number[] = [];
  for (const match of text.matchAll(STRING_OR_COMMENT)) {
    if (match[1] === "" && quotes.push(match.index) === MAX_LONE_QUOTES) break;
  }
  return quotes;
}

/** Empties the string, and keeps the brackets and separators that end its line. */
function closeString(text: string, quote: number): Repair | undefined {
  const lineEnd = text.indexOf("\n", quote);
  let end = lineEnd < 0 ? text.length : lineEnd;
  while (end > quote + 2 && ")];,{ ".includes(text.charAt(end - 1))) end--;
  if (end < quote + 2) return undefined;
  return {
    text: `${text.slice(0, quote)}${'""'.padEnd(end - quote)}${text.slice(end)}`,
    faults: [quote],
    tolerance: GUESS_TOLERANCE,
  };
}

/** The text with its brackets balanced, or undefined if they already are. */
function balanceBrackets(tokens: readonly SyntaxNode[], rules: RepairRules, text: string): Repair | undefined {
  const { unclosed, stray } = findMismatches(tokens, rules, text);
  if (unclosed.length > MAX_UNCLOSED) return undefined;

  // A block that is only indented oddly looks unclosed, and its closer stray. The two cancel out.
  const missing = [...unclosed];
  const unpaired = stray.filter((token) => {
    const index = missing.findLastIndex(({ opener, closer }) => closer === token.text && opener.start < token.start);
    return index < 0 || missing.splice(index, 1).length === 0;
  });
  // The grammars recover from a stray parenthesis.
  const surplus = unpaired.filter(({ text }) => text !== ")" && text !== "]");
  if (missing.length + surplus.length === 0 || missing.length + surplus.length > MAX_FAULTS) return undefined;

  let repaired = blankOut(text, surplus);
  for (const { last, closer } of missing) {
    if (repaired[last.start] === ",") repaired = blankOut(repaired, [last]);
    repaired = insertInPlace(repaired, last.end, /^\w/.test(closer) ? `;${closer}` : closer);
  }
  return {
    text: repaired,
    faults: [...missing.map(({ opener }) => opener.start), ...surplus.map(({ start }) => start)],
  };
}

function findMismatches(tokens: readonly SyntaxNode[], rules: RepairRules, source: string): Mismatches {
  const pairs = new Map(Object.entries({ ...BRACKETS, ...rules.pairs }));
  const closers = new Set(pairs.values());
  const open: Block[] = [];
  const unclosed: Unclosed[] = [];
  const stray: SyntaxNode[] = [];
  let last: SyntaxNode | undefined;
  let indent = 0;
  // A brace that ends a wrapped declaration closes under the declaration's first line.
  let statementIndent = Infinity;

  for (const token of tokens) {
    const text = token.text;
    if (text.trim() === "") continue;
    if (isInString(token)) {
      last = token;
      continue;
    }
    const gap = source.slice(last?.end ?? 0, token.start);
    const startsLine = !last || gap.includes("\n") || source[token.start - 1] === "\n";
    if (startsLine) {
      indent = gap.length - gap.lastIndexOf("\n") - 1;
      const line = source.slice(token.start, token.start + 40);
      const isLabel = LABEL.test(line) || rules.outdented?.test(line);
      for (let top = open.at(-1); top && last && !isLabel; top = open.at(-1)) {
        if (indent > top.indent || (indent === top.indent && (text === top.closer || top.isFlat))) break;
        unclosed.push({ ...top, last });
        open.pop();
      }
      if (last?.text === ":") statementIndent = Infinity;
      if (!isLabel) statementIndent = Math.min(statementIndent, indent);
    }

    const startsStatement = startsLine || /[=(|;]$/.test(last?.text ?? "");
    const isMember = token.named && last?.text === ".";
    const opensNothing = isMember || rules.opensNothing?.(token, startsStatement, open.at(-1)?.opener.text ?? "");
    const closer = opensNothing ? undefined : pairs.get(text);
    if (closer) {
      const isFlat = text === "{" && FLAT.test(source.slice(Math.max(token.start - 80, 0), token.start));
      open.push({ opener: token, closer, isFlat, indent: text === "{" ? Math.min(indent, statementIndent) : indent });
    } else if (closers.has(text)) {
      const top = open.at(-1);
      const isTooDeep = top && startsLine && text !== ")" && text !== "]" && indent > top.indent;
      if (top?.closer !== text || isTooDeep) stray.push(token);
      else indent = Math.min(indent, open.pop()?.indent ?? indent);
    }
    if (text === ";" || text === "{" || text === "}" || closer === "end") statementIndent = Infinity;
    last = token;
  }
  for (const block of open.reverse()) if (last) unclosed.push({ ...block, last });
  return { unclosed, stray };
}

/** Indentation means nothing within a string. */
function isInString(token: SyntaxNode): boolean {
  if (/content|fragment|text|heredoc/.test(token.type)) return true;
  let node = token.parent;
  for (let height = 0; node && height < MAX_INTERPOLATION_DEPTH; height++, node = node.parent) {
    if (/string|heredoc_body/.test(node.type) && node.type !== "concatenated_string") return node.start < token.start;
  }
  return false;
}

/** Inserts without shifting offsets, by dropping spare spaces on the line or else its last characters. */
function insertInPlace(text: string, offset: number, insertion: string): string {
  if (offset >= text.trimEnd().length) return `${text.trimEnd()}${insertion}`.padEnd(text.length, "\n");
  const lineStart = text.lastIndexOf("\n", offset - 1) + 1;
  let line = text.slice(lineStart, offset);
  if (line.length < insertion.length) return text;
  for (let needed = insertion.length; needed > 0; needed--) {
    let spare = line.length - 1;
    while (spare >= 0 && !isSpareSpace(line, spare)) spare--;
    line = spare < 0 ? line.slice(0, -1) : line.slice(0, spare) + line.slice(spare + 1);
  }
  return text.slice(0, lineStart) + line + insertion + text.slice(offset);
}

function isSpareSpace(line: string, index: number): boolean {
  return (
    (line[index] === " " || line[index] === "\t") && !/^\w\w$/.test(`${line[index - 1] ?? ""}${line[index + 1] ?? ""}`)
  );
}
