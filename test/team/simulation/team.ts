import { appendFileSync, cpSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BINARY } from "../../support/sandbox.ts";
import { fn, Member, remote } from "../support.ts";
import { resolveConflicts, startingFiles } from "./code.ts";

const KILL_CHANCE = 0.2;
const KILLED = 137;

/** Stands in for the binary, also in the hooks. With a delay set, it kills the run and its process group. */
const MORTAL = `#!/bin/sh
[ -n "$KILL_AFTER" ] || exec "${BINARY}" "$@"
timeout -s KILL "$KILL_AFTER" "${BINARY}" "$@"
status=$?
[ $status != ${KILLED} ] || echo "killed $*" >>"$STEP_LOG"
exit $status
`;

/**
 * Four clones of one remote, each on a branch of its own: two with hooks, a shallow one, and one without hooks. The seed
 * fixes the steps and the delays of the kills; where a kill lands depends on the machine.
 */
export class Team {
  readonly origin = remote();
  readonly forge = Member.of(this.origin, { init: false });
  readonly clones: Member[];
  readonly shallow: Member;
  readonly hookless: Member;
  conflicts = 0;
  readonly #mortal = this.forge.path(".git/mortal");
  readonly #log = join(this.forge.home, "steps.log");
  readonly #seed: number;
  #draws = 0;
  /** How long a command takes on this machine just now, so that kills land in the middle of one. */
  #typicalMs = 100;

  constructor(seed) {
    this.#seed = seed;
    this.forge.executable(".git/mortal", MORTAL);
    this.forge.commit("Add the library", { "lib.ts": fn("one", 1) + fn("two", 2) });
    this.forge.commit("Add the functions", startingFiles());
    this.forge.git("push", "-q");
    const kinds = [{}, {}, { flags: ["--depth=1", "--no-single-branch"] }, { init: false }];
    this.clones = kinds.map((options, index) => {
      const clone = Member.of(this.origin, options);
      const script = ".git/ultragit-hooks/run";
      if (options.init !== false)
        clone.write({ [script]: clone.read(script).replace(/^binary=.*/m, `binary=${this.#mortal}`) });
      clone.git("checkout", "-q", "-b", `work${index}`);
      return clone;
    });
    [, , this.shallow, this.hookless] = this.clones;
  }

  branchOf(clone) {
    return `work${this.clones.indexOf(clone)}`;
  }

  /** The first argument of each process that was killed. */
  get kills() {
    return readFileSync(this.#log, "utf8").match(/(?<=^killed )\w+/gm) ?? [];
  }

  log(line) {
    appendFileSync(this.#log, `${line}\n`);
  }

  /** Copies the clones and the log to a folder that outlives the tests, and returns it. */
  keep() {
    const folder = mkdtempSync(join(tmpdir(), "ultragit-simulation-"));
    // A hook may still be at work, and `cp` carries on when one of its files disappears.
    for (const clone of this.clones) Bun.spawnSync(["cp", "-R", clone.dir, join(folder, this.branchOf(clone))]);
    cpSync(this.#log, join(folder, "steps.log"));
    return folder;
  }

  /** Git itself is never killed, and must succeed whatever becomes of its hooks. */
  git(worktree, ...args) {
    return this.must(this.attempt(worktree, args));
  }

  attempt(worktree, args, env = {}) {
    return worktree.exec(["git", ...args], { env: { ...env, ...this.#fate() } });
  }

  /** Runs a git command that may stop at conflicts. After each, it resolves them and runs `next`, if there is one. */
  gitResolving(worktree, args, next?, env = {}) {
    let result = this.attempt(worktree, args, env);
    while (result.status !== 0 && resolveConflicts(worktree)) {
      this.conflicts++;
      if (!next) return true;
      result = this.attempt(worktree, next);
    }
    return this.must(result);
  }

  /** The output of ultragit, or undefined if it was killed. */
  ultragit(worktree, ...args) {
    const start = performance.now();
    const result = worktree.exec([this.#mortal, ...args], { env: this.#fate() });
    if (result.status === KILLED) return undefined;
    this.#typicalMs = 0.8 * this.#typicalMs + 0.2 * (performance.now() - start);
    return this.must(result) && JSON.parse(result.stdout);
  }

  must({ status, stdout, stderr }) {
    if (status === 0 && !/^ultragit: (?!reattached|restored|the pending note)/m.test(stderr)) return true;
    throw new Error(`status ${status}: ${stderr}${stdout}`);
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  below(limit) {
    return Math.floor(this.#random() * limit);
  }

  #fate() {
    const [chance, share] = [this.#random(), this.#random()];
    const delay = String(0.005 + (share * this.#typicalMs) / 1000);
    return chance < KILL_CHANCE ? { KILL_AFTER: delay, STEP_LOG: this.#log } : {};
  }

  #random() {
    return Bun.hash.xxHash32(String(this.#draws++), this.#seed) / 2 ** 32;
  }
}
