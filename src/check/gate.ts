import type { Commit } from "../git/commits.ts";
import { defaultRemote } from "../notes/remotes.ts";
import type { NoteSource } from "../notes/source/index.ts";
import { unaskedRemote } from "../notes/sync/unfetched.ts";
import { NOTES_REF, NoteTree } from "../notes/tree.ts";
import { didYouMean } from "../support/closest.ts";
import { failure, inputError } from "../support/errors.ts";
import { inBatches } from "../support/streams.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { GATES, type Gate } from "./rules/finding.ts";

export const ACK_TRAILER = "Ultragit-Ack";

const COMMITS_AT_ONCE = 500;

export function parseGates(given: readonly string[]): Gate[] {
  const names = given.flatMap((group) => group.split(",")).map((name) => name.trim());
  const unknown = names.find((name) => !GATES.some((gate) => gate === name));
  if (unknown === undefined) return GATES.filter((gate) => names.includes(gate));
  const meant = didYouMean(unknown, GATES);
  const hint = meant ? `Did you mean ${meant}?` : `Choose from ${GATES.join(", ")}.`;
  throw inputError("usage", `--fail-on does not know "${unknown}"`, hint);
}

/** On any line, since a squash strings messages together. Ids may be followed by a reason. */
export function acknowledgedIn(commits: readonly Commit[]): string[] {
  const trailer = new RegExp(`^[ \\t]*${ACK_TRAILER}:((?:[ \\t,]*[0-9a-f]{6,}\\b)+)`, "gim");
  const values = commits.flatMap(({ body }) => [...body.matchAll(trailer)].map(([, ids = ""]) => ids));
  return values.flatMap((ids) => ids.toLowerCase().match(/\w+/g) ?? []);
}

/**
 * A gate on notes must not pass merely because they, or their commits, were not fetched. Trailers come with every
 * clone, so they can fail a gate, but do not show that the remote has no notes.
 */
export async function requireNotes(workspace: Workspace, notes: NoteSource, isFailing: boolean): Promise<void> {
  const mayBeUnfetched = notes.version === undefined && unaskedRemote(workspace) !== undefined;
  if ((await notes.isEmpty()) || (mayBeUnfetched && !isFailing)) {
    const remote = defaultRemote(workspace.config)?.name ?? "origin";
    throw failure(
      "no_notes",
      `this clone has no ${NOTES_REF}, so dependents and constraints cannot be checked`,
      `Run \`git fetch ${remote} ${NOTES_REF}:${NOTES_REF}\`, or \`ultragit sync --fetch-only\`. If the project has no notes yet, use --fail-on callers.`,
    );
  }
  if (workspace.repo.shallow && !isFailing) await requireAnnotatedCommits(workspace);
}

async function requireAnnotatedCommits({ repo }: Workspace): Promise<void> {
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
