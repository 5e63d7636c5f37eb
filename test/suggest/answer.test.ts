import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseHost } from "../../src/retrieval/ollama.ts";
import { readAnswer } from "../../src/suggest/answer.ts";

const one = { command: "ls -a", title: "List", explanation: "-a shows all", risk_level: "safe" };
const json = JSON.stringify({ suggestions: [one] });

test.each([
  ["the format asked for", json],
  ["a bare list", JSON.stringify([one])],
  ["a bare object", JSON.stringify(one)],
  ["prose around it", `Sure! Use {braces} so:\n${json}\nHope that helps {you}.`],
  ["a code fence", `\`\`\`json\n${json}\n\`\`\``],
  ["a thinking block", `<think>Or {"command":"rm x"}?</think>${json}`],
  ["a fenced command", JSON.stringify({ ...one, command: "```bash\n$ ls -a\n```" })],
  ["no risk level", JSON.stringify({ ...one, risk_level: undefined })],
  ["a capitalized risk level", JSON.stringify({ ...one, risk_level: "Safe" })],
  ["an empty command beside it", JSON.stringify([{ ...one, command: " " }, one])],
])("an answer is read with %s", (_, answer) => expect(readAnswer(answer)).toEqual([one]));

test("an answer of prose and a shell block gives the command alone", () => {
  expect(readAnswer("Try this:\n```sh\nls -a\n```\nIt shows all.")).toMatchObject([
    { command: "ls -a", explanation: "Try this: It shows all." },
  ]);
});

test("an unknown risk level is not taken for safe", () => {
  expect(readAnswer(JSON.stringify({ ...one, risk_level: "high" }))[0].risk_level).toBe("moderate");
});

test.each([
  ["prose", "Just use ls."],
  ["cut JSON", json.slice(0, 40)],
  ["unfinished thinking", `<think>${json}`],
  ["no suggestions", '{"suggestions":[]}'],
  ["an empty command", '{"command":""}'],
  ["a command that would redraw the terminal", JSON.stringify({ command: "rm x\r\u001b[Kls" })],
])("%s is refused", (_, answer) => expect(() => readAnswer(answer)).toThrow("could not be used"));

test("any answer gives commands or that one error", async () => {
  const property = fc.property(fc.oneof(fc.string(), fc.json()), fc.nat(json.length), (noise, at) => {
    try {
      expect(readAnswer(json.slice(0, at) + noise + json.slice(at))[0].command).not.toBe("");
    } catch (error) {
      expect(error.code).toBe("ollama_bad_answer");
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 500 });
});

test.each([
  [undefined, "http://127.0.0.1:11434"],
  [":8080", "http://127.0.0.1:8080"],
  ["0.0.0.0", "http://127.0.0.1:11434"],
  ["box", "http://box:11434"],
  ["box:80", "http://box"],
  ["[::1]:9", "http://[::1]:9"],
  ["https://box/ollama/", "https://box/ollama"],
])("OLLAMA_HOST=%s is %s", (host, url) => expect(parseHost(host)).toBe(url));

test.each(["ftp://box", "two words", "box:port"])("OLLAMA_HOST=%s is refused", (host) => {
  expect(() => parseHost(host)).toThrow("OLLAMA_HOST");
});
