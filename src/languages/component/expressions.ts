/** A string, a comment, a word, `=>` or any other character. A template literal is left to the caller. */
const TOKEN = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/[^\n]*|\/\*.*?\*\/|[\w$]+|=>|\S/gs;
const REGEX_LITERAL = /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\//y;
const TEMPLATE_TEXT = /(?:\\.|\$(?!\{)|[^`\\$])*/sy;
/** After these tokens a value begins, so `/` and `<` are not operators. */
const BEFORE_VALUE = /^(?:|[(,=?:&|[{;!]|=>|return)$/;

/** The offset of the `}` that ends the code, or the end of the text. `skipMarkup` returns the offset after an element. */
export function skipCode(text: string, from: number, skipMarkup?: (at: number) => number): number {
  /** For each open brace, whether it interrupts a template literal. */
  const braces: boolean[] = [];
  let previous = "";
  const endOf = (pattern: RegExp, at: number): number | undefined => {
    pattern.lastIndex = at;
    return pattern.test(text) ? pattern.lastIndex : undefined;
  };
  for (let at = from; at < text.length; ) {
    TOKEN.lastIndex = at;
    const { 0: token, index } = TOKEN.exec(text) ?? { 0: "", index: text.length };
    at = index + token.length;
    if (/^\/[/*]/.test(token)) continue;
    const startsValue = BEFORE_VALUE.test(previous);
    previous = token;
    if (token === "}" && braces.length === 0) return index;
    if (token === "{") braces.push(false);
    else if (token === "`" || (token === "}" && braces.pop())) {
      at = endOf(TEMPLATE_TEXT, at) ?? at;
      if (text[at] === "$") braces.push(true);
      at += text[at] === "$" ? 2 : 1;
    } else if (startsValue && token === "/") at = endOf(REGEX_LITERAL, index) ?? at;
    else if (startsValue && token === "<" && skipMarkup && /[A-Za-z>!]/.test(text.charAt(at))) at = skipMarkup(index);
  }
  return text.length;
}

/** The code with its strings and whatever is within brackets masked, so that a search finds only its outer level. */
export function maskNested(code: string): string {
  const closers: string[] = [];
  return code.replace(TOKEN, (token) => {
    if (token === closers.at(-1)) closers.pop();
    const kept = closers.length === 0 && !/^["']/.test(token) ? token : "_".repeat(token.length);
    if ("([{".includes(token)) closers.push(")]}".charAt("([{".indexOf(token)));
    return kept;
  });
}

/** `autoFocus` of `auto-focus`. */
export function camelCase(name: string): string {
  return name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}

export function pascalCase(name: string): string {
  return camelCase(`-${name}`);
}
