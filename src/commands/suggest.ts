import * as v from "valibot";
import * as ui from "../pipeline/render/document.ts";
import { isOllamaError, toWarning } from "../retrieval/ollama.ts";
import { embeddingSource } from "../retrieval/vectors.ts";
import { type Suggestion, SuggestionSchema } from "../suggest/check/review.ts";
import { DirectorySchema, scanDirectory } from "../suggest/directory.ts";
import { suggestCommands } from "../suggest/generate.ts";
import { Manual } from "../suggest/man/manual.ts";
import type { Match } from "../suggest/matching.ts";
import { isOption } from "../suggest/passages.ts";
import { retrieve } from "../suggest/retrieve.ts";
import { failure, inputError } from "../support/errors.ts";
import { timed } from "../support/log.ts";
import type { Reporter } from "../support/reporter.ts";
import { truncate } from "../support/words.ts";
import { defineCommand } from "./command.ts";
import { count, fraction, negatedSwitch, question, text, toggle, withDefault } from "./parameters.ts";

const OPTIONS_SHOWN = 4;
const LONGEST_OPTION = 300;

const MatchSchema = v.object({
  tool_name: v.string(),
  section: v.string(),
  description: v.string(),
  score: v.number(),
  options: v.array(v.object({ flags: v.string(), text: v.string() })),
});

const OutputSchema = v.object({
  query: v.string(),
  mode: v.picklist(["model", "search"]),
  context: DirectorySchema,
  matches: v.array(MatchSchema),
  suggestions: v.array(SuggestionSchema),
});

type SuggestOutput = v.InferOutput<typeof OutputSchema>;

export const command = defineCommand({
  summary: "Turn a question into a command for this machine",
  details:
    "It searches the local man pages, asks a model on your own Ollama, and checks the answer's tools, flags and " +
    "risk. Without Ollama it lists the pages and options that match. It never runs a command.",
  examples: [
    ["suggest find files larger than 100 MB", "Commands, with the reasons for them"],
    ["suggest --no-generate resume a download", "Only the matching tools and options"],
    ["suggest --print unpack backup.tar.xz", "The bare command"],
  ],
  parameters: {
    question: question("What you want to do, in plain words"),
    count: count("The most commands to suggest (default: up to 3, if the model is fast)", 1, 3),
    tools: withDefault(count("Man pages to match"), 3),
    min_score: withDefault(fraction("The lowest score of a matching page"), 0.35),
    model: text("MODEL", "The Ollama model that writes the commands"),
    embed_model: text("MODEL", "The Ollama model that embeds the pages"),
    generate: negatedSwitch("Only list the matching pages"),
    print: toggle("Print the first command alone, for a shell key binding"),
  },
  output: OutputSchema,

  async run(input, context) {
    const { cwd, env, report } = context;
    if (input.print && input.generate === false) {
      throw inputError("usage", "--print needs a command, and --no-generate makes none", "Drop one of them.");
    }
    const [settings, manual] = await Promise.all([context.settings(), Manual.open(env)]);
    const embedding = embeddingSource(env, settings, input.embed_model);
    const directory = await timed("scan directory", () => scanDirectory(cwd));
    const { matches: found, contenders } = await retrieve(input.question, input.tools, {
      manual,
      directory,
      embedding,
      env,
      report,
    });
    const matches = found.filter(({ score }) => score >= input.min_score);
    if (matches.length === 0) {
      const hint = `Say it in other words, or name a tool${found[0] ? `, or pass --min-score ${found[0].score}` : ""}.`;
      throw failure("no_matching_tools", "no man page on this machine matches the question", hint);
    }

    let suggestions: Suggestion[] = [];
    try {
      if (input.generate !== false) {
        const model = input.model ?? settings.model;
        if (!input.print) context.preview?.(viewPreview(matches.map(describeMatch)));
        using _progress = report.progress(`Asking ${model}`);
        const request = { question: input.question, matches, contenders, directory, count: input.count };
        suggestions = await suggestCommands(request, { ollama: embedding.ollama, model, manual, env, cwd, report });
      }
    } catch (error) {
      if (input.print || !isOllamaError(error)) throw error;
      report.warn(toWarning(error, "only the matching pages are given"));
    }
    if (input.print && suggestions[0]) reportRisks(suggestions[0], report);

    const mode = suggestions.length > 0 ? "model" : "search";
    return { query: input.question, mode, context: directory, matches: matches.map(describeMatch), suggestions };
  },

  view: viewSuggest,
  bare: ({ suggestions: [first] }, { print }) => (print && first ? `${first.command}\n` : undefined),
});

function describeMatch({ file, page, score, passages }: Match): v.InferOutput<typeof MatchSchema> {
  const options = passages.matching
    .filter(isOption)
    .slice(0, OPTIONS_SHOWN)
    .map(({ tag, text }) => ({ flags: truncate(tag, LONGEST_OPTION), text: truncate(text, LONGEST_OPTION) }));
  return { tool_name: file.names[0], section: file.section, description: page.description, score, options };
}

/** With --print, stdout holds only the command, so these go to stderr. */
function reportRisks({ risk_level, risk_reason, warnings }: Suggestion, report: Reporter): void {
  if (risk_level === "destructive")
    report.advise(`this command is destructive${risk_reason ? `: ${risk_reason}` : ""}`);
  for (const warning of warnings) report.advise(warning);
}

const RISK_STYLES = { safe: ui.good, moderate: ui.warn, destructive: ui.bad } as const;
const COLUMN_WIDTHS = { flags: 32, text: 160 };

function viewSuggest({ suggestions, matches }: SuggestOutput): ui.Block[] {
  if (suggestions.length === 0) return [ui.heading("Tools that match"), ...matches.map(viewMatch)];
  const pages = matches.map(({ tool_name, section }) => `${tool_name}(${section})`);
  return [...suggestions.map(viewSuggestion), ui.paragraph(ui.dim(`Man pages consulted: ${pages.join(", ")}`))];
}

/** Each match with its best option, to read while the model works. */
function viewPreview(matches: SuggestOutput["matches"]): ui.Block[] {
  return matches.map((match) => viewMatch({ ...match, options: match.options.slice(0, 1) }));
}

function viewSuggestion(suggestion: Suggestion): ui.Block {
  const { command, title, explanation, flags, risk_level, risk_reason, warnings } = suggestion;
  return ui.item(
    ui.strong(title),
    RISK_STYLES[risk_level](risk_level),
    ui.verbatim(command),
    ui.paragraph(explanation),
    flags.length > 0 && ui.rows(flags.map(({ flag, text }) => [ui.code(flag), text])),
    risk_level === "destructive" && risk_reason && ui.field(ui.bad("risk"), risk_reason),
    warnings.map((warning) => ui.field(ui.warn("warning"), warning)),
  );
}

function viewMatch({ tool_name, section, description, score, options }: SuggestOutput["matches"][number]): ui.Block {
  const cells = options.map(({ flags, text }) => [
    ui.code(truncate(flags, COLUMN_WIDTHS.flags)),
    truncate(text, COLUMN_WIDTHS.text),
  ]);
  return ui.item(
    [ui.strong(tool_name), ui.dim(`(${section}) `), description],
    ui.dim(score.toFixed(2)),
    cells.length > 0 && ui.rows(cells),
  );
}
