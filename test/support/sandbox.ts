import { afterAll } from "bun:test";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { openContext } from "../../src/commands/context.ts";
import { Warnings } from "../../src/support/reporter.ts";

export const BINARY = join(import.meta.dir, "../../dist/ultragit");

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "ultragit-test-")));

/** So that no test can reach a real Ollama by accident. It has its own thread, since `run` blocks this one. */
const deadOllama = new Worker(new URL("./hang-up.ts", import.meta.url));
const deadPort = await new Promise((resolve) => deadOllama.addEventListener("message", ({ data }) => resolve(data)));
deadOllama.unref();

// This file is preloaded, so the hook runs once, after the last test file. So many repositories can take a minute to
// delete, which no one should wait for.
afterAll(() => Bun.spawn(["rm", "-rf", scratch], { detached: true, stdio: ["ignore", "ignore", "ignore"] }).unref());

export function scratchDir() {
  return mkdtempSync(join(scratch, "t"));
}

let clock = Date.parse("2024-01-01T00:00:00Z") / 1000;

/** A directory with an empty home and environment, in which real git and the compiled binary run. */
export class Sandbox {
  readonly dir: string;
  readonly home = scratchDir();
  readonly env: Record<string, string | undefined>;

  constructor(dir = scratchDir()) {
    this.dir = dir;
    this.env = {
      PATH: process.env.PATH,
      HOME: this.home,
      OLLAMA_HOST: `127.0.0.1:${deadPort}`,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_DEFAULT_REF_FORMAT: process.env.GIT_DEFAULT_REF_FORMAT,
      GIT_EDITOR: "true",
      GIT_AUTHOR_NAME: "Test",
      GIT_AUTHOR_EMAIL: "test@example.com",
      GIT_COMMITTER_NAME: "Test",
      GIT_COMMITTER_EMAIL: "test@example.com",
    };
  }

  /** A new repository; with `files`, they are its first commit. */
  static repo(files?, ...initArgs) {
    const sandbox = new Sandbox();
    sandbox.git("init", "-q", "-b", "main", ...initArgs);
    if (files) sandbox.commit("Start", files);
    return sandbox;
  }

  clone(...cloneArgs) {
    const copy = new Sandbox();
    copy.git("clone", "-q", ...cloneArgs, `file://${this.dir}`, ".");
    return copy;
  }

  path(file) {
    return join(this.dir, file);
  }

  read(file) {
    return readFileSync(this.path(file), "utf8");
  }

  /** Writes each file; `null` deletes it. */
  write(files) {
    for (const [file, content] of Object.entries<string | Uint8Array | null>(files)) {
      mkdirSync(dirname(this.path(file)), { recursive: true });
      if (content === null) rmSync(this.path(file));
      else writeFileSync(this.path(file), content);
    }
  }

  /** Commits everything, and returns the commit's id. */
  commit(message, files = {}) {
    this.write(files);
    this.git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", message);
    return this.git("rev-parse", "HEAD");
  }

  /** Runs any program. Options are `stdin`, `env` and `cwd`. Git's clock steps an hour each time. */
  exec(command, options: RunOptions = {}) {
    const { exitCode, stdout, stderr } = Bun.spawnSync(command, this.#spawnOptions(options));
    return { status: exitCode, stdout: stdout.toString(), stderr: stderr.toString() };
  }

  git(...args) {
    const { status, stdout, stderr } = this.exec(["git", ...args]);
    if (status !== 0) throw new Error(`git ${args.join(" ")} failed: ${stderr}`);
    return stdout.trim();
  }

  run(args, options: RunOptions = {}) {
    return this.exec([BINARY, ...args], options);
  }

  /** Starts the binary without blocking, for parallel runs and for servers in the test's own process. */
  start(args, options: RunOptions = {}) {
    const child = Bun.spawn([BINARY, ...args], this.#spawnOptions(options));
    const outcome = Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
    return { child, done: outcome.then(([status, stdout, stderr]) => ({ status, stdout, stderr })) };
  }

  /** Runs the binary on a terminal, and returns what it showed, with wrapped lines joined by `joint`. */
  async onTerminal(args, env = {}, joint = " ") {
    let screen = "";
    const closed = Promise.withResolvers();
    const terminal = { data: (_, bytes) => (screen += Buffer.from(bytes)), exit: closed.resolve };
    const options = { cwd: this.dir, env: { ...this.env, NO_COLOR: "1", ...env }, terminal };
    const status = await Bun.spawn([BINARY, ...args], options).exited;
    await closed.promise;
    return { status, screen: screen.replace(/\s*\n\s*/g, joint) };
  }

  /** The JSON result of a run that must succeed. */
  json(...args) {
    const { status, stdout, stderr } = this.run(args);
    if (status !== 0) throw new Error(`ultragit ${args.join(" ")} exited ${status}: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** The status and error of a run that must fail, with nothing on stdout. */
  error(args, options: RunOptions = {}) {
    const { status, stdout, stderr } = this.run(args, options);
    if (status === 0 || stdout !== "") throw new Error(`ultragit ${args.join(" ")} did not fail cleanly: ${stdout}`);
    return { status, ...JSON.parse(stderr).error };
  }

  /** For testing a layer in this process. Declare it with `using`. */
  context() {
    const report = new Warnings();
    const stdin = async function* () {};
    return {
      ...openContext({
        cwd: this.dir,
        env: this.env,
        report,
        format: "json",
        interactive: false,
        now: () => new Date(),
        stdin,
      }),
      report,
    };
  }

  #spawnOptions({ stdin, env, cwd }: RunOptions) {
    clock += 3600;
    const date = `${clock} +0000`;
    return {
      cwd: this.path(cwd ?? "."),
      env: { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date, ...this.env, ...env },
      stdin: stdin?.length ? Buffer.from(stdin) : "ignore",
      stdout: "pipe",
      stderr: "pipe",
    } as const;
  }
}

interface RunOptions {
  stdin?: string | Uint8Array;
  env?: Record<string, string | undefined>;
  cwd?: string;
}
