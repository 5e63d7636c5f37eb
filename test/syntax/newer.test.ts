import { expect, test } from "bun:test";
import { languageOf } from "../../src/languages/index.ts";
import { parseOutline } from "../../src/syntax/outline.ts";
import { hashOwnCode } from "../../src/syntax/own-code.ts";
import { edgesOf } from "../graph/support.ts";
import { outline } from "./support.ts";

const VALID = [
  ["py", "class B[T = str, *Ts = *tuple[int], **P = [int]]:\n  def f[U: int = bool](self): ...", "B B::f"],
  ["py", "lazy import json\ntype A[T = int] = list[T]", "A"],
  ["ts", 'export const c: import("./x").Sink<string> = f<typeof import("x")>();', "c"],
  ["ts", 'import defer * as a from "x";\nexport { b } from "x" with { type: "json" };\nconst c = 1;', "c"],
  ["ts", "function f() { for (using c of d) {} }", "f"],
  ["ts", "class A { static accessor y; override accessor z = 1 }", "A A::y A::z"],
  ["jsx", 'const a = <a href="?a=1&b=2">x & y</a>', "a"],
  ["java", "import module java.base;\nclass B extends C {\n  B(int n) {\n    n++;\n    super(n);\n  }\n}", "B B::B"],
  [
    "java",
    "class A { void f(String @N ... o) { switch (o) { case A _, B _ -> {} case A.B(var x) -> {} } } }",
    "A A::f",
  ],
  ["rs", 'unsafe extern "C" {\n  pub safe fn a();\n  unsafe static D: i32;\n}', "a D"],
  ["rs", "fn a(g: impl async Fn()) { let S { #[cfg(a)] b } = f(&raw); }", "a"],
  ["go", "package a\nfunc (a A) M[T any]() { p := new(1 + 2) }", "A::M"],
  ["cs", "class A<T> where T : allows ref struct { void f(scoped ref int b) {} }", "A A::f"],
  ["php", "<?php function f() { (void) g(clone($d, []) |> h(...)); }", "f"],
  [
    "php",
    "<?php class A { function __construct(final public int $c, public private(set) int $d) {} }",
    "A A::__construct",
  ],
];

test.each(VALID)("newer syntax in .%s parses: %s", async (extension, code, names) => {
  const { units, errorLines } = await outline(extension, `${code}\n`);
  expect([units.map(({ name }) => name).join(" "), errorLines]).toEqual([names, []]);
});

test.each(VALID)("its units keep the fingerprints that notes may hold, in .%s: %s", async (extension, code) => {
  const before = await parseOutline({ ...languageOf(`a.${extension}`), backdate: undefined }, `${code}\n`);
  expect(before.errorLines).not.toEqual([]);
  for (const { name, lines, fingerprint } of (await outline(extension, `${code}\n`)).units) {
    const old = before.units.find((unit) => unit.name === name && unit.lines.end === lines.end);
    if (old) expect(fingerprint).toBe(old.fingerprint);
  }
});

test("a change within what the grammar is not shown still counts", async () => {
  const own = async (module) => (await hashOwnCode(languageOf("a.ts"), `let c: import("${module}").S<1>;`)).units[0];
  expect(await own("a")).not.toBe(await own("b"));
});

test("an error beside newer syntax is still reported", async () => {
  expect((await outline("py", "class B[T = str]: ...\n\ndef f(:\n  pass\n")).errorLines).toEqual([3]);
});

test("newer syntax gives edges", async () => {
  const edges = await edgesOf({
    "a.rs": 'unsafe extern "C" {\n  pub safe fn cube(x: f64) -> f64;\n}\npub fn go() -> f64 { cube(2.0) }\n',
    "Main.java": "void main() { hello(); }\nvoid hello() {}\n",
    "B.java": "class C { C(int n) {} }\nclass B extends C {\n  B(int n) {\n    n++;\n    super(n);\n  }\n}\n",
    "a.py": "class Item: ...\nclass Bin[T = Item]: ...\n",
  });
  expect(edges).toEqual(["B & C", "B::B > C::C", "Bin & Item", "go > cube", "main > hello"]);
});
