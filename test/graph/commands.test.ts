import { describe, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";

const repo = Sandbox.repo({
  "auth/service.py": `def validate(email):
    """Checks the address."""
    return len(email) > 3

class User:
    def __init__(self): pass
    def save(self): pass

def create(email):
    validate(email)
    return User()

def ping(): pong()
def pong(): ping()
`,
  "api.py":
    "from auth.service import create, validate\n\ndef post(thing):\n    thing.save()\n    map(validate, [])\n    create('a')\n\npost(None)\n",
});
const FILE = "auth/service.py";
const ids = (list) => list.map(({ id }) => id);

describe("outline", () => {
  test("the skeleton has each unit's callers, and no forward edges", () => {
    const { nodes, cost_estimate_tokens } = repo.json("outline", FILE);
    expect(nodes[0]).toEqual({
      id: `${FILE}::validate`,
      file: FILE,
      anchor: "validate",
      line: 1,
      name: "validate",
      type: "function",
      dependents: [`${FILE}::create`],
    });
    expect(nodes.filter((node) => "dependencies" in node)).toEqual([]);
    expect(cost_estimate_tokens).toBe(Math.ceil(JSON.stringify(nodes).length / 4));
    expect(repo.json("outline", "api.py").nodes[0].dependents).toEqual(["api.py::<module>"]);
  });

  test("summary adds the signature, doc and lines, and full the source", () => {
    const [summary] = repo.json("outline", FILE, "validate", "--level", "summary").nodes;
    expect(summary).toMatchObject({
      signature: "def validate(email)",
      doc: "Checks the address.",
      lines: { start: 1, end: 3 },
    });
    expect(summary.source).toBeUndefined();
    expect(repo.json("outline", `${FILE}::ping`, "--level", "full").nodes[0].source).toBe("def ping(): pong()");
  });

  test("compact has short keys, and jsonl a line for each unit", () => {
    const { nodes } = repo.json("outline", "auth", "--format", "compact");
    expect(nodes[0]).toEqual({ i: `${FILE}::validate`, n: "validate", t: "function", r: [`${FILE}::create`] });
    expect(repo.run(["outline", "auth", "--format", "jsonl"]).stdout.trim().split("\n")).toHaveLength(nodes.length);
  });
});

test("beside other code, the compact outline tells tests by their file", () => {
  const sandbox = Sandbox.repo({
    "a.ts": "export function a() {}",
    "a.test.ts": 'import { a } from "./a";\nit("one", () => a());\nit("two", () => a());',
  });
  const compact = (path) => sandbox.json("outline", path, "--format", "compact");
  expect(compact(".")).toMatchObject({ nodes: [{ i: "a.ts::a", r: ["a.test.ts"] }], tests: ["a.test.ts"] });
  expect(compact(".")).toMatchObject({ complete: false, warnings: [expect.stringContaining("left out 2 tests")] });
  expect(compact("a.test.ts").nodes.map(({ n }) => n)).toEqual(["one", "two"]);
});

describe("callers", () => {
  test("calls and references have their own lines, and deeper ones say what they reach", () => {
    expect(repo.json("callers", FILE, "validate", "--depth", "2").callers).toEqual([
      { id: "api.py::post", file: "api.py", anchor: "post", line: 5, depth: 1, kind: "reference" },
      { id: `${FILE}::create`, file: FILE, anchor: "create", line: 10, depth: 1, kind: "call" },
      {
        id: "api.py::<module>",
        file: "api.py",
        anchor: "<module>",
        line: 8,
        depth: 2,
        kind: "call",
        target: "api.py::post",
      },
      {
        id: "api.py::post",
        file: "api.py",
        anchor: "post",
        line: 6,
        depth: 2,
        kind: "call",
        target: `${FILE}::create`,
      },
    ]);
  });

  test("a call on an unknown receiver is only possible", () => {
    expect(repo.json("callers", FILE, "User.save")).toMatchObject({
      callers: [],
      possible: [{ id: "api.py::post", line: 4 }],
    });
  });

  test("a cycle ends, a file has only callers from outside, and a cut is told", () => {
    expect(ids(repo.json("callers", FILE, "ping", "--depth", "99").callers)).toEqual([
      `${FILE}::pong`,
      `${FILE}::ping`,
    ]);
    expect(ids(repo.json("callers", FILE).callers)).toEqual(["api.py::post", "api.py::post"]);
    expect(repo.json("callers", FILE, "--max-results", "1")).toMatchObject({
      complete: false,
      warnings: [expect.stringContaining("1 of 2")],
    });
  });

  test("an unknown anchor is an error that offers the nearest", () => {
    expect(repo.error(["callers", FILE, "validat"])).toMatchObject({
      status: 2,
      hint: expect.stringContaining("validate"),
    });
  });
});

describe("calls", () => {
  test("names are as written, and those that are ours are resolved", () => {
    expect(repo.json("calls", "api.py::post")).toMatchObject({
      node_id: "api.py::post",
      calls: ["thing.save", "map", "create"],
      count: 3,
      resolved: [{ id: `${FILE}::create`, file: FILE, anchor: "create", line: 6, depth: 1 }],
      unresolved: ["thing.save"],
    });
  });

  test("a greater depth gives the chain and its cycles", () => {
    const names = ids(repo.json("calls", "api.py::post", "--depth", "2").resolved).map((id) =>
      id.slice(FILE.length + 2),
    );
    expect(names.sort()).toEqual(["User", "User::__init__", "create", "validate"]);
    expect(repo.json("calls", FILE, "ping", "--depth", "2").cycles).toEqual([[`${FILE}::ping`, `${FILE}::pong`]]);
  });
});

test.each([
  ["p?ng", ["ping", "pong"]],
  ["save", ["User::save"]],
  ["Us*", ["User"]],
  ["User.*", ["User::__init__", "User::save"]],
  ["nothing", []],
])("find %s", (pattern, names) => {
  expect(repo.json("find", pattern).nodes.map(({ name }) => name)).toEqual(names);
});

test.each([
  "outline . --level summary",
  `callers ${FILE} validate`,
  `calls ${FILE} create`,
  "find val*",
  `deps ${FILE} validate`,
])("%s can be read by a person", (words) => {
  expect(repo.run([...words.split(" "), "--format", "pretty"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("validate"),
  });
});

describe("unused", () => {
  const files = {
    "a.ts": `import { Foreign } from "dependency";
      function decorator() {}
      function callback() {}
      function dead() { dead() }
      function noted() {}
      class Made extends Foreign { constructor() { super() } hook() {} }
      class Plain { @decorator marked() {} maybe() {} never() {} }
      export function api(x) { [1].map(callback); new Made(); new Plain(); x.maybe() }
      it("works", () => {});`,
  };
  const names = (sandbox, ...args) => sandbox.json("unused", ...args).nodes.map(({ name }) => name);

  test("decorators, callbacks, constructors, overrides, tests and exports are spared", () => {
    const sandbox = Sandbox.repo(files);
    expect(names(sandbox)).toEqual(["dead", "noted", "Plain::never"]);
    expect(names(sandbox, "a.ts", "--all")).toEqual([
      "dead",
      "noted",
      "Made::hook",
      "Plain::marked",
      "Plain::never",
      "api",
      "works",
    ]);
  });

  test("a declared dependent counts as a use", () => {
    const sandbox = Sandbox.repo(files);
    sandbox.json("annotate", "a.ts", "api", "--intent", "Entry", "--depends-on", "a.ts:noted=loads it by name");
    expect(names(sandbox)).toEqual(["dead", "Plain::never"]);
  });
});

test("deps lists callers unless told not to, and those left behind by a unit that is gone", () => {
  const sandbox = repo.clone();
  expect(ids(sandbox.json("deps", FILE, "create").callers)).toEqual(["api.py::post"]);
  expect(sandbox.json("deps", FILE, "create", "--no-callers").callers).toBeUndefined();
  sandbox.json("annotate", "api.py", "post", "--intent", "Entry", "--depends-on", `${FILE}:create=returns a user`);
  sandbox.write({ [FILE]: "def validate(email): pass\n" });
  expect(ids(sandbox.json("deps", FILE, "create").callers)).toEqual(["api.py::post"]);
});

test("index status tells a missing graph from a current one and one that is behind", () => {
  const sandbox = repo.clone();
  const state = () => sandbox.json("index", "status").indexes.find(({ name }) => name === "graph").state;
  expect(state()).toBe("missing");
  sandbox.json("index", "build");
  expect(state()).toBe("current");
  sandbox.write({ "api.py": "" });
  expect(state()).toBe("behind");
});

test("a file of a megabyte is indexed; a minified or too deeply nested one is skipped and named", () => {
  const padding = `// ${"x".repeat(200)}\n`.repeat(2);
  const sandbox = Sandbox.repo({
    "large.js": Array.from({ length: 2500 }, (_, n) => `${padding}export function f${n}() { f0() }\n`).join(""),
    "bundle.min.js": "function a(b){return a(b)};".repeat(5000),
    "deep.js": `x = ${"[\n".repeat(60000)}${"]".repeat(60000)}`,
  });
  expect(sandbox.json("callers", "large.js", "f0").callers).toHaveLength(2500);
  const { warnings, complete } = sandbox.json("outline", ".", "--format", "compact");
  expect({ warnings, complete }).toEqual({
    warnings: ["bundle.min.js was skipped: it is minified", "deep.js was skipped: it is nested too deeply"],
    complete: false,
  });
});

test("unused offers jsonl, as it takes a directory", () => {
  const repo = Sandbox.repo({ "a.ts": "function idle() {}\nexport {};\n" });
  const [first = ""] = repo.run(["unused", ".", "--format", "jsonl"]).stdout.split("\n");
  expect(JSON.parse(first)).toMatchObject({ type: "node", id: "a.ts::idle", unit_type: "function" });
});
