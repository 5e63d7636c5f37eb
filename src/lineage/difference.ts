/** A paragraph at the top level of a file starts, unindented, after a blank line. */
const PARAGRAPH_START = /(?<=\n[ \t]*\n)(?=[^\s})\]])/;
/** Lines that bear on other paragraphs. */
const FAR_REACHING = /^[ \t]*#[ \t]*(?:if|el|endif)|^(?:namespace|package|module|end)\b/m;

/**
 * Blanks the top-level paragraphs that another version of the file has too, so that a parse costs only as much as the
 * difference. Line numbers stay as they were. Paragraphs that `needed` picks stay.
 */
export function withoutShared(text: string, other: string, needed: (paragraph: string) => boolean): string {
  const shared = new Set(other.split(PARAGRAPH_START));
  const paragraphs = text.split(PARAGRAPH_START).map((paragraph, index) => {
    const canGo = index > 0 && shared.has(paragraph) && standsAlone(paragraph) && !needed(paragraph);
    return canGo ? "\n".repeat(countOf("\n", paragraph)) : paragraph;
  });
  return paragraphs.join("");
}

function standsAlone(paragraph: string): boolean {
  const isBalanced = countOf("{", paragraph) === countOf("}", paragraph);
  return isBalanced && countOf("/*", paragraph) === countOf("*/", paragraph) && !FAR_REACHING.test(paragraph);
}

function countOf(part: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) count++;
  return count;
}
