const COLUMNS = 80;
const CELL = { width: 8.4, height: 19 };
const MARGIN = 18;
const TEXT = "#e6edf3";
const COLORS: Readonly<Record<string, string>> = {
  31: "#ff7b72",
  32: "#56d364",
  33: "#e3b341",
  36: "#76d6ff",
  39: TEXT,
};

/** Draws terminal output, with the few styles that ultragit uses, as an SVG image. */
export function pictureOf(screen: string): string {
  const lines = screen.trimEnd().split("\n");
  const width = COLUMNS * CELL.width + 2 * MARGIN;
  const height = lines.length * CELL.height + 2 * MARGIN;
  const font = 'font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14"';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" ${font} xml:space="preserve">`,
    "<title>ultragit in a terminal</title>",
    '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>',
    ...lines.map((line, row) => `<text y="${MARGIN + (row + 0.75) * CELL.height}">${flattenSpans(line)}</text>`),
    "</svg>\n",
  ].join("\n");
}

function flattenSpans(line: string): string {
  let color = TEXT;
  let weight = "";
  let column = 0;
  const spans = `22m${line}`.split("\x1b[").map((part) => {
    const [code = "", text = ""] = part.split(/m(.*)/s);
    if (code in COLORS) color = COLORS[code] ?? TEXT;
    else weight = code === "1" ? ' font-weight="bold"' : code === "2" ? ' fill-opacity="0.6"' : "";
    // Placed by column, so that the layout holds in any font.
    const x = (MARGIN + (column + text.length - text.trimStart().length) * CELL.width).toFixed(1);
    column += text.length;
    return text.trim() === "" ? "" : `<tspan x="${x}" fill="${color}"${weight}>${Bun.escapeHTML(text.trim())}</tspan>`;
  });
  return spans.join("");
}
