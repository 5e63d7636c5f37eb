import { readRegion } from "../../notes/corrections.ts";
import { anchorMatches } from "../../syntax/anchors.ts";
import type { Query } from "../query.ts";
import type { Fetched } from "./regions.ts";

/** A link from one note to another. */
export interface Related {
  readonly commit: string;
  readonly anchor: string;
  readonly relationship: string;
  /** 1 for the region's own links, 2 for theirs. */
  readonly depth: number;
  /** Undefined if that commit has no note on the anchor. */
  readonly target: Fetched | undefined;
}

/** Follows `related_annotations` breadth first, visiting each note once. */
export async function relatedTo(query: Query, start: Fetched, maxDepth: number): Promise<Related[]> {
  const found: Related[] = [];
  const visited = new Set([start.region.id]);
  let frontier = [start];
  for (let depth = 1; depth <= maxDepth && frontier.length > 0; depth++) {
    const links = frontier.flatMap(({ region }) => region.related_annotations ?? []);
    frontier = [];
    for (const { commit: named, anchor, relationship } of links) {
      const commit = await fullId(query, named);
      const target = await regionAt(query, commit, anchor);
      if (target && visited.has(target.region.id)) continue;
      found.push({ commit, anchor, relationship, depth, target });
      if (target) {
        visited.add(target.region.id);
        frontier.push(target);
      }
    }
  }
  return found;
}

/** Other writers abbreviate. */
async function fullId({ workspace }: Query, commit: string): Promise<string> {
  return (/^[0-9a-f]{4,39}$/.test(commit) && (await workspace.repo.objects.idOf(`${commit}^{commit}`))) || commit;
}

export async function regionAt(
  { notebook }: Pick<Query, "notebook">,
  commit: string,
  anchor: string,
): Promise<Fetched | undefined> {
  const note = /^[0-9a-f]{40,64}$/.test(commit) ? await notebook.read(commit) : undefined;
  const region = note?.regions.findLast((candidate) => {
    const name = candidate.ast_anchor?.name;
    const isNamed = name ? anchorMatches(name, anchor) || anchorMatches(anchor, name) : candidate.file === anchor;
    return isNamed && !readRegion(candidate).retired;
  });
  return note && region && { commit, generation: (await notebook.generationOf(commit)) ?? 0, note, region };
}
