/** Decides by its wording whether a comment states a constraint or a reason. It does no I/O. */

import type { Sentence } from "./sentences.ts";

export interface Classified {
  readonly kind: "constraint" | "reason";
  /** From 0 to 1: how much it matters to someone who changes the code. */
  readonly weight: number;
  /** The index of the sentence that decided it. */
  readonly index: number;
}

/** A constraint with less weight has only a plain "must", which mostly describes one argument. */
export const STRONG_WEIGHT = 0.5;

type Rule = readonly [weight: number, pattern: RegExp];

const EDIT =
  "(?:change|remove|delete|reorder|rename|move|inline|edit|modify|touch|merge|simplify|replace|renumber|sort)";
const CLAUSE_START = String.raw`(?:^|[:;,(] ?|- |\b(?:please|so|but) )`;
const OBLIGED = "(?:must|ha(?:s|ve) to|needs? to|should)";

const CONSTRAINTS: readonly Rule[] = [
  [1, new RegExp(String.raw`${CLAUSE_START}(?:do not|don't|never) ${EDIT} (?:this|these|the order|or\b)`, "i")],
  [1, /\b(?:DO NOT|MUST(?: NOT)?|NEVER)\b(?![_-])/],
  [0.9, /^\W*(?:IMPORTANT|INVARIANTS?|WARNING|CAUTION|CAREFUL|BEWARE|SECURITY|PRECONDITIONS?)\W{0,2}[:!] ?\S/i],
  [0.9, /\border(?:ing)?(?: \S+){0,4} (?:matters|is (?:important|significant|critical))/i],
  [0.9, /\b(?:keep|kept|stays?|remains?)\b.{0,60}\b(?:in[ -]sync|sorted|in (?:alphabetical|this) order)/i],
  [
    0.9,
    new RegExp(
      String.raw`\b${OBLIGED} (?:always |only )?(?:be (?:\w+ed|run|set|done|put|kept|the)|come|run|happen|go|stay)\b.{0,40}\b(?:before|after|first|last)\b`,
      "i",
    ),
  ],
  [0.8, /\bmust(?: not|n't| never| always| only| stay| remain| be kept)\b/i],
  [
    0.8,
    /\b(?:if|when|whenever) (?:you )?(?:chang|add|updat|modify|edit|remov|renam)(?:e|ing)?\b.*\b(?:make sure|be sure|remember|don't forget|please)\b/i,
  ],
  [0.8, /\b(?:remember to|be sure to|make sure to|don't forget to|please) (?:also )?(?:update|bump|adjust)\b/i],
  [
    0.7,
    new RegExp(
      String.raw`${CLAUSE_START}(?:do not|don't|never) (?:call|use|import|rely on|depend on|access|mutate|free) (?:this|these|\S+ directly)`,
      "i",
    ),
  ],
  [
    0.7,
    /\bshould (?:only|never|not(?! be used)) be (?:called|used|invoked|modified|changed|mutated|accessed|imported|freed)\b/i,
  ],
  [0.7, /\bnot (?:thread|goroutine|concurrency|async-signal)[ -]safe\b|\bnot (?:re-?entrant|safe for concurrent)\b/i],
  [0.7, /\bit(?: is|'s) (?:\w+ )?(?:important|critical|crucial|essential|vital) (?:that|to|not)\b/i],
  [
    0.6,
    /\bcallers? (?:must|(?:is|are) (?:responsible|expected|required)|needs? to|ha(?:s|ve) to)\b|\bcaller's responsibility\b/i,
  ],
  // Before any other verb, the word mostly tells what the code does next.
  [
    0.4,
    /\bmust(?: \w+ly| also| all| both)? (?:be|have|hold|call|match|contain|return|ensure|guarantee|implement|use|pass|provide|include|start|end|fit|outlive|point|equal|exist|come|appear|precede|follow|free|release|close|keep|set|check|handle|run|happen)\b/i,
  ],
];

/** Sentences in which those words make a guess, describe an option, or report a rule without stating one. */
const NO_CONSTRAINT = [
  // Within a condition or a conclusion. "If it is set, it must be absolute" has a comma, and states a rule.
  /\b(?:when|if|where|unless|because|since|then)(?: [^\s,]+){1,9} \W?must\b(?! be called| not| never)(?<!\b(?:you|callers?) must)/i,
  /\b(?:if|when|unless) (?:the )?callers? (?:needs?|ha(?:s|ve)) to\b/i,
  // The author tells what the code does next, or guesses.
  /\b(?:we|I|there)(?: \w+)? \W?must\b(?! not| never| always| only)/i,
  /\b(?:is|are|was|isn't|wasn't|not) (?:\w+ ){1,2}must be an?\b|\bmust\W? be an? (?:bug|mistake|typo)\b/i,
  /\bmust (?:succeed|fail|still|already|now|therefore|then)\b|\bmust be (?:\w+ ){0,3}(?:because|since)\b/i,
  /^(?:as|if|when|since) (?:[^\s,]+ ){1,4}(?:must|ha(?:s|ve) to|needs? to) be\b|\bno \w+ must\b|\b(?:that|which) (?:needs?|ha(?:s|ve)) to be\b/i,
  // It describes how the code treats its input, or a step of a computation.
  /\bmust\b.*\b(?:otherwise|or else),? (?:\w+ ){1,3}(?:is|are) (?:\w+ )?\w+ed\b|^to (?:obtain|get|compute|calculate|find)\b[^,]*, .*\bmust\b/i,
  /^\W*warning\W.*\b(?:experimental|deprecated|unstable)\b/i,
  /\?$|^(?:TODO|FIXME|XXX|NEEDSWORK)\b/i,
  /\bmust(?: not)? (?:have (?:been|\w+ed|\w+en|got|had|come|found|run|hit|gone)|be (?:because|due|in the middle|\w+ing\b))\b/i,
  /\b(?:so|then|otherwise|therefore|thus|hence|else|means|know|implies),? (?:that )?(?:it|this|that|they|there|we|the \w+) must (?:be|have)\b/i,
  /^(?:it|this|that|there|we)? ?must be an? \w+(?: \w+)?\W*$/i,
  /\b(?:whether|(?:true|false) (?:if|when)|only if|that|which|what|who)\b(?: \S+){0,3} must\b(?<!(?:note|ensure|requires?) that.*)/i,
  /["'`][^"'`]*\bmust\b[^"'`]*["'`](?!\w)/i,
];

const REASONS: readonly Rule[] = [
  [0.6, /\b(?:work(?:s|ing)?[ -]?around|hack|kludge|on purpose|intentional(?:ly)?|deliberate(?:ly)?|by design)\b/i],
  [0.5, /^\W*SAFETY:/],
  [0.5, /\b(?:because|the reason|(?:that|this|which) is why|due to|for (?:\w+ ){1,2}reasons)\b/i],
  [
    0.5,
    /\b(?:backwards?[ -]compat\w*|for compatibility|a bug in|known (?:bug|issue)|regression|race condition|deadlock|CVE-\d)/i,
  ],
  [0.4, /\/(?:issues|pull|bugs?|show_bug\.cgi)\b|(?:^|[\s(])#\d{2,}\b|\bstackoverflow\.com/i],
  [0.4, /\b(?:otherwise|or else)\b.*\b(?:would|will|could|might|may|can)\b|\bwithout (?:this|it)\b/i],
  [
    0.3,
    /\b(?:to (?:avoid|prevent)|so that|in order to|so (?:we|it|they) (?:can|do|need|have|must|won)|(?:needed|necessary|required) (?:for|to|by|so|as|when))/i,
  ],
  [
    0.3,
    /(?:^|, |\w )since (?:we|it|they|this|the|there|some|that)\b|\b(?:can't|cannot|can not) (?:\w+ )?(?:use|rely|import|call)\b/i,
  ],
  [0.2, /^\W*(?:NOTE|NB|N\.B\.)\b/],
];

/** A line that has none of these words is no part of the strongest constraints. It is a pattern for `git grep -i -w`. */
export const CONSTRAINT_WORDS =
  "must|mustn't|never|do not|don't|important|invariants?|warning|caution|careful|beware|security|matters|in[ -]sync|sorted|" +
  "(needs?|has|have) to (be|come|run|happen)|should (be|only|come|run|not)|(remember|sure|forget) to|thread[ -]safe|responsib(le|ility)";

export function classify(sentences: readonly Sentence[]): Classified | undefined {
  const rules = sentences.map(({ text }) => (NO_CONSTRAINT.some((pattern) => pattern.test(text)) ? "" : text));
  const constraint = findStrongest(CONSTRAINTS, rules);
  const reason = findStrongest(
    REASONS,
    sentences.map(({ text }) => text),
  );
  // A rule that comes with its reason is the more useful one.
  if (constraint)
    return { kind: "constraint", ...constraint, weight: Math.min(1, constraint.weight + (reason ? 0.15 : 0)) };
  return reason && { kind: "reason", ...reason };
}

function findStrongest(rules: readonly Rule[], texts: readonly string[]): Omit<Classified, "kind"> | undefined {
  for (const [weight, pattern] of rules) {
    const index = texts.findIndex((text) => pattern.test(text));
    if (index >= 0) return { weight, index };
  }
  return undefined;
}
