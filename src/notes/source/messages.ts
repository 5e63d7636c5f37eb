import { readCommits } from "../../git/commits.ts";
import { readHead } from "../../git/repository.ts";
import { findMatchingCommits } from "../../lineage/commits/ancestry.ts";
import { revertedBy } from "../../lineage/commits/reverts.ts";
import { contentId } from "../../support/json.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type MessageSearch, storedMessageSearch } from "../index-shards.ts";
import { parseTrailers, TRAILER_KEYS } from "../trailers.ts";

/** The reachable commits whose messages bear on notes. */
export interface RevertsAndTrailers {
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

/** For the reverse index to keep. A search of a shallow or grafted history would be wrong once that changes. */
export async function searchMessages(workspace: Workspace): Promise<MessageSearch | undefined> {
  const tip = workspace.repo.alteredHistory ? undefined : await readHead(workspace.repo);
  return tip ? { tip, commits: await findMatchingCommits(workspace, tip, FILTER) } : undefined;
}

export async function findRevertsAndTrailers(workspace: Workspace, tip: string): Promise<RevertsAndTrailers> {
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
