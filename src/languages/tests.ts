/** What a language tells about its tests and their runners. Each language that has a runner has a `tests.ts`. */

import { posix } from "node:path";
import { directoriesAbove } from "../support/paths.ts";
import type { UnitFacts } from "../syntax/facts/index.ts";

/** One version of a repository. */
export interface Files {
  readonly paths: ReadonlySet<string>;
  /** Empty if the file is absent, binary or too large. */
  read(path: string): Promise<string>;
}

/** A program to start without a shell, in a folder that is given from the repository's root. */
export interface TestCommand {
  readonly cwd: string;
  readonly argv: string[];
}

/** A file that a runner loads for every test in a folder, though none imports it. */
export interface SetupFile {
  readonly path: string;
  readonly folder: string;
  /** Set if it is only loaded for the tests with such paths. */
  readonly only?: RegExp | undefined;
}

export interface TestRules {
  /** Those of the language's files that a runner looks at, going by their paths. */
  findCandidates(paths: readonly string[], files: Files): string[] | Promise<string[]>;
  /** Whether a candidate has tests, and is not a helper with a test's name. */
  holdsTests(text: string, path: string): boolean;
  /** Whether a runner can run this unit of a candidate by itself. */
  isCase(unit: UnitFacts): boolean;
  /** Where tests share files with the code that they test: whether a unit is test code. */
  isTestCode?(path: string, unit: UnitFacts | undefined): boolean;
  /** Source files that configure the build or the runner. */
  readonly buildFiles?: RegExp;
  findSetupFiles?(files: Files): SetupFile[] | Promise<SetupFile[]>;
  /** Whether a unit is a fixture that runs only for the tests and fixtures that name it. */
  isRequestedByName?(source: string): boolean;
  /** Whether some code has a class's name only where a type is declared or tested. */
  namesAsType?(name: string, source: string): boolean;
  /** The method that runs when its class is extended, and at no other time. */
  readonly subclassHook?: string;
  /** The names of methods that libraries or the language call on any value that has them. */
  readonly implicitMethods?: RegExp;
  /** The names of functions that the compiler calls for any file that loads them. */
  readonly implicitFunctions?: RegExp;
  /** Matches code that starts another program, which may be one of ours. */
  readonly startsProgram?: RegExp;
  /**
   * Set if the graph knows the language's imports. A test can then only run each `file` or whole `folder` that it imports,
   * however indirectly, unless code often loads `anything` by name.
   */
  readonly loads?: "file" | "folder" | "anything";
  /** Commands that run the tests. Those for which no runner is known are left out. */
  listCommands(
    tests: readonly string[],
    files: Files,
  ): Promise<(TestCommand & { readonly tests: readonly string[] })[]>;
}

export type Commands = Awaited<ReturnType<TestRules["listCommands"]>>;

/** The folders above a file that hold one of the named files, the nearest first. */
export function foldersWith(names: readonly string[], path: string, { paths }: Files): string[] {
  return directoriesAbove(path).filter((folder) => names.some((name) => paths.has(posix.join(folder, name))));
}

/** A path from a folder above it. It starts with `./` if a program could take it for an option or a file of options. */
export function toArgument(folder: string, path: string): string {
  const relative = folder === "." ? path : path.slice(folder.length + 1);
  return /^\w/.test(relative) ? relative : `./${relative}`;
}

/** A path from a folder above it, for the runners that take it for a pattern or a name unless it starts with `./`. */
export function toDottedArgument(folder: string, path: string): string {
  return path === folder ? "." : `./${toArgument(folder, path).replace(/^\.\//, "")}`;
}

/** Groups the tests that can share a command, by a plain value. A test with none is left out. */
export async function groupTests<Key>(
  tests: readonly string[],
  findKey: (test: string) => Key | undefined | Promise<Key | undefined>,
): Promise<[Key, string[]][]> {
  const groups = new Map<string, [Key, string[]]>();
  for (const test of tests) {
    const key = await findKey(test);
    if (key !== undefined) groups.getOrInsert(JSON.stringify(key), [key, []])[1].push(test);
  }
  return [...groups.values()];
}
