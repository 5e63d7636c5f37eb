import type { ParseError } from "jsonc-parser";
import { compareText, isRecord } from "./collections.ts";
import { messageOf } from "./errors.ts";
import { MAX_JSON_DEPTH } from "./limits.ts";

interface JsonDocuments {
  readonly documents: { readonly value: unknown; readonly line: number }[];
  /** Why some of the text could not be read. */
  readonly problem?: string;
}

/** Parses JSON leniently: several documents in a row, and raw newlines or tabs inside strings. */
export function parseJsonDocuments(text: string): JsonDocuments {
  const documents: JsonDocuments["documents"] = [];
  let problem: string | undefined;
  let line = 1;
  for (let at = skipBlanks(text, 0), counted = 0; at < text.length; ) {
    line += text.slice(counted, at).split("\n").length - 1;
    counted = at;
    const { end, depth } = scanDocument(text, at);
    try {
      if (depth > MAX_JSON_DEPTH) problem ??= `the JSON at line ${line} is nested more than ${MAX_JSON_DEPTH} deep`;
      else documents.push({ value: parseLeniently(text.slice(at, end)), line });
    } catch (error) {
      const reason = messageOf(error).replace("JSON Parse error: ", "").slice(0, 80);
      problem ??= `the text at line ${line + countLinesBeforeError(text.slice(at, end))} is not valid JSON (${reason})`;
    }
    at = skipBlanks(text, end);
  }
  return problem === undefined ? { documents } : { documents, problem };
}

/** `JSON.parse` does not say where it failed. */
function countLinesBeforeError(document: string): number {
  const errors: ParseError[] = [];
  // The raw line ends that a string may hold are blanked, which keeps every offset.
  const blanked = document.replace(/"(?:[^"\\]|\\.)*"/gs, (literal) => literal.replace(/\p{Cc}/gu, " "));
  const { parse } = require("jsonc-parser/lib/esm/main.js") as typeof import("jsonc-parser");
  parse(blanked, errors, { disallowComments: true });
  return document.slice(0, errors[0]?.offset ?? 0).split("\n").length - 1;
}

function skipBlanks(text: string, from: number): number {
  let at = from;
  while (/\s/.test(text.charAt(at))) at++;
  return at;
}

/** Where the brackets that open at `start` close. Anything else runs to the end of its line. */
function scanDocument(text: string, start: number): { end: number; depth: number } {
  if (text[start] !== "{" && text[start] !== "[")
    return { end: text.indexOf("\n", start) + 1 || text.length, depth: 0 };
  let depth = 0;
  let deepest = 0;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === "{" || character === "[") deepest = Math.max(deepest, ++depth);
    else if ((character === "}" || character === "]") && --depth === 0) return { end: at + 1, depth: deepest };
  }
  return { end: text.length, depth: deepest };
}

function endOfString(text: string, openingQuote: number): number {
  let at = openingQuote + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
  return at;
}

function parseLeniently(document: string): unknown {
  try {
    return JSON.parse(document);
  } catch {
    return JSON.parse(escapeStrings(document));
  }
}

function escapeStrings(document: string): string {
  let result = "";
  let at = 0;
  for (let quote = document.indexOf('"'); quote >= 0; quote = document.indexOf('"', at)) {
    const end = endOfString(document, quote) + 1;
    const literal = document.slice(quote, end).replaceAll("\r\n", "\n");
    result += document.slice(at, quote) + literal.replace(/\p{Cc}/gu, (raw) => JSON.stringify(raw).slice(1, -1));
    at = end;
  }
  return result + document.slice(at);
}

/** The same text for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, inner: unknown) =>
    isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => compareText(a, b))) : inner,
  );
}

/** A stable hexadecimal id for a value. Ids made this way are stored, so the method must never change. */
export function contentId(value: unknown, length: number): string {
  return Bun.CryptoHasher.hash("sha256", canonicalJson(value), "hex").slice(0, length);
}
