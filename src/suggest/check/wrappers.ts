import { basename } from "node:path";

export interface Invocation {
  /** As written, so it may be a path. */
  readonly program: string;
  /** Excludes the arguments of a command that this one runs. */
  readonly args: readonly string[];
  /** It runs on another machine, whose tools we cannot see. */
  readonly remote: boolean;
}

/** Shell code that a program is given as an argument. */
export interface NestedCode {
  readonly code: string;
  readonly remote: boolean;
}

interface Wrapper {
  /** The flags that take the next word as their value. */
  readonly valued?: RegExp;
  /** The number of operands before the command. */
  readonly operands?: number;
  /** It joins the remaining words and hands them to a shell. */
  readonly joins?: boolean;
}

/** Programs whose last arguments are another command. */
const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    sudo: { valued: /^-\w*[CDgpRrtTUu]$|^--(user|group|chdir|prompt)$/ },
    doas: { valued: /^-[Cu]$/ },
    pkexec: { valued: /^--user$/ },
    env: { valued: /^-[Cu]$|^--(unset|chdir)$/ },
    xargs: { valued: /^-[0oprtx]*[adEIJLnPs]$|^--(arg-file|delimiter|max-(args|procs|chars))$/ },
    parallel: { valued: /^-[adIjnNPS]$|^--jobs$/, joins: true },
    nice: { valued: /^-n$|^--adjustment$/ },
    ionice: { valued: /^-[cnp]$/ },
    time: { valued: /^-[fo]$/ },
    timeout: { valued: /^-[ks]$|^--(signal|kill-after)$/, operands: 1 },
    stdbuf: { valued: /^-[eio]$/ },
    strace: { valued: /^-\w*[eopsu]$/ },
    flock: { valued: /^-[Ew]$/, operands: 1 },
    taskset: { operands: 1 },
    chroot: { operands: 1 },
    exec: { valued: /^-a$/ },
    nohup: {},
    setsid: {},
    command: {},
    builtin: {},
    busybox: {},
    eval: { joins: true },
    watch: { valued: /^-\w*n$|^--interval$/, joins: true },
    ssh: { valued: /^-\w*[BbcDEeFIiJLlmOopQRSWw]$/, operands: 1, joins: true },
  }),
);

export const SHELLS: ReadonlySet<string> = new Set(["sh", "bash", "zsh", "dash", "ksh", "fish"]);
const TAKES_CODE = new Set([...SHELLS, "su", "runuser", "script", "flock"]);

/** The program that these words run, and whatever that one runs in turn. */
export function* unwrap([program, ...args]: readonly string[], remote: boolean): Generator<Invocation | NestedCode> {
  if (!program) return;
  const name = basename(program);
  // `tar czf` is the old spelling of `tar -czf`.
  if (name === "tar" && /^[a-zA-Z]+$/.test(args[0] ?? "")) args[0] = `-${args[0]}`;
  const wrapper = WRAPPERS.get(name);
  const codeAt = TAKES_CODE.has(name) ? args.findIndex((arg) => /^-[a-z]*c[a-z]*$|^--command$/.test(arg)) + 1 : 0;

  if (codeAt > 0) {
    yield { program, args: args.slice(0, codeAt), remote };
    yield { code: args.slice(codeAt).find((arg) => !arg.startsWith("-")) ?? "", remote };
  } else if (name === "find" || name === "fd") {
    yield* unwrapActions(program, args, remote);
  } else if (name === "git" && args.includes("submodule") && args.includes("foreach")) {
    const start = args.findIndex((arg, index) => index > args.indexOf("foreach") && !arg.startsWith("-"));
    yield { program, args: args.slice(0, start), remote };
    yield { code: args.slice(start).join(" "), remote };
  } else if (wrapper && !(name === "command" && /^-[vV]$/.test(args[0] ?? ""))) {
    const start = startOfCommand(args, wrapper);
    yield { program, args: args.slice(0, start), remote };
    if (wrapper.joins) yield { code: args.slice(start).join(" "), remote: remote || name === "ssh" };
    else yield* unwrap(args.slice(start), remote);
  } else {
    yield { program, args, remote };
  }
}

function startOfCommand(args: readonly string[], { valued, operands = 0 }: Wrapper): number {
  let left = operands;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (valued?.test(arg)) index++;
    else if (!/^-|^\w+=/.test(arg) && left-- === 0) return index;
  }
  return args.length;
}

/** Takes each `-exec … ;` out of a search's arguments. */
function* unwrapActions(program: string, args: readonly string[], remote: boolean): Generator<Invocation | NestedCode> {
  const opens = basename(program) === "find" ? /^-(exec|ok)(dir)?$/ : /^(-[xX]|--exec(-batch)?)$/;
  const own: string[] = [];
  const actions: string[][] = [];
  let open: string[] | undefined;
  for (const arg of args) {
    if (open && (arg === ";" || (arg === "+" && open.at(-1) === "{}"))) open = undefined;
    else if (open) open.push(arg);
    else if (opens.test(arg)) {
      open = [];
      actions.push(open);
      own.push(arg, "{}");
    } else own.push(arg);
  }
  yield { program, args: own, remote };
  for (const action of actions) yield* unwrap(action, remote);
}

/** The arguments from the subcommand on: `reset --hard` of `git -C dir reset --hard`. */
export function fromSubcommand({ program, args }: Invocation): readonly string[] {
  const valued = basename(program) === "git" ? /^-[Cc]$|^--(git-dir|work-tree|namespace)$/ : undefined;
  return args.slice(startOfCommand(args, { valued }));
}
