import { basename } from "node:path";
import { memoize } from "../../support/lazy.ts";
import type { Manual } from "../man/manual.ts";
import type { Page } from "../man/page.ts";
import { fromSubcommand, type Invocation } from "./wrappers.ts";

interface Flags {
  /** Every flag that the page mentions anywhere. A false alarm costs more trust than a lenient check. */
  readonly known: ReadonlySet<string>;
  readonly valued: ReadonlySet<string>;
  /** Those whose value may be left out, and so must be attached. */
  readonly optionallyValued: ReadonlySet<string>;
}

/** Where a dash begins a mode or a signal, which no page lists in full. */
const DASHED_VALUES = new Map([
  ["chmod", /^-[rwxXst]+(,.*)?$/],
  ...["kill", "pkill", "killall"].map((name) => [name, /^-[A-Z][A-Z\d]+$/] as const),
]);

/** Their pages leave most flags to those of other tools. */
const BORROWS_FROM = new Map<string, readonly string[]>([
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
  const page = manual.pageOf(tool);
  if (!page) return [];

  const subpage = `${tool}-${subcommand}`;
  // `ssh-add` is no subcommand of `ssh`: the synopsis of one has a space.
  if (manual.pageOf(subpage)?.synopsis.match(RegExp(`\\b${RegExp.escape(tool)}\\s`))) {
    return [
      ...lacking(tool, own, [tool], manual),
      ...lacking(
        subpage,
        rest,
        [subpage, ...(BORROWS_FROM.get(subpage) ?? []), ...(tool === "git" ? [] : [tool])],
        manual,
      ),
    ];
  }
  const args = RUNS_OTHERS.test(page.synopsis) && tool !== "find" ? own : invocation.args;
  return lacking(tool, args, [tool, ...(BORROWS_FROM.get(tool) ?? [])], manual);
}

function lacking(tool: string, args: readonly string[], pages: readonly string[], manual: Manual): string[] {
  const all = pages.flatMap((name) => manual.pageOf(name) ?? []).map(flagsOf);
  const merged = (kind: keyof Flags): Set<string> => new Set(all.flatMap((flags) => [...flags[kind]]));
  const flags = { known: merged("known"), valued: merged("valued"), optionallyValued: merged("optionallyValued") };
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
  const hasWords = [...valued].some((flag) => /^-[a-z]{3}/.test(flag));
  for (const [index, letter] of [...arg.slice(1)].entries()) {
    const flag = `-${letter}`;
    if (!/[a-zA-Z]/.test(letter)) break;
    if (!known.has(flag)) return { unknown: hasWords ? name : flag };
    if (valued.has(flag)) return { takesNext: index === arg.length - 2 };
    if (optionallyValued.has(flag)) break;
  }
  return {};
}

const flagsOf = memoize(({ synopsis, passages }: Page): Flags => {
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
});

export function flagsIn(text: string): string[] {
  return (text.match(FLAG) ?? []).map((flag) => flag.replace("[no-]", "").replace(/[.-]+$/, ""));
}
