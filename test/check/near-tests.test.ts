import { describe, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { check, edit } from "./support.ts";

const FILLER = `// ${"x".repeat(100)}\n`.repeat(5500);
const FILES = {
  "src/parse.ts": "export function parse(text) {\n  return text.trim();\n}\n",
  "src/pool.ts": `import { parse as read } from "./parse.ts";

export class Pool {
  constructor(text) {
    this.size = read(text);
  }
}

export function total(text) {
  return read(text).length;
}
`,
  "src/make.ts": 'import { Pool } from "./pool.ts";\n\nexport const make = () => new Pool("1");\n',
  "src/other.ts": "export function total() {}\n",
  "test/make.test.ts": 'import { make } from "../src/make.ts";\n\ntest("makes", () => make());\n',
  "test/total.test.ts": 'import { total } from "../src/pool.ts";\n\ntest("adds", () => total(""));\n',
  "test/alias.test.ts": 'import { total as sum } from "../src/pool.ts";\n\ntest("sums", () => sum(""));\n',
  "test/other.test.ts": 'import { total } from "../src/other.ts";\n\ntest("is a namesake", () => total());\n',
};

function editedRepo(more = {}) {
  const repo = Sandbox.repo({ ...FILES, ...more });
  edit(repo, "src/parse.ts", "trim", "trimEnd");
  return repo;
}

const testsOf = (repo, ...args) => check(repo, ...args).units[0].tests.map(({ anchor, depth }) => `${depth} ${anchor}`);

test("a small repository is searched through aliases too", () => {
  expect(testsOf(editedRepo())).toEqual(["2 sums", "2 adds", "3 makes"]);
});

describe("in a large repository", () => {
  test("the search follows the uses that write a name, whatever the cache holds", () => {
    const repo = editedRepo({ "src/large.ts": FILLER });
    expect(testsOf(repo)).toEqual(["2 adds", "3 makes"]);
    repo.json("index", "build", "graph");
    expect(testsOf(repo)).toEqual(["2 adds", "3 makes"]);
    expect(testsOf(repo, "--max-results", "0")).toEqual(["2 sums", "2 adds", "3 makes"]);
  });

  test("the tests of a removed unit's callers are found from the callers", () => {
    const repo = Sandbox.repo({ ...FILES, "src/large.ts": FILLER });
    repo.git("rm", "-q", "src/parse.ts");
    edit(repo, "src/pool.ts", "read(text)", "text.trim()");
    const tests = Object.fromEntries(
      check(repo).units.map(({ anchor, tests }) => [anchor, tests.map((t) => t.anchor)]),
    );
    expect(tests).toEqual({ parse: [], total: ["sums", "adds"], "Pool::constructor": ["makes"] });
  });

  test.each([
    [
      "Go",
      {
        "go.mod": "module example.com/m\n",
        "a.go": "package m\n\nfunc parse() int {\n\treturn 1\n}\n\nfunc run() int {\n\treturn parse()\n}\n",
        "a_test.go": 'package m\n\nimport "testing"\n\nfunc TestRun(t *testing.T) {\n\trun()\n}\n',
        "other/large.go": `package other\n\n// run\n${FILLER}`,
      },
      "a.go",
      "2 TestRun",
    ],
    [
      "Python",
      {
        "a.py": "def parse():\n    return 1\n\ndef _run():\n    return parse()\n",
        "test_a.py": "from a import _run\n\ndef test_run():\n    _run()\n",
      },
      "a.py",
      "2 test_run",
    ],
    [
      "Rust",
      {
        "Cargo.toml": '[package]\nname = "m"\n',
        "src/a.rs": "fn parse() -> u8 {\n    return 1;\n}\n\npub(crate) fn run() -> u8 {\n    parse()\n}\n",
        "src/lib.rs": "mod a;\n\nmod tests {\n    #[test]\n    fn runs() {\n        crate::a::run();\n    }\n}\n",
      },
      "src/a.rs",
      "2 tests::runs",
    ],
  ])("a function that is not public is followed into the files that can use it: %s", (_, files, path, expected) => {
    const repo = Sandbox.repo({ ...files, "large.ts": FILLER });
    edit(repo, path, "return 1", "return 2");
    expect(testsOf(repo)).toEqual([expected]);
  });

  test.each([
    [
      "a.ts",
      {
        "a.ts": "function parse() {\n  return 1;\n}\nexport class Pool {\n  initialize() {\n    parse();\n  }\n}\n",
        "a.test.ts":
          'import { Pool } from "./a.ts";\n\nconst pool = new Pool();\ntest("a", () => pool.initialize());\n',
      },
    ],
    [
      "a.rb",
      {
        "a.rb": "class Pool\n  def parse\n    return 1\n  end\n\n  def initialize\n    parse()\n  end\nend\n",
        "test/a_test.rb": 'require_relative "../a"\n\ndef test_a\n  Pool.new\nend\n',
      },
    ],
  ])("initialize is followed as its language calls it: %s", (path, files) => {
    const repo = Sandbox.repo({ ...files, "large.ts": FILLER });
    edit(repo, path, "return 1", "return 2");
    expect(testsOf(repo)).toHaveLength(1);
    expect(testsOf(repo)).toEqual(testsOf(repo, "--max-results", "0"));
  });

  test("a caller whose name is in too much code is not followed, and the answer says so", () => {
    const repo = editedRepo({ "src/large.ts": `// total\n${FILLER}` });
    expect(testsOf(repo)).toEqual(["3 makes"]);
    expect(check(repo).warnings).toEqual([expect.stringContaining("--max-results 0")]);
  });
});
