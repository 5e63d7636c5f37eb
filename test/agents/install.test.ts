import { expect, test } from "bun:test";
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { parse } from "jsonc-parser";
import { addToJson, removeFromJson } from "../../src/agents/install/json.ts";
import { appendLines, removeLines } from "../../src/agents/install/lines.ts";
import { Sandbox } from "../support/sandbox.ts";

const ALL = ["claude", "codex", "gemini", "copilot", "cursor"];
const ENTRIES = [
  { path: ["hooks", "After"], value: { command: "ours" }, mark: "ours" },
  { path: ["hooks", "Stop"], value: { command: "ours" }, mark: "ours" },
  { path: ["servers", "ours"], value: { args: ["a"] } },
];

function expectRoundTrip(text) {
  const added = addToJson(text, ENTRIES);
  const errors = [];
  const { hooks, servers } = parse(added.replace("\uFEFF", ""), errors, { allowTrailingComma: true });
  expect([errors, hooks.After.at(-1), hooks.Stop.at(-1), servers.ours]).toEqual([
    [],
    ...ENTRIES.map(({ value }) => value),
  ]);
  expect(addToJson(added, ENTRIES)).toBe(added);
  expect(removeFromJson(added, ENTRIES)).toBe(text);
}

test.each([
  undefined,
  "",
  " \n",
  "// only a comment",
  "\uFEFF",
  '\uFEFF{\r\n\t"a": 1\r\n}\r\n',
  "{}",
  "{\n}\n",
  '{ "a": [1,2], "hooks": {} }',
  '// top\n{\n\t"a": 1, // why\n\t"hooks": {\n\t\t"Stop": [ {"command":"theirs"} ], /* c */\n\t},\n}\n',
  '{\r\n    "hooks": {\r\n        "After": []\r\n    },\r\n    "servers": { }\r\n}',
  '{\n  "servers": {\n    // none yet\n  }\n}',
])("entries are added once, and removing them restores %j", (text) => expectRoundTrip(text));

test("removing restores a file with any spaces and comments between its tokens", () => {
  const shapes = [
    '{ "a" : 1 }',
    '{ "a" : 1 , }',
    '{ "hooks" : { "Stop" : [ 1 , ] , "After" : [ ] } , "servers" : { } }',
  ];
  const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " // a, b\n", " /* , */ ", "/*\n*/", " // c \r\n ");
  fc.assert(
    fc.property(fc.constantFrom(...shapes), fc.array(gap, { minLength: 30, maxLength: 30 }), (shape, gaps) =>
      expectRoundTrip([...` ${shape} `.split(" ").entries()].map(([index, token]) => token + gaps[index]).join("")),
    ),
    { seed: 1, numRuns: 300 },
  );
});

test("a comment at the end of a line stays on its line, and CRLF is kept", () => {
  const added = addToJson('{\r\n  "a": 1 // why\r\n}', ENTRIES);
  expect(added).toStartWith('{\r\n  "a": 1, // why\r\n  "hooks": {\r\n    "After"');
  expect(added + appendLines("a\r\n", ["b"])).not.toMatch(/[^\r]\n/);
});

test.each([undefined, "", "a", "a\n", "a\r\nb\r\n"])("removing appended lines restores %j", (text) => {
  const added = appendLines(text, ["x", "y"]);
  expect(removeLines(added, ["x", "y"])).toBe(text);
  expect(removeLines(`${added}later`, ["x", "y"])).toMatch(/^later$/m);
});

test.each([[[]], [["--shared"]]])("install %j and --uninstall leave everything as it was", (flags) => {
  const repo = Sandbox.repo({ ".codex/config.toml": '# mine\nmodel = "x"', ".cursor/hooks.json": "{}", "src/a": "" });
  const install = (...more) => repo.json("-C", "src", "agent", "install", ...ALL, ...flags, ...more).files;
  const planned = install("--dry-run");
  const readAll = () => planned.map(({ path }) => existsSync(path) && readFileSync(path, "utf8"));
  const before = readAll();
  expect(before.join()).not.toContain("ultragit");
  expect(install()).toEqual(planned);
  for (const text of readAll()) expect(text).toContain("ultragit");
  expect(repo.git("status", "--porcelain") === "").toBe(flags.length === 0);
  expect(install().filter(({ action }) => action !== "unchanged")).toEqual([]);
  install("--uninstall");
  expect(readAll()).toEqual(before);
});

test("links and modes are kept, and an entry that was edited is neither added again nor removed", () => {
  const repo = Sandbox.repo({ "dotfiles/gemini.json": "" });
  const [link, target] = [repo.path(".gemini/settings.json"), repo.path("dotfiles/gemini.json")];
  mkdirSync(repo.path(".gemini"));
  symlinkSync(target, link);
  chmodSync(target, 0o600);
  const install = (...more) => repo.json("agent", "install", "gemini", "codex", "--shared", ...more);
  install();
  expect([lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o600]);
  const toml = `${repo.read(".codex/config.toml")}\n[mcp_servers.ultragit.tools.why]\napproval_mode = "approve"\n`;
  repo.write({ ".codex/config.toml": toml, ".codex/hooks.json": repo.read(".codex/hooks.json").replace("30", "9") });
  expect(install().files.filter(({ action }) => action !== "unchanged")).toEqual([]);
  expect(install("--uninstall").warnings.join()).toMatch(/hooks.json has an entry.*config.toml has an entry/);
  expect([readFileSync(link, "utf8"), repo.read(".codex/config.toml")]).toEqual(["", toml]);
  expect(Object.keys(JSON.parse(repo.read(".codex/hooks.json")).hooks)).toEqual(["PostToolUse"]);
});

test("settings in the home directory need no repository, and a linked work tree stays clean", () => {
  const outside = new Sandbox();
  outside.env.GEMINI_CLI_HOME = outside.dir;
  expect(outside.json("agent", "install", "gemini").files[0].path).toBe(outside.path(".gemini/settings.json"));
  expect(outside.error(["agent", "install", "claude"]).code).toBe("not_a_repository");
  const repo = Sandbox.repo({ a: "" });
  const linked = join(repo.home, "linked");
  repo.git("worktree", "add", "-q", linked);
  expect(repo.json("-C", linked, "agent", "install", "claude").files[0].path).toStartWith(linked);
  expect(repo.git("-C", linked, "status", "--porcelain")).toBe("");
});

test.each(["{ oops", "[]", '{"hooks": {"AfterTool": {}}}', Buffer.from('{"a": "\xe9"}', "latin1")])(
  "a file that cannot be edited leaves all as they are: %s",
  (content) => {
    const repo = Sandbox.repo({ ".gemini/settings.json": content });
    expect(repo.error(["agent", "install", "cursor", "gemini", "--shared"]).code).toBe("bad_setting");
    expect(repo.git("status", "--porcelain")).toBe("");
  },
);

test("an unknown client is refused, and a hook without ultragit is silent", () => {
  const repo = Sandbox.repo();
  expect(repo.error(["agent", "install", "cursor", "vim", "--shared"]).code).toBe("usage");
  repo.json("agent", "install", "cursor", "--shared");
  const [{ command }] = JSON.parse(repo.read(".cursor/hooks.json")).hooks.stop;
  expect(repo.exec(["/bin/sh", "-c", command], { env: { PATH: repo.home } })).toEqual({
    status: 0,
    stdout: "",
    stderr: "",
  });
});
