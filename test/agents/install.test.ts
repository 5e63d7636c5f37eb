import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { parse } from "jsonc-parser";
import { addToJson, removeFromJson } from "../../src/agents/install/edit.ts";
import { Sandbox } from "../support/sandbox.ts";

const ALL = ["claude", "codex", "gemini", "copilot", "cursor"];
const ENTRIES = [
  { path: ["hooks", "After"], value: { command: "ours" }, isItem: true },
  { path: ["hooks", "Stop"], value: { command: "ours" }, isItem: true },
  { path: ["servers", "ours"], value: { args: ["a"] } },
] as const;

test.each([
  "",
  "{}",
  "{\n}\n",
  '{"a":1}',
  '{ "a": [1,2], "hooks": {} }',
  '// top\n{\n\t"a": 1, // why\n\t"hooks": {\n\t\t"Stop": [ {"command":"theirs"} ], /* c */\n\t},\n}\n',
  '{\r\n    "hooks": {\r\n        "After": []\r\n    },\r\n    "servers": { }\r\n}',
  '{\n  "servers": {\n    // none yet\n  }\n}',
])("entries are added once, and removing them restores %j", (text) => {
  const added = addToJson(text, ENTRIES);
  const errors = [];
  const { hooks, servers } = parse(added, errors, { allowTrailingComma: true });
  expect([errors, hooks.After, hooks.Stop.at(-1), servers.ours]).toEqual([
    [],
    [{ command: "ours" }],
    { command: "ours" },
    { args: ["a"] },
  ]);
  expect(addToJson(added, ENTRIES)).toBe(added);
  expect(removeFromJson(added, ENTRIES)).toBe(text);
});

test.each([[[]], [["--shared"]]])("install %j and --uninstall leave everything as it was", (flags) => {
  const toml = '# mine\nmodel = "x"';
  const repo = Sandbox.repo({ ".codex/config.toml": toml });
  const install = (...more) => repo.json("agent", "install", ...ALL, ...flags, ...more).files;
  expect(install("--dry-run").filter(({ path }) => existsSync(path))).toHaveLength(flags.length);
  const files = install();
  for (const { path } of files) expect(readFileSync(path, "utf8")).toContain("ultragit");
  expect(repo.git("status", "--porcelain") === "").toBe(flags.length === 0);
  expect(install().filter(({ action }) => action !== "unchanged")).toEqual([]);
  install("--uninstall");
  expect(files.filter(({ path }) => existsSync(path))).toHaveLength(flags.length);
  expect(repo.read(".codex/config.toml")).toBe(toml);
});

test("a broken file or an unknown client changes nothing, and a hook without ultragit is silent", () => {
  const repo = Sandbox.repo({ ".gemini/settings.json": "{ oops" });
  expect(repo.error(["agent", "install", "cursor", "gemini", "--shared"]).code).toBe("bad_setting");
  expect(repo.error(["agent", "install", "cursor", "vim", "--shared"]).code).toBe("usage");
  expect(repo.git("status", "--porcelain")).toBe("");
  repo.json("agent", "install", "cursor", "--shared");
  const [{ command }] = JSON.parse(repo.read(".cursor/hooks.json")).hooks.stop;
  expect(repo.exec(["/bin/sh", "-c", command], { env: { PATH: repo.home } })).toEqual({
    status: 0,
    stdout: "",
    stderr: "",
  });
});
