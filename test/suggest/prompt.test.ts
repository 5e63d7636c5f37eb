import { expect, test } from "bun:test";
import { describeDirectory, scanDirectory } from "../../src/suggest/directory.ts";
import { Manual } from "../../src/suggest/man/manual.ts";
import { choosePassages } from "../../src/suggest/passages.ts";
import { buildPrompt, MANUAL_BUDGET } from "../../src/suggest/prompt.ts";
import { readQuestion } from "../../src/suggest/question.ts";
import { MAX_QUESTION_LENGTH } from "../../src/support/limits.ts";
import { realPages } from "../support/retrieval.ts";
import { Sandbox } from "../support/sandbox.ts";

function scan(...files) {
  const sandbox = new Sandbox();
  sandbox.write(Object.fromEntries(files.map((file) => [file, ""])));
  return scanDirectory(sandbox.dir);
}

test.each([
  ["Cargo.toml", "rust"],
  ["package.json", "node"],
  ["requirements.txt", "python"],
  ["pyproject.toml", "python"],
  ["go.mod", "go"],
  ["CMakeLists.txt", "cmake"],
  [".git", "git"],
])("%s marks a %s project", (marker, type) => {
  expect(scan(marker, "README")).toMatchObject({ project_type: type, marker_files: [marker] });
});

test("a language outranks git, and only the top level counts", () => {
  expect(scan(".git/HEAD", "go.mod", "web/package.json")).toMatchObject({
    project_type: "go",
    marker_files: ["go.mod", ".git"],
  });
  expect(describeDirectory(scan("web/package.json"))).toEndWith("(no known type of project)");
});

test("at most twenty markers are listed", () => {
  const markers = `Cargo.toml package.json pyproject.toml requirements.txt setup.py go.mod CMakeLists.txt .git Makefile justfile
    meson.build configure Dockerfile pom.xml Gemfile flake.nix deno.json yarn.lock bun.lock uv.lock Pipfile tox.ini`;
  expect(scan(...markers.split(/\s+/)).marker_files).toHaveLength(20);
});

test("paths and values are replaced by their kind, unless nothing else is left", () => {
  expect(readQuestion(`copy "a b" and notes.txt to /srv/www in the current folder, don't ask`).task).toBe(
    "copy and file to , don't ask",
  );
  expect(readQuestion("send backup.tar.xz to me@box:/srv").task).toBe("send tar archive to remote host");
  expect(readQuestion('"gzip"').terms).toEqual(["gzip"]);
});

const manual = new Manual([realPages("find", "tar", "grep")]);

function promptFor(question, tools) {
  const matches = tools.map((tool) => {
    const page = manual.findPage(tool);
    return { file: { names: [tool] }, page, passages: choosePassages(page, readQuestion(question)) };
  });
  return buildPrompt({ question, matches, directory: scan("Cargo.toml"), count: 3 });
}

test("the prompt has the instructions, the options that match from deep in the page, the directory and the task", () => {
  const { system, prompt } = promptFor("find files larger than 100 MB", ["find"]);
  expect(system).toMatch(/Linux.*JSON.*why/s);
  expect(prompt).toMatch(
    /^NAME: find - search.*\nSYNOPSIS: find .*\n {2}-size n.*Rust project, with Cargo\.toml.*Task: find files larger than 100 MB$/s,
  );
});

test("the longest question with any number of pages stays within the budget", () => {
  const question = "file name time size ".repeat(MAX_QUESTION_LENGTH / 20);
  const { system, prompt } = promptFor(question, Array(10).fill(["find", "tar", "grep"]).flat());
  expect(prompt.indexOf("Current directory")).toBeLessThanOrEqual(MANUAL_BUDGET);
  // No token is shorter than a character.
  expect(system.length + prompt.length).toBeLessThan(12_000);
});
