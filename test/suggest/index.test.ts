import { expect, test } from "bun:test";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { manHealth, ollamaHealth } from "../../src/suggest/health.ts";
import { collectionFolder } from "../../src/suggest/man/collections.ts";
import { Manual } from "../../src/suggest/man/manual.ts";
import { never, StandInOllama } from "../support/ollama.ts";
import { machineWith, pageSource, resultOf } from "../support/retrieval.ts";
import { scratchDir } from "../support/sandbox.ts";

function machine(ollama) {
  const sandbox = machineWith("ls", "wc");
  const { env } = sandbox;
  if (ollama) env.OLLAMA_HOST = ollama.host;
  const suggest = (question, options) => resultOf(sandbox, ["suggest", "--no-generate", question], options);
  return {
    sandbox,
    suggest,
    folder: collectionFolder(new Manual([env.MANPATH]), env, "main"),
    install: (name, source) => writeFileSync(join(env.MANPATH, "man1", `${name}.1`), source),
    remove: (name) => rmSync(join(env.MANPATH, "man1", `${name}.1`)),
    tools: async (question) => (await suggest(question)).matches.map(({ tool_name }) => tool_name),
    index: async (...args) => (await resultOf(sandbox, ["index", ...args])).indexes.find(({ name }) => name === "man"),
  };
}

const documentsEmbedded = (ollama) =>
  ollama.sentTo("/api/embed").flatMap(({ input }) => input.filter((text) => text.startsWith("search_document")));

test("the index follows the packages that come and go, and embeds only what is new", async () => {
  using ollama = new StandInOllama();
  const { install, remove, tools, index } = machine(ollama);
  expect((await index("status")).state).toBe("missing");
  expect(await index("build", "man")).toMatchObject({
    state: "current",
    detail: "2 pages, 2 embedded with nomic-embed-text",
  });
  ollama.requests.length = 0;
  install("it's", pageSource("it's", "count llamas"));
  expect((await index("status")).state).toBe("behind");
  expect((await tools("count llamas"))[0]).toBe("it's");
  expect(documentsEmbedded(ollama)).toEqual([expect.stringContaining("llamas"), expect.stringContaining("llamas")]);
  remove("it's");
  expect(await tools("count llamas")).not.toContain("it's");
  expect((await index("status")).detail).toBe("2 pages, 2 embedded with nomic-embed-text");
});

test("another embedding model, even under the same name, replaces the vectors", async () => {
  using ollama = new StandInOllama();
  const { tools } = machine(ollama);
  await tools("count words");
  Object.assign(ollama, {
    models: { "nomic-embed-text:latest": "newer" },
    dimensions: 480,
    synonyms: { talli: "count", verbiag: "word" },
  });
  expect((await tools("tally verbiage"))[0]).toBe("wc");
});

test("a build that is killed loses nothing that it had saved, and leaves no lock", async () => {
  using ollama = new StandInOllama();
  const { sandbox, install, index } = machine(ollama);
  for (let n = 0; n < 40; n++) install(`tool${n}`, pageSource(`tool${n}`, `job${n}`));
  // The first build fails part of the way through, and the second is killed.
  ollama.intercept = (path) =>
    path === "/api/embed" && documentsEmbedded(ollama).length > 40 && Response.json({ error: "no" }, { status: 400 });
  expect((await index("build", "man")).detail).toStartWith("42 pages, 16 embedded");
  const { child, done } = sandbox.start(["index", "build", "man"]);
  ollama.intercept = (_, body) => body?.input[0].startsWith("search_document") && (child.kill("SIGKILL") ?? never());
  await done;
  Object.assign(ollama, { intercept() {} }).requests.length = 0;
  expect((await index("build", "man")).detail).toStartWith("42 pages, 42 embedded");
  expect(documentsEmbedded(ollama)).toHaveLength(2 * 26);
});

test.each([
  ["**/*", (path) => writeFileSync(path, "garbage ".repeat(100))],
  ["**/data/*", (path) => writeFileSync(path, "")],
  ["**/_indices/**", rmSync],
  ["tables/vectors.lance/**", rmSync],
  ["state.json", rmSync],
])("damage to %s changes no answer", async (pattern, damage) => {
  using ollama = new StandInOllama();
  const { suggest, folder } = machine(ollama);
  const before = await suggest("count the lines of a directory listing");
  const files = [...new Bun.Glob(pattern).scanSync({ cwd: folder, absolute: true })];
  expect(files.length).toBeGreaterThan(0);
  for (const file of files) damage(file);
  expect(await suggest("count the lines of a directory listing")).toEqual(before);
});

test("with no cache to write to, the answer is the same", async () => {
  const { suggest } = machine();
  const file = join(scratchDir(), "file");
  writeFileSync(file, "");
  expect(await suggest("count words", { env: { XDG_CACHE_HOME: file, TMPDIR: scratchDir() } })).toEqual(
    await suggest("count words"),
  );
});

test("first runs at the same time agree, and index each page once", async () => {
  using ollama = new StandInOllama();
  const { suggest, index } = machine(ollama);
  const results = await Promise.all([1, 2, 3].map(() => suggest("count words")));
  expect(results).toEqual(Array(3).fill(await suggest("count words")));
  expect((await index("status")).detail).toStartWith("2 pages, 2 embedded");
});

test("an unreadable page is named, and the others still answer", async () => {
  const { sandbox, suggest } = machine();
  writeFileSync(join(sandbox.env.MANPATH, "man1/bad.1.gz"), "not gzip");
  const { matches, warnings } = await suggest("count words");
  expect(matches[0].tool_name).toBe("wc");
  expect(warnings).toContainEqual(expect.stringContaining("bad.1.gz"));
});

test("a huge suite waits for `index build man`, and the answer says so until then", async () => {
  using ollama = new StandInOllama();
  const { install, suggest, index } = machine(ollama);
  for (let n = 0; n < 1600; n++)
    install(`cloud_${n}`, pageSource(`cloud_${n}`, n === 7 ? "resize a cluster" : `count job${n}`));
  expect(await suggest("count words")).toMatchObject({
    complete: false,
    warnings: [expect.stringMatching(/partial.*1,600 man pages/)],
  });
  expect(await index("build", "man")).toMatchObject({
    state: "current",
    detail: expect.stringMatching(/^1,602 pages/),
  });
  const result = await suggest("resize a cluster");
  expect([result.matches[0].tool_name, result.warnings]).toEqual(["cloud_7", undefined]);
  expect((await suggest("count words")).matches[0].tool_name).toBe("wc");
});

test("the health checks give the fix for what is wrong", async () => {
  using ollama = new StandInOllama();
  const { env } = machine(ollama).sandbox;
  const settings = { model: "qwen2.5-coder:1.5b", embedModel: "nomic-embed-text", ollamaTimeout: 5 };
  expect(await manHealth(env)).toEqual({ ok: true, detail: "2 pages about commands", fix: null });
  expect(await manHealth({ ...env, MANPATH: scratchDir() })).toMatchObject({
    ok: false,
    fix: expect.stringContaining("MANPATH"),
  });
  expect((await ollamaHealth(env, settings)).ok).toBe(true);
  expect((await ollamaHealth(env, { ...settings, model: "absent" })).fix).toBe("Run `ollama pull absent`.");
});
