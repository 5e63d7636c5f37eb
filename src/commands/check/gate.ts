import type { Commit } from "../../git/commits.ts";
import { remotesOf } from "../../git/config.ts";
import { NOTES_REF, NoteTree } from "../../notes/tree.ts";
import type { Query } from "../../pipeline/query.ts";
import { unaskedRemote } from "../../pipeline/repair/advice.ts";
import { likelyMeant } from "../../support/closest.ts";
import { failure, inputError } from "../../support/errors.ts";
import { inBatches } from "../../support/streams.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { GATES, type Gate } from "./result.ts";

export const ACK_TRAILER = "Ultragit-Ack";

const COMMITS_AT_ONCE = 500;

export function parseGates(given: readonly string[]): Gate[] {
  const names = given.flatMap((group) => group.split(",")).map((name) => name.trim());
  const unknown = names.find((name) => !GATES.some((gate) => gate === name));
  if (unknown === undefined) return GATES.filter((gate) => names.includes(gate));
  const meant = likelyMeant(unknown, GATES);
  const hint = meant ? `Did you mean ${meant}?` : `Choose from ${GATES.join(", ")}.`;
  throw inputError("usage", `--fail-on does not know "${unknown}"`, hint);
}

/** On any line, since a squash strings messages together. Ids may be followed by a reason. */
export function acknowledgedIn(commits: readonly Commit[]): string[] {
  const trailer = new RegExp(`^[ \\t]*${ACK_TRAILER}:((?:[ \\t,]*[0-9a-f]{6,}\\b)+)`, "gim");
  const values = commits.flatMap(({ body }) => [...body.matchAll(trailer)].map(([, ids = ""]) => ids));
  return values.flatMap((ids) => ids.toLowerCase().match(/\w+/g) ?? []);
}

/** A gate on notes must not pass merely because they were not fetched. */
export async function requireNotes({ workspace, notebook }: Query): Promise<void> {
  // Trailers come with every clone, and so do not show that the notes did.
  if (notebook.version || !(notebook.isEmpty || unaskedRemote(workspace))) return;
  const remote = [...remotesOf(workspace.config).keys()].sort(
    (a, b) => Number(b === "origin") - Number(a === "origin"),
  )[0];
  const hint = `Fetch them with \`git fetch ${remote ?? "origin"} ${NOTES_REF}:${NOTES_REF}\`. If the project has none yet, use --fail-on callers.`;
  throw failure("no_notes", "this clone has no notes, so dependents and constraints cannot be checked", hint);
}

/** Nor because the commits that carry them were not. */
export async function requireAnnotatedCommits({ repo }: Workspace): Promise<void> {
  if (!repo.shallow) return;
  for await (const entries of inBatches((await NoteTree.open(repo)).entries(), COMMITS_AT_ONCE)) {
    const found = await Promise.all(entries.map(({ commit }) => repo.objects.idOf(commit)));
    if (!found.includes(undefined)) continue;
    throw failure(
      "shallow_clone",
      "this clone is shallow and lacks commits that have notes, so dependents and constraints cannot be checked",
      "Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`.",
    );
  }
}
