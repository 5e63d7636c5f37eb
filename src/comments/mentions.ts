/** Reads the sentences that tie code to another place, and the paths and names that they mention. It does no I/O. */

import type { GrepLine } from "../git/grep.ts";
import { unique } from "../support/collections.ts";
import { splitSentences } from "./sentences.ts";

/** What one sentence says about the other place. Nothing here is known to exist yet. */
export interface Mentions {
  /** `sync` asks that both places change together. `copy` only says that one was copied from the other. */
  readonly relation: "sync" | "copy";
  readonly paths: readonly string[];
  readonly names: readonly string[];
}

const CHANGE = "(?:chang|add|updat|modif[yi]|edit|remov|renam|touch|alter)(?:e|es|ed|ing|s)?";
const FOLLOW = "(?:update|change|adjust|add|bump|modify|edit|mirror|reflect)";
const PHRASES: readonly (readonly [Mentions["relation"], RegExp])[] = [
  [
    "sync",
    /\b(?:keep|kept|stays?|remains?|be)\b.{0,80}?\b(?:in[ -]synch?|in lock-?step|synced|synchroni[sz]ed|consistent|aligned|up[ -]to[ -]date) with\b/i,
  ],
  ["sync", /(?:^|[:(] ?)(?:in[ -]synch?|sync(?:ed)?) with\b|\b(?:keep|kept)\b(?=.{0,120}\bin[ -]synch?\b)/i],
  [
    "sync",
    new RegExp(
      String.raw`\b(?:if|when|whenever) (?:you (?:\w+ )?${CHANGE}|(?:chang|add|updat|modify|edit|remov|renam)ing|(?:this|these|it)(?: \w+){0,2} (?:changes?|changed|updated|modified))\b.*?\b${FOLLOW}d?\b`,
      "i",
    ),
  ],
  [
    "sync",
    new RegExp(String.raw`\b(?:remember to|be sure to|make sure to|forget to|please) (?:also )?${FOLLOW}\b`, "i"),
  ],
  [
    "sync",
    new RegExp(
      String.raw`(?:^|[:,] )(?:also )?update\b(?=.*\b(?:if|when|whenever) (?:you|this|these) (?:\w+ )?${CHANGE}\b)`,
      "i",
    ),
  ],
  ["sync", /\bchanges? (?:\w+ ){0,3}(?:must|should|needs? to) (?:also )?be (?:\w+ed|made) (?:in|to)\b/i],
  [
    "sync",
    /\b(?:must|ha(?:s|ve) to|needs? to|should) (?:always |exactly )?(?:match|mirror|agree with|correspond to|be (?:the same as|identical to))\b/i,
  ],
  [
    "copy",
    /\b(?:copied|duplicated|copy-?pasted|lifted)(?: \w+){0,2}? (?:from|in)\b(?<!\b(?:be|being|gets?|are|were|not) copied.*)/i,
  ],
  [
    "copy",
    /(?:^|\b(?:this|these|it)(?: \w+)? (?:is|are) (?:\w+ )?(?:an? )?(?:\w+ )?)(?:copy|duplicate) (?:of|from)\b|(?:^|\b(?:this|these)(?: \w+)? )mirrors\b/i,
  ],
];

/** Every link has one of these on some line, wherever its sentence is wrapped. It is a pattern for `git grep -i -w`. */
export const LINK_WORDS =
  "synch?|synced|synchroni[sz]ed|lock-?step|(consistent|aligned|date) with|copied|duplicated|copy-?pasted|lifted|(copy|duplicate) (of|from)|mirrors|" +
  "(if|when|whenever) (you|this|these|it|[a-z]+ing)|(remember|sure|forget) to|please|changes? (here|to|must|should)|" +
  "you (change|add|update|modify|edit|remove|rename)|^[ \t/*#]+(match|mirror|agree with|correspond to|to (also )?update)|" +
  "(must|to|should|always|exactly) (match|mirror|agree|correspond|be the same|be identical)|ThenChange";

const URL = /\b[a-z]+:\/\/\S+|\b[\w.-]+\.(?:com|org|net|io|dev)\/\S*/gi;
const PATH =
  /(?<![\w@$./-])(?:\.{0,2}\/)*(?:[\w.@-]+\/)*(?:[\w.@-]*\w\.[a-zA-Z]\w{0,9}|Makefile|Dockerfile|(?<=\/)[\w-]+)(?![\w(/]|\.\w)/g;
const NAME = /(`)?\$?([A-Za-z_]\w*(?:(?:::|\.|#)[A-Za-z_]\w*)*)(\(\))?/g;
/** "libiberty's basename.c" and "from the walkdir crate" are in another project, whatever this one has. */
const FOREIGN = /\b(?:from|of|with) (?:the )?(?:[\w@/.`-]+'s |[\w`-]+ (?:crate|library|project|gem)\b|upstream\b)/i;

/** "Fails when the pattern must match `byte`" describes a case, and asks for nothing. */
const IN_CONDITION = /\b(?:when|if|whether|that|which)(?: [^\s,]+){0,5} (?:must|should|ha(?:s|ve) to) match\b/i;

export function findMentions(sentence: string): Mentions | undefined {
  for (const [relation, phrase] of PHRASES) {
    const match = phrase.exec(sentence);
    if (!match) continue;
    if (IN_CONDITION.test(sentence)) return undefined;
    if (relation === "copy" && FOREIGN.test(sentence)) return undefined;
    const rest = sentence.slice(match.index + match[0].length).replace(URL, " ");
    // What follows a condition or a reason is about this code again.
    const [clause = ""] = rest.split(
      /\b(?:when|whenever|if|because|so that|since|otherwise|but|except|which|to avoid)\b|; /i,
    );
    const paths = unique(clause.match(PATH) ?? []).filter((path) => !/^(?:e\.g|i\.e)$/.test(path));
    const words = clause.replace(PATH, (path) => (path.includes("/") || path.includes("-") ? " " : path));
    const names = [...words.matchAll(NAME)].flatMap(({ 1: tick, 2: name = "", 3: call, index }) => {
      const isDeclared = /\b(?:enum|struct|class|function|type) $/.test(words.slice(0, index));
      return tick || call || /_|[a-z][A-Z]|::|#|\w\w\.\w\w/.test(name) || (isDeclared && /^[A-Z]/.test(name))
        ? [name]
        : [];
    });
    return { relation, paths, names: unique(names) };
  }
  return undefined;
}

/** The targets of a `LINT.ThenChange`. An empty path means the same file. */
export function findThenChange(text: string): { path: string; label: string | undefined }[] {
  const list = /^LINT\.ThenChange\(([^)]*)\)/m.exec(text)?.[1] ?? "";
  return (list.match(/[^\s,"']+/g) ?? []).map((target) => {
    const [path = "", label] = target.split(":");
    return { path, label };
  });
}

/** The label of a `LINT.IfChange`, which is empty if it has none. Undefined for any other comment. */
export function findIfChange(text: string): string | undefined {
  const match = /^LINT\.IfChange(?:\(([^)]*)\))?\s*$/m.exec(text);
  return match ? (match[1] ?? "").trim() : undefined;
}

/** The last segment of a path or name, by which a file that may hold a link is looked up. */
export function mentionKey(mention: string): string {
  return mention.split(/\/|::|#/).at(-1) ?? "";
}

/** The keys of everything that links among these lines could mention. Without a parser, it errs towards too many. */
export function guessMentionKeys(lines: readonly GrepLine[]): string[] | undefined {
  const text = joinRoughly(lines);
  const mentions = splitSentences({ text, lines: { start: 1, end: 1 } }).flatMap(
    ({ text }) => findMentions(text) ?? [],
  );
  const marked = [...text.matchAll(/^LINT\.ThenChange[^)]*\)?/gm)].flatMap(([mark]) => findThenChange(`${mark})`));
  const keys = [
    ...mentions.flatMap(({ paths, names }) => [...paths, ...names.map((name) => name.replaceAll(".", "::"))]),
    ...marked.map(({ path }) => path),
  ].map(mentionKey);
  return keys.length > 0 ? unique(keys) : undefined;
}

const MARKER = /^\s*(?:\/?\*+|--|[a-z]?"""|''')|(?:^|\s)\{?(?:\/\/+!?|\/\*+|#+|<!--)(?=\s|LINT|[A-Z])/;

/** Lines of unparsed source as prose: each from its comment marker on, with a blank line where a comment ends. */
export function joinRoughly(lines: readonly GrepLine[]): string {
  let [joined, previous, wasMarked] = ["", 0, false];
  for (const { line, text } of lines) {
    const marker = MARKER.exec(text);
    const prose = text.length > 500 ? "" : text.slice(marker ? marker.index + marker[0].length : 0);
    const isApart = line !== previous + 1 || wasMarked !== (marker !== null);
    joined += `${isApart ? "\n" : ""}${prose.replace(/(?:\*\/\}?|-->|""")\s*$/, "").trim()}\n`;
    [previous, wasMarked] = [line, marker !== null];
  }
  return joined;
}
