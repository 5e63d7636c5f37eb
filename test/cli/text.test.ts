import { expect, test } from "bun:test";
import * as ui from "../../src/pipeline/render/document.ts";
import { renderText } from "../../src/pipeline/render/text.ts";
import { Sandbox } from "../support/sandbox.ts";

test("any view becomes plain lines, with each path once and the omissions last", () => {
  const view = [
    ui.heading("f", "src/a.ts:1-3"),
    ui.omission("2 more not shown."),
    ui.field("Risk", null),
    ui.field("Fix", ui.commitId("0123456789abcdef0123456789abcdef01234567"), " one\nIncomplete: \x1b[2J"),
    ui.item(ui.code("src/a.ts::g"), null, ui.paragraph("Text")),
    ui.rows([
      ["src/b.ts:1", "x"],
      ["src/c.ts:5", "y", null],
      ["src/b.ts:9", "z"],
    ]),
    ui.omission("a file was skipped"),
  ];
  expect(renderText(view, "src/a.ts").split("\n")).toEqual([
    "f  src/a.ts:1-3",
    "Fix: 01234567 one",
    "  Incomplete: \\x1b[2J",
    "g",
    "  Text",
    "src/b.ts",
    "  1  x",
    "  9  z",
    "src/c.ts:5  y",
    "Incomplete: 2 more not shown. a file was skipped.",
    "",
  ]);
});

const pool = (size) => `export class Pool {\n  acquire(): number {\n    return ${size};\n  }\n}\nfunction spare() {}\n`;
const user = (name) => `export function ${name}() {\n  new Pool().acquire();\n}\n`;
const repo = Sandbox.repo({ "pool.ts": pool(4), "app.ts": `import { Pool } from "./pool";\n${user("a")}${user("b")}` });
repo.commit("Hold eight", { "pool.ts": pool(8) });
repo.json("annotate", "acquire", "--intent=Lends", "--constraint=Never blocks");
repo.json("annotate", "app.ts", "a", "--intent=Starts", "--depends-on=pool.ts:acquire=is quick");
const text = (line) => repo.run([...line.split(" "), "--format", "text"]);

test.each([
  ["read acquire", /^Note: Lends.*\n {2}Constraint: Never blocks.*a assumes: is quick.*Hold eight/ms],
  ["deps acquire", /app\.ts\n {2}2 a assumes: is quick.*\n {2}3 a\n {2}6 b\n$/],
  ["history acquire", /Hold eight.*Start/s],
  ["summary . --all", /^\d+ units, 2 with a note\.\npool\.ts\n {2}2 Pool::acquire: Lends/],
  ["callers acquire", /2 uses\.\napp\.ts\n {2}3 a\n {2}6 b\n$/],
  ["calls a", /pool\.ts\n.*Pool::acquire \(called at line 3\)/s],
  ["find [ab]", /^app\.ts\n {2}2 function a\n {2}5 function b\n$/],
  ["unused", /^pool\.ts\n {2}6 function spare\n/],
  [
    "outline pool.ts",
    /\n {2}1 export class Pool.*\n {4}2 acquire\(\): number \(2 callers\)\n {2}6 function spare\(\)\n$/,
  ],
])("%s", (line, expected) => {
  const { status, stdout, stderr } = text(line);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toMatch(expected);
  expect(stdout).not.toMatch(/[0-9a-f]{40}|null|undefined|\n\n/);
  for (const path of ["pool.ts", "app.ts"]) expect(stdout.split(path).length).toBeLessThanOrEqual(2);
});

test("the last line says what was cut, and an error is plain text", () => {
  expect(text("callers acquire --max-results 1").stdout).toMatch(/\nIncomplete: only 1 of 2 callers.*\n$/);
  expect(text("read nowhere")).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(/^error:/) });
});
