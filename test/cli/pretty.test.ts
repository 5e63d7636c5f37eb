import { expect, test } from "bun:test";
import { rows } from "../../src/pipeline/render/document.ts";
import { renderPretty } from "../../src/pipeline/render/pretty.ts";
import { Sandbox } from "../support/sandbox.ts";

test("a name too long for its column goes whole onto the next line", () => {
  const table = rows([
    ["tests/test_requests.py:1", "short"],
    ["tests/test_requests.py:2", "Suite::test_header_removal_on_redirect"],
  ]);
  expect(renderPretty([table], { width: 50, color: false }).split("\n")).toEqual([
    "  tests/test_requests.py:1  short",
    "  tests/test_requests.py:2",
    "    Suite::test_header_removal_on_redirect",
    "",
  ]);
});

test("the command that read offers stays on one line, so that it can be pasted", () => {
  const name = "aFunctionWhoseNameTakesUpMostOfALineOfTheTerminal";
  const repo = Sandbox.repo({ "source/folder/file.ts": `function ${name}() {}\n` });
  const { stdout } = repo.run(["read", "source/folder/file.ts", name, "--format", "pretty"]);
  expect(stdout).toContain(`ultragit annotate source/folder/file.ts ${name} --intent`);
});
