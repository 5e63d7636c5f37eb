import { contentId } from "../../support/json.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Catalog, catalogOf, type Mention, mentionsIn } from "../catalog.ts";
import { readTrailerNote } from "../trailers.ts";
import { findRevertsAndTrailers } from "./messages.ts";

/** The notes that commit messages hold, among the commits that one commit can reach. */
export interface TrailerNotes {
  readonly commits: ReadonlySet<string>;
  readonly catalog: Catalog;
}

const COMMITS_AT_ONCE = 4;
const TRAILER_MENTIONS = defineFact<[commits: string], Mention[]>("trailer mentions");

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
