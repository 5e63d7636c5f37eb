import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { digestAll } from "../src/graph/store/digest.ts";
import { languageOf } from "../src/languages/index.ts";
import { parseTrailers } from "../src/notes/trailers.ts";
import { assessRisk, RISK_LEVELS } from "../src/suggest/check/risk.ts";
import { readScript } from "../src/suggest/check/script.ts";
import { parseOutline } from "../src/syntax/outline.ts";

const seeded = { seed: 11, numRuns: 120 };
const digest = (path, text) => digestAll([{ path, bytes: Buffer.from(text), skims: true, parses: true }]);
const SCRAPS = [..."{}()[]<>\"'`#@;:,.=*&\\\n ", "/*", "*/", "//", '"""', "${", "#if", "#endif", "end", "😀"];

/** The text with a few stretches cut, repeated or replaced, as in the middle of an edit. */
function damaged(text) {
  const place = fc.nat(text.length);
  const piece = fc.oneof(
    fc.constantFrom("", ...SCRAPS),
    place.map((at) => text.slice(at, at + 20)),
  );
  return fc
    .array(fc.tuple(place, fc.nat(15), piece), { minLength: 1, maxLength: 4 })
    .map((edits) =>
      edits.reduce((now, [at, cut, put]) => now.slice(0, at) + put + now.slice(at + cut), text).toWellFormed(),
    );
}

const SOURCES = {
  "a.ts":
    'import { b as c } from "./b";\n/** Doc. */\n@d\nexport class A<T> extends B {\n  #x = `a${c(1)}`;\n  m({ y }: T): void {\n    this.n<T>(...y);\n  }\n}\nit("t", () => new A());\n',
  "a.tsx": "export default function A({ b }) {\n  return <B c={() => b.d()}>e</B>;\n}\n",
  "a.js": 'const { b } = require("./b");\nmodule.exports = { a() { return b(); } };\nA.prototype.c = function () {};\n',
  "a.py":
    'from .b import c as d\n\nclass A(B):\n    """Doc."""\n    @property\n    def m(self, x: "list[B]") -> B:\n        with d() as y:\n            return [z.n() for z in x]\n',
  "a.rs":
    "use crate::b::{c, D};\n/// Doc.\n#[inline]\nimpl<T: E> F for G<T> {\n    fn m(&self) -> u8 {\n        match c()? { D::H(x) => x.n(), _ => m!(1) }\n    }\n}\n",
  "a.go":
    'package a\nimport b "c/d"\ntype T struct{ b.U }\nfunc (t *T) M(x []T) error {\n\tfor _, y := range x { y.M(nil) }\n\treturn b.F()\n}\n',
  "A.java":
    "package a;\nimport static b.C.*;\nclass A<T> extends B {\n  @D int m(T... x) {\n    return new E() { void n() {} }.f(y -> y.g());\n  }\n}\n",
  "a.c":
    "#define M(x) f(x)\n#ifdef B\nstatic int UNUSED g(void)\n#else\nint g(int a)\n#endif\n{\n\tfor_each(a, b) { M(a); }\n}\n",
  "a.cpp":
    "namespace a {\ntemplate <class T> struct B : C<T> { void m() const; };\nvoid B::m() const { n<T>(1); }\n}\n",
  "a.cs": "namespace A;\npublic class B<T> {\n  [C] public int P { get; set; }\n  void M() => N(x => x);\n}\n",
  "a.rb": "module A\n  class B < C\n    def self.m(x)\n      x.each { |y| n(y) }\n    end\n  end\nend\n",
  "a.php": '<?php\nnamespace A;\nclass B {\n  public function m(int $x) { return $this->n("$x"); }\n}\n',
  "a.sh": 'f() {\n  case "$1" in a) g "$(h)" ;; esac\n  cat <<E\n$x\nE\n}\n',
};

test.each(Object.entries(SOURCES))("a damaged %s has units within its lines, and call facts", async (path, source) => {
  await fc.assert(
    fc.asyncProperty(damaged(source), async (text) => {
      const { units } = await parseOutline(languageOf(path), text);
      const last = text.split("\n").length;
      expect(units.filter(({ lines }) => lines.start < 1 || lines.start > lines.end || lines.end > last)).toEqual([]);
      expect((await digest(path, text))[0].problem).toBeUndefined();
    }),
    seeded,
  );
});

test.each([
  ["package.json", '{"name":"a","main":"b.js","exports":{".":{"import":"./c.js"},"./*":["./d/*"]}}'],
  ["tsconfig.json", '{"extends":"./a", // note\n"compilerOptions":{"baseUrl":".","paths":{"@/*":["src/*"]}}}'],
  ["Cargo.toml", '[package]\nname = "a"\n[lib]\npath = "b.rs"\n'],
  ["go.mod", "module example.com/a\n\ngo 1.22\n"],
])("a damaged %s gives facts or a reason", async (path, source) => {
  await fc.assert(
    fc.asyncProperty(damaged(source), async (text) => {
      const [{ surface, problem }] = await digest(path, text);
      expect(surface ?? problem).toBeDefined();
    }),
    seeded,
  );
});

test("a damaged command is read and rated", async () => {
  const command =
    'A=1 sudo -u b sh -c "find . -name \'*.c\' -exec rm -f {} +" | xargs -n1 git reset --hard > "$(c)" 2>&1';
  await fc.assert(
    fc.asyncProperty(damaged(command), async (text) => {
      expect(RISK_LEVELS).toContain(assessRisk(await readScript(text), import.meta.dir)?.level ?? "safe");
    }),
    seeded,
  );
});

test("a damaged commit message gives no trailer without text", async () => {
  const body = "Why.\n\nConstraint: Never blocks,\n  even when full\nRejected: Polling\nDepends-on: a.ts:f=is pure\n";
  await fc.assert(
    fc.property(damaged(body), (text) => {
      expect(parseTrailers(text).filter((trailer) => Object.values(trailer).includes(""))).toEqual([]);
    }),
    seeded,
  );
});
