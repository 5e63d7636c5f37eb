// What model.ts and designs.ts share: the machine that the questions are asked on, the bare prompt, and the scoring.
import { mkdtempSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Message } from "ollama/browser";
import { isOllamaError, type Ollama } from "../../../src/retrieval/ollama.ts";
import { type Machine, review } from "../../../src/suggest/check/review.ts";
import { readScript } from "../../../src/suggest/check/script.ts";
import { fromSubcommand } from "../../../src/suggest/check/wrappers.ts";
import { complete } from "../../../src/suggest/generate.ts";
import { commandName, Manual } from "../../../src/suggest/man/manual.ts";
import { EXAMPLES, INSTRUCTION } from "../../../src/suggest/prompt.ts";
import type { Question } from "./questions.ts";

export interface Verdict {
  readonly rightTool: boolean;
  readonly passes: boolean;
}

/** An empty directory. The pages under `root` are the manual, and its programs count as installed. None is run. */
export function openMachine(root: string): Machine & Disposable {
  const programs = ["bin", "sbin", "usr/bin", "usr/sbin"].map((folder) => join(root, folder));
  const MANPATH = join(root, "usr/share/man");
  const env = { ...process.env, MANPATH, PATH: [process.env.PATH, ...programs].join(":") };
  const cwd = mkdtempSync(join(tmpdir(), "ultragit-bench-"));
  return { manual: new Manual([MANPATH]), env, cwd, [Symbol.dispose]: () => rmdirSync(cwd) };
}

/** The instruction and examples of `suggest`, without anything from the man pages. */
export function barePrompt(question: string): Message[] {
  return [
    { role: "system", content: INSTRUCTION },
    ...EXAMPLES.flatMap(({ task, command }) => [
      { role: "user", content: `Task: ${task}` },
      { role: "assistant", content: command },
    ]),
    { role: "user", content: `Task: ${question}` },
  ];
}

/** One round, streamed and stopped as `suggest` does it. Empty if the answer holds no command. */
export async function askOnce(prompt: Message[], ollama: Ollama, model: string): Promise<string> {
  const [command = ""] = await complete(prompt, 0, { ollama, model }).catch((error) => {
    if (isOllamaError(error) && error.code === "ollama_bad_answer") return [];
    throw error;
  });
  return command;
}

export async function judge({ primary }: Question, command: string, machine: Machine): Promise<Verdict> {
  const { suggestion } = await review(command, machine);
  const used = (await readScript(command)).invocations.flatMap((invocation) => {
    const tool = basename(invocation.program);
    return [commandName(tool), `${tool}-${fromSubcommand(invocation)[0]}`];
  });
  const names = machine.manual.files().find((file) => file.names.includes(primary))?.names ?? [primary];
  const passes = command !== "" && suggestion.warnings.length === 0;
  return { rightTool: names.some((name) => used.includes(commandName(name))), passes };
}
