import { describe, expect, test } from "bun:test";
import { edit } from "../check/support.ts";
import { Sandbox } from "../support/sandbox.ts";

const listed = (repo, ...args) => repo.json("tests", ...args).files.map(({ file }) => file);
const listedFor = (repo, target) => listed(repo, "--for", target).sort();

describe("in Python", () => {
  const repo = Sandbox.repo({
    "pyproject.toml": "",
    "README.md": "Shapes\n",
    "shapes.py": `class Shape:
    def area(self):
        raise NotImplementedError

class Square(Shape):
    def area(self):
        return 1
    def __eq__(self, other):
        return True

class Circle(Shape):
    def area(self):
        return 3

def measure(shape: Shape, like: Square = None):
    return shape.area()

def connect():
    return 1

def reset():
    return 1
`,
    "tests/conftest.py": `import pytest
import shapes

@pytest.fixture
def link():
    return shapes.connect()

@pytest.fixture
def session(link):
    return link

@pytest.fixture(autouse=True)
def clean():
    shapes.reset()
`,
    "tests/test_helpers.py": "from shapes import Circle\n\ndef make():\n    return Circle()\n",
    "tests/test_square.py": "from shapes import *\n\ndef test_square():\n    assert measure(Square())\n",
    "tests/test_circle.py":
      "from shapes import measure\nfrom test_helpers import make\n\ndef test_circle():\n    assert measure(make())\n",
    "tests/test_session.py": "def test_session(session):\n    assert session\n",
  });
  const ALL = ["tests/test_circle.py", "tests/test_session.py", "tests/test_square.py"];

  test.each([
    ["an override runs for the tests that make its class", "Square.area", ["tests/test_square.py"]],
    ["also through a helper, which is not listed", "Circle.area", ["tests/test_circle.py"]],
    ["so does an operator", "Square.__eq__", ["tests/test_square.py"]],
    ["a fixture runs for those that ask for it through another", "connect", ["tests/test_session.py"]],
    ["an automatic fixture runs for all", "reset", ALL],
    ["a document has no tests", "README.md", []],
  ])("%s", (_, target, expected) => expect(listedFor(repo, target)).toEqual(expected));

  test("a build file selects everything, and says so", () => {
    const { files, unknown, warnings } = repo.json("tests", "--for", "pyproject.toml");
    expect(files.map(({ file }) => file).sort()).toEqual(ALL);
    expect(unknown).toEqual(["pyproject.toml"]);
    expect(warnings).toEqual([expect.stringContaining("every test is selected")]);
  });

  test("--for goes with no diff", () => {
    expect(repo.error(["tests", "--for", "connect", "--staged"]).code).toBe("usage");
    expect(repo.error(["tests", "--for", "connect", "main...HEAD"]).code).toBe("usage");
  });

  test("--for takes a path and a name, and -n means --top", () => {
    expect(listed(repo, "--for", "shapes.py", "connect")).toEqual(["tests/test_session.py"]);
    expect(listed(repo, "--for", "reset", "-n", "2")).toHaveLength(2);
  });

  test("a target in place of a range gets the command that was meant", () => {
    const { status, hint } = repo.error(["tests", "shapes.py"]);
    expect([status, hint]).toEqual([2, expect.stringContaining("`ultragit tests --for shapes.py`")]);
    expect(repo.error(["tests", "mian...HEAD"]).hint).not.toContain("--for");
  });
});

describe("in TypeScript", () => {
  const spec = (imports, call) => `${imports}\ntest("runs", () => {\n  ${call};\n});\n`;
  const start = () =>
    Sandbox.repo({
      "package.json": '{ "scripts": { "test": "vitest" } }',
      "vitest.config.ts": 'export default { test: { setupFiles: ["./setup.ts"] } };\n',
      "setup.ts": 'import { prepare } from "./src/prepare.ts";\nprepare();\n',
      "src/prepare.ts": "export function prepare() {}\n",
      "src/pool.ts": "export interface Pool {}\n\nexport function acquire() {\n  return 1;\n}\n",
      "src/plugin.ts": "globalThis.ready = true;\n",
      "test/a.test.ts": spec('import { acquire } from "../src/pool.ts";', "acquire()"),
      "test/b.test.ts": spec('import { acquire } from "../src/pool.ts";', "acquire()"),
      "test/plugin.test.ts": spec('import "../src/plugin.ts";', "ready"),
      "test/types.test.ts": spec('import { Pool } from "../src/pool.ts";', "const pool: Pool = {}"),
    });
  const shared = start();

  test("an import of types loads nothing, and one without names does", () => {
    expect(listedFor(shared, "src/pool.ts")).toEqual(["test/a.test.ts", "test/b.test.ts"]);
    expect(listedFor(shared, "src/plugin.ts")).toEqual(["test/plugin.test.ts"]);
  });

  test("a setup file runs for every test", () => expect(listedFor(shared, "prepare")).toHaveLength(4));

  test("the test of an earlier fix comes first, in check too", () => {
    const repo = start();
    edit(repo, "src/pool.ts", "return 1", "return 2");
    edit(repo, "test/b.test.ts", "runs", "works");
    repo.commit("Fix the count");
    edit(repo, "src/pool.ts", "return 2", "return 3");
    const { files, commands, total } = repo.json("tests", "--top", "1");
    const reason = expect.stringMatching(/^calls acquire; changed with the fix/);
    expect(files).toEqual([{ file: "test/b.test.ts", cases: ["works"], likely: true, reason }]);
    expect(commands).toEqual([{ cwd: ".", argv: ["npx", "--no-install", "vitest", "run", "test/b.test.ts"] }]);
    expect(total).toBe(2);
    expect(repo.json("check").tests.files[0]).toEqual(files[0]);
    expect(repo.run(["check", "--format", "text"]).stdout).toMatch(/^Tests\W+test\/b\.test\.ts/m);
  });

  test("a deleted file selects those that imported it, and a comment selects none", () => {
    const repo = start();
    repo.git("rm", "-q", "src/plugin.ts");
    edit(repo, "src/pool.ts", "return 1;", "return 1; // One.");
    expect(listed(repo)).toEqual(["test/plugin.test.ts"]);
    expect(listed(repo, "--staged")).toEqual(["test/plugin.test.ts"]);
    repo.commit("Remove the plugin");
    expect(listed(repo, "HEAD^!")).toEqual(["test/plugin.test.ts"]);
  });
});

test("in Go, a method of the same name counts only where its package is imported", () => {
  const library = (name) =>
    `package ${name}\n\ntype T struct{}\n\nfunc (T) String() string { return "" }\n\nfunc New() T { return T{} }\n`;
  const spec = (name, imports, call) =>
    `package ${name}\n\nimport ("testing"; ${imports})\n\nfunc TestIt(t *testing.T) { t.Log(${call}) }\n`;
  const repo = Sandbox.repo({
    "go.mod": "module m\n",
    "a/a.go": library("a"),
    "a/a_test.go": spec("a", "", "New()"),
    "b/b.go": library("b"),
    "b/b_test.go": spec("b", '"x.org/y"', "y.Get().String()"),
    "c/c_test.go": spec("c", '"m/a"', "a.New()"),
  });
  expect(listedFor(repo, "a/a.go::String")).toEqual(["a/a_test.go", "c/c_test.go"]);
});

test("printed commands run from any folder, and keep file names as text", () => {
  const spec = 'import { test } from "bun:test";\nimport { f } from "./f.ts";\ntest("runs", () => { f(); });\n';
  const repo = Sandbox.repo({
    "-a b/package.json": "{}",
    "-a b/f.ts": "export function f() {}\n",
    "-a b/-it's $(touch ran) [x].test.ts": spec,
    "-a b/x.test.ts": 'import { test } from "bun:test";\ntest("fails", () => { throw 1; });\n',
    "other/file.md": "",
  });
  for (const folder of [".", "other", "-a b"]) {
    const lines = repo.run(["-C", repo.path(folder), "tests", "--for", "f", "--print"]).stdout;
    const script = `bun() { "$0" "$@"; }; cd "$1"; ${lines}`;
    const { status, stderr } = repo.exec(["sh", "-ec", script, process.execPath, repo.path(folder)]);
    expect([status, /\d+ pass/.exec(stderr)?.[0]]).toEqual([0, "1 pass"]);
  }
  expect(repo.git("status", "--porcelain")).toBe("");
});
