// Times the man index and `suggest`, on the pages under ROOT and on this machine's own.
// Usage: OLLAMA_HOST=… ULTRAGIT_EMBED_MODEL=… bun scripts/benchmarks/suggest/speed.ts ROOT
// The chat model is a stand-in that answers at once; model.ts times a real one.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Manual } from "../../../src/suggest/man/manual.ts";
import { median, ULTRAGIT } from "../scale/runner.ts";
import { spentOn } from "./questions.ts";

const [root] = process.argv.slice(2);
const { OLLAMA_HOST, ULTRAGIT_EMBED_MODEL } = process.env;
if (!root || !OLLAMA_HOST || !ULTRAGIT_EMBED_MODEL) throw new Error("usage: OLLAMA_HOST=… speed.ts ROOT");

const QUESTIONS = [
  ["find files larger than 100 MB", "find . -size +100M"],
  ["list hidden files", "ls -a"],
  ["extract a tar archive into another folder", "tar -xf a.tar -C out"],
  ["resume an interrupted download", "curl -C - -O https://example.com/a"],
  ["count the lines that contain a word", "grep -c word file"],
] as const;
const KEYWORD_ONLY = { ULTRAGIT_EMBED_MODEL: "none" };

const cache = mkdtempSync(join(tmpdir(), "ultragit-bench-"));
const corpus = { MANPATH: join(root, "usr/share/man") };
const table: { measure: string; ms: number; baseline: string }[] = [];
const record = (measure: string, ms: number, baseline = ""): number =>
  table.push({ measure, ms: Math.round(ms), baseline });

using standIn = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    const { pathname } = new URL(request.url);
    const body = await request.text();
    if (pathname !== "/api/chat")
      return fetch(`http://${OLLAMA_HOST}${pathname}`, body ? { method: "POST", body } : {});
    const command = QUESTIONS.find(([question]) => body.includes(question))?.[1];
    return Response.json({ message: { content: command }, done: true });
  },
});

async function run(
  command: string[],
  env: Record<string, string | undefined>,
): Promise<{ ms: number; stdout: string; log: string }> {
  const start = performance.now();
  const all = { ...process.env, XDG_CACHE_HOME: cache, ULTRAGIT_LOG: "debug", ...env };
  const child = Bun.spawn(command, { cwd: cache, env: all, stderr: "pipe" });
  const [stdout, log, status] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (status !== 0) throw new Error(`${command.join(" ")} failed: ${log}`);
  return { ms: performance.now() - start, stdout, log };
}

async function timeQuestions(label: string, env: Record<string, string | undefined>): Promise<void> {
  const served = { OLLAMA_HOST: `127.0.0.1:${standIn.port}`, ULTRAGIT_MODEL: ULTRAGIT_EMBED_MODEL, ...env };
  const runs = [];
  for (const [question] of [...QUESTIONS, ...QUESTIONS, ...QUESTIONS])
    runs.push(await run([ULTRAGIT, "suggest", "--count", "1", question], served));
  const vectorMs = median(runs.map(({ log }) => spentOn("vector search", log)));
  if (vectorMs > 0) record(`${label}: vector search`, vectorMs);
  record(
    `${label}: a whole answer, without Ollama's time`,
    median(runs.map(({ ms, log }) => ms - spentOn("Ollama \\w+", log))),
  );
}

try {
  const machine = { MANPATH: undefined, ...KEYWORD_ONLY };
  const installed = `${(await Manual.open({ ...process.env, ...machine })).files().length} pages`;
  const first = await run([ULTRAGIT, "suggest", "--no-generate", QUESTIONS[0][0]], machine);
  record(`${installed}: first answer, with an empty cache`, first.ms);
  console.log(JSON.parse(first.stdout).warnings.at(-1));
  record(`${installed}: index the rest`, (await run([ULTRAGIT, "index", "build", "man"], machine)).ms);
  await timeQuestions(installed, machine);

  const files = new Manual([corpus.MANPATH]).files();
  const label = `${files.length} pages`;
  let rendering = 0;
  for (const { names, section } of files) rendering += (await run(["man", "-P", "cat", section, names[0]], corpus)).ms;
  const { ms } = await run([ULTRAGIT, "index", "build", "man"], { ...corpus, ...KEYWORD_ONLY });
  record(`${label}: keyword index`, ms, `man -P cat ${Math.round(rendering)} ms; ratio ${(ms / rendering).toFixed(3)}`);
  record(`${label}: embed`, (await run([ULTRAGIT, "index", "build", "man"], corpus)).ms);
  await timeQuestions(label, corpus);
} finally {
  console.table(table);
  rmSync(cache, { recursive: true });
}
