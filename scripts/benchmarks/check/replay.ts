/**
 * Runs `check` on each of a repository's last commits, and compares its units with those in which git's own diff has
 * changed lines. Usage: bun scripts/benchmarks/check/replay.ts REPOSITORY [COMMITS]
 */
import type { CheckResult } from "../../../src/commands/check/result.ts";
import { languageOf } from "../../../src/languages/index.ts";
import { unitAtLine } from "../../../src/syntax/anchors.ts";
import { parseOutline } from "../../../src/syntax/outline.ts";
import { median, ULTRAGIT } from "../scale/runner.ts";
import { print, scratchClone } from "./support.ts";

const SAMPLE = 20;
/** Found in the text alone, so that the baseline does not rest on the fingerprints that `check` uses. */
const COMMENTS = { python: /^[ \t]*r?"""[\s\S]*?"""|(^|\s)#.*/gm, other: /(^|\s)(\/\*[\s\S]*?\*\/|\/\/.*)/gm };

const [source = ".", count = "200"] = process.argv.slice(2);
using repo = scratchClone(source);

const commits = repo.git("rev-list", "--reverse", "--topo-order", `--max-count=${count}`, "HEAD").split("\n");
const times: number[] = [];
const findings: string[] = [];
const compared: { commit: string; units: number; differences: string[] }[] = [];
for (const commit of commits) {
  repo.git("checkout", "--quiet", commit);
  const start = performance.now();
  const { exitCode, stdout, stderr } = Bun.spawnSync([ULTRAGIT, "check", "HEAD^!"], { cwd: repo.dir });
  if (exitCode !== 0) {
    console.log(`${commit} failed: ${stderr}`);
    continue;
  }
  times.push(performance.now() - start);
  const result: CheckResult = JSON.parse(stdout.toString());
  findings.push(...new Set(result.findings.map(({ kind }) => kind)));
  const comparison = compare(result, await unitsWithChangedLines());
  if (comparison.units > 0) compared.push({ commit, ...comparison });
}

// Spread evenly over the commits in which either side sees a changed unit.
const sample = new Set(Array.from({ length: SAMPLE }, (_, n) => compared[Math.floor((n * compared.length) / SAMPLE)]));
for (const each of compared.filter(({ differences }) => differences.length > 0)) {
  console.log(`${each.commit.slice(0, 8)}${sample.has(each) ? " (in the sample)" : ""}`);
  for (const difference of each.differences) console.log(`  ${difference}`);
}
const agreeing = (some: Iterable<(typeof compared)[number] | undefined>): string =>
  `${[...some].filter((each) => each?.differences.length === 0).length} of ${[...some].length}`;
const sum = (of: (each: (typeof compared)[number]) => number): number => compared.reduce((n, each) => n + of(each), 0);
print("commits on which check ran", `${times.length} of ${commits.length}`, "all");
print("sampled commits whose units agree with git diff", agreeing(sample), "all");
print("the same, of all that change a unit", agreeing(compared), "");
print("units that differ", `${sum((each) => each.differences.length)} of ${sum((each) => each.units)}`, "");
for (const [kind, all] of Map.groupBy(findings, (each) => each))
  print(`commits with a finding of ${kind}`, `${all.length}`, "");
print("median time, each commit seen for the first time", `${median(times).toFixed(0)} ms`, "");

function compare({ units }: CheckResult, expected: ReadonlySet<string>): { units: number; differences: string[] } {
  const idOf = ({ file, anchor }: { file: string; anchor: string }): string =>
    `${file}::${anchor.replace(/@\d+$/, "")}`;
  const idsOf = units.map((unit) => [idOf(unit), ...(unit.previous ? [idOf(unit.previous)] : [])]);
  const extra = idsOf.filter((ids) => !ids.some((id) => expected.has(id))).map(([id]) => `only check:    ${id}`);
  const missing = [...expected.difference(new Set(idsOf.flat()))].map((id) => `only git diff: ${id}`);
  return { units: units.length + missing.length, differences: [...extra, ...missing] };
}

/** The innermost units at the changed lines of HEAD's diff, unless those lines differ only in comments and layout. */
async function unitsWithChangedLines(): Promise<Set<string>> {
  const changedCode = new Map<string, Record<string, string>>();
  const patch = repo.git("diff", "--unified=0", "--ignore-all-space", "--find-renames", "HEAD^", "HEAD");
  for (const section of patch.split(/^diff --git /m)) {
    const hunks = [...section.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)];
    const sides = [
      { revision: "HEAD^", path: /^--- a\/(.*?)\t?$/m.exec(section)?.[1], group: 1 },
      { revision: "HEAD", path: /^\+\+\+ b\/(.*?)\t?$/m.exec(section)?.[1], group: 3 },
    ];
    for (const { revision, path, group } of sides) {
      const language = path && languageOf(path);
      if (!language) continue;
      const text = repo.run(["git", "show", `${revision}:${path}`]);
      const { units } = await parseOutline(language, text);
      const comments = language.id === "python" ? COMMENTS.python : COMMENTS.other;
      const lines = text.replace(comments, (comment) => comment.replace(/.+/g, "")).split("\n");
      const changed = hunks.flatMap((hunk) =>
        Array.from({ length: Number(hunk[group + 1] ?? 1) }, (_, step) => Number(hunk[group]) + step),
      );
      for (const line of changed) {
        const unit = unitAtLine(units, line);
        if (!unit) continue;
        const code = changedCode.getOrInsert(`${path}::${unit.name}`, { HEAD: "", "HEAD^": "" });
        code[revision] += (lines[line - 1] ?? "").replace(/[\s,;]/g, "").replaceAll("'", '"');
      }
    }
  }
  return new Set([...changedCode].flatMap(([id, code]) => (code.HEAD === code["HEAD^"] ? [] : id)));
}
