import { correctRegion } from "../../notes/corrections.ts";
import type { NoteSource } from "../../notes/source/index.ts";
import { anchorMatches } from "../../syntax/anchors.ts";
import type { FetchPorts, NoteRegion } from "./regions.ts";

/** A link from one note to another. */
export interface Related {
  readonly commit: string;
  readonly anchor: string;
  readonly relationship: string;
  /** 1 for the region's own links, 2 for theirs. */
  readonly depth: number;
  /** Undefined if that commit has no note on the anchor. */
  readonly target: NoteRegion | undefined;
}

/** Follows `related_annotations` breadth first, visiting each note once. */
export async function fetchRelated(start: NoteRegion, maxDepth: number, ports: FetchPorts): Promise<Related[]> {
  const found: Related[] = [];
  const visited = new Set([start.region.id]);
  let frontier = [start];
  for (let depth = 1; depth <= maxDepth && frontier.length > 0; depth++) {
    const links = frontier.flatMap(({ region }) => region.related_annotations ?? []);
    frontier = [];
    for (const { commit: named, anchor, relationship } of links) {
      const commit = await expandId(named, ports);
      const target = await findRegion(commit, anchor, ports.notes);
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

/** Notes that other tools wrote may abbreviate a commit's id. */
async function expandId(commit: string, { lineage }: FetchPorts): Promise<string> {
  const [full] = /^[0-9a-f]{4,39}$/.test(commit) ? (await lineage.commits([`${commit}^{commit}`])).keys() : [];
  return full ?? commit;
}

export async function findRegion(commit: string, anchor: string, notes: NoteSource): Promise<NoteRegion | undefined> {
  const note = /^[0-9a-f]{40,64}$/.test(commit) ? await notes.read(commit) : undefined;
  const region = note?.regions.findLast((candidate) => {
    const name = candidate.ast_anchor?.name;
    const isNamed = name ? anchorMatches(name, anchor) || anchorMatches(anchor, name) : candidate.file === anchor;
    return isNamed && !correctRegion(candidate).retired;
  });
  return note && region && { commit, generation: (await notes.generationOf(commit)) ?? 0, note, region };
}
