import * as v from "valibot";
import { readHead } from "../../git/repository.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { choice } from "../parameters.ts";
import { buildIndexes, DEFAULT_INDEXES, INDEX_NAMES, IndexStatusSchema, indexesView } from "./indexes.ts";
import { parseFiles } from "./parse-files.ts";

export const command = defineCommand({
  summary: "Build indexes now, so that no query has to",
  details:
    "Every index is derived data: a query builds or updates the one that it needs, except history, which only speeds up following code back. With no name it also writes git's commit-graph, which speeds up history and blame, and caches the units and comments of each file.",
  examples: [
    ["index build", "Index this repository's notes, code and history"],
    ["index build deps", "Only the index of notes by file"],
  ],
  parameters: {
    name: { ...choice(INDEX_NAMES, `Which one (default: ${DEFAULT_INDEXES.join(", ")})`), position: "one" },
  },
  output: v.object({ indexes: v.array(IndexStatusSchema) }),
  async run({ name }, context) {
    if (!name) await Promise.all([writeCommitGraph(context), findLinkComments(context), parseFiles(context)]);
    const indexes = await buildIndexes(name ? [name] : DEFAULT_INDEXES, context);
    if (!name) await refreshFileTimes(context);
    return { indexes };
  },
  view: indexesView,
});

/** Its changed-path filters make log and blame of one file several times faster. A shallow clone gets none. */
async function writeCommitGraph({ workspace, report }: Context): Promise<void> {
  using _progress = report.progress("Writing git's commit-graph");
  const args = ["commit-graph", "write", "--reachable", "--changed-paths", "--no-progress"];
  if ((await (await workspace()).repo.git.attempt(args)).status !== 0)
    report.advise("git could not write its commit-graph");
}

/** Queries and agents' hooks then search only the files that have changed. */
async function findLinkComments(context: Context): Promise<void> {
  const workspace = await context.workspace();
  const head = await readHead(workspace.repo);
  if (head) await (await import("../../comments/screen.ts")).scanLinks(workspace, head);
}

/**
 * Git reads a file to see if it changed for as long as the file is no older than git's index, as most are in a new clone.
 * This ends that as `git status` would, which no query does. It stages nothing, and a failure only costs time.
 */
async function refreshFileTimes(context: Context): Promise<void> {
  const { repo } = await context.workspace();
  if (repo.root !== undefined)
    await repo.git.attempt(["update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh"]);
}
