import { distance } from "fastest-levenshtein";

/** The candidates nearest in spelling to what was typed, nearest first. */
export function closest(typed: string, candidates: Iterable<string>, count: number): string[] {
  return rank(typed, candidates)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

/** The nearest candidate, if it is near enough to be a likely typo. */
export function didYouMean(typed: string, candidates: Iterable<string>): string | undefined {
  const [best] = rank(typed, candidates);
  return best && best.edits <= Math.max(2, typed.length / 3) ? best.candidate : undefined;
}

function rank(typed: string, candidates: Iterable<string>): { candidate: string; edits: number }[] {
  const wanted = typed.toLowerCase();
  const editsTo = (candidate: string): number => {
    const whole = candidate.toLowerCase();
    // People often get the last part right and the folder or owner wrong, or stop typing early.
    const lastPart = (text: string): string => text.split(/\/|::/).at(-1) ?? text;
    const byLastPart = distance(lastPart(wanted), lastPart(whole)) + 1;
    return Math.min(distance(wanted, whole), byLastPart, wanted.length > 2 && whole.startsWith(wanted) ? 2 : Infinity);
  };
  return [...new Set(candidates)]
    .map((candidate) => ({ candidate, edits: editsTo(candidate) }))
    .sort((a, b) => a.edits - b.edits || a.candidate.length - b.candidate.length);
}
