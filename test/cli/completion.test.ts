import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { readLine } from "../../src/cli/completion/line.ts";
import { allParameters } from "../../src/cli/dispatch.ts";
import { CLI_COMMANDS } from "../../src/cli/table.ts";
import { displayFlag } from "../../src/commands/parameters.ts";
import { listedCommands } from "../../src/commands/table.ts";
import { Sandbox } from "../support/sandbox.ts";
import { GIT_COMPLETION, SHELLS, ShellSession } from "./terminal.ts";

const CLIENT = `export class Client {
  connect() {}
  close() {}
}
export function retry() {}
`;

const SPEC = `test("handles an empty body", () => {});
test("won't run $(touch ran) or \\"x\\"!", () => {});
test("GET /users: naïve", () => {});
`;

const repo = Sandbox.repo({ "src/client.ts": "export function legacy() {}\n" });
repo.git("tag", "v1.0");
repo.commit("Rewrite", {
  "src/client.ts": CLIENT,
  "my tests/api.test.ts": SPEC,
  "twice.py": "def go(): pass\ndef go(): pass\n",
  ".hidden": "",
});
repo.git("branch", "feature/pool");

function candidates(line, options = {}) {
  const { status, stdout, stderr } = repo.run(["__complete", "fish", "--", line], options);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout.split("\n").flatMap((reply) => reply.split("\t")[0] || []);
}

test("a name completes without its file, also below a directory, and git's spellings are offered", () => {
  expect(candidates("ultragit read retr")).toEqual(["retry"]);
  expect(candidates("ultragit read Client.c")).toEqual(["Client.connect", "Client.close"]);
  expect(candidates("ultragit read src conn")).toEqual(["connect"]);
  expect(candidates("ultragit --no-pager read --rev v1.0 lega")).toEqual(["legacy"]);
  expect(candidates("ultragit read src/client.ts:1-2 ")).toEqual([]);
  expect(candidates("ultragit check --ca")).toEqual(["--cached"]);
  expect(candidates("ultragit check v1.0 fea")).toEqual(["feature/pool"]);
});

/** The keys pressed, and the words that they leave. An X shows whether a space was added. */
const KEYS = [
  ["a command", "ultragit hist\tX", ["ultragit", "history", "X"]],
  ["a two-word command", "ultragit inde\tst\tX", ["ultragit", "index", "status", "X"]],
  ["a flag", "ultragit deps --no-ind\tX", ["ultragit", "deps", "--no-index", "X"]],
  ["a flag's value", "ultragit read --format ma\tX", ["ultragit", "read", "--format", "markdown", "X"]],
  ["a value after =", "ultragit read --format=ma\tX", ["ultragit", "read", "--format=markdown", "X"]],
  ["a revision", "ultragit show fea\tX", ["ultragit", "show", "feature/pool", "X"]],
  ["a path, a folder at a time", "ultragit read sr\t\tX", ["ultragit", "read", "src/client.ts", "X"]],
  ["a path with a space", "ultragit read my\t\tX", ["ultragit", "read", "my tests/api.test.ts", "X"]],
  ["an anchor", "ultragit read src/client.ts ret\tX", ["ultragit", "read", "src/client.ts", "retry", "X"]],
  [
    "an anchor with ::",
    "ultragit read src/client.ts Client::co\tX",
    ["ultragit", "read", "src/client.ts", "Client::connect", "X"],
  ],
  [
    "as much as two anchors share",
    "ultragit read src/client.ts Client::\tX",
    ["ultragit", "read", "src/client.ts", "Client::cX"],
  ],
  [
    "PATH::ANCHOR",
    "ultragit read src/client.ts::Client::cl\tX",
    ["ultragit", "read", "src/client.ts::Client::close", "X"],
  ],
  ["a word that is already whole", "ultragit read\tX", ["ultragit", "read", "X"]],
  ["a namesake's line", "ultragit read twice.py go@2\tX", ["ultragit", "read", "twice.py", "go@2", "X"]],
  [
    "an anchor with spaces",
    "ultragit read my\\ tests/api.test.ts handles\\ a\tX",
    ["ultragit", "read", "my tests/api.test.ts", "handles an empty body", "X"],
  ],
  [
    "an anchor with a slash, a colon and an accent",
    "ultragit read my\\ tests/api.test.ts::GE\t",
    ["ultragit", "read", "my tests/api.test.ts::GET /users: naïve"],
  ],
  ...["", "'", '"'].map((quote) => [
    `an anchor full of shell syntax, ${quote ? `after ${quote}` : "unquoted"}`,
    `ultragit read 'my tests/api.test.ts' ${quote}won\t`,
    ["ultragit", "read", "my tests/api.test.ts", expect.stringMatching(/^won't run \$\(touch ran\) or \\?"x\\?"!$/)],
  ]),
  ["after -C", "ultragit -C sr\t read cl\tret\t", ["ultragit", "-C", "src/", "read", "client.ts", "retry"]],
  ["in the middle of a line", `ultragit hist twice.py${"\x02".repeat(9)}\t`, ["ultragit", "history", "twice.py"]],
  [
    "as git ultragit",
    "git -C src ultragit rea\tcl\tClient::co\t",
    ["git", "-C", "src", "ultragit", "read", "client.ts", "Client::connect"],
  ],
];

describe.each(SHELLS)("Tab in %s", (shell) => {
  let session;
  beforeAll(async () => {
    session = await ShellSession.start(shell, repo);
  });
  afterAll(() => session?.close());

  for (const [what, keys, words] of KEYS) {
    const lacksGit = shell === "bash" && keys.startsWith("git") && !existsSync(GIT_COMPLETION);
    test.skipIf(lacksGit)(`completes ${what}`, async () => {
      expect(await session.wordsAfter(keys)).toEqual(words);
      expect(existsSync(repo.path("ran"))).toBe(false);
    });
  }

  test("lists the anchors when there are several", async () => {
    await session.clear();
    session.press(`ultragit read src/client.ts \t${shell === "bash" ? "\t" : ""}`);
    expect(await session.screenWith("retry")).toContain("Client::connect");
  });
});

describe("candidates", () => {
  test("every command of the table, and none that is hidden", async () => {
    const names = (await listedCommands(CLI_COMMANDS)).map(({ name }) => name.split(" ")[0]);
    expect(candidates("ultragit ")).toEqual([...new Set(names)]);
    expect(candidates("ultragit _")).toEqual([]);
    expect(candidates("ultragit help hi")).toEqual(["history"]);
  });

  test("every flag of every command", async () => {
    for (const { name, command } of await listedCommands(CLI_COMMANDS)) {
      const flags = Object.entries(allParameters(command)).filter(([, { position }]) => !position);
      const aliases = "staged" in command.parameters ? ["--cached"] : [];
      expect(candidates(`ultragit ${name} --`)).toEqual([
        ...flags.map(([key, each]) => displayFlag(key, each)),
        ...aliases,
        "--help",
        "--no-pager",
      ]);
    }
  });

  test("a method by its bare name, or with a dot", () => {
    expect(candidates("ultragit read src/client.ts c")).toEqual(["connect", "close"]);
    expect(candidates("ultragit read src/client.ts Client.co")).toEqual(["Client.connect"]);
  });

  test("the anchors at the revision that --rev names", () => {
    expect(candidates("ultragit read --rev v1.0 src/client.ts ")).toEqual(["legacy"]);
  });

  test("an anchor after flags and their values", () => {
    expect(candidates("ultragit deps --no-index src/client.ts --format json r")).toEqual(["retry"]);
  });

  test("the anchors of a dependency's file", () => {
    expect(candidates("ultragit annotate . --depends-on src/client.ts:r")).toEqual(["src/client.ts:retry"]);
  });

  test("a path from the root when none matches here", () => {
    expect(candidates("ultragit read tw", { cwd: "src" })).toEqual(["twice.py"]);
  });

  test("a hidden file once its dot is typed, and never .git", () => {
    expect(candidates("ultragit read ")).toEqual(["my tests/", "src/", "twice.py"]);
    expect(candidates("ultragit read .")).toEqual([".hidden"]);
  });

  test("a path below the home directory, with its tilde kept", () => {
    const env = { HOME: repo.dir };
    expect(candidates("ultragit import ~/tw", { env })).toEqual(["~/twice.py"]);
    expect(candidates("ultragit -C ~/src read client.ts r", { env, cwd: "my tests" })).toEqual(["retry"]);
  });

  test("the rest of a list with commas, and the end of a range", () => {
    expect(candidates("ultragit check --fail-on callers,c")).toEqual(["callers,constraints"]);
    expect(candidates("ultragit check v1.0...ma")).toEqual(["v1.0...main"]);
  });

  test("the names of schemas", () => {
    expect(candidates("ultragit schema index-")).toEqual(["index-build", "index-status"]);
  });

  test.each([
    "ultragit nonsense ",
    "ultragit read missing.ts ",
    "ultragit read src/client.ts::retry ",
    "ultragit read src/client.ts retry ",
    "ultragit read --rev nowhere src/client.ts ",
    "ultragit -C nowhere read ",
    "ultragit annotate . --intent ",
  ])("no candidate and no error for %p", (line) => {
    expect(candidates(line)).toEqual([]);
  });

  test("completing a file's name starts its parse, so that its anchors are ready", async () => {
    const fresh = Sandbox.repo({ "it's here.ts": CLIENT });
    expect(fresh.run(["__complete", "fish", "--", "ultragit read it"]).stdout).toBe("it's here.ts\n");
    const cache = fresh.path(".git/ultragit/cache.sqlite");
    while (!existsSync(cache) || !readFileSync(cache).includes("Client::connect")) await Bun.sleep(20);
    const env = { ULTRAGIT_LOG: "debug" };
    const { stdout, stderr } = fresh.run(["__complete", "fish", "--", "ultragit read it\\'s\\ here.ts r"], { env });
    expect(stdout).toStartWith("retry\t");
    expect(stderr).not.toContain("debug: parse");
  });

  test("no name that holds a control character", () => {
    const hostile = Sandbox.repo({ "a\x1b[2Jb": "", "a\nb": "", ab: "" });
    expect(hostile.run(["__complete", "fish", "--", "ultragit read a"]).stdout).toBe("ab\n");
  });
});

test("a line is read back into the words that were quoted, wherever it is cut", async () => {
  const word = fc.string({ unit: fc.constantFrom(..."ab '\"\\$:=é") });
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const property = fc.property(fc.array(word), word, fc.nat(), (earlier, last, cut) => {
    const start = earlier.map((each) => `${quoted(each)} `).join("");
    const typed = readLine(start + quoted(last).slice(0, cut % (quoted(last).length + 1)), "bash", ":=");
    expect(typed.earlier).toEqual(earlier);
    expect(last).toStartWith(typed.current);
  });
  await fc.assert(property, { seed: 8, numRuns: 500 });
});
