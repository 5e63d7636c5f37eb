// `suggest` beside a bare prompt, which has the same instruction and examples but no man pages and no second round:
// how often the command uses the right tool and passes our checks, and how long it takes.
// Usage: OLLAMA_HOST=… ULTRAGIT_MODEL=… ULTRAGIT_EMBED_MODEL=… bun scripts/benchmarks/suggest/model.ts QUESTIONS ROOT LOG [COUNT]
// Ollama caches only its last prompt, so the bare prompt goes to a second server, at BARE_OLLAMA_HOST.
// ROOT holds unpacked packages: their pages are the manual, and their programs count as installed. None is run.
// Each answer is appended to LOG, from which a later run carries on up to COUNT questions.
import { appendFileSync, mkdtempSync, readFileSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { isOllamaError, Ollama } from "../../../src/retrieval/ollama.ts";
import { review } from "../../../src/suggest/check/review.ts";
import { readScript } from "../../../src/suggest/check/script.ts";
import { fromSubcommand } from "../../../src/suggest/check/wrappers.ts";
import { complete } from "../../../src/suggest/generate.ts";
import { Manual } from "../../../src/suggest/man/manual.ts";
import { EXAMPLES, INSTRUCTION } from "../../../src/suggest/prompt.ts";
import { median, ULTRAGIT } from "../scale/runner.ts";
import { percent, type Question, readQuestions, spentOn } from "./questions.ts";

const [questions, root, log, count = "50"] = process.argv.slice(2);
const { OLLAMA_HOST, BARE_OLLAMA_HOST, ULTRAGIT_MODEL: model } = process.env;
if (!questions || !root || !log || !OLLAMA_HOST || !BARE_OLLAMA_HOST || !model) {
  throw new Error("usage: OLLAMA_HOST=… BARE_OLLAMA_HOST=… ULTRAGIT_MODEL=… model.ts QUESTIONS ROOT LOG [COUNT]");
}

const programs = ["bin", "sbin", "usr/bin", "usr/sbin"].map((folder) => join(root, folder));
const MANPATH = join(root, "usr/share/man");
const env = { ...process.env, MANPATH, PATH: [process.env.PATH, ...programs].join(":"), ULTRAGIT_LOG: "debug" };
const manual = new Manual([MANPATH]);
const ollama = new Ollama(BARE_OLLAMA_HOST, 0);
const cwd = mkdtempSync(join(tmpdir(), "ultragit-bench-"));

interface Answer {
  /** Empty if there was none. */
  readonly command: string;
  readonly ms: number;
  readonly modelMs: number;
  readonly rounds: number;
}

type Outcome = Answer & { readonly rightTool: boolean; readonly passes: boolean };

async function askBare(question: string): Promise<Answer> {
  const prompt = [
    { role: "system", content: INSTRUCTION },
    ...EXAMPLES.flatMap(({ task, command }) => [
      { role: "user", content: `Task: ${task}` },
      { role: "assistant", content: command },
    ]),
    { role: "user", content: `Task: ${question}` },
  ];
  const start = performance.now();
  const [command = ""] = await complete(prompt, 0, { ollama, model: String(model) }).catch((error) => {
    if (isOllamaError(error) && error.code === "ollama_bad_answer") return [];
    throw error;
  });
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

async function judge({ primary }: Question, answer: Answer): Promise<Outcome> {
  const { suggestion } = await review(answer.command, { manual, env, cwd });
  const used = (await readScript(answer.command)).invocations.flatMap((invocation) => {
    const tool = basename(invocation.program);
    return [tool.replace(/^awk$/, "gawk"), `${tool}-${fromSubcommand(invocation)[0]}`];
  });
  const names = manual.files().find((file) => file.names.includes(primary))?.names ?? [primary];
  const passes = answer.command !== "" && suggestion.warnings.length === 0;
  return { ...answer, rightTool: names.some((name) => used.includes(name)), passes };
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
    row[method] = await judge(question, await METHODS[method](question.question));
  }
  rows.push(row);
  appendFileSync(log, `${JSON.stringify({ ...question, ...row })}\n`);
}
rmdirSync(cwd);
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
