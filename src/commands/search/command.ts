import * as v from "valibot";
import { searchPassages } from "../../comments/search.ts";
import { type Block, code, dim, item, joined, paragraph, strong } from "../../pipeline/render/document.ts";
import { parseKeywords } from "../../retrieval/question.ts";
import { roundScore } from "../../retrieval/ranking.ts";
import { embeddingSource } from "../../retrieval/vectors.ts";
import { takeFirst, uniqueBy } from "../../support/collections.ts";
import { inputError } from "../../support/errors.ts";
import { dayOf, truncate } from "../../support/words.ts";
import { defineCommand } from "../command.ts";
import { count, fraction, list, question, text, withDefault } from "../parameters.ts";
import { openPorts } from "../query.ts";
import { commitLabel } from "../results/commits.ts";
import { placeLabel, STATUS_LABELS } from "../results/notes.ts";
import { searchHistory } from "./history.ts";
import { type Result, ResultSchema, SOURCES } from "./result.ts";

const PARAGRAPHS_SHOWN = 4;
const LONGEST_PARAGRAPH = 400;

export const command = defineCommand({
  summary: "Find the notes, commits, comments and documents that answer a question",
  details: "It matches by keyword, and notes and commits also by meaning through your own Ollama.",
  examples: [
    ["search why do we retry twice", "From every source, best first"],
    ["search --in comment,document retry", "Only what the files say"],
    ["search --limit 1 --format json cache eviction", "Only the best one"],
  ],
  parameters: {
    question: question("What you want to know, in plain words"),
    in: list("SOURCE,…", "Only these sources: note, commit, comment or document"),
    limit: withDefault(count("The most results"), 5),
    min_score: withDefault(fraction("The score below which an entry is no match"), 0.15),
    embed_model: text("MODEL", "The Ollama model that embeds the notes"),
  },
  tool: {
    use: "When you do not know where to look: the notes, commits, comments and docs that answer a question.",
    offers: { question: "", limit: "" },
  },
  output: v.object({ query: v.string(), mode: v.picklist(["hybrid", "keyword"]), results: v.array(ResultSchema) }),

  async run(input, context) {
    const sources = parseSources(input.in);
    const workspace = await context.workspace();
    const embedding = embeddingSource(context.env, workspace.settings, input.embed_model);
    // First, since it attaches the pending notes whose change has been committed.
    const ports = await openPorts(workspace);
    const keywords = parseKeywords(input.question);
    const limit = input.limit || Number.POSITIVE_INFINITY;

    const passages = searchPassages(workspace, ports.code.snapshot, keywords);
    const quote = async (source: "comment" | "document", rivals: readonly Result[] = []): Promise<Result[]> => {
      const scores = rivals.map(({ score }) => score);
      const found = sources.includes(source) ? await (await passages).find(source, limit, scores) : [];
      return found.map((passage) => ({ ...passage, kind: source, commit: "", timestamp: "", status: null }));
    };
    const rarity = passages.then((search) => search.rarity);
    const [history, documents] = await Promise.all([
      sources.includes("note") || sources.includes("commit")
        ? searchHistory(workspace, ports, { question: input.question, keywords, rarity, embedding, sources, limit })
        : undefined,
      quote("document"),
      rarity,
    ]);
    // Last, since a file is parsed only if one of its comments may beat the other results.
    const comments = await quote("comment", [...(history?.results ?? []), ...uniqueBy(documents, ({ text }) => text)]);
    const results = [...(history?.results ?? []), ...uniqueBy([...comments, ...documents], ({ text }) => text)]
      .map((result) => ({ ...result, score: roundScore(result.score) }))
      .filter(({ score }) => score >= input.min_score)
      .sort((a, b) => b.score - a.score);
    const mode = history?.isHybrid ? "hybrid" : "keyword";
    return { query: input.question, mode, results: takeFirst(results, input.limit) };
  },

  view: ({ results }) => (results.length > 0 ? results.map(viewResult) : [paragraph("Nothing matches.")]),
});

function parseSources(groups: readonly string[]): readonly Result["source"][] {
  const sources = groups
    .flatMap((group) => group.split(","))
    .map((word) => {
      const source = SOURCES.find((each) => [each, `${each}s`].includes(word.trim()));
      if (source) return source;
      throw inputError("usage", `--in "${word}" is not a source`, `Choose from ${SOURCES.join(", ")}.`);
    });
  return sources.length > 0 ? sources : SOURCES;
}

function viewResult({ source, commit, timestamp, file, anchor, line, text, status, score }: Result): Block {
  const [first = "", ...rest] = text.split("\n\n").map((each) => truncate(each, LONGEST_PARAGRAPH));
  const body = (file === null ? rest : [first, ...rest]).slice(0, PARAGRAPHS_SHOWN).map((each) => paragraph(each));
  if (source === "comment" || source === "document") {
    const title = joined(" ", code(`${file}:${line}`), anchor !== first && anchor);
    return item(title, joined("  ", dim(source), dim(score.toFixed(2))), body);
  }
  return item(
    file === null ? strong(first) : placeLabel(file, anchor),
    joined("  ", status && STATUS_LABELS[status], commitLabel(commit), dim(dayOf(timestamp)), dim(score.toFixed(2))),
    body,
  );
}
