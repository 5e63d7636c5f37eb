/**
 * Splits code into statements and tokens. A **statement** is also a declaration, a clause such as `catch`, a comment on
 * lines of its own, or an entry of a list that starts a line. Without a grammar, each line is one.
 */

import { memoize } from "../support/lazy.ts";
import type { Grammar } from "./grammar.ts";
import { countWhile, lineIndex, type OffsetRange } from "./lines.ts";
import { keepParagraphs, mapOffsets } from "./reduce.ts";
import { readTokens, type Stretch, type Token } from "./tokens.ts";
import { copyTree, type SyntaxNode } from "./tree.ts";
import type { LineRange } from "./unit.ts";

export interface Statement extends OffsetRange {
  /** An `entry` of a list is a statement only because of where the lines break. */
  readonly kind: "code" | "entry" | "comment" | "line";
  readonly lines: LineRange;
  readonly parent: Statement | undefined;
  readonly children: Statement[];
  /** The outermost function that holds it. */
  readonly owner: Owner | undefined;
  /** The name of the function that it declares, if no other function holds it. */
  declares?: string;
}

export interface Owner extends OffsetRange {
  readonly name: string;
}

export interface ParsedCode {
  readonly text: string;
  /** In source order, a statement before those within it. */
  readonly statements: readonly Statement[];
  readonly tokens: readonly Token[];
}

interface Frame {
  readonly kind: ReturnType<typeof describeType>;
  readonly statement: Statement | undefined;
  readonly owner: Owner | undefined;
}

type LineFilter = (lines: LineRange) => boolean;

// Node types are named much alike in all grammars.
const BLOCK =
  /^(?:(?!catch|finally)\w+_)?(?:block|body|statements|(?:statement|declaration|variant|enumerator|spec)_list)$|^(?:compound_statement|body_statement|then|do|do_group|ERROR)$/;
const CONDITIONAL_SECTION = /^preproc_(?:if|ifdef|else|elif)$/;
const STATEMENT =
  /_statement$|^(?:catch|finally|else|elif|else_if|except|case)_(?:clause|block)$|^(?:elsif|rescue|ensure|when|if_expression|match_arm|(?:lexical|local_variable|short_var)_declaration|(?:const|var)_spec|switch_(?:case|default|section|rule|block_statement_group)|(?:expression|type|default|communication)_case)$/;
const LIST =
  /^(?:object|object_type|array|list|set|tuple|dictionary|hash|literal_value|(?:array|field)_initializer(?:_list)?|initializer_list|array_(?:creation_)?expression|named_imports|export_clause)$/;
const TYPE =
  /^(?:type|type_(?:annotation|arguments|parameters|predicate_annotation|qualifier)|\w*modifiers?|lifetime|storage_class_specifier)$/;
/** Where a type is the point of the code. */
const DECLARES_TYPE = /^(?:property_signature|method_signature|type_alias\w*|index_signature)$/;
const STRING = /^(?:(?:\w+_)?string(?:_literal)?|char(?:acter)?_literal|rune_literal|regex|heredoc_body)$/;
const COMMENT = /^(?:\w+_)?comment$/;
const OPERATION = /^(?:binary|unary|boolean|not|comparison)(?:_expression|_operator)?$/;
/** Loosest first. An operator that is not listed binds between the comparisons and `+`. */
const PRECEDENCE = ["|| or ??", "&& and", "|", "^", "&", "== != === !==", "< > <= >=", "", "+ -", "* / %"];

const describeType = memoize((type: string) => ({
  type,
  isBlock: BLOCK.test(type),
  isSection: CONDITIONAL_SECTION.test(type),
  isStatement: STATEMENT.test(type),
  isList: LIST.test(type),
  isType: TYPE.test(type),
  isCast: /^(?:as|satisfies)_expression$/.test(type),
  declaresType: DECLARES_TYPE.test(type),
  isString: STRING.test(type),
  isComment: COMMENT.test(type),
}));

/** Functions and top-level statements that touch none of the `wanted` lines are left out, which saves most of the time. */
export async function parseStatements(
  grammar: Grammar | undefined,
  text: string,
  wanted: readonly LineRange[],
): Promise<ParsedCode> {
  const isWanted: LineFilter = (lines) => wanted.some(({ start, end }) => start <= lines.end && lines.start <= end);
  if (!grammar) return splitLines(text, isWanted);
  const { withTree } = await import("./parser.ts");
  const kept = keepParagraphs(text, isWanted);
  const reduced = kept.map(({ start, end }) => text.slice(start, end)).join("");
  // Neighbouring versions of a file are often the same once they are cut down.
  const nodes = await withTree(grammar, reduced, (root, parsed) => copyTree(root, parsed.text).nodes, { keeps: true });
  return readTree(grammar, nodes, { text, kept }, isWanted);
}

export function tokensIn({ tokens }: ParsedCode, { start, end }: OffsetRange): Token[] {
  return tokens.slice(
    countWhile(tokens, ({ offset }) => offset < start),
    countWhile(tokens, ({ offset }) => offset < end),
  );
}

/** The largest statement that starts on a line, or else the smallest that holds it. */
export function findStatementAt({ statements }: ParsedCode, line: number): Statement | undefined {
  const around = statements.filter(({ lines }) => lines.start <= line && line <= lines.end);
  return around.find(({ lines }) => lines.start === line) ?? around.at(-1);
}

function readTree(
  grammar: Grammar,
  nodes: readonly SyntaxNode[],
  { text, kept }: { readonly text: string; readonly kept: readonly OffsetRange[] },
  isWanted: LineFilter,
): ParsedCode {
  const lineOf = lineIndex(text);
  const startsLine = (offset: number): boolean => !/\S/.test(text.slice(text.lastIndexOf("\n", offset) + 1, offset));
  const linesOf = (start: number, end: number): LineRange => ({ start: lineOf(start), end: lineOf(end - 1) });
  const toOffset = mapOffsets(kept);
  const statements: Statement[] = [];
  const stretches: Stretch[] = [];
  const top: Frame = { kind: describeType("block"), statement: undefined, owner: undefined };

  function classify(own: Frame["kind"], start: number, outer: Frame["kind"]): Statement["kind"] | undefined {
    if (own.isComment) return startsLine(start) ? "comment" : undefined;
    if (own.isBlock) return undefined;
    if (outer.isBlock || own.isStatement) return "code";
    if (outer.isSection) return startsLine(start) ? "code" : undefined;
    return outer.isList && startsLine(start) ? "entry" : undefined;
  }

  /** Returns a frame if the node's children are to be read. */
  function visit(node: SyntaxNode, outer: Frame): Frame | undefined {
    const { type } = node;
    const own = describeType(type);
    const start = toOffset(node.start);
    let end = toOffset(node.end - 1) + 1;
    while (end > start && text.charCodeAt(end - 1) <= 32) end--;
    const isFunction = !outer.owner && grammar.functions.includes(type);
    const isDocstring = outer.kind.isBlock && /^\w?("""|''')/.test(text.slice(start, start + 4));
    const isProse = own.isComment || isDocstring;
    if (!outer.owner && (isFunction || isProse || outer === top) && !isWanted(linesOf(start, end))) {
      stretches.push({ start, end, role: "skipped" });
      return undefined;
    }

    let { statement, owner } = outer;
    const kind = isDocstring ? "comment" : classify(own, start, outer.kind);
    if (kind && end > start && (statement?.start !== start || statement.end > end + 1)) {
      statement = { kind, start, end, lines: linesOf(start, end), parent: statement, children: [], owner };
      statement.parent?.children.push(statement);
      statements.push(statement);
    }
    if (isFunction) {
      owner = { start, end, name: nameFunction(node) };
      if (statement && owner.name !== "") statement.declares ??= owner.name;
    }

    const isAnnotation = (own.isType || (outer.kind.isCast && type.includes("type"))) && !outer.kind.declaresType;
    const role = isProse ? "comment" : isAnnotation ? "type" : own.isString ? "string" : undefined;
    if (role) stretches.push({ start, end, role });
    else if (text[start] === "(" && isMeaningfulBracket(node, outer.kind.type)) {
      stretches.push({ start, end: start + 1, role: "bracket" });
    }
    return role ? undefined : { kind: own, statement, owner };
  }

  // By the id of the node. A parent comes before its children.
  const frames: (Frame | undefined)[] = [top];
  for (const node of nodes.slice(1)) {
    const outer = node.named ? frames[node.parent?.id ?? 0] : undefined;
    frames.push(outer && visit(node, outer));
  }
  for (const [index, { end }] of kept.entries()) {
    stretches.push({ start: end, end: kept[index + 1]?.start ?? text.length, role: "skipped" });
  }
  return {
    text,
    statements,
    tokens: readTokens(
      text,
      stretches.sort((a, b) => a.start - b.start),
      lineOf,
    ),
  };
}

/** Empty for an anonymous function that is not assigned to a name. */
function nameFunction(node: SyntaxNode): string {
  let declarator = node.field("declarator");
  for (let inner = declarator; inner; inner = inner.field("declarator")) declarator = inner;
  return (node.field("name") ?? declarator ?? node.parent?.field("name"))?.text ?? "";
}

/** Whether a parenthesis makes a call or overrides precedence. A formatter adds and removes the others. */
function isMeaningfulBracket(bracket: SyntaxNode, outerType: string): boolean {
  const { type, children, parent } = bracket;
  if (type === "arguments" || type === "argument_list") return true;
  if (type !== "parenthesized_expression" || !OPERATION.test(outerType)) return false;
  const rate = (node: SyntaxNode | undefined): number => {
    if (!node || !OPERATION.test(node.type) || node.children.length < 3) return PRECEDENCE.length;
    const level = PRECEDENCE.findIndex((operators) => operators.split(" ").includes(node.children[1]?.type ?? ""));
    return level < 0 ? PRECEDENCE.indexOf("") : level;
  };
  return rate(children.find(({ named }) => named)) < rate(parent);
}

function splitLines(text: string, isWanted: LineFilter): ParsedCode {
  const statements: Statement[] = [];
  const stretches: Stretch[] = [];
  let offset = 0;
  for (const [index, content] of text.split("\n").entries()) {
    const lines = { start: index + 1, end: index + 1 };
    const [start, end] = [offset + content.search(/\S|$/), offset + content.trimEnd().length];
    const isRead = start < end && isWanted(lines);
    if (isRead) statements.push({ kind: "line", start, end, lines, parent: undefined, children: [], owner: undefined });
    stretches.push({ start: offset, end: offset + content.length, role: isRead ? "text" : "skipped" });
    offset += content.length + 1;
  }
  return { text, statements, tokens: readTokens(text, stretches, lineIndex(text)) };
}
