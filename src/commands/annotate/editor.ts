import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../git/repository.ts";
import { escapeControls } from "../../pipeline/render/escape.ts";
import { decodeText } from "../../support/decode.ts";
import { asUltragitError, inputError, UltragitError } from "../../support/errors.ts";
import type { NoteFields } from "./draft.ts";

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

const GUIDE = `# Say why the code is as it is. Only the intent is needed; without one, nothing is recorded.
# A field may run over several lines, and those from Constraint on may be repeated.
#   Rejected: an approach that failed, and why
#   Depends-on: FILE:ANCHOR=what this code assumes about it
#   Related: REV:ANCHOR=how the two notes relate`;

/** Opens git's editor and hands what was written to `record`. If that fails, the text stays where the error says. */
export async function editFields<T>(
  repo: Repository,
  target: string,
  given: Partial<NoteFields>,
  record: (fields: NoteFields) => Promise<T>,
): Promise<T> {
  const path = join(repo.gitDir, `ULTRAGIT_EDITMSG-${process.pid}`);
  const template = formatTemplate(target, given);
  writeFileSync(path, template);
  try {
    await runEditor(repo, path);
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

function formatTemplate(target: string, given: Partial<NoteFields>): string {
  const fields = Object.entries(LABELS).flatMap(([key, label]) => {
    const values = [given[key as Key] ?? []].flat();
    return (values.length > 0 ? values : [""]).map((value) => `${label}: ${value}`);
  });
  return `${fields.join("\n")}\n\n# A note on ${escapeControls(target).replaceAll("\n", " ")}\n#\n${GUIDE}\n`;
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
  const intent = one("intent");
  if (!intent)
    throw inputError("empty_note", "nothing was recorded, since the intent is empty", "Write it after `Intent:`.");
  return {
    intent,
    reasoning: one("reasoning"),
    risk: one("risk"),
    constraint: all("constraint"),
    rejected: all("rejected"),
    depends_on: all("depends_on"),
    related: all("related"),
    tag: all("tag"),
  };
}

async function runEditor({ git }: Repository, path: string): Promise<void> {
  const editor = await git.line(["var", "GIT_EDITOR"]);
  if (!editor) throw inputError("no_editor", "no editor is set", "Set EDITOR, or pass --intent.");
  // As in git, the user's own setting is a shell command, and the path is only ever its argument.
  const child = Bun.spawn(["sh", "-c", `${editor} "$@"`, editor, path], {
    env: git.env,
    stdio: ["inherit", "inherit", "inherit"],
  });
  if ((await child.exited) !== 0)
    throw inputError("editor_failed", `the editor (${editor}) failed`, "Nothing was recorded.");
}
