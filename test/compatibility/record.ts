// Writes the fixtures with a released binary. Usage: bun test/compatibility/record.ts RELEASED_BINARY
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describeFlags, describeSchema, listCommands } from "./interface.ts";
import { BINARY_PLACEHOLDER, extractFacts, FIXTURES, restore } from "./stored.ts";

const QUERIES = `read src/pool.ts acquire
read src/pool.ts::Pool::drain
read src/pool.ts:4
read src/pool.ts
read src/pool.ts acquire --format jsonl
read src/client.ts reconnect
read src/client.ts close
read src/client.ts --tags network
read src/client.ts --rev HEAD~1
read src/session.ts open --rev HEAD~3
read tools/report.py render
read config.yaml --lines 2:2
read config.yaml
read src
read .
summary src/pool.ts
summary src/client.ts --all
summary src
summary src --stale
summary tools --format jsonl
deps src/pool.ts LIMIT
deps src/pool.ts LIMIT --no-index
deps src/pool.ts acquire
deps src --no-callers
history src/pool.ts acquire
history src/client.ts reconnect
history tools/report.py render
history config.yaml
callers src/pool.ts acquire
calls src/client.ts reconnect
outline src/pool.ts
find acquire
unused
show HEAD
show HEAD~3
export
check
check --staged
check --fail-on dependents
read src/pool.ts missing
read missing.ts
read src/pool.ts --no-such-flag
summary src --rev no-such-branch`.split("\n");

const binary = resolve(process.argv[2]);
const scratch = mkdtempSync(join(tmpdir(), "ultragit-record-"));
const noOllama = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { open: (socket) => socket.end(), data() {} } });
const env = {
  PATH: "/usr/bin:/bin",
  HOME: scratch,
  GIT_CONFIG_NOSYSTEM: "1",
  OLLAMA_HOST: `127.0.0.1:${noOllama.port}`,
};
const save = (name, text) => writeFileSync(join(FIXTURES, name), text);
const saveJson = (name, value) => save(name, `${JSON.stringify(value, null, 1)}\n`);

function createRepository(name) {
  const dir = join(scratch, name);
  mkdirSync(dir);
  const exec = (command, stdin?) => {
    const { exitCode, stdout, stderr } = Bun.spawnSync(command, { cwd: dir, env, stdin });
    return { status: exitCode, stdout: stdout.toString(), stderr: stderr.toString() };
  };
  const succeed = (command, stdin?) => {
    const { status, stdout, stderr } = exec(command, stdin);
    if (status !== 0) throw new Error(`${command.join(" ")} failed: ${stderr}`);
    return stdout;
  };
  const git = (args, stdin?) => succeed(["git", ...args], stdin);
  git(["init", "-q", "-b", "main"]);
  git(["config", "user.name", "Test"]);
  git(["config", "user.email", "test@example.com"]);
  return {
    dir,
    git,
    run: (args) => exec([binary, ...args]),
    json: (...args) => JSON.parse(succeed([binary, ...args])),
  };
}

function recordRepository() {
  const { dir, git, json } = createRepository("original");
  const read = (file) => readFileSync(join(dir, file), "utf8");
  const write = (file, text) => {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), text);
  };
  const edit = (file, from, to) => write(file, read(file).replaceAll(from, to));
  const commit = (...args) => git(["add", "-A"]) + git(["commit", "-q", ...args]);
  const note = (target, intent, ...flags) => json("annotate", ...target.split(" "), "--intent", intent, ...flags);

  write(
    "src/session.ts",
    `export const LIMIT = 4;

export function open(host: string, slot: number) {
  const wrapped = slot % LIMIT;
  if (host === "") throw new Error("a session needs a host");
  return { host, slot: wrapped };
}

export class Pool {
  drain(sessions: string[]) {
    return sessions.splice(0);
  }
}
`,
  );
  write(
    "src/client.ts",
    `import { open } from "./session";

export function reconnect(host: string) {
  return [0, 1, 2, 3].map((slot) => open(host, slot));
}

export function close(sockets: string[]) {
  return sockets.length;
}
`,
  );
  write("tools/report.py", 'def render(rows):\n    return ", ".join(rows)\n');
  write("config.yaml", "host: broker.example.com\ntimeout_seconds: 30\nretries: 3\n");
  commit("-m", "Reconnect through cached sessions");
  json("init");
  note("src/session.ts open", "Hands out a session", "--constraint", "Never blocks", "--risk", "Slots wrap around");
  note("src/session.ts Pool::drain", "Empties the pool", "--constraint", "Keeps the order", "--constraint", "Is fast");
  const dependency = ["--depends-on", "src/session.ts:LIMIT=assumes it is 4"];
  note("src/client.ts reconnect", "Tries each session", ...dependency, "--rejected", "Backoff", "--tag", "network");
  note("config.yaml --lines 2:2", "The broker waits 35 s, or 0,5 € worth");
  note("config.yaml", "Settings for production");
  note("src", "The network layer", "--reasoning", "It is shared by two programs");

  git(["mv", "src/session.ts", "src/pool.ts"]);
  edit("src/client.ts", "./session", "./pool");
  commit("-m", "Name the file after the pool (#12)");
  for (const file of ["src/pool.ts", "src/client.ts"]) edit(file, "open", "acquire");
  commit("-m", "Rename open to acquire", "-m", "It does not always open a session.");
  note("src/pool.ts acquire", "Reuses a session", "--related", "HEAD~2:reconnect=is its only caller");
  const [drain] = json("read", "src/pool.ts", "drain").regions.filter(({ level }) => level === "unit");
  json("correct", "src/pool.ts", "drain", "--retire", drain.constraint_ids[1], "--reason", "Speed does not matter");
  json("correct", "src/pool.ts", "drain", "--amend", drain.id, "--text", "Removes every session");
  json("correct", "src/client.ts", "reconnect", "--reason", "The order may be wrong");

  edit("tools/report.py", '", "', '"; "');
  commit("-m", "Separate rows with semicolons");
  note("tools/report.py render", "One line for the log", "--constraint", "Has no line break");
  edit("src/client.ts", "sockets.length", "sockets.splice(0).length");
  note("src/client.ts close", "Forgets the sockets", "--depends-on", "src/pool.ts:acquire=assumes one socket each");
  edit("src/pool.ts", "LIMIT = 4", "LIMIT = 8");

  // With the binary gone, the hooks leave this amend in the journal.
  edit(".git/ultragit-hooks/run", binary, BINARY_PLACEHOLDER);
  git(["branch", "before-amend"]);
  git(["commit", "-q", "--amend", "-m", "Separate the rows with semicolons"]);

  save("repository.fast-export", git(["fast-export", "--all"]));
  const stored = new Bun.Glob(".git/{hooks,ultragit-hooks,ultragit-pending,ultragit-rewrites}/*");
  const files = [...stored.scanSync({ cwd: dir, dot: true })].filter((file) => !file.endsWith(".sample")).sort();
  saveJson(
    "files.json",
    Object.fromEntries([...files, "src/client.ts", "src/pool.ts"].map((file) => [file, read(file)])),
  );
}

function recordAnswers() {
  const { dir, git, run } = createRepository("restored");
  restore(dir, git, binary);
  const answer = (query) => ({ query, ...extractFacts(query.split(" "), run(query.split(" "))) });
  save("answers.json", `[\n${QUERIES.map((query) => JSON.stringify(answer(query))).join(",\n")}\n]\n`);
}

async function recordInterface() {
  const { dir, run } = createRepository("empty");
  const commands = listCommands(run);
  const schemas = ["note", "error", ...commands.map((command) => command.replace(" ", "-"))].flatMap((name) => {
    const { status, stdout } = run(["schema", name]);
    return status === 0 ? [[name, describeSchema(JSON.parse(stdout))]] : [];
  });
  const client = new Client({ name: "record", version: "1" });
  await client.connect(new StdioClientTransport({ command: binary, args: ["mcp"], cwd: dir, env }));
  const { tools } = await client.listTools();
  await client.close();
  saveJson("interface.json", {
    commands: Object.fromEntries(commands.map((command) => [command, describeFlags(run, command)])),
    schemas: Object.fromEntries(schemas),
    tools: Object.fromEntries(tools.map(({ name, inputSchema }) => [name, describeSchema(inputSchema)])),
  });
}

mkdirSync(FIXTURES, { recursive: true });
recordRepository();
recordAnswers();
await recordInterface();
noOllama.stop();
rmSync(scratch, { recursive: true });
