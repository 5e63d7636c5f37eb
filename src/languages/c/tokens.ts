const COMMENT = String.raw`\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))`;
const LITERAL = String.raw`"""[^]*?"""|@\$?"(?:[^"]|"")*"|R"(\w*)\([^]*?(?:\)\1"|$(?![^]))|"(?:\\[^]|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?`;
const WORD = String.raw`\d[\w']*|[\w$]+`;

const TOKEN = new RegExp(String.raw`${COMMENT}|${LITERAL}|${WORD}|\+\+|--|&&|[^\s\\]`, "g");
const DIRECTIVE = String.raw`#(?:\\\r?\n|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|.)*`;
/** As `TOKEN`, but a preprocessor directive is one piece. */
export const PIECE = new RegExp(String.raw`${COMMENT}|${LITERAL}|${WORD}|${DIRECTIVE}|::|\S`, "g");

/** Brackets, and the pieces in which they would not count. */
export const BRACKET = new RegExp(String.raw`${COMMENT}|${LITERAL}|\d[\w']*|${DIRECTIVE}|[(){}]`, "g");

const COMMENT_OR_LITERAL = new RegExp(String.raw`${COMMENT}|${LITERAL}|\d[\w']*`, "g");

export function isComment(token: string): boolean {
  return token.startsWith("//") || token.startsWith("/*");
}

export function findComments(code: string): { start: number; end: number }[] {
  return [...code.matchAll(COMMENT_OR_LITERAL)]
    .filter(([token]) => isComment(token))
    .map(({ 0: token, index }) => ({ start: index, end: index + token.length }));
}

/** The tokens of C, C++ or C# code, without comments and trailing commas. */
export function significantTokens(code: string): string[] {
  const tokens: string[] = [];
  for (const token of code.match(TOKEN) ?? []) {
    if (isComment(token)) continue;
    if (token[0] === '"' && tokens.at(-1) === "+" && tokens.at(-2)?.[0] === '"') tokens.pop();
    const previous = tokens.at(-1);
    if (token === "}" && previous === ",") tokens.pop();
    // Formatters split a long string into adjacent ones.
    if (token[0] === '"' && previous?.[0] === '"') tokens[tokens.length - 1] = previous.slice(0, -1) + token.slice(1);
    else tokens.push(token);
  }
  return tokens;
}
