/** A paragraph at the top level of a file starts, unindented, after a blank line. */
const PARAGRAPH_START = /\n[ \t]*\n(?=[^\s})\]])/g;
/** Lines that can affect how other paragraphs parse, in any language. */
const NON_LOCAL = /^[ \t]*#[ \t]*(?:if|el|endif)|^(?:namespace|package|module|end)\b/m;

/** Joining the pieces gives the text back. */
export function splitParagraphs(text: string): string[] {
  const starts = [0, ...text.matchAll(PARAGRAPH_START).map((match) => match.index + match[0].length)];
  return starts.map((start, index) => text.slice(start, starts[index + 1]));
}

/**
 * Blanks the top-level paragraphs that another version of the file has too, so that a parse costs only as much as the
 * difference. Line numbers stay as they were. Paragraphs that `needed` picks stay.
 */
export function withoutShared(text: string, other: string, needed: (paragraph: string) => boolean): string {
  const shared = new Set(splitParagraphs(other));
  const paragraphs = splitParagraphs(text).map((paragraph, index) => {
    const canGo = index > 0 && shared.has(paragraph) && isComplete(paragraph) && !needed(paragraph);
    return canGo ? blanked(paragraph) : paragraph;
  });
  return paragraphs.join("");
}

export function blanked(paragraph: string): string {
  return "\n".repeat(countOf("\n", paragraph));
}

/** Whether it closes every block, comment and long string that it opens. */
export function isComplete(paragraph: string): boolean {
  const count = (part: string): number => countOf(part, paragraph);
  const isClosed = count("{") === count("}") && count("/*") === count("*/");
  return isClosed && ['"""', "'''", "`"].every((quote) => count(quote) % 2 === 0) && !NON_LOCAL.test(paragraph);
}

function countOf(part: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) count++;
  return count;
}
