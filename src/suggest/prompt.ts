// Ollama keeps what it computed for the start of the last prompt. So each prompt has the fixed text first, then the
// directory, and last what depends on the question.
import type { Message } from "ollama/browser";
import { type Directory, describeDirectory } from "./directory.ts";
import { type Source, writeCorrection, writeExcerpts, writeHint } from "./excerpts.ts";
import type { Manual } from "./man/manual.ts";
import type { Found, Match } from "./matching.ts";
import { choosePassages } from "./passages.ts";
import { readQuestion } from "./question.ts";

export interface Request extends Found {
  readonly question: string;
  readonly directory: Directory;
  /** Undefined for as many as there is time for. */
  readonly count: number | undefined;
}

const SYSTEMS: Readonly<Record<string, string>> = { darwin: "macOS", win32: "Windows" };

export const INSTRUCTION: string = `Write one shell command for ${SYSTEMS[process.platform] ?? "Linux"} that does the task. Answer with the command alone.`;

/** A small model follows examples better than instructions. These have a useful hint, none, and a misleading one. */
export const EXAMPLES = [
  {
    manual: "tail: output the last part of files\n  -n NUM: output the last NUM lines",
    task: "show the last 5 lines of app.log",
    command: "tail -n 5 app.log",
  },
  { manual: "", task: "count the files under src", command: "find src -type f | wc -l" },
  { manual: "who: show who is logged on", task: "show who wrote each line of a.c", command: "git blame a.c" },
] as const;

/**
 * `budget` is in characters of man pages. At 0 only a page with no rival is named: given several, a small model pipes
 * them all together.
 */
export function buildPrompt(request: Request, budget: number): Message[] {
  if (budget > 0) return assemble(request, writeExcerpts(request.matches.map(toSource), budget));
  return request.contenders.length === 1 ? buildHinted(request) : assemble(request, "");
}

/** Has the best match alone. */
export function buildHinted(request: Request): Message[] {
  const [best] = request.matches;
  return assemble(request, best ? writeHint(toSource(best), readQuestion(request.question)) : "");
}

/** For a model whose answer held no command. */
export function addReminder(prompt: readonly Message[]): Message[] {
  const reminded = { role: "user", content: `${prompt.at(-1)?.content}\nAnswer with the shell command alone.` };
  return prompt.with(-1, reminded);
}

/** Has one tool's page, or else the best match. The wrong command is left out, so that it is not copied. */
export function buildCorrection(request: Request, tool: string | undefined, manual: Manual, budget: number): Message[] {
  const page = tool === undefined ? undefined : manual.findPage(tool);
  const sources =
    tool && page
      ? [{ name: tool, page, passages: choosePassages(page, readQuestion(request.question)) }]
      : request.matches.slice(0, 1).map(toSource);
  return assemble(request, budget > 0 ? writeExcerpts(sources, budget) : sources.map(writeCorrection).join("\n"));
}

export function buildAlternative(request: Request, known: readonly string[], budget: number): Message[] {
  const turns = known.flatMap((command) => [
    { role: "assistant", content: command },
    { role: "user", content: "Do the same task another way." },
  ]);
  return [...buildPrompt(request, budget), ...turns];
}

function toSource({ file, page, passages }: Match): Source {
  return { name: file.names[0], page, passages };
}

function assemble({ question, directory }: Request, manual: string): Message[] {
  const place = directory.marker_files.length > 0 ? `Current directory: ${describeDirectory(directory)}\n` : "";
  return [
    { role: "system", content: INSTRUCTION },
    ...EXAMPLES.flatMap((example) => [
      { role: "user", content: writeTask(example.task, example.manual) },
      { role: "assistant", content: example.command },
    ]),
    { role: "user", content: place + writeTask(question, manual) },
  ];
}

function writeTask(task: string, manual: string): string {
  return `${manual && `${manual}\n`}Task: ${task}`;
}
