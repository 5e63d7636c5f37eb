// Ollama keeps what it computed for the start of the last prompt. So each prompt has the fixed text first, then the
// directory, and last what depends on the question.
import type { Message } from "ollama/browser";
import type { Review } from "./check/review.ts";
import { type Directory, describeDirectory } from "./directory.ts";
import { listTools, type Source, writeExcerpts } from "./excerpts.ts";
import type { Manual } from "./man/manual.ts";
import type { Match } from "./matching.ts";
import { choosePassages } from "./passages.ts";
import { readQuestion } from "./question.ts";

export interface Request {
  readonly question: string;
  readonly matches: readonly Match[];
  readonly directory: Directory;
  /** Undefined for as many as there is time for. */
  readonly count: number | undefined;
}

const SYSTEMS: Readonly<Record<string, string>> = { darwin: "macOS", win32: "Windows" };

export const INSTRUCTION: string = `Write one shell command for ${SYSTEMS[process.platform] ?? "Linux"} that does the task. Answer with the command alone.`;

/** A small model follows examples better than instructions. They show that the first tool is not always the right one. */
export const EXAMPLES = [
  {
    task: "show the last 5 lines of app.log",
    tools: "tail (-n NUM: output the last NUM lines), head, less",
    command: "tail -n 5 app.log",
  },
  {
    task: "count the files under src",
    tools: "wc (-l: print the newline counts), find, du",
    command: "find src -type f | wc -l",
  },
  { task: "show who wrote each line of a.c", tools: "who (-a: all), git blame, nl", command: "git blame a.c" },
] as const;

const OPTIONS_IN_CORRECTION = 3;

/** `budget` is in characters of man pages. Even at 0 the prompt names the matches and the best option. */
export function buildPrompt(request: Request, budget: number): Message[] {
  return assemble(request, request.matches.map(toSource), 1, budget);
}

/** For a model whose answer held no command. */
export function addReminder(prompt: readonly Message[]): Message[] {
  const reminded = { role: "user", content: `${prompt.at(-1)?.content}\nAnswer with the shell command alone.` };
  return prompt.with(-1, reminded);
}

/** Has only the page that the draft misused, or else the best match. The draft is left out, so that it is not copied. */
export function buildCorrection(request: Request, { misusedPages }: Review, manual: Manual, budget: number): Message[] {
  const question = readQuestion(request.question);
  const misused = misusedPages.flatMap((name) => {
    const page = manual.findPage(name);
    return page ? { name, page, passages: choosePassages(page, question) } : [];
  });
  const sources = [...misused, ...request.matches.map(toSource)].slice(0, 1);
  return assemble(request, sources, OPTIONS_IN_CORRECTION, budget);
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

function assemble(request: Request, sources: readonly Source[], options: number, budget: number): Message[] {
  const { question, directory } = request;
  const tools = listTools(sources, options);
  const excerpts = writeExcerpts(sources, budget - tools.length);
  const lines = [
    directory.marker_files.length > 0 && `Current directory: ${describeDirectory(directory)}`,
    excerpts && `Manual:\n${excerpts}`,
    writeTask(question, tools),
  ];
  return [
    { role: "system", content: INSTRUCTION },
    ...EXAMPLES.flatMap((example) => [
      { role: "user", content: writeTask(example.task, example.tools) },
      { role: "assistant", content: example.command },
    ]),
    { role: "user", content: lines.filter(Boolean).join("\n") },
  ];
}

function writeTask(task: string, tools: string): string {
  return `Task: ${task}\nTools: ${tools}`;
}
