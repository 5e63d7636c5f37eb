// `suggest` beside a bare prompt, which has the same instruction and examples but no man pages and no second round:
// how often the command uses the right tool and passes our checks, and how long it takes.
// Usage: OLLAMA_HOST=… ULTRAGIT_MODEL=… ULTRAGIT_EMBED_MODEL=… bun scripts/benchmarks/suggest/model.ts QUESTIONS ROOT LOG [COUNT]
// Ollama caches only its last prompt, so the bare prompt goes to a second server, at BARE_OLLAMA_HOST.
// ROOT holds unpacked packages: their pages are the manual, and their programs count as installed. None is run.
// Each answer is appended to LOG, from which a later run carries on up to COUNT questions.
import { appendFileSync, readFileSync } from "node:fs";
import { Ollama } from "../../../src/retrieval/ollama.ts";
import { median, ULTRAGIT } from "../scale/runner.ts";
import { askOnce, barePrompt, judge, openMachine, type Verdict } from "./bench.ts";
import { percent, readQuestions, spentOn } from "./questions.ts";

const [questions, root, log, count = "50"] = process.argv.slice(2);
const { OLLAMA_HOST, BARE_OLLAMA_HOST, ULTRAGIT_MODEL: model = "" } = process.env;
if (!questions || !root || !log || !OLLAMA_HOST || !BARE_OLLAMA_HOST || !model) {
  throw new Error("usage: OLLAMA_HOST=… BARE_OLLAMA_HOST=… ULTRAGIT_MODEL=… model.ts QUESTIONS ROOT LOG [COUNT]");
}

using machine = openMachine(root);
const { cwd } = machine;
const env = { ...machine.env, ULTRAGIT_LOG: "debug" };
const ollama = new Ollama(BARE_OLLAMA_HOST, 0);

interface Answer {
  /** Empty if there was none. */
  readonly command: string;
  readonly ms: number;
  readonly modelMs: number;
  readonly rounds: number;
}

type Outcome = Answer & Verdict;

async function askBare(question: string): Promise<Answer> {
  const start = performance.now();
  const command = await askOnce(barePrompt(question), ollama, model);
  const ms = performance.now() - start;
  return { command, ms, modelMs: ms, rounds: 1 };
}

async function askSuggest(question: string): Promise<Answer> {
  const start = performance.now();
  const child = Bun.spawn([ULTRAGIT, "suggest", "--", question], { cwd, env, stderr: "pipe" });
  const [stdout, debug] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return {
    command: (stdout && JSON.parse(stdout).suggestions[0]?.command) ?? "",
    ms: performance.now() - start,
    modelMs: spentOn("Ollama \\w+", debug),
    rounds: debug.split("Ollama chat took").length - 1,
  };
}

const METHODS = { suggest: askSuggest, bare: askBare };
type Method = keyof typeof METHODS;
const ORDER: readonly Method[] = ["suggest", "bare"];

// This loads the models, and leaves the fixed text of each prompt in its server's cache.
for (const method of ORDER) {
  const { ms } = await METHODS[method]("list hidden files");
  console.log(`First answer of ${method}: ${Math.round(ms)} ms`);
}

appendFileSync(log, "");
const rows = Bun.JSONL.parse(readFileSync(log, "utf8")) as Record<Method, Outcome>[];
for (const question of readQuestions(questions).heldOut.slice(rows.length, Number(count))) {
  const row = {} as Record<Method, Outcome>;
  for (const method of rows.length % 2 === 0 ? ORDER : ORDER.toReversed()) {
    const answer = await METHODS[method](question.question);
    row[method] = { ...answer, ...(await judge(question, answer.command, machine)) };
  }
  rows.push(row);
  appendFileSync(log, `${JSON.stringify({ ...question, ...row })}\n`);
}
console.table(
  ORDER.map((method) => {
    const all = rows.map((row) => row[method]);
    return {
      method,
      answered: all.filter(({ command }) => command !== "").length,
      "right tool": all.filter(({ rightTool }) => rightTool).length,
      passes: all.filter(({ passes }) => passes).length,
      both: percent(all.map(({ rightTool, passes }) => rightTool && passes)),
      "asked again": all.filter(({ rounds }) => rounds > 1).length,
      "median ms": Math.round(median(all.map(({ ms }) => ms))),
      "the model's": Math.round(median(all.map(({ modelMs }) => modelMs))),
      ours: Math.round(median(all.map(({ ms, modelMs }) => ms - modelMs))),
    };
  }),
);
