import { describe, expect, test } from "bun:test";
import { languageOf } from "../../src/languages/index.ts";
import { findDeclarations } from "../../src/syntax/outline.ts";
import { withTree } from "../../src/syntax/parser.ts";
import { sameSignature } from "../../src/syntax/signature.ts";
import { decodeSource } from "../../src/syntax/text.ts";
import { copyTree } from "../../src/syntax/tree.ts";
import { firstUnit, outline } from "./support.ts";

test.each([
  ["src/a.d.ts", "", "typescript"],
  ["lib/Rakefile", "", "ruby"],
  ["bin/tool", "#!/usr/bin/env -S python3.12 -u\n", "python"],
  ["a.h", "struct a { int class; };", "c"],
  ["a.h", "namespace a {\n}", "cpp"],
  ["a.yaml", "", undefined],
  ["constructor", "", undefined],
])("the language of %s holding %j is %p", (path, text, id) => {
  expect(languageOf(path, text)?.id).toBe(id);
});

describe("lines and docs", () => {
  test("lines cover decorators but not the doc comment", async () => {
    const unit = await firstUnit(
      "rs",
      "/// Adds, e.g. two\n/// numbers. Then more.\n#[inline]\npub fn add(a: u8) {\n}",
    );
    expect(unit).toMatchObject({
      lines: { start: 3, end: 5 },
      nameLine: 4,
      docLines: { start: 1, end: 2 },
      doc: "Adds, e.g. two numbers.",
      signature: "pub fn add(a: u8)",
    });
  });

  test("a docstring lies within its unit, and a comment after the body does not", async () => {
    const unit = await firstUnit(
      "py",
      '@cache\ndef f():\n    """\n    Loads it\n\n    More.\n    """\n    pass\n    # done\n',
    );
    expect(unit).toMatchObject({ lines: { start: 1, end: 8 }, docLines: { start: 3, end: 7 }, doc: "Loads it" });
  });

  test("an implementation has its own lines and the doc of its overloads", async () => {
    const unit = await firstUnit("ts", "/** Reads. */\nfunction f(a: 1): 1;\nfunction f(a) {}");
    expect(unit).toMatchObject({ lines: { start: 3, end: 3 }, doc: "Reads." });
  });

  test.each([
    ["ts", "// Far above.\n\nfunction f() {}", null],
    ["ts", "g(); // About g.\nfunction f() {}", null],
    ["ts", "/** Real. */\n// eslint-disable-next-line\nfunction f() {}", "Real."],
    ["java", "/**\n * Holds a {@code Map}\n * @param a it\n */\nclass A {}", "Holds a Map"],
    ["cs", '/// <summary>\n/// Wraps <see cref="B"/>.\n/// </summary>\nclass A {}', "Wraps B."],
  ])("the doc in .%s %j is %p", async (extension, text, doc) => {
    expect((await firstUnit(extension, text)).doc).toBe(doc);
  });
});

describe("signatures", () => {
  test.each([
    [
      "ts",
      "export async function f<\n  T,\n>(\n  a: T, // why\n  b: {\n    x: 1\n    y: 2\n  },\n): T {}",
      "export async function f<T>(a: T, b: { x: 1; y: 2 }): T",
    ],
    ["ts", "const f = memo((a) => a);", "const f = memo((a))"],
    ["js", "it('works', async () => {});", "it('works')"],
    ["py", "@route('/')\nasync def f(\n    a,\n) -> int:\n    pass", "async def f(a) -> int"],
    ["java", "@Deprecated\npublic class A<T>\n    extends B {}", "public class A<T> extends B"],
    ["c", "typedef struct { int x; } point;", "typedef struct point"],
  ])("in .%s %j gives %j", async (extension, text, signature) => {
    expect((await firstUnit(extension, text)).signature).toBe(signature);
  });

  test("are the same under another style, but not under another type", () => {
    expect(sameSignature("f(char *s, c = 'x')", 'f(char* s, c = "x")')).toBe(true);
    expect(sameSignature("f(char *s)", "f(char s)")).toBe(false);
  });
});

describe("encodings", () => {
  const source = "// 🎉 é\n\n/** Doc. */\nfunction f() {\n  return `a\nb`;\n}\n";
  const windows = `\uFEFF${source.replaceAll("\n", "\r\n")}`;

  test.each([
    ["UTF-8", Buffer.from(windows)],
    ["UTF-16LE", Buffer.from(windows, "utf16le")],
    ["UTF-16BE", Buffer.from(windows, "utf16le").swap16()],
    ["Latin-1", Buffer.from(source.replace("🎉", ""), "latin1")],
  ])("%s with its BOM, CRLF or emoji gives the same outline", async (_, bytes) => {
    expect(await outline("ts", decodeSource(bytes))).toEqual(await outline("ts", source.replace("🎉 é", "")));
  });

  test("a binary file has no text", () => {
    expect(decodeSource(new Uint8Array([0x7f, 0x45, 0, 1]))).toBeUndefined();
  });
});

describe("a syntax error in one function", () => {
  const layouts = {
    ts: "class A {\n  a() {\n    one();\n  }\n  b() {\n    BODY\n  }\n  c() {\n    two();\n  }\n}\nfunction d() {}\n",
    rs: "impl A {\n  fn a() {\n    one();\n  }\n  fn b() {\n    BODY\n  }\n  fn c() {\n    two();\n  }\n}\nfn d() {}\n",
    java: "class A {\n  void a() {\n    one();\n  }\n  void b() {\n    BODY\n  }\n  void c() {\n    two();\n  }\n}\n",
    go: "package p\nfunc a() {\n\tone()\n}\nfunc b() {\n\tBODY\n}\nfunc c() {\n\ttwo()\n}\n",
    cpp: "namespace n {\nvoid a() {\n  one();\n}\nvoid b() {\n  BODY\n}\nvoid c() {\n  two();\n}\n}\n",
    c: "void a() {\n  one();\n}\n\nvoid b() {\n  BODY\n}\nvoid NORETURN c() {\n  two();\n}\n",
    py: "class A:\n    def a():\n        one()\n\n    def b():\n        BODY\n    def c():\n        two()\n",
    rb: "class A\n  def a\n    one\n  end\n  def b\n    BODY\n  end\n  def c\n    two\n  end\nend\n",
  };
  const others = ({ units }) => units.filter((unit) => /\b[acd]$/.test(unit.name));
  const faults = ["x = = 1;", "call(1,", "x = {", 'x = "open;'];

  test.each(Object.keys(layouts).flatMap((extension) => faults.map((fault) => [extension, fault])))(
    "in .%s, %j leaves the other units as they were",
    async (extension, fault) => {
      const layout = layouts[extension];
      const broken = await outline(extension, layout.replace("BODY", fault));
      const sound = await outline(extension, layout.replace("BODY", "fine();"));
      expect(others(sound).length).toBeGreaterThan(1);
      expect(others(broken)).toEqual(others(sound));
      expect(broken.errorLines).toContain(6);
    },
  );

  test("a function that lost its closing brace has changed, and the next is not nested in it", async () => {
    const sound = await outline("ts", "function a() {\n  one();\n}\nfunction b() {}\n");
    const broken = await outline("ts", "function a() {\n  one();\n\nfunction b() {}\n");
    expect(broken.errorLines).toEqual([1]);
    expect(broken.units[0].fingerprint).not.toBe(sound.units[0].fingerprint);
    expect(broken.units[1]).toEqual(sound.units[1]);
  });
});

test("deep nesting does not overflow the stack", async () => {
  const depth = 20_000;
  const { units } = await outline("js", `const a = ${"[".repeat(depth)}${"]".repeat(depth)};\nfunction b() {}`);
  expect(units.map((unit) => unit.name)).toEqual(["a", "b"]);
});

test("declarations are the outline's units with the spans of their nodes", async () => {
  const text = "// 🎉\nexport class A { m() {} }";
  const language = languageOf("a.ts");
  const declarations = await withTree(language, text, (root, parsed) =>
    findDeclarations(language, copyTree(root, parsed.text), text),
  );
  const { units } = await outline("ts", text);
  expect(declarations.map(({ unit }) => unit)).toEqual(units.map(({ fingerprint, ...unit }) => unit));
  expect(declarations.map(({ startIndex, endIndex }) => text.slice(startIndex, endIndex))).toEqual([
    "export class A { m() {} }",
    "m() {}",
  ]);
  expect(units.map((unit) => unit.parent)).toEqual([null, 0]);
});

test.each([
  ["py", "# type: ignore\ndef f(): pass", null],
  ["go", "package p\n\n//go:noinline\nfunc f() {}", null],
  ["go", "package p\n\n// type: the kind of token.\nfunc f() {}", "type: the kind of token."],
])("in .%s only the language's own tool directives are left out of a doc comment", async (extension, text, doc) => {
  expect((await firstUnit(extension, text)).doc).toBe(doc);
});
