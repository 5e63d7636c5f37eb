import { chmodSync, cpSync, existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { lazy, memoize } from "../../src/support/lazy.ts";
import { Sandbox } from "../support/sandbox.ts";

export const NOTES = "refs/notes/ultragit";

export const fn = (name, value) => `export function ${name}() {\n  return ${JSON.stringify(value)};\n}\n`;

export const START = { "a.ts": fn("a", 0), "b.ts": fn("b", 0), "c.ts": fn("c", 0) };

/** A clone in which the hooks wait for the notes however busy the machine is. */
export class Member extends Sandbox {
  constructor(dir?) {
    super(dir);
    this.env.ULTRAGIT_HOOK_WAIT = "60000";
  }

  /** A repository with one commit and no remote. */
  static alone({ init = true } = {}) {
    return copyOf(template(init));
  }

  /** Like `of`, but quicker, for a remote to which nothing has been pushed yet. */
  static early(remote, { init = true } = {}) {
    const member = copyOf(cloneTemplate(init));
    member.write({ ".git/config": member.read(".git/config").replace(bareTemplate().dir, remote.dir) });
    return member;
  }

  static of(remote, { init = true, flags = [] } = {}) {
    const member = new Member();
    member.git("clone", "-q", ...flags, `file://${remote.dir}`, ".");
    if (init) member.json("init");
    return member;
  }

  /** Commits a new body for the function `name` in `name.ts`. */
  change(name, value, message = `Make ${name} ${value}`) {
    return this.commit(message, { [`${name}.ts`]: fn(name, value) });
  }

  note(name, constraint, ...flags) {
    return this.json("annotate", `${name}.ts`, name, "--intent", `Why ${name}`, "--constraint", constraint, ...flags);
  }

  /** A change and its note. Returns the commit. */
  annotated(name, value, constraint, ...flags) {
    const commit = this.change(name, value);
    this.note(name, constraint, ...flags);
    return commit;
  }

  /** Read with git alone, so that no query can have done a hook's work. Undefined if there is none. */
  stored(revision = "HEAD") {
    const { status, stdout } = this.exec(["git", "notes", "--ref", NOTES, "show", revision]);
    return status === 0 ? JSON.parse(stdout) : undefined;
  }

  storedConstraints(revision = "HEAD") {
    return (this.stored(revision)?.regions ?? [])
      .flatMap((region) => region.constraints.map(({ text }) => text))
      .sort();
  }

  ask(name) {
    return this.json("read", `${name}.ts`, name);
  }

  inForce(name) {
    return [...new Set(this.ask(name).regions.flatMap((region) => region.constraints))].sort();
  }

  /** `edit` is a sed script for the plan. */
  rebaseInteractively(base, edit) {
    return this.exec(["git", "rebase", "-q", "-i", base], { env: { GIT_SEQUENCE_EDITOR: `sed -i.bak '${edit}'` } });
  }

  executable(file, text) {
    this.write({ [file]: text });
    chmodSync(this.path(file), 0o755);
  }

  /** Reftable has one lock for all refs. */
  notesLock() {
    return this.path(existsSync(this.path(".git/reftable")) ? ".git/reftable/tables.list.lock" : `.git/${NOTES}.lock`);
  }

  forgetUnreachable() {
    this.git("reflog", "expire", "--expire=now", "--all");
    this.git("gc", "-q", "--prune=now");
  }

  head() {
    return this.git("rev-parse", "HEAD");
  }
}

const template = memoize((init) => {
  const member = new Member();
  member.git("init", "-q", "-b", "main");
  member.commit("Start", START);
  if (init) member.json("init");
  return member;
});

const bareTemplate = lazy(() => {
  const bare = new Member();
  bare.git("clone", "-q", "--bare", template(false).dir, ".");
  return bare;
});

const cloneTemplate = memoize((init) => Member.of(bareTemplate(), { init }));

function copyOf(original) {
  const copy = new Member();
  cpSync(original.dir, copy.dir, { recursive: true, preserveTimestamps: true });
  return copy;
}

/** A bare repository with one commit. */
export function remote() {
  return copyOf(bareTemplate());
}

/** What a forge's button does: one new commit with a new message, and the branch deleted. No hook of ours sees it. */
export function squashOnForge(bare, branch, beforeCommit = (_forge) => {}) {
  const forge = Member.of(bare, { init: false });
  forge.git("merge", "-q", "--squash", `origin/${branch}`);
  beforeCommit(forge);
  const commit = forge.commit("Merged (#1)");
  forge.git("push", "-q", "origin", "main", `:${branch}`);
  return commit;
}

/** Names, modes and contents of everything under a folder. */
export function listing(folder) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => {
      const path = join(folder, String(name));
      const stats = lstatSync(path);
      return [
        name,
        stats.mode,
        stats.isFile() ? readFileSync(path, "latin1") : stats.isSymbolicLink() && readlinkSync(path),
      ];
    });
}

const PACKAGES = join(import.meta.dir, "../../node_modules");

/** Runs the real Husky's installer. */
export function husky(repo) {
  const { status, stderr } = repo.exec([process.execPath, join(PACKAGES, "husky/bin.js")]);
  if (status !== 0) throw new Error(stderr);
}

/** Runs the real lefthook's installer. */
export function lefthook(repo, ...flags) {
  const binary = join(PACKAGES, `lefthook-${process.platform}-${process.arch}/bin/lefthook`);
  const { status, stdout, stderr } = repo.exec([binary, "install", ...flags]);
  if (status !== 0) throw new Error(stdout + stderr);
}
