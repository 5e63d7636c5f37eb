import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

export const ULTRAGIT: string = join(import.meta.dir, "../../../dist/ultragit");

const IDENTITY = {
  GIT_AUTHOR_NAME: "Bench",
  GIT_AUTHOR_EMAIL: "bench@example.com",
  GIT_COMMITTER_NAME: "Bench",
  GIT_COMMITTER_EMAIL: "bench@example.com",
};

/** Runs and measures programs in one repository. */
export class Runner {
  constructor(readonly dir: string) {}

  /** The output, or an error if the program fails. */
  run(command: readonly string[], stdin?: Blob): string {
    const { exitCode, stdout, stderr } = Bun.spawnSync([...command], { ...this.#options, stdin });
    if (exitCode !== 0) throw new Error(`${command.join(" ")} failed: ${stderr}`);
    return stdout.toString();
  }

  git(...args: string[]): string {
    return this.run(["git", ...args]).trimEnd();
  }

  /** The median wall time in milliseconds. `prepare` runs before each try, off the clock. */
  time(command: readonly string[], tries: number, prepare?: () => void): number {
    return median(
      Array.from({ length: tries }, () => {
        prepare?.();
        const start = performance.now();
        this.run(command);
        return performance.now() - start;
      }),
    );
  }

  /** The program's own peak in MiB. What `wait` reports would count its children, so this watches Linux's /proc. */
  async peakMemory(command: readonly string[], stdin?: Blob): Promise<number> {
    const child = Bun.spawn([...command], { ...this.#options, stdin, stdout: "ignore" });
    let peak = Number.NaN;
    while (child.exitCode === null && child.signalCode === null) {
      peak = highWaterMark(child.pid) ?? peak;
      await Bun.sleep(1);
    }
    if (child.exitCode !== 0) throw new Error(`${command.join(" ")} failed`);
    return peak;
  }

  dropCaches(): void {
    rmSync(join(this.git("rev-parse", "--absolute-git-dir"), "ultragit"), { recursive: true, force: true });
  }

  get #options(): { cwd: string; env: Record<string, string | undefined> } {
    return { cwd: this.dir, env: { ...process.env, ...IDENTITY } };
  }
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? Number.NaN) + (sorted[sorted.length >> 1] ?? Number.NaN)) / 2;
}

function highWaterMark(pid: number): number | undefined {
  try {
    const kibibytes = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    return kibibytes === undefined ? undefined : Number(kibibytes) / 1024;
  } catch {
    return undefined;
  }
}
