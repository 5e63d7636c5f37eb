import { keepPresent } from "../../git/commits.ts";
import type { Repository } from "../../git/repository.ts";
import { unique } from "../../support/collections.ts";
import type { Note, Region } from "../format.ts";

/** A note that the queried commit cannot reach, and that no rewrite has brought within its reach. */
export interface Orphan {
  readonly note: Note;
  /** Those that no reachable note has, or has replaced. */
  readonly regions: readonly Region[];
}

export async function findOrphans(
  commits: Iterable<string>,
  isReachable: (commit: string) => boolean,
  read: (commit: string) => Promise<Note | undefined>,
): Promise<Orphan[]> {
  const asked = unique(commits).filter((commit) => !isReachable(commit));
  // A note may have been copied several times over before a copy came within reach.
  const family = new Map<string, Note | undefined>();
  for (let next = asked; next.length > 0; ) {
    await Promise.all(next.map(async (commit) => family.set(commit, await read(commit))));
    const relatives = next
      .filter((commit) => !isReachable(commit))
      .flatMap((commit) => relativesOf(family.get(commit)));
    next = unique(relatives).filter((commit) => !family.has(commit));
  }
  const reachable = [...family].flatMap(([commit, note]) => (note && isReachable(commit) ? [note] : []));
  const placed = new Set(reachable.flatMap((note) => [...note.regions.map(({ id }) => id), ...(note.removed ?? [])]));
  return asked.sort().flatMap((commit) => {
    const note = family.get(commit);
    const regions = note?.regions.filter(({ id }) => !placed.has(id)) ?? [];
    const isBare = note?.regions.length === 0 && !note.carried_to;
    return note && (regions.length > 0 || isBare) ? [{ note, regions }] : [];
  });
}

/** Those of the commits that a branch or a tag still has. Their notes have lost nothing. */
export async function onSomeBranch(repo: Repository, commits: readonly string[]): Promise<Set<string>> {
  const present = await keepPresent(repo, commits);
  if (present.length === 0) return new Set();
  const args = ["rev-list", "--stdin", "--not", "--branches", "--remotes", "--tags"];
  return new Set(present).difference(new Set(await repo.git.list(args, "\n", { stdin: `${present.join("\n")}\n` })));
}

/** Whether a later copy holds all of it, and so speaks for it. */
export function isSuperseded({ note }: Orphan): boolean {
  return note.carried_to?.some(({ regions }) => !regions) ?? false;
}

function relativesOf(note: Note | undefined): string[] {
  return [...(note?.carried_to ?? []).map(({ commit }) => commit), ...(note?.provenance.derived_from ?? [])];
}
