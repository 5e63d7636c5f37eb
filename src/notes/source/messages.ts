/** What commit messages say about notes: which commits are reverted, and which have notes in their trailers. */

import { readCommits } from "../../git/commits.ts";
import { readHead } from "../../git/repository.ts";
import { findMatchingCommits } from "../../lineage/commits/ancestry.ts";
import { revertedBy } from "../../lineage/commits/reverts.ts";
import { contentId } from "../../support/json.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Catalog, catalogOf, type Mention, mentionsIn } from "../catalog.ts";
import { type MessageSearch, storedMessageSearch } from "../index-shards.ts";
import { parseTrailers, readTrailerNote, TRAILER_KEYS } from "../trailers.ts";

interface RevertsAndTrailers {
  readonly reverts: readonly { target: string; by: string }[];
  readonly withTrailers: readonly string[];
}

/** Git must unpack every commit to search the messages, so one search serves all. Fixed strings halve its cost. */
const FILTER = [
  "--fixed-strings",
  "--regexp-ignore-case",
  ...["This reverts commit", ...TRAILER_KEYS.map((key) => `${key}:`)].map((phrase) => `--grep=${phrase}`),
];

const NOTED_MESSAGES = defineFact<[commits: string], RevertsAndTrailers>("reverts and trailers");

interface TrailerNotes {
  readonly commits: ReadonlySet<string>;
  readonly catalog: Catalog;
}

const COMMITS_AT_ONCE = 4;
const TRAILER_MENTIONS = defineFact<[commits: string], Mention[]>("trailer mentions");

/** For the reverse index to keep. A search of a shallow or grafted history would be wrong once that changes. */
export async function searchMessages(workspace: Workspace): Promise<MessageSearch | undefined> {
  const tip = workspace.repo.alteredHistory ? undefined : await readHead(workspace.repo);
  return tip ? { tip, commits: await findMatchingCommits(workspace, tip, FILTER) } : undefined;
}

async function findRevertsAndTrailers(workspace: Workspace, tip: string): Promise<RevertsAndTrailers> {
  const ids = await findMatchingCommits(workspace, tip, FILTER, async () =>
    workspace.repo.alteredHistory ? undefined : storedMessageSearch(workspace.repo),
  );
  return workspace.cache.remember(NOTED_MESSAGES(contentId(ids, 16)), async () => {
    const commits = [...(await readCommits(workspace.repo, ids)).values()];
    return {
      reverts: commits.flatMap((commit) => revertedBy(commit).map((target) => ({ target, by: commit.id }))),
      withTrailers: commits.filter(({ body }) => parseTrailers(body).length > 0).map(({ id }) => id),
    };
  });
}

/** Tells whether a commit is reverted at `tip`. Reverting the revert restores it. */
export async function revertsAt(workspace: Workspace, tip: string): Promise<(commit: string) => boolean> {
  const claims = (await findRevertsAndTrailers(workspace, tip)).reverts;
  const byPrefix = Map.groupBy(claims, ({ target }) => target.slice(0, 7));
  const isReverted = (commit: string): boolean =>
    (byPrefix.get(commit.slice(0, 7)) ?? []).some(
      ({ target, by }) => commit.startsWith(target) && by !== commit && !isReverted(by),
    );
  return isReverted;
}

/** Undefined if there are none. A warm call reads two cache entries. */
export async function trailerNotesAt(workspace: Workspace, tip: string): Promise<TrailerNotes | undefined> {
  const commits = (await findRevertsAndTrailers(workspace, tip)).withTrailers;
  if (commits.length === 0) return undefined;
  const mentions = await workspace.cache.remember(TRAILER_MENTIONS(contentId(commits, 16)), async () => {
    const each = mapConcurrently(commits, COMMITS_AT_ONCE, async (commit) =>
      mentionsIn(commit, { note: await readTrailerNote(workspace, commit) }),
    );
    return (await Array.fromAsync(each)).flat();
  });
  if (mentions.length === 0) return undefined;
  return { commits: new Set(mentions.map(({ commit }) => commit)), catalog: catalogOf(mentions) };
}
