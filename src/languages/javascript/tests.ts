/** Vitest, Jest, Playwright, and the runners of Bun, Node and Deno. */

import { posix } from "node:path";
import { directoriesAbove } from "../../support/paths.ts";
import { shellQuote } from "../../support/words.ts";
import {
  type Files,
  foldersWith,
  groupTests,
  type SetupFile,
  type TestRules,
  toArgument,
  toDottedArgument,
} from "../tests.ts";
import { listJsxRuntimes } from "./loads.ts";

interface Runner {
  readonly argv: readonly [string, ...string[]];
  /** Whether it is a package of the project's, and not a program on the path. */
  readonly isPackage: boolean;
  /** Matches a test that is written for it. */
  readonly source: RegExp;
  /** Matches a script of `package.json` that starts it. */
  readonly script: RegExp;
  /** The files that configure it, in whose folder it is started. */
  readonly configs: readonly string[];
  readonly toArgument: (folder: string, path: string) => string;
}

const withExtensions = (...stems: string[]): string[] =>
  stems.flatMap((stem) => ["ts", "mts", "cts", "js", "mjs", "cjs", "json"].map((end) => `${stem}.${end}`));

const RUNNERS: readonly Runner[] = [
  {
    argv: ["vitest", "run"],
    isPackage: true,
    source: /from ["']vitest["']/,
    script: /\bvitest\b/,
    configs: withExtensions("vitest.config", "vitest.workspace"),
    toArgument,
  },
  {
    argv: ["jest", "--runTestsByPath"],
    isPackage: true,
    source: /["']@jest\/globals["']/,
    script: /\bjest\b/,
    configs: withExtensions("jest.config"),
    toArgument,
  },
  {
    argv: ["bun", "test"],
    isPackage: false,
    source: /["']bun:test["']/,
    script: /\bbun test\b/,
    configs: ["bunfig.toml"],
    toArgument: toDottedArgument,
  },
  {
    argv: ["node", "--test"],
    isPackage: false,
    source: /["']node:test["']/,
    script: /\bnode .*--test\b/,
    configs: [],
    toArgument: (folder, path) => toArgument(folder, path).replace(/[[*?({]/g, "[$&]"),
  },
  {
    argv: ["playwright", "test"],
    isPackage: true,
    source: /from ["']@playwright\/test["']/,
    script: /\bplaywright test\b/,
    configs: withExtensions("playwright.config"),
    toArgument: (folder, path) => toArgument(folder, path).replace(/[\\^$*+?()[\]{}|]/g, "\\$&"),
  },
  {
    argv: ["deno", "test"],
    isPackage: false,
    source: /\bDeno\.test\b/,
    script: /\bdeno test\b/,
    configs: ["deno.json", "deno.jsonc"],
    toArgument,
  },
];

/** How each package manager starts a package that is installed, by its lock file. None of these downloads one. */
const LAUNCHERS: Readonly<Record<string, readonly string[]>> = {
  "pnpm-lock.yaml": ["pnpm", "exec"],
  "yarn.lock": ["yarn", "run"],
  "bun.lock": ["bun", "run"],
  "bun.lockb": ["bun", "run"],
};
const NPX = ["npx", "--no-install"];

const TEST_NAME = /(?:[._-](?:test|spec)|(?:^|\/)test)\.[cm]?[jt]sx?$|(?:^|\/)(?:__tests__|test)\//;
const NOT_RUN = /(?:^|\/)(?:node_modules|(?:__)?fixtures(?:__)?|__mocks__)\/|\.d\.[cm]?ts$/;
const CONFIG = /(?:^|\/)(?:(?:vite|vitest|jest)\.(?:[\w-]+\.)?(?:config|workspace)\b[^/]*|bunfig\.toml|package\.json)$/;
const SETUP_OPTION = /\b(?:setupFiles\w*|globalSetup|globalTeardown|preload)["']?\s*[:=]\s*(\[[^\]]*\]|.*)/g;
const JSX_OPTION = /\b(?:importSource|jsxImportSource):\s*["'](\.[^"']*)/g;

export const rules: TestRules = {
  findCandidates: (paths) => paths.filter((path) => TEST_NAME.test(path) && !NOT_RUN.test(path)),
  holdsTests: (text, path) =>
    /[._](?:test|spec)\.\w+$/.test(path) || /^(?:await )?(?:describe|it|test|suite|Deno\.test)[.(]/m.test(text),
  isCase: ({ signature }) => /^(?:it|test|Deno\.test)[.(]/.test(signature),
  buildFiles:
    /(?:^|\/)(?:(?:vite|vitest|jest|babel|playwright)\.(?:[\w-]+\.)?(?:config|workspace)\b[^/]*|\.babelrc\.\w+)$/,
  findSetupFiles,
  implicitMethods: /^(?:constructor|toString|toJSON|valueOf|then|next|return|handleEvent)$|Symbol\./,
  implicitFunctions: /^jsx(?:s|DEV)?$/,
  startsProgram:
    /["'](?:(?:node:)?child_process|execa|tinyexec|cross-spawn|zx)["']|\bBun\.(?:spawn|\$)|\bDeno\.Command\b/,
  loads: "file",

  async listCommands(tests, files) {
    const groups = await groupTests(tests, (test) => findRunner(test, files));
    return groups.map(([{ runner, cwd }, members]) => {
      const lockFiles = directoriesAbove(posix.join(cwd, "package.json")).flatMap((folder) =>
        Object.keys(LAUNCHERS).filter((name) => files.paths.has(posix.join(folder, name))),
      );
      const command = [...runner.argv, ...members.map((test) => runner.toArgument(cwd, test))];
      const argv = runner.isPackage ? launch(command, lockFiles[0]) : command;
      return { cwd, argv, tests: members };
    });
  },
};

function launch(command: readonly string[], lockFile = ""): string[] {
  const launcher = LAUNCHERS[lockFile];
  if (launcher) return [...launcher, ...command];
  // npx passes its arguments through a shell and leaves brackets unquoted, so `[id].test.js` would run `i.test.js`.
  const hasBracket = command.some((word) => word.includes("["));
  return hasBracket ? [...NPX, "-c", command.map(shellQuote).join(" ")] : [...NPX, ...command];
}

/** A test's own imports decide, or else the nearest folder that configures, starts or depends on a runner. */
async function findRunner(test: string, files: Files): Promise<{ runner: Runner; cwd: string } | undefined> {
  const text = await files.read(test);
  const own = RUNNERS.find(({ source }) => source.test(text));
  const runners = own ? [own] : RUNNERS;
  for (const cwd of directoriesAbove(test)) {
    const { scripts, dependencies } = await readPackage(cwd, files);
    const runner =
      runners.find(({ script }) => script.test(scripts.test ?? "")) ??
      runners.find(({ configs }) => configs.some((name) => files.paths.has(posix.join(cwd, name)))) ??
      runners.find(({ script }) => Object.values(scripts).some((line) => script.test(line)));
    if (runner) return { runner, cwd };
    // A package that only depends on its runner may leave the configuration to the root of its workspace.
    const used = runners.find(({ argv: [name], isPackage }) => isPackage && name in dependencies);
    if (used) return { runner: used, cwd: foldersWith(used.configs, test, files)[0] ?? cwd };
  }
  return own && { runner: own, cwd: foldersWith(["package.json"], test, files)[0] ?? "." };
}

async function readPackage(
  folder: string,
  files: Files,
): Promise<Record<"scripts" | "dependencies", Record<string, string>>> {
  try {
    const text = await files.read(posix.join(folder, "package.json"));
    const { scripts, dependencies, devDependencies } = JSON.parse(text || "{}");
    return { scripts: { ...scripts }, dependencies: { ...dependencies, ...devDependencies } };
  } catch {
    return { scripts: {}, dependencies: {} };
  }
}

async function findSetupFiles(files: Files): Promise<SetupFile[]> {
  const setups: SetupFile[] = [];
  for (const config of files.paths.values().filter((path) => CONFIG.test(path))) {
    const [folder, text] = [posix.dirname(config), await files.read(config)];
    const add = (written: string, only?: RegExp): void => {
      const stem = posix.join(folder, written);
      const path = [stem, ...withExtensions(stem), `${stem}.tsx`].find((each) => files.paths.has(each));
      if (path) setups.push({ path, folder, only });
    };
    for (const [, value = ""] of text.matchAll(SETUP_OPTION)) {
      for (const [, written = ""] of value.matchAll(/["'`](?:<rootDir>)?([^"'`]+)["'`]/g)) add(written);
    }
    for (const [, source = ""] of text.matchAll(JSX_OPTION)) {
      for (const runtime of listJsxRuntimes(source)) add(runtime, /\.[jt]sx$/);
    }
  }
  return setups;
}
