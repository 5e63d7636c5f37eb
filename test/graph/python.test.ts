import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { callsIn, edgesOf } from "./support.ts";

test("aliases, relative imports, re-exports and wildcards lead into a src layout", async () => {
  const edges = await callsIn({
    "src/pkg/__init__.py": "from .core import a as a\nfrom .extra import *\nfrom . import tools",
    "src/pkg/core.py": "def a(): pass\nsame = a",
    "src/pkg/extra.py": "from . import core\ndef starred(): core.a()",
    "src/pkg/tools/__init__.py": "",
    "src/pkg/tools/deep.py": "from ..core import same\ndef deep(): same()",
    "tests/use.py": `from pkg import a as b, starred
import pkg.tools.deep
def one(): b()
def two(): starred()
def three(): pkg.tools.deep.deep()`,
  });
  expect(edges).toEqual(["deep > a", "deep > same", "one > a", "starred > a", "three > deep", "two > starred"]);
});

test("a package needs no __init__.py, and may lie in another project of the repository", async () => {
  const edges = await callsIn({
    "space/mod.py": "def loose(): pass",
    "libs/shared/common/__init__.py": "def far(): pass",
    "apps/use.py": "from space import mod\nfrom common import far\ndef use(): mod.loose(); far()",
  });
  expect(edges).toEqual(["use > far", "use > loose"]);
});

test("built-ins, dependencies and parameters are no edges", async () => {
  const edges = await edgesOf({
    "ours.py": "def get(): pass\ndef join(): pass\ndef open(): pass\ndef run(): pass",
    "use.py": `import os
from ours import run
def use(run, table: dict):
    table.get(1); {}.get(1); os.path.join("a"); ", ".join([]); open("f"); run()`,
  });
  expect(edges).toEqual([]);
});

const classes = `import typing as t
class A:
    def go(self): pass
    def __enter__(self): return self
class B:
    def go(self): pass
`;

test.each([
  ["an annotation in quotes", 'def f(x: "t.Optional[A]"): x.go()'],
  ["a union with None", "def f(x: A | None): x.go()"],
  ["an attribute set in __init__", "class H:\n  def __init__(self): self.a = A()\ndef f(): H().a.go()"],
  ["a property", "class H:\n  @property\n  def a(self) -> A: ...\ndef f(h: H): h.a.go()"],
  ["a class method's result", "class H:\n  @classmethod\n  def of(cls): return A()\ndef f(): H.of().go()"],
  ["a with statement", "def f():\n  with A() as a: a.go()"],
  ["a comprehension", "def f(d: dict[str, list[A]]): [a.go() for k, v in d.items() for a in v]"],
  ["isinstance", "def f(x):\n  if not isinstance(x, A): return\n  x.go()"],
  ["what isinstance rules out", "def f(x: A | B):\n  if isinstance(x, B): pass\n  else: x.go()"],
  ["a cast", "def f(x): t.cast(A, x).go()"],
  ["the latest assignment", "def f():\n  x = B()\n  x = A()\n  x.go()"],
  ["a type variable", 'T = t.TypeVar("T")\ndef make(c: type[T]) -> T: ...\ndef f(): make(A).go()'],
  ["a named tuple", "class P(t.NamedTuple):\n  b: B\n  a: A\ndef f(p: P):\n  _, a = p\n  a.go()"],
])("the receiver is known from %s", async (_, code) => {
  expect((await callsIn({ "a.py": classes + code })).filter((edge) => edge.endsWith("go"))).toEqual(["f > A::go"]);
});

test("a shared base comes after every class that derives from it", async () => {
  const edges = await callsIn({
    "a.py": `class Base:
    def __init__(self): pass
    def m(self): pass
class Left(Base): pass
class Right(Base):
    def m(self): super().m()
class Both(Left, Right): pass
def f(): Both().m()`,
  });
  expect(edges).toEqual(["Right::m > Base::m", "f > Base::__init__", "f > Both", "f > Right::m"]);
});

test("a method does not see the names of its class body", async () => {
  const edges = await callsIn({ "a.py": "def m(): pass\nclass A:\n  def m(self): pass\n  def f(self): m()" });
  expect(edges).toEqual(["A::f > m"]);
});

test("a function kept in a variable is referred to, and possibly called", async () => {
  expect(await edgesOf({ "a.py": "def g(): pass\ndef f():\n  h = g\n  h()" })).toEqual(["f & g", "f ? g"]);
});

test("an attribute that is only set on self is a unit, which takes no anchor or line from another", () => {
  const repo = Sandbox.repo({
    "pool.py": `class Pool:
    limit = 1
    def __init__(self):
        self.size = 0
        self.limit = 2
        self.timeout = timeout()
    def grow(self):
        self.size = self.size + 1

def timeout(): return 5
def use(pool: Pool): return pool.size
`,
  });
  const fields = repo.json("outline", "pool.py").nodes.filter(({ type }) => type === "field");
  expect(fields.map(({ anchor, line }) => `${anchor} ${line}`)).toEqual([
    "Pool::limit 2",
    "Pool::size 4",
    "Pool::timeout 6",
  ]);
  expect(repo.json("callers", "pool.py", "size").callers.map(({ anchor }) => anchor)).toEqual(["Pool::grow", "use"]);
  expect(repo.json("callers", "pool.py", "timeout").query.anchor).toBe("timeout");
  expect(repo.json("callers", "pool.py:4").query.anchor).toBe("Pool::__init__");
  repo.write({ "pool.py": repo.read("pool.py").replace("size = 0", "size = 9") });
  expect(
    repo
      .json("check")
      .units.map(({ anchor }) => anchor)
      .sort(),
  ).toEqual(["Pool::__init__", "Pool::size"]);
});

test("attributes that are set together are units too", async () => {
  const edges = await edgesOf({
    "a.py":
      "class A:\n  def __init__(self):\n    self.x, self.y = 1, 2\n    self.p = self.q = 0\n  def r(self): return self.y + self.q\n",
  });
  expect(edges).toEqual(["A::r & A::q", "A::r & A::y"]);
});

test("a method that a class lacks may be its subclass's, even if it has a base from a dependency", async () => {
  const edges = await callsIn({
    "base.py": "import threading\nclass Base(threading.Thread):\n  def go(self): self.hook()\n",
    "more.py":
      "import threading, base\nclass Derived(base.Base):\n  def hook(self): pass\nclass Other(threading.Thread):\n  def hook(self): pass\n",
  });
  expect(edges).toEqual(["Base::go ? Derived::hook"]);
});
