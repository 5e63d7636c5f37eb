/** Reads the headings and the opening of a document. It does no I/O. */

export const MARKDOWN = /\.(?:md|mdx|markdown)$/i;
export const README = /^readme(?:\.(?:md|mdx|markdown|rst|txt))?$/i;

/** A heading, list, table, code, HTML or reStructuredText directive. */
const NO_PROSE = /^\s*(?:[#|<`~]|[-*+] |\.\. |\[[^\]]*\]: |> \[!)|^ {4}|^[-=~]{3,}\s*$/m;
const IMAGE = /\[?!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])(?:\](?:\([^)]*\)|\[[^\]]*\]))?/g;
const LINK = /\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])/g;
/** The title, and the badges, logos and links below it, come before the opening. */
const OPENING_WITHIN = 12;
/** Outside links. With fewer, a paragraph is a row of links. */
const MIN_WORDS = 3;

export function findHeadings(text: string): { line: number; title: string; isTitle: boolean }[] {
  let isInCode = false;
  return text.split("\n").flatMap((line, index, lines) => {
    if (/^\s*(?:```|~~~)/.test(line)) isInCode = !isInCode;
    const underlined = /^={3,}\s*$/.test(lines[index + 1] ?? "") ? line.trim() : undefined;
    const title = isInCode ? undefined : (/^#{1,6} +(.+?)[ #]*$/.exec(line)?.[1] ?? underlined);
    return title ? [{ line: index + 1, title: title.replace(/\s*<[^>]*>/g, ""), isTitle: !line.startsWith("##") }] : [];
  });
}

/** The first paragraph of prose above the first section, without images and the addresses of links. */
export function findOpening(text: string): string | undefined {
  const body = text.replace(/<!--.*?-->|^```.*?^```|^---\n.*?\n---\n/gms, "\n");
  const [introduction = ""] = body.replace(/^(?:# .*|.*\n={3,})\r?$/m, "").split(/^#+ /m);
  return introduction
    .split(/\n\s*\n/, OPENING_WITHIN)
    .map((paragraph) => paragraph.replace(IMAGE, "").replace(/^> (?!\[!)/gm, ""))
    .filter((paragraph) => (paragraph.replace(LINK, "").match(/\p{L}+/gu)?.length ?? 0) >= MIN_WORDS)
    .find((paragraph) => !NO_PROSE.test(paragraph.replace(/^`(?!`)/gm, "")))
    ?.replace(LINK, "$1")
    .replace(/\*\*/g, "");
}
