import { readHead } from "../../src/git/repository.ts";
import { traceUnit } from "../../src/lineage/units/trace.ts";
import { loadSourceFile } from "../../src/source/source-file.ts";
import { findUnits } from "../../src/syntax/anchors.ts";
import { commitSnapshot } from "../../src/workspace/snapshot.ts";

/** A unit's history at HEAD, one line a commit: `subject: changes (file anchor)`. */
export async function trace(repo, file, anchor) {
  using context = repo.context();
  const workspace = await context.workspace();
  const commit = (await readHead(workspace.repo)) ?? "";
  const source = await loadSourceFile(workspace, commitSnapshot(workspace.repo, commit), file);
  const [unit] = findUnits(source?.units ?? [], anchor);
  const changes = await traceUnit(workspace, { commit, file, unit });
  const subjects = new Map<string, string>(
    repo
      .git("log", "--format=%H %s")
      .split("\n")
      .map((line) => line.split(/ (.*)/)),
  );
  return {
    steps: changes.map((change) => `${subjects.get(change.commit)}: ${change.changes.join(" ")}`),
    places: changes.map((change) => `${change.file} ${change.anchor}`),
    warnings: context.report.messages,
  };
}
