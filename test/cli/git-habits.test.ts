import { expect, test } from "bun:test";
import { validateInput } from "../../src/cli/arguments.ts";
import { allParameters, dispatch } from "../../src/cli/dispatch.ts";
import { CLI_COMMANDS } from "../../src/cli/table.ts";
import { Sandbox } from "../support/sandbox.ts";
import { ShellSession } from "./terminal.ts";

const parse = (line) =>
  dispatch(line.split(" "), "/", CLI_COMMANDS, {
    command: async (name, command, parsed) => validateInput(name, allParameters(command), parsed),
  });

test.each([
  ["check --cached", { staged: true }],
  ["check --staged --cached=false", { staged: false }],
  ["check main topic", { range: "main..topic" }],
  ["history a.ts -n 3 -p", { limit: 3, patch: true }],
  ["history -p a.ts -n3 -L4,9", { path: "a.ts", limit: 3, lines: "4,9" }],
  ["history a.ts -n 3 --limit 4 -n 5", { limit: 5 }],
  ["history a.ts -n 3 --limit 4", { limit: 4 }],
  ["history --no-pager -- -p", { path: "-p", patch: false }],
  ["annotate a.ts --intent -L", { intent: "-L" }],
  ["search why so slow -n 2", { question: "why so slow", limit: 2 }],
  ["search why head -n 2 fails", { question: "why head -n 2 fails" }],
  ["suggest explain head -n 2", { question: "explain head -n 2" }],
])("%s", async (line, input) => {
  expect(await parse(line)).toMatchObject(input);
});

test.each(["history a.ts -n", "history a.ts -n x", "history a.ts -pn2", "read a.ts --cached", "check a b c"])(
  "%s is refused",
  (line) => expect(parse(line)).rejects.toMatchObject({ code: "usage" }),
);

test("long output on a terminal goes through git's pager, and advice about set-up is shown there", async () => {
  const functions = Array.from({ length: 3000 }, (_, index) => `function f${index}() {}\n`).join("");
  const repo = Sandbox.repo({ "long.ts": functions, "short.ts": "function only() {}\n" }).clone();
  repo.git("config", "core.pager", 'echo "paged with $LESS"; head -n 1');
  const session = await ShellSession.start("bash", repo);
  const screenAfter = async (line) => {
    await session.clear();
    session.press(`${line}; echo "status $?."\r`);
    const screen = await session.screenWith("status 0.");
    await session.prompt();
    return screen;
  };
  try {
    // This pager quits long before it has read everything.
    expect(await screenAfter("ultragit summary long.ts")).toMatch(/paged with FRX\nlong\.ts\nhint: +git clone brings/);
    expect(await screenAfter("ultragit summary short.ts")).not.toContain("paged");
    for (const line of ["ultragit --no-pager summary long.ts", "ultragit summary long.ts --no-pager"]) {
      expect(await screenAfter(line)).toContain("f2999");
    }
    expect(await screenAfter("GIT_PAGER=no-such-pager ultragit summary long.ts")).toContain("f2999");
  } finally {
    session.close();
  }
});
