import * as v from "valibot";
import { readMentioned } from "../../pipeline/fetch/mentions.ts";
import { selectRegions } from "../../pipeline/fetch/regions.ts";
import { type Ports, scoreRegions } from "../../pipeline/index.ts";
import { type Block, dim, item, joined, paragraph, strong } from "../../pipeline/render/document.ts";
import { STATUSES } from "../../pipeline/score/confidence.ts";
import { Collection } from "../../retrieval/collection.ts";
import { closeness, combiner, coverage, roundScore, type Weights } from "../../retrieval/ranking.ts";
import { toTerms } from "../../retrieval/terms.ts";
import { embeddingSource, embedQuestion } from "../../retrieval/vectors.ts";
import { compareText, unique } from "../../support/collections.ts";
import { timed } from "../../support/log.ts";
import { mapConcurrently } from "../../support/streams.ts";
import { dayOf, truncate } from "../../support/words.ts";
import { defineCommand } from "../command.ts";
import { count, fraction, question, text, withDefault } from "../parameters.ts";
import { openPorts } from "../query.ts";
import { commitLabel } from "../results/commits.ts";
import { placeLabel, STATUS_LABELS } from "../results/notes.ts";
import { commitParagraphs, type Entry, isRegion, openHistory, regionParagraphs } from "./corpus.ts";

/** People ask in their own words, so meaning counts for twice as much as all the keywords together. */
const WEIGHTS: Weights = { title: 1, body: 3, passage: 1, similarity: 10 };
/** A note was written to answer such questions, and names the code. */
const NOTE_FACTOR = 1.25;
const PARAGRAPHS_SHOWN = 4;
const LONGEST_PARAGRAPH = 400;

const ResultSchema = v.object({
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

type Result = v.InferOutput<typeof ResultSchema>;

export const command = defineCommand({
  summary: "Find the notes and commits that answer a question",
  details: "It matches by meaning through your own Ollama, and by keyword alone without it.",
  examples: [
    ["search why do we retry twice", "Notes and commit messages, best first"],
    ["search --limit 1 --format json cache eviction", "Only the best one"],
  ],
  parameters: {
    question: question("What you want to know, in plain words"),
    limit: withDefault(count("The most results"), 5),
    min_score: withDefault(fraction("The score below which an entry is no match"), 0.15),
    embed_model: text("MODEL", "The Ollama model that embeds the notes"),
  },
  tool: {
    use: "When you do not know where to look: the notes and commit messages that answer a question.",
    offers: { question: "", limit: "" },
  },
  output: v.object({ query: v.string(), mode: v.picklist(["hybrid", "keyword"]), results: v.array(ResultSchema) }),

  async run(input, context) {
    const { env, report } = context;
    const workspace = await context.workspace();
    const embedding = embeddingSource(env, workspace.settings, input.embed_model);
    // First, since it attaches the pending notes whose change has been committed.
    const ports = await openPorts(workspace);
    const history = await openHistory(workspace);
    const collection = new Collection(history.folder, history, report);
    const vector = await embedQuestion(input.question, collection, embedding, "search", report);
    const terms = unique(toTerms(input.question));
    const found = await collection.search(terms, vector);

    const peers = [...found.values()];
    const blend = combiner(peers, WEIGHTS);
    const ranked = [...found]
      .map(([id, evidence]) => ({ id, weight: blend(evidence) * (isRegion(id) ? NOTE_FACTOR : 1) }))
      .sort((a, b) => b.weight - a.weight || compareText(a.id, b.id));
    const described = mapConcurrently(ranked, 4, async ({ id, weight }) => ({
      weight,
      result: await timed("describe", async () => describe(ports, await history.readEntry(id))),
    }));

    const results: Result[] = [];
    // The best result is scored by how well it matches the question, and the others relative to it.
    let scale: number | undefined;
    for await (const { weight, result } of described) {
      if (!result || results.some(({ text, file }) => text === result.text && file === result.file)) continue;
      const byWords = coverage(terms, `${result.file} ${result.anchor} ${result.text}`);
      // Its only matching words may have been retired.
      if (!vector && byWords === 0) continue;
      scale ??= Math.max(byWords, closeness(peers, collection.state.embedding?.noise ?? 1)) / weight;
      const score = roundScore(weight * scale || 0);
      if (score < input.min_score || results.push({ ...result, score }) === input.limit) break;
    }
    return { query: input.question, mode: vector ? "hybrid" : "keyword", results };
  },

  view: ({ results }) => (results.length > 0 ? results.map(viewResult) : [paragraph("No note or commit matches.")]),
});

function viewResult({ commit, timestamp, file, anchor, text, status, score }: Result): Block {
  const [first = "", ...rest] = text.split("\n\n").map((each) => truncate(each, LONGEST_PARAGRAPH));
  return item(
    file === null ? strong(first) : placeLabel(file, anchor),
    joined("  ", status && STATUS_LABELS[status], commitLabel(commit), dim(dayOf(timestamp)), dim(score.toFixed(2))),
    (file === null ? rest : [first, ...rest]).slice(0, PARAGRAPHS_SHOWN).map((each) => paragraph(each)),
  );
}

/** An entry as it stands today. Undefined for a note that is no longer in force. */
async function describe(ports: Ports, entry: Entry): Promise<Omit<Result, "score"> | undefined> {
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
