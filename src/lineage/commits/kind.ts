import type { Commit } from "../../git/commits.ts";
import { revertedBy } from "./reverts.ts";

export type MessageKind = "fix" | "revert" | "change";

/** Ticket numbers, tags and areas before the sentence of a subject: `[LANG-12] io/csv: `. */
const PREFIX = /^(?:\W*(?:\[[^\]]*\]|[A-Z]+-\d+\b|#\d+\b|[\w/.,*{}@-]+(?:\([^)]*\))?!?:(?=\s))\s*)*\W*/;
/** The type of a conventional commit, which its author chose and so outweighs the other words. */
const TYPE = /^\W*(\w+)(?:\(([^)]*)\))?!?:\s/;
const FIX_TYPE = /^(?:(?:bug|hot)?fix(?:es|ed)?|bug|security)$/i;
const OTHER_TYPE = /^(?:feat(?:ure)?|docs?|documentation|style|chore|ci|build|tests?|refactor|perf|release|types?)$/i;

const REVERT =
  /^(?:(?:partial(?:ly)?|temporarily) )?(?:revert(?:s|ed|ing)?|roll(?:s|ed)? ?back|back(?:s|ed)? ?out)(?![\w(-])/i;
/** `revert: fix a crash`, where the word is not just the name of a command or a module. */
const REVERT_TYPE = /^\W*revert(?:\([^)]*\))?!?:\s+(?:["'`]|#\d|[0-9a-f]{7}|\w+(?:\([^)]*\))?!?:\s|.*\(#\d+\)$)/i;
/** `rollback support`, `revert button`: the name of a feature. */
const REVERT_AS_NOUN = /^(?:revert|roll ?back) (?:support|command|button|option|handler|logic|is|should|now)\b/i;

/** The word as a verb that opens a clause, or as a noun. Not `fixed-width`, `a fixed size` or `--fix`. */
const FIX =
  /(?:^|[,;:.&+(] *|\s-\s|\b(?:and|to|also|really|properly|partially|finally|quick|small|minor|better|another|possible|attempted) )(?:bug ?|hot)?fix(?:e[sd]|ing)?(?![\w(]|-\w| (?:size|width|length|point|strings?)\b)|\b(?:bug ?fix|hotfix|fix(?:es)?(?: for\b| #\d|\W*$)|(?:is|are|was) fixed|regression(?! tests?| suite))/i;
const PREVENTS =
  /^(?:avoid|prevent|correct|handle|plug|resolve|guard|protect|work ?around|stop|do not|don't|no longer)/i;
const DEFECT =
  /\b(?:bugs?|crash\w*|segfaults?|panic\w*|leak\w*|races?|deadlocks?|hang(?:s|ing)?|\w*(?:over|under)flows?|corrupt\w*|infinite|NPE|NullPointer\w*|null (?:pointer|deref)\w*|use.after.free|double.free|out.of.bounds|off.by.one)\b/i;
/** Fixes that do not imply a bug. */
const COSMETIC =
  /\b(?:typos?|spelling|grammar|wording|\w*lint\w*|clippy|checkstyle|mypy|pyright|flake8|typing|type (?:hints?|annotations?)|(?:code )?style (?:issues?|fix\w*)|code style|javadocs?|docstrings?)\b|\bfix\w* (?:up )?(?:\w+ ){0,2}(?:formatting|whitespace|indent\w*|comments?|docs?|documentation|warnings?|tests?|types|style)\W*$|\b(?:formatting|whitespace|indent\w*|comment|docs?|style) fix/i;
const CLOSES_ISSUE = /^(?:this )?fix(?:es|ed)?:? +(?:(?:issue|bug) )?(?:[\w/-]*#\d|https?:|[0-9a-f]{7})/im;
const SAYS_FIX =
  /^this (?:commit |patch |change )?fixes (?:an? |the )?(?:\w+ ){0,2}(?:bug|regression|crash)|\bfix (?:this|it|that) by\b/im;
/** Such a commit closes a request for a feature, even if it says that it "fixes" it. */
const NO_REPAIR =
  /^(?:add(?:s|ed|ing)?|implement\w*|introduc\w+|support\w*|allow\w*|enabl\w+|expos\w+|provid\w+|new|initial|mov\w+|renam\w+|refactor\w*|rewrit\w+|extract\w*|split|migrat\w+|deprecat\w+|document\w*)\b/i;

/** What a message says that its commit is. One that only uses the word "fix" or "revert" is a `change`. */
export function classifyMessage(commit: Pick<Commit, "subject" | "body">): MessageKind {
  const { subject, body } = commit;
  const sentence = subject.replace(PREFIX, "").replace(/\s*\(#\d+\)$/, "");
  const saysRevert = REVERT.test(sentence) && !REVERT_AS_NOUN.test(sentence);
  if (saysRevert || REVERT_TYPE.test(subject) || revertedBy(commit).length > 0) return "revert";

  const [, type = "", area = ""] = TYPE.exec(subject) ?? [];
  if (OTHER_TYPE.test(type) || COSMETIC.test(sentence)) return "change";
  if (FIX_TYPE.test(type)) return /^(?:docs?|types?|ci|tests?|deps)$/.test(area) ? "change" : "fix";
  if (FIX.test(sentence) || /^\W*\[(?:bug|hot)?fix\]|^bug\b/i.test(subject)) return "fix";
  if (PREVENTS.test(sentence) && DEFECT.test(sentence)) return "fix";
  return !NO_REPAIR.test(sentence) && (CLOSES_ISSUE.test(body) || SAYS_FIX.test(body)) ? "fix" : "change";
}
