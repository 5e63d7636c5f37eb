/** Finds the notes and commit messages that answer a question. */

import { readMentioned } from "../../pipeline/fetch/mentions.ts";
import { selectRegions } from "../../pipeline/fetch/regions.ts";
import { type Ports, scoreRegions } from "../../pipeline/index.ts";
import { Collection } from "../../retrieval/collection.ts";
import { cacheFolder } from "../../retrieval/folders.ts";
import { type Keywords, type Rarity, rateMatch } from "../../retrieval/question.ts";
import { closeness, combiner, coverage, type Weights } from "../../retrieval/ranking.ts";
import { readState } from "../../retrieval/state.ts";
import { type embeddingSource, embedQuestion } from "../../retrieval/vectors.ts";
import { compareText } from "../../support/collections.ts";
import { timed } from "../../support/log.ts";
import { mapConcurrently } from "../../support/streams.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { commitParagraphs, type Entry, isRegion, openHistory, regionParagraphs } from "./corpus.ts";
import type { Result } from "./result.ts";
import { isLongHistory, scanHistory } from "./unindexed.ts";

/** People ask in their own words, so meaning counts for twice as much as all the keywords together. */
const WEIGHTS: Weights = { title: 1, body: 3, passage: 1, similarity: 10 };
/** A note was written to answer such questions, and names the code. */
const NOTE_FACTOR = 1.25;
/** By keyword, this many entries beyond the limit are read and rated. */
const EXTRA_RATED = 60;
/** The share of a keyword score that comes from the index's ranking. The rest is the rating that all sources get. */
const INDEX_SHARE = 0.2;

interface HistoryQuestion {
  readonly question: string;
  readonly keywords: Keywords;
  readonly rarity: Promise<Rarity>;
  readonly embedding: ReturnType<typeof embeddingSource>;
  readonly sources: readonly Result["source"][];
  readonly limit: number;
}

export async function searchHistory(
  workspace: Workspace,
  ports: Ports,
  { question, keywords, rarity, embedding, sources, limit }: HistoryQuestion,
): Promise<{ results: Result[]; isHybrid: boolean }> {
  const { repo, report } = workspace;
  const history = await openHistory(workspace);
  const collection = new Collection(history.folder, history, report);
  const scans = readState(cacheFolder(history.folder)) === undefined && (await isLongHistory(repo));
  if (scans)
    report.tip("`ultragit index build search` makes questions quicker, and with Ollama also matches by meaning");
  const vector = scans ? undefined : await embedQuestion(question, collection, embedding, "search", report);

  const found = scans ? [] : [...(await collection.search(keywords.terms, vector))];
  const peers = found.map(([, evidence]) => evidence);
  const blend = combiner(peers, WEIGHTS);
  const weighed = scans
    ? await scanHistory(repo, history, keywords, rarity)
    : found.map(([id, evidence]) => ({ id, weight: blend(evidence) }));
  const ranked = weighed
    .filter(({ id }) => sources.includes(isRegion(id) ? "note" : "commit"))
    .map(({ id, weight }) => ({ id, weight: weight * (isRegion(id) ? NOTE_FACTOR : 1) }))
    .sort((a, b) => b.weight - a.weight || compareText(a.id, b.id));
  const described = mapConcurrently(ranked, 4, async ({ id, weight }) => ({
    weight,
    result: await timed("describe", async () => describe(ports, await history.readEntry(id))),
  }));

  const results: Result[] = [];
  let best: { weight: number; score: number } | undefined;
  for await (const { weight, result } of described) {
    if (!result || results.some(({ text, file }) => text === result.text && file === result.file)) continue;
    const place = `${result.file ?? ""} ${result.anchor ?? ""}`;
    const byWords = coverage(keywords.terms, `${place} ${result.text}`);
    // Its only matching words may have been retired.
    if (!vector && byWords === 0) continue;
    best ??= { weight, score: Math.max(byWords, closeness(peers, collection.state.embedding?.noise ?? 1)) };
    const relative = weight / best.weight || 0;
    // By meaning, the best result is scored by how well it matches the question, and the others relative to it.
    const score = vector
      ? best.score * relative
      : Math.min(
          1,
          rateMatch(keywords, await rarity, result.text, place) * (result.source === "note" ? NOTE_FACTOR : 1),
        ) *
        (1 - INDEX_SHARE * (1 - relative));
    if (results.push({ ...result, score }) >= limit + (vector ? 0 : EXTRA_RATED)) break;
  }
  return { results, isHybrid: vector !== undefined };
}

/** An entry as it stands today. Undefined for a note that is no longer in force. */
async function describe(ports: Ports, entry: Entry): Promise<Omit<Result, "score"> | undefined> {
  const { commit, message, region } = entry;
  if (!region) {
    const status = (await ports.notes.isReverted(commit)) ? "reverted" : null;
    const text = commitParagraphs(entry).join("\n\n");
    return (
      message && {
        kind: "commit",
        source: "commit",
        line: null,
        commit,
        timestamp: message.timestamp,
        file: null,
        anchor: null,
        text,
        status,
      }
    );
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
    source: "note",
    line: place.lines?.start ?? null,
    commit: scored.commit,
    timestamp: region.timestamp,
    file: place.file,
    anchor: place.anchor || null,
    text,
    status,
  };
}
