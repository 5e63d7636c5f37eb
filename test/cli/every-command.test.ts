import { expect, test } from "bun:test";
import { copyFileSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { CLI_COMMANDS } from "../../src/cli/table.ts";
import { listedCommands } from "../../src/commands/table.ts";
import { StandInOllama } from "../support/ollama.ts";
import { realPages } from "../support/retrieval.ts";
import { BINARY, Sandbox, scratchDir } from "../support/sandbox.ts";

/** The executable is copied away and run with an empty home, and the system's programs on PATH but for Bun and Node.js. */
const bin = scratchDir();
copyFileSync(BINARY, join(bin, "ultragit"));
const system = new Map(
  ["/bin", "/usr/bin", dirname(Bun.which("git"))].flatMap((folder) =>
    readdirSync(folder).map((name) => [name, folder]),
  ),
);
for (const [name, folder] of system) {
  if (!/^(bun|node|npm|npx|ultragit)/.test(name)) symlinkSync(join(folder, name), join(bin, name));
}

const pool = (size) => `export class Pool {\n  acquire() {\n    return ${size};\n  }\n}\nfunction spare() {}\n`;

const remote = Sandbox.repo(undefined, "--bare");
const repo = Sandbox.repo({
  "pool.ts": pool(4),
  "client.ts":
    'import { Pool } from "./pool";\n/** Opens it. */\nexport function connect() {\n  new Pool().acquire();\n}\n',
});
repo.commit("Hold eight connections (#12)", { "pool.ts": pool(8) });
repo.git("remote", "add", "origin", remote.dir);
repo.git("push", "-q", "origin", "main");

const NOTE = JSON.stringify({
  regions: [
    {
      file: "client.ts",
      anchor: "connect",
      intent: "Opens the one connection",
      semantic_dependencies: [{ file: "pool.ts", anchor: "acquire", nature: "assumes it never blocks" }],
      related_annotations: [{ commit: "HEAD", anchor: "acquire", relationship: "sized with it" }],
    },
  ],
});

const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };

/**
 * Each command's runs, in an order in which the earlier ones give the later ones something to report.
 * A run is its arguments, or `{ args, stdin, before, status }`. `prints` is for a command with no JSON result.
 */
const RUNS = {
  annotate: [
    "pool.ts acquire --intent=Lends --constraint=Fast --risk=Leaks --rejected=Queue --reasoning=Measured --tag=io",
    { args: "--stdin", stdin: () => NOTE },
  ],
  correct: ["client.ts connect --reason=Doubtful"],
  why: ["pool.ts:2", "pool.ts acquire", "client.ts", ". --max-tokens 200"],
  tests: ["", "--for pool.ts::acquire --top 1"],
  read: ["pool.ts acquire", "client.ts", ". --max-tokens 100"],
  deps: ["pool.ts acquire", "pool.ts --no-index"],
  history: ["pool.ts acquire", "client.ts connect"],
  summary: [". --all"],
  show: [""],
  search: ["lends connections"],
  outline: [".", ". --level full"],
  callers: ["pool.ts acquire --depth 2"],
  calls: ["client.ts connect"],
  find: ["*c*"],
  unused: ["--all"],
  check: ["HEAD^!", { args: "--fail-on constraints", before: () => repo.write({ "pool.ts": pool(9) }), status: 3 }],
  suggest: ["find files larger than 100 MB", "--no-generate find large files"],
  "index build": ["", "man"],
  "index status": [""],
  export: [{ args: "", prints: '"commit_sha"' }],
  import: [{ args: "", stdin: () => repo.run(["export"]).stdout }],
  init: ["", "--uninstall", ""],
  doctor: [""],
  sync: [""],
  repair: ["--dry-run"],
  schema: [{ args: "note", prints: "json-schema.org" }],
  completion: [{ args: "bash", prints: "complete " }],
  "agent install": ["gemini", "gemini --uninstall"],
  "agent hook": [
    {
      args: "claude",
      before: () => repo.git("config", "ultragit.agentTimeout", "120000"),
      stdin: () => JSON.stringify({ session_id: "1", tool_name: "Read", tool_input: { file_path: "pool.ts" } }),
      prints: "Constraint",
    },
  ],
  mcp: [
    {
      args: "",
      stdin: () => `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: HELLO })}\n`,
      prints: '"serverInfo"',
    },
  ],
};

async function run(args, stdin = "") {
  using ollama = new StandInOllama();
  ollama.answers = ["find . -size +100M -delete"];
  const env = { ...repo.env, PATH: bin, MANPATH: manual, OLLAMA_HOST: ollama.host };
  const options = { cwd: repo.dir, env, stdin: new Blob([stdin]), stderr: "pipe" } as const;
  const child = Bun.spawn([join(bin, "ultragit"), ...args], options);
  const [status, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
  return { status, stdout, stderr };
}

const manual = realPages("find");

/** A schema lets fields be added. Here it must name every field that is there today. */
function closed(_, node) {
  return node?.type === "object" && node.properties ? { additionalProperties: false, ...node } : node;
}

async function problemsWith(name, value) {
  const schema = JSON.parse((await run(["schema", name])).stdout, closed);
  return new Validator(schema, "7").validate(value).errors.map((each) => `${each.instanceLocation}: ${each.error}`);
}

const commands = new Map((await listedCommands(CLI_COMMANDS)).map(({ name, command }) => [name, command]));

test("every command of the table has runs here", () => {
  expect([...commands.keys()].filter((name) => !RUNS[name]?.length)).toEqual([]);
});

for (const [name, runs] of Object.entries(RUNS).filter(([name]) => commands.has(name))) {
  test(`${name} runs on its own, and what it prints fits its schema`, async () => {
    for (const each of runs) {
      const { args, stdin, before, status = 0, prints } = typeof each === "string" ? { args: each } : each;
      before?.();
      const outcome = await run(`${name} ${args}`.trim().split(" "), stdin?.());
      expect(outcome, args).toMatchObject({ status, stderr: "" });
      if ("write" in commands.get(name)) expect(outcome.stdout).toContain(prints);
      else expect(await problemsWith(name, JSON.parse(outcome.stdout)), args).toEqual([]);
    }
  });
}

test("a stored note and an error fit their schemas", async () => {
  expect(await problemsWith("note", JSON.parse(repo.git("notes", "--ref=ultragit", "show")))).toEqual([]);
  expect(await problemsWith("error", JSON.parse((await run(["read", "missing.ts"])).stderr))).toEqual([]);
});

test("a result with a field missing, retyped or unknown does not fit", async () => {
  const { callers, ...rest } = JSON.parse((await run(["callers", "pool.ts", "acquire"])).stdout);
  for (const spoiled of [rest, { ...rest, callers: [{ ...callers[0], line: "4" }] }, { ...rest, callers, extra: 1 }]) {
    expect(await problemsWith("callers", spoiled)).not.toEqual([]);
  }
});

test("the executable does not know where the packages that it was built from lie", () => {
  expect(readFileSync(BINARY).includes(join(import.meta.dir, "../../node_modules"))).toBe(false);
});
