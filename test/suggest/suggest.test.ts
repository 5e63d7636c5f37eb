import { expect, test } from "bun:test";
import { existsSync, statSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { Ollama } from "../../src/retrieval/ollama.ts";
import { never, StandInOllama } from "../support/ollama.ts";
import { machineWith, resultOf } from "../support/retrieval.ts";
import { BINARY, scratchDir } from "../support/sandbox.ts";

const machine = machineWith("ls", "find", "tar", "grep", "sort", "du", "wc");
const QUESTION = "find files larger than 100 MB";
const ask = (ollama, args = [], env = {}) =>
  resultOf(machine, ["suggest", ...args, QUESTION], { env: { OLLAMA_HOST: ollama.host, ...env } });

test("a question gets ranked matches and checked commands, and none is run", async () => {
  using ollama = new StandInOllama();
  ollama.answers = ["find . -size +100M", "touch ran", "find . --big"];
  const result = await ask(ollama, ["--count", "3"]);
  expect(result).toMatchObject({
    $schema: "ultragit-suggest/v1",
    query: QUESTION,
    mode: "model",
    context: { project_type: null, marker_files: [], cwd: machine.dir },
    suggestions: [
      {
        command: "find . -size +100M",
        title: "search for files in a directory hierarchy",
        explanation: "find: search for files in a directory hierarchy.",
        flags: [{ flag: "-size", text: expect.stringContaining("units of space") }],
        risk_level: "safe",
        warnings: [],
      },
      { command: "touch ran", risk_level: "moderate", warnings: [] },
    ],
  });
  expect(result.warnings).toBeUndefined();
  expect(result.matches[0]).toMatchObject({ tool_name: "find", section: "1" });
  expect(result.matches[0].options[0].flags).toStartWith("-size");
  const scores = result.matches.map(({ score }) => score);
  expect(scores).toEqual(scores.toSorted().reverse());
  expect(scores).toHaveLength(3);
  expect(existsSync(machine.path("ran"))).toBe(false);
  expect(ollama.sentTo("/api/chat")[0]).toMatchObject({
    model: "qwen2.5-coder:1.5b",
    truncate: false,
    think: false,
    options: { temperature: 0, num_ctx: 8192 },
  });
  expect(ollama.sentTo("/api/embed")[0].input[0]).toStartWith("search_query: find files");
});

test("--count, --tools and --model are obeyed, and --no-generate asks no chat model", async () => {
  using ollama = new StandInOllama();
  ollama.models.other = "digest-3";
  ollama.answers = ["find .", "du"];
  const { matches, suggestions } = await ask(ollama, ["--count", "1", "--tools", "1", "--model", "other"]);
  expect([matches.length, suggestions.map(({ command }) => command)]).toEqual([1, ["find ."]]);
  expect(await ask(ollama, ["--no-generate"])).toMatchObject({ mode: "search", suggestions: [] });
  expect(ollama.sentTo("/api/chat").map(({ model }) => model)).toEqual(["other"]);
});

test("--print gives the bare command and its danger on stderr, or else nothing", async () => {
  using ollama = new StandInOllama();
  ollama.answers = ["find . -size +100M -delete"];
  const printed = await machine.start(["suggest", "--print", QUESTION], { env: { OLLAMA_HOST: ollama.host } }).done;
  expect(printed).toEqual({
    status: 0,
    stdout: "find . -size +100M -delete\n",
    stderr: expect.stringContaining("destructive"),
  });
  expect(await machine.start(["suggest", "--print", QUESTION]).done).toMatchObject({ status: 1, stdout: "" });
});

test("the terminal view shows the command, its risk and its warnings", async () => {
  using ollama = new StandInOllama();
  ollama.answers = ["find . --big -delete"];
  const { stdout } = await machine.start(["suggest", "--format", "pretty", QUESTION], {
    env: { OLLAMA_HOST: ollama.host },
  }).done;
  expect(stdout).toMatch(/destructive\n +find \. --big -delete\n.*--big is not in.*consulted: find\(1\)/s);
});

const lastTurns = (ollama) => ollama.sentTo("/api/chat").map(({ messages }) => messages.at(-1).content);

test("a wrong flag gets one more request, with that tool's page alone", async () => {
  using ollama = new StandInOllama();
  ollama.answers = ["find . --by-size", "find . -size +100M"];
  const { suggestions } = await ask(ollama, ["--count", "1"]);
  expect(suggestions).toMatchObject([{ command: "find . -size +100M", warnings: [] }]);
  expect(lastTurns(ollama)[1]).toMatch(/^find: .*\n {2}-size .*(\n {2}-.*){2}\nTask: .*$/);
});

test.each([
  ["takes the hint", "find . -size +100M", ["find . -size +100M", "sort big"]],
  ["does not", "wc big", ["sort big"]],
])("a draft that overlooks the best match is asked for again, and the model %s", async (_, second, commands) => {
  using ollama = new StandInOllama();
  ollama.answers = ["sort big", second, "sort big"];
  const { suggestions } = await ask(ollama, ["--count", "2"]);
  expect(suggestions.map(({ command }) => command)).toEqual(commands);
  expect(lastTurns(ollama).slice(0, 2)).toEqual([
    `Task: ${QUESTION}`,
    expect.stringMatching(/^find: search for files/),
  ]);
});

test.each([
  ["is wrong too", "unheard-of", undefined],
  ["fails", [{ error: "out of memory" }], [expect.stringContaining("out of memory")]],
])("if the second answer %s, the first is given with its warning", async (_, second, warnings) => {
  using ollama = new StandInOllama();
  ollama.answers = ["find . --big", second];
  const result = await ask(ollama);
  expect(result.suggestions).toMatchObject([
    { command: "find . --big", warnings: ["--big is not in this machine's man page for find"] },
  ]);
  expect([result.warnings, ollama.sentTo("/api/chat").length]).toEqual([warnings, 2]);
});

test("a model that has shown itself fast is given more of the manual, after the same fixed text", async () => {
  using ollama = new StandInOllama();
  ollama.answers = ["find . -size +100M"];
  ollama.tokensPerSecond = 200;
  await ask(ollama, ["--count", "1"]);
  await ask(ollama, ["--count", "1"]);
  const [first, second] = ollama.sentTo("/api/chat").map(({ messages }) => messages);
  expect(second.slice(0, -1)).toEqual(first.slice(0, -1));
  expect(first.at(-1).content.length).toBeLessThan(200);
  expect(second.at(-1).content.length).toBeWithin(3000, 8200);
});

test("a slow model is waited for while it loads, thinks and writes, and is asked for one command", async () => {
  using ollama = new StandInOllama();
  Object.assign(ollama, { loadingMs: 2500, pauseMs: 300 });
  ollama.answers = [[...Array(8).fill({ thinking: "rm\n" }), { content: "find ." }, { content: " -size +100M" }]];
  const { suggestions, warnings } = await ask(ollama, [], { ULTRAGIT_OLLAMA_TIMEOUT: "2" });
  expect([suggestions[0].command, warnings]).toEqual(["find . -size +100M", undefined]);
  expect(ollama.sentTo("/api/chat")).toHaveLength(1);
});

const hasIpv6 = Object.values(networkInterfaces()).some((all) => all.some(({ address }) => address === "::1"));

test.if(hasIpv6)("a server on the IPv6 loopback address is reached", async () => {
  using ollama = new StandInOllama("::1");
  ollama.answers = ["ls -S"];
  const { suggestions, warnings } = await ask(ollama, ["--count", "1"]);
  expect([suggestions[0].command, warnings]).toEqual(["ls -S", undefined]);
});

test("the answer is given as soon as the command is complete", async () => {
  using ollama = new StandInOllama();
  ollama.answers = [[{ content: "ls -S\nThis" }, never]];
  const { suggestions } = await ask(ollama, ["--count", "1"], { ULTRAGIT_OLLAMA_TIMEOUT: "0" });
  expect(suggestions[0].command).toBe("ls -S");
});

test("a server that falls silent in the middle of a command gives none, and is not asked again", async () => {
  using ollama = new StandInOllama();
  ollama.answers = [[{ content: "find /" }, never]];
  const result = await ask(ollama, [], { ULTRAGIT_OLLAMA_TIMEOUT: "1" });
  expect(result).toMatchObject({ suggestions: [], warnings: [expect.stringContaining("did not answer within 1 s")] });
  expect(ollama.sentTo("/api/chat")).toHaveLength(1);
});

test("a server that is alive but never begins is given up after ten timeouts", async () => {
  using ollama = new StandInOllama();
  ollama.intercept = (path) => path === "/api/chat" && never();
  const answer = new Ollama(ollama.host, 0.2).chat({ model: "any" }).next();
  await expect(answer).rejects.toThrow("did not answer within 2 s");
  expect(ollama.sentTo("/api/chat")).toHaveLength(1);
});

test("on a terminal the matches are shown before the model answers", async () => {
  using ollama = new StandInOllama();
  const shown = Promise.withResolvers();
  ollama.answers = [[() => shown.promise, { content: "ls -S" }]];
  let screen = "";
  const data = (_, bytes) => {
    screen += Buffer.from(bytes);
    if (screen.includes("search for files")) shown.resolve({});
  };
  const closed = Promise.withResolvers();
  const env = { ...machine.env, NO_COLOR: "1", OLLAMA_HOST: ollama.host };
  Bun.spawn([BINARY, "suggest", QUESTION], { cwd: machine.dir, env, terminal: { data, exit: closed.resolve } });
  await closed.promise;
  expect(screen).toMatch(/find\(1\) search for files.*-size.*ls -S.*-S +sort by file size/s);
});

test("a bad answer or a passing failure is tried again", async () => {
  using ollama = new StandInOllama();
  ollama.answers = ["I cannot say.", "ls"];
  ollama.intercept = (path) =>
    path === "/api/chat" && ollama.sentTo(path).length === 1 && Response.json({ error: "busy" }, { status: 503 });
  expect((await ask(ollama)).suggestions).toMatchObject([{ command: "ls" }]);
  const [, second, third] = ollama.sentTo("/api/chat");
  expect(third.options.temperature).toBeGreaterThan(second.options.temperature);
});

test("after three bad answers the matches come with a warning", async () => {
  using ollama = new StandInOllama();
  ollama.answers = ["I would use find."];
  const result = await ask(ollama);
  expect(result).toMatchObject({
    mode: "search",
    complete: false,
    warnings: [expect.stringContaining("could not be used")],
  });
  expect(result.matches[0].tool_name).toBe("find");
  expect(ollama.sentTo("/api/chat")).toHaveLength(3);
});

test.each([
  ["is down", (ollama) => ollama[Symbol.dispose](), /cannot reach.*`ollama serve`/],
  [
    "is another server",
    (ollama) => (ollama.intercept = () => new Response("<html>")),
    /does not answer as Ollama.*OLLAMA_HOST/,
  ],
  [
    "has no such path",
    (ollama) => (ollama.intercept = () => new Response("no", { status: 404 })),
    /does not answer as Ollama/,
  ],
  ["lacks the model", (ollama) => delete ollama.models["qwen2.5-coder:1.5b"], /`ollama pull qwen2\.5-coder:1\.5b`/],
  [
    "hangs",
    (ollama) => (ollama.intercept = (path) => path !== "/api/tags" && never()),
    /did not answer within 1 s.*Restart/,
  ],
])("when Ollama %s, keyword matches come with one warning that has the fix", async (_, fault, warning) => {
  using ollama = new StandInOllama();
  const { host } = ollama;
  fault(ollama);
  const result = await ask({ host }, [], { ULTRAGIT_OLLAMA_TIMEOUT: "1" });
  expect(result).toMatchObject({ mode: "search", suggestions: [], warnings: [expect.stringMatching(warning)] });
  expect(result.matches[0].tool_name).toBe("find");
});

test("neither a proxy nor a redirection takes the question to another host", async () => {
  using ollama = new StandInOllama();
  using other = new StandInOllama();
  ollama.intercept = (path) => path === "/api/chat" && Response.redirect(`http://${other.host}${path}`, 307);
  const proxy = `http://${other.host}`;
  expect((await ask(ollama, [], { HTTP_PROXY: proxy, http_proxy: proxy })).mode).toBe("search");
  expect(ollama.sentTo("/api/chat")).toHaveLength(1);
  expect(other.requests).toEqual([]);
});

test.each(["kjh wqoiu zzxcv", "?!"])("%p matches no tool", async (question) => {
  const { status, stdout, stderr } = await machine.start(["suggest", question]).done;
  expect([status, stdout, JSON.parse(stderr).error.code]).toEqual([1, "", "no_matching_tools"]);
});

test.each([[["x".repeat(2001)]], [[" "]], [["--count", "4", "x"]], [["--print", "--no-generate", "x"]]])(
  "bad usage is refused (%#)",
  (args) => {
    expect(machine.error(["suggest", ...args]).status).toBe(2);
  },
);

test("no man, and no pages, are errors that say so", async () => {
  const codeWith = async (env) =>
    JSON.parse((await machine.start(["suggest", QUESTION], { env }).done).stderr).error.code;
  expect(await codeWith({ PATH: scratchDir() })).toBe("man_not_found");
  expect(await codeWith({ MANPATH: scratchDir() })).toBe("no_man_pages");
});

test("the executable, with LanceDB inside, is under 250 MB", () => {
  expect(statSync(BINARY).size).toBeLessThan(250e6);
});
