import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as v from "valibot";
import { unique, uniqueBy } from "../../support/collections.ts";
import type { Environment } from "../../support/environment.ts";
import { truncate } from "../../support/words.ts";
import type { Manual } from "../man/manual.ts";
import { summarizeOption } from "../passages.ts";
import { dialectWarnings } from "./dialects.ts";
import { findPageName, readFlags } from "./flags.ts";
import { assessRisk, RISK_LEVELS } from "./risk.ts";
import { readScript } from "./script.ts";
import { fromSubcommand, type Invocation } from "./wrappers.ts";

export const SuggestionSchema = v.object({
  command: v.string(),
  title: v.string(),
  explanation: v.string(),
  flags: v.array(v.object({ flag: v.string(), text: v.string() })),
  risk_level: v.picklist(RISK_LEVELS),
  risk_reason: v.nullable(v.string()),
  warnings: v.array(v.string()),
});

export type Suggestion = v.InferOutput<typeof SuggestionSchema>;

export interface Review {
  readonly suggestion: Suggestion;
  /** The programs that it runs, named as their pages are. */
  readonly tools: readonly string[];
  /** The names of the pages whose flags the command gets wrong. */
  readonly misusedPages: readonly string[];
}

export interface Machine {
  readonly manual: Manual;
  readonly env: Environment;
  readonly cwd: string;
}

/** The shell runs these itself, so PATH and man pages do not apply. */
const BUILTINS = new Set(
  `. : [ alias bg bind break builtin caller cd command compgen complete continue declare dirs disown echo enable eval exec exit
  export false fc fg getopts hash help history jobs kill let local logout mapfile popd printf pushd pwd read readarray
  readonly return set shift shopt source suspend test time times trap true type typeset ulimit umask unalias unset wait`.split(
    /\s+/,
  ),
);

const LONGEST_TITLE = 80;
const LONGEST_FLAG_TEXT = 200;

/** Checks a command against this machine, and describes it in the words of the man pages. */
export async function review(command: string, machine: Machine): Promise<Review> {
  const { manual, cwd } = machine;
  const script = await readScript(command);
  const local = script.invocations.filter(({ program, remote }) => !remote && !script.functions.has(program));
  const checks = local.map((invocation) => checkInvocation(invocation, machine));
  const warnings = unique(checks.flatMap((check) => check.warnings));
  if (!script.wellFormed) warnings.unshift("this is not valid shell syntax");
  const risk = assessRisk(script, cwd);

  const tools = unique(local.map((invocation) => findPageName(invocation, manual)));
  const jobs = tools.map((tool) => ({ tool, job: manual.findPage(tool)?.description.replace(/\.$/, "") }));
  // sudo and the like come first in a command, but are not what it is about.
  const title = jobs.find(({ tool, job }) => job && !/^(sudo|doas|env|nohup)$/.test(tool))?.job ?? command;
  const sentences = jobs.map(
    ({ tool, job }) => `${tool}: ${job ?? (BUILTINS.has(tool) ? "built into the shell" : "no man page here")}.`,
  );
  const suggestion = {
    command,
    title: truncate(title, LONGEST_TITLE),
    explanation: sentences.join(" ") || "It runs no program.",
    flags: explainFlags(local, manual),
    risk_level: risk?.level ?? "safe",
    risk_reason: risk?.reason ?? null,
    warnings,
  };
  return { suggestion, tools, misusedPages: unique(checks.flatMap(({ misusedPage }) => misusedPage ?? [])) };
}

export function passes({ suggestion }: Review): boolean {
  return suggestion.warnings.length === 0;
}

function explainFlags(invocations: readonly Invocation[], manual: Manual): Suggestion["flags"] {
  const uses = invocations.flatMap((invocation) => readFlags(invocation, manual));
  return uniqueBy(uses, ({ tool, flag }) => `${tool} ${flag}`).flatMap(({ flag, option }) =>
    option ? { flag, text: summarizeOption(option, LONGEST_FLAG_TEXT) } : [],
  );
}

function checkInvocation(invocation: Invocation, machine: Machine): { warnings: string[]; misusedPage?: string } {
  const { program, args } = invocation;
  const { manual, cwd } = machine;
  if (BUILTINS.has(program) || /[$`~]|\{\}/.test(program)) return { warnings: [] };
  if (program.includes("/"))
    return { warnings: existsSync(resolve(cwd, program)) ? [] : [`${program} does not exist`] };
  const missing = describeMissingProgram(invocation, machine);
  if (missing) return { warnings: [missing] };

  const page = manual.findPage(program);
  const warnings = [
    ...readFlags(invocation, manual).flatMap(({ tool, flag, known }) =>
      known ? [] : `${flag} is not in this machine's man page for ${tool}`,
    ),
    ...(page ? dialectWarnings(program, args, page) : []),
  ];
  return { warnings, misusedPage: warnings.length > 0 ? findPageName(invocation, manual) : undefined };
}

function describeMissingProgram(invocation: Invocation, { manual, env }: Machine): string | undefined {
  const { program } = invocation;
  const isInstalled = (name: string): boolean => Bun.which(name, { PATH: env.PATH ?? "" }) !== null;
  if (!isInstalled(program)) return `${program} is not installed, or not on PATH`;
  // Only git is known to have a page for every subcommand, where its pages are installed at all.
  const [subcommand] = program === "git" && manual.findPage("git-log") ? fromSubcommand(invocation) : [];
  const isUnknown = subcommand && !manual.findPage(`git-${subcommand}`) && !isInstalled(`git-${subcommand}`);
  return isUnknown ? `git has no man page or program for ${subcommand}` : undefined;
}
