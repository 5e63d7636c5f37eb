/**
 * Scores `check` on a repository's own history, with its newest commits that change source code and at most 20 files.
 *
 * - noise: a merged commit, on which silence is nearly always right.
 * - undo: the source half of a fix is applied in reverse to HEAD. A finding should name that fix.
 * - forget: one file is left out of a commit. `companions` should name it.
 *
 * Usage: bun scripts/benchmarks/check/replay.ts REPOSITORY [COMMITS] [noise|undo|forget]...
 */
import type { CheckResult } from "../../../src/commands/check/result.ts";
import { median, ULTRAGIT } from "../scale/runner.ts";
import { print, scratchClone } from "./support.ts";

interface Sample {
  readonly commit: string;
  readonly subject: string;
  readonly files: readonly string[];
  readonly sources: readonly string[];
}

// These are the benchmark's own, so that its truth does not rest on how the product classifies files and messages.
const SOURCE = /\.(ts|tsx|js|mjs|py|go|rs|c|h|java)$/;
const TEST = /(^|\/)(tests?|__tests__|testing|t|playground|examples?|docs?|benchmarks?)\/|[._](test|spec)[.-]/;
const FIX = /^(\S+: )?fix(es|ed)?\b(?!.*(typo|doc|comment|lint|typing|types|test|format))/i;
const COMMITS_SEARCHED = 3000;
const MAX_FILES = 20;

const [source = ".", count = "100", ...chosen] = process.argv.slice(2);
using repo = scratchClone(source);
const head = repo.git("rev-parse", "HEAD");
const samples = listSamples();

for (const [name, score] of Object.entries({ noise: scoreNoise, undo: scoreUndo, forget: scoreForget })) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  checkOut(head);
  score();
}

function listSamples(): Sample[] {
  const log = repo.git(
    "log",
    "--no-merges",
    "--no-renames",
    `-${COMMITS_SEARCHED}`,
    "--name-only",
    "--format=%x00%H %s",
  );
  return log.split("\0").flatMap((record) => {
    const [title = "", ...files] = record.split("\n").filter(Boolean);
    const sources = files.filter((file) => SOURCE.test(file) && !TEST.test(file));
    const [commit = "", ...words] = title.split(" ");
    return sources.length > 0 && files.length <= MAX_FILES ? { commit, subject: words.join(" "), files, sources } : [];
  });
}

/** The results of the first samples that `attempt` can use. */
function collect<T>(attempt: (sample: Sample) => T | undefined): T[] {
  const results = samples.values().map(attempt);
  return [...results.filter((result) => result !== undefined).take(Number(count))];
}

function scoreNoise(): void {
  const rows = collect(({ commit }) => {
    // The answer is the same from any checkout, but from this one the stored call graph needs the least work.
    checkOut(commit);
    const { findings, failed, companions } = check("HEAD^!", "--fail-on", "callers");
    for (const { kind, text } of findings) console.log(`${commit.slice(0, 8)} ${kind} ${text}`);
    const lines = repo.run([ULTRAGIT, "check", "HEAD^!", "--format", "pretty"]).split("\n").length - 1;
    return { findings, failed, companions, lines };
  });
  printShare("merged commits with a finding", rows, ({ findings }) => findings.length > 0);
  printShare("merged commits that fail --fail-on callers", rows, ({ failed }) => failed.length > 0);
  printShare("merged commits with a companion", rows, ({ companions }) => companions.length > 0);
  print("median lines printed", String(median(rows.map(({ lines }) => lines))));
}

function scoreUndo(): void {
  const named = collect(({ commit, subject, sources }) => {
    if (!FIX.test(subject)) return undefined;
    const patch = Bun.spawnSync(["git", "show", "--format=", commit, "--", ...sources], { cwd: repo.dir }).stdout;
    if (!Bun.spawnSync(["git", "apply", "-R"], { cwd: repo.dir, stdin: patch }).success) return undefined;
    const isNamed = check().findings.some((finding) => finding.commit === commit);
    if (!isNamed) console.log(`missed ${commit.slice(0, 8)} ${subject}`);
    checkOut(head);
    return isNamed;
  });
  printShare("undone fixes that are named", named, Boolean);
}

function scoreForget(): void {
  const named = collect(({ commit, files }) => {
    // The commit's id chooses the file, so that every run leaves out the same one.
    const leftOut = files[Number.parseInt(commit.slice(0, 8), 16) % files.length] ?? "";
    const existed = Bun.spawnSync(["git", "cat-file", "-e", `${commit}^:${leftOut}`], { cwd: repo.dir }).success;
    if (files.length < 2 || !existed) return undefined;
    checkOut(commit);
    repo.git("reset", "--quiet", "--soft", "HEAD^");
    repo.git("--literal-pathspecs", "checkout", "--quiet", "HEAD", "--", leftOut);
    return check().companions.some(({ file }) => file === leftOut);
  });
  printShare("left-out files among the companions", named, Boolean);
}

function checkOut(commit: string): void {
  repo.git("checkout", "--quiet", "--force", "--detach", commit);
  repo.git("clean", "--quiet", "--force", "-d");
}

function check(...args: string[]): CheckResult {
  const { stdout, stderr } = Bun.spawnSync([ULTRAGIT, "check", ...args], { cwd: repo.dir });
  if (stdout.length === 0) throw new Error(`check ${args.join(" ")} failed: ${stderr}`);
  return JSON.parse(stdout.toString());
}

function printShare<T>(label: string, rows: readonly T[], counts: (row: T) => boolean): void {
  print(label, `${rows.filter(counts).length} of ${rows.length}`);
}
