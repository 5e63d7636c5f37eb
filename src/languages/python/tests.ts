/** pytest, which also runs tests that are written for unittest. */

import { posix } from "node:path";
import { directoriesAbove, isWithin } from "../../support/paths.ts";
import { shellQuote } from "../../support/words.ts";
import { bareName } from "../../syntax/anchors.ts";
import { type Commands, type Files, foldersWith, groupTests, type TestRules, toArgument } from "../tests.ts";

const PROJECT_FILES = [
  "pytest.ini",
  ".pytest.ini",
  "pytest.toml",
  "pyproject.toml",
  "tox.ini",
  "setup.cfg",
  "setup.py",
];
const USUAL_NAMES = ["test_*.py", "*_test.py", "tests.py"];
/** A return type, the type of a variable or parameter, a type test, a cast, a bound, or an import. */
const TYPE_POSITION =
  /->[^:\n]*|^\s*(?:\*{0,2}|self\.)(?!(?:else|try|except|finally)\b)[a-z_]\w*:[^=()\n]*(?![^=\n]*\()|(?<=\bdef .*\w):[^=()\n]*|\b(?:isinstance|issubclass)\([\w.]+,[^)]*|\bcast\((?:"[^"]*"|[^,]*)|\bbound=[^)]*|^\s*from \S+ import (?:\([^)]*\)|.*)/gm;
const PYTEST = ["python3", "-m", "pytest"];

export const rules: TestRules = {
  async findCandidates(paths, files) {
    const candidates: string[] = [];
    for (const [folder, members] of await groupTests(paths, (path) => findProject(path, files))) {
      const patterns = (await readOption("python_files", folder, files)) ?? USUAL_NAMES;
      const globs = patterns.map((pattern) => new Bun.Glob(`**/${pattern}`));
      candidates.push(...members.filter((path) => globs.some((glob) => glob.match(path))));
    }
    return candidates.filter((path) => !isConftest(path));
  },
  holdsTests: (text) => /^\s*(?:async\s+)?def test|^class (?:Test|\w+\([^)]*Test)|^test\w* *=/m.test(text),
  isCase: ({ name, type, parent }) =>
    bareName(name).startsWith("test") && (type === "method" || (type === "function" && parent === null)),
  buildFiles: /(?:^|\/)(?:setup|noxfile|sitecustomize)\.py$/,
  async findSetupFiles(files) {
    const paths = [...files.paths];
    const setups = paths.filter(isConftest).map((path) => ({ path, folder: posix.dirname(path) }));
    for (const { path, folder } of [...setups]) {
      const [, listed = ""] = /^pytest_plugins\b[^=]*=\s*([[(][^\])]*|.*)/m.exec(await files.read(path)) ?? [];
      for (const module of listed.match(/[\w.]+/g) ?? []) {
        const name = new Bun.Glob(`**/${module.replaceAll(".", "/")}{.py,/__init__.py}`);
        setups.push(...paths.filter((each) => name.match(each)).map((plugin) => ({ path: plugin, folder })));
      }
    }
    return setups;
  },
  isRequestedByName(source) {
    const [decorators = ""] = source.split(/^\s*(?:async\s+)?def /m);
    return /\bfixture\b/.test(decorators) && !/\b(?:autouse|name)\s*=/.test(decorators);
  },
  namesAsType(name, source) {
    const code = source.replace(/"""[\s\S]*?"""|#.*/g, "").replace(TYPE_POSITION, "");
    return source.includes(name) && !code.split(/[^\p{L}\w]+/u).includes(name);
  },
  subclassHook: "__init_subclass__",
  // Libraries take any value that has the methods of a file, a serializer or a mapping.
  implicitMethods:
    /^(?:__\w+__|read(?:1|able|into|lines?)?|writ(?:e|able|elines)|seek(?:able)?|tell|flush|close|fileno|isatty|loads?|dumps?|keys|items)$/,
  loads: "anything",
  startsProgram: /\bsubprocess\b|\bpexpect\b|\brunpy\b|\bos\.system\(/,

  async listCommands(tests, files) {
    const groups = await groupTests(tests, (test) => findProject(test, files));
    return groups.flatMap(([cwd, members]): Commands => {
      const { plain = [], odd = [] } = Object.groupBy(members, (test) =>
        isNodeId(toArgument(cwd, test)) ? "odd" : "plain",
      );
      const argv = [...PYTEST, ...plain.map((test) => toArgument(cwd, test))];
      const alone = odd.map((test) => ({ cwd, argv: selectByPattern(cwd, test), tests: [test] }));
      return plain.length > 0 ? [{ cwd, argv, tests: plain }, ...alone] : alone;
    });
  },
};

function isConftest(path: string): boolean {
  return posix.basename(path) === "conftest.py";
}

function findProject(path: string, files: Files): string {
  return foldersWith(PROJECT_FILES, path, files)[0] ?? ".";
}

/** The words of one of pytest's options, in TOML or INI. */
async function readOption(name: string, folder: string, files: Files): Promise<string[] | undefined> {
  const option = new RegExp(String.raw`^${name}\s*[=:][ \t]*(\[[^\]]*\]|.*(?:\r?\n[ \t]+.*)*)`, "m");
  const texts = await Promise.all(PROJECT_FILES.map((file) => files.read(posix.join(folder, file))));
  return option.exec(texts.join("\n\n"))?.[1]?.match(/[^\s"',[\]]+/g) ?? undefined;
}

/** pytest reads `[` and `::` in an argument as the start of a test's name, and has no way to escape them. */
function isNodeId(argument: string): boolean {
  return /\[|::/.test(argument);
}

/** Names a folder above the file, and makes the file the only one that pytest collects there. */
function selectByPattern(cwd: string, test: string): string[] {
  const isPlain = (folder: string): boolean => isWithin(folder, cwd) && !isNodeId(toArgument(cwd, folder));
  const folder = directoriesAbove(test).find(isPlain) ?? cwd;
  const pattern = `*/${test.replace(/[[*?]/g, "[$&]")}`;
  return [...PYTEST, "-o", `python_files=${shellQuote(pattern)}`, folder === cwd ? "." : toArgument(cwd, folder)];
}
