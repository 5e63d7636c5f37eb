import type { Language } from "./languages/index.ts";
import type { SyntaxNode, SyntaxTree } from "./tree.ts";

// One unclosed bracket can make a grammar misread the rest of a file. Indentation tells where it should have closed.

const BRACKETS = { "{": "}", "(": ")", "[": "]", "${": "}", "#{": "}", "$(": ")", "#[": "]" };
/** Lines that may stand as far left as the block that holds them. */
const LABEL = /^(?:#|(?:case|default|when|in|else|elif|elsif|rescue|ensure|then)\b|\w+(?: slots)?:(?!:))/;

export interface Repair {
  /** As long as the original, with every line at its old offset. */
  readonly text: string;
  /** Where each fault begins. */
  readonly faults: readonly number[];
}

interface Block {
  readonly opener: SyntaxNode;
  readonly closer: string;
  readonly indent: number;
}

interface Unclosed extends Block {
  /** The token after which the closer belongs. */
  readonly last: SyntaxNode;
}

interface Survey {
  readonly unclosed: readonly Unclosed[];
  readonly stray: readonly SyntaxNode[];
}

/** The text with its brackets balanced, or undefined if they already are. */
export function balanceBrackets(language: Language, tree: SyntaxTree, text: string): Repair | undefined {
  const tokens = tree.nodes.filter(
    (node) =>
      node.children.length === 0 &&
      node.end > node.start &&
      !node.isComment &&
      !/content|fragment|text/.test(node.type),
  );
  const { unclosed, stray } = survey(tokens, new Map(Object.entries({ ...BRACKETS, ...language.keywordPairs })), text);

  // A block that is only indented oddly looks unclosed, and its closer stray. The two cancel out.
  const missing = [...unclosed];
  const surplus = stray.filter((token) => {
    const index = missing.findLastIndex(({ opener, closer }) => closer === token.text && opener.start < token.start);
    return index < 0 || missing.splice(index, 1).length === 0;
  });
  if (missing.length + surplus.length === 0 || missing.length + surplus.length > MAX_FAULTS) return undefined;

  let repaired = text;
  for (const { start, end } of surplus)
    repaired = repaired.slice(0, start) + " ".repeat(end - start) + repaired.slice(end);
  for (const { last, closer } of missing)
    repaired = squeezeIn(repaired, last.end, /^\w/.test(closer) ? `;${closer}` : closer);
  return {
    text: repaired,
    faults: [...missing.map(({ opener }) => opener.start), ...surplus.map(({ start }) => start)],
  };
}

/** With more, the file is not in this language, or is a template for it. */
const MAX_FAULTS = 8;

function survey(tokens: readonly SyntaxNode[], pairs: ReadonlyMap<string, string>, source: string): Survey {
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
    const gap = source.slice(last?.end ?? 0, token.start);
    const startsLine = !last || gap.includes("\n") || source[token.start - 1] === "\n";
    if (startsLine) {
      indent = gap.length - gap.lastIndexOf("\n") - 1;
      const isLabel = LABEL.test(source.slice(token.start, token.start + 40));
      for (let top = open.at(-1); top && last && !isLabel; top = open.at(-1)) {
        if (indent > top.indent || (indent === top.indent && text === top.closer)) break;
        unclosed.push({ ...top, last });
        open.pop();
      }
      if (!isLabel) statementIndent = Math.min(statementIndent, indent);
    }

    const closer = /^\w/.test(text) && text !== "do" && !startsLine ? undefined : pairs.get(text);
    if (closer) {
      open.push({ opener: token, closer, indent: text === "{" ? Math.min(indent, statementIndent) : indent });
    } else if (closers.has(text)) {
      const top = open.at(-1);
      const isTooDeep = top && startsLine && text !== ")" && text !== "]" && indent > top.indent;
      if (top?.closer !== text || isTooDeep) stray.push(token);
      else indent = Math.min(indent, open.pop()?.indent ?? indent);
    }
    if (text === ";" || text === "{" || text === "}") statementIndent = Infinity;
    last = token;
  }
  for (const block of open.reverse()) if (last) unclosed.push({ ...block, last });
  return { unclosed, stray };
}

/** Inserts at an offset, making room on the same line by dropping idle spaces or, failing that, the last characters. */
function squeezeIn(text: string, offset: number, insertion: string): string {
  if (offset >= text.trimEnd().length) return `${text.trimEnd()}${insertion}`.padEnd(text.length, "\n");
  const lineStart = text.lastIndexOf("\n", offset - 1) + 1;
  let line = text.slice(lineStart, offset);
  if (line.length < insertion.length) return text;
  for (let needed = insertion.length; needed > 0; needed--) {
    let idle = line.length - 1;
    while (idle >= 0 && !isIdleSpace(line, idle)) idle--;
    line = idle < 0 ? line.slice(0, -1) : line.slice(0, idle) + line.slice(idle + 1);
  }
  return text.slice(0, lineStart) + line + insertion + text.slice(offset);
}

function isIdleSpace(line: string, index: number): boolean {
  return (
    (line[index] === " " || line[index] === "\t") && !/^\w\w$/.test(`${line[index - 1] ?? ""}${line[index + 1] ?? ""}`)
  );
}
