import { expect, test } from "bun:test";
import { describeDirectory, scanDirectory } from "../../src/suggest/directory.ts";
import { Manual } from "../../src/suggest/man/manual.ts";
import { choosePassages } from "../../src/suggest/passages.ts";
import { buildPrompt } from "../../src/suggest/prompt.ts";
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

function promptFor(question, tools, budget, rivals = 0) {
  const matches = tools.map((tool) => {
    const page = manual.findPage(tool);
    return { file: { names: [tool] }, page, passages: choosePassages(page, readQuestion(question)) };
  });
  const contenders = matches.slice(0, 1 + rivals).map(({ file }) => file);
  return buildPrompt({ question, matches, contenders, directory: scan("Cargo.toml"), count: 3 }, budget)
    .map(({ content }) => content)
    .join("\n");
}

test("a short prompt has the directory, the best page's name, an option from deep in it, and the task", () => {
  expect(promptFor("find files that are empty and regular", ["find", "tar", "grep"], 0)).toMatch(
    /Rust project, with Cargo\.toml\)\nfind: search for files.*\n {2}-empty: .*\nTask: find files that are empty and regular$/,
  );
});

test("a short prompt names no page if the best has a rival", () => {
  expect(promptFor("find text in files", ["find", "grep"], 0, 1)).toEndWith("Cargo.toml)\nTask: find text in files");
});

test("the longest question with any number of pages stays within the budget", () => {
  const question = "file name time size ".repeat(MAX_QUESTION_LENGTH / 20);
  const prompt = promptFor(question, Array(10).fill(["find", "tar", "grep"]).flat(), 8000);
  const [, excerpts] = /Cargo\.toml\)\n(.*)\nTask:/s.exec(prompt);
  expect(excerpts.length).toBeWithin(7500, 8000);
  // No token is shorter than a character.
  expect(prompt.length).toBeLessThan(12_000);
});
