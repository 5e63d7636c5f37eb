import { distance } from "fastest-levenshtein";

/**
 * The paths or names of units that may have been meant, nearest first. Their last part is what was typed, starts with
 * it, or differs by a typing error.
 */
export function closeMatches(typed: string, candidates: Iterable<string>): string[] {
  const wanted = lastPart(typed.toLowerCase());
  const { length } = wanted.replace(/(?<=.)\.\w+$/, "");
  const allowed = length < 6 ? 1 : length < 12 ? 2 : 3;
  const isClose = (candidate: string): boolean => {
    const part = lastPart(candidate.toLowerCase());
    if (length > 2 && part.startsWith(wanted)) return true;
    return Math.abs(part.length - wanted.length) <= allowed && countEdits(wanted, part) <= allowed;
  };
  return rank(typed, [...candidates].filter(isClose)).map(({ candidate }) => candidate);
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
    const byLastPart = countEdits(lastPart(wanted), lastPart(whole)) + 1;
    return Math.min(
      countEdits(wanted, whole),
      byLastPart,
      wanted.length > 2 && whole.startsWith(wanted) ? 2 : Infinity,
    );
  };
  return [...new Set(candidates)]
    .map((candidate) => ({ candidate, edits: editsTo(candidate) }))
    .sort((a, b) => a.edits - b.edits || a.candidate.length - b.candidate.length);
}

function lastPart(text: string): string {
  return text.split(/\/|::/).at(-1) ?? text;
}

/** Two letters that changed places count as one edit. */
function countEdits(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && [...a].sort().join("") === [...b].sort().join("") ? 1 : edits;
}
