import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { validateInput } from "../../src/cli/arguments.ts";
import { dispatch, findFormat } from "../../src/cli/dispatch.ts";
import { count, list, negatedSwitch, optionalArgument, text, toggle, words } from "../../src/commands/parameters.ts";
import { UltragitError } from "../../src/support/errors.ts";

const PARAMETERS = {
  path: optionalArgument("PATH", ""),
  rev: text("REV", ""),
  max_results: count(""),
  dry_run: toggle(""),
  follow_related: negatedSwitch(""),
  tag: list("TAG", ""),
};

const QUESTION = { question: words("QUESTION", ""), print: toggle("") };

const entry = (parameters) => ({ load: async () => ({ command: { parameters, write() {} } }) });

const ACTIONS = {
  command: (name, { parameters }, line) => validateInput(name, parameters, line),
  noCommand: (words) => ({ noCommand: words }),
};

const parseWith = (parameters, ...args) => dispatch(["demo", ...args], ".", { demo: entry(parameters) }, ACTIONS);
const parse = (...args) => parseWith(PARAMETERS, ...args);

async function refusal(...args) {
  try {
    await parse(...args);
  } catch ({ message, hint }) {
    return { message, hint };
  }
  throw new Error("it was accepted");
}

describe("text stays as it was typed", () => {
  test.each(["0012345", "1234e56", "0x10", "1.0", "true", "false", "null", "a=b=c", "a.b", "-", " 7 ", "a\nb"])(
    "%p",
    async (value) => {
      expect(await parse(value, "--rev", value, `--tag=${value}`)).toMatchObject({
        path: value,
        rev: value,
        tag: [value],
      });
    },
  );

  test.each(["-h", "-C", "-1", "--", "--unknown", "- a list item"])("%p can be a flag's value", async (value) => {
    expect((await parse("--rev", value)).rev).toBe(value);
  });

  test("anything after -- is an argument", async () => {
    expect(await parse("--", "--dry-run")).toMatchObject({ path: "--dry-run", dry_run: false });
  });

  test("a question needs no quotes, and may name another tool's flag", async () => {
    expect(await parseWith(QUESTION, "what", "is", "tar", "-xf", "007", "--print")).toEqual({
      question: "what is tar -xf 007",
      print: true,
    });
  });
});

describe("switches", () => {
  test.each([
    [[], false],
    [["--dry-run"], true],
    [["--dry-run=false"], false],
    [["--dry-run=0"], false],
    [["--dry-run=yes"], true],
    [["--dry-run", "--no-dry-run"], false],
    [["--no-dry-run", "--dry-run"], true],
  ])("%p gives %p", async (args, value) => {
    expect((await parse(...args)).dry_run).toBe(value);
  });

  test("one that is on by default has two ways to turn it off", async () => {
    expect((await parse()).follow_related).toBeUndefined();
    expect((await parse("--no-follow-related")).follow_related).toBe(false);
    expect((await parse("--follow-related=false")).follow_related).toBe(false);
  });

  test.each(["f.ts", "false"])("one does not swallow the path %p", async (path) => {
    expect(await parse("--dry-run", path)).toMatchObject({ dry_run: true, path });
  });
});

test("a repeated flag keeps its type: the last wins, and a list gathers all", async () => {
  expect(
    await parse("--rev", "a", "--rev", "b", "--max-results=1", "--max-results=02", "--tag", "x", "--tag=1"),
  ).toMatchObject({ rev: "b", max_results: 2, tag: ["x", "1"] });
});

test.each([
  [[""], 'PATH must not be empty, but got ""'],
  [["--rev", ""], '--rev must not be empty, but got ""'],
  [["--rev="], '--rev must not be empty, but got ""'],
  [["--tag", " ", "--tag", "x"], '--tag must not be empty, but got " "'],
  [["--max-results", ""], '--max-results must be a whole number, 0 or more, but got ""'],
  [["--max-results", "1e3"], '--max-results must be a whole number, 0 or more, but got "1e3"'],
  [["--max-results", "-1"], '--max-results must be a whole number, 0 or more, but got "-1"'],
  [["--dry-run=maybe"], '--dry-run must be true or false, but got "maybe"'],
  [["--rev"], "--rev needs a value"],
  [["--rev", "--dry-run"], "--rev needs a value"],
  [["--rev", "--no-follow-related"], "--rev needs a value"],
  [["--rev", "--rev", "a"], "--rev needs a value"],
  [["--rev", "--no-dry-run=x", "a"], "--no-dry-run takes no value"],
  [["--rev.x", "a"], "demo has no flag --rev.x"],
  [["---rev", "a"], "demo has no flag ---rev"],
  [["--help=demo"], "--help takes no value"],
  [["--no-rev"], "demo has no flag --no-rev"],
  [["--no-dry-run=false"], "--no-dry-run takes no value"],
  [["--path", "x"], "demo has no flag --path"],
  [["--constructor"], "demo has no flag --constructor"],
  [["a", "b"], 'unexpected argument "b"'],
])("%p is refused: %s", async (args, message) => {
  expect((await refusal(...args)).message).toBe(message);
});

test.each([
  ["--max-result", "--max-results"],
  ["--maxResults", "--max-results"],
  ["--dry", "--dry-run"],
  ["-rev", "--rev"],
  ["--no-folow-related", "--no-follow-related"],
  ["--hlep", "--help"],
])("%s gets the hint: did you mean %s?", async (typed, meant) => {
  expect((await refusal(typed)).hint).toBe(`Did you mean ${meant}?`);
});

test("any line is either parsed or refused as bad usage", async () => {
  const piece = fc.constantFrom(
    "-",
    "--",
    "=",
    "no-",
    "rev",
    "tag",
    "dry-run",
    "max-results",
    "__proto__",
    ".",
    "1",
    " ",
  );
  const line = fc.array(fc.string({ unit: piece, maxLength: 4 }), { maxLength: 6 });
  const property = fc.asyncProperty(line, async (args) => {
    try {
      expect(Object.keys(await parse(...args))).toEqual(Object.keys(PARAMETERS));
    } catch (error) {
      expect(error).toBeInstanceOf(UltragitError);
      expect(error.code).toBe("usage");
    }
  });
  await fc.assert(property, { seed: 8, numRuns: 2000 });
});

describe("matching a command", () => {
  const unloadable = { load: () => Promise.reject(new Error("only the matched command may be loaded")) };
  const table = { "index build": entry(PARAMETERS), "index status": unloadable, demo: unloadable };
  const run = (...argv) => dispatch(argv, ".", table, ACTIONS);

  test.each([[["index", "build"]], [["index build"]]])("%p matches, and no other command is loaded", async (name) => {
    expect(await run(...name, "demo")).toMatchObject({ path: "demo" });
  });

  test.each([["index"], ["constructor"], [""], ["--help=demo"], ["--rev", "a", "demo"], ["nope", "demo"]])(
    "%p reaches the action for no command",
    async (...argv) => {
      expect(await run(...argv)).toEqual({ noCommand: argv });
    },
  );
});

test("the format is found in a line that is otherwise wrong", () => {
  expect(findFormat(["raed", "--bogus", "--format=json", "--format", "pretty", "--", "--format=x"])).toBe("pretty");
});
