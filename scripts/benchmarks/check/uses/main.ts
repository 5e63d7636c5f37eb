/**
 * Makes seeded changes to declarations in real code, and compares `check --fail-on callers` with the compilers.
 * Usage: bun scripts/benchmarks/check/uses/main.ts CLONES [SEED] [PROJECT...]
 * CLONES holds a clone of each project in projects.ts. The compilers' verdicts are cached there. Needs pyright, go and cargo.
 */
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { CheckResult } from "../../../../src/commands/check/result.ts";
import { contentId } from "../../../../src/support/json.ts";
import { Runner, ULTRAGIT } from "../../scale/runner.ts";
import { listMutations, type Mutation } from "./mutations.ts";
import { listErrors, PROJECTS, type Project, subtract, TSCONFIG, type Variant, write } from "./projects.ts";

interface Outcome {
  readonly breaks: boolean;
  readonly fails: boolean;
}

const [clones = ".", seed = "1", ...only] = process.argv.slice(2);

/** A repository with one commit, which holds the project's kept files. */
function prepare({ name, language, files }: Project): [Runner, Variant] {
  const clone = new Runner(resolve(clones, name));
  const paths = clone
    .git("ls-files")
    .split("\n")
    .filter((path) => files.test(path));
  const texts = Object.fromEntries(paths.map((path) => [path, readFileSync(join(clone.dir, path), "utf8")]));
  // Benchmarks and their dependencies would take longer to check than the crate.
  const manifest = texts["Cargo.toml"]?.replace(/^\[(?:.*dev-dependencies|\[bench\]|workspace)\]\n(?:.+\n)*/gm, "");
  if (manifest) texts["Cargo.toml"] = `${manifest}\n[workspace]\n`;
  if (language === "typescript") texts["tsconfig.json"] = TSCONFIG;
  texts[".gitignore"] = "target\nCargo.lock\n";
  const repo = new Runner(resolve(clones, "prepared", name));
  for (const path of paths) mkdirSync(dirname(join(repo.dir, path)), { recursive: true });
  write(repo.dir, texts);
  rmSync(join(repo.dir, ".git"), { recursive: true, force: true });
  repo.git("init", "--quiet");
  repo.git("add", "--all");
  repo.git("commit", "--quiet", "--message", "Start");
  console.log(`${name} at ${clone.git("rev-parse", "--short=7", "HEAD")}`);
  return [repo, texts];
}

/** Takes the kinds in turn, and a random change of each. */
function choose(all: readonly Mutation[], { name, changes }: Project): [Mutation, Variant][] {
  let draws = 0;
  const random = (below: number): number => Bun.hash.xxHash32(`${seed} ${name} ${draws++}`) % below;
  const kinds = [...Map.groupBy(all, ({ kind }) => kind).values()];
  const chosen: [Mutation, Variant][] = [];
  for (let turn = 0; chosen.length < Math.min(changes, all.length); turn++) {
    const left = kinds[turn % kinds.length] ?? [];
    const [mutation] = left.splice(random(left.length || 1), 1);
    if (mutation) chosen.push([mutation, mutation.apply(random)]);
  }
  return chosen;
}

/** The errors of each variant, from the cache where it has them. */
function compile(
  { name, language }: Project,
  repo: Runner,
  original: Variant,
  variants: readonly Variant[],
): string[][] {
  const path = resolve(clones, "prepared", `${name}-${contentId(original, 8)}.json`);
  const known: Record<string, string[]> = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
  const missing = variants.filter((variant) => !known[contentId(variant, 16)]);
  let index = 0;
  for (const errors of missing.length > 0 ? listErrors(language, repo.dir, original, missing) : []) {
    known[contentId(missing[index++], 16)] = errors;
    writeFileSync(path, JSON.stringify(known));
  }
  return variants.map((variant) => known[contentId(variant, 16)] ?? []);
}

async function measure(project: Project): Promise<Outcome[]> {
  const [repo, original] = prepare(project);
  const chosen = choose(await listMutations(original, project.language), project);
  const [baseline = [], ...errors] = compile(project, repo, original, [{}, ...chosen.map(([, variant]) => variant)]);
  if (project.language !== "typescript" && project.language !== "python" && baseline.length > 0) {
    throw new Error(`${project.name} does not compile, which would hide new errors: ${baseline[0]}`);
  }
  return chosen.map(([{ kind, place }, variant], index) => {
    write(repo.dir, variant);
    const { findings }: CheckResult = JSON.parse(repo.run([ULTRAGIT, "check", "--format", "json"]));
    repo.git("checkout", "--quiet", "--", ".");
    const finding = findings.find((each) => each.kind === "callers");
    const [error] = subtract(errors[index] ?? [], baseline);
    if (!finding !== !error)
      console.log(
        `  ${error ? "missed" : "false alarm"}: ${kind}, ${place}\n    ${(error ?? finding?.text)?.slice(0, 300)}`,
      );
    return { breaks: error !== undefined, fails: finding !== undefined };
  });
}

function summarize(label: string, outcomes: readonly Outcome[]): string {
  const [breaking, failed] = [outcomes.filter(({ breaks }) => breaks), outcomes.filter(({ fails }) => fails)];
  const right = failed.filter(({ breaks }) => breaks).length;
  const share = (of: number): string => `${right} of ${of} (${(right / of).toFixed(3)})`;
  return `${label}: ${outcomes.length} changes, precision ${share(failed.length)}, recall ${share(breaking.length)}`;
}

const outcomes: Outcome[] = [];
for (const project of PROJECTS.filter(({ name }) => only.length === 0 || only.includes(name))) {
  const own = await measure(project);
  console.log(summarize(`  ${project.language}`, own));
  outcomes.push(...own);
}
console.log(summarize("all", outcomes));
