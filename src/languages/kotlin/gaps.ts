/** Valid Kotlin that the grammar rejects or misreads, and how to spell it for the parser at the same length. */

import { blank, type Respelling } from "../common.ts";

const SOFT_KEYWORD =
  "abstract|by|crossinline|enum|external|final|infix|init|inline|internal|lateinit|noinline|open|out|override|private|protected|public|sealed|suspend|tailrec|vararg|where";
const MODIFIER = "(?:public|private|protected|internal|actual|expect)";
const ANNOTATION = String.raw`@[\w.]+(?:\(.*\))?`;
const CLASS_KEYWORD = String.raw`(?:class|interface|object|fun)\b`;
const TYPE_ARGUMENT = String.raw`<[A-Z][\w.]*>`;

/** Modifiers that cannot be taken for names, by their length. None is as long as `annotation`. */
const STAND_INS: Readonly<Record<number, string>> = { 5: "final", 6: "sealed" };

export const GAPS: readonly Respelling[] = [
  // `f<T>(x)` is read as two comparisons.
  [
    new RegExp(
      String.raw`${TYPE_ARGUMENT}(?= ?[({])(?<=(?:\b[a-z]\w*|(?:[=(]|return|\?:|\n)\s*[\w.]+)${TYPE_ARGUMENT})`,
      "g",
    ),
    blank,
  ],
  // `@A(x) class C` and `@A annotation class C` are read as calls of an infix function `class`.
  [
    new RegExp(
      String.raw`(?<=@[\w.]+\()(?:[\w.:]+|"[^"\n]*")(?=\)\s+(?:${ANNOTATION}\s+)*(?:\w+ )*${CLASS_KEYWORD})`,
      "g",
    ),
    blank,
  ],
  [
    new RegExp(String.raw`\b(?:annotation|actual|expect|data|value)(?= ${CLASS_KEYWORD})`, "g"),
    (word) => (STAND_INS[word.length] ?? "open").padEnd(word.length),
  ],
  // So is `@A @B class C { … }`.
  [
    new RegExp(
      String.raw`(?<=^${ANNOTATION}\s)(?:${ANNOTATION}\s)+(?=(?:\w+ )*(?:class|interface|object) \w+(?: \{|$))`,
      "gm",
    ),
    blank,
  ],
  // A primary constructor on a line of its own.
  [
    new RegExp(
      String.raw`(?<=\bclass \w+(?:<.*>)?)(?:\s|//.*\n|/\*[^]*?\*/)+(?=(?:(?:${ANNOTATION}|${MODIFIER})\s+)*constructor\b)`,
      "g",
    ),
    (gap) => " ".repeat(gap.length),
  ],
  // A modifier that is used as a name.
  [
    new RegExp(String.raw`(?<![\w$@])(?:${SOFT_KEYWORD})(?=[.,)[]|\?\.|!!| [-+]?= | ->|(?<!suspend|by)\()`, "g"),
    (word) => `_${word.slice(1)}`,
  ],
  [/(?<=^[ \t]*)[gs]et(?=[.[]| [-+]?= )/gm, (word) => `_${word.slice(1)}`],
  // A guard in `when`.
  [/if(?= .*->)(?<=^[ \t]*(?!else|return|throw)(?:!?i[sn] )?[\w.<>*?]+ if)/gm, () => ", "],
  // Context parameters, the prefix of `$$"…"`, and the type of a destructured parameter.
  [/(?<=^[ \t]*)context\(.*?\)(?=\s+(?:@|(?:\w+ )*(?:fun|va[lr]) ))|(?<=[\s(])\$\$+(?=")/gm, blank],
  [/: [\w.<>?, ]+(?= ->)(?<=[{,] \([\w, ]+\): [\w.<>?, ]+)/g, blank],
];
