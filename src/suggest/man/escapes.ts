/** Named characters and predefined strings. Any other is a symbol that no search needs. */
const NAMED = new Map(
  Object.entries({
    "-": "hy en mi",
    " - ": "em",
    "'": "aq cq oq aa fm",
    '"': "dq lq rq Lq Rq q",
    "`": "ga",
    "\\": "rs",
    "^": "ha a^",
    "~": "ti a~",
    "|": "ba bv or Ba",
    "<": "la Lt",
    ">": "ra Gt",
    "<=": "<= Le",
    ">=": ">= Ge",
    "*": "** bu",
    "+": "pl",
    "=": "eq",
    "/": "sl",
    _: "ul ru",
  }).flatMap(([text, names]) => names.split(" ").map((name) => [name, text] as const)),
);

const NAME = String.raw`\(..|\[[^\]]{0,60}\]|.`;
const ESCAPE = new RegExp(
  String.raw`\\(?:[fFmMkgV*](?:${NAME})|n[+-]?(?:${NAME})|s[+-]?(?:\(\d\d|\[\d*\]|\d)|[hvwlLDNoXZbxRSHA]'[^']{0,200}'|${NAME}|$)`,
  "g",
);

/** The plain text of a roff line. `strings` holds the page's own definitions, already plain. */
export function plainText(line: string, strings: ReadonlyMap<string, string>): string {
  if (!line.includes("\\")) return line;
  return line.replace(ESCAPE, (sequence) => {
    const kind = sequence[1] ?? "";
    if (kind === "f") return "";
    if (kind === "*") return strings.get(nameIn(sequence.slice(2))) ?? NAMED.get(nameIn(sequence.slice(2))) ?? "";
    if (kind === "(" || kind === "[") return character(nameIn(sequence.slice(1)));
    if (sequence.length !== 2) return "";
    if (kind === "e" || kind === "E") return "\\";
    if (" ~0t".includes(kind)) return " ";
    return "&|^%:/,)c{}zdurpa!".includes(kind) ? "" : kind;
  });
}

function nameIn(reference: string): string {
  if (reference.startsWith("(")) return reference.slice(1);
  return reference.startsWith("[") ? reference.slice(1, -1) : reference;
}

function character(name: string): string {
  return /^u[0-9A-F]{4}$/.test(name)
    ? String.fromCharCode(Number.parseInt(name.slice(1), 16))
    : (NAMED.get(name) ?? "");
}

/** A macro's arguments: words, or double-quoted strings. Their escapes are left in. */
export function splitArguments(line: string): string[] {
  return [...line.matchAll(/"((?:[^"]|"")*)"?|(?:\\.?|[^\s\\])+/g)].map(
    ([word, quoted]) => quoted?.replaceAll('""', '"') ?? word,
  );
}
