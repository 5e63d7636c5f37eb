import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as v from "valibot";
import { unique, uniqueBy } from "../../support/collections.ts";
import type { Environment } from "../../support/environment.ts";
import type { Proposal } from "../answer.ts";
import type { Manual } from "../man/manual.ts";
import { flagWarnings } from "./flags.ts";
import { assessRisk, isRiskier, RISK_LEVELS } from "./risk.ts";
import { readScript } from "./script.ts";
import { fromSubcommand, type Invocation } from "./wrappers.ts";

export const SuggestionSchema = v.object({
  command: v.string(),
  title: v.string(),
  explanation: v.string(),
  risk_level: v.picklist(RISK_LEVELS),
  risk_reason: v.nullable(v.string()),
  warnings: v.array(v.string()),
});

export type Suggestion = v.InferOutput<typeof SuggestionSchema>;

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

/** Checks the proposals against this machine. Those with warnings come last. */
export async function review(proposals: readonly Proposal[], machine: Machine): Promise<Suggestion[]> {
  const distinct = uniqueBy(proposals, ({ command }) => command);
  const suggestions = await Promise.all(distinct.map((proposal) => check(proposal, machine)));
  return suggestions.sort((a, b) => Math.sign(a.warnings.length) - Math.sign(b.warnings.length));
}

async function check(proposal: Proposal, machine: Machine): Promise<Suggestion> {
  const script = await readScript(proposal.command);
  const local = script.invocations.filter(({ program, remote }) => !remote && !script.functions.has(program));
  const warnings = unique(local.flatMap((invocation) => checkInvocation(invocation, machine)));
  if (!script.wellFormed) warnings.unshift("this is not valid shell syntax");
  const risk = assessRisk(script);
  const rule = risk && !isRiskier(proposal.risk_level, risk.level) ? risk : undefined;
  return { ...proposal, risk_level: rule?.level ?? proposal.risk_level, risk_reason: rule?.reason ?? null, warnings };
}

function checkInvocation(invocation: Invocation, { manual, env, cwd }: Machine): string[] {
  const { program } = invocation;
  if (BUILTINS.has(program) || /[$`~]|\{\}/.test(program)) return [];
  if (program.includes("/")) return existsSync(resolve(cwd, program)) ? [] : [`${program} does not exist`];
  const isInstalled = (name: string): boolean => Bun.which(name, { PATH: env.PATH ?? "" }) !== null;
  if (!isInstalled(program)) return [`${program} is not installed, or not on PATH`];
  // Only git is known to have a page for every subcommand, where its pages are installed at all.
  const [subcommand] = program === "git" && manual.findPage("git-log") ? fromSubcommand(invocation) : [];
  if (subcommand && !manual.findPage(`git-${subcommand}`) && !isInstalled(`git-${subcommand}`)) {
    return [`git has no man page or program for ${subcommand}`];
  }
  return flagWarnings(invocation, manual);
}
