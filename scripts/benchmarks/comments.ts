/**
 * Prints a random sample of the comments that `deps` and `read` show as a constraint or link, for labelling.
 *
 *   bun scripts/benchmarks/comments.ts ULTRAGIT SEED COUNT REPOSITORY...
 *
 * Each repository gives an equal share. Its source files are asked about in a seeded order, and each gives at most two.
 */

import { languageOf } from "../../src/languages/index.ts";

interface Quoted {
  readonly file: string;
  readonly line: number;
  readonly kind: string;
  readonly text: string;
  readonly target?: { readonly file: string; readonly anchor: string };
}

/** A file with none of these words has few such comments, and skipping it saves most of the time. */
const WORDS =
  "must|never|do not|don't|should|needs? to|ha(s|ve) to|sync|cop(y|ied)|update|important|warning|safe|order|caller";
const PER_FILE = 2;

const [binary, seed, count, ...repositories] = Bun.argv.slice(2);
if (!binary || repositories.length === 0) throw new Error("usage: comments.ts ULTRAGIT SEED COUNT REPOSITORY...");

function shuffle<T>(items: readonly T[]): T[] {
  const keyOf = (item: T): number => Bun.hash.xxHash32(JSON.stringify(item), Number(seed));
  return items.toSorted((a, b) => keyOf(a) - keyOf(b));
}

function run(cwd: string, ...command: string[]): string {
  const { stdout, stderr, success } = Bun.spawnSync(command, { cwd });
  if (!success) throw new Error(`${command.join(" ")}: ${stderr}`);
  return stdout.toString();
}

const seen = new Set<string>();
for (const [index, repository] of repositories.entries()) {
  const goal = Math.round((Number(count) * (index + 1)) / repositories.length);
  const paths = run(repository, "git", "grep", "-lziE", `(//|#|\\*) .*(${WORDS})`).split("\0");
  for (const path of shuffle(paths.filter((each) => languageOf(each)))) {
    if (seen.size >= goal) break;
    const answer: { comments: Quoted[]; links: Quoted[] } = JSON.parse(
      run(repository, binary, "deps", "--no-callers", "--format", "json", "--", path),
    );
    const shown = [...answer.comments, ...answer.links].filter(
      ({ kind, text }) => kind !== "reason" && !seen.has(text),
    );
    for (const { file, line, kind, text, target } of shuffle(shown).slice(0, Math.min(PER_FILE, goal - seen.size))) {
      seen.add(text);
      console.log([kind, `${file}:${line}`, target ? `${target.file} ${target.anchor}` : "", text].join("\t"));
    }
  }
}
