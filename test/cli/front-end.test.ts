import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { version } from "../../package.json";
import { validateInput } from "../../src/cli/arguments.ts";
import { readLine } from "../../src/cli/completion/line.ts";
import { allParameters, dispatch } from "../../src/cli/dispatch.ts";
import { CLI_COMMANDS } from "../../src/cli/table.ts";
import { listedCommands } from "../../src/commands/table.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { installedBin } from "./terminal.ts";

const commands = await listedCommands(CLI_COMMANDS);
const repo = Sandbox.repo({ "src/app.ts": "export function connect() {}\n", "app.ts": "export function top() {}\n" });

/** What a person sees: stdout and stderr together, on a terminal. */
async function onTerminal(args, env = {}) {
  let screen = "";
  const closed = Promise.withResolvers();
  const terminal = { cols: 80, rows: 24, data: (_, bytes) => (screen += Buffer.from(bytes)), exit: closed.resolve };
  const child = Bun.spawn([BINARY, ...args], { cwd: repo.dir, env: { ...repo.env, TERM: "xterm", ...env }, terminal });
  await Promise.all([child.exited, closed.promise]);
  child.terminal.close();
  return screen;
}

const tooWide = (text) => text.split("\n").filter((line) => Bun.stringWidth(line) > 80);

describe("help", () => {
  test("the overview opens with examples, lists every command and fits 80 columns", () => {
    const { status, stdout } = repo.run(["--help"]);
    expect(status).toBe(0);
    expect(stdout.split("\n")[2]).toBe("Examples");
    for (const { name } of commands) expect(stdout).toContain(`\n  ${name}  `);
    expect(stdout).not.toContain("__complete");
    expect(tooWide(stdout)).toEqual([]);
    for (const args of [[], ["help"], ["-h"], ["index", "--help"]]) expect(repo.run(args).stdout).toBe(stdout);
  });

  test.each(commands.map(({ name }) => name))("of %s opens with examples and fits 80 columns", (name) => {
    const { stdout } = new Sandbox().run([...name.split(" "), "--help"]);
    expect(stdout.split("\n\n")[1]).toStartWith("Examples\n  # ");
    expect(stdout).toContain(`  ultragit ${name}`);
    expect(tooWide(stdout)).toEqual([]);
  });

  test("wins over whatever else is on the line", () => {
    const { stdout } = repo.run(["read", "--help"]);
    for (const args of ["help read", "read -h", "read x --bogus --help", "read --rev --help"]) {
      expect(repo.run(args.split(" ")).stdout).toBe(stdout);
    }
  });

  test("gives only examples that parse", async () => {
    for (const [example] of commands.flatMap(({ command }) => command.examples)) {
      const { earlier } = readLine(`${example.replace(/^-C \S+ | [<>|] .*/g, "")} `, "bash");
      const parsed = dispatch(earlier, repo.dir, CLI_COMMANDS, {
        command: (name, command, line) => validateInput(name, allParameters(command), line),
      });
      await expect(parsed, example).resolves.toBeObject();
    }
  });
});

test.each([["--version"], ["-V"], ["version"], ["-C", "src", "--version"]])("%p prints the version", (...args) => {
  expect(repo.run(args)).toEqual({ status: 0, stdout: `ultragit ${version}\n`, stderr: "" });
});

describe("naming a command", () => {
  test("two words name one command, after any leading flags", () => {
    expect(repo.json("-C", "src", "--format", "json", "index", "status").$schema).toBe("ultragit-index-status/v1");
  });

  test.each([
    ["raed", "unknown_command", "Did you mean read?"],
    ["hist", "unknown_command", "Did you mean history?"],
    ["index", "unknown_command", "Did you mean index build or index status?"],
    ["index stauts", "unknown_command", "Did you mean index status?"],
    ["indx build", "unknown_command", "Did you mean index build?"],
    ["help raed", "unknown_command", "Did you mean read?"],
    ["constructor", "unknown_command", "`ultragit --help` lists the commands."],
    ["--verison", "usage", "Did you mean --version?"],
    ["--limit 3 history", "usage", "Put a command's flags after its name."],
    ["read app.ts --json", "usage", "Did you mean --format json?"],
    ["history app.ts --limt 3", "usage", "Did you mean --limit?"],
    ["-C", "usage", "Write `ultragit -C DIR COMMAND`."],
    ["-C app.ts read x", "unknown_directory", "Give -C a directory that exists."],
  ])("%p is a %s error: %s", (line, code, hint) => {
    expect(repo.error(line.split(" "))).toMatchObject({ status: 2, code, hint });
  });

  test("-C accumulates, may be empty, and may follow the command", () => {
    expect(repo.json("-C", "..", "-C", repo.dir, "-C", "", "read", "app.ts", "-C", "src").query.file).toBe(
      "src/app.ts",
    );
  });
});

describe("errors", () => {
  test("in JSON, one object goes to stderr and nothing to stdout", () => {
    const { status, stdout, stderr } = repo.run(["read", "ap.ts"]);
    expect([status, stdout]).toEqual([2, ""]);
    expect(JSON.parse(stderr)).toEqual({
      $schema: "ultragit-error/v1",
      error: { code: "file_not_found", message: 'there is no file "ap.ts"', hint: "Did you mean app.ts?" },
    });
  });

  test.each(["--format pretty", "--format=markdown"])("with %s, even a usage error is plain text", (format) => {
    expect(repo.run(["read", ...format.split(" ")])).toEqual({
      status: 2,
      stdout: "",
      stderr: "error:  PATH is missing\nhint:   See `ultragit read --help`.\n",
    });
  });

  test("a failure outside the user's input has status 1", () => {
    expect(repo.error(["read", "app.ts"], { env: { PATH: "/nowhere" } })).toMatchObject({
      status: 1,
      code: "git_missing",
    });
  });

  test("a full disk is a failure, not a crash", () => {
    const { status, stderr } = repo.exec(["sh", "-c", '"$0" read app.ts >/dev/full', BINARY]);
    expect([status, JSON.parse(stderr).error.code]).toEqual([1, "io_failed"]);
  });

  test("the status stays when there is nowhere to print the error", () => {
    expect(repo.exec(["sh", "-c", '"$0" raed 2>/dev/full', BINARY]).status).toBe(2);
  });

  test("a directory that has been deleted is named as the cause", () => {
    const { stderr } = repo.exec(["sh", "-c", 'mkdir gone; cd gone; rmdir ../gone; "$0" read app.ts', BINARY]);
    expect(stderr).toMatch(/directory/);
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  test("only ULTRAGIT_LOG=debug shows a stack", () => {
    expect(repo.run(["raed"], { env: { ULTRAGIT_LOG: "debug" } }).stderr).toMatch(/^\s+at /m);
  });
});

describe("output", () => {
  test("a terminal gets pretty in colour, unless NO_COLOR is set or it is dumb", async () => {
    expect(await onTerminal(["read", "app.ts"])).toStartWith("\x1b[1mapp.ts");
    for (const env of [{ NO_COLOR: "1" }, { TERM: "dumb" }]) {
      const screen = await onTerminal(["read", "app.ts"], env);
      expect(screen).toStartWith("app.ts");
      expect(screen).not.toContain("\x1b");
    }
  });

  test("a pipe gets no colour, even in pretty", () => {
    expect(repo.run(["read", "app.ts", "--format", "pretty"]).stdout).toStartWith("app.ts");
  });

  test.each(["--help", "--version", "schema read", "summary . --format jsonl"])(
    "a closed pipe ends %s quietly",
    (line) => {
      // The reader has gone before the program starts.
      const script = `mkfifo "$HOME/$$"; exec 3<>"$HOME/$$" 4>"$HOME/$$" 3<&-; "$0" ${line} >&4`;
      expect(repo.exec(["sh", "-c", script, BINARY])).toEqual({ status: 0, stdout: "", stderr: "" });
    },
  );
});

describe("the runtime's own settings", () => {
  const trap = Sandbox.repo({
    "app.ts": "export function top() {}\n",
    "bunfig.toml": 'preload = ["./preload.ts"]\n',
    "preload.ts": 'require("node:fs").writeFileSync("ran", "");\n',
    ".env": "ULTRAGIT_LOG=debug\nULTRAGIT_HISTORY_DEFAULT_LIMIT=bad\n",
    "package.json": "{ broken",
    "tsconfig.json": "{ broken",
  });

  test.each(["history app.ts", "outline ."])("a repository's bunfig.toml and .env have no effect on %s", (line) => {
    expect(trap.run(line.split(" "))).toMatchObject({ status: 0, stderr: "" });
    expect(existsSync(trap.path("ran"))).toBe(false);
  });

  test("flags in BUN_OPTIONS are not taken for ours", () => {
    const env = { BUN_OPTIONS: "--smol --no-deprecation" };
    expect(repo.run(["read", "app.ts"], { env })).toEqual(repo.run(["read", "app.ts"]));
  });
});

describe("through a git-ultragit link", () => {
  const env = { PATH: `${installedBin()}:${process.env.PATH}` };
  const fileRead = (...args) =>
    JSON.parse(repo.exec(["git", ...args, "app.ts"], { env, cwd: "src" }).stdout).query.file;

  test("git ultragit takes paths from the current directory, and follows git's -C", () => {
    expect(fileRead("ultragit", "read")).toBe("src/app.ts");
    expect(fileRead("-C", "..", "ultragit", "read")).toBe("app.ts");
  });

  test("so does an alias", () => {
    expect(fileRead("-c", "alias.why=ultragit read", "why")).toBe("src/app.ts");
  });

  test("a shell alias starts at the root, as for any command, and -C brings it back", () => {
    expect(fileRead("-c", "alias.why=!ultragit read", "why")).toBe("app.ts");
    expect(fileRead("-c", 'alias.why=!ultragit -C "$GIT_PREFIX" read', "why")).toBe("src/app.ts");
  });
});
