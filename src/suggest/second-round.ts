import type { Message } from "ollama/browser";
import { passes, type Review } from "./check/review.ts";
import { commandName, type Manual, type PageFile } from "./man/manual.ts";
import { buildCorrection, buildHinted, type Request } from "./prompt.ts";
import { readQuestion } from "./question.ts";

export interface SecondRound {
  readonly prompt: Message[];
  /** Whether an answer to it goes ahead of the draft. */
  readonly accepts: (answer: Review) => boolean;
}

/** A best match that scores less is no reason to doubt the model's own choice of tool. */
const CONVINCING_SCORE = 0.6;

/** What to ask if the draft fails the checks, or overlooks a tool that fits much better. Undefined if it stands. */
export function planSecondRound(
  request: Request,
  draft: Review,
  manual: Manual,
  budget: number,
): SecondRound | undefined {
  const [best] = request.matches;
  const { words } = readQuestion(request.question);
  const isLikely = (tool: string): boolean =>
    words.has(tool) || request.contenders.some((file) => isPageOf(tool, file));
  const doubts = best !== undefined && best.score >= CONVINCING_SCORE && !draft.tools.some(isLikely);

  if (!passes(draft)) {
    return {
      prompt: buildCorrection(request, doubts ? undefined : draft.misusedPages[0], manual, budget),
      accepts: passes,
    };
  }
  const hasSeenBest = budget > 0 || request.contenders.length === 1;
  // A tool with no page could not have matched, however well it fits.
  if (!doubts || hasSeenBest || !draft.tools.every((tool) => manual.findPage(tool))) return undefined;
  return {
    prompt: buildHinted(request),
    accepts: (answer) => passes(answer) && answer.tools.some((tool) => isPageOf(tool, best.file)),
  };
}

function isPageOf(tool: string, { names }: PageFile): boolean {
  return names.some((name) => commandName(name) === commandName(tool));
}
