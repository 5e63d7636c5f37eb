import { type Commit, readCommits } from "../../git/commits.ts";
import { headOf } from "../../git/repository.ts";
import { commitsMatching } from "../../lineage/commits/ancestry.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type MessageSearch, storedMessageSearch } from "../index-shards.ts";
import { TRAILER_KEYS, trailersIn } from "../trailers.ts";

/** The reachable commits whose messages bear on notes. */
export interface TellingCommits {
  readonly reverts: readonly { target: string; by: string }[];
  readonly withTrailers: readonly string[];
}

/** Git must unpack every commit to search the messages, so one search serves all. Fixed strings halve its cost. */
const FILTER = [
  "--fixed-strings",
  "--regexp-ignore-case",
  ...["This reverts commit", ...TRAILER_KEYS.map((key) => `${key}:`)].map((phrase) => `--grep=${phrase}`),
];

/** For the reverse index to keep. A shallow clone's would be wrong once it is deepened. */
export async function searchMessages(workspace: Workspace): Promise<MessageSearch | undefined> {
  const tip = workspace.repo.shallow ? undefined : await headOf(workspace.repo);
  return tip ? { tip, commits: await commitsMatching(workspace, tip, FILTER) } : undefined;
}

export async function tellingCommits(workspace: Workspace, tip: string): Promise<TellingCommits> {
  const ids = await commitsMatching(workspace, tip, FILTER, () => storedMessageSearch(workspace.repo));
  return workspace.cache.remember(`telling ${Bun.hash(ids.join())}`, async () => {
    const commits = [...(await readCommits(workspace.repo, ids)).values()];
    return {
      reverts: commits.flatMap((commit) => revertedBy(commit).map((target) => ({ target, by: commit.id }))),
      withTrailers: commits.filter(({ body }) => trailersIn(body).length > 0).map(({ id }) => id),
    };
  });
}

/** The ids, maybe abbreviated, of the commits that this one says it reverts. */
export function revertedBy({ subject, body }: Pick<Commit, "subject" | "body">): string[] {
  return [...`${subject}\n${body}`.matchAll(/This reverts commit\s+([0-9a-f]{7,64})\b/g)].flatMap(
    (match) => match[1] ?? [],
  );
}
