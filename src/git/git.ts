import { currentSignal } from "../support/cancellation.ts";
import type { Environment } from "../support/environment.ts";
import { failure, systemCodeOf, type UltragitError } from "../support/errors.ts";
import { timed } from "../support/log.ts";
import { splitRecords } from "../support/streams.ts";

export interface GitOptions {
  readonly stdin?: string | Uint8Array;
  readonly env?: Environment;
  readonly signal?: AbortSignal;
  /** Starts git in its own session: it has no terminal to prompt on, and can be killed as a group. */
  readonly detached?: boolean;
}

export interface GitResult {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Personal settings that would change what we parse. Diffs also need {@link PLAIN_DIFF}. */
const NEUTRAL_CONFIG = [
  "color.ui=false",
  "core.quotePath=false",
  "core.warnAmbiguousRefs=false",
  "diff.algorithm=myers",
  "diff.indentHeuristic=true",
  "diff.interHunkContext=0",
  "diff.mnemonicPrefix=false",
  "diff.noprefix=false",
  "diff.relative=false",
  "grep.patternType=basic",
  "i18n.logOutputEncoding=UTF-8",
  "log.follow=false",
  "log.showRoot=true",
  "log.showSignature=false",
].flatMap((setting) => ["-c", setting]);

export const PLAIN_DIFF = ["--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"];

const NEUTRAL_ENV: Environment = {
  LC_ALL: "C",
  GIT_DIFF_OPTS: undefined,
  GIT_LITERAL_PATHSPECS: "1",
  // A partial clone would otherwise fetch missing objects one at a time, without bound.
  GIT_NO_LAZY_FETCH: "1",
  GIT_OPTIONAL_LOCKS: "0",
};

/** Starts git in one directory. Nothing passes through a shell. */
export class Git {
  readonly #running = new Set<Bun.Subprocess>();

  constructor(
    readonly cwd: string,
    readonly env: Environment,
  ) {}

  /** Does not throw when git fails. */
  async attempt(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    const result = await timed(`git ${args.slice(0, 6).join(" ")}`, () =>
      collectOutput(this.#start(args, options, inputOf(options))),
    );
    // The status of a cancelled process must not be taken for git's answer.
    currentSignal()?.throwIfAborted();
    return result;
  }

  async text(args: readonly string[], options: GitOptions = {}): Promise<string> {
    const { status, stdout, stderr } = await this.attempt(args, options);
    if (status !== 0) throw gitFailure(args, stderr);
    return stdout;
  }

  /** One line of output, or undefined if git fails. */
  async line(args: readonly string[], options: GitOptions = {}): Promise<string | undefined> {
    const { status, stdout } = await this.attempt(args, options);
    return status === 0 ? stdout.replace(/\n$/, "") : undefined;
  }

  async list(args: readonly string[], separator: "\n" | "\0", options: GitOptions = {}): Promise<string[]> {
    return (await this.text(args, options)).split(separator).filter((record) => record !== "");
  }

  /** The output as it arrives. Git is stopped when the reader stops. */
  async *stream(args: readonly string[], separator: string, options: GitOptions = {}): AsyncGenerator<string> {
    const child = this.#start(args, options, inputOf(options));
    const stderr = child.stderr.text();
    try {
      yield* splitRecords(child.stdout, separator);
      if ((await child.exited) !== 0) throw gitFailure(args, await stderr);
    } finally {
      child.kill();
    }
  }

  /** A process whose stdin stays open. */
  spawn(args: readonly string[], options: GitOptions = {}): Bun.Subprocess<"pipe", "pipe", "pipe"> {
    return this.#start(args, options, "pipe");
  }

  /**
   * Runs a command from the user's settings on the terminal, and returns its status. Git starts it as it would an editor:
   * through its own shell, which need not be on PATH, and with `args` as nothing but arguments.
   */
  runUserCommand(command: string, args: readonly string[]): Promise<number> {
    const alias = ["-c", `alias.ultragit-run=!${command}`, "ultragit-run"];
    return Bun.spawn(["git", ...alias, ...args], {
      cwd: this.cwd,
      env: this.env,
      stdio: ["inherit", "inherit", "inherit"],
    }).exited;
  }

  /** Stops the processes that were started ahead of need, and whose answers are no longer wanted. */
  stopAll(): void {
    for (const child of this.#running) child.kill();
  }

  #start<In extends Bun.Spawn.Writable>(
    args: readonly string[],
    options: GitOptions,
    stdin: In,
  ): Bun.Subprocess<In, "pipe", "pipe"> {
    currentSignal()?.throwIfAborted();
    try {
      const child = Bun.spawn(["git", ...NEUTRAL_CONFIG, ...args], {
        cwd: this.cwd,
        env: { ...this.env, ...NEUTRAL_ENV, ...options.env },
        stdin,
        stdout: "pipe",
        stderr: "pipe",
        // A process whose stdin stays open ends when its owner closes that.
        signal: options.signal ?? (stdin === "pipe" ? undefined : currentSignal()),
        detached: options.detached,
      });
      if (!options.detached) this.#running.add(child);
      void child.exited.then(() => this.#running.delete(child));
      return child;
    } catch (error) {
      if (systemCodeOf(error) !== "ENOENT") throw error;
      throw failure("git_missing", "git was not found", "Install git and put it on PATH.", error);
    }
  }
}

export async function collectOutput(child: Bun.Subprocess<Bun.Spawn.Writable, "pipe", "pipe">): Promise<GitResult> {
  const [stdout, stderr, status] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { status, stdout, stderr };
}

function inputOf({ stdin }: GitOptions): Uint8Array | "ignore" {
  return stdin?.length ? Buffer.from(stdin) : "ignore";
}

export function gitFailure(args: readonly string[], stderr: string): UltragitError {
  const reason = stderr.trim().replace(/^(fatal|error): /, "") || "it was stopped";
  return failure("git_failed", `git ${args[0]} failed: ${reason}`, "Run `ultragit doctor` to check the repository.");
}
