import { failure, type UltragitError } from "../support/errors.ts";

/** Thinking aside, an answer that is still unfinished at this length comes from a model that repeats itself. */
const LONGEST_ANSWER = 800;
/** Control characters can make a terminal show one command and run another. */
const VISIBLE = /^(?:[^\p{Cc}\p{Cf}]|[\n\t])+$/u;

const THINKING = /^[\s\S]*<\/think(?:ing)?>|<think(?:ing)?>[\s\S]*/g;
const JSON_START = /^(?:```(?:json)?\s*)?(?:\[\s*)?\{\s*"/;
const JSON_COMMAND = /"command"\s*:\s*("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")/gu;
const FENCED = /```(?:\w*\n)?([\s\S]+?)```/;
/** A sentence starts with a capital, which a command does only to set a variable. */
const PROSE = /^(?:\*\*|[A-Z][a-z]*[ ,.!:'’])/;
/** A line after which the shell would ask for more. */
const CONTINUED =
  /(?:[\\|{]|&&|[; ](?:do|then)|<<-? ?['"]?\w+['"]?(?: .*)?|^(?:for|while|if) (?!.*\b(?:done|fi)\b).*)$/;

/**
 * The commands in what a model has written so far, or undefined if more is needed. It is asked for one bare command,
 * but may think first, or wrap the command in prose, a code block or JSON. Throws if no usable command can follow.
 */
export function readAnswer(answer: string, ended: boolean): string[] | undefined {
  const text = answer.replace(THINKING, "").trimStart();
  const found = findCommands(text, ended);
  if (!found && !ended && text.length <= LONGEST_ANSWER) return undefined;
  const commands = (found ?? []).map(stripMarkup).filter((command) => VISIBLE.test(command));
  if (commands.length === 0) throw badAnswerError();
  return commands;
}

function findCommands(text: string, ended: boolean): string[] | undefined {
  if (JSON_START.test(text)) {
    return ended ? [...text.matchAll(JSON_COMMAND)].map(([, literal = ""]) => JSON.parse(literal)) : undefined;
  }
  if (text.includes("```")) return FENCED.exec(text)?.slice(1);

  const bare = text.replace(/^(?:#.*(?:\n|$)\s*)+/, "").replace(/^(?:Command|Answer): */, "");
  // After prose, a code block may still come.
  if (PROSE.test(bare)) return ended ? /`([^`\n]+)`/.exec(bare)?.slice(1) : undefined;
  const [firstLine = ""] = bare.split("\n", 1);
  const end = bare.indexOf(CONTINUED.test(firstLine.trimEnd()) ? "\n\n" : "\n");
  if (end >= 0) return [bare.slice(0, end)];
  return ended ? [bare] : undefined;
}

function stripMarkup(command: string): string {
  return command
    .trim()
    .replace(/^(?:#.*(?:\n|$)\s*)+/, "")
    .replace(/^`([^`]*)`$/, "$1")
    .replace(/^\$ +/, "");
}

function badAnswerError(): UltragitError {
  const hint = "Reword the question, or choose a larger model with --model.";
  return failure("ollama_bad_answer", "the model's answer could not be used (it held no command)", hint);
}
