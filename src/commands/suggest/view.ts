import {
  type Block,
  bad,
  code,
  dim,
  field,
  good,
  heading,
  item,
  paragraph,
  rows,
  strong,
  verbatim,
  warn,
} from "../../pipeline/render/document.ts";
import type { Suggestion } from "../../suggest/check/review.ts";
import { truncate } from "../../support/words.ts";
import type { SuggestOutput } from "./command.ts";

const RISK_STYLES = { safe: good, moderate: warn, destructive: bad } as const;
const LONGEST_FLAGS = 32;
const LONGEST_OPTION = 160;

export function viewSuggest({ suggestions, matches }: SuggestOutput): Block[] {
  if (suggestions.length === 0) return [heading("Tools that match"), ...matches.map(viewMatch)];
  const pages = matches.map(({ tool_name, section }) => `${tool_name}(${section})`);
  return [...suggestions.map(viewSuggestion), paragraph(dim(`Man pages consulted: ${pages.join(", ")}`))];
}

function viewSuggestion({ command, title, explanation, risk_level, risk_reason, warnings }: Suggestion): Block {
  return item(
    strong(title),
    RISK_STYLES[risk_level](risk_level),
    verbatim(command),
    explanation && paragraph(explanation),
    risk_level === "destructive" && risk_reason && field(bad("risk"), risk_reason),
    warnings.map((warning) => field(warn("warning"), warning)),
  );
}

function viewMatch({ tool_name, section, description, score, options }: SuggestOutput["matches"][number]): Block {
  const cells = options.map(({ flags, text }) => [
    code(truncate(flags, LONGEST_FLAGS)),
    truncate(text, LONGEST_OPTION),
  ]);
  return item(
    [strong(tool_name), dim(`(${section}) `), description],
    dim(score.toFixed(2)),
    cells.length > 0 && rows(cells),
  );
}
