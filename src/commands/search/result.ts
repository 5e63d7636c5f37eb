import * as v from "valibot";
import { readMentioned } from "../../pipeline/fetch/mentions.ts";
import { selectRegions } from "../../pipeline/fetch/regions.ts";
import { type Ports, scoreRegions } from "../../pipeline/index.ts";
import { STATUSES } from "../../pipeline/score/confidence.ts";
import { commitParagraphs, type Entry, regionParagraphs } from "./corpus.ts";

export const ResultSchema = v.object({
  kind: v.picklist(["note", "commit"]),
  commit: v.string(),
  timestamp: v.string(),
  /** Today's names. Null for a commit message. */
  file: v.nullable(v.string()),
  anchor: v.nullable(v.string()),
  text: v.string(),
  /** Null for a commit message, unless the commit was reverted. */
  status: v.nullable(v.picklist(STATUSES)),
  score: v.number(),
});

export type Result = v.InferOutput<typeof ResultSchema>;

/** An entry as it stands today. Undefined for a note that is no longer in force. */
export async function describe(ports: Ports, entry: Entry): Promise<Omit<Result, "score"> | undefined> {
  const { commit, message, region } = entry;
  if (!region) {
    const status = (await ports.notes.isReverted(commit)) ? "reverted" : null;
    const text = commitParagraphs(entry).join("\n\n");
    return message && { kind: "commit", commit, timestamp: message.timestamp, file: null, anchor: null, text, status };
  }
  // A correction in another note can retire what this one says.
  const notes = await readMentioned(await ports.notes.mentions("describes", region.file), ports.notes);
  const relevant = await selectRegions(
    notes,
    ({ id, file, corrections }) => id === region.id || (file === region.file && !!corrections?.length),
    ports,
  );
  const scored = (await scoreRegions(relevant, ports)).find((each) => each.region.id === region.id);
  if (!scored || scored.reading.retired) return undefined;
  const { place, reading, status } = scored;
  const text = regionParagraphs(region, reading).join("\n\n");
  return {
    kind: "note",
    commit: scored.commit,
    timestamp: region.timestamp,
    file: place.file,
    anchor: place.anchor || null,
    text,
    status,
  };
}
