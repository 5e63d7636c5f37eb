/** Finds commits and notes by keyword in a long history that has no index yet, which would take too long to build. */

import type { Repository } from "../../git/repository.ts";
import type { Corpus } from "../../retrieval/collection.ts";
import { type Keywords, type Rarity, rateMatch, weighTerms } from "../../retrieval/question.ts";
import { compareText } from "../../support/collections.ts";
import { mapConcurrently } from "../../support/streams.ts";

/** An index of fewer entries is built within a few seconds. */
export const LONG_HISTORY = 20_000;
/** A message is read only if it has one of this many of the question's rarest words. */
const RAREST_WORDS = 2;
const MESSAGES_RATED = 500;

/** The ids of the entries that match, best first, each with its rating. */
export async function scanHistory(
  repo: Repository,
  history: Corpus,
  keywords: Keywords,
  rarity: Rarity,
): Promise<{ id: string; weight: number }[]> {
  const prefixes = [...keywords.prefixes];
  if (prefixes.length === 0) return [];
  const greps = prefixes
    .toSorted(([a], [b]) => (rarity.get(b) ?? b.length) - (rarity.get(a) ?? a.length))
    .slice(0, RAREST_WORDS)
    .map(([, prefix]) => `--grep=${prefix}`);
  const messages: { id: string; text: string; promise: number }[] = [];
  for await (const record of repo.git.stream(
    ["log", "-z", "-i", "-F", "--no-notes", "--format=%H %B", ...greps, "HEAD", "--"],
    "\0",
  )) {
    const [lower, space] = [record.toLowerCase(), record.indexOf(" ")];
    const present = prefixes.filter(([, prefix]) => lower.includes(prefix)).map(([term]) => term);
    messages.push({
      id: record.slice(0, space),
      text: record.slice(space),
      promise: weighTerms(keywords, rarity, present),
    });
  }
  const ids = await history.ids();
  const noted = mapConcurrently(
    ids.filter((id) => id.includes(" ")),
    64,
    async (id) => {
      const document = await history.read(id);
      return { id, text: document ? [document.title, ...document.passages].join("\n") : "" };
    },
  );
  const plain = new Set(ids);
  const best = messages
    .filter(({ id }) => plain.has(id))
    .sort((a, b) => b.promise - a.promise)
    .slice(0, MESSAGES_RATED);
  return [...(await Array.fromAsync(noted)), ...best]
    .map(({ id, text }) => ({ id, weight: rateMatch(keywords, rarity, text) }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight || compareText(a.id, b.id));
}
