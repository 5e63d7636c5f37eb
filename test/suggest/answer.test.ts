import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseHost } from "../../src/retrieval/ollama.ts";
import { readAnswer } from "../../src/suggest/answer.ts";

/** Feeds the answer a character at a time. Returns the commands, and the text that was not waited for. */
function readStreamed(answer) {
  for (let length = 1; length < answer.length; length++) {
    const commands = readAnswer(answer.slice(0, length), false);
    if (commands) return [commands, answer.slice(length)];
  }
  return [readAnswer(answer, true), ""];
}

test.each([
  ["nothing else", " ls -a", ""],
  ["an explanation after it", "ls -a\nIt shows all.", "It shows all."],
  ["a label", "Command: `ls -a`\n\nDone", "\nDone"],
  ["a comment", "# All of them\n$ ls -a\n", ""],
  ["a code block", "```bash\n$ ls -a\n```\nIt shows all.", "\nIt shows all."],
  ["prose and a code block", "To see `.files`, run:\n\n```sh\n# all\nls -a\n``` and more", " and more"],
  ["prose and inline code", "Use `ls -a` for that.", ""],
  ["a thinking block", "<think>\nrm x\n```rm y```\n</think>\n\nls -a", ""],
  ["JSON", '```json\n{"suggestions": [{"command": "ls -a", "title": "All"}]}\n```', ""],
])("a command is read with %s", (_, answer, unread) => expect(readStreamed(answer)).toEqual([["ls -a"], unread]));

test.each([
  "for f in *; do\n  wc $f\ndone",
  "for f in *\ndo wc $f\ndone",
  "ls |\n  wc -l",
  "tar -c \\\n  dir",
  "cat <<EOF > f\nx\nEOF",
  "A=1 make",
  "echo `date` `id`",
  "{ ls; pwd; }",
])("%p is read whole", (command) => expect(readStreamed(`${command}\n\nThat is all.`)[0]).toEqual([command]));

test.each([
  ["prose", "Just use ls."],
  ["cut JSON", '{"command": "rm -r build/ca'],
  ["a cut code block", "```sh\nrm -r build/ca"],
  ["unfinished thinking", "<think>ls -a\n"],
  ["nothing", " \n"],
  ["a line without end", `ls ${"-a ".repeat(400)}`],
  ["a command that would redraw the terminal", "rm x\r\u001b[Kls"],
])("%s is refused", (_, answer) => expect(() => readStreamed(answer)).toThrow("could not be used"));

test("any answer gives commands or that one error", () => {
  const parts = fc.oneof(fc.string(), fc.json(), fc.constantFrom("```", "\n", "<think>", '{"command":"', "\\", '"'));
  const property = fc.property(fc.array(parts), (pieces) => {
    try {
      expect(readAnswer(pieces.join(""), true)[0]).toMatch(/\S/);
    } catch (error) {
      expect(error.code).toBe("ollama_bad_answer");
    }
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test.each([
  [undefined, "http://127.0.0.1:11434"],
  [":8080", "http://127.0.0.1:8080"],
  ["0.0.0.0", "http://127.0.0.1:11434"],
  ["box", "http://box:11434"],
  ["box:80", "http://box"],
  ["::1", "http://[::1]:11434"],
  ["::", "http://[::1]:11434"],
  ["[::1]:9", "http://[::1]:9"],
  ["https://box/ollama/", "https://box/ollama"],
])("OLLAMA_HOST=%s is %s", (host, url) => expect(parseHost(host)).toBe(url));

test.each(["ftp://box", "two words", "box:port"])("OLLAMA_HOST=%s is refused", (host) => {
  expect(() => parseHost(host)).toThrow("OLLAMA_HOST");
});
