import { describe, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { check } from "./support.ts";

/**
 * Each text holds both sides of a diff: `«old|new»` differs. A line that ends in `!` must be reported, and no other.
 * All the files of a test change at once, so one run judges many cases.
 */
function judge(files) {
  const side = (pick) =>
    Object.fromEntries(
      Object.entries(files).map(([path, text]) => {
        const chosen = text.replace(/«([^|»]*)\|([^»]*)»/g, (_, ...both) => both[pick]);
        return [path, chosen === "" ? null : chosen];
      }),
    );
  const unmarked = (texts) =>
    Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, text?.replace(/ !$/gm, "") ?? null]));
  const repo = Sandbox.repo(Object.fromEntries(Object.entries(unmarked(side(0))).filter(([, text]) => text)));
  repo.write(unmarked(side(1)));
  const { status, findings } = check(repo, "--fail-on", "callers", "--max-results", "0");
  const expected = Object.entries(side(1)).flatMap(([path, text]) =>
    (text ?? "").split("\n").flatMap((line, index) => (line.endsWith(" !") ? `${path}:${index + 1}` : [])),
  );
  const reported = findings.flatMap(({ related }) => related.map(({ file, line }) => `${file}:${line}`));
  expect([...new Set(reported)].sort()).toEqual(expected.sort());
  expect(status).toBe(expected.length > 0 ? 3 : 0);
  return findings.map(({ text }) => text).join("\n");
}

test("a new optional parameter, and a Go receiver that becomes a pointer, are no finding", () => {
  judge({
    "a.ts": "export function f(a: number«|, b?: number») {}\nexport const g = () => f(1);\n",
    "go.mod": "module m\n",
    "a.go": "package m\ntype T struct{}\nfunc (t «|*»T) Run(a int) {}\nfunc use(t T) { t.Run(1) }\n",
  });
});

test("a new required parameter is found at a call whose function is edited", () => {
  const text = judge({
    "a.ts": "export function f(a: number«|, b: number») {}\n",
    "b.ts": `import { f } from "./a.ts";
export function g() {
  f(1«|, 2»);
  f(«3|4»); !
  f(5); !
  return «1|2»;
}
`,
  });
  expect(text).toStartWith("f has a new signature, but b.ts:4 lacks an argument for b (f(4);)");
});

test("a name that leaves a barrel is found at each import", () => {
  const text = judge({
    "package.json": '{ "workspaces": ["lib", "app"] }',
    "lib/package.json": '{ "name": "lib", "main": "index.ts" }',
    "lib/a.ts": "export function f() {}\nexport function g() {}\nexport interface Shape {}\n",
    "lib/b.ts": "export const h = 1;\n",
    "lib/index.ts": 'export { «f, |»g«, type Shape|» } from "./a.ts";\n«export * from "./b.ts";\n|»',
    "lib/own.ts": 'import { f } from "./a.ts";\nf();\n',
    "app/package.json": '{ "name": "app", "dependencies": { "lib": "workspace:*" } }',
    "app/one.ts": 'import {\n  f, !\n  g,\n} from "lib";\nf(); !\ng();\n',
    "app/two.ts": 'export type { Shape } from "lib"; !\nexport { h } from "lib"; !\n',
    "app/three.ts": 'import * as lib from "lib";\nlib.f(); !\nlib.g();\n',
  });
  expect(text).toContain("f is no longer exported from lib/index.ts, but app/one.ts:2 still imports it");
});

test("a removed `export` is said as such", () => {
  const text = judge({
    "a.ts": "«export |»function f() {}\nexport const g = () => f();\n",
    "b.ts": 'import { f } from "./a.ts"; !\n',
  });
  expect(text).toStartWith("f is no longer exported, but");
  expect(text).not.toContain("signature");
});

describe("a new or changed interface method is found at each implementer", () => {
  test("TypeScript", () => {
    judge({
      "a.ts": `export interface Store {
  get(key: string«, fallback: string|»): string;
«|  clear(): void;
  flush?(): void;
»}
export abstract class Job {
  «run() {}|abstract run(): void;»
}
`,
      "b.ts": `import { Job, type Store } from "./a.ts";
import { Emitter } from "node:events";
class Lacks implements Store { !
  get(key: string) { return key; }
}
class Follows implements Store {
  get(key: string, fallback: string) { return key; } !
  «|clear() {}»
}
abstract class Half implements Store {}
class Whole extends Half { get() { return ""; } } !
class Inherits extends Follows implements Store {}
class Foreign extends Emitter implements Store { get() { return ""; } }
export const literal: Store = { get: () => "" }; !
export const spread: Store = { ...literal };
export const some: Partial<Store> = {};
class Idle extends Job {} !
class Busy extends Job { run() {} }
`,
    });
  });

  test("Python", () => {
    judge({
      "a.py": `from abc import ABC, abstractmethod
class Store(ABC):
    @abstractmethod
    def get(self, key«|, fallback»): ...
«|    @abstractmethod
    def clear(self): ...
    def flush(self): ...
»`,
      "b.py": `from a import Store
class Lacks(Store): !
    def get(self, *args): ...
class Half(Store):
    pass
class Old(Half):
    def get(self, key): ... !
    «pass|def clear(self): ...»
`,
    });
  });

  test("Go", () => {
    judge({
      "go.mod": "module m\n",
      "a.go": `package m
type Store interface {
	Get(key string) string
«|	Clear()
»}
type Runner interface{ Run(«|n int») }
type Closer interface{ Close() }
func Fill(s Store) {}
`,
      "b.go": `package m
type Lacks struct{} !
func (l *Lacks) Get(key string) string { return key }
func use() { Fill(&Lacks{}); Fill(Split{}) }
type Unrelated struct{}
func (Unrelated) Get(key string) string { return key }
type Split struct{}
func (Split) Get(key string) string { return key }
type Job struct{}
func (Job) Run() {} !
var _ Runner = Job{}
type File struct{} !
func (File) «Close|Shut»() {}
func open() Closer { return File{} }
`,
      "c.go": "package m\n«|func (Split) Clear() {}\n»",
    });
  });

  test("Rust", () => {
    judge({
      "Cargo.toml": '[package]\nname = "m"\n',
      "src/lib.rs": `mod b;
pub trait Store {
    fn get(&self«|, key: u8»);
«    fn old(&self) { todo!() }|    fn flush(&self, all: bool, now: bool) -> u8 { 0 }
    fn clear(&mut self);»
}
`,
      "src/b.rs": `use crate::Store;
struct A;
impl Store for A { !
    fn get(&self«|, key: u8») {}
}
struct B;
impl Store for B {
    fn get(&self) {} !
    fn old(&self) {} !
«|    fn clear(&mut self) {}
»}
`,
    });
  });

  test("Java", () => {
    judge({
      "p/Store.java":
        "package p;\npublic interface Store {\n  void get(«|int key»);\n«|  void clear();\n  default void flush() {}\n»}\n",
      "p/B.java": `package p;
class Lacks implements Store { !
  public void get(«|int key») {}
}
class Old implements Store {
  public void get() {} !
  «|public void clear() {}»
}
abstract class Half implements Store {}
class Maker {
  Store make() {
    return new Store() { public void get(«|int key») {} }; !
  }
}
`,
    });
  });
});

describe("arguments", () => {
  test("TypeScript: rest parameters, spreads, overloads, constructors and suppressed errors", () => {
    judge({
      "a.ts": `export function fewer(a: number«, b?: number|») {}
export function rest(a: number«, b: number|, ...b: number[]») {}
export function more(a: number«|, b: number») {}
«export function over(): void;
|»export function over(a: number): void;
export function over(a?: number) {}
export class Box {
  «|constructor(size: number) {}»
  put = (a: number«| , b: number») => {};
}
export const typed: Handler = (a«, b|») => {};
export function retyped(a: «number|string») {}
`,
      "b.ts": `import { Box, fewer, more as alias, over, rest, retyped, typed } from "./a.ts";
fewer(1);
fewer(1, 2); !
fewer(1, 2, 3);
rest(1, 2);
alias(...pair);
alias(1); !
alias.call(null, 1, 2);
// @ts-expect-error
alias(1);
over(); !
over(1);
const box = new Box(); !
box
  .put(1); !
typed(1, 2);
retyped(1);
`,
      "fixtures/c.ts": 'import { more } from "../a.ts";\nmore(1);\n',
    });
  });

  test("JavaScript: only an argument that the body needs, or one that moves", () => {
    judge({
      "a.js": `export function needs(a«|, b») { return a«| + b.size»; }
export function tests(a«|, b») { return «a|b ? b.size : a»; }
export function drops(a«, b|») { return a; }
export function shifts(«a, |»b) { return b; }
`,
      "b.js":
        'import { drops, needs, shifts, tests } from "./a.js";\nneeds(1); !\ntests(1);\ndrops(1, 2);\nshifts(1, 2); !\n',
    });
  });

  test("Python: keywords, defaults, receivers, decorators and dataclasses", () => {
    judge({
      "a.py": `from dataclasses import dataclass
def renamed(«old|new»): ...
def only(a, «|*, »b=1): ...
def needed(a, b«=1|»): ...
def loose(a«, b=1|, **options»): ...
@inject
def wrapped(a«|, db»): ...
class Base:
    def __init__(self, a«|, b»): ...
    def run(self«, a|»): ...
    @classmethod
    def make(cls«|, a=1»): ...
@dataclass
class Point:
    x: int
«|    y: int
»`,
      "b.py": `from a import *
renamed(1)
renamed(old=1) !
only(1, 2) !
only(1, b=2)
needed(1) !
needed(1, **more)
needed(*pair)
loose(1, b=2)
wrapped(1)
Base.make()
Point(1) !
class Child(Base):
    def __init__(self):
        super().__init__(1) !
        Base.__init__(self, 1) !
        Base.__init__(self, 1«|, 2»)
        self.run(1) !
with pytest.raises(TypeError):
    needed(1)
`,
    });
  });

  test("Go: variadics, results, and files for other platforms", () => {
    judge({
      "go.mod": "module m\n",
      "a.go": `package m
func more(a«|, b» int) {}
func variadic(a int«|, b ...int») {}
func fixed(a «...|[]»int) {}
func pair() «int|(int, error)» { panic(1) }
func one() int { return 1 }
«func min(a, b int) int { return a }
|»func use(all []int) {
	more(1) !
	more(one()) !
	more(«1|two()»)
	variadic(1)
	fixed(all...) !
	x := pair() !
	min(x, 2)
	open()
}
`,
      "a_linux.go": "package m\nfunc open(«|a int») {}\n",
      "a_windows.go": "package m\nfunc open() {}\n",
    });
  });

  test("Rust: receivers, tuple structs, macros and conditional definitions", () => {
    judge({
      "Cargo.toml": '[package]\nname = "m"\n',
      "src/lib.rs": `pub struct Id(u8«|, u8»);
impl Id {
    fn get(&self«|, a: u8») -> u8 { 0 }
    fn free(«&self|») {}
}
#[cfg(unix)]
fn open(«|a: u8») {}
#[cfg(windows)]
fn open() {}
fn run(id: Id) {
    Id(1); !
    id.get(); !
    Id::get(&id); !
    Id::get(&id«|, 1»);
    assert_eq!(id.get(), 1); !
    assert_eq!(id.get(«|(1, 2).0»), 1);
    id.free(); !
    open(); !
}
#[cfg(windows)]
fn on_windows() {
    open();
}
#[cfg(unix)]
fn on_unix() {
    open(«|1»);
    open(); !
}
`,
    });
  });

  test("Java: overloads, variadics and constructors", () => {
    judge({
      "p/A.java": `package p;
public class A extends Thread {
  public A(int a«|, int b») {}
  public A(int a, int b, int c) {}
  public void put(int a«|, int b») {}
  public void put() {}
  public void log(String a«|, Object... rest») {}
  void own() {
    put(1); !
  }
}
`,
      "p/B.java": `package p;
class B {
  void use(A a) {
    new A(1); !
    new A(1, 2, 3);
    a.put(1); !
    a.put();
    a.log("");
  }
}
`,
    });
  });
});

test("Go: a call whose one result is an operand, or whose results are returned", () => {
  judge({
    "go.mod": "module m\n",
    "a.go": `package m
func count() «int|(int, error)» { panic(1) }
func add(a, b int) int { return a + b }
func one() int {
	count()
	defer count()
	_ = 1 + count() !
	add(1, count()) !
	println(count())
	_ = func() «int|(int, error)» { return count() }
	return count() !
}
`,
  });
});

test("Rust: a struct's literal must have a new field, unless it has a base or the field is conditional", () => {
  const text = judge({
    "Cargo.toml": '[package]\nname = "m"\n',
    "src/lib.rs": `pub mod a;
fn run(old: a::Point, x: u8) {
    a::Point { x }; !
    a::Point { x: 1«|, y: 2» };
    a::Point { x, ..old };
    a::Size { x };
    let a::Point { x, .. } = old;
}
`,
    "src/a.rs": `pub struct Point { pub x: u8«|, pub y: u8» }
pub struct Size {
    pub x: u8,«|
    #[cfg(windows)]
    pub y: u8,»
}
impl Point {
    fn new() -> Point {
        Point { x: 0 } !
    }
}
`,
  });
  expect(text).toContain("src/lib.rs:3 lacks an argument for y");
});

describe("a function that is passed as a value must fit the type that is declared there", () => {
  test("Go", () => {
    const text = judge({
      "go.mod": "module m\n",
      "lib/lib.go": `package lib
type Hook func(a int)
type Command struct {
	Run   func(a int)
	Check Hook
	Data  any
}
func Each(n, m int, visit func(a int)) {}
func All(hooks ...Hook) {}
func Grown(visit func(a«|, b» int)) {}
func Provide(f any) {}
func Generic[T any](f T) {}
`,
      "app.go": `package m
import "m/lib"
type T struct{}
func (t T) method(a«|, b» int) {}
func run(a«|, b» int) {}
func renamed(«a|b» int) {}
func use(t T, c *lib.Command) {
	lib.Each(1, 2, run) !
	lib.Each(1, 2, t.method) !
	lib.All(nil, run) !
	_ = lib.Command{Run: run} !
	_ = lib.Command{Check: run} !
	c.Run = run !
	var _ lib.Hook = run !
	_ = lib.Hook(run) !
	lib.Each(1, 2, renamed)
	lib.Grown(run)
	lib.Provide(run)
	lib.Generic(run)
	_ = lib.Command{Data: run}
	_ = map[string]any{"run": run}
}
func shadow(run func(a int)) { lib.All(run) }
`,
    });
    expect(text).toContain("app.go:8 passes it as a function of 1 parameter and 0 results");
  });

  test("TypeScript", () => {
    judge({
      "a.ts": `type Hook = (a: number) => void;
function each(visit: (a: number) => void) {}
const hook = (n: number, visit: Hook) => {};
function indexed(visit: (a: number, index: number) => void) {}
function loose(visit: (...all: any[]) => void) {}
function either(visit: (a: number) => void): void;
function either(visit: (a: number, b: number) => void): void;
function either(visit: any) {}
function run(a: number«|, b: number») {}
function optional(a: number«|, b?: number») {}
each(run); !
hook(1, run); !
const typed: Hook = run; !
each(optional);
indexed(run);
loose(run);
either(run);
[1].map(run);
`,
    });
  });
});

test("where calls are resolved by name, only what no namesake or library can explain is a finding", () => {
  judge({
    "a.h": "int more(int a«|, int b»);\n",
    "a.c":
      "int more(int a«|, int b») { return a; }\n«int gone(void) { return 1; }\n#ifndef HAVE_STRLCPY\nint strlcpy(char *a) { return *a; }\n#endif\n|»",
    "b.c": "void use(void) {\n  more(1); !\n  gone(); !\n  strlcpy(0);\n}\n",
    "d.hpp": "int pad(int a«|, int b = 0»);\n",
    "d.cpp": "int pad(int a«|, int b») { return a; }\n",
    "e.cpp": "void run() { pad(1); }\n",
    "a.cs":
      "class A {\n  void Put(int a«|, int b») {}\n  void Log(int a«|, int b = 0») {}\n  void Use() {\n    Put(1); !\n    Log(a: 1);\n  }\n}\n",
    "a.php": "<?php\nfunction put($a«|, $b») {}\nfunction drop($a«, $b|») {}\nput(1); !\nput(...$all);\ndrop(1, 2);\n",
    "a.rb": "def store(a«|, b»)\nend\ndef fill(a«|, b = 1, c: 2»)\nend\nstore 1 !\nstore(*all)\nfill(1)\n",
  });
});

describe("names", () => {
  test("a use of what is gone is found even in an edited function, unless the name now means something else", () => {
    judge({
      "a.ts": `«const LIMIT = 10;
function fetch(url: string) { return url; }
function local(a: number) { return [a, a]; }
|»export class A {
  «gone() { return 1; }|»
}
export function f(a: A«|, local: () => void») {
  a.gone(); !
  fetch("");
  local();
  return LIMIT + «1|2»; !
}
`,
      "pkg/__init__.py": "«from .core import run\n|»from .core import stay\n",
      "pkg/core.py": `def run(): ...
def stay(): ...
«def lazy(a, b): return a * b
def helper(): return 1
|def __getattr__(name):
    if name == "lazy": return print
»def own():
    return helper() !
`,
      "app.py": `import pkg
from pkg import run !
from pkg.core import lazy
pkg.run() !
pkg.stay()
try:
    from pkg import run as maybe
except ImportError:
    pass
`,
    });
  });

  test("a parameter, a library's base class or a macro may take a removed name's place", () => {
    judge({
      "a.py": "«def helper(a, b): return [a, b]\n|»def own(«|helper»):\n    return helper(1, 2)\n",
      "a.js":
        "«function helper(a, b) { return [a, b]; }\n|»export function own(«|helper») {\n  return helper(1, 2);\n}\n",
      "b.ts": `import { EventEmitter } from "node:events";
class Bus extends EventEmitter {
«  emit(name: string) { return true; }
|»  send() {
    this.emit("a");
  }
}
`,
      "Cargo.toml": '[package]\nname = "m"\n',
      "src/lib.rs": "«fn size() -> u8 { 1 }|getter!(size, 1);»\nfn own() {\n    size();\n}\n",
    });
  });

  test("an override is judged against an ordinary method too, and against a protocol that it does not name", () => {
    judge({
      "a.py": `from typing import Protocol
class Base:
    def run(self, a«|, b»): ...
    def stop(self, «a|force»): ...
    def __eq__(self, «a|other»): ...
class Child(Base):
    def run(self, a): ... !
    def stop(self, a): ... !
    def __eq__(self, a): ...
class Quiet(Base):
    def stop(self, «a|_force»): ...
class Reader(Protocol):
    def read(self): ...
«|    def close(self): ...
»class File: !
    def read(self): return 1
class Other:
    def read(self): return 2
def drain(reader: Reader): ...
def main():
    drain(File())
`,
      "a.ts": "export class Base {\n  «run|start»() {}\n}\nclass Child extends Base {\n  override run() {} !\n}\n",
    });
  });

  test("a member that is hidden breaks only the uses outside its reach", () => {
    const text = judge({
      "a.ts": "export class A {\n  «|private »a() { this.a(); }\n  «|protected »b() {}\n}\n",
      "b.ts": 'import { A } from "./a.ts";\nnew A().a(); !\nnew A().b(); !\nclass B extends A { c() { this.b(); } }\n',
      "Cargo.toml": '[package]\nname = "m"\n',
      "src/lib.rs": "pub mod a;\nuse a::hidden; !\n«pub |»use a::Shared;\nfn f() {\n    a::inner();\n}\n",
      "src/a.rs": "mod b;\n«pub |»fn hidden() {}\npub«|(crate)» fn inner() {}\npub struct Shared;\n",
      "src/a/b.rs": "fn f() {\n    super::hidden();\n}\n",
      "tests/t.rs": "use m::Shared; !\nfn f() {\n    m::a::inner(); !\n}\n",
      "p/A.java": "package p;\npublic class A {\n  «public |»void a() {}\n  «public|private» void b() {}\n}\n",
      "p/B.java": "package p;\nclass B {\n  void f(A a) {\n    a.a();\n    a.b(); !\n  }\n}\n",
      "q/C.java": "package q;\nimport p.A;\nclass C {\n  void f(A a) {\n    a.a(); !\n  }\n}\n",
    });
    expect(text).toContain("A::a is now private, but b.ts:2 can no longer use it");
  });

  test("Rust and Java: imports of what is gone, and methods that are now derived or inherited", () => {
    judge({
      "Cargo.toml": '[package]\nname = "m"\n',
      "src/lib.rs": `mod a;
use crate::a::{gone, A}; !
fn f(a: A) {
    gone(); !
    a.size(); !
    a.to_string();
}
`,
      "src/a.rs": `use std::fmt::Display;
pub struct A;
impl Display for A {}
impl std::io::Write for A {}
«pub fn gone() {}
impl A {
    pub fn size(&self) {}
    pub fn to_string(&self) {}
}
|»`,
      "p/Gone.java": "«package p;\npublic class Gone {}\n|»",
      "p/A.java":
        'package p;\npublic class A {\n«  public String toString() { return ""; }\n  public void size() {}\n|»}\n',
      "q/C.java":
        "package q;\nimport p.A;\nimport p.Gone; !\nclass C {\n  void f(A a) {\n    a.toString();\n    a.size(); !\n  }\n}\n",
    });
  });
});
