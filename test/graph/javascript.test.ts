import { describe, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { callsIn, edgesOf } from "./support.ts";

describe("imports", () => {
  test("an alias, a renamed default export and a constant all lead to the implementation", async () => {
    const edges = await callsIn({
      "lib.ts": "export function a() {}\nexport default function original() {}\nexport const c = a;",
      "use.ts": `import other, { a as b, c } from "./lib";
        function viaAlias() { b() }
        function viaDefault() { other() }
        function viaConstant() { c() }
        function viaLocal() { const d = b; d() }`,
    });
    expect(edges).toEqual([
      "viaAlias > a",
      "viaConstant > a",
      "viaConstant > c",
      "viaDefault > original",
      "viaLocal > a",
    ]);
  });

  test("barrels, namespaces and a .js ending are followed, even through a cycle", async () => {
    const edges = await callsIn({
      "lib/a.ts": 'export * from "./index.js";\nexport function a() {}',
      "lib/b.ts": "export function b() {}",
      "lib/index.ts": 'export * from "./a.js";\nexport { b as renamed } from "./b";\nexport * as inner from "./b";',
      "use.ts": `import * as lib from "./lib"; import { a, inner } from "./lib/index.js";
        function one() { a() }
        function two() { lib.renamed() }
        function three() { inner.b() }
        async function four() { const { b } = await import("./lib/b"); b() }`,
    });
    expect(edges).toEqual(["four > b", "one > a", "three > b", "two > b"]);
  });

  test("tsconfig paths, package imports and workspace packages lead to sources", async () => {
    const edges = await callsIn({
      "tsconfig.base.json": '{ /* shared */ "compilerOptions": { "paths": { "@/*": ["./app/src/*"], } } }',
      "app/tsconfig.json": '{ "extends": "../tsconfig.base" }',
      "app/package.json": '{ "imports": { "#log": "./src/log.js" } }',
      "app/src/log.ts": "export function log() {}",
      "app/src/util.ts": "export function util() {}",
      "core/package.json":
        '{ "name": "@x/core", "exports": { ".": { "import": "./dist/index.js" }, "./more": "./dist/more.js" } }',
      "core/src/index.ts": "export function core() {}",
      "core/src/more.ts": "export function more() {}",
      "app/src/use.ts": `import { util } from "@/util"; import { log } from "#log";
        import { core } from "@x/core"; import { more } from "@x/core/more";
        function use() { util(); log(); core(); more() }`,
    });
    expect(edges).toEqual(["use > core", "use > log", "use > more", "use > util"]);
  });

  test("CommonJS exports and prototypes are followed", async () => {
    const edges = await callsIn({
      "queue.js": `function Queue() {}
        Queue.prototype.push = function () { this.grow() };
        Queue.prototype.grow = function () {};
        module.exports = Queue;`,
      "util.js": "exports.one = function () {};",
      "more.js": "function two() {}\nmodule.exports = { two };",
      "use.js": `const Q = require("./queue"); const util = require("./util"); const { two } = require("./more");
        function use() { new Q().push(); util.one(); two() }`,
    });
    expect(edges).toEqual(["Queue::push > Queue::grow", "use > Queue", "use > Queue::push", "use > one", "use > two"]);
  });

  test("an import that cannot be found makes a call possible, under its exported name", async () => {
    const edges = await callsIn({
      "lib.ts": "export function save() {}",
      "use.ts": 'import { save as keep } from "~/somewhere";\nfunction use() { keep() }',
    });
    expect(edges).toEqual(["use ? save"]);
  });
});

describe("names that are not ours", () => {
  test("a method of a built-in or of a dependency is no edge, not even a possible one", async () => {
    const edges = await edgesOf({
      "ours.ts": "export function record() {}\nexport class Store { get() {} trim() {} }\nexport function fetch() {}",
      "package.json": '{ "dependencies": { "zod": "4" } }',
      "use.ts": `import { z } from "zod";
        const map = new Map();
        function use(text: string, other: Map<string, number>) { map.get(1); other.get(""); z.record(); text.trim(); fetch("") }`,
    });
    expect(edges).toEqual(["use & map"]);
  });

  test("a parameter, a loop variable or a later local hides an import", async () => {
    const edges = await edgesOf({
      "lib.ts": "export function run() {}",
      "use.ts": `import { run } from "./lib";
        function byParameter(run) { run() }
        function byLoop(all) { for (const run of all) run() }
        function byHoisting(x) { run(); var run = x }
        function afterBlock(x) { { const run = x; } run() }`,
    });
    expect(edges).toEqual(["afterBlock > run"]);
  });
});

describe("receivers", () => {
  const classes = `export class Req { header() {} }
    export class Other { header() {} }
    export class Ctx { get req(): Req { return new Req() } }\n`;
  const callersOfHeader = async (code) =>
    (await callsIn({ "a.ts": classes + code })).filter((edge) => edge.endsWith("header"));

  test.each([
    ["an annotation and a getter", "function f(c: Ctx) { c.req.header() }"],
    ["a constructor", "function f() { new Req().header() }"],
    ["an inferred result", "const make = async () => new Req(); async function f() { (await make()).header() }"],
    [
      "a callback's declared type",
      "declare function on(h: (c: Ctx) => void); function f() { on((c) => c.req.header()) }",
    ],
    ["a type argument", "class Box<T> { take(): T {} } function f(b: Box<Req>) { b.take().header() }"],
    ["an inferred type argument", "function id<T>(x: T): T {} function f() { id(new Req()).header() }"],
    ["an array's callback", "function f(all: Req[]) { all.filter(Boolean).forEach((r) => r.header()) }"],
    ["a map's entries", "function f(m: Map<string, Req>) { for (const [, r] of m) r.header() }"],
    ["destructuring", "function f({ c: { req } }: { c: Ctx }) { req.header() }"],
    ["instanceof", "function f(x: any) { if (x.y instanceof Req) x.y.header() }"],
    ["what instanceof rules out", "function f(x: Req | Other) { if (x instanceof Other) return; x.header() }"],
    ["the latest assignment", "function f() { let x = new Other(); x = new Req(); x.header() }"],
    ["a default with ??", "function f(x?: Req) { (x ?? new Req()).header() }"],
  ])("the receiver is known from %s", async (_, code) => {
    expect(await callersOfHeader(code)).toEqual(["f > Req::header"]);
  });

  test("an unknown receiver makes every namesake possible, and none certain", async () => {
    expect(await callersOfHeader("function f(x) { x.header() }")).toEqual(["f ? Other::header", "f ? Req::header"]);
  });

  test("private, inherited, static and super members are found, and `this` as a result keeps the subclass", async () => {
    const edges = await callsIn({
      "a.ts": `class Base { constructor() {} chain() { return this } save() {} static of() {} }
        class Sub extends Base {
          #x() {}
          run() { this.#x(); this.chain().own(); Sub.of() }
          own() {}
          save() { super.save() }
        }
        function make() { new Sub() }`,
    });
    expect(edges).toEqual([
      "Sub::run > Base::chain",
      "Sub::run > Base::of",
      "Sub::run > Sub::#x",
      "Sub::run > Sub::own",
      "Sub::save > Base::save",
      "make > Base::constructor",
      "make > Sub",
    ]);
  });

  test("a call through a base class or an interface is possible for what implements it", async () => {
    const edges = await callsIn({
      "a.ts": `interface Sink { write(): void }
        class File { write() {} }
        class Base { step() {} }
        class Sub extends Base { step() {} }
        function f(sink: Sink, base: Base) { sink.write(); base.step() }`,
    });
    expect(edges).toEqual(["f > Base::step", "f > Sink::write", "f ? File::write", "f ? Sub::step"]);
  });

  test("a fallback is a possible callee, but a function seen as another type is a certain one", async () => {
    const edges = await callsIn({
      "a.ts": `function d() {} function e() {} export const typed: () => void = e as () => void;
        function f(o: { g?: () => void }) { const g = o.g ?? d; g(); typed() }`,
    });
    expect(edges).toEqual(["f > e", "f > typed", "f ? d"]);
  });

  test("a default value is only a possible callee", async () => {
    expect(await edgesOf({ "a.ts": "function d() {}\nfunction f(g = d) {\n g() }" })).toEqual(["f & d", "f ? d"]);
  });
});

test("components, tagged templates, decorators and call() are calls", async () => {
  const edges = await callsIn({
    "a.tsx": `function View() {} function div() {} function sql() {} function log() {} function raw() {}
      class A { @log m() {} }
      function f() { sql\`x\`; raw.call(null); return <div><View /></div> }`,
  });
  expect(edges).toEqual(["A::m > log", "f > View", "f > raw", "f > sql"]);
});

test("definitions that lead back to themselves end", async () => {
  const edges = await callsIn({
    "a.ts": `const a = b, b = a; class C extends D {} class D extends C {} type T = T[] | U<T>; type U<X> = U<U<X>>;
      function loop() { return loop().next }
      function f(t: T) { a.x(); new C().x(); t[0][0].x(); loop().x() }`,
  });
  expect(edges).toEqual(["f > C", "f > loop", "loop > loop"]);
});

test("a function ends before the semicolon that guards the next line", () => {
  const repo = Sandbox.repo({ "a.ts": "const f = () => {\n}\n\n;(f as any).x = 1\n" });
  expect(repo.json("find", "f").nodes[0].lines).toEqual({ start: 1, end: 2 });
});

test("instanceof narrows this, as it does a variable", async () => {
  const edges = await callsIn({
    "a.ts": `class Base extends Error { run() { if (this instanceof Derived) this.only() } }
      class Derived extends Base { only() {} }`,
  });
  expect(edges).toEqual(["Base::run > Derived::only"]);
});
