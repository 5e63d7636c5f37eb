import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY } from "../support/sandbox.ts";
import { fn, Member, remote, squashOnForge } from "./support.ts";

const UNITS_PER_CLONE = 8;
const KILL_CHANCE = 0.25;
const KILLED = 137;

/** Stands in for the binary, also in the hooks. With a delay set, it kills the run and the git that it started. */
const MORTAL = `#!/bin/sh
[ -n "$KILL_AFTER" ] || exec "${BINARY}" "$@"
timeout -s KILL "$KILL_AFTER" "${BINARY}" "$@"
status=$?
[ $status != ${KILLED} ] || echo "$1" >>"$HOME/kills"
exit $status
`;

/**
 * Three people on branches of their own, and a model of what must be in force at the end. Each changes only their own
 * files, so git has no conflicts, but anyone annotates and corrects anything. The seed fixes the steps and the delays
 * of the kills; where a kill lands depends on the machine.
 */
export class Simulation {
  readonly constraints = new Set<string>();
  readonly dependencies = new Set<string>();
  readonly origin = remote();
  readonly clones: Member[];
  readonly #counts: Record<string, number> = {};
  readonly #seed: number;
  #draws = 0;
  #serial = 0;
  /** How long a command takes on this machine just now, so that kills land in the middle of one. */
  #typicalMs = 100;

  constructor(seed) {
    this.#seed = seed;
    const first = Member.of(this.origin, { init: false });
    first.commit("Add the library", { "lib.ts": fn("one", 1) + fn("two", 2) });
    first.git("push", "-q");
    this.clones = [0, 1, 2].map((index) => {
      const clone = Member.of(this.origin);
      const script = ".git/ultragit-hooks/run";
      clone.executable(".git/mortal", MORTAL);
      clone.write({ [script]: clone.read(script).replace(/^binary=.*/m, `binary=${clone.path(".git/mortal")}`) });
      clone.git("checkout", "-q", "-b", `work${index}`);
      return clone;
    });
  }

  step() {
    const actions = {
      commit: [5, (clone) => this.#commit(clone)],
      annotate: [5, (clone) => this.#annotate(clone, this.#anyUnit(clone))],
      "pending note": [2, (clone) => this.#commit(clone, (unit) => this.#annotate(clone, unit))],
      correct: [3, (clone) => this.#correct(clone)],
      amend: [2, (clone) => this.#amend(clone)],
      rebase: [2, (clone) => this.#git(clone, "pull", "--rebase", "origin", "main")],
      squash: [2, (clone) => this.#squash(clone)],
      push: [2, (clone) => this.#git(clone, "push", "--force", "origin", "HEAD")],
      review: [2, (clone) => this.#review(clone)],
      sync: [3, (clone) => void this.#mortal(clone, "sync")],
      "squash merge on the forge": [1, (clone) => this.#landOnForge(clone)],
      "local squash merge": [1, (clone) => this.#landSquashed(clone)],
      "rebase and push": [1, (clone) => this.#landRebased(clone)],
    };
    const name = this.#pick(Object.entries(actions).flatMap(([key, [weight]]) => Array(weight).fill(key)));
    if (actions[name][1](this.#pick(this.clones)) !== false) this.#counts[name] = (this.#counts[name] ?? 0) + 1;
  }

  /** Everyone lands their branch, and then does only what the product tells them to. */
  finish() {
    for (const clone of this.clones) clone.json("sync");
    for (const clone of this.clones) this.#landRebased(clone);
    for (const clone of this.clones) {
      clone.git("pull", "--rebase", "origin", "main");
      for (const command of ["sync", "repair", "sync"]) clone.json(command);
    }
    for (const clone of this.clones) clone.json("sync");
  }

  tally() {
    const kills = this.clones.map(({ home }) => join(home, "kills")).filter((path) => existsSync(path));
    const killed = kills.flatMap((path) => readFileSync(path, "utf8").trim().split("\n"));
    const inForce = { constraints: this.constraints.size, dependencies: this.dependencies.size };
    return {
      ...this.#counts,
      killed: killed.length,
      "of them hooks": killed.filter((k) => k === "hook").length,
      inForce,
    };
  }

  #commit(clone, beforeCommit = (_unit) => {}, ...flags) {
    const unit = `u${this.clones.indexOf(clone)}x${this.#below(UNITS_PER_CLONE)}`;
    clone.write({ [`${unit}.ts`]: fn(unit, ++this.#serial) });
    beforeCommit(unit);
    clone.git("add", "-A");
    this.#git(clone, "commit", "-m", `Change ${this.#serial}`, ...flags);
  }

  #amend(clone) {
    return this.#ahead(clone) > 0 && this.#commit(clone, undefined, "--amend");
  }

  #squash(clone) {
    const count = Math.min(this.#ahead(clone), 2 + this.#below(3));
    if (count < 2) return false;
    const env = { GIT_SEQUENCE_EDITOR: `sed -i.bak '2,$s/^pick/${this.#pick(["squash", "fixup"])}/'`, ...this.#fate() };
    return this.#must(clone.exec(["git", "rebase", "-i", `HEAD~${count}`], { env }));
  }

  /** Whoever sees a command killed runs it again. */
  #annotate(clone, unit) {
    const [constraint, nature] = [`rule ${++this.#serial}`, `assumes ${this.#serial}`];
    const dependency = `lib.ts:${this.#pick(["one", "two"])}=${nature}`;
    const args = [
      "annotate",
      `${unit}.ts`,
      unit,
      "--intent",
      "Why",
      "--constraint",
      constraint,
      "--depends-on",
      dependency,
    ];
    if (!this.#mortal(clone, ...args)) clone.json(...args);
    this.constraints.add(`${unit}: ${constraint}`);
    this.dependencies.add(`${unit}: ${nature}`);
  }

  #correct(clone, unit = this.#anyUnit(clone)) {
    const { regions } = clone.json("read", `${unit}.ts`, unit, "--max-regions", "0");
    const region = this.#pick(regions);
    if (!region) return false;
    const [text, id] = [region.constraints[0], region.constraint_ids[0]];
    const flags = this.#pick([
      [],
      ["--confirm", region.id],
      ...(id
        ? [
            ["--retire", id],
            ["--retire", id],
          ]
        : []),
    ]);
    const args = ["correct", `${unit}.ts`, unit, "--reason", "Because", ...flags];
    const again = this.#mortal(clone, ...args) ? undefined : clone.run(args);
    // The killed run may have got as far as retiring it.
    if (again && !again.stderr.includes("unknown_id")) this.#must(again);
    if (flags[0] === "--retire") this.constraints.delete(`${unit}: ${text}`);
    return true;
  }

  /** Writes on the commits that another clone last pushed, which it may have rewritten since. */
  #review(clone) {
    const author = this.#pick(this.clones.filter((other) => other !== clone));
    const branch = `origin/work${this.clones.indexOf(author)}`;
    this.#git(clone, "fetch", "--prune");
    const changed = clone.exec(["git", "diff", "--name-only", `origin/main...${branch}`]).stdout.match(/\w+(?=\.ts)/g);
    if (!changed) return false;
    clone.git("checkout", "-q", "--detach", branch);
    if (this.#below(3) === 0) this.#correct(clone, this.#pick(changed));
    else this.#annotate(clone, this.#pick(changed));
    clone.git("checkout", "-q", "-");
    return true;
  }

  #landOnForge(clone) {
    if (this.#ahead(clone) === 0) return false;
    const branch = clone.git("branch", "--show-current");
    this.#git(clone, "push", "--force", "origin", branch);
    squashOnForge(this.origin, branch);
    this.#pullMain(clone);
    return clone.git("checkout", "-q", "-B", branch);
  }

  #landSquashed(clone) {
    if (this.#ahead(clone) === 0) return false;
    const branch = clone.git("branch", "--show-current");
    this.#pullMain(clone);
    this.#git(clone, "merge", "--squash", branch);
    this.#git(clone, "commit", "-m", `Land ${++this.#serial}`);
    clone.git("checkout", "-q", "-B", branch);
    return this.#git(clone, "push", "origin", "HEAD:main", `+HEAD:${branch}`);
  }

  #landRebased(clone) {
    this.#git(clone, "pull", "--rebase", "origin", "main");
    return this.#git(clone, "push", "origin", "HEAD:main", "+HEAD");
  }

  #pullMain(clone) {
    clone.git("checkout", "-q", "main");
    this.#git(clone, "pull", "--ff-only", "--prune");
  }

  #ahead(clone) {
    return Number(clone.git("rev-list", "--count", "origin/main..HEAD"));
  }

  #anyUnit(clone) {
    return this.#pick(clone.git("ls-files", ":!lib.ts").split("\n")).replace(".ts", "");
  }

  /** Git itself is never killed, and must succeed whatever becomes of its hooks. */
  #git(clone, ...args) {
    return this.#must(clone.exec(["git", ...args], { env: this.#fate() }));
  }

  /** False if it was killed. */
  #mortal(clone, ...args) {
    const start = performance.now();
    const result = clone.exec([clone.path(".git/mortal"), ...args], { env: this.#fate() });
    if (result.status === KILLED) return false;
    this.#typicalMs = 0.8 * this.#typicalMs + 0.2 * (performance.now() - start);
    return this.#must(result);
  }

  #fate() {
    const [chance, share] = [this.#random(), this.#random()];
    return chance < KILL_CHANCE ? { KILL_AFTER: String(0.005 + (share * this.#typicalMs) / 1000) } : {};
  }

  #must({ status, stderr }) {
    if (status !== 0 || /^ultragit: (?!reattached)/m.test(stderr)) throw new Error(`status ${status}: ${stderr}`);
    return true;
  }

  #pick(items) {
    return items[this.#below(items.length)];
  }

  #below(limit) {
    return Math.floor(this.#random() * limit);
  }

  #random() {
    return Bun.hash.xxHash32(String(this.#draws++), this.#seed) / 2 ** 32;
  }
}
