import { blankOut, type OffsetRange } from "../../syntax/lines.ts";
import type { SyntaxNode } from "../language.ts";
import { BRACKETS, isBalanced, liveTokens, type Token } from "./conditionals.ts";

// The grammars have no preprocessor, so this file blanks out the macros that they cannot parse.

const MACRO = /^(?:[A-Z][A-Z\d_]{2,}|_[A-Z][A-Z\d_]+|__\w+)$/;
const QUALIFIER =
  /^(?:const|volatile|restrict|static|extern|inline|register|typedef|struct|union|enum|class|typename|virtual|explicit|friend|mutable|constexpr|thread_local|final)$/;
const PRIMITIVE = /^(?:void|char|short|int|long|float|double|signed|unsigned|bool|auto)$/;

/** The same text, offset for offset, without conditionals and without the macros that decorate declarations. */
export function hideMacros(text: string): string {
  const hidden: OffsetRange[] = [];
  for (const head of declarationHeads(liveTokens(text, hidden))) hideDecorations(head, hidden);
  return blankOut(text, hidden);
}

/** Each declaration outside a function, up to its body, value or semicolon. */
function* declarationHeads(tokens: readonly Token[]): Generator<Token[]> {
  let head: Token[] = [];
  let bodyDepth = 0;
  for (const token of tokens) {
    const { text } = token;
    if (bodyDepth > 0) {
      if (text === "{") bodyDepth++;
      else if (text === "}") bodyDepth--;
    } else if (text === ";" || text === "{" || text === "}") {
      if (text === "{" && !holdsDeclarations(head)) bodyDepth = 1;
      yield [...head, token];
      head = [];
    } else if (text === ":" && /^(?:public|protected|private)$/.test(head.at(-1)?.text ?? "")) {
      yield [...head.slice(0, -1), { ...token, text: "}" }];
      head = [];
    } else {
      head.push(token);
    }
  }
  yield [...head, { text: "}", start: 0, end: 0 }];
}

function holdsDeclarations(head: readonly Token[]): boolean {
  const isCode = head.some(({ text }, index) => text === "(" && !MACRO.test(head[index - 1]?.text ?? ""));
  return (
    !isCode && head.at(-1)?.text !== "=" && head.some(({ text }) => /^(?:namespace|class|struct|union|"C")$/.test(text))
  );
}

/** A declaration has a type and a name. Any further word that looks like a macro is a decoration. */
function hideDecorations(head: readonly Token[], hidden: OffsetRange[]): void {
  let words: Token[] = [];
  let depth = 0;
  let afterParameters = false;
  let isRecord = false;
  for (let index = 0; index < head.length; index++) {
    const token = head[index] as Token;
    const { text } = token;
    const previous = head[index - 1]?.text ?? "";
    if (text === "<" && previous !== "operator") {
      index = findCloser(head, index, "<", ">") ?? index;
    } else if (text === "operator" || (text === "=" && depth === 0)) {
      hideSurplus(words, text === "=" ? 2 : 1, hidden);
      return;
    } else if (MACRO.test(text)) {
      const close = head[index + 1]?.text === "(" ? findCloser(head, index + 1, "(", ")") : undefined;
      index = close ?? index;
      const word = { text, start: token.start, end: head[index]?.end ?? token.end };
      if (afterParameters && depth === 0) hidden.push(word);
      else if (previous !== "::") words.push(word);
    } else if (/^[a-zA-Z_]/.test(text)) {
      isRecord ||= depth === 0 && /^(?:class|struct|union|namespace)$/.test(text);
      const continues = previous === "::" || (PRIMITIVE.test(text) && PRIMITIVE.test(previous));
      if (!continues && !QUALIFIER.test(text) && !/^(?:template|namespace)$/.test(text)) words.push(token);
    } else if ("(),;:{}".includes(text)) {
      const namesRecord =
        isRecord && depth === 0 && (text === "{" || text === ":") && !MACRO.test(words.at(-1)?.text ?? "");
      hideSurplus(words, text === "}" ? 0 : namesRecord ? 1 : 2, hidden);
      if (text === ":") return;
      words = [];
      depth += BRACKETS[text] ?? 0;
      afterParameters ||= text === ")";
    }
  }
}

function hideSurplus(words: readonly Token[], needed: number, hidden: OffsetRange[]): void {
  if (words.length <= needed) return;
  const macros = words.filter(({ text }) => MACRO.test(text));
  // In `API int LIMIT` the last word is the name; in `int count UNUSED` it is not.
  const lastPlain = words.findLast(({ text }) => !MACRO.test(text));
  const endsInName = needed > 0 && (words.length - macros.length < needed || PRIMITIVE.test(lastPlain?.text ?? ""));
  const candidates = macros.filter((macro) => !endsInName || macro !== words.at(-1));
  // `HANDLE WINAPI open()`: the type is the one that looks less like a decoration.
  const likelihood = ({ text }: Token): number => Number(/_|API|CALL/.test(text));
  for (const macro of candidates.sort((a, b) => likelihood(b) - likelihood(a)).slice(0, words.length - needed))
    hidden.push(macro);
}

/** Far enough for any real list of arguments, and a bound on the work for unpaired brackets. */
const MAX_LOOKAHEAD = 500;

function findCloser(tokens: readonly Token[], from: number, opener: string, closer: string): number | undefined {
  let depth = 0;
  for (let index = from; index < Math.min(tokens.length, from + MAX_LOOKAHEAD); index++) {
    const text = tokens[index]?.text;
    if (text === opener) depth++;
    else if (text === closer && --depth === 0) return index;
  }
  return undefined;
}

/** Matches code that names a macro, or calls something that may be one. */
const MAY_EXPAND = /\b(?:[A-Z][A-Z\d_]{2,}|__\w+)\b|\b(?!(?:if|for|while|switch|return)\b)\w+ ?\(/;
const MAX_STATEMENT_LENGTH = 300;

/** If the brackets pair up, an error in a statement that may hold a macro is not reported. */
export function realErrors(errors: readonly SyntaxNode[], text: string): readonly SyntaxNode[] {
  if (!errors[0] || !isBalanced(errors[0].source)) return errors;
  return errors.filter(({ start }) => {
    const before = text.slice(Math.max(start - MAX_STATEMENT_LENGTH, 0), start);
    const [after] = text.slice(start, start + MAX_STATEMENT_LENGTH).split("\n", 1);
    return !MAY_EXPAND.test(before.slice(before.lastIndexOf(";") + 1).replace(/^.*\)\s*\{/s, "") + after);
  });
}
