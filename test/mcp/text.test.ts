import { expect, test } from "bun:test";
import { pathToFileURL } from "node:url";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { Git } from "../../src/git/git.ts";
import { runCancellable } from "../../src/support/cancellation.ts";
import { parserRepo } from "../check/support.ts";
import { Sandbox } from "../support/sandbox.ts";
import { connect } from "./support.ts";

const repo = parserRepo();
const printed = (...args) => repo.run([...args, "--format=text"]).stdout;

test("the lean server has six tools in under 600 tokens, which answer as --format text does", async () => {
  await using server = await connect(repo, ["--lean"]);
  const { tools } = await server.client.listTools();
  expect(tools.map(({ name }) => name).sort()).toEqual(["annotate", "callers", "check", "outline", "tests", "why"]);
  expect(countTokens(JSON.stringify(tools) + server.client.getInstructions())).toBeLessThan(600);
  for (const name of ["why", "callers", "outline"]) {
    expect(await server.text(name, { path: "parse" })).toBe(printed(name, "parse"));
  }
  expect(await server.text("tests", { for: "parse" })).toBe(printed("tests", "--for=parse"));
  expect(await server.text("why", {})).toStartWith("Error: path is missing");
});

test("the full server gives text when asked, cuts it to the budget, names arguments and sends progress", async () => {
  await using server = await connect(repo);
  expect(await server.text("outline", { path: "src", format: "text" })).toBe(printed("outline", "src"));
  expect(await server.text("outline", { path: "src", format: "text", max_tokens: 25 })).toMatch(/Left out \d+ lines/);
  expect(await server.text("tests", { for: "parse", range: "HEAD" })).toContain("Error: for cannot go with");
  const steps = [];
  await server.client.callTool({ name: "why", arguments: { path: "parse" } }, { onprogress: (s) => steps.push(s) });
  expect(steps[0]).toMatchObject({ progress: 1, message: "Running why" });
});

test("long lists of possible callers and tests keep their best, and the hints name each argument once", async () => {
  const many = (describe) => Object.fromEntries(Array.from({ length: 14 }, (_, index) => describe(index)));
  const closes = "export const end = (each) => each.close();\n";
  const large = Sandbox.repo({
    "package.json": '{"devDependencies":{"vitest":"1"}}',
    "src/pool.js": "export class Pool {\n  close() {}\n}\nexport const shut = () => new Pool().close();\n",
    "src/near.js": closes,
    ...many((index) => [`far/away/${index}.js`, closes]),
    ...many((index) => [`${index}.test.js`, 'import { shut } from "./src/pool.js";\ntest("shuts", () => shut());\n']),
  });
  await using server = await connect(large, ["--lean"]);
  expect(await server.text("callers", { path: "Pool.close" })).toMatch(
    /4 shut\nPossible:\nsrc\/near.js\n.*only 12 of 15 possible callers are listed; max_results 0 lists all/s,
  );
  expect(await server.text("tests", { for: "shut" })).toMatch(
    /5 of 14 files.*vitest run( \S+){5}\nIncomplete: .*; top N lists more, and ultragit tests --print gives/s,
  );
  expect(large.run(["tests", "--for=shut", "--print", "--format=text"]).stdout).not.toMatch(/run( \S+){5}\n/);
});

test("started elsewhere, it finds the repository from the roots or an absolute path", async () => {
  const elsewhere = new Sandbox();
  const roots = [elsewhere.home, repo.dir].map((dir) => ({ uri: pathToFileURL(dir).href }));
  await using rooted = await connect(elsewhere, ["--lean"], { capabilities: { roots: {} } }, roots);
  expect(await rooted.text("callers", { path: "parse" })).toBe(printed("callers", "parse"));
  await using plain = await connect(elsewhere, ["--lean"]);
  expect(await plain.text("check")).toContain("absolute path");
  expect(await plain.text("outline", { path: repo.path("src/parse.ts") })).toBe(printed("outline", "src/parse.ts"));
  expect(await plain.text("check")).toBe(printed("check"));
});

test("cancelled work gets no answer from git, whether git was running or not", async () => {
  const [git, controller] = [new Git(repo.dir, repo.env), new AbortController()];
  const ask = () => runCancellable(controller.signal, () => git.line(["rev-parse", "HEAD"]));
  const running = ask();
  controller.abort(new Error("cancelled"));
  await expect(running).rejects.toThrow("cancelled");
  await expect(ask()).rejects.toThrow("cancelled");
});
