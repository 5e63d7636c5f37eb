import * as v from "valibot";
import { openDiff } from "../check/diff.ts";
import { openRange, type Range } from "../check/range.ts";
import { type Change, listDiffChanges, listTargetChanges } from "../check/tests/changes.ts";
import { chooseTests } from "../check/tests/index.ts";
import * as ui from "../pipeline/render/document.ts";
import { takeFirst } from "../support/collections.ts";
import { inputError, UltragitError } from "../support/errors.ts";
import { counted, shellQuote } from "../support/words.ts";
import { openSnapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { listNames, listView } from "./check/lists.ts";
import { defineCommand, toLines } from "./command.ts";
import { count, type InputOf, optionalArgument, text, toggle } from "./parameters.ts";
import { TEST_FIELDS, toShellLine } from "./results/tests.ts";
import { findScope } from "./target.ts";

const FILES_SHOWN = 15;
/** In text, a longer list is cut to half this many, so that the answer ends in a command that is quick to run. */
const MAX_FILES_IN_TEXT = 10;
/** A longer command is of no use on a screen. */
const MAX_LINE_LENGTH = 1000;
const RANGE_SYNTAX = /\.\.(?!\/)|\^!$|^HEAD\b/;

const parameters = {
  range: optionalArgument("RANGE", "A...B for a branch, REV^! for one commit, REV for all since (default: HEAD)"),
  staged: toggle("For what is staged, not the working tree"),
  for: text("PATH", "For a change to this file, directory or unit, not for a diff"),
  top: count("Only the first N test files; 0 for all"),
  print: toggle("Print only the commands, as lines for a shell"),
};

const TestsSchema = v.object({
  ...TEST_FIELDS,
  /** The commands as quoted lines, for a shell in the current directory. */
  shell: v.array(v.string()),
});

export const command = defineCommand({
  summary: "List the tests to run for a change, the most likely first, and the commands that run them",
  details:
    "It lists every test file that may run the changed code, and never runs one. " +
    "A change whose reach cannot be known, such as to a build file, selects them all.",
  examples: [
    ["tests", "For the working tree against HEAD"],
    ["tests main...HEAD --print", "The commands for a branch"],
    ["tests --for Pool::acquire --top 3", "Before changing a function"],
  ],
  parameters,
  tool: { use: "Which tests to run, and how.", offers: { range: "", for: "a path", top: "" }, textOnly: true },
  output: TestsSchema,

  async run(input, context) {
    const workspace = await context.workspace();
    const { sides, changes } = await openChanges(workspace, input);
    const isBrief = context.format === "text" && input.top === undefined && !input.print;
    const { unrun, ...choice } = await chooseTests(workspace, sides, changes, (all) =>
      takeFirst(all, isBrief && all.length > MAX_FILES_IN_TEXT ? MAX_FILES_IN_TEXT / 2 : (input.top ?? 0)),
    );
    if (isBrief && choice.files.length < choice.total) {
      context.report.warn(
        "only the most likely files are listed; --top N lists more, and --print gives the command for all",
      );
    }
    const [first, ...others] = choice.unknown;
    if (first !== undefined) {
      const what = others.length > 0 ? `${first} and ${counted(others.length, "other file")}` : first;
      context.report.advise(`what depends on ${what} cannot be known, so every test is selected`);
    }
    if (unrun.length > 0) {
      context.report.warn(
        `no command runs ${counted(unrun.length, "file")}, such as ${unrun[0]}: the runner is not known`,
      );
    }
    return { ...choice, shell: choice.commands.map((each) => toShellLine(each, workspace.repo.prefix)) };
  },

  view,
  lines: (result) => toLines(result, { files: "file", commands: "command" }),
  bare: ({ shell }, { print }) => (print ? shell.map((line) => `${line}\n`).join("") : undefined),
});

async function openChanges(
  workspace: Workspace,
  input: InputOf<typeof parameters>,
): Promise<{ sides: Pick<Range, "before" | "after">; changes: Change[] }> {
  if (input.for === undefined) {
    const range = await openRange(workspace, input).catch((error: unknown) => {
      throw suggestTarget(error, input.range ?? "");
    });
    return { sides: range, changes: listDiffChanges(await openDiff(workspace, range)) };
  }
  // A second word after --for names a unit in that file or directory, as in other commands.
  if (input.staged || RANGE_SYNTAX.test(input.range ?? "")) {
    throw inputError("usage", "--for cannot go with --staged or a RANGE", "Give one of them.");
  }
  const snapshot = await openSnapshot(workspace.repo);
  const scope = await findScope(workspace, { path: input.for, anchor: input.range }, snapshot);
  return { sides: { before: snapshot, after: snapshot }, changes: await listTargetChanges(scope, snapshot) };
}

/** Most commands take a target as their argument, so one is easily given here in place of a range. */
function suggestTarget(error: unknown, typed: string): unknown {
  if (!(error instanceof UltragitError) || error.code !== "unknown_revision" || RANGE_SYNTAX.test(typed)) return error;
  const hint = `Name a commit or a range. For a file or a unit, run \`ultragit tests --for ${shellQuote(typed)}\`.`;
  return inputError(error.code, error.message, hint);
}

function view({ files, total, shell }: v.InferOutput<typeof TestsSchema>): ui.Block[] {
  const fits = shell.join("\n").length <= MAX_LINE_LENGTH;
  const groups = Map.groupBy(files, ({ likely }) => (likely ? "Likely" : "May run it too"));
  return ui.blocks(
    ui.heading("Tests to run", (files.length < total ? `${files.length} of ` : "") + counted(total, "file")),
    total === 0 && ui.paragraph(ui.dim("No code changed that a test is seen to load or run.")),
    [...groups].map(([title, group], index) => [
      groups.size > 1 && index > 0 && ui.heading(title),
      listView(group, FILES_SHOWN, "file", ({ file, reason, cases }) => [
        ui.code(file),
        [ui.dim(reason), cases.length > 0 && [ui.dim(", in "), listNames(cases, 2)]],
      ]),
    ]),
    shell.length > 0 && ui.heading("Run"),
    shell.length > 0 && fits && ui.verbatim(shell.join("\n")),
    !fits && ui.omission(ui.dim(`--print gives the ${counted(shell.length, "command")}, and --top N a shorter list.`)),
  );
}
