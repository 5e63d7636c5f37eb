/** The outline for a language model. It is of use only if it is far shorter than the source, so a dense file's is cut. */

import { type Block, blocks, paragraph, verbatim } from "../../pipeline/render/document.ts";
import { counted } from "../../support/words.ts";
import type { LineRange, UnitType } from "../../syntax/unit.ts";
import { type Entry, listByFile } from "./places.ts";

interface Node {
  readonly file: string;
  readonly line: number;
  readonly name: string;
  readonly type: UnitType;
  readonly lines?: LineRange | undefined;
  readonly dependents: readonly string[];
  readonly signature?: string | undefined;
  readonly doc?: string | null | undefined;
  readonly source?: string | undefined;
}

/** The share of a file's tokens that its outline may take, of which some go to the line that says what was cut. */
const MAX_SHARE = 0.18;
const LAST_LINE_TOKENS = 22;
/** A file this short can as well be read, so its outline is whole. */
const SHORT_FILE_LINES = 100;
const SHORT_LOCAL_LINES = 10;

export function outlineText(
  { nodes }: { readonly nodes: readonly Node[] },
  { level }: { readonly level: string },
): Block[] {
  if (nodes.length === 0) return [paragraph("No units.")];
  const entries: Entry[] = [];
  const owners = findOwners(nodes);
  const bodies = new Map<Node | undefined, Block[]>();
  let shown = { file: "", end: 0 };
  for (const node of nodes) {
    const { file, lines, doc, source } = node;
    const owner = bodies.get(owners.get(node));
    const text = describe(node, owner !== undefined);
    // The source of an owner holds that of the members within its lines.
    const isShown = shown.file === file && (lines?.end ?? 0) <= shown.end;
    if (!isShown) shown = { file, end: lines?.end ?? 0 };
    const body = blocks(level === "summary" && doc && paragraph(doc), source && !isShown && verbatim(source));
    bodies.set(node, body);
    if (owner) owner.push({ kind: "item", title: text, aside: null, body });
    else entries.push({ file, text, body });
  }
  return listByFile(entries);
}

/** Cuts the units of one file, step by step, until their outline fits. `cut` names the kinds of thing that were lost. */
export function fitOutline<T extends Node>(all: readonly T[], source: string): { nodes: readonly T[]; cut: string[] } {
  const owners = findOwners(all);
  const room = MAX_SHARE * countPieces(source) - countPieces(all[0]?.file ?? "");
  const cost = (node: T, like = node): number => countPieces(`\n${describe(like, owners.has(node))}`) + 1;
  const fits = (nodes: readonly T[], shorten = (node: T): T => node, spare = LAST_LINE_TOKENS): boolean =>
    nodes.reduce((sum, node) => sum + cost(node, shorten(node)), spare) <= room;
  if (source.split("\n").length <= SHORT_FILE_LINES || fits(all, undefined, 0)) return { nodes: all, cut: [] };

  const isMinor = (node: Node): boolean => {
    const owner = owners.get(node);
    if (owner && (isMinor(owner) || (isCallable(owner) && length(node) < SHORT_LOCAL_LINES))) return true;
    return node.type === "field" && node.dependents.length === 0;
  };
  const main = all.filter((node) => !isMinor(node));
  const cut = main.length < all.length ? ["minor units"] : [];
  if (fits(main)) return { nodes: main, cut };
  const withoutTypes = (node: T): T => ({ ...node, signature: shortenSignature(node) });
  if (fits(main, withoutTypes)) return { nodes: main.map(withoutTypes), cut: [...cut, "types"] };
  const nameOnly = (node: T): T => ({ ...node, signature: lastName(node) });
  if (fits(main, nameOnly)) return { nodes: main.map(nameOnly), cut: [...cut, "signatures"] };

  const longest = main.toSorted((a, b) => length(b) - length(a));
  let left = room - LAST_LINE_TOKENS;
  const kept = new Set(
    longest.filter((node, index) => {
      left -= cost(node, nameOnly(node));
      return left >= 0 || index === 0;
    }),
  );
  return { nodes: main.filter((node) => kept.has(node)).map(nameOnly), cut: ["shorter units", "signatures"] };
}

function describe(node: Node, hasOwner: boolean): string {
  const { line, name, signature = "", dependents } = node;
  const isNamed = (hasOwner ? [lastName(node)] : name.split("::")).every((segment) => signature.includes(segment));
  const title = isNamed ? signature : signature === lastName(node) ? name : `${name}: ${signature}`;
  return `${line} ${title}${dependents.length > 0 ? ` (${counted(dependents.length, "caller")})` : ""}`;
}

/** Of several units with the owner's name, it is the latest before the member. */
function findOwners(nodes: readonly Node[]): Map<Node, Node> {
  const latest = new Map<string, Node>();
  const owners = new Map<Node, Node>();
  for (const node of nodes) {
    const owner = latest.get([node.file, ...node.name.split("::").slice(0, -1)].join("::"));
    if (owner) owners.set(node, owner);
    latest.set(`${node.file}::${node.name}`, node);
  }
  return owners;
}

/** The name and the parameters, without what follows a parameter's `:` or `=`. */
function shortenSignature(node: Node): string {
  const [name, signature = ""] = [lastName(node), node.signature];
  if (!isCallable(node)) return node.type === "field" || node.type === "constant" ? name : `${node.type} ${name}`;
  // Each character outside the first parentheses or within further brackets is dropped.
  let [depth, listed] = [0, ""];
  for (const character of signature.slice(signature.indexOf(name) + name.length).replace(/[=-]>/g, "")) {
    if (")]}>".includes(character)) depth--;
    if (depth === 0 && character === ")") break;
    if (depth === 1 && listed !== "") listed += character;
    else if (depth === 0 && character === "(") listed = " ";
    if ("([{<".includes(character)) depth++;
  }
  const parameters = listed.split(",").map((each) => each.replace(/(?:(?<!:):(?!:)|=).*/, "").trim());
  return listed === "" ? name : `${name}(${parameters.filter((each) => !/^(?:self|cls|)$/.test(each)).join(", ")})`;
}

function length({ lines }: Node): number {
  return lines ? lines.end - lines.start + 1 : 1;
}

function isCallable({ type }: Node): boolean {
  return type === "function" || type === "method";
}

function lastName({ name }: Node): string {
  return name.split("::").at(-1) ?? name;
}

/** Close to a tokenizer's count for code, where a count of characters is not, since indentation is nearly free. */
function countPieces(text: string): number {
  return text.match(/_?[A-Z]?[a-z]+|_?[A-Z]+|\d{1,3}|[^\w\s]{1,3}\n?|\n+ */g)?.length ?? 0;
}
