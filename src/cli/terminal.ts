import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import { escapeControls } from "../pipeline/render/escape.ts";
import type { Screen } from "../pipeline/render/pretty.ts";
import type { Environment } from "../support/environment.ts";
import { systemCodeOf } from "../support/errors.ts";
import type { Progress } from "../support/reporter.ts";

export interface Channel extends Screen {
  readonly isTerminal: boolean;
  write(text: string): void;
}

export interface Terminal {
  readonly out: Channel;
  readonly err: Channel;
  readonly interactive: boolean;
  stdin(): AsyncIterable<Uint8Array>;
  progress(label: string, total?: number): Progress;
}

/** Thrown when the reader of our output has gone, as after `| head`. */
export class ClosedPipe extends Error {}

const DEFAULT_WIDTH = 80;
const WIDEST = 100;
const QUIET_MS = 400;
const REDRAW_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

export function systemTerminal(env: Environment): Terminal {
  let progressShown = false;
  const clearProgress = (): void => {
    if (progressShown) writeAll(2, CLEAR_LINE);
    progressShown = false;
  };
  const channel = (fd: 1 | 2): Channel => {
    const isTerminal = isatty(fd);
    const columns = isTerminal ? (fd === 1 ? process.stdout : process.stderr).columns : Number(env.COLUMNS);
    return {
      isTerminal,
      width: Math.min(columns || DEFAULT_WIDTH, WIDEST),
      color: isTerminal && !env.NO_COLOR && env.TERM !== "dumb",
      write(text) {
        clearProgress();
        writeAll(fd, text);
      },
    };
  };
  const out = channel(1);
  const err = channel(2);
  const drawProgress = (text: string): void => {
    writeAll(2, CLEAR_LINE + escapeControls(text).slice(0, err.width - 1));
    progressShown = true;
  };
  return {
    out,
    err,
    interactive: out.isTerminal && isatty(0),
    stdin: () => Bun.stdin.stream(),
    progress: (label, total) =>
      err.isTerminal && env.TERM !== "dumb"
        ? showProgress(label, total, drawProgress, clearProgress)
        : { advance() {}, [Symbol.dispose]() {} },
  };
}

function showProgress(
  label: string,
  total: number | undefined,
  draw: (text: string) => void,
  clear: () => void,
): Progress {
  const start = performance.now();
  let done = 0;
  let due = start + QUIET_MS;
  const redraw = (): void => {
    const now = performance.now();
    if (now < due) return;
    due = now + REDRAW_MS;
    const amount = total === undefined ? (done > 0 ? ` ${done}` : "") : ` ${done}/${total}`;
    draw(`${label}…${amount} (${Math.round((now - start) / 1000)} s)`);
  };
  // The timer covers waiting; `advance` covers work that never yields to it.
  const timer = setInterval(redraw, REDRAW_MS).unref();
  return {
    advance(steps = 1) {
      done += steps;
      redraw();
    },
    [Symbol.dispose]() {
      clearInterval(timer);
      clear();
    },
  };
}

/** Blocks until all is written, so that nothing is lost at exit and a slow reader slows us down. */
function writeAll(fd: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(fd, bytes, written);
    } catch (error) {
      const code = systemCodeOf(error);
      if (code === "EAGAIN") Bun.sleepSync(1);
      // With nowhere to complain, the work and its exit status still stand.
      else if (fd === 2) return;
      else throw code === "EPIPE" ? new ClosedPipe() : error;
    }
  }
}
