import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { check } from "./support.ts";

const version = (n, ...paths) => Object.fromEntries(paths.map((path) => [path, `value = ${n}\n`]));
const repo = Sandbox.repo();
for (let n = 0; n < 6; n++) {
  repo.commit("Change the schema", version(n, "schema.py", "docs/schema.txt", ...(n < 2 ? ["seldom.py"] : [])));
}

test("a file that always changed with the diff's is advice, until the diff has it", () => {
  repo.write(version(9, "schema.py"));
  expect(check(repo, "--fail-on", "callers,links")).toMatchObject({
    status: 0,
    findings: [],
    companions: [{ file: "docs/schema.txt", because: "schema.py", together: 6, of: 6 }],
  });
  expect(repo.run(["check", "--format=text"]).stdout).toContain(
    "docs/schema.txt  in 6 of the last 6 changes to schema.py",
  );
  repo.write(version(9, "docs/schema.txt"));
  expect(check(repo).companions).toEqual([]);
});

test("too short a history, a comment and a deleted file give no companion", () => {
  repo.git("checkout", "-q", ".");
  expect(check(repo, "HEAD~3^!").companions).toEqual([]);
  repo.write({ ...version(9, "seldom.py"), "schema.py": "# The schema.\nvalue = 5\n" });
  expect(check(repo).companions).toEqual([]);
  repo.commit("Drop the page", { "docs/schema.txt": null });
  repo.write(version(10, "schema.py"));
  expect(check(repo).companions).toEqual([]);
});

/** Each commit is the list of its files, oldest first. */
function companionsAfter(commits, ...changed) {
  const own = Sandbox.repo();
  for (const [n, paths] of commits.entries()) own.commit("Change it", version(n, ...paths));
  own.write(version(99, ...changed));
  return check(own).companions.map(({ file }) => file);
}
const times = (count, ...paths) => Array(count).fill(paths);

test("recent commits count for more than old ones", () => {
  const [together, alone] = [times(7, "a.py", "a.txt"), times(3, "a.py")];
  expect(companionsAfter([...alone, ...together], "a.py")).toEqual(["a.txt"]);
  expect(companionsAfter([...together, ...alone], "a.py")).toEqual([]);
});

test("a test that changes alone asks for source code on less evidence than source code asks for a test", () => {
  const history = [...times(2, "test_pool.py"), ...times(2, "pool.py"), ...times(3, "test_pool.py", "pool.py")];
  expect(companionsAfter(history, "test_pool.py")).toEqual(["pool.py"]);
  expect(companionsAfter(history, "pool.py")).toEqual([]);
});

test("a test that changes beside some source code asks for no other", () => {
  const history = times(8, "pool.py", "test_pool.py");
  expect(companionsAfter(history, "test_pool.py", "new.txt")).toEqual(["pool.py"]);
  expect(companionsAfter(history, "test_pool.py", "new.py")).toEqual([]);
});

test("a new comment in one file does not hide the companion of another", () => {
  const own = Sandbox.repo();
  for (let n = 0; n < 6; n++) own.commit("Change it", version(n, "a.py", "b.py", "a.txt"));
  own.write({ "a.py": "# The value.\nvalue = 5\n", ...version(9, "b.py") });
  expect(check(own).companions).toMatchObject([{ file: "a.txt", because: "b.py" }]);
});
