/** The projects whose declarations are changed, and the compilers that judge the changes. */
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export type LanguageId = "typescript" | "python" | "go" | "rust";
/** The new text of each changed file. */
export type Variant = Readonly<Record<string, string>>;

export interface Project {
  readonly name: string;
  readonly language: LanguageId;
  readonly changes: number;
  /** The files that are kept, so that ultragit and the compiler see the same code. */
  readonly files: RegExp;
}

export const PROJECTS: readonly Project[] = [
  { name: "hono", language: "typescript", changes: 60, files: /^src\/(?!.*\.test\.).*\.ts$/ },
  { name: "semver", language: "rust", changes: 30, files: /^(?:Cargo\.toml|build\.rs|(?:src|tests)\/.*)$/ },
  { name: "termcolor", language: "rust", changes: 20, files: /^(?:Cargo\.toml|src\/.*)$/ },
  { name: "itsdangerous", language: "python", changes: 30, files: /^(?:src|tests)\/.*\.py$/ },
  { name: "python-dotenv", language: "python", changes: 20, files: /^(?:src|tests)\/.*\.py$/ },
  { name: "pflag", language: "go", changes: 25, files: /^(?:go\.mod|[^/]*(?<!_test)\.go)$/ },
  { name: "cobra", language: "go", changes: 25, files: /^(?:go\.(?:mod|sum)|[^/]*(?<!_win)\.go)$/ },
];

export const TSCONFIG: string = JSON.stringify({
  compilerOptions: {
    strict: true,
    noEmit: true,
    target: "ES2022",
    moduleResolution: "Bundler",
    skipLibCheck: true,
    types: [],
  },
});

const COMMANDS = {
  typescript: [join(import.meta.dir, "../../../../node_modules/.bin/tsc"), "--singleThreaded", "--pretty", "false"],
  // Any one analyzer makes vet check the types.
  go: ["go", "vet", "-assign", "."],
  rust: ["cargo", "check", "--quiet", "--lib", "--tests", "--all-features", "--message-format", "short"],
};

function run(command: readonly string[], cwd: string): string {
  const { stdout, stderr } = Bun.spawnSync([...command], { cwd });
  return `${stdout}\n${stderr}`;
}

export function write(dir: string, variant: Variant): void {
  for (const [path, text] of Object.entries(variant)) writeFileSync(join(dir, path), text);
}

/** The errors of each variant of the code in `dir`. `original` has the texts to restore. */
export function* listErrors(
  language: LanguageId,
  dir: string,
  original: Variant,
  variants: readonly Variant[],
): Generator<string[]> {
  if (language === "python") return yield* listPythonErrors(dir, variants);
  for (const variant of variants) {
    write(dir, variant);
    const output = run(COMMANDS[language], dir);
    write(dir, Object.fromEntries(Object.keys(variant).map((path) => [path, original[path] ?? ""])));
    yield output.split("\n").filter((line) => /(?:^|: )error\b|^vet: /.test(line));
  }
}

/** Pyright is slow to start, so one run checks a copy of the project for each variant. */
function listPythonErrors(dir: string, variants: readonly Variant[]): string[][] {
  const root = mkdtempSync(join(tmpdir(), "ultragit-pyright-"));
  for (const [index, variant] of variants.entries()) {
    for (const folder of ["src", "tests"])
      cpSync(join(dir, folder), join(root, `${index}`, folder), { recursive: true });
    write(join(root, `${index}`), variant);
  }
  const executionEnvironments = variants.map((_, index) => ({
    root: `${index}`,
    extraPaths: [`${index}/src`, `${index}/tests`],
  }));
  writeFileSync(join(root, "pyrightconfig.json"), JSON.stringify({ executionEnvironments }));
  const lines = run(["pyright", "--level", "error"], root).split("\n");
  rmSync(root, { recursive: true });
  if (!lines.some((line) => /^\d+ errors?,/.test(line))) throw new Error(`pyright failed: ${lines.join("\n")}`);
  return variants.map((_, index) =>
    lines.flatMap((line) => line.split(`${root}/${index}/`)[1]?.match(/.* - error: .*/) ?? []),
  );
}

/** The errors that the baseline lacks, wherever their lines have moved. */
export function subtract(errors: readonly string[], baseline: readonly string[]): string[] {
  const withoutPlace = (error: string): string => error.replace(/[(:]\d+[,:]\d+\)?/, "");
  const known = baseline.map(withoutPlace);
  return errors.filter((error) => {
    const index = known.indexOf(withoutPlace(error));
    if (index >= 0) known.splice(index, 1);
    return index < 0;
  });
}
