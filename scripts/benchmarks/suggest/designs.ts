// Compares ways to ask the model, in one round each, on the first COUNT questions of the tuning half.
// Usage: OLLAMA_HOST=… ULTRAGIT_MODEL=… ULTRAGIT_EMBED_MODEL=… bun scripts/benchmarks/suggest/designs.ts QUESTIONS ROOT [COUNT [DESIGN…]]
import { Ollama as Client, type Message } from "ollama/browser";
import { Ollama } from "../../../src/retrieval/ollama.ts";
import { readAnswer } from "../../../src/suggest/answer.ts";
import { scanDirectory } from "../../../src/suggest/directory.ts";
import { MODEL_OPTIONS } from "../../../src/suggest/generate.ts";
import { buildPrompt, type Request } from "../../../src/suggest/prompt.ts";
import { retrieve } from "../../../src/suggest/retrieve.ts";
import { Warnings } from "../../../src/support/reporter.ts";
import { median } from "../scale/runner.ts";
import { askOnce, barePrompt, judge, openMachine } from "./bench.ts";
import { percent, readQuestions } from "./questions.ts";

const [path, root, count = "15", ...chosen] = process.argv.slice(2);
const { OLLAMA_HOST, ULTRAGIT_MODEL: model = "", ULTRAGIT_EMBED_MODEL } = process.env;
if (!path || !root || !OLLAMA_HOST || !model || !ULTRAGIT_EMBED_MODEL) {
  throw new Error("usage: OLLAMA_HOST=… ULTRAGIT_MODEL=… designs.ts QUESTIONS ROOT [COUNT [DESIGN…]]");
}

using machine = openMachine(root);
const ollama = new Ollama(OLLAMA_HOST, 0);
const client = new Client({ host: ollama.url });
const options = { ...MODEL_OPTIONS, num_predict: 200, temperature: 0 };
const EXAMPLES_LENGTH = 400;

async function askForJson(request: Request): Promise<string> {
  const messages = buildPrompt(request, 0).map(({ role, content }) => ({
    role,
    content: role === "assistant" ? JSON.stringify({ command: content }) : content,
  }));
  const format = { type: "object", properties: { command: { type: "string" } }, required: ["command"] };
  const { message, done_reason } = await client.chat({ model, messages, format, options });
  return done_reason === "stop" ? JSON.parse(message.content).command : "";
}

/** /api/generate has no turns, so the examples are part of one text. */
async function askToGenerate(request: Request): Promise<string> {
  const [system, ...turns] = buildPrompt(request, 0);
  const lines = turns.map(({ role, content }) => (role === "assistant" ? `Command: ${content}\n` : content));
  const prompt = `${lines.join("\n")}\nCommand:`;
  const stream = await client.generate({ model, system: system?.content, prompt, options, stream: true });
  let answer = "";
  try {
    for await (const { response, done } of stream) {
      answer += response;
      const [command] = readAnswer(answer, done) ?? [];
      if (command) return command;
    }
  } catch (error) {
    console.error(`${request.question}: ${error}`);
  } finally {
    stream.abort();
  }
  return "";
}

/** Adds what the matches' EXAMPLES sections say of the question, where they have any. */
function withExamples(request: Request): Message[] {
  const prompt = buildPrompt(request, 0);
  const examples = request.matches
    .flatMap(({ passages }) => passages.matching.filter(({ section }) => section.includes("EXAMPLE")).slice(0, 2))
    .map(({ tag, text }) => `${tag} ${text}`.trim())
    .join("\n");
  const content = `Examples:\n${examples.slice(0, EXAMPLES_LENGTH)}\n${prompt.at(-1)?.content}`;
  return examples ? prompt.with(-1, { role: "user", content }) : prompt;
}

const DESIGNS: Record<string, (request: Request) => Promise<string>> = {
  bare: ({ question }) => askOnce(barePrompt(question), ollama, model),
  short: (request) => askOnce(buildPrompt(request, 0), ollama, model),
  passages: (request) => askOnce(buildPrompt(request, 1000), ollama, model),
  examples: (request) => askOnce(withExamples(request), ollama, model),
  json: askForJson,
  generate: askToGenerate,
};

const embedding = { ollama, model: ULTRAGIT_EMBED_MODEL };
const retrieval = { ...machine, directory: scanDirectory(machine.cwd), embedding, report: new Warnings() };
async function toRequest(question: string): Promise<Request> {
  return { question, ...(await retrieve(question, 3, retrieval)), directory: retrieval.directory, count: 1 };
}

const questions = readQuestions(path).tuning.slice(0, Number(count));
const table = [];
for (const [design, ask] of Object.entries(DESIGNS).filter(([name]) => chosen.length === 0 || chosen.includes(name))) {
  // This leaves the design's fixed text in Ollama's cache.
  await ask(await toRequest("list hidden files"));
  const rows = [];
  for (const question of questions) {
    const request = await toRequest(question.question);
    const start = performance.now();
    const command = await ask(request);
    const row = { command, ms: performance.now() - start, ...(await judge(question, command, machine)) };
    console.error(JSON.stringify({ design, primary: question.primary, ...row }));
    rows.push(row);
  }
  table.push({
    design,
    "right tool and passes": percent(rows.map(({ rightTool, passes }) => rightTool && passes)),
    "median ms": Math.round(median(rows.map(({ ms }) => ms))),
  });
}
console.table(table);
