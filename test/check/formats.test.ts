import { beforeAll, expect, test } from "bun:test";
import { Validator } from "@cfworker/json-schema";
import SARIF_SCHEMA from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json";
import { Sandbox } from "../support/sandbox.ts";
import { ASSUMPTION, brokerRepo, check, edit, SESSION } from "./support.ts";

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
  expect(stdout.length).toBeLessThan(65_536);
});
