import { join } from "node:path";
import { scratchDir } from "../../support/sandbox.ts";
import { Member } from "../support.ts";
import { addEdit, fileOf, parse, print, readVersions, UNITS } from "./code.ts";
import { Model } from "./model.ts";
import { Team } from "./team.ts";

/** People at work on the same few files. Each step leaves its clone with no uncommitted change. */
export class Simulation {
  readonly #team: Team;
  readonly #model = new Model();
  readonly #counts: Record<string, number> = {};
  /** The commits that reverted others, and have not been undone. */
  readonly #reverts: string[] = [];
  #serial = 0;

  /** Each has a weight, and returns false if there is nothing for it to do. */
  readonly #steps = {
    commit: [7, (clone) => this.#commit(clone)],
    annotate: [5, (clone) => this.#annotate(clone, this.#team.pick(this.#unitsAhead(clone)) ?? this.#anyUnit())],
    "pending note": [2, (clone) => this.#commitAnnotated(clone)],
    correct: [2, (clone) => this.#correct(clone, this.#anyUnit())],
    review: [2, (clone) => this.#review(clone)],
    amend: [2, (clone) => this.#countAhead(clone) > 0 && this.#commit(clone, "--amend")],
    rebase: [2, (clone) => this.#rebase(clone)],
    squash: [2, (clone) => this.#squash(clone)],
    split: [3, (clone) => this.#split(clone)],
    stash: [1, (clone) => this.#stash(clone)],
    discard: [1, (clone) => this.#discard(clone)],
    "drop a commit": [1, (clone) => this.#countAhead(clone) > 0 && this.#team.git(clone, "reset", "--hard", "HEAD~")],
    worktree: [1, (clone) => this.#useWorktree(clone)],
    push: [2, (clone) => this.#team.git(clone, "push", "--force", "origin", "HEAD")],
    sync: [2, (clone) => void this.#team.ultragit(clone, "sync")],
    "prune notes": [1, (clone) => this.#team.git(clone, "notes", "--ref", "ultragit", "prune")],
    "collect garbage": [1, (clone) => this.#team.below(2) === 0 && this.#collectGarbage(clone)],
    revert: [1, () => this.#revert()],
    reland: [1, () => this.#reland()],
    "squash merge on the forge": [1, (clone) => this.#landOnForge(clone)],
    "local squash merge": [1, (clone) => this.#landSquashed(clone)],
    "rebase and push": [1, (clone) => this.#landRebased(clone)],
  };

  constructor(seed) {
    this.#team = new Team(seed);
  }

  /** Returns a tally of the run. */
  run(steps) {
    try {
      for (let step = 0; step < steps; step++) this.#step();
      return this.#finish();
    } catch (error) {
      console.error(`The clones and a log of the steps are kept in ${this.#team.keep()}`);
      throw error;
    }
  }

  /** Draws until a step has something to do. */
  #step() {
    const names = Object.entries(this.#steps).flatMap(([name, [weight]]) => Array(weight).fill(name));
    for (;;) {
      const [name, clone] = [this.#team.pick(names), this.#team.pick(this.#team.clones)];
      this.#team.log(`${this.#serial}: ${name} in ${this.#team.branchOf(clone)}`);
      if (this.#steps[name][1](clone) === false) continue;
      this.#counts[name] = (this.#counts[name] ?? 0) + 1;
      return;
    }
  }

  /** Everyone lands their branch, and then does only what the product tells them to. */
  #finish() {
    const { clones, shallow, kills, conflicts } = this.#team;
    for (const clone of clones) clone.json("sync");
    for (const clone of clones) this.#landRebased(clone);
    shallow.git("fetch", "-q", "--unshallow");
    const repairs = new Map();
    for (const clone of clones) {
      clone.git("fetch", "-q", "--prune");
      clone.git("pull", "--rebase", "origin", "main");
      clone.json("sync");
      repairs.set(clone, clone.json("repair"));
      clone.json("sync");
    }
    for (const clone of clones) clone.json("sync");
    const states = new Set(clones.map((clone) => clone.git("rev-parse", "HEAD", "refs/notes/ultragit")));
    if (states.size > 1) throw new Error(`the clones differ: ${[...states]}`);
    const notes = this.#model.checkOutcome(clones, repairs);
    const killed = { all: kills.length, hooks: kills.filter((command) => command === "hook").length };
    const skipped = Object.keys(this.#steps).filter((name) => !this.#counts[name]);
    return { steps: this.#counts, skipped, conflicts, killed, notes, placementsChecked: this.#model.placements.size };
  }

  #anyUnit() {
    return this.#team.pick(UNITS);
  }

  #edit(worktree, unit = this.#anyUnit()) {
    addEdit(worktree, unit, ++this.#serial);
    return { unit, edit: this.#serial };
  }

  #commitAll(worktree, ...flags) {
    return this.#team.git(worktree, "commit", "-a", "-m", `Change ${++this.#serial}`, ...flags);
  }

  #commit(clone, ...flags) {
    for (let count = this.#team.below(2); count >= 0; count--) this.#edit(clone);
    return this.#commitAll(clone, ...flags);
  }

  /** Whoever sees a command killed runs it again. */
  #annotate(worktree, unit, pendingEdit?, clone = worktree) {
    const number = ++this.#serial;
    const dependency = `lib.ts:${this.#team.pick(["one", "two"])}=assumes ${number}`;
    const args = ["annotate", fileOf(unit), unit, "--constraint", `rule ${number}`, "--depends-on", dependency];
    const { attached_to } = this.#team.ultragit(worktree, ...args) ?? worktree.json(...args);
    if ((attached_to === "pending") !== (pendingEdit !== undefined))
      throw new Error(`${number} went to ${attached_to}`);
    const edits = pendingEdit ? [pendingEdit] : this.#model.editsOf(worktree, attached_to, unit);
    this.#model.notes.set(number, { unit, edits, clone });
  }

  #editAnnotated(worktree, clone = worktree) {
    const { unit, edit } = this.#edit(worktree);
    this.#annotate(worktree, unit, edit, clone);
    return unit;
  }

  #commitAnnotated(clone) {
    const unit = this.#editAnnotated(clone);
    if (this.#team.below(2) === 0) this.#edit(clone, unit);
    return this.#commitAll(clone);
  }

  /** A hotfix to the same function is committed while the annotated edit is in a stash. */
  #stash(clone) {
    const unit = this.#editAnnotated(clone);
    clone.git("stash", "-q");
    this.#edit(clone, unit);
    this.#commitAll(clone);
    this.#team.gitResolving(clone, ["stash", "pop"]);
    clone.git("stash", "clear");
    return this.#commitAll(clone);
  }

  /** Without hooks, nothing shows that a file was restored, so that clone resets. */
  #discard(clone) {
    const unit = this.#editAnnotated(clone);
    const restores = this.#team.below(2) === 0 && clone !== this.#team.hookless;
    clone.git(...(restores ? ["restore", "."] : ["reset", "--hard"]));
    this.#edit(clone, unit);
    return this.#commitAll(clone);
  }

  /** The annotated edit is made in a linked worktree, or moves there in a stash. */
  #useWorktree(clone) {
    const linked = new Member(join(scratchDir(), "linked"));
    const moves = this.#team.below(2) === 0;
    if (moves) this.#editAnnotated(clone);
    if (moves) clone.git("stash", "-q");
    clone.git("worktree", "add", "-q", "-B", "side", linked.dir);
    if (moves) linked.git("stash", "pop", "-q");
    else this.#editAnnotated(linked, clone);
    this.#commitAll(linked);
    clone.git("worktree", "remove", linked.dir);
    this.#team.git(clone, "merge", "--ff-only", "side");
    return clone.git("branch", "-q", "-D", "side");
  }

  #correct(clone, unit) {
    const { regions } = clone.json("read", fileOf(unit), unit, "--max-regions", "0");
    const region = this.#team.pick(regions.filter(({ commit }) => commit !== "pending"));
    if (!region) return false;
    const [id] = region.constraint_ids;
    const flags = this.#team.pick([[], ["--confirm", region.id], ...(id ? Array(2).fill(["--retire", id]) : [])]);
    const args = ["correct", fileOf(unit), unit, "--reason", "Because", ...flags];
    const again = this.#team.ultragit(clone, ...args) ? undefined : clone.run(args);
    // The killed run may have got as far as retiring it.
    if (again && !again.stderr.includes("unknown_id")) this.#team.must(again);
    if (flags[0] === "--retire") this.#model.notes.get(Number(region.constraints[0].slice(5))).isRetired = true;
    return true;
  }

  /** Writes on the commits that another clone last pushed, which it may have rewritten since. */
  #review(clone) {
    const branch = `origin/${this.#team.branchOf(this.#team.pick(this.#team.clones.filter((other) => other !== clone)))}`;
    this.#team.git(clone, "fetch", "--prune");
    const unit = this.#team.pick(this.#unitsAhead(clone, branch));
    if (!unit) return false;
    clone.git("checkout", "-q", "--detach", branch);
    if (this.#team.below(3) > 0 || !this.#correct(clone, unit)) this.#annotate(clone, unit);
    return clone.git("checkout", "-q", "-");
  }

  #rebase(clone) {
    return this.#team.gitResolving(clone, ["pull", "--rebase", "origin", "main"], ["rebase", "--continue"]);
  }

  #squash(clone) {
    const count = Math.min(this.#countAhead(clone), 2 + this.#team.below(3));
    if (count < 2) return false;
    const env = { GIT_SEQUENCE_EDITOR: `sed -i.bak '2,$s/^pick/${this.#team.pick(["squash", "fixup"])}/'` };
    return this.#team.must(this.#team.attempt(clone, ["rebase", "-i", `HEAD~${count}`], env));
  }

  /** One function of the last commit is committed by itself, and then the rest: by a reset, an amend or in a rebase. */
  #split(clone) {
    const [unit, other] = this.#countAhead(clone) > 0 ? this.#unitsChanged(clone, "HEAD~", "HEAD") : [];
    if (!other) return false;
    const way = this.#team.pick(["reset", "amend", "rebase"]);
    const file = fileOf(unit);
    const whole = clone.read(file);
    const [before] = readVersions(clone, [`HEAD~:${file}`]);
    const env = { GIT_SEQUENCE_EDITOR: "sed -i.bak s/^pick/edit/" };
    if (way === "rebase") this.#team.must(this.#team.attempt(clone, ["rebase", "-i", "HEAD~"], env));
    if (way !== "amend") clone.git("reset", "-q", "HEAD~");
    clone.write({ [file]: print({ ...parse(whole), [unit]: before[unit] }) });
    this.#commitAll(clone, ...(way === "amend" ? ["--amend"] : []));
    clone.write({ [file]: whole });
    this.#commitAll(clone);
    return way !== "rebase" || this.#team.git(clone, "rebase", "--continue");
  }

  #collectGarbage(clone) {
    // Git keeps a rewritten commit for 30 days, in which a clone without hooks is told to repair its notes.
    if (clone === this.#team.hookless) clone.json("repair");
    // This is the last chance to see the commits that are about to go.
    this.#model.checkPlacements(clone);
    clone.git("reflog", "expire", "--expire-unreachable=now", "--all");
    return clone.git("gc", "-q", "--prune=now");
  }

  #revert() {
    const forge = this.#updateForge();
    if (!/^(Change|Land|Merged)/.test(forge.git("log", "-1", "--format=%s"))) return false;
    forge.git("revert", "--no-edit", "HEAD");
    this.#reverts.push(forge.head());
    return forge.git("push", "-q");
  }

  /** Under a message that does not name the revert. */
  #reland() {
    if (this.#reverts.length === 0) return false;
    const forge = this.#updateForge();
    this.#team.gitResolving(forge, ["revert", "--no-commit", this.#reverts.shift()]);
    forge.git("commit", "-q", "-m", `Try again ${++this.#serial}`);
    return forge.git("push", "-q");
  }

  #updateForge() {
    const { forge } = this.#team;
    forge.git("pull", "-q", "--ff-only", "--prune");
    return forge;
  }

  #landOnForge(clone) {
    if (this.#countAhead(clone) === 0) return false;
    const branch = this.#team.branchOf(clone);
    this.#team.git(clone, "push", "--force", "origin", branch);
    const forge = this.#updateForge();
    this.#team.gitResolving(forge, ["merge", "--squash", `origin/${branch}`]);
    forge.git("commit", "-q", "-m", `Merged (#${++this.#serial})`);
    forge.git("push", "-q", "origin", "main", `:${branch}`);
    this.#pullMain(clone);
    return clone.git("checkout", "-q", "-B", branch);
  }

  #landSquashed(clone) {
    if (this.#countAhead(clone) === 0) return false;
    const branch = this.#team.branchOf(clone);
    this.#pullMain(clone);
    this.#team.gitResolving(clone, ["merge", "--squash", branch]);
    this.#team.git(clone, "commit", "-m", `Land ${++this.#serial}`);
    clone.git("checkout", "-q", "-B", branch);
    return this.#team.git(clone, "push", "origin", "HEAD:main", `+HEAD:${branch}`);
  }

  #landRebased(clone) {
    this.#rebase(clone);
    return this.#team.git(clone, "push", "origin", "HEAD:main", "+HEAD");
  }

  #pullMain(clone) {
    clone.git("checkout", "-q", "main");
    this.#team.git(clone, "pull", "--ff-only", "--prune");
  }

  #countAhead(clone) {
    return Number(clone.git("rev-list", "--count", "origin/main..HEAD"));
  }

  #unitsAhead(clone, tip = "HEAD") {
    return this.#unitsChanged(clone, `origin/main...${tip}`);
  }

  #unitsChanged(clone, ...range) {
    const { stdout } = clone.exec(["git", "diff", "-U0", ...range, "--"]);
    return [...new Set([...stdout.matchAll(/^@@.* function (\w+)/gm)].map(([, unit]) => unit))];
  }
}
