import { toTerms } from "../retrieval/terms.ts";
import { unique } from "../support/collections.ts";

export interface Question {
  readonly text: string;
  /** The question without the user's own names and values. */
  readonly task: string;
  readonly terms: readonly string[];
  /** Words that could name a tool. */
  readonly words: ReadonlySet<string>;
}

const QUOTED = /(?<!\w)(?:"[^"]*"|'[^']*'|“[^”]*”|‘[^’]*’)/g;

/** Phrases for what commands do by default. They would favour the few pages that happen to say so. */
const DEFAULT_BEHAVIOUR =
  /\b(in|under|inside|within|from) (the |a |my )?(current|this)( working)? (directory|folder)( tree)?|(?<=\bdirectory) tree\b|\bto (the )?(standard output|stdout|screen)/gi;

/** No man page mentions the user's own paths and values, so each is replaced by a word for its kind. */
const LITERALS: readonly (readonly [RegExp, string])[] = [
  [/^[a-z]+:\/\//, "URL"],
  [/^\$/, "variable"],
  [/^(foo|bar|baz)$/, "text"],
  [/^file\d$/, "file"],
  [/^dir\d$/, "directory"],
  [/^[\w.-]+@[\w.-]+(:|$)/, "remote host"],
  [/^\d+(\.\d+){3}$/, "IP address"],
  [/^[\d.]+$/, ""],
  [/^\/dev\/(?!null)/, "device"],
  [/\.(tar(\.\w+)?|t[gx]z)$/, "tar archive"],
  [/\.zip$/, "zip archive"],
  [/\.(gz|bz2|xz|zst)$/, "compressed file"],
  [/\.json$/, "JSON file"],
  [/\.(com|org|net|io)$/, "domain"],
  [/^\*|\.[a-z][a-z\d]{0,4}$/i, "file"],
  [/^[~.]*\/|\/.*\//, ""],
];

export function readQuestion(text: string): Question {
  const plain = text
    .replace(DEFAULT_BEHAVIOUR, "")
    .replace(QUOTED, (quoted) => classifyLiteral(quoted.slice(1, -1)) ?? "")
    .replace(/\S+/g, (word) => classifyLiteral(word.replace(/^[(`]+|[`),.:;?!]+$/g, "")) ?? word);
  const task = (toTerms(plain).length > 0 ? plain : text).replace(/\s+/g, " ").trim();
  return {
    text,
    task,
    terms: unique(toTerms(task)),
    words: new Set(text.toLowerCase().match(/(?<![\w/.$-])\w[\w-]*(?![\w/-]|\.\w)/g)),
  };
}

function classifyLiteral(word: string): string | undefined {
  return LITERALS.find(([pattern]) => pattern.test(word))?.[1];
}
