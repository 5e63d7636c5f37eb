import * as ui from "../../pipeline/render/document.ts";
import type { Suggestion } from "../../suggest/check/review.ts";
import { truncate } from "../../support/words.ts";
import type { SuggestOutput } from "./command.ts";

const RISK_STYLES = { safe: ui.good, moderate: ui.warn, destructive: ui.bad } as const;
const LONGEST_FLAGS = 32;
const LONGEST_OPTION = 160;

export function viewSuggest({ suggestions, matches }: SuggestOutput): ui.Block[] {
  if (suggestions.length === 0) return [ui.heading("Tools that match"), ...matches.map(viewMatch)];
  const pages = matches.map(({ tool_name, section }) => `${tool_name}(${section})`);
  return [...suggestions.map(viewSuggestion), ui.paragraph(ui.dim(`Man pages consulted: ${pages.join(", ")}`))];
}

function viewSuggestion({ command, title, explanation, risk_level, risk_reason, warnings }: Suggestion): ui.Block {
  return ui.item(
    ui.strong(title),
    RISK_STYLES[risk_level](risk_level),
    ui.verbatim(command),
    explanation && ui.paragraph(explanation),
    risk_level === "destructive" && risk_reason && ui.field(ui.bad("risk"), risk_reason),
    warnings.map((warning) => ui.field(ui.warn("warning"), warning)),
  );
}

function viewMatch({ tool_name, section, description, score, options }: SuggestOutput["matches"][number]): ui.Block {
  const cells = options.map(({ flags, text }) => [
    ui.code(truncate(flags, LONGEST_FLAGS)),
    truncate(text, LONGEST_OPTION),
  ]);
  return ui.item(
    [ui.strong(tool_name), ui.dim(`(${section}) `), description],
    ui.dim(score.toFixed(2)),
    cells.length > 0 && ui.rows(cells),
  );
}
