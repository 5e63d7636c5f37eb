import { describe, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { changesIn, check, edit, PARSE, parserRepo } from "./support.ts";

const CLIENT = `import { open } from "net";

export class Client {
  retries = 3;

  // Opens the socket.
  connect(host: string) {
    return open(host, 'tcp');
  }

  close() {
    return false;
  }
}
`;

describe("changed units", () => {
  test("each kind of change is told apart, and a class does not change with its methods", () => {
    const repo = Sandbox.repo({ "a.ts": `${CLIENT}${PARSE}const gone = [1, 2];\n` });
    edit(repo, "a.ts", "return false", "return true");
    edit(repo, "a.ts", "host: string", "host: string, port: number");
    edit(repo, "a.ts", "function parse", "function parseAll");
    edit(repo, "a.ts", "const gone = [1, 2];", "function fresh() {}");
    expect(changesIn(repo)).toEqual([
      "added a.ts::fresh",
      "modified a.ts::Client::close",
      "removed a.ts::gone",
      "renamed a.ts::parseAll",
      "signature a.ts::Client::connect",
    ]);
  });

  test("layout and comments are no change, alone or beside a real one", () => {
    const repo = Sandbox.repo({
      "a.ts": CLIENT,
      "b.py": 'class A:\n    """Old."""\n    def f(self, x):\n        """Old."""\n        return x\n',
      "c.c": "int f(int x) { return x; }\n",
      "d.yaml": "size: 4\n",
    });
    edit(repo, "a.ts", "// Opens the socket.", "/** Opens it. */");
    edit(repo, "a.ts", "open(host, 'tcp');", 'open(\n      host, // where\n      "tcp",\n    )');
    edit(repo, "b.py", "Old.", "New.");
    repo.write({ "c.c": "/* Hi. */\nint\nf(int x)\n{\n\treturn x;\n}\n", "d.yaml": "# Why.\nsize:   4\r\n\n" });
    expect(check(repo)).toMatchObject({ units: [], files: [], findings: [] });

    edit(repo, "a.ts", "return false", "return true");
    edit(repo, "b.py", "return x", "return -x");
    expect(changesIn(repo)).toEqual(["modified a.ts::Client::close", "modified b.py::A::f"]);
  });

  test("a function's own code counts though a function within it changed too", () => {
    const source = (a, b) => `def outer():\n    def inner():\n        return ${a}\n    return inner() + ${b}\n`;
    const repo = Sandbox.repo({ "a.py": source(1, 1) });
    repo.write({ "a.py": source(2, 1) });
    expect(changesIn(repo)).toEqual(["modified a.py::outer::inner"]);
    repo.write({ "a.py": source(2, 2) });
    expect(changesIn(repo)).toEqual(["modified a.py::outer", "modified a.py::outer::inner"]);
  });

  test("a unit that moves to another file is renamed, not removed and added", () => {
    const repo = Sandbox.repo({ "a.ts": CLIENT + PARSE, "b.ts": "export const B = 1;\n" });
    repo.write({ "a.ts": CLIENT, "b.ts": `export const B = 1;\n${PARSE}` });
    expect(check(repo).units).toMatchObject([
      { file: "b.ts", anchor: "parse", change: "renamed", previous: { file: "a.ts", anchor: "parse" } },
    ]);
  });

  test("a member stays with its renamed class, unless it went to another", () => {
    const methods = "    def load(self, path):\n        return open(path).read().split()\n";
    const repo = Sandbox.repo({ "a.py": `class Old:\n    size = [1, 2]\n${methods}` });
    repo.write({ "a.py": `class New:\n${methods}class Other(Base):\n    size = [1, 2]\n` });
    const members = changesIn(repo).filter((change) => /load|size/.test(change));
    expect(members).toEqual(["renamed a.py::Other::size"]);
  });

  test("a renamed file changes none of its units", () => {
    const repo = Sandbox.repo({ "a.ts": CLIENT });
    repo.git("mv", "--", "a.ts", "-b 中.ts");
    expect(check(repo)).toMatchObject({ units: [], files: ["-b 中.ts"] });
  });

  test("a syntax error, and a binary file, do not stop it", () => {
    const repo = Sandbox.repo({ "a.ts": CLIENT, "logo.png": new Uint8Array([0, 1]) });
    repo.write({ "logo.png": new Uint8Array([0, 2]) });
    edit(repo, "a.ts", "return false", "return false +* ;");
    const { files, warnings } = check(repo);
    expect(files).toEqual(["a.ts", "logo.png"]);
    expect(warnings.join()).toContain("a.ts could not be parsed");
  });
});

describe("which diff", () => {
  test("the working tree includes untracked files, and the index only what is staged", () => {
    const repo = parserRepo();
    edit(repo, "src/parse.ts", "LIMIT = 10", "LIMIT = 11");
    repo.git("add", "-A");
    edit(repo, "src/parse.ts", "LIMIT = 11", "LIMIT = 10");
    repo.write({ "src/new.ts": "export function fresh() {}\n" });
    expect(changesIn(repo)).toEqual(["added src/new.ts::fresh"]);
    expect(changesIn(repo, "--staged")).toEqual(["modified src/parse.ts::LIMIT"]);
  });

  test("a range starts at the merge base, and ignores the working tree", () => {
    const repo = parserRepo();
    repo.git("switch", "-qc", "topic");
    edit(repo, "src/parse.ts", "LIMIT = 10", "LIMIT = 11");
    repo.commit("Raise the limit");
    repo.git("switch", "-q", "main");
    repo.commit("Go on", { "src/main.ts": "export function onMain() {}\n" });
    repo.git("switch", "-q", "topic");
    edit(repo, "src/total.ts", "return 1", "return 2");
    for (const range of ["main...HEAD", "main..topic", "main...", "HEAD^!"]) {
      expect(changesIn(repo, range)).toEqual(["modified src/parse.ts::LIMIT"]);
    }
    expect(changesIn(repo, "main")).toEqual(["modified src/parse.ts::LIMIT", "modified src/total.ts::unrelated"]);
    expect(changesIn(repo.clone("--bare"), "main...topic")).toEqual(["modified src/parse.ts::LIMIT"]);
  });

  test.each(["sha1", "sha256"])("before and at the first commit everything is added (%s)", (format) => {
    const repo = Sandbox.repo(undefined, `--object-format=${format}`);
    repo.write({ "a.ts": PARSE });
    expect(changesIn(repo)).toEqual(["added a.ts::parse"]);
    repo.commit("Start");
    expect(changesIn(repo, "HEAD^!")).toEqual(["added a.ts::parse"]);
  });

  test("personal settings and the current directory change nothing", () => {
    const repo = parserRepo();
    edit(repo, "src/parse.ts", "text: string", "text: string, radix: number");
    const expected = repo.json("check");
    for (const setting of ["diff.external=false", "diff.noprefix=true", "color.ui=always", "diff.renames=copies"]) {
      repo.git("config", ...setting.split("="));
    }
    expect(JSON.parse(repo.run(["check"], { cwd: "test" }).stdout)).toEqual(expected);
  });

  test("bad usage is refused with status 2", () => {
    const repo = parserRepo();
    expect(repo.error(["check", "--staged", "main"])).toMatchObject({ status: 2, code: "usage" });
    expect(repo.error(["check", "--fail-on", "caller"])).toMatchObject({ status: 2, hint: "Did you mean callers?" });
    expect(repo.error(["check", "mian...HEAD"])).toMatchObject({ status: 2, code: "unknown_revision" });
    expect(repo.error(["check", "--", "--output=x...HEAD"])).toMatchObject({ status: 2, code: "unknown_revision" });
  });
});
