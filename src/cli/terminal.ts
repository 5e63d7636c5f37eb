import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import { escapeControls } from "../pipeline/render/escape.ts";
import type { Screen } from "../pipeline/render/pretty.ts";
import type { Environment } from "../support/environment.ts";
import { systemCodeOf } from "../support/errors.ts";
import { NO_PROGRESS, type Progress } from "../support/reporter.ts";
import { openProgressLine } from "./progress.ts";

export interface OutputStream extends Screen {
  readonly isTerminal: boolean;
  /** Infinite where it is not known. */
  readonly height: number;
  write(text: string): void;
}

export interface Terminal {
  readonly out: OutputStream;
  readonly err: OutputStream;
  readonly interactive: boolean;
  stdin(): AsyncIterable<Uint8Array>;
  progress(label: string, total?: number): Progress;
}

/** Thrown when the reader has closed our output, as `| head` does. */
export class ClosedPipe extends Error {}

const DEFAULT_WIDTH = 80;
const MAX_WIDTH = 100;
const CLEAR_LINE = "\r\x1b[K";

export function systemTerminal(env: Environment): Terminal {
  let progressShown = false;
  const clearProgress = (): void => {
    if (progressShown) writeAll(2, CLEAR_LINE);
    progressShown = false;
  };
  const open = (fd: 1 | 2): OutputStream => {
    const isTerminal = isatty(fd);
    const { columns, rows } = isTerminal
      ? process[fd === 1 ? "stdout" : "stderr"]
      : { columns: Number(env.COLUMNS), rows: 0 };
    return {
      isTerminal,
      width: Math.min(columns || DEFAULT_WIDTH, MAX_WIDTH),
      height: rows || Number.POSITIVE_INFINITY,
      color: isTerminal && !env.NO_COLOR && env.TERM !== "dumb",
      write(text) {
        clearProgress();
        writeAll(fd, text);
      },
    };
  };
  const out = open(1);
  const err = open(2);
  const drawProgress = (text: string): void => {
    writeAll(2, CLEAR_LINE + escapeControls(text).slice(0, err.width - 1));
    progressShown = true;
  };
  return {
    out,
    err,
    interactive: out.isTerminal && isatty(0),
    stdin: () => Bun.stdin.stream(),
    progress: err.isTerminal && env.TERM !== "dumb" ? openProgressLine(drawProgress, clearProgress) : () => NO_PROGRESS,
  };
}

/** Writes synchronously, so that nothing is lost at exit and a slow reader applies backpressure. */
function writeAll(fd: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(fd, bytes, written);
    } catch (error) {
      const code = systemCodeOf(error);
      if (code === "EAGAIN") Bun.sleepSync(1);
      // A failure to write to stderr must not change the exit status.
      else if (fd === 2) return;
      else throw code === "EPIPE" ? new ClosedPipe() : error;
    }
  }
}
