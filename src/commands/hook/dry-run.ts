/** Git runs `pre-push` for a dry run too and does not say so, but its command line does. */

import { existsSync } from "node:fs";
import { readIfPresent } from "../../support/files.ts";

interface Process {
  readonly parent: number;
  readonly argv: readonly string[];
}

/** The options of `git` and of `git push` whose value may be the next argument. */
const GIT_VALUE_OPTIONS = ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"];
const PUSH_VALUE_OPTIONS = ["--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules"];

/** Whether the push that started this process is a dry run. Undefined where its command line cannot be read. */
export async function detectDryRun(): Promise<boolean | undefined> {
  const find = existsSync("/proc/self/cmdline") ? readFromProc : await listWithPs();
  const seen = new Set<number>();
  for (let id = process.ppid; !seen.has(id); ) {
    seen.add(id);
    const { parent = id, argv = [] } = find(id) ?? {};
    const verdict = isDryRunPush(argv);
    if (verdict !== undefined) return verdict;
    id = parent;
  }
  return undefined;
}

/** Undefined unless it is the command line of `git push`. Git accepts any unambiguous start of a long option. */
export function isDryRunPush([program = "", ...args]: readonly string[]): boolean | undefined {
  if (/(^|\/)git$/.test(program)) {
    while (args[0]?.startsWith("-")) args.splice(0, GIT_VALUE_OPTIONS.includes(args[0]) ? 2 : 1);
    if (args.shift() !== "push") return undefined;
  } else if (!/(^|\/)git-push$/.test(program)) return undefined;

  let isDry = false;
  for (let arg = args.shift(); arg !== undefined && arg !== "--"; arg = args.shift()) {
    const abbreviates = (option: string): boolean => arg.length > 3 && option.startsWith(arg);
    if (abbreviates("--dry-run") || /^-[^-o]*n/.test(arg)) isDry = true;
    else if (abbreviates("--no-dry-run")) isDry = false;
    if (/^-[^-o]*o$/.test(arg) || PUSH_VALUE_OPTIONS.some(abbreviates)) args.shift();
  }
  return isDry;
}

function readFromProc(id: number): Process | undefined {
  const parent = /^PPid:\s*(\d+)/m.exec(readIfPresent(`/proc/${id}/status`))?.[1];
  return parent ? { parent: Number(parent), argv: readIfPresent(`/proc/${id}/cmdline`).split("\0") } : undefined;
}

async function listWithPs(): Promise<(id: number) => Process | undefined> {
  const command = ["ps", "-A", "-ww", "-o", "pid=,ppid=,args="];
  const listing = Bun.which("ps") ? await Bun.spawn(command, { stderr: "ignore" }).stdout.text() : "";
  const rows = [...listing.matchAll(/^ *(\d+) +(\d+) +(.*)$/gm)];
  const processes = new Map(
    rows.map(([, id, parent, line = ""]) => [Number(id), { parent: Number(parent), argv: line.split(" ") }]),
  );
  return (id) => processes.get(id);
}
