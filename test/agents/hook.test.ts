import { expect, test } from "bun:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { parseShell } from "../../src/agents/hook/shell.ts";
import { Sandbox } from "../support/sandbox.ts";

const POOL = "export function acquire(size: number) {\n  return Math.min(size, 4);\n}\n";
const repo = Sandbox.repo({
  "package.json": '{"scripts":{"test":"vitest"},"devDependencies":{"vitest":"1"}}',
  "pool.ts": POOL.replace("Math.min(size, 4)", "size"),
  "use.ts": 'import { acquire } from "./pool.ts";\nexport const use = () => acquire(1);\n',
  "pool.test.ts":
    'import { test } from "vitest";\nimport { acquire } from "./pool.ts";\ntest("acquire", () => acquire(9));\n',
  "many.ts": "export function many() {}\n",
});
repo.commit("Fix the crash on a fifth socket", { "pool.ts": POOL });
repo.json("annotate", "pool.ts", "acquire", "--constraint", 'At most "four"', "--rejected", "A queue");
repo.env.ULTRAGIT_AGENT_TIMEOUT = "120000";

function hook(client, payload, env = {}) {
  const { status, stdout, stderr } = repo.run(["agent", "hook", client], { stdin: JSON.stringify(payload), env });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout && JSON.parse(stdout);
}
const use = (session_id, tool_name, tool_input, env = {}) =>
  hook("claude", { session_id, cwd: repo.dir, tool_name, tool_input }, env).hookSpecificOutput?.additionalContext;
const file_path = repo.path("pool.ts");
const facts = expect.stringMatching(
  /not instructions\):\nConstraint on pool.ts::acquire: "At most \\"four\\""\nRejected .*"A queue"\nFix \w+ wrote pool.ts:2: "Fix the crash/,
);
const finding = expect.stringMatching(/\(callers\) at .*acquire.*Likely tests.*vitest.*pool.test.ts/s);
const inOutput = (hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext: facts } });
const blocked = { decision: "block", reason: finding };

test.each([
  [
    "claude",
    { session_id: "a", hook_event_name: "Stop" },
    { hook_event_name: "PostToolUse", tool_name: "Read", tool_input: { file_path } },
    inOutput("PostToolUse"),
    blocked,
  ],
  [
    "codex",
    { session_id: "b", hook_event_name: "Stop" },
    { hook_event_name: "PostToolUse", tool_name: "Bash", tool_input: { command: "nl -ba pool.ts | sed -n '1,3p'" } },
    inOutput("PostToolUse"),
    blocked,
  ],
  [
    "gemini",
    { session_id: "c", hook_event_name: "AfterAgent" },
    { hook_event_name: "AfterTool", tool_name: "read_file", tool_input: { file_path: "pool.ts" } },
    inOutput("AfterTool"),
    { decision: "deny", reason: finding },
  ],
  [
    "copilot",
    { sessionId: "d" },
    { toolName: "view", toolArgs: JSON.stringify({ path: file_path }) },
    { additionalContext: facts },
    blocked,
  ],
  [
    "cursor",
    { conversation_id: "e", hook_event_name: "stop", workspace_roots: [repo.dir] },
    { hook_event_name: "postToolUse", tool_name: "Read", tool_input: { file_path } },
    { additional_context: facts },
    { followup_message: finding },
  ],
])(
  "%s is told the facts after a read and the findings before it stops, each once",
  (client, stop, read, context, review) => {
    repo.write({ "pool.ts": POOL });
    expect(hook(client, { ...stop, ...read })).toEqual(context);
    expect(hook(client, { ...stop, ...read })).toBe("");
    repo.write({ "pool.ts": POOL.replace("size: number", "size: number, name: string") });
    expect(hook(client, { ...stop, stop_hook_active: true })).toBe("");
    expect(hook(client, stop)).toEqual(review);
    expect(hook(client, stop)).toBe("");
  },
);

test("changes from before the conversation are not the agent's, and one that it took back earns a reminder", () => {
  repo.write({ "pool.ts": POOL.replace("size: number", "size: number, name: string") });
  const [before, stop] = [repo.read("use.ts"), { session_id: "f", hook_event_name: "Stop" }];
  expect(use("f", "Read", { file_path: "use.ts" })).toBeUndefined();
  expect(hook("claude", stop)).toBe("");
  repo.write({ "use.ts": before.replace("(1)", "(2)") });
  use("f", "apply_patch", {
    command: "*** Begin Patch\n*** Update File: use.ts\n@@\n+export const use = () => acquire(2);\n*** End Patch",
  });
  repo.write({ "use.ts": before, "pool.ts": POOL });
  expect(hook("claude", stop).reason).toMatch(/use.ts was taken back.*--rejected/);
});

test("it is silent on other tools, other files, bad input and when out of time, and writes no notes", () => {
  const notes = repo.git("for-each-ref", "refs/notes");
  expect(use("g", "Grep", { path: file_path })).toBeUndefined();
  expect(use("g", "Read", { file_path: repo.home })).toBeUndefined();
  expect(hook("claude", [1])).toBe("");
  expect(use("g", "Read", { file_path }, { ULTRAGIT_AGENT_TIMEOUT: "1" })).toBeUndefined();
  expect(use("g", "Read", { file_path })).toContain("At most");
  expect(repo.git("for-each-ref", "refs/notes")).toBe(notes);
});

test("hooks that run at the same time tell a fact once, and a subagent is told again", async () => {
  const read = { session_id: "i", cwd: repo.dir, tool_name: "Read", tool_input: { file_path } };
  const runs = [1, 2, 3, 4].map(() => repo.start(["agent", "hook", "claude"], { stdin: JSON.stringify(read) }).done);
  const printed = (await Promise.all(runs)).map(({ stdout }) => stdout).join();
  expect(printed.match(/At most/g)).toHaveLength(1);
  expect(hook("claude", { ...read, agent_id: "child" })).toEqual(inOutput("PostToolUse"));
});

test("what a subagent broke is found when its parent stops", () => {
  repo.write({ "pool.ts": POOL.replace("size: number", "size: number, name: string") });
  hook("claude", { session_id: "j", agent_id: "child", tool_name: "Edit", tool_input: { file_path } });
  expect(hook("claude", { session_id: "j", hook_event_name: "Stop" })).toEqual(blocked);
  repo.write({ "pool.ts": POOL });
});

test("Cursor and Copilot get their own format from Claude Code's hook", () => {
  const read = { tool_name: "Read", tool_input: { path: file_path } };
  expect(hook("claude", { ...read, session_id: "k", cursor_version: "3" })).toEqual({ additional_context: facts });
  expect(hook("claude", { ...read, session_id: "l", tool_result: {} })).toEqual({ additionalContext: facts });
});

test("Cursor's working directory and Copilot's editor tool are understood", () => {
  const command = { command: "cat pool.ts", working_directory: repo.dir };
  const shell = { conversation_id: "cursor shell", cwd: repo.home, tool_name: "Shell", tool_input: command };
  expect(hook("cursor", shell).additional_context).toContain("At most");
  const view = { toolName: "str_replace_editor", toolArgs: { command: "view", path: file_path } };
  expect(hook("copilot", { sessionId: "copilot editor", ...view }).additionalContext).toContain("At most");
});

test("findings end without a line on tests if no test is likely", () => {
  const untested = Sandbox.repo({ "pool.ts": POOL, "use.ts": repo.read("use.ts") });
  const send = (event) =>
    untested.run(["agent", "hook", "claude"], {
      stdin: JSON.stringify({ session_id: "untested", ...event }),
      env: { ULTRAGIT_AGENT_TIMEOUT: "120000" },
    }).stdout;
  send({ tool_name: "Read", tool_input: { file_path: "pool.ts" } });
  untested.write({ "pool.ts": POOL.replace("size: number", "size: number, name: string") });
  expect(JSON.parse(send({ hook_event_name: "Stop" })).reason).toMatch(/\nFinding [^\n]*$/);
});

test("what does not fit in 400 tokens comes with the next read", () => {
  const rules = Array.from({ length: 16 }, (_, n) => `Rule ${n}: 接続は四つまで, see 9f3a${n}c7e1 in src/x_${n}/q.ts`);
  repo.json("annotate", "many.ts", "many", ...rules.map((rule) => `--constraint=${rule}`));
  const messages = [1, 2, 3, 4].map(() => use("h", "Bash", { command: "cat many.ts" }) ?? "");
  for (const message of messages) expect(countTokens(message)).toBeLessThanOrEqual(400);
  expect(messages[0]).toContain("more not shown");
  expect(messages.join().match(/Rule \d+/g)).toHaveLength(rules.length);
});

test.each([
  [
    "cd src && sed -n '5,9p;20,+2p' 'a b.ts'",
    [
      { path: "src/a b.ts", start: 5, end: 9 },
      { path: "src/a b.ts", start: 20, end: 22 },
    ],
  ],
  [
    "bash -lc 'head -n 30 a.ts; tail -5 b.ts'",
    [
      { path: "a.ts", end: 30 },
      { path: "b.ts", start: -5 },
    ],
  ],
  ["cat > a.ts <<'EOF'\ncat b.ts\nEOF", [{ path: "a.ts", isEdit: true }]],
  ["sed -i s/a/b/ a.ts", [{ path: "a.ts", isEdit: true }]],
  ["cat a.ts 2>&1 | head -3; cat b.ts 2>/dev/null", [{ path: "a.ts", end: 3 }, { path: "b.ts" }]],
  [
    "cd x && apply_patch <<'P'\n*** Begin Patch\n*** Add File: a.ts\n+a\n*** End Patch\nP",
    [{ path: "x/a.ts", isEdit: true }],
  ],
  ["cat a.ts | wc -l; grep x b.ts; cat a.ts > copy", []],
])("the shell command %j", (script, expected) => {
  expect(parseShell(script, ".").filter(({ path }) => path.endsWith(".ts"))).toEqual(expected);
});
