import { expect, test } from "bun:test";
import { firstUnit } from "./support.ts";

async function fingerprint(extension, text) {
  return (await firstUnit(extension, text)).fingerprint;
}

test.each([
  [
    "ts",
    `function f(a){return g('it\\'s',[1,2])}`,
    `function f(\n  a,\n) {\n  // why\n  return g("it's", [1, 2,]);\n}`,
  ],
  ["ts", "const f = a => a + 1", "const f = (a) => (a + 1);"],
  ["ts", "const f = (a, b): T => new X", "const f = (\n  a,\n  b,\n): T => new X();"],
  ["ts", "type T = { a: 1, b: 2 } | B", "type T =\n  | { a: 1; b: 2; }\n  | B;"],
  ["js", "const o = { 'a': 0XAB, b: .50 }", "const o = { a: 0xab, b: 0.5 };"],
  [
    "tsx",
    "const A = () => <p>one two <b>x</b></p>",
    'const A = () => (\n  <p>\n    one\n    two{" "}\n    <b>x</b>\n  </p>\n);',
  ],
  [
    "py",
    "def f(a):\n  return a, 'x'",
    'def f(\n    a,\n):\n    """Doc."""\n    return (\n        a,\n        "x",\n    )  # why',
  ],
  [
    "py",
    "def f(a: list[int] | None): x = 1; y = a + \\\n 2",
    "def f(a: (list[int] | None)):\n    x = 1\n    y = (a + 2)",
  ],
  [
    "rs",
    "fn f() { match a { A => g(|x| x), B => return, } }",
    "fn f() { match a { A => { g(|x| { x },) } B => { return; } } }",
  ],
  ["go", "package p\nfunc f() { a(); b(1) }", "package p\nfunc f() {\n\ta()\n\tb(\n\t\t1,\n\t)\n}"],
  ["java", 'class A { String s = "one two" + n; }', 'class A {\n  /** Doc. */\n  String s = "one " + "two" + n;\n}'],
  ["c", 'int f(char *s){int a[]={1};g("ab");}', 'int\nf(char* s)\n{\n  int a[] = { 1, }; /* why */\n  g("a" "b");\n}'],
  ["c", "#define F(a) a+1\n", "#define F(a) \\\n  a + 1\n"],
  ["cs", "class A { int[] a = {1,2}; }", "class A\n{\n  #region data\n  int[] a = { 1, 2, };\n  #endregion\n}"],
  ["rb", "def f a; g 'x'; h { |i| i }; end", 'def f(a)\n  g("x")\n  h do |i|\n    i\n  end\nend'],
  ["php", "<?php function f($a){return array('x');}", '<?php function f($a,) { return ["x",]; }'],
  ["sh", "function f { if a; then b 'x'; fi; }", 'f() {\n  if a\n  then\n    b "x"\n  fi\n}'],
])("formatting does not count in .%s: %j", async (extension, before, after) => {
  expect(await fingerprint(extension, after)).toBe(await fingerprint(extension, before));
});

test.each([
  ["ts", "const f = () => (a + b) * c", "const f = () => a + b * c"],
  ["ts", "const f = () => a < b", "const f = () => a <= b"],
  ["ts", "const f = () => 'a b'", "const f = () => 'a  b'"],
  ["ts", "const f = () => 'a'", "const f = () => a"],
  ["ts", "const f = () => `a ${b}`", "const f = () => `c ${b}`"],
  ["ts", "const f = () => [a, ,]", "const f = () => [a]"],
  ["js", "function f() { for (; a; ); }", "function f() { for (; ; a); }"],
  ["js", "function f() { return a }", "function f() { return\na }"],
  ["js", "const n = 1.05", "const n = 1.5"],
  ["js", "const n = 100", "const n = 10"],
  ["py", "def f():\n  if a:\n    b()\n    c()", "def f():\n  if a:\n    b()\n  c()"],
  ["py", "def f(): return (a,)", "def f(): return (a)"],
  ["py", "def f(): return 'a\\nb'", "def f(): return 'a\\nc'"],
  ["py", "def f(): return f'{a}'", "def f(): return '{a}'"],
  ["py", "@cache\ndef f(): pass", "def f(): pass"],
  ["rs", "fn f() { a() }", "fn f() { a(); }"],
  ["rs", "#[inline]\nfn f() {}", "fn f() {}"],
  ["rs", 'fn f() { g!("a\\n b") }', 'fn f() { g!("a\\n c") }'],
  ["go", 'package p\nvar s = "a\\tb"', 'package p\nvar s = "c\\tb"'],
  ["go", "package p\nvar s = `a`", "package p\nvar s = `b`"],
  ["java", "class A { int n = a + b; }", "class A { int n = a - b; }"],
  ["c", "void f() {\n#if 0\na();\n#endif\n}", "void f() {\n#if 0\nb();\n#endif\n}"],
  ["cs", "class A { void F() {\n#if X\nG();\n#endif\n} }", "class A { void F() {\n#if Y\nG();\n#endif\n} }"],
  ["cs", 'class A { string s = $"a{b}"; }', 'class A { string s = $"c{b}"; }'],
  ["cs", 'class A { string s = @"a"; }', 'class A { string s = @"b"; }'],
  ["rb", "def f; '#{a}'; end", 'def f; "#{a}"; end'],
  ["rb", "def f\n  <<~A\n    one\n  A\nend", "def f\n  <<~A\n    two\n  A\nend"],
  ["rb", "A = <<~B\n  one\nB\n", "A = <<~B\n  two\nB\n"],
  ["php", "<?php function f() { return '$a'; }", '<?php function f() { return "$a"; }'],
  ["sh", "f() { echo '$a'; }", 'f() { echo "$a"; }'],
  ["sh", "f() { echo $a $b; }", "f() { echo $a$b; }"],
  ["sh", 'f() { echo "x $(a) $(b)"; }', 'f() { echo "x $(a)$(b)"; }'],
  ["rb", "def f; /a/i; end", "def f; /a/; end"],
  ["rs", 'fn f() { g(b"a") }', 'fn f() { g("a") }'],
  ["rs", "macro_rules! m { ($($a:expr),*) => {} }", "macro_rules! m { ($($a:expr);*) => {} }"],
  ["cs", 'class A { string s = $"{b:F2}"; }', 'class A { string s = $"{b:F3}"; }'],
  ["sh", "f() { a; b; }", "f() { a b; }"],
])("a change of meaning counts in .%s: %j", async (extension, before, after) => {
  expect(await fingerprint(extension, after)).not.toBe(await fingerprint(extension, before));
});

// Notes hold these for ever. If one changes, so must the version.
test.each([
  ["ts", "export const f = <T>(a: T[]): T => a[0] ?? g('é');", "v1:dec15c5f01c80003"],
  ["tsx", "const A = () => <p id='a'>b {c}</p>;", "v1:d7bd122c9baccaa5"],
  ["js", "async function f(a) { if (a) await g(1); }", "v1:d97811388da8142c"],
  ["py", "def f(a: int = 1):\n    return [b for b in a if b]", "v1:0e2ac7b63cbab2a8"],
  ["rs", "pub fn f(a: &str) -> u8 { g!(a)? + 1 }", "v1:4380b3fed52e001b"],
  ["go", "package p\nfunc (l *L) F(a int) { for a > 0 { a-- } }", "v1:6bbc41f021acbcc9"],
  ["java", "class A { int f(int a) { return a + 1; } }", "v1:316dc8d39378fd52"],
  ["c", "static int f(int *a) { return *a + 1; }", "v1:b922c925bca404ad"],
  ["cpp", "template <class T> T f(T& a) { return a; }", "v1:0946ce673a8dfe9b"],
  ["cs", "class A { int F(int a) => a + 1; }", "v1:7c9f4be93703cc83"],
  ["rb", "def f(a)\n  a.map { |b| b + 1 }\nend", "v1:242eb23a313c1f5e"],
  ["php", "<?php function f($a) { return $a + 1; }", "v1:240b4360d66645ce"],
  ["sh", 'f() { echo "$1" | wc -l; }', "v1:a3327f1bd64e923e"],
])("the fingerprint of .%s %j stays the same in every release", async (extension, text, pinned) => {
  expect(await fingerprint(extension, text)).toBe(pinned);
});
