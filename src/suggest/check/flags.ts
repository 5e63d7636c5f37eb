import { basename } from "node:path";
import type { Manual } from "../man/manual.ts";
import type { Page } from "../man/page.ts";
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
const FLAG = /(?<![\w-])--?(?:\[no-\])?[\w?@#][\w.-]*/g;

/** One warning for each flag that the tool's man page lacks. A tool with no page cannot be checked. */
export function flagWarnings(invocation: Invocation, manual: Manual): string[] {
  const tool = basename(invocation.program);
  const [subcommand = "", ...rest] = fromSubcommand(invocation);
  const own = invocation.args.slice(0, invocation.args.length - fromSubcommand(invocation).length);
  const page = manual.findPage(tool);
  if (!page) return [];

  const subpage = `${tool}-${subcommand}`;
  // A subcommand's synopsis has a space, as in `git add`, unlike `ssh-add`.
  if (manual.findPage(subpage)?.synopsis.match(RegExp(`\\b${RegExp.escape(tool)}\\s`))) {
    const pages = [subpage, ...(EXTRA_PAGES.get(subpage) ?? []), ...(tool === "git" ? [] : [tool])];
    return [...checkFlags(tool, own, [tool], manual), ...checkFlags(subpage, rest, pages, manual)];
  }
  const args = RUNS_OTHERS.test(page.synopsis) && tool !== "find" ? own : invocation.args;
  return checkFlags(tool, args, [tool, ...(EXTRA_PAGES.get(tool) ?? [])], manual);
}

function checkFlags(tool: string, args: readonly string[], pages: readonly string[], manual: Manual): string[] {
  const flags = collectFlags(pages.flatMap((name) => manual.findPage(name) ?? []));
  // A page with no flags at all is a stub that points elsewhere.
  if (flags.known.size === 0) return [];
  const warnings: string[] = [];
  for (let index = 0; index < args.length && args[index] !== "--"; index++) {
    const arg = args[index] ?? "";
    if (!/^--?[a-zA-Z]/.test(arg) || /^--(help|version)$/.test(arg) || DASHED_VALUES.get(tool)?.test(arg)) continue;
    const { unknown, takesNext } = readFlag(arg, flags);
    if (unknown) warnings.push(`${unknown} is not in this machine's man page for ${tool}`);
    if (takesNext) index++;
  }
  return warnings;
}

function readFlag(arg: string, { known, valued, optionallyValued }: Flags): { unknown?: string; takesNext?: boolean } {
  const [name = ""] = arg.split("=");
  if (known.has(name)) return { takesNext: name === arg && valued.has(name) };
  if (arg.startsWith("--")) {
    const opposite = name.startsWith("--no-") ? `--${name.slice(5)}` : undefined;
    return opposite && known.has(opposite) ? {} : { unknown: name };
  }
  // A family of flags, such as find's -newerXY.
  if ([...known].some((flag) => /^-[a-z]{3,}[A-Z]+$/.test(flag) && arg.startsWith(flag.replace(/[A-Z]+$/, ""))))
    return {};
  const hasWordFlags = [...valued].some((flag) => /^-[a-z]{3}/.test(flag));
  for (const [index, letter] of [...arg.slice(1)].entries()) {
    const flag = `-${letter}`;
    if (!/[a-zA-Z]/.test(letter)) break;
    if (!known.has(flag)) return { unknown: hasWordFlags ? name : flag };
    if (valued.has(flag)) return { takesNext: index === arg.length - 2 };
    if (optionallyValued.has(flag)) break;
  }
  return {};
}

function collectFlags(pages: readonly Page[]): Flags {
  const synopsis = pages.map((page) => page.synopsis).join("\n");
  const passages = pages.flatMap((page) => page.passages);
  const text = [synopsis, ...passages.flatMap(({ tag, text }) => [tag, text])].join("\n");
  const known = new Set(flagsIn(text));
  for (const [, letters = ""] of synopsis.matchAll(/\[ ?-([a-zA-Z\d]+)[^\s\]]* ?\]/g)) {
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
