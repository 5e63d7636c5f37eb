/**
 * Prints a random sample of the comments that `why`, `read` and `deps` show as a constraint or link, for labelling.
 *
 *   bun scripts/benchmarks/comments.ts [--links] SEED COUNT REPOSITORY...
 *
 * Each repository gives an equal share. Its source files are asked about in a seeded order, and each gives at most two.
 * Links are rare, so `--links` samples them alone.
 */

import { parseArgs } from "node:util";
import { openContext } from "../../src/commands/context.ts";
import { openFiles } from "../../src/comments/files.ts";
import { openComments } from "../../src/comments/index.ts";
import { languageOf } from "../../src/languages/index.ts";
import { wholeFile } from "../../src/source/scope.ts";
import { loadSourceFile } from "../../src/source/source-file.ts";
import { Warnings } from "../../src/support/reporter.ts";
import { openSnapshot } from "../../src/workspace/snapshot.ts";

/** A file with none of these words has few such comments, and skipping it saves most of the time. */
const WORDS =
  "must|never|do not|don't|should|needs? to|ha(s|ve) to|sync|cop(y|ied)|update|important|warning|safe|order|caller";
const PER_FILE = 2;

const { values, positionals } = parseArgs({ options: { links: { type: "boolean" } }, allowPositionals: true });
const [seed, count, ...repositories] = positionals;
if (repositories.length === 0) throw new Error("usage: comments.ts [--links] SEED COUNT REPOSITORY...");

function shuffle<T>(items: readonly T[]): T[] {
  const keyOf = (item: T): number => Bun.hash.xxHash32(JSON.stringify(item), Number(seed));
  return items.toSorted((a, b) => keyOf(a) - keyOf(b));
}

const seen = new Set<string>();
for (const [index, cwd] of repositories.entries()) {
  const goal = Math.round((Number(count) * (index + 1)) / repositories.length);
  using context = openContext({
    cwd,
    env: process.env,
    report: new Warnings(),
    format: "json",
    interactive: false,
    now: () => new Date(),
    stdin: () => Bun.stdin.stream(),
  });
  const workspace = await context.workspace();
  const snapshot = await openSnapshot(workspace.repo);
  const comments = openComments(workspace, snapshot);
  const paths = values.links
    ? [...(await openFiles(workspace, snapshot).linkCandidates()).keys()]
    : await workspace.repo.git.list(["grep", "-lziE", `(//|#|\\*) .*(${WORDS})`], "\0");
  for (const path of shuffle(paths.filter((each) => languageOf(each)))) {
    if (seen.size >= goal) break;
    const source = await loadSourceFile(workspace, snapshot, path);
    const found = source ? await comments.commentsOn(wholeFile(source)) : [];
    const unseen = found.filter(({ text, kind }) => !seen.has(text) && (kind === "link" || !values.links));
    for (const { file, line, kind, text, target } of shuffle(unseen).slice(0, Math.min(PER_FILE, goal - seen.size))) {
      seen.add(text);
      console.log([kind, `${file}:${line}`, target ? `${target.file} ${target.anchor}` : "", text].join("\t"));
    }
  }
}
