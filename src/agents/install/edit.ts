/**
 * Adds entries to a settings file and takes them out again, and leaves every other byte as it is. The parser gives the
 * offsets; its own `modify` would reformat the neighbouring lines.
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
import { isRecord } from "../../support/collections.ts";
import { parseToml } from "../../support/toml.ts";

/** A property, or with `isItem` an item of the list at `path`. */
export interface Entry {
  readonly path: readonly string[];
  readonly value: unknown;
  readonly isItem?: true;
  /** Other entries may need it, so it goes only with the whole file. */
  readonly isShared?: true;
}

export function addToJson(text: string, entries: readonly Entry[]): string {
  return entries.reduce(addEntry, text);
}

/** Empty if the file holds nothing but what {@link addToJson} writes to a new one. */
export function removeFromJson(text: string, entries: readonly Entry[]): string {
  if (text === "" || text === addToJson("", entries)) return "";
  return entries.filter(({ isShared }) => !isShared).reduceRight(removeEntry, text);
}

function addEntry(text: string, entry: Entry): string {
  if (text === "") return `${JSON.stringify(nest(entry, 0), null, 2)}\n`;
  const root = parse(text);
  if (findEntry(root, entry)) return text;
  const depth =
    [...entry.path.keys(), entry.path.length].findLast((n) => findNodeAtLocation(root, entry.path.slice(0, n))) ?? 0;
  const parent = findNodeAtLocation(root, entry.path.slice(0, depth)) as Node;
  const key = entry.path[depth];
  if (parent.type !== (key === undefined ? "array" : "object"))
    throw new Error(`${entry.path.slice(0, depth).join(".") || "its content"} has an unexpected type`);

  const last = parent.children?.at(-1);
  const space = last ? spaceBefore(text, last.offset) : "";
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2;
  const json = JSON.stringify(key === undefined ? entry.value : nest(entry, depth + 1), null, step);
  const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", (last ?? parent).offset) + 1))?.[0];
  const lineBreak = `${text.includes("\r\n") ? "\r\n" : "\n"}${indent}`;
  const member = (key === undefined ? "" : `${JSON.stringify(key)}: `) + json.replaceAll("\n", lineBreak);
  const offset = last ? last.offset + last.length : parent.offset + 1;
  return applyEdits(text, [{ offset, length: 0, content: last ? `,${space}${member}` : member }]);
}

function removeEntry(text: string, entry: Entry): string {
  let node = findEntry(parse(text), entry);
  if (!node || !(entry.isItem || Bun.deepEquals(getNodeValue(node), entry.value))) return text;
  // A container that was made for the entry goes with it. One that was there and empty has it right after its bracket.
  while (node.parent?.parent && (node.parent.type === "property" || wasMadeFor(node, text))) node = node.parent;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const start = node.offset - spaceBefore(text, node.offset).length;
  const end = node.offset + node.length;
  const scanner = createScanner(text, true);
  scanner.setPosition(previous ? previous.offset + previous.length : end);
  scanner.scan();
  const comma = scanner.getTokenOffset();
  const cuts = [{ offset: start, length: end - start }, ...(text[comma] === "," ? [{ offset: comma, length: 1 }] : [])];
  return applyEdits(
    text,
    cuts.map((cut) => ({ ...cut, content: "" })),
  );
}

function wasMadeFor(node: Node, text: string): boolean {
  const { offset, length, children } = node.parent as Node;
  const around = text.slice(offset + 1, node.offset) + text.slice(node.offset + node.length, offset + length - 1);
  return children?.length === 1 && node.offset > offset + 1 && around.trim() === "";
}

function findEntry(root: Node, { path, value, isItem }: Entry): Node | undefined {
  const node = findNodeAtLocation(root, [...path]);
  return isItem ? node?.children?.find((item) => Bun.deepEquals(getNodeValue(item), value)) : node;
}

/** The entry's value, inside the containers that its path names from `depth` on. */
function nest({ path, value, isItem }: Entry, depth: number): unknown {
  return path.slice(depth).reduceRight((inner, key) => ({ [key]: inner }), isItem ? [value] : value);
}

function spaceBefore(text: string, offset: number): string {
  return text.slice(text.slice(0, offset).trimEnd().length, offset);
}

function parse(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  if (!root || errors[0])
    throw new Error(`line ${text.slice(0, errors[0]?.offset).split("\n").length} is not valid JSON`);
  return root;
}

const TOML_SERVER = '\n[mcp_servers.ultragit]\ncommand = "ultragit"\nargs = ["mcp", "--lean"]\n';

export function addServerToToml(text: string): string {
  const table = parseToml(text);
  if ("mcp_servers" in table && isRecord(table.mcp_servers) && table.mcp_servers.ultragit) return text;
  // This throws if the servers are an inline table, which cannot be extended.
  parseToml(text + TOML_SERVER);
  return text + TOML_SERVER;
}

/** A table to which the user has added keys is theirs, and stays. */
export function removeServerFromToml(text: string): string {
  const [before = "", after] = text.split(TOML_SERVER);
  if (after === undefined || !/^(\s|#.*)*(\[|$)/.test(after)) return text;
  return before + after;
}
