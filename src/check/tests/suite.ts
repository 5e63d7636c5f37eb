/** The test files of a snapshot, and the rules of their languages. */

import { type Language, languageOf } from "../../languages/index.ts";
import { TEST_FILE } from "../../languages/patterns.ts";
import type { Files, SetupFile, TestCommand, TestRules } from "../../languages/tests.ts";
import { isDefined, unique } from "../../support/collections.ts";
import { memoize } from "../../support/lazy.ts";
import { bareName } from "../../syntax/anchors.ts";
import { decodeSource } from "../../syntax/text.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";

export interface Suite extends Files {
  /** The files that may be tests, going by their paths. */
  readonly candidates: ReadonlySet<string>;
  readonly setupFiles: readonly SetupFile[];
  /** Undefined for a file that is not source code. Languages that share their runners share their rules. */
  rulesOf(path: string): TestRules | undefined;
}

/** For a language whose runners are not known. */
const BY_NAME: TestRules = {
  findCandidates: (paths) =>
    paths.filter((path) => TEST_FILE.test(path) && /(?:test|spec)[^/]*$|(?:^|\/)t\d[^/]*$/i.test(path)),
  holdsTests: (_, path) => !/(?:helper|util|fixture|support|mock)[^/]*$|\.h\w*$/i.test(path),
  isCase: ({ name, type }) => (type === "function" || type === "method") && /^test/i.test(bareName(name)),
  listCommands: async () => [],
};

/** `others` are paths that the snapshot may lack, and whose rules are needed too. */
export async function openSuite(snapshot: Snapshot, others: readonly string[]): Promise<Suite> {
  const paths = await snapshot.filesUnder(".");
  const read = memoize(async (path: string): Promise<string> => {
    const bytes = files.paths.has(path) ? (await snapshot.read(path))?.bytes : undefined;
    return (bytes && decodeSource(bytes)) ?? "";
  });
  const files: Files = { paths: new Set(paths), read };
  const findLanguage = memoize((path: string) => languageOf(path));
  const rules = new Map<Language | undefined, TestRules>();
  for (const language of unique([...paths, ...others].map(findLanguage)).filter(isDefined)) {
    rules.set(language, (await language.loadTests?.())?.rules ?? BY_NAME);
  }
  const rulesOf = (path: string): TestRules | undefined => rules.get(findLanguage(path));
  const groups = [...Map.groupBy(paths, rulesOf)];
  const candidates = await Promise.all(groups.map(([each, members]) => each?.findCandidates(members, files) ?? []));
  const setupFiles = await Promise.all(groups.map(([each]) => each?.findSetupFiles?.(files) ?? []));
  return { ...files, rulesOf, candidates: new Set(candidates.flat()), setupFiles: setupFiles.flat() };
}

/** Those of the files that hold tests. */
export async function keepTests(suite: Suite, paths: Iterable<string>): Promise<string[]> {
  const setups = new Set(suite.setupFiles.map(({ path }) => path));
  const candidates = [...paths].filter((path) => suite.candidates.has(path) && !setups.has(path));
  const texts = await Promise.all(candidates.map(suite.read));
  return candidates.filter((path, index) => suite.rulesOf(path)?.holdsTests(texts[index] ?? "", path));
}

/** The command with the earliest of the tests comes first. `unrun` has the tests that no command runs. */
export async function listCommands(
  suite: Suite,
  tests: readonly string[],
): Promise<{ commands: TestCommand[]; unrun: string[] }> {
  const groups = [...Map.groupBy(tests, suite.rulesOf)];
  const lists = await Promise.all(groups.map(([rules, members]) => rules?.listCommands(members, suite) ?? []));
  const places = new Map(tests.map((test, index) => [test, index]));
  const placeOf = ({ tests: [first = ""] }: { tests: readonly string[] }): number => places.get(first) ?? 0;
  const commands = lists.flat().sort((a, b) => placeOf(a) - placeOf(b));
  const run = new Set(commands.flatMap((command) => command.tests));
  return { commands: commands.map(({ cwd, argv }) => ({ cwd, argv })), unrun: tests.filter((test) => !run.has(test)) };
}
