/**
 * Runs the commands in a page of the manual. An `sh` block must succeed. A `console` block holds `$ ` commands, each
 * followed by what it prints on an 80-column terminal.
 */

export interface Shell {
  readonly cwd: string;
  readonly env: Record<string, string | undefined>;
}

export interface Replay {
  /** The page, with fresh output in its `console` blocks. */
  readonly page: string;
  /** Each `console` command, with its output in colour. */
  readonly screens: readonly { command: string; output: string }[];
}

const BLOCK = /^```(sh|console)\n(.*?)^```$/gms;
const COMMAND = /^\$ ((?:.*\\\n)*.*)$/gm;

export async function replay(page: string, shell: Shell): Promise<Replay> {
  const screens: { command: string; output: string }[] = [];
  const fresh: string[] = [];
  for (const [block, kind, body = ""] of page.matchAll(BLOCK)) {
    if (kind === "sh") {
      await runInTerminal(`set -e\n${body}`, shell);
      fresh.push(block);
      continue;
    }
    const transcripts: string[] = [];
    for (const [, command = ""] of body.matchAll(COMMAND)) {
      const output = await runInTerminal(command, shell);
      screens.push({ command, output });
      transcripts.push(`$ ${command}\n${Bun.stripANSI(output)}`);
    }
    fresh.push(`\`\`\`console\n${transcripts.join("\n")}\`\`\``);
  }
  return { page: page.replace(BLOCK, () => fresh.shift() ?? ""), screens };
}

async function runInTerminal(script: string, { cwd, env }: Shell): Promise<string> {
  const chunks: Uint8Array[] = [];
  const drained = Promise.withResolvers<void>();
  const child = Bun.spawn(["bash", "-o", "pipefail", "-c", script], {
    cwd,
    env: { ...env, TERM: "xterm", PAGER: "cat" },
    terminal: { cols: 80, rows: 24, data: (_, chunk) => void chunks.push(chunk), exit: () => drained.resolve() },
  });
  const [status] = await Promise.all([child.exited, drained.promise]);
  // Of a line that progress wrote over, only the last text stays.
  const output = Buffer.concat(chunks)
    .toString()
    .replaceAll("\r\n", "\n")
    .replace(/^[^\n]*\r.\[K/gm, "");
  if (status !== 0) throw new Error(`status ${status} from:\n${script}\n${output}`);
  return output;
}
