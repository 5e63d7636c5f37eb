import { NoteTree, readNotes, unreadableNote } from "../notes/tree.ts";
import { counted } from "../support/words.ts";
import { catchUp } from "../upkeep/catch-up.ts";
import { settlePending } from "../upkeep/pending.ts";
import { defineTextCommand } from "./command.ts";
import { choice } from "./parameters.ts";

export const command = defineTextCommand({
  summary: "Print every note as JSON Lines",
  examples: [["export > notes.jsonl", "Back the notes up"]],
  parameters: { format: choice(["jsonl", "json"], "Both give JSON Lines") },
  async *write(_, context) {
    const workspace = await context.workspace();
    await catchUp(workspace);
    const pending = await settlePending(workspace);
    if (pending.length > 0)
      context.report.warn(`left out ${counted(pending.length, "pending note")}; commit the code first`);
    const tree = await NoteTree.open(workspace.repo);
    for await (const { commit, note, problem } of readNotes(workspace.repo, tree.entries())) {
      if (problem) context.report.warn(unreadableNote(commit, problem));
      if (note) yield `${JSON.stringify({ commit_sha: commit, timestamp: note.timestamp, annotation: note })}\n`;
    }
  },
});
