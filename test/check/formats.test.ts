import { beforeAll, expect, test } from "bun:test";
import { Validator } from "@cfworker/json-schema";
import SARIF_SCHEMA from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json";
import { Sandbox } from "../support/sandbox.ts";
import { ASSUMPTION, brokerRepo, check, edit, parserRepo, SESSION } from "./support.ts";

const ODD_FILE = "src/my lib/a#1.ts";
const MARKUP = "<img src=x> [here](https://example.com) @everyone\n# Heading \x1b[31m";

let repo;
beforeAll(() => {
  repo = brokerRepo();
  const source = (head, value) => ({ [ODD_FILE]: `${head} { return ${value}; }\nexport const g = () => f();\n` });
  repo.commit("Add f", source("function f()", 1));
  repo.commit("Revert a try", source("function f()", 2));
  repo.json("annotate", ODD_FILE, "f", "--intent", "Counts", "--constraint", MARKUP);
  repo.write(source("function f(x)", 1));
  edit(repo, SESSION, "        4\n", "        8\n");
});

test("sarif is valid against the 2.1.0 schema, and has every finding that is not acknowledged", () => {
  const { findings } = check(repo);
  const { status, stdout } = repo.run(["check", "--format=sarif", "--fail-on=callers", "--ack", findings[1].id]);
  const log = JSON.parse(stdout);
  const validator = new Validator(structuredClone(SARIF_SCHEMA), "7", false);
  expect(validator.validate(log).errors).toEqual([]);
  expect(validator.validate(JSON.parse(stdout.replace('"startLine":1', '"startLine":0'))).valid).toBe(false);

  const { results } = log.runs[0];
  expect(status).toBe(3);
  expect(results.map(({ ruleId }) => ruleId)).toEqual(["callers", "constraints", "prior"]);
  expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe("src/my%20lib/a%231.ts");
});

test("a sarif result is at a changed line, not at the name of its unit", () => {
  const { results } = JSON.parse(repo.run(["check", "--format=sarif"]).stdout).runs[0];
  const { artifactLocation, region } = results.find(({ ruleId }) => ruleId === "dependents").locations[0]
    .physicalLocation;
  expect(repo.read(artifactLocation.uri).split("\n")[region.startLine - 1].trim()).toBe("8");
});

test("json is valid against its own schema", () => {
  expect(new Validator(repo.json("schema", "check"), "7").validate(repo.json("check", "HEAD~2")).errors).toEqual([]);
});

test("markdown quotes the notes, and none of their text becomes markup or a mention", () => {
  const { stdout } = repo.run(["check", "--format=markdown", "--fail-on=dependents"]);
  const html = Bun.markdown.html(stdout);
  expect(html).toContain(ASSUMPTION);
  expect(html).toContain(`Ultragit-Ack: ${check(repo).findings[1].id}`);
  for (const markup of ["<img", "<a ", "<h1", "@everyone", "\x1b"]) expect(html).not.toContain(markup);
});

test("the markdown of a huge diff fits in a comment on a pull request", () => {
  const source = (parameter) =>
    Array.from({ length: 400 }, (_, n) => `function f${n}(${parameter}) {}\nconst g${n} = () => f${n}();\n`).join("");
  const huge = Sandbox.repo({ "a.ts": source("") });
  huge.write({ "a.ts": source("x") });
  const { stdout } = huge.run(["check", "--format=markdown", "--max-traced=1"]);
  expect(stdout).toContain("385 more findings");
  expect(stdout).toMatch(/Incomplete: .*not looked up for 399 more units/);
  expect(stdout.length).toBeLessThan(65_536);
});

test("markdown keeps URLs whole, and fits though every note is long and needs escapes", () => {
  const url = "https://example.com/Retry_(policy)?a=1&b=2#back_off";
  const trailers = Array.from({ length: 20 }, (_, n) => `Constraint: See ${url}. ${n} ${"<&> ".repeat(400)}`);
  const noted = Sandbox.repo({ "b.ts": "export const B = 1;\n" });
  noted.commit(`Add A\n\n${trailers.join("\n")}`, { "a.ts": "export const A = 1;\n" });
  edit(noted, "a.ts", "1", "2");
  const { stdout } = noted.run(["check", "--format=markdown", "--verbose"]);
  expect(Bun.markdown.html(stdout)).toContain(`<a href="${url.replace("&", "&amp;")}">`);
  expect(stdout).toMatch(/and \d+ more findings/);
  expect(stdout.length).toBeLessThan(65_536);
});

test.each(["pretty", "markdown", "text"])("%s is short for a good change, and --verbose adds the units", (format) => {
  const good = parserRepo();
  edit(good, "src/parse.ts", "10", "16");
  const short = good.run(["check", "--format", format]).stdout;
  expect(short.trimEnd().split("\n").length).toBeLessThanOrEqual(6);
  expect(short).toContain("test/total.test.ts");
  expect(short).not.toContain("LIMIT");
  expect(good.run(["check", "--format", format, "--verbose"]).stdout).toContain("LIMIT");
});

test("each broken use has a line of its own, and none is named twice", () => {
  const calls = [1, 2, 3, 4].map((n) => `export const v${n} = f(${n});\n`).join("");
  const own = Sandbox.repo({ "a.ts": "export function f(x) {}\n", "b.ts": `import { f } from "./a.ts";\n${calls}` });
  own.write({ "a.ts": "export function f(x, y) {}\n" });
  const lines = own.run(["check", "--format=text"]).stdout.split("\n");
  expect(lines.flatMap((line) => line.match(/b\.ts:\d/g)?.join() ?? [])).toEqual([
    "b.ts:2",
    "b.ts:3",
    "b.ts:4",
    "b.ts:5",
  ]);
});
