import { NoteTree, readNotes, unreadableNote } from "../notes/tree.ts";
import { counted } from "../support/words.ts";
import { refreshNotes } from "../upkeep/index.ts";
import { defineTextCommand } from "./command.ts";
import { choice } from "./parameters.ts";

export const command = defineTextCommand({
  summary: "Print every note as JSON Lines",
  examples: [["export > notes.jsonl", "Back the notes up"]],
  parameters: { format: choice(["jsonl", "json"], "Both give JSON Lines") },
  async *write(_, context) {
    const workspace = await context.workspace();
    const pending = await refreshNotes(workspace);
    if (pending.length > 0)
      context.report.warn(`left out ${counted(pending.length, "pending note")}; commit the code first`);
    const tree = await NoteTree.open(workspace.repo);
    for await (const { commit, note, problem } of readNotes(workspace.repo, tree.entries())) {
      if (problem) context.report.warn(unreadableNote(commit, problem));
      if (note) yield `${JSON.stringify({ commit_sha: commit, timestamp: note.timestamp, annotation: note })}\n`;
    }
  },
});
