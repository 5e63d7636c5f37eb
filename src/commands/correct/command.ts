import * as v from "valibot";
import { getIdentity } from "../../git/identity.ts";
import type { Correction } from "../../notes/format.ts";
import { refuseSecrets } from "../../notes/secrets.ts";
import { good, paragraph } from "../../pipeline/render/document.ts";
import { inputError } from "../../support/errors.ts";
import { defineCommand } from "../command.ts";
import { type InputOf, text, toFlag } from "../parameters.ts";
import { openPorts } from "../query.ts";
import { commitLabel } from "../results/commits.ts";
import { idLabel, placeLabel } from "../results/notes.ts";
import { ALLOW_SECRET, LINES, TARGET } from "../target.ts";
import { findStatements, KINDS, type Statement } from "./statements.ts";
import { storeCorrections } from "./store.ts";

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
