import { basename } from "node:path";
import type { Manual } from "../man/manual.ts";
import type { Page } from "../man/page.ts";
import type { Paragraph } from "../man/roff.ts";
import { fromSubcommand, type Invocation } from "./wrappers.ts";

interface Flags {
  /** Every flag that the page mentions anywhere. This is lenient, to avoid false warnings. */
  readonly known: ReadonlySet<string>;
  readonly valued: ReadonlySet<string>;
  /** Flags whose value is optional, and so must be attached. */
  readonly optionallyValued: ReadonlySet<string>;
}

/** Modes and signals that start with a dash, which no page lists in full. */
const DASHED_VALUES = new Map([
  ["chmod", /^-[rwxXst]+(,.*)?$/],
  ...["kill", "pkill", "killall"].map((name) => [name, /^-[A-Z][A-Z\d]+$/] as const),
]);

/** Tools whose flags are mostly on another tool's page. */
const EXTRA_PAGES = new Map<string, readonly string[]>([
  ...["zgrep", "bzgrep", "xzgrep", "zstdgrep"].map((name) => [name, ["grep"]] as const),
  ...["show", "diff", "stash", "reflog", "shortlog", "blame", "whatchanged"].map(
    (name) => [`git-${name}`, ["git-log"]] as const,
  ),
]);

/** A synopsis that ends in another program's arguments. */
const RUNS_OTHERS = /\b(sub)?command\b|\bscript\b|\bprogram(file)?\]|\bargs\b|\barguments?\b/i;
const FLAG = /(?<![\w-])--?(?:\[no-\])?[\w?@#%][\w.-]*/g;

/** One flag of a command line, as this machine's manual knows it. */
export interface FlagUse {
  /** The name of the page, such as `git-log`. */
  readonly tool: string;
  readonly flag: string;
  readonly known: boolean;
  /** Missing for a flag that the page only mentions. */
  readonly option: Paragraph | undefined;
}

/** `git-add` for `git add`, and otherwise the program's own name. */
export function findPageName(invocation: Invocation, manual: Manual): string {
  const tool = basename(invocation.program);
  const subpage = `${tool}-${fromSubcommand(invocation)[0] ?? ""}`;
  // A subcommand's synopsis has a space, as in `git add`, unlike `ssh-add`.
  return manual.findPage(subpage)?.synopsis.match(RegExp(`\\b${RegExp.escape(tool)}\\s`)) ? subpage : tool;
}

/** Empty for a tool with no page, which cannot be checked. */
export function readFlags(invocation: Invocation, manual: Manual): FlagUse[] {
  const tool = basename(invocation.program);
  const [, ...rest] = fromSubcommand(invocation);
  const own = invocation.args.slice(0, invocation.args.length - fromSubcommand(invocation).length);
  const page = manual.findPage(tool);
  if (!page) return [];

  const subpage = findPageName(invocation, manual);
  if (subpage !== tool) {
    const pages = [subpage, ...(EXTRA_PAGES.get(subpage) ?? []), ...(tool === "git" ? [] : [tool])];
    return [...lookUpFlags(tool, own, [tool], manual), ...lookUpFlags(subpage, rest, pages, manual)];
  }
  const args = RUNS_OTHERS.test(page.synopsis) && tool !== "find" ? own : invocation.args;
  return lookUpFlags(tool, args, [tool, ...(EXTRA_PAGES.get(tool) ?? [])], manual);
}

function lookUpFlags(tool: string, args: readonly string[], names: readonly string[], manual: Manual): FlagUse[] {
  const pages = names.flatMap((name) => manual.findPage(name) ?? []);
  const flags = collectFlags(pages);
  // A page with no flags at all is a stub that points elsewhere.
  if (flags.known.size === 0) return [];
  const options = pages.flatMap(({ passages }) => passages).filter(({ tag, text }) => tag.startsWith("-") && text);
  const uses: FlagUse[] = [];
  for (let index = 0; index < args.length && args[index] !== "--"; index++) {
    const arg = args[index] ?? "";
    if (!/^--?[\w@%]/.test(arg) || /^--(help|version)$/.test(arg) || DASHED_VALUES.get(tool)?.test(arg)) continue;
    const { known, unknown, takesNext } = splitArgument(arg, flags);
    for (const flag of known) {
      uses.push({ tool, flag, known: true, option: options.find(({ tag }) => flagsIn(tag).includes(flag)) });
    }
    if (unknown) uses.push({ tool, flag: unknown, known: false, option: undefined });
    if (takesNext) index++;
  }
  return uses;
}

/** The flags in one argument, such as `-la`, up to the first that is unknown or takes a value. */
function splitArgument(arg: string, flags: Flags): { known: string[]; unknown?: string; takesNext?: boolean } {
  const { known, valued, optionallyValued } = flags;
  const [name = ""] = arg.split("=");
  if (known.has(name)) return { known: [name], takesNext: name === arg && valued.has(name) };
  if (arg.startsWith("--")) {
    const isNegation = name.startsWith("--no-") && known.has(`--${name.slice(5)}`);
    return isNegation ? { known: [name] } : { known: [], unknown: name };
  }
  // A family of flags, such as find's -newerXY.
  const family = [...known].find(
    (flag) => /^-[a-z]{3,}[A-Z]+$/.test(flag) && arg.startsWith(flag.replace(/[A-Z]+$/, "")),
  );
  if (family) return { known: [family] };
  const hasWordFlags = [...valued].some((flag) => /^-[a-z]{3}/.test(flag));
  const found: string[] = [];
  for (const [index, letter] of [...arg.slice(1)].entries()) {
    const flag = `-${letter}`;
    if (!/[a-zA-Z@%]/.test(letter)) break;
    if (!known.has(flag)) return hasWordFlags ? { known: [], unknown: name } : { known: found, unknown: flag };
    found.push(flag);
    if (valued.has(flag)) return { known: found, takesNext: index === arg.length - 2 };
    if (optionallyValued.has(flag)) break;
  }
  return { known: found };
}

function collectFlags(pages: readonly Page[]): Flags {
  const synopsis = pages.map((page) => page.synopsis).join("\n");
  const passages = pages.flatMap((page) => page.passages);
  const text = [synopsis, ...passages.flatMap(({ tag, text }) => [tag, text])].join("\n");
  const known = new Set(flagsIn(text));
  for (const [, letters = ""] of synopsis.matchAll(/\[ ?-([a-zA-Z\d@%]+)[^\s\]]* ?\]/g)) {
    for (const letter of letters) known.add(`-${letter}`);
  }
  const valued = new Set<string>();
  const optionallyValued = new Set<string>();
  for (const { tag } of passages.filter((passage) => passage.tag.startsWith("-"))) {
    // In `-n, --lines=NUM` the value is shown once, for both.
    const value = tag.replace(FLAG, "").replace(/[\s,|]|\bor\b/g, "");
    if (value) for (const flag of flagsIn(tag)) (/^\[.*\]$/.test(value) ? optionallyValued : valued).add(flag);
    // In `-Olevel` it is attached.
    if (/^-[A-Z][a-z]{3,}$/.test(tag)) for (const set of [known, optionallyValued]) set.add(tag.slice(0, 2));
  }
  return { known, valued, optionallyValued };
}

export function flagsIn(text: string): string[] {
  return (text.match(FLAG) ?? []).map((flag) => flag.replace("[no-]", "").replace(/[.-]+$/, ""));
}
