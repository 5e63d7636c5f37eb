import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../git/repository.ts";
import { sliceLines } from "../../notes/match/versions.ts";
import { escapeControls } from "../../pipeline/render/escape.ts";
import { rangesOf, type Scope } from "../../source/scope.ts";
import { decodeText } from "../../support/decode.ts";
import { asUltragitError, inputError, UltragitError } from "../../support/errors.ts";
import { counted } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { ask, openPorts } from "../query.ts";
import { echoTarget, targetWords } from "../target.ts";
import { type NoteFields, statesSomething } from "./draft.ts";

const LINES_SHOWN = 40;
const NOTES_SHOWN = 10;

const LABELS = {
  intent: "Intent",
  reasoning: "Reasoning",
  risk: "Risk",
  constraint: "Constraint",
  rejected: "Rejected",
  depends_on: "Depends-on",
  related: "Related",
  tag: "Tag",
} as const satisfies Record<keyof NoteFields, string>;

type Key = keyof typeof LABELS;

const GUIDE = `# Say why the code is as it is. One of Intent, Constraint, Rejected and Depends-on is enough.
# A field may run over several lines, and those from Constraint on may be repeated.
#   Rejected: an approach that failed, and why
#   Depends-on: FILE:ANCHOR=what this code assumes about it
#   Related: REV:ANCHOR=how the two notes relate`;

/** Opens git's editor and hands what was written to `record`. If that fails, the text stays where the error says. */
export async function editFields<T>(
  workspace: Workspace,
  scope: Scope,
  given: Partial<NoteFields>,
  record: (fields: NoteFields) => Promise<T>,
): Promise<T> {
  const { repo } = workspace;
  const editor = await repo.git.line(["var", "GIT_EDITOR"]);
  if (!editor) throw inputError("no_editor", "no editor is set", "Set EDITOR, or pass --intent.");
  const path = join(repo.gitDir, `ULTRAGIT_EDITMSG-${process.pid}`);
  const template = formatTemplate(given, await describeTarget(workspace, scope));
  writeFileSync(path, template);
  try {
    await runEditor(repo, editor, path);
    const result = await record(parseTemplate(decodeText(readFileSync(path))));
    rmSync(path);
    return result;
  } catch (thrown) {
    const { kind, code, message, hint } = asUltragitError(thrown);
    if (readFileSync(path, "utf8") !== template) {
      throw new UltragitError(kind, code, message, `${hint} Your text is kept in ${path}`, thrown);
    }
    rmSync(path);
    throw thrown;
  }
}

function formatTemplate(given: Partial<NoteFields>, background: readonly string[]): string {
  const fields = Object.entries(LABELS).flatMap(([key, label]) => {
    const values = [given[key as Key] ?? []].flat();
    return (values.length > 0 ? values : [""]).map((value) => `${label}: ${value}`);
  });
  const comments = background.flatMap((text) => text.split("\n")).map((line) => `# ${escapeControls(line)}`.trimEnd());
  return `${fields.join("\n")}\n\n${GUIDE}\n#\n${comments.join("\n")}\n`;
}

/** The code that is being annotated, and what its notes already say. */
async function describeTarget(workspace: Workspace, scope: Scope): Promise<string[]> {
  const { notes } = await ask(workspace, scope, { roles: ["describes"] }, await openPorts(workspace));
  const present = notes
    .filter(({ relation, status }) => relation === "direct" && status !== "reverted")
    .slice(0, NOTES_SHOWN)
    .flatMap(({ reading, region }) => [
      ...(reading.isIntentImplied ? [] : [`${LABELS.intent}: ${reading.intent}`]),
      ...reading.constraints.map(({ text }) => `${LABELS.constraint}: ${text}`),
      ...(region.rejected ?? []).map((text) => `${LABELS.rejected}: ${text}`),
      ...reading.dependencies.map(({ file, anchor, text }) => `${LABELS.depends_on}: ${file}:${anchor}=${text}`),
    ]);
  const code = scope.kind === "directory" ? [] : sliceLines(scope.file, rangesOf(scope)[0]);
  const cut = code.length > LINES_SHOWN ? [`… and ${counted(code.length - LINES_SHOWN, "more line")}`] : [];
  const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  return [
    `A note on ${targetWords(echoTarget(scope))}`,
    ...indent([...code.slice(0, LINES_SHOWN), ...cut]),
    ...(present.length > 0 ? ["", "Already noted:", ...indent(present)] : []),
  ];
}

export function parseTemplate(text: string): NoteFields {
  const fields: { key: string; lines: string[] }[] = [{ key: "intent", lines: [] }];
  for (const line of text.split(/\r?\n/).filter((each) => !/^#(\s|$)/.test(each))) {
    const [key, label = ""] =
      Object.entries(LABELS).find(([, name]) => line.toLowerCase().startsWith(`${name.toLowerCase()}:`)) ?? [];
    if (key) fields.push({ key, lines: [line.slice(label.length + 1)] });
    else fields.at(-1)?.lines.push(line);
  }
  const all = (key: Key): string[] =>
    fields
      .filter((field) => field.key === key)
      .map(({ lines }) => lines.join("\n").trim())
      .filter(Boolean);
  const one = (key: Key): string | undefined => all(key).join("\n\n") || undefined;
  const written = {
    intent: one("intent"),
    reasoning: one("reasoning"),
    risk: one("risk"),
    constraint: all("constraint"),
    rejected: all("rejected"),
    depends_on: all("depends_on"),
    related: all("related"),
    tag: all("tag"),
  };
  if (statesSomething(written)) return written;
  throw inputError(
    "empty_note",
    "nothing was recorded, since the note is empty",
    "Write after `Intent:` or `Constraint:`.",
  );
}

async function runEditor({ git }: Repository, editor: string, path: string): Promise<void> {
  if ((await git.runUserCommand(editor, [path])) === 0) return;
  throw inputError(
    "editor_failed",
    `the editor (${editor}) failed`,
    "Nothing was recorded. Check EDITOR, or pass --intent.",
  );
}
