/**
 * Splits code into statements and tokens. A **statement** is also a declaration, a clause such as `catch`, a comment on
 * lines of its own, or an entry of a list that starts a line. Without a grammar, each line is one.
 */

import type { Node } from "web-tree-sitter";
import type { Grammar } from "./grammar.ts";
import { countWhile, lineIndex, type OffsetRange } from "./lines.ts";
import type { LineRange } from "./unit.ts";

/** A word or an operator. Brackets, separators and quotes are layout, and are tokens only within a string. */
export interface Token {
  readonly text: string;
  readonly offset: number;
  readonly line: number;
  /** `type` is an annotation or a modifier, which does not change what the code does. */
  readonly role: "code" | "string" | "type" | "comment";
}

export interface Statement extends OffsetRange {
  /** The grammar's name for it, or `line`. */
  readonly type: string;
  readonly lines: LineRange;
  readonly parent: Statement | undefined;
  readonly children: Statement[];
  /** The outermost function that holds it or that it is. */
  readonly owner: OffsetRange | undefined;
}

export interface ParsedCode {
  readonly text: string;
  /** In source order, a statement before those within it. */
  readonly statements: readonly Statement[];
  readonly tokens: readonly Token[];
}

interface Stretch extends OffsetRange {
  readonly role: Token["role"] | "skipped";
}

interface Frame {
  readonly type: string;
  readonly statement: Statement | undefined;
  readonly owner: OffsetRange | undefined;
}

/** Node types are named much alike in all grammars. */
const BLOCK =
  /(?:^|_)(?:block|body|statements|(?:statement|declaration|variant|enumerator|spec)_list)$|^(?:compound_statement|body_statement|then|do|do_group|preproc_(?:if|ifdef|else|elif)|ERROR)$/;
const STATEMENT =
  /_statement$|^(?:catch|finally|else|elif|else_if|except|case)_(?:clause|block)$|^(?:elsif|rescue|ensure|when|if_expression|match_arm|switch_(?:case|default|section|rule|block_statement_group)|(?:expression|type|default|communication)_case)$/;
const LIST =
  /^(?:object|object_type|array|list|set|dictionary|hash|literal_value|(?:array|field)_initializer(?:_list)?|initializer_list|array_(?:creation_)?expression|named_imports|export_clause)$/;
const TYPE =
  /^(?:type|type_(?:annotation|arguments|parameters|predicate_annotation)|\w*modifiers?|marker_annotation|lifetime|type_qualifier|storage_class_specifier)$/;
/** Where a type is the point of the code. */
const DECLARES_TYPE = /^(?:property_signature|method_signature|type_alias\w*|index_signature)$/;
const STRING = /^(?:(?:\w+_)?string(?:_literal)?|char(?:acter)?_literal|rune_literal|regex|heredoc_body)$/;
const COMMENT = /^(?:\w+_)?comment$/;

const CODE_TOKEN = /[\p{L}\p{N}_$]+|->|=>|::|[<>=!]=+|&&|\|\||\+\+|--|[-+*/%<>=!&|^?~@#]/gu;
const WORD_TOKEN = /[\p{L}\p{N}_$]+/gu;
const STRING_TOKEN = /[\p{L}\p{N}_]+|[^\s'"`\\]|(?<=['"`]) +| +(?=['"`])/gu;
const TEXT_TOKEN = /[\p{L}\p{N}_$]+|[^\s'"`,;]/gu;
const PATTERNS = { code: CODE_TOKEN, type: WORD_TOKEN, comment: WORD_TOKEN, string: STRING_TOKEN };

/** Functions and top-level statements that touch none of the `wanted` lines are left out, which saves most of the time. */
export async function parseStatements(
  grammar: Grammar | undefined,
  text: string,
  wanted: readonly LineRange[],
): Promise<ParsedCode> {
  const isWanted = (lines: LineRange): boolean =>
    wanted.some(({ start, end }) => start <= lines.end && lines.start <= end);
  if (!grammar) return splitLines(text, isWanted);
  const { withTree } = await import("./parser.ts");
  return withTree(grammar, text, (root) => readTree(grammar, root, text, isWanted));
}

export function tokensIn({ tokens }: ParsedCode, { start, end }: OffsetRange): Token[] {
  return tokens.slice(
    countWhile(tokens, ({ offset }) => offset < start),
    countWhile(tokens, ({ offset }) => offset < end),
  );
}

export function isComment({ type }: Statement): boolean {
  return COMMENT.test(type);
}

/** The largest statement that starts on a line, or else the smallest that holds it. */
export function findStatementAt({ statements }: ParsedCode, line: number): Statement | undefined {
  const around = statements.filter(({ lines }) => lines.start <= line && line <= lines.end);
  return around.find(({ lines }) => lines.start === line) ?? around.at(-1);
}

function readTree(grammar: Grammar, root: Node, text: string, isWanted: (lines: LineRange) => boolean): ParsedCode {
  const lineOf = lineIndex(text);
  const startsLine = (offset: number): boolean =>
    text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset).trim() === "";
  const statements: Statement[] = [];
  const stretches: Stretch[] = [];
  const frames: Frame[] = [{ type: "block", statement: undefined, owner: undefined }];
  const cursor = root.walk();

  /** Returns a frame if the node's children are to be read. */
  function visit(outer: Frame): Frame | undefined {
    const { nodeType: type, startIndex: start } = cursor;
    let end = cursor.endIndex;
    while (end > start && /\s/.test(text[end - 1] ?? "")) end--;
    const lines = { start: lineOf(start), end: lineOf(end - 1) };
    const isFunction = grammar.functions.includes(type);
    const isProse =
      COMMENT.test(type) ||
      (type === "string" &&
        outer.type === "expression_statement" &&
        /^\w?("""|''')/.test(text.slice(start, start + 4)));
    if (!outer.owner && (isFunction || isProse || frames.length === 1) && !isWanted(lines)) {
      stretches.push({ start, end, role: "skipped" });
      return undefined;
    }
    const owner = outer.owner ?? (isFunction ? { start, end } : undefined);
    const isStatement = COMMENT.test(type)
      ? startsLine(start)
      : (!BLOCK.test(type) || type.startsWith("preproc") || STATEMENT.test(type) !== type.endsWith("_statement")) &&
        (BLOCK.test(outer.type) || STATEMENT.test(type) || (LIST.test(outer.type) && startsLine(start)));
    let { statement } = outer;
    if (isStatement && end > start) {
      statement = { type, start, end, lines, parent: statement, children: [], owner };
      statement.parent?.children.push(statement);
      statements.push(statement);
    }
    const isType =
      (TYPE.test(type) && !DECLARES_TYPE.test(statement?.type ?? "")) ||
      (/^(?:as|satisfies)_expression$/.test(outer.type) && /type/.test(type));
    const role = isProse ? "comment" : isType ? "type" : STRING.test(type) ? "string" : undefined;
    if (role) stretches.push({ start, end, role });
    return role ? undefined : { type, statement, owner };
  }

  try {
    for (let more = cursor.gotoFirstChild(); more; ) {
      const frame = cursor.nodeIsNamed ? visit(frames.at(-1) as Frame) : undefined;
      if (frame && cursor.gotoFirstChild()) frames.push(frame);
      else
        while (more && !cursor.gotoNextSibling())
          more = frames.pop() !== undefined && frames.length > 0 && cursor.gotoParent();
    }
  } finally {
    cursor.delete();
  }

  const tokens: Token[] = [];
  const read = ({ start, end, role }: Stretch): void => {
    if (role === "skipped") return;
    for (const { 0: word, index } of text.slice(start, end).matchAll(PATTERNS[role])) {
      const offset = start + index;
      const isModifier = role === "code" && /^(?:const|let|var|final|export|mut|as|->)$/.test(word);
      if (word !== "::") tokens.push({ text: word, offset, line: lineOf(offset), role: isModifier ? "type" : role });
    }
  };
  let at = 0;
  for (const stretch of [...stretches, { start: text.length, end: text.length, role: "skipped" } as const]) {
    read({ start: at, end: stretch.start, role: "code" });
    read(stretch);
    at = stretch.end;
  }
  return { text, statements, tokens };
}

function splitLines(text: string, isWanted: (lines: LineRange) => boolean): ParsedCode {
  const statements: Statement[] = [];
  const tokens: Token[] = [];
  let offset = 0;
  for (const [index, content] of text.split("\n").entries()) {
    const line = index + 1;
    const lines = { start: line, end: line };
    if (content.trim() !== "" && isWanted(lines)) {
      const [start, end] = [offset + content.search(/\S/), offset + content.trimEnd().length];
      statements.push({ type: "line", start, end, lines, parent: undefined, children: [], owner: undefined });
      for (const word of content.matchAll(TEXT_TOKEN)) {
        tokens.push({ text: word[0], offset: offset + word.index, line, role: "code" });
      }
    }
    offset += content.length + 1;
  }
  return { text, statements, tokens };
}
