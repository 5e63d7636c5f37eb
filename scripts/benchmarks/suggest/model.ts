// How often a chat model's first suggestion uses the right tool and passes our checks, with man pages and without.
// Usage: OLLAMA_HOST=… ULTRAGIT_MODEL=… ULTRAGIT_EMBED_MODEL=… bun scripts/benchmarks/suggest/model.ts QUESTIONS ROOT LOG
// ROOT holds unpacked packages: their pages are the manual, and their programs count as installed. None is run.
// Each answer is appended to LOG, from which a stopped run carries on.
import { appendFileSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isOllamaError, Ollama } from "../../../src/retrieval/ollama.ts";
import { review } from "../../../src/suggest/check/review.ts";
import { readScript } from "../../../src/suggest/check/script.ts";
import { fromSubcommand } from "../../../src/suggest/check/wrappers.ts";
import type { Directory } from "../../../src/suggest/directory.ts";
import { propose } from "../../../src/suggest/generate.ts";
import { Manual } from "../../../src/suggest/man/manual.ts";
import type { Match } from "../../../src/suggest/matching.ts";
import { retrieve } from "../../../src/suggest/retrieve.ts";
import { Warnings } from "../../../src/support/reporter.ts";
import { median } from "../scale/runner.ts";
import { percent, type Question, readQuestions } from "./questions.ts";

const [questions, root, log] = process.argv.slice(2);
const { OLLAMA_HOST, ULTRAGIT_MODEL = "", ULTRAGIT_EMBED_MODEL = "" } = process.env;
if (!questions || !root || !log || !OLLAMA_HOST) throw new Error("usage: OLLAMA_HOST=… model.ts QUESTIONS ROOT LOG");

const COUNT = 50;

const programs = ["bin", "sbin", "usr/bin", "usr/sbin"].map((folder) => join(root, folder));
const env = { ...process.env, PATH: [...programs, process.env.PATH].join(":") };
const manual = new Manual([join(root, "usr/share/man")]);
const ollama = new Ollama(OLLAMA_HOST, 0);
const directory: Directory = { project_type: null, marker_files: [], cwd: "/home/user" };
const retrieval = {
  manual,
  directory,
  embedding: { ollama, model: ULTRAGIT_EMBED_MODEL },
  env,
  report: new Warnings(),
};

interface Outcome {
  readonly command: string;
  readonly rightTool: boolean;
  readonly passes: boolean;
  readonly seconds: number;
}

async function ask({ question, primary }: Question, matches: readonly Match[]): Promise<Outcome> {
  const start = performance.now();
  const proposals = await propose({ question, matches, directory, count: 1 }, ollama, ULTRAGIT_MODEL).catch((error) => {
    if (isOllamaError(error) && error.code === "ollama_bad_answer") return [];
    throw error;
  });
  const seconds = (performance.now() - start) / 1000;
  const [first] = await review(proposals, { manual, env, cwd: directory.cwd });
  const command = first?.command ?? "";
  const used = (await readScript(command)).invocations.flatMap((invocation) => {
    const tool = basename(invocation.program);
    return [tool.replace(/^awk$/, "gawk"), `${tool}-${fromSubcommand(invocation)[0]}`];
  });
  const names = manual.files().find((file) => file.names.includes(primary))?.names ?? [primary];
  return {
    command,
    rightTool: names.some((name) => used.includes(name)),
    passes: first?.warnings.length === 0,
    seconds,
  };
}

appendFileSync(log, "");
const answers = Bun.JSONL.parse(readFileSync(log, "utf8")) as Record<"given" | "withheld", Outcome>[];
for (const question of readQuestions(questions).heldOut.slice(answers.length, COUNT)) {
  const matches = await retrieve(question.question, 3, retrieval);
  const answer = {
    question: question.question,
    given: await ask(question, matches),
    withheld: await ask(question, []),
  };
  answers.push(answer);
  appendFileSync(log, `${JSON.stringify(answer)}\n`);
}
for (const warning of retrieval.report.messages) console.error(`warning: ${warning}`);
console.table(
  (["given", "withheld"] as const).map((pages) => {
    const all = answers.map((answer) => answer[pages]);
    return {
      "man pages": pages,
      "right tool": percent(all.map(({ rightTool }) => rightTool)),
      "passes the checks": percent(all.map(({ passes }) => passes)),
      both: percent(all.map(({ rightTool, passes }) => rightTool && passes)),
      "median seconds": median(all.map(({ seconds }) => seconds)).toFixed(1),
    };
  }),
);
