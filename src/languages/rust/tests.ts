/** `cargo test`. A *target* is what Cargo builds into one test program: the library, a binary, or a file of `tests/`. */

import { posix } from "node:path";
import { isRecord, unique } from "../../support/collections.ts";
import { directoriesAbove, isWithin } from "../../support/paths.ts";
import type { UnitFacts } from "../../syntax/facts/index.ts";
import { TEST_FILE, TEST_MODULE } from "../patterns.ts";
import { type Commands, type Files, foldersWith, groupTests, type TestRules } from "../tests.ts";
import { submoduleFolder } from "./imports.ts";

interface Target {
  readonly flag: string;
  readonly root: string;
}

const TEST_ATTRIBUTE = /^\s*#\[(?:\w+::)*(?:\w*test|test_case|quickcheck)\b/m;
/** Such as `rgtest!(…)`, which expands to a test. */
const TEST_MACRO = /^\s*\w*test\w*!\s*[({]/m;
/** A block of code in a doc comment, with no language other than Rust. The second fence closes it. */
const DOC_BLOCK = /^\s*\/\/[/!] ?```(.*)\n(?:.*\n)*?\s*\/\/[/!] ?```/gm;

export const rules: TestRules = {
  findCandidates: (paths) => paths.filter((path) => !/(?:^|\/)(?:examples|benches|fixtures|testdata)\//.test(path)),
  holdsTests: (text) => hasUnitTests(text) || hasDocTests(text),
  isCase,
  isTestCode: (path, unit) =>
    TEST_FILE.test(path) || (unit !== undefined && (TEST_MODULE.test(unit.name) || isCase(unit))),
  buildFiles: /(?:^|\/)build\.rs$/,
  startsProgram: /\bCARGO_BIN_EXE_|\bcargo_bin\b|\bCommand::new\(/,

  async listCommands(tests, files) {
    const commands: Commands = [];
    for (const [cwd, members] of await groupTests(tests, (test) => foldersWith(["Cargo.toml"], test, files)[0])) {
      const targets = await listTargets(cwd, files);
      const withUnitTests: string[] = [];
      const withDocTests: string[] = [];
      for (const test of members) {
        const text = await files.read(test);
        if (hasUnitTests(text)) withUnitTests.push(test);
        if (hasDocTests(text) && (await findTarget(test, targets, files))?.flag === "--lib") withDocTests.push(test);
      }
      const groups = await groupTests(withUnitTests, async (test) => (await findTarget(test, targets, files)) ?? null);
      for (const [target, group] of groups) {
        const argv = ["cargo", "test", ...(target ? [target.flag, ...listFilters(target, group)] : ["--tests"])];
        commands.push({ cwd, argv, tests: group });
      }
      if (withDocTests.length > 0) commands.push({ cwd, argv: ["cargo", "test", "--doc"], tests: withDocTests });
    }
    return commands;
  },
};

function isCase({ type, entry, name }: UnitFacts): boolean {
  return type === "function" && entry && name !== "main";
}

function hasUnitTests(text: string): boolean {
  return TEST_ATTRIBUTE.test(text) || TEST_MACRO.test(text);
}

function hasDocTests(text: string): boolean {
  return text.matchAll(DOC_BLOCK).some(([, info = ""]) => /^(?:rust|should_panic|edition\d+|[,\s])*$/.test(info));
}

/** Those that the manifest declares, and then those that Cargo finds by their paths. */
async function listTargets(folder: string, files: Files): Promise<Target[]> {
  const manifest = parseManifest(await files.read(posix.join(folder, "Cargo.toml")));
  const tables = (key: string): Record<string, unknown>[] => [manifest[key]].flat().filter(isRecord);
  const targets = [
    { flag: "--lib", root: String(tables("lib")[0]?.path ?? "src/lib.rs") },
    ...["bin", "test"].flatMap((kind) =>
      tables(kind).flatMap(({ name, path }) => (path ? { flag: `--${kind}=${name}`, root: String(path) } : [])),
    ),
    { flag: `--bin=${tables("package")[0]?.name}`, root: "src/main.rs" },
  ];
  const findsTests = tables("package")[0]?.autotests !== false;
  for (const path of files.paths.values().filter((each) => isWithin(each, folder))) {
    const [root, place, name] = /^(tests|src\/bin)\/([^/]+)(?:\/main)?\.rs$/.exec(posix.relative(folder, path)) ?? [];
    if (!root) continue;
    if (place !== "tests") targets.push({ flag: `--bin=${name}`, root });
    else if (findsTests || tables("test").some((table) => table.name === name)) {
      targets.push({ flag: `--test=${name}`, root });
    }
  }
  return targets
    .map(({ flag, root }) => ({ flag, root: posix.join(folder, root) }))
    .filter(({ root }) => files.paths.has(root));
}

function parseManifest(text: string): Record<string, unknown> {
  try {
    return { ...Bun.TOML.parse(text) };
  } catch {
    return {};
  }
}

/** The target whose root is the file, or declares the module that holds it. */
async function findTarget(path: string, targets: readonly Target[], files: Files): Promise<Target | undefined> {
  const own = targets.find(({ root }) => root === path);
  if (own) return own;
  for (const folder of directoriesAbove(path)) {
    for (const target of targets.filter(({ root }) => posix.dirname(root) === folder)) {
      const declared = (await files.read(target.root)).matchAll(/\bmod\s+(\w+)/g);
      if (declared.some(([, name]) => name === listModules(target, path)[0])) return target;
    }
  }
  return undefined;
}

function listModules({ root }: Target, path: string): string[] {
  return posix.relative(posix.dirname(root), submoduleFolder(path)).split("/");
}

/** The tests of a root file have no prefix of their own, so the whole target runs. */
function listFilters(target: Target, tests: readonly string[]): string[] {
  const prefixes = unique(tests.map((test) => `${listModules(target, test).join("::")}::`));
  return tests.includes(target.root) || !prefixes.every((prefix) => /^[\w:]+$/.test(prefix)) ? [] : ["--", ...prefixes];
}
