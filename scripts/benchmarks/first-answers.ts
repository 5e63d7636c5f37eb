/**
 * Times first answers in fresh clones, with no cache and no commit-graph, each beside git's nearest command.
 * usage: bun scripts/benchmarks/first-answers.ts CLONES [--tries N] [--only WORD] [--against OTHER_ULTRAGIT]
 * CLONES is a folder with the clones `git` (git/git) and `vite` (vitejs/vite).
 */

import { join } from "node:path";
import { parseArgs } from "node:util";
import { scratchClone } from "./check/support.ts";
import { type Runner, ULTRAGIT } from "./scale/runner.ts";

type Question = readonly [ultragit: readonly string[], git: readonly string[]];

const VITE_NODE = "packages/vite/src/node";

const QUESTIONS: Record<string, (repo: Runner) => Question[]> = {
  git: (repo) => {
    const commit = repo.git("log", "-1", "--format=%h", "--no-merges", "--", "revision.c");
    return [
      [
        ["why", "xdiff-interface.h:14"],
        ["log", "-L14,14:xdiff-interface.h"],
      ],
      [
        ["read", "diff.c", "diff_setup_done"],
        ["blame", "diff.c"],
      ],
      [
        ["callers", "diff.c", "diff_setup_done"],
        ["grep", "-w", "diff_setup_done"],
      ],
      [
        ["check", `${commit}^!`],
        ["blame", "revision.c"],
      ],
      [
        ["search", "why is rename limit 1000"],
        ["log", "-i", "--grep=rename limit"],
      ],
    ];
  },
  vite: () => [
    [
      ["why", `${VITE_NODE}/utils.ts:89`],
      ["log", `-L89,89:${VITE_NODE}/utils.ts`],
    ],
    [
      ["callers", `${VITE_NODE}/utils.ts`, "injectQuery"],
      ["grep", "-w", "injectQuery"],
    ],
    [
      ["check", "67a6807673^!"],
      ["show", "67a6807673"],
    ],
    [
      ["summary", VITE_NODE],
      ["log", "--patch", "--", VITE_NODE],
    ],
  ],
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { tries: { type: "string", default: "3" }, only: { type: "string" }, against: { type: "string" } },
});
const [clones] = positionals;
if (!clones) throw new Error("usage: first-answers.ts CLONES [--tries N] [--only WORD] [--against OTHER_ULTRAGIT]");

for (const [name, listQuestions] of Object.entries(QUESTIONS)) {
  using repo = scratchClone(join(clones, name));
  const time = (command: readonly string[], tries = Number(values.tries)): number =>
    repo.time(command, tries, () => repo.dropCaches()) / 1000;
  for (const [question, git] of listQuestions(repo)) {
    if (values.only && !`${name} ${question.join(" ")}`.includes(values.only)) continue;
    const ours = time([ULTRAGIT, ...question, "--format", "pretty"]);
    const columns = [`${ours.toFixed(2)} s`, `git ${git.join(" ")}: ${time(["git", ...git]).toFixed(2)} s`];
    if (values.against && question[0] !== "why") {
      const other = time([values.against, ...question, "--format", "pretty"]);
      columns.push(`the other: ${other.toFixed(2)} s, ratio ${(ours / other).toFixed(2)}`);
    }
    console.log(`${name}: ${question.join(" ")}\n  ${columns.join("; ")}`);
  }
}
