/** Finds commits and notes by keyword in a long history that has no index yet, which would take too long to build. */

import type { Repository } from "../../git/repository.ts";
import { type Keywords, type Rarity, rateMatch, weighTerms } from "../../retrieval/question.ts";
import { compareText } from "../../support/collections.ts";
import { mapConcurrently } from "../../support/streams.ts";
import type { History } from "./corpus.ts";

/** An index of this many commits is built in about a second. */
export const LONG_HISTORY = 2000;
const MESSAGES_RATED = 300;
const READ_AT_ONCE = 64;

export async function isLongHistory(repo: Repository): Promise<boolean> {
  const args = ["rev-list", `--skip=${LONG_HISTORY}`, "--max-count=1", "--ignore-missing", "HEAD", "--"];
  return (await repo.git.text(args)) !== "";
}

/** The ids of the entries that match, best first, each with its rating. */
export async function scanHistory(
  repo: Repository,
  history: History,
  keywords: Keywords,
  pendingRarity: Promise<Rarity>,
): Promise<{ id: string; weight: number }[]> {
  const [messages, noted, rarity] = await Promise.all([
    findMessages(repo, keywords),
    history.notedIds(),
    pendingRarity,
  ]);
  const annotated = new Set(noted.map((id) => id.split(" ")[0]));
  const promising = messages
    .filter(({ id }) => !annotated.has(id))
    .map(({ id, inSubject, inBody }) => ({
      id,
      promise: weighTerms(keywords, rarity, [...inSubject, ...inBody]) + weighTerms(keywords, rarity, inSubject) / 2,
    }))
    .sort((a, b) => b.promise - a.promise)
    .slice(0, MESSAGES_RATED);
  const rated = mapConcurrently([...noted, ...promising.map(({ id }) => id)], READ_AT_ONCE, async (id) => {
    const document = await history.read(id);
    return {
      id,
      weight: document ? rateMatch(keywords, rarity, [document.title, ...document.passages].join("\n")) : 0,
    };
  });
  return (await Array.fromAsync(rated))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight || compareText(a.id, b.id));
}

/** The commits whose messages have any of the words, newest first, with the terms that each may have. */
async function findMessages(
  { git }: Repository,
  { prefixes }: Keywords,
): Promise<{ id: string; inSubject: string[]; inBody: string[] }[]> {
  if (prefixes.size === 0) return [];
  const greps = [...prefixes.values()].map((prefix) => `--grep=${prefix}`);
  const termsIn = (text: string): string[] =>
    [...prefixes].flatMap(([term, prefix]) => (text.includes(prefix) ? term : []));
  const args = ["log", "-z", "-i", "-F", "--no-notes", "--format=%H %B", ...greps, "HEAD", "--"];
  return Array.fromAsync(git.stream(args, "\0"), (record) => {
    const [space, lower] = [record.indexOf(" "), record.toLowerCase()];
    const [subject = ""] = lower.slice(space).split("\n", 1);
    return { id: record.slice(0, space), inSubject: termsIn(subject), inBody: termsIn(lower.slice(space)) };
  });
}
