// Run by scripts/test-live, which starts the server and names the models.
import { expect, test } from "bun:test";
import { StandInOllama } from "../support/ollama.ts";
import { machineWith, resultOf, sharingAddon } from "../support/retrieval.ts";
import { Sandbox } from "../support/sandbox.ts";

const { OLLAMA_HOST, ULTRAGIT_MODEL, ULTRAGIT_EMBED_MODEL } = process.env;
if (!OLLAMA_HOST || !ULTRAGIT_MODEL || !ULTRAGIT_EMBED_MODEL) throw new Error("run this through scripts/test-live");
const live = { OLLAMA_HOST, ULTRAGIT_MODEL, ULTRAGIT_EMBED_MODEL, ULTRAGIT_OLLAMA_TIMEOUT: "0" };

const machine = machineWith(
  ..."ls find grep sed tar sort du df wc cp rm mkdir date sleep shuf chmod git-reset".split(" "),
);
Object.assign(machine.env, live);
const suggest = (...args) => resultOf(machine, ["suggest", ...args]);

test("the index embeds every page and records the model", async () => {
  const { indexes, warnings } = await resultOf(machine, ["index", "build", "man"]);
  expect([indexes[0].detail, warnings]).toEqual([`17 pages, 17 embedded with ${ULTRAGIT_EMBED_MODEL}`, undefined]);
});

test("meaning finds a page that keywords do not", async () => {
  const args = ["suggest", "--no-generate", "--min-score", "0", "randomise"];
  expect((await resultOf(machine, args)).matches.map(({ tool_name }) => tool_name)).toContain("shuf");
  const byKeyword = await machine.start([...args, "--embed-model", "absent"]).done;
  expect(JSON.parse(byKeyword.stderr).error.code).toBe("no_matching_tools");
});

test("gibberish finds nothing, though it is always near some page", async () => {
  const { status, stderr } = await machine.start(["suggest", "kjh wqoiu mnbv"]).done;
  expect([status, JSON.parse(stderr).error.code]).toEqual([1, "no_matching_tools"]);
});

test("the model's answer comes in our format, and is checked", async () => {
  const { mode, matches, suggestions, warnings } = await suggest("--count", "1", "list all files, hidden ones too");
  expect([mode, warnings]).toEqual(["model", undefined]);
  expect(matches.map(({ tool_name }) => tool_name)).toContain("ls");
  expect(suggestions).toMatchObject([
    {
      command: expect.stringMatching(/\S/),
      explanation: expect.stringMatching(/\S/),
      risk_level: expect.stringMatching(/^(safe|moderate|destructive)$/),
      warnings: expect.any(Array),
    },
  ]);
});

test("a draft with a wrong flag gets a second round, which the model answers", async () => {
  // The model cannot be made to err, so a stand-in gives the draft and passes every other request on.
  using between = new StandInOllama();
  between.answers = ["wc --count-the-words notes.txt"];
  let secondAnswer = "";
  between.intercept = async (path, body) => {
    if (path === "/api/chat" && between.sentTo(path).length === 1) return undefined;
    const answer = await fetch(`http://${OLLAMA_HOST}${path}`, body && { method: "POST", body: JSON.stringify(body) });
    const text = await answer.text();
    if (path === "/api/chat")
      secondAnswer = Bun.JSONL.parse(text)
        .map(({ message }) => message.content)
        .join("");
    return new Response(text, { status: answer.status });
  };
  const question = ["suggest", "--count", "1", "count the words in notes.txt"];
  const { suggestions, warnings } = await resultOf(machine, question, { env: { OLLAMA_HOST: between.host } });
  const [, second, ...others] = between.sentTo("/api/chat");
  expect(second.messages.at(-1).content).toMatch(/^wc: .*--words/s);
  expect([others, warnings, suggestions[0].warnings]).toEqual([[], undefined, []]);
  expect(secondAnswer).toContain(suggestions[0].command);
});

test.each([
  ["a missing model", ["--model", "absent"], {}, "`ollama pull absent`"],
  ["a model that cannot write", ["--model", ULTRAGIT_EMBED_MODEL], {}, "does not support chat"],
  ["a wrong path", [], { OLLAMA_HOST: `${OLLAMA_HOST}/api` }, "does not answer as Ollama does"],
])("%s leaves the matches, and a warning", async (_, flags, env, warning) => {
  const result = await resultOf(machine, ["suggest", ...flags, "count the words in a file"], { env });
  expect(result).toMatchObject({ mode: "search", warnings: [expect.stringContaining(warning)] });
  expect(result.matches[0].tool_name).toBe("wc");
});

test("search finds a note by a question in other words", async () => {
  const repo = sharingAddon(Sandbox.repo({ "a.ts": "export function send() {}\nexport function draw() {}\n" }));
  Object.assign(repo.env, live);
  repo.json("annotate", "a.ts", "send", "--intent", "Retries twice, as the gateway drops a call during each deploy");
  repo.json("annotate", "a.ts", "draw", "--intent", "Uses a dark palette, which is easier on the eyes");
  repo.commit("Upgrade the linter");
  const { mode, results } = await resultOf(repo, ["search", "why attempt failed network requests again?"]);
  expect([mode, results[0].anchor]).toEqual(["hybrid", "send"]);
});
