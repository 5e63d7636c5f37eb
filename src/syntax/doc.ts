import type { Qualified } from "./collect.ts";
import type { Grammar } from "./grammar.ts";
import { countWhile } from "./lines.ts";
import type { SyntaxNode } from "./tree.ts";

const MAX_SENTENCE_LENGTH = 300;
/** Comments about the whole file, in any language. */
const DIRECTIVE = /^(?:#!|\/[/*]!|\W*(?:-\*- |SPDX-|Copyright\b))/;

export interface Doc {
  readonly sentence: string;
  readonly start: number;
  readonly end: number;
}

/** A unit's docstring, or else the comments that stand directly above it or above its last decorator. */
export function findDoc(unit: Qualified, comments: readonly SyntaxNode[], grammar: Grammar): Doc | undefined {
  if (!unit.docstring) return commentAbove(unit.first, comments, grammar) ?? commentAbove(unit.node, comments, grammar);
  const { text, start, end } = unit.docstring;
  return { sentence: firstSentence(grammar.comments?.unwrap?.(text) ?? text), start, end };
}

function commentAbove(node: SyntaxNode, comments: readonly SyntaxNode[], grammar: Grammar): Doc | undefined {
  const { directive, unwrap = (text: string) => text } = grammar.comments ?? {};
  const run: SyntaxNode[] = [];
  let below = node;
  for (let index = countWhile(comments, (comment) => comment.end <= node.start) - 1; ; index--) {
    const comment = comments[index];
    if (!comment || !isAbove(comment, below)) break;
    below = comment;
    if (DIRECTIVE.test(comment.text) || directive?.test(comment.text)) continue;
    const isBlock = comment.text.startsWith("/*");
    // A plain comment may come between a doc comment and its unit.
    if (comment.text.startsWith("/**")) run.length = 0;
    if (!isBlock || run.length === 0) run.push(comment);
    if (isBlock) break;
  }
  const [first, last] = [run.at(-1), run[0]];
  if (!first || !last) return undefined;
  const text = run
    .reverse()
    .map((comment) => withoutMarkers(unwrap(comment.text.trimEnd())))
    .join("\n");
  return { sentence: firstSentence(text), start: first.start, end: last.start + last.text.trimEnd().length };
}

/** With no blank line between, and not trailing other code. */
function isAbove(comment: SyntaxNode, below: SyntaxNode): boolean {
  const { source } = comment;
  let end = below.start;
  let breaks = 0;
  while (end > comment.start && /\s/.test(source[end - 1] ?? "")) if (source[--end] === "\n") breaks++;
  if (end > comment.end || breaks > 1) return false;
  let start = comment.start;
  while (source[start - 1] === " " || source[start - 1] === "\t") start--;
  return start === 0 || source[start - 1] === "\n" || source[start - 1] === "\uFEFF";
}

function withoutMarkers(comment: string): string {
  if (comment.startsWith("/*"))
    return comment
      .slice(2, -2)
      .replace(/^[ \t]*\*+/gm, "")
      .replace(/(?<!\*)\*+$/, "");
  return comment.replace(/^(?:\/\/+|#+:?)/, "");
}

function firstSentence(text: string): string {
  const paragraph: string[] = [];
  const prose = text
    .replace(/<\/summary>|<p>/g, "\n\n")
    .replace(/<summary>|[@\\](?:brief|description|desc|summary)\b/g, "");
  for (const line of prose.split("\n").map((raw) => raw.trim())) {
    const isProse =
      /[\p{L}\d]/u.test(line) &&
      !/^(?:@\w|:\w+.*:|```|<(?:param|typeparam|returns|inheritdoc|exception|remarks)\b)/.test(line);
    if (isProse) paragraph.push(line);
    else if (paragraph.length > 0 || /^[@<`]/.test(line)) break;
  }
  const joined = paragraph
    .join(" ")
    .slice(0, 4 * MAX_SENTENCE_LENGTH)
    .replace(
      /\{@(?:code|link|linkplain|literal)\s+([^}]*)\}|<(?:see|paramref|typeparamref) \w+="([^"]*)"\s*\/>|<\/?(?:c|code|b|i|em)>/g,
      "$1$2",
    )
    .replace(/\s+/g, " ");
  const sentence = /^.*?(?:(?<!\b(?:e\.g|i\.e|vs|cf|etc)|\.)[.!?](?= |$)|。)/.exec(joined)?.[0] ?? joined;
  return sentence.length > MAX_SENTENCE_LENGTH
    ? `${sentence.slice(0, MAX_SENTENCE_LENGTH - 1).toWellFormed()}…`
    : sentence;
}
