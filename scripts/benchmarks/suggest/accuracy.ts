// How often the right tool is among `suggest`'s three matches, beside BM25 over NAME lines, which is all `apropos` has.
// Usage: OLLAMA_HOST=… ULTRAGIT_EMBED_MODEL=… bun scripts/benchmarks/suggest/accuracy.ts QUESTIONS ROOT
// The last row is of an executable that is built without the popular tools and everyday descriptions of familiar.ts.
// QUESTIONS is JSON Lines of {question, primary}. ROOT holds unpacked packages, whose pages are the manual.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { scoreTexts } from "../../../src/retrieval/ranking.ts";
import { toTerms } from "../../../src/retrieval/terms.ts";
import { Manual } from "../../../src/suggest/man/manual.ts";
import { mapConcurrently } from "../../../src/support/streams.ts";
import { compile } from "../../lib/compile.ts";
import { ULTRAGIT } from "../scale/runner.ts";
import { percent, readQuestions } from "./questions.ts";

const [questions, root] = process.argv.slice(2);
if (!questions || !root || !process.env.OLLAMA_HOST) throw new Error("usage: OLLAMA_HOST=… accuracy.ts QUESTIONS ROOT");

const NONSENSE = [
  "kjh wqoiu zzxcv mnbv",
  "flibber jabber wocky snark",
  "aaaa bbbb cccc dddd",
  "purple elephants dance beneath the moon",
  "my grandmother bakes excellent pies",
  "who won the football championship",
  "?!?! ... ###",
  "banana banana banana",
  "fhqwhgads",
  "the of and to a",
];

const env = { ...process.env, MANPATH: join(root, "usr/share/man") };
const manual = new Manual([env.MANPATH]);
const pages = manual.files().map(({ names, path }) => ({ names, line: `${names} ${manual.read(path).description}` }));
const run = (executable: string, ...args: string[]): Promise<string> =>
  Bun.$`${executable} ${args}`.env(env).cwd(tmpdir()).nothrow().text();

const scratch = mkdtempSync(join(tmpdir(), "ultragit-bench-"));
const unfamiliar = join(scratch, "ultragit");
const contents = "export const FAMILIAR_VERSION = 0; export const findPopularity = () => ({ weight: 0, jobs: [] });";
await compile(unfamiliar, undefined, [
  { name: "no familiar tools", setup: (build) => void build.onLoad({ filter: /familiar\.ts$/ }, () => ({ contents })) },
]);

async function matches(executable: string, question: string, ...flags: string[]): Promise<string[]> {
  const printed = await run(executable, "suggest", "--no-generate", ...flags, "--", question);
  return printed ? JSON.parse(printed).matches.map(({ tool_name }: { tool_name: string }) => tool_name) : [];
}

async function byNameLines(question: string): Promise<string[]> {
  const scores = scoreTexts(
    pages.map(({ line }) => line),
    new Map(toTerms(question).map((term) => [term, 1])),
  );
  const ranked = pages
    .map(({ names }, index) => ({ name: names[0], score: scores[index] ?? 0 }))
    .filter(({ score }) => score > 0);
  return ranked
    .sort((a, b) => b.score - a.score)
    .slice(0, 3)
    .map(({ name }) => name);
}

const { tuning, heldOut } = readQuestions(questions);
const all = [...tuning, ...heldOut];
const methods: [name: string, executable: string, answer: (question: string) => Promise<string[]>][] = [
  ["NAME lines", ULTRAGIT, byNameLines],
  ["keyword", ULTRAGIT, (question) => matches(ULTRAGIT, question, "--embed-model", "none")],
  ["with embeddings", ULTRAGIT, (question) => matches(ULTRAGIT, question)],
  ["the same without familiar.ts", unfamiliar, (question) => matches(unfamiliar, question)],
];
const table = [];
for (const [method, executable, answer] of methods) {
  await run(executable, "index", "build", "man");
  const answers = await Array.fromAsync(
    mapConcurrently([...all.map(({ question }) => question), ...NONSENSE], 2, answer),
  );
  const hits = all.map(({ primary }, index) => answers[index]?.includes(primary) ?? false);
  table.push({
    method,
    tuning: percent(hits.slice(0, tuning.length)),
    "held out": percent(hits.slice(tuning.length)),
    all: percent(hits),
    "questions refused": answers.slice(0, all.length).filter((names) => names.length === 0).length,
    "nonsense refused": percent(answers.slice(all.length).map((names) => names.length === 0)),
  });
}
rmSync(scratch, { recursive: true });
console.table(table);
