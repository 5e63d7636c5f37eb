/**
 * Adds entries to a JSON settings file and takes them out again, and leaves every other byte as it is. The parser gives
 * the offsets; its own `modify` would reformat the neighbouring lines. An undefined text stands for no file.
 */

import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
} from "jsonc-parser";

/** A property, or with `mark` an item of the list at `path`. */
export interface Entry {
  readonly path: readonly string[];
  readonly value: unknown;
  /** Text by which the item is known even after the user has edited it. */
  readonly mark?: string;
  /** A property that the file needs as long as it has this other one. */
  readonly neededBy?: string;
}

const COMMENTS_TO_END_OF_LINE = /^(?:[ \t]*\/\*(?:(?!\*\/).)*\*\/)*(?:[ \t]*\/\/.*)?[ \t]*(?=\r?\n)/;

export function addToJson(text: string | undefined, entries: readonly Entry[]): string {
  if (text !== undefined && parse(text)) return entries.reduce(addEntry, text);
  const compact = entries.reduce(addEntry, "{}");
  // A file with no value keeps its comments. The line break tells it from a file that was not there.
  return `${text === undefined ? "" : `${text}\n`}${JSON.stringify(JSON.parse(compact), null, 2)}\n`;
}

export function removeFromJson(text: string | undefined, entries: readonly Entry[]): string | undefined {
  const whole = addToJson(undefined, entries);
  if (text === undefined || text === whole) return undefined;
  const root = parse(text);
  if (!root) return text;
  if (text.slice(root.offset - 1) === `\n${whole}`) return text.slice(0, root.offset - 1);
  // What was added comes last, so a needed property that comes earlier is the user's.
  const last = root.children?.at(-1)?.children?.[0]?.value;
  return entries.filter(({ path, neededBy }) => !neededBy || path[0] === last).reduce(removeEntry, text);
}

/** Whether the file has any of the entries, as they were added or edited since. */
export function isInJson(text: string, entries: readonly Entry[]): boolean {
  const root = parse(text);
  return root !== undefined && entries.some((entry) => !entry.neededBy && findEntry(text, root, entry));
}

function addEntry(text: string, entry: Entry): string {
  const root = parse(text) as Node;
  if (findEntry(text, root, entry)) return text;
  const depth =
    [...entry.path.keys(), entry.path.length].findLast((n) => findNodeAtLocation(root, entry.path.slice(0, n))) ?? 0;
  const parent = findNodeAtLocation(root, entry.path.slice(0, depth)) as Node;
  const key = entry.path[depth];
  const type = key === undefined ? "array" : "object";
  if (parent.type !== type)
    throw new Error(`${entry.path.slice(0, depth).join(".") || "its content"} is not an ${type}`);

  const last = parent.children?.at(-1);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2;
  const json = JSON.stringify(key === undefined ? entry.value : nest(entry, depth + 1), null, step);
  const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", (last ?? parent).offset) + 1))?.[0];
  const lineBreak = `${text.includes("\r\n") ? "\r\n" : "\n"}${indent}`;
  const member = (key === undefined ? "" : `${JSON.stringify(key)}: `) + json.replaceAll("\n", lineBreak);
  if (!last) return applyEdits(text, [{ offset: parent.offset + 1, length: 0, content: member }]);

  // A trailing comma, and a comment at the end of the last member's line, stay where they are.
  const space = spaceBefore(text, last.offset);
  const comma = findCommaAt(text, endOf(last));
  const offset = comma === undefined ? endOf(last) : comma + 1;
  const comments = (/^\r?\n/.test(space) && COMMENTS_TO_END_OF_LINE.exec(text.slice(offset))?.[0]) || "";
  const content = comma === undefined ? `,${comments}${space}${member}` : `${comments}${space}${member},`;
  return applyEdits(text, [{ offset, length: comments.length, content }]);
}

function removeEntry(text: string, entry: Entry): string {
  const root = parse(text) as Node;
  let node = findEntry(text, root, entry);
  if (!node || !Bun.deepEquals(getNodeValue(node), entry.value)) return text;
  if (entry.neededBy && findNodeAtLocation(root, [entry.neededBy])) return text;
  // A container that was made for the entry goes with it. One that was there and empty has it right after its bracket.
  while (node.parent?.parent && (node.parent.type === "property" || wasMadeFor(node, text))) node = node.parent;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const start = node.offset - spaceBefore(text, node.offset).length;
  const comma = findCommaAt(text, endOf(node)) ?? (previous && findCommaAt(text, endOf(previous)));
  return applyEdits(text, [
    { offset: start, length: endOf(node) - start, content: "" },
    ...(comma === undefined ? [] : [{ offset: comma, length: 1, content: "" }]),
  ]);
}

function wasMadeFor(node: Node, text: string): boolean {
  const parent = node.parent as Node;
  const before = text.slice(parent.offset + 1, node.offset);
  return before !== "" && (before + text.slice(endOf(node), endOf(parent) - 1)).trim() === "";
}

function findEntry(text: string, root: Node, { path, mark }: Entry): Node | undefined {
  const node = findNodeAtLocation(root, [...path]);
  return mark ? node?.children?.find((item) => text.slice(item.offset, endOf(item)).includes(mark)) : node;
}

/** The entry's value, inside the containers that its path names from `depth` on. */
function nest({ path, value, mark }: Entry, depth: number): unknown {
  return path.slice(depth).reduceRight((inner, key) => ({ [key]: inner }), mark ? [value] : value);
}

/** The offset of the next token, if that is a comma. */
function findCommaAt(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

/** Spaces at the end of the line before belong to that line. */
function spaceBefore(text: string, offset: number): string {
  const space = text.slice(text.slice(0, offset).trimEnd().length, offset);
  return space.replace(/^[ \t]+(?=\r?\n)/, "");
}

/** Undefined for a text that holds no value. */
function parse(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text.replace(/^\uFEFF/, " "), errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw new Error(`line ${text.slice(0, errors[0].offset).split("\n").length} is not valid JSON`);
  return root;
}
