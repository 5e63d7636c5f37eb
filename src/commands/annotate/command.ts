import * as v from "valibot";
import { resolveCommit } from "../../git/repository.ts";
import { openLineage } from "../../lineage/index.ts";
import { PENDING } from "../../notes/catalog.ts";
import { blocks, good, paragraph } from "../../pipeline/render/document.ts";
import type { TargetInput } from "../../pipeline/scope/target.ts";
import { decodeText } from "../../support/decode.ts";
import { inputError } from "../../support/errors.ts";
import { memoize } from "../../support/lazy.ts";
import { MAX_NOTE_BYTES } from "../../support/limits.ts";
import { commitSnapshot, openSnapshot } from "../../workspace/snapshot.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { type InputOf, list, optionalArgument, text, toFlag, toggle } from "../parameters.ts";
import { commitLabel } from "../results/commits.ts";
import { idLabel, placeLabel } from "../results/notes.ts";
import { ALLOW_SECRET, LINES, TARGET } from "../target.ts";
import type { Recorded } from "./choose-commit.ts";
import { draftFromFields, draftFromJson, type NoteFields, type RegionDraft, statesSomething } from "./draft.ts";
import { record, scopeToAnnotate, type WorkTree } from "./record.ts";

const ONE_REGION = {
  ...TARGET,
  path: optionalArgument("PATH", TARGET.path.help),
  ...LINES,
  intent: text("TEXT", "What the code is for, and why it is this way"),
  reasoning: text("TEXT", "How you came to it"),
  risk: text("TEXT", "What can go wrong"),
  constraint: list("TEXT", "What must stay true; repeatable"),
  rejected: list("TEXT", "An approach that failed, and why; repeatable"),
  depends_on: list("FILE:ANCHOR=NATURE", "What it assumes about other code; repeatable"),
  related: list("REV:ANCHOR=RELATIONSHIP", "Another note that is related to it; repeatable"),
  tag: list("TAG", "A label to filter by; repeatable"),
};

const parameters = {
  ...ONE_REGION,
  commit: text("REV", "Attach to this commit, not to the last that changed the code"),
  stdin: toggle("Read the note as JSON, with any number of regions"),
  replace: toggle("Overwrite the commit's whole note instead of adding to it"),
  ...ALLOW_SECRET,
};

type Input = InputOf<typeof parameters>;

export const command = defineCommand({
  summary: "Record why code is as it is",
  details:
    "A note on code with uncommitted changes is pending: queries show it at once, and it attaches to the commit that brings the change.",
  examples: [
    ['annotate src/client.ts connect --intent "Opens the one connection"', "Say what it is for"],
    ['annotate src/client.ts connect --constraint "Never retries"', "Or only what must stay true"],
    ["annotate src/client.ts connect", "Write it in your editor"],
    ['annotate src --intent "Core logic" --constraint "Does no I/O"', "For everything in a directory"],
    ["annotate --stdin < note.json", "Several regions at once"],
  ],
  parameters,
  tool: {
    use: "Record what the code does not show: why it is so, what must stay true, what it assumes, what failed.",
    offers: {
      path: "",
      anchor: "",
      lines: "A:B",
      intent: "",
      reasoning: "",
      risk: "",
      constraint: "",
      rejected: "an approach that failed, and why",
      depends_on: "FILE:ANCHOR=what is assumed",
      tag: "",
    },
    requires: ["path"],
    writes: true,
  },
  output: v.object({
    /** The first region's commit, or `pending`. */
    attached_to: v.string(),
    regions: v.array(
      v.object({ id: v.string(), file: v.string(), anchor: v.nullable(v.string()), attached_to: v.string() }),
    ),
  }),
  prompts: true,

  async run(input, context) {
    checkUsage(input, context);
    const workspace = await context.workspace();
    const snapshot = await openSnapshot(workspace.repo);
    const snapshotAt = memoize((commit: string) => commitSnapshot(workspace.repo, commit));
    const code = { workspace, snapshot, snapshotAt, lineage: openLineage(workspace, snapshot) };
    const { recorded, commit } = await (input.stdin ? fromStdin : fromFlags)(code, input, context);
    return {
      attached_to: recorded[0]?.commit ?? commit ?? snapshot.commit ?? PENDING,
      regions: recorded.map(({ region, commit: attached_to }) => ({
        id: region.id,
        file: region.file,
        anchor: region.ast_anchor?.name ?? null,
        attached_to,
      })),
    };
  },

  view: ({ attached_to, regions }) =>
    blocks(
      regions.length === 0 && paragraph(good("Noted"), " on ", commitLabel(attached_to)),
      regions.map(({ id, file, anchor, attached_to: commit }) =>
        paragraph(
          good("Noted "),
          placeLabel(file, anchor),
          idLabel(id),
          commit === PENDING ? ", pending until you commit the change" : [" on ", commitLabel(commit)],
        ),
      ),
    ),
});

interface Outcome {
  readonly recorded: readonly Recorded[];
  readonly commit: string | undefined;
}

function checkUsage(input: Input, { interactive }: Context): void {
  const given = Object.keys(ONE_REGION).find((key) => input[key as keyof typeof ONE_REGION]?.length);
  if (input.stdin && given) {
    const other = given === "path" ? "a PATH" : toFlag(given);
    throw inputError("usage", `--stdin cannot go with ${other}`, "Put it in the JSON.");
  }
  if (input.stdin) return;
  if (input.path === undefined) throw inputError("usage", "PATH is missing", "See `ultragit annotate --help`.");
  if (!statesSomething(input) && !interactive) {
    const hint =
      'Pass --intent "why the code is so", or --constraint, --rejected or --depends-on. On a terminal, an editor opens instead.';
    throw inputError("usage", "--intent is missing", hint);
  }
}

async function fromFlags(code: WorkTree, input: Input, context: Context): Promise<Outcome> {
  const { repo } = code.workspace;
  const commit = input.commit && (await resolveCommit(repo, input.commit));
  const scope = await scopeToAnnotate(code, { ...input, path: input.path ?? "" }, commit);
  const write = (fields: NoteFields): Promise<Recorded[]> =>
    record(code, {
      draft: draftFromFields(scope.path, fields, context.now()),
      scopes: [scope],
      commit,
      replace: input.replace,
      allowSecret: input.allow_secret,
    });
  if (statesSomething(input)) return { recorded: await write(input), commit };
  const { editFields } = await import("./editor.ts");
  return { recorded: await editFields(code.workspace, scope, input, write), commit };
}

async function fromStdin(code: WorkTree, input: Input, context: Context): Promise<Outcome> {
  const draft = draftFromJson(await readWithinLimit(context.stdin()), context.now());
  const named = input.commit ?? draft.commit;
  const commit = named ? await resolveCommit(code.workspace.repo, named) : undefined;
  const scopes = await Promise.all(draft.regions.map((region) => scopeToAnnotate(code, toTarget(region), commit)));
  return {
    recorded: await record(code, { draft, scopes, commit, replace: input.replace, allowSecret: input.allow_secret }),
    commit,
  };
}

function toTarget({ file, anchor, ast_anchor, lines }: RegionDraft): TargetInput {
  const name = anchor ?? ast_anchor?.name;
  return name ? { path: file, anchor: name } : { path: file, lines: lines ? `${lines.start}:${lines.end}` : undefined };
}

async function readWithinLimit(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > MAX_NOTE_BYTES)
      throw inputError("note_too_large", "the input is larger than 1 MiB", "Shorten it, or link to a document.");
    parts.push(chunk);
  }
  return decodeText(Buffer.concat(parts));
}
