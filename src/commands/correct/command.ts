import * as v from "valibot";
import { getIdentity } from "../../git/identity.ts";
import { PENDING } from "../../notes/catalog.ts";
import { correctRegion } from "../../notes/corrections.ts";
import { storable } from "../../notes/draft.ts";
import type { Correction, Note, Region } from "../../notes/format.ts";
import { mergeNotes } from "../../notes/merge.ts";
import { dropPending, listPending, savePending } from "../../notes/pending.ts";
import { refuseSecrets } from "../../notes/secrets.ts";
import { addNotes } from "../../notes/store.ts";
import { good, paragraph } from "../../pipeline/render/document.ts";
import type { ScoredNote } from "../../pipeline/score/index.ts";
import { failure, inputError } from "../../support/errors.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { defineCommand } from "../command.ts";
import { type InputOf, text, toFlag } from "../parameters.ts";
import { openPorts } from "../query.ts";
import { commitLabel } from "../results/commits.ts";
import { idLabel, placeLabel } from "../results/notes.ts";
import { ALLOW_SECRET, LINES, TARGET } from "../target.ts";
import { findStatements, KINDS, type Statement } from "./statements.ts";

const parameters = {
  ...TARGET,
  ...LINES,
  reason: text("TEXT", "Why; it is kept with the note"),
  retire: text("ID", "End this note, constraint or dependency"),
  confirm: text("ID", "Say that this note holds for today's code"),
  amend: text("ID", "Reword this note's intent, or this constraint or dependency"),
  text: text("TEXT", "With --amend: the new wording"),
  ...ALLOW_SECRET,
};

type Input = InputOf<typeof parameters>;

const ACTIONS = {
  flag: { type: "flag", done: "Flagged" },
  retire: { type: "remove", done: "Retired" },
  confirm: { type: "confirm", done: "Confirmed" },
  amend: { type: "amend", done: "Reworded" },
} as const;

type Action = keyof typeof ACTIONS;

const FIELDS = { note: "region", constraint: "constraints", dependency: "semantic_dependencies" } as const;

export const command = defineCommand({
  summary: "Flag a note as doubtful, or retire, confirm or reword it",
  details:
    "`read` and `deps` show the ids, and `summary --stale` finds the notes that need this. The original stays in the note.",
  examples: [
    ['correct db.ts connect --reason "The pool made this untrue"', "Flag its newest note"],
    ['correct db.ts connect --retire 3f9a1c2 --reason "TLS 1.2 is gone"', "End a constraint"],
    ["correct db.ts connect --confirm 8d41b07e55aa", "The code changed, and the note still holds"],
    ['correct db.ts connect --amend 3f9a1c2 --text "At most 8 at once"', "Reword"],
  ],
  parameters,
  tool: {
    use: "Flag a wrong or outdated note; or retire, confirm or amend a note, constraint or dependency by its id.",
    offers: { path: "", anchor: "", reason: "", retire: "id", confirm: "id", amend: "id", text: "new wording" },
    requires: ["reason"],
    writes: true,
  },
  output: v.object({
    action: v.picklist(Object.keys(ACTIONS) as Action[]),
    /** A constraint that several notes state is corrected in each. */
    corrected: v.array(
      v.object({
        id: v.string(),
        kind: v.picklist(KINDS),
        /** As it read before. */
        text: v.string(),
        file: v.string(),
        anchor: v.nullable(v.string()),
        commit: v.string(),
      }),
    ),
  }),

  async run(input, context) {
    const action = chooseAction(input);
    if (!input.allow_secret) refuseSecrets({ "--reason": input.reason, "--text": input.text }, "the correction");
    const workspace = await context.workspace();
    const ports = await openPorts(workspace);
    const found = await findStatements(workspace, ports, input, action === "flag" ? undefined : input[action]);
    const statements = action === "confirm" ? found.slice(0, 1) : found;
    const author = getIdentity(workspace.repo.git.env, workspace.config).name;
    const timestamp = timeAfter(statements, context.now());
    const additions = statements.map((statement) => ({
      scored: statement.scored,
      correction: { ...buildCorrection(action, statement, input), timestamp, author },
    }));
    await storeCorrections(workspace, additions);
    const corrected = statements.map(({ id, kind, text, scored: { place, commit } }) => ({
      id,
      kind,
      text,
      file: place.file,
      anchor: place.anchor || null,
      commit,
    }));
    return { action, corrected };
  },

  view: ({ action, corrected }) =>
    corrected.map(({ id, kind, text, file, anchor, commit }) =>
      paragraph(
        good(ACTIONS[action].done),
        ` the ${kind} of `,
        placeLabel(file, anchor),
        " on ",
        commitLabel(commit),
        `: ${text}`,
        idLabel(id),
      ),
    ),
});

function chooseAction(input: Input): Action {
  const [action = "flag", another] = (["retire", "confirm", "amend"] as const).filter(
    (key) => input[key] !== undefined,
  );
  if (another) throw inputError("usage", `${toFlag(action)} cannot go with ${toFlag(another)}`, "Give one of them.");
  if ((action === "amend") !== (input.text !== undefined)) {
    throw inputError("usage", "--amend and --text go together", 'Write --amend ID --text "the new wording".');
  }
  if (input.reason === undefined && (action === "flag" || action === "retire")) {
    throw inputError("usage", "--reason is missing", 'Pass --reason "why the note no longer holds".');
  }
  return action;
}

type Change = Pick<Correction, "field" | "correction_type" | "reason" | "target_value" | "replacement" | "fingerprint">;

function buildCorrection(action: Action, { id, kind, scored: { place } }: Statement, input: Input): Change {
  if (action === "confirm" && place.match === "gone") {
    throw inputError("anchor_not_found", "the code that this note describes is gone", `Retire it with --retire ${id}.`);
  }
  return {
    field: kind === "note" && action === "amend" ? "intent" : FIELDS[kind],
    correction_type: ACTIONS[action].type,
    reason: input.reason ?? "",
    ...(kind !== "note" && { target_value: id }),
    ...(action === "amend" && { replacement: input.text }),
    ...(action === "confirm" && place.unit && { fingerprint: place.unit.fingerprint }),
  };
}

/** The latest correction wins, so it must come after those that it saw, however wrong somebody's clock is. */
function timeAfter(statements: readonly Statement[], now: Date): string {
  const seen = statements.flatMap(({ scored: { region } }) => [region, ...(region.corrections ?? [])]);
  return new Date(Math.max(now.getTime(), ...seen.map(({ timestamp }) => Date.parse(timestamp) + 1))).toISOString();
}

interface Addition {
  readonly scored: ScoredNote;
  readonly correction: Correction;
}

/** A note that came from a commit's trailers is stored whole, since a message has no room for a correction. */
async function storeCorrections(workspace: Workspace, additions: readonly Addition[]): Promise<void> {
  const { repo, report } = workspace;
  const withCorrection = (note: Note, region: Region, { correction }: Addition): Note =>
    mergeNotes(note, { ...note, regions: [{ ...region, corrections: [correction] }] });

  const stored = additions.filter(({ scored }) => scored.commit !== PENDING);
  const notes = stored.map((addition) => withCorrection(addition.scored.note, addition.scored.region, addition));
  if (notes.length > 0) await addNotes(workspace, notes, { message: "Correct a note" });

  for (const addition of additions.filter(({ scored }) => scored.commit === PENDING)) {
    const pending = listPending(repo, report).find(({ note }) => note.regions[0]?.id === addition.scored.region.id);
    if (!pending) throw failure("notes_busy", "the pending note has just been attached", "Run the command again.");
    const note = withCorrection(pending.note, pending.note.regions[0] as Region, addition);
    storable(note);
    // A retired pending note is deleted: no other clone has it, and its code may never be committed.
    if (note.regions.every((region) => correctRegion(region).retired)) dropPending(repo, [pending]);
    else savePending(repo, [{ ...pending, note }]);
  }
}
