import { expect, test } from "bun:test";
import { existsSync, symlinkSync } from "node:fs";
import { relative } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { edit, parserRepo } from "../check/support.ts";
import { Sandbox } from "../support/sandbox.ts";
import { connect } from "./support.ts";

const PARSE = { path: "src/parse.ts", anchor: "parse" };
const TARGET = Object.values(PARSE);

/** For each tool that only reads: a call, and the same on the command line. */
const QUERIES = {
  read: [PARSE, TARGET],
  deps: [PARSE, TARGET],
  history: [{ ...PARSE, limit: 1 }, [...TARGET, "--limit=1"]],
  summary: [{ path: "src", all: true }, ["src", "--all"]],
  check: [{}, []],
  outline: [{ path: "src", level: "full" }, ["src", "--level=full"]],
  callers: [{ ...PARSE, depth: 2 }, [...TARGET, "--depth=2"]],
  calls: [{ path: "src/total.ts::total" }, ["src/total.ts::total"]],
  find: [{ pattern: "t*" }, ["t*"]],
  search: [{ question: "never throws" }, ["never", "throws"]],
  unused: [{ all: true }, ["--all"]],
};
const WRITERS = ["annotate", "correct"];

test("the tools are listed with their hints, in under 2,000 tokens", async () => {
  await using server = await connect(parserRepo());
  const { tools } = await server.client.listTools();
  const namesOf = (readOnly) => tools.filter((t) => t.annotations.readOnlyHint === readOnly).map((t) => t.name);
  expect(namesOf(true).sort()).toEqual([...Object.keys(QUERIES), "why", "tests"].sort());
  expect(tools.filter(({ annotations }) => annotations.openWorldHint !== false)).toEqual([]);
  expect(namesOf(false).sort()).toEqual(WRITERS);
  expect(countTokens(JSON.stringify(tools) + server.client.getInstructions())).toBeLessThan(2000);
});

test("each query answers just as its command does", async () => {
  const repo = parserRepo();
  repo.json("annotate", ...TARGET, "--intent", "Parses", "--constraint", "Never throws");
  edit(repo, "src/parse.ts", "text: string", "text: string, radix = 10");
  await using server = await connect(repo);
  for (const [name, [input, args]] of Object.entries(QUERIES)) {
    const { stdout } = await repo.start([name, ...args]).done;
    expect(`${(await server.call(name, input)).text}\n`).toBe(stdout);
  }
});

test("writing and correcting a note do just what the commands do", async () => {
  const byTool = parserRepo();
  const byCommand = byTool.clone();
  const withoutIds = (result) => JSON.stringify(result, (key, value) => (/^(id|timestamp)$/.test(key) ? "" : value));
  await using server = await connect(byTool);
  const same = async (name, input, args) => {
    expect(withoutIds(await server.answer(name, input))).toBe(withoutIds(byCommand.json(name, ...args)));
    expect(withoutIds(byTool.json("show"))).toBe(withoutIds(byCommand.json("show")));
  };
  await same("annotate", { ...PARSE, intent: "Parses", constraint: ["Never throws"] }, [
    ...TARGET,
    "--intent=Parses",
    "--constraint=Never throws",
  ]);
  const [id] = byTool.json("read", ...TARGET).regions[0].constraint_ids;
  await same("correct", { ...PARSE, retire: id, reason: "It does" }, [...TARGET, `--retire=${id}`, "--reason=It does"]);
  await same("correct", { ...PARSE, reason: "It does" }, [...TARGET, "--reason=It does"]);
});

test("edits, commits, settings and notes from elsewhere show at once", async () => {
  const repo = parserRepo();
  await using server = await connect(repo);
  const callers = async () => (await server.answer("callers", PARSE)).callers.map(({ anchor }) => anchor);
  expect(await callers()).toEqual(["total"]);
  edit(repo, "src/total.ts", "return 1", 'return parse("1")[0]');
  expect(await callers()).toEqual(["total", "unrelated"]);
  repo.write({ "src/a.ts": 'import { parse } from "./parse.ts";\nexport const first = () => parse("");\n' });
  expect(await callers()).toEqual(["first", "total", "unrelated"]);
  repo.commit("Parse more");
  expect((await server.answer("check")).units).toEqual([]);
  repo.json("annotate", ...TARGET, "--intent", "Parses");
  expect((await server.answer("read", PARSE)).regions).toMatchObject([{ intent: "Parses" }]);
  const commits = async () => (await server.answer("history", { path: "src/total.ts" })).commits;
  repo.git("config", "--global", "ultragit.historyDefaultLimit", "1");
  expect(await commits()).toHaveLength(1);
  repo.git("config", "ultragit.historyDefaultLimit", "2");
  expect(await commits()).toHaveLength(2);
});

test("a bad call is a tool error with a hint, and the server keeps running", async () => {
  const repo = parserRepo();
  await using server = await connect(repo);
  const { status: _, ...unknownAnchor } = repo.error(["read", "src/parse.ts", "prase"]);
  expect(await server.error("read", { ...PARSE, anchor: "prase" })).toEqual(unknownAnchor);
  expect((await server.error("read", {})).message).toBe("path is missing");
  expect((await server.error("callers", { ...PARSE, dept: 2 })).hint).toBe("Did you mean depth?");
  expect((await server.error("callers", { ...PARSE, depth: -1 })).message).toStartWith("depth must be");
  expect((await server.error("read", { path: { a: 1 } })).code).toBe("usage");
  expect((await server.error("read", { path: "a\0b" })).code).toBe("outside_repository");
  await expect(server.call("export")).rejects.toThrow("not found");
  expect((await server.answer("read", { path: "src/parse.ts", anchor: null, lines: "" })).query.file).toBe(
    "src/parse.ts",
  );
});

test("no argument leaves the repository, opens an editor, or overwrites a note", async () => {
  const [repo, other] = [parserRepo(), Sandbox.repo({ "secret.ts": "export const SECRET = 1;\n" })];
  symlinkSync(other.dir, repo.path("linked"));
  symlinkSync(other.path("secret.ts"), repo.path("link.ts"));
  repo.env.GIT_EDITOR = `touch ${other.path("edited")}`;
  await using server = await connect(repo);
  const outside = other.path("secret.ts");
  for (const path of [outside, relative(repo.dir, outside), "linked/secret.ts", ".git/config"]) {
    expect((await server.error("outline", { path, level: "full" })).code).toMatch(/outside_repository|file_not_found/);
    expect((await server.error("annotate", { path, intent: "x" })).code).toMatch(/outside_repository|file_not_found/);
  }
  expect((await server.call("outline", { path: "link.ts", level: "full" })).text).not.toContain("SECRET");
  expect((await server.error("check", { range: `--output=${other.path("edited")}` })).code).toBe("unknown_revision");
  for (const extra of [
    { intent: undefined },
    { stdin: true },
    { replace: true },
    { allow_secret: true },
    { C: other.dir },
  ]) {
    expect((await server.error("annotate", { ...PARSE, intent: "x", ...extra })).code).toBe("usage");
  }
  expect(existsSync(other.path("edited"))).toBe(false);
});

test("calls made at once all get their own answers, and lose no note", async () => {
  const repo = parserRepo();
  await using server = await connect(repo);
  const rules = Array.from({ length: 8 }, (_, n) => `Rule ${n}`);
  const calls = rules.map((rule) =>
    Promise.all([
      server.answer("annotate", { ...PARSE, intent: "Parses", constraint: rule }),
      server.answer("callers", PARSE),
      server.answer("read", PARSE),
    ]),
  );
  const expected = { callers: [{ anchor: "total" }] };
  for (const [, callers] of await Promise.all(calls)) expect(callers).toMatchObject(expected);
  const { regions } = repo.json("read", ...TARGET);
  expect(regions.flatMap(({ constraints }) => constraints).sort()).toEqual(rules);
});

test("an answer past its budget is cut, and says what was removed", async () => {
  const repo = Sandbox.repo({ "a.ts": Array.from({ length: 300 }, (_, n) => `function f${n}() {}\n`).join("") });
  await using server = await connect(repo, ["--max-tokens=500"]);
  const whole = repo.json("outline", "a.ts");
  const { text, json } = await server.call("outline", { path: "a.ts" });
  expect(text.length / 4).toBeWithin(450, 501);
  expect(json).toMatchObject({ nodes: whole.nodes.slice(0, json.nodes.length), complete: false });
  expect(json.warnings[0]).toContain(`${300 - json.nodes.length} of nodes`);
  expect(await server.answer("outline", { path: "a.ts", max_tokens: 0 })).toEqual(whole);
});

test("outside a repository it starts, and each call says what is wrong", async () => {
  await using server = await connect(new Sandbox());
  expect((await server.error("check")).code).toBe("not_a_repository");
});

test("a client of the newest protocol is served too", async () => {
  await using server = await connect(parserRepo(), [], { versionNegotiation: { mode: "auto" } });
  expect(server.client.getNegotiatedProtocolVersion() >= "2026").toBe(true);
  expect((await server.answer("callers", PARSE)).callers).toHaveLength(1);
});

test("it skips invalid messages, and answers every request made before its input ended", () => {
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const lines = [
    JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: hello }),
    "not json",
    JSON.stringify({ jsonrpc: "2.0", id: 2, method: "tools/call", params: { name: "callers", arguments: PARSE } }),
  ];
  const { status, stdout, stderr } = parserRepo().run(["mcp"], { stdin: `${lines.join("\n")}\n` });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(Bun.JSONL.parse(stdout)).toMatchObject([{ id: 1 }, { id: 2, result: { content: [{ type: "text" }] } }]);
});
