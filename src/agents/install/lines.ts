/** Appends lines to a file and takes them out again. An undefined text stands for no file. */

/** The lines follow a line break, which tells an empty file from one that was not there. */
export function appendLines(text: string | undefined, lines: readonly string[]): string {
  const block = lines.map((line) => line + findLineBreak(text)).join("");
  return text === undefined ? block : text + findLineBreak(text) + block;
}

export function removeLines(text: string | undefined, lines: readonly string[]): string | undefined {
  if (text === undefined) return undefined;
  const lineBreak = findLineBreak(text);
  const block = lines.map((line) => line + lineBreak).join("");
  if (text.startsWith(block)) return text.slice(block.length) || undefined;
  const start = text.indexOf(lineBreak + block);
  if (start < 0) return text;
  const [before, after] = [text.slice(0, start), text.slice(start + lineBreak.length + block.length)];
  const wouldJoinLines = /[^\n]$/.test(before) && /^[^\r\n]/.test(after);
  return before + (wouldJoinLines ? lineBreak : "") + after;
}

function findLineBreak(text: string | undefined): string {
  return text?.includes("\r\n") ? "\r\n" : "\n";
}
