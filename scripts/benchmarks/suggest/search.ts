// How often `search` has the right note in its top three, on a clone of gotwalt/chronicle with its notes imported.
// Usage: OLLAMA_HOST=… ULTRAGIT_EMBED_MODEL=… bun scripts/benchmarks/suggest/search.ts CLONE
// The questions are model-written paraphrases. Each comes with a phrase that only the right note holds.
import { join } from "node:path";
import { Runner, ULTRAGIT } from "../scale/runner.ts";
import { percent } from "./questions.ts";

const [clone] = process.argv.slice(2);
if (!clone || !process.env.OLLAMA_HOST) throw new Error("usage: OLLAMA_HOST=… search.ts CLONE");

const runner = new Runner(clone);
const file = Bun.file(join(import.meta.dir, "chronicle-questions.jsonl"));
const questions = Bun.JSONL.parse(await file.text()) as { question: string; phrase: string }[];
runner.run([ULTRAGIT, "index", "build", "search"]);

for (const flags of [["--embed-model", "none"], []]) {
  const answers = questions.map(({ question, phrase }) => {
    const { mode, results } = JSON.parse(runner.run([ULTRAGIT, "search", "--limit", "3", ...flags, "--", question]));
    const rank = (results as { text: string }[]).findIndex(({ text }) => text.includes(phrase));
    if (rank < 0) console.error(`${mode} misses: ${question}`);
    return { mode, rank };
  });
  const [first, topThree] = [answers.map(({ rank }) => rank === 0), answers.map(({ rank }) => rank >= 0)];
  console.log(`${answers[0]?.mode}: first ${percent(first)}, top three ${percent(topThree)}`);
}
