// Times git with and without the hooks, in scratch clones.
// pending-notes.ts times a commit with many pending notes.
// Usage: bun scripts/benchmarks/hooks.ts REPOSITORY
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { median, Runner, ULTRAGIT } from "./scale/runner.ts";

const COMMITS = 100;
const COMMIT_TRIES = 21;
const REBASE_TRIES = 5;

interface Case {
  readonly tries: number;
  /** Runs off the clock, and returns the arguments for git. */
  prepare(clone: Runner): string[];
  /** Whether the last commit must have a note when the hooks are in. */
  readonly carries?: true;
}

let serial = 0;

const CASES: Record<string, Case> = {
  [`a rebase of ${COMMITS} annotated commits`]: {
    tries: REBASE_TRIES,
    carries: true,
    prepare(clone) {
      clone.git("checkout", "--quiet", "trunk");
      edit(clone, "trunk");
      clone.git("commit", "--quiet", "-m", "Move on");
      clone.git("checkout", "--quiet", "topic");
      return ["rebase", "--quiet", "trunk"];
    },
  },
  "an amend of an annotated commit": {
    tries: COMMIT_TRIES,
    carries: true,
    prepare: () => ["commit", "--quiet", "--amend", "-m", `Reword ${++serial}`],
  },
  "a commit": {
    tries: COMMIT_TRIES,
    prepare(clone) {
      edit(clone, "plain");
      return ["commit", "--quiet", "-m", "Change"];
    },
  },
  "a commit that takes a pending note": {
    tries: COMMIT_TRIES,
    carries: true,
    prepare(clone) {
      annotate(clone, edit(clone, "pending"));
      return ["commit", "--quiet", "-m", "Change"];
    },
  },
};

const [repository] = process.argv.slice(2);
if (!repository) throw new Error("usage: hooks.ts REPOSITORY");

const scratch = mkdtempSync(join(tmpdir(), "ultragit-bench-"));
try {
  const clones = [cloneWithBranch(repository, "plain"), cloneWithBranch(repository, "hooked")] as const;
  clones[1].run([ULTRAGIT, "init"]);
  for (const [name, each] of Object.entries(CASES)) compare(name, each, clones);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

function compare(name: string, { tries, prepare, carries }: Case, clones: readonly [Runner, Runner]): void {
  // In turns, so that a change in the machine's load falls on both alike.
  const rounds = Array.from({ length: tries }, () => clones.map((clone) => measure(clone, prepare(clone))));
  if (carries) clones[1].git("notes", "--ref", "ultragit", "list", "HEAD");
  const of = (side: number, clock: "wall" | "cpu"): number =>
    median(rounds.map((round) => round[side]?.[clock] ?? NaN));
  const added = (clock: "wall" | "cpu"): string => (of(1, clock) - of(0, clock)).toFixed(0);
  console.log(
    `${name}: ${of(0, "wall").toFixed(0)} ms without hooks; they add ${added("wall")} ms, ${added("cpu")} ms of CPU`,
  );
}

function measure(clone: Runner, args: readonly string[]): { wall: number; cpu: number } {
  const start = performance.now();
  const { exitCode, stderr, resourceUsage } = Bun.spawnSync(["git", ...args], { cwd: clone.dir });
  if (exitCode !== 0) throw new Error(`git ${args.join(" ")} failed: ${stderr}`);
  return { wall: performance.now() - start, cpu: Number(resourceUsage.cpuTime.total) / 1000 };
}

function cloneWithBranch(source: string, name: string): Runner {
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"];
  new Runner(scratch).git("clone", "--quiet", "--shared", ...identity, resolve(source), name);
  const clone = new Runner(join(scratch, name));
  clone.git("branch", "trunk");
  clone.git("checkout", "--quiet", "-b", "topic");
  const lines = Array.from({ length: COMMITS }, (_, index) => {
    const file = edit(clone, `topic${index}`);
    clone.git("commit", "--quiet", "-m", `Step ${index}`);
    const regions = [
      { file, ast_anchor: { type: "function", name: "f" }, intent: "Why", constraints: [`Rule ${index}`] },
    ];
    return JSON.stringify({ commit_sha: clone.git("rev-parse", "HEAD"), annotation: { regions } });
  });
  clone.run([ULTRAGIT, "import"], new Blob([lines.join("\n")]));
  return clone;
}

function edit(clone: Runner, name: string): string {
  const file = `bench-${name}.ts`;
  writeFileSync(join(clone.dir, file), `export function f() {\n  return ${++serial};\n}\n`);
  clone.git("add", file);
  return file;
}

function annotate(clone: Runner, file: string): void {
  clone.run([ULTRAGIT, "annotate", file, "f", "--intent", "Why"]);
}
