import { counted } from "../../support/words.ts";

/** What is dropped, and a function that drops one of those from a result. It returns something falsy if there is none. */
export type Cut<Result> = readonly [noun: string, cut: (result: Result) => unknown, plural?: string | undefined];

/** Applies the cuts to a copy, in order, until it fits or nothing more may go. `trimmed` says what went. */
export function trimUntil<Result extends { trimmed?: string[] | undefined }>(
  whole: Result,
  cuts: readonly Cut<Result>[],
  fits: (result: Result) => boolean,
): Result {
  if (fits(whole)) return whole;
  const result = structuredClone(whole);
  const dropped = new Map<string, { count: number; plural: string | undefined }>();
  for (const [noun, cut, plural] of cuts) {
    while (!fits(result) && cut(result)) {
      dropped.getOrInsert(noun, { count: 0, plural }).count++;
      const phrases = [...dropped].map(([name, each]) => counted(each.count, name, each.plural));
      result.trimmed = [...(whole.trimmed ?? []), ...phrases];
    }
  }
  return result;
}
