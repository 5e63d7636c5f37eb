import { resolve } from "node:path";
import * as v from "valibot";
import { refuseSecrets } from "../../notes/secrets.ts";
import { addNotes } from "../../notes/store.ts";
import { paragraph } from "../../pipeline/render/document.ts";
import { unique } from "../../support/collections.ts";
import { decodeText } from "../../support/decode.ts";
import { inputError, messageOf, UltragitError } from "../../support/errors.ts";
import { MAX_IMPORT_LINE_BYTES } from "../../support/limits.ts";
import { counted, shortCommit } from "../../support/words.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { optionalArgument, text, toggle } from "../parameters.ts";
import { ALLOW_SECRET } from "../target.ts";
import { notesFromLines, notesFromRef } from "./sources.ts";

const NEWLINE = 0x0a;

export const command = defineCommand({
  summary: "Add notes from an export, or convert git-chronicle's",
  examples: [
    ["import notes.jsonl", "Merge an export into this repository"],
    ["import --ref refs/notes/chronicle", "Convert git-chronicle's notes"],
  ],
  parameters: {
    file: optionalArgument("FILE", "JSON Lines from `ultragit export` (default: standard input)"),
    ref: text("REF", "Convert the notes in this ref instead"),
    replace: toggle("Overwrite each commit's note instead of adding to it"),
    ...ALLOW_SECRET,
  },
  output: v.object({
    /** Commits whose note gained something, and those whose note already had it all. */
    imported: v.number(),
    unchanged: v.number(),
    skipped: v.number(),
    regions: v.number(),
  }),

  async run({ file, ref, replace, allow_secret }, context) {
    if (file !== undefined && ref !== undefined)
      throw inputError("usage", "--ref cannot be used with a FILE", "Give one of them.");
    const workspace = await context.workspace();
    const { notes, skipped } =
      ref === undefined
        ? { notes: await notesFromLines(workspace.repo, await readInput(file, context)), skipped: 0 }
        : await notesFromRef(workspace, ref);
    for (const note of allow_secret ? [] : notes) refuseSecrets(note, `the note on ${note.commit}`);
    if (notes.length + skipped === 0) context.report.advise("there were no notes to import");
    using _progress = context.report.progress("Storing notes");
    const changed = await addNotes(workspace, notes, { message: "Import notes", replace });

    const commits = unique(notes.map(({ commit }) => commit));
    const found = await Promise.all(commits.map((commit) => workspace.repo.objects.idOf(commit)));
    const absent = commits.filter((_, index) => !found[index]);
    if (absent.length > 0) {
      const some = absent.slice(0, 5).map(shortCommit).join(", ");
      context.report.advise(`${counted(absent.length, "note")} stored for commits that this clone lacks: ${some}`);
    }
    const regions = notes.reduce((sum, note) => sum + note.regions.length, 0);
    return { imported: changed.length, unchanged: commits.length - changed.length, skipped, regions };
  },

  view: ({ imported, unchanged, skipped }) => [
    paragraph(
      `Imported ${counted(imported, "note")}`,
      unchanged > 0 && `; ${unchanged} already here`,
      skipped > 0 && `; ${skipped} skipped`,
      ".",
    ),
  ],
});

async function readInput(file: string | undefined, context: Context): Promise<string> {
  if (file === undefined && context.interactive)
    throw inputError("usage", "there is nothing to import", "Name a FILE or a --ref.");
  if (file === undefined || file === "-") return readLines(context.stdin());
  try {
    return await readLines(Bun.file(resolve(context.cwd, file)).stream());
  } catch (error) {
    if (error instanceof UltragitError) throw error;
    const hint = "Name a file that `ultragit export` wrote.";
    throw inputError("file_not_found", `cannot read "${file}": ${messageOf(error)}`, hint);
  }
}

/** Stops reading at a line that is too long. */
async function readLines(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const parts: Uint8Array[] = [];
  let [line, length] = [1, 0];
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, start);
      length += (end < 0 ? chunk.length : end) - start;
      if (length > MAX_IMPORT_LINE_BYTES) {
        const hint = "A note has at most 1 MiB. Put each on a line of its own, as `ultragit export` does.";
        throw inputError("invalid_import", `nothing was imported: line ${line} is longer than 16 MiB`, hint);
      }
      if (end < 0) break;
      [line, length, start] = [line + 1, 0, end + 1];
    }
    parts.push(chunk);
  }
  return decodeText(Buffer.concat(parts));
}
