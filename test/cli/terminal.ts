import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, scratchDir } from "../support/sandbox.ts";

export const SHELLS = ["bash", "zsh", "fish"];

/** Debian keeps git's completion for bash here, and Homebrew does not. */
export const GIT_COMPLETION = "/usr/share/bash-completion/completions/git";

const STARTS = {
  bash: {
    command: "bash --norc --noprofile",
    setup: `PS1='ready> '; source ${GIT_COMPLETION}; eval "$(ultragit completion bash --key-binding)"`,
  },
  zsh: {
    command: "zsh -f",
    setup: `PS1='ready> '; bindkey -e; autoload -Uz compinit; compinit -u -D; eval "$(ultragit completion zsh --key-binding)"`,
  },
  fish: {
    command: "fish --no-config",
    setup: [
      "function fish_prompt; echo -n 'ready> '; end",
      "set fish_autosuggestion_enabled 0",
      "source $__fish_data_dir/completions/git.fish",
      "ultragit completion fish --key-binding | source",
    ].join("; "),
  },
};

/** A folder for PATH that holds `ultragit` and `git-ultragit`. */
export function installedBin() {
  const bin = scratchDir();
  for (const name of ["ultragit", "git-ultragit"]) symlinkSync(BINARY, join(bin, name));
  return bin;
}

/** A real shell in a real terminal, which is a tmux server of its own. */
export class ShellSession {
  readonly #sandbox;
  readonly #bin = installedBin();
  readonly #recorded = join(this.#bin, "recorded");

  private constructor(sandbox) {
    this.#sandbox = sandbox;
  }

  static async start(shell, sandbox, env = {}) {
    for (const program of [shell, "tmux"]) {
      if (!Bun.which(program)) throw new Error(`this test needs ${program}; .ci/run installs it`);
    }
    const session = new ShellSession(sandbox);
    const record = `#!/bin/sh\nprintf '%s\\0' "$@" >${session.#recorded}.new && mv ${session.#recorded}.new ${session.#recorded}\n`;
    writeFileSync(join(session.#bin, "record"), record, { mode: 0o755 });
    session.#tmux(["new-session", "-d", "-x", "160", "-y", "50", `exec ${STARTS[shell].command}`], {
      PATH: `${session.#bin}:${sandbox.env.PATH}`,
      LANG: "C.UTF-8",
      SHELL: "/bin/sh",
      ...env,
    });
    session.press(`${STARTS[shell].setup}\r`);
    await session.prompt();
    return session;
  }

  press(keys) {
    this.#tmux(["send-keys", "-H", ...[...Buffer.from(keys)].map((byte) => byte.toString(16))]);
  }

  /** The words that the shell makes of the line that these keys leave. */
  async wordsAfter(keys) {
    rmSync(this.#recorded, { force: true });
    this.press(`${keys}\x01record \r`);
    await this.#until(() => existsSync(this.#recorded));
    await this.prompt();
    return readFileSync(this.#recorded, "utf8").split("\0").slice(0, -1);
  }

  /** The screen, once it shows the text. */
  async screenWith(text) {
    await this.#until(() => this.#screen().includes(text));
    return this.#screen();
  }

  /** Drops the line and wipes the screen. */
  async clear() {
    this.press("\x05\x15\x0c");
    await this.#until(() => this.#screen() === "ready>");
  }

  prompt() {
    return this.#until(() => this.#screen().endsWith("\nready>"));
  }

  close() {
    this.#tmux(["kill-server"]);
  }

  #screen() {
    return this.#tmux(["capture-pane", "-p"]).trimEnd();
  }

  async #until(condition) {
    for (const deadline = Date.now() + 30_000; !condition(); await Bun.sleep(15)) {
      if (Date.now() > deadline) throw new Error(`gave up waiting, with this on the screen:\n${this.#screen()}`);
    }
  }

  #tmux(args, env = {}) {
    const tmux = ["tmux", "-u", "-f", "/dev/null", "-S", join(this.#bin, "tmux")];
    const { status, stdout, stderr } = this.#sandbox.exec([...tmux, ...args], { env });
    if (status !== 0) throw new Error(`tmux ${args[0]} failed: ${stderr}`);
    return stdout;
  }
}
