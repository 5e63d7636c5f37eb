import { afterAll, beforeAll, beforeEach, describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { StandInOllama } from "../support/ollama.ts";
import { machineWith } from "../support/retrieval.ts";
import { SHELLS, ShellSession } from "./terminal.ts";

const CTRL_G = "\x07";

const machine = machineWith("find", "ls");
const ollama = new StandInOllama();
afterAll(() => ollama[Symbol.dispose]());

function modelSays(command) {
  ollama.answers = [command];
  ollama.requests.length = 0;
}

describe.each(SHELLS)("Ctrl-G in %s", (shell) => {
  let session;
  beforeAll(async () => {
    session = await ShellSession.start(shell, machine, { OLLAMA_HOST: ollama.host });
  });
  beforeEach(() => session.clear());
  afterAll(() => session?.close());

  test("puts the command on the line, with the cursor at its end, and runs nothing", async () => {
    modelSays("find . -size +100M -name '*.log' -fprint ran");
    const question = `-- find files that aren't small, "over" 100 MB $(touch ran)`;
    session.press(question + CTRL_G);
    await session.screenWith("ready> find . -size");
    expect(await session.wordsAfter(" X")).toEqual([
      "find",
      ".",
      "-size",
      "+100M",
      "-name",
      "*.log",
      "-fprint",
      "ran",
      "X",
    ]);
    expect(JSON.stringify(ollama.sentTo("/api/chat"))).toContain("$(touch ran)");
    expect(existsSync(machine.path("ran"))).toBe(false);
  });

  test("shows a warning above a destructive command", async () => {
    modelSays("find . -size +100M -delete");
    session.press(`find files larger than 100 MB${CTRL_G}`);
    expect(await session.screenWith("ready> find . -size")).toMatch(
      /^warning: +this command is destructive.*\nready> find/ms,
    );
  });

  test("keeps the question and says why, when there is no command", async () => {
    modelSays("true");
    session.press(`xyzzy plugh${CTRL_G}`);
    expect(await session.screenWith("hint:")).toMatch(/^error: +no man page/m);
    expect(await session.wordsAfter("")).toEqual(["xyzzy", "plugh"]);
  });

  test("does nothing on an empty line", async () => {
    expect(await session.wordsAfter(`${CTRL_G}X`)).toEqual(["X"]);
    expect(await session.screenWith("record X")).not.toContain("error");
  });
});
