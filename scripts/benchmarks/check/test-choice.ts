/**
 * Scores `tests` against a traced run of a Python project's own suite, by editing one function at a time.
 * `python3` must have pytest and the project's dependencies. TRACE is written if it is missing, and otherwise reused.
 * Usage: bun scripts/benchmarks/check/test-choice.ts REPOSITORY TRACE [EDITS] [SOURCE_FOLDER]
 */
import { join, resolve } from "node:path";
import { python } from "../../../src/languages/python/index.ts";
import { withTree } from "../../../src/syntax/parser.ts";
import { ULTRAGIT } from "../scale/runner.ts";
import { print, scratchClone } from "./support.ts";

interface Trace {
  readonly test_files: string[];
  /** The test files that ran each function, by `FILE:LINE`. */
  readonly reached: Record<string, string[]>;
}

/** A plugin for pytest, which has to be Python. */
const TRACER = `
import json, os, sys, threading, pytest
root, reached, test_files = os.getcwd(), {}, set()

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    codes = set()
    record = lambda frame, event, arg: codes.add(frame.f_code)
    threading.settrace(record)
    sys.settrace(record)
    yield
    sys.settrace(None)
    test = os.path.relpath(item.path, root)
    test_files.add(test)
    for code in list(codes):
        if code.co_filename.startswith(os.environ["TRACED"]):
            reached.setdefault(f"{os.path.relpath(code.co_filename, root)}:{code.co_firstlineno}", set()).add(test)

def pytest_sessionfinish():
    with open(os.environ["TRACE"], "w") as out:
        json.dump({"test_files": test_files, "reached": reached}, out, default=sorted)
`;

const [source = ".", tracePath = "trace.json", edits = "60", folder = "src"] = process.argv.slice(2);
using repo = scratchClone(source);
if (!(await Bun.file(tracePath).exists())) {
  const [plugins, traced] = [join(repo.dir, ".git"), join(repo.dir, folder, "/")];
  await Bun.write(join(plugins, "tracer.py"), TRACER);
  const env = { ...process.env, PYTHONPATH: `${plugins}:${traced}`, TRACED: traced, TRACE: resolve(tracePath) };
  Bun.spawnSync(["python3", "-B", "-m", "pytest", "-q", "-p", "tracer"], { cwd: repo.dir, env, stdout: "inherit" });
}
const { test_files: suite, reached }: Trace = await Bun.file(tracePath).json();

/** Each edit puts a statement before the last one of a function that some test ran. */
const all: { file: string; original: string; edited: string; truth: string[]; order: number }[] = [];
for (const file of new Set(Object.keys(reached).map((key) => key.replace(/:\d+$/, "")))) {
  const original = await Bun.file(join(repo.dir, file)).text();
  await withTree(python, original, (root) => {
    for (const node of root.descendantsOfType("function_definition")) {
      const whole = node.parent?.type === "decorated_definition" ? node.parent : node;
      const key = `${file}:${whole.startPosition.row + 1}`;
      const last = node.childForFieldName("body")?.namedChildren.findLast(({ type }) => type !== "comment");
      const truth = reached[key];
      if (!truth || !last || last.startPosition.row === node.startPosition.row) continue;
      const { row, column } = last.startPosition;
      const edited = original.split("\n").toSpliced(row, 0, `${" ".repeat(column)}edited = 1`);
      all.push({ file, original, edited: edited.join("\n"), truth, order: Bun.hash.xxHash32(key) });
    }
  });
}

const rows: number[][] = [];
for (const { file, original, edited, truth } of all.sort((a, b) => a.order - b.order).slice(0, Number(edits))) {
  await Bun.write(join(repo.dir, file), edited);
  const { files }: { files: { file: string }[] } = JSON.parse(repo.run([ULTRAGIT, "tests"]));
  await Bun.write(join(repo.dir, file), original);
  const listed = files.map((each) => each.file).filter((test) => suite.includes(test));
  const hits = (count: number): number => Number(listed.slice(0, count).some((test) => truth.includes(test)));
  const isSafe = truth.every((test) => listed.includes(test));
  rows.push([Number(isSafe), hits(1), hits(3), listed.length / suite.length, truth.length / suite.length]);
}
const LABELS = [
  "Lists all that run it",
  "The first runs it",
  "One of three runs it",
  "Share listed",
  "Share that run it",
];
for (const [index, label] of LABELS.entries()) {
  print(label, (rows.reduce((sum, row) => sum + (row[index] ?? 0), 0) / rows.length).toFixed(2));
}
