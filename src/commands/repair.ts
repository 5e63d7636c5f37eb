import * as v from "valibot";
import { readHead, resolveCommit } from "../git/repository.ts";
import { PENDING } from "../notes/catalog.ts";
import { correctRegion } from "../notes/corrections.ts";
import { dropPending } from "../notes/pending.ts";
import { carryNotes } from "../notes/rewrite/carry.ts";
import { onSomeBranch } from "../notes/source/orphans.ts";
import { NoteTree } from "../notes/tree.ts";
import { blocks, code, dim, good, heading, item, paragraph, rows } from "../pipeline/render/document.ts";
import { inputError } from "../support/errors.ts";
import { counted } from "../support/words.ts";
import { refreshNotes } from "../upkeep/index.ts";
import { assessPending } from "../upkeep/pending/assess.ts";
import { describeDiscarded } from "../upkeep/pending/discarded.ts";
import { attachPending } from "../upkeep/pending/settle.ts";
import { MATCH_METHODS } from "../upkeep/repair/match.ts";
import { DEFAULT_SCAN_LIMIT, planNamedRepair, planRepair, type RepairPlan } from "../upkeep/repair/repair.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { defineCommand } from "./command.ts";
import { count, type InputOf, text, toggle, withDefault } from "./parameters.ts";
import { commitLabel } from "./results/commits.ts";
import { idLabel, placeLabel } from "./results/notes.ts";

const parameters = {
  dry_run: toggle("Say what would be done, and write nothing"),
  from: text("REV", "With --onto: the last of the commits that were rewritten, or the id of a pending note"),
  onto: text("REV", "With --from: the commit that took their place"),
  drop: text("ID", "Delete this pending note, whose edit was discarded"),
  scan_limit: withDefault(
    count("Look for the new commits among this many of the newest; 0 for all"),
    DEFAULT_SCAN_LIMIT,
  ),
};

const METHOD_LABELS = {
  named: "named with --from and --onto",
  identity: "recorded by the tool that rewrote it",
  authorship: "same author, date and subject",
  patch: "same change",
  file: "same change to the file",
  unit: "same code",
  edit: "same edit, among others",
  branch: "with the rest of its branch",
} satisfies Record<(typeof MATCH_METHODS)[number], string>;

export const command = defineCommand({
  summary: "Reattach notes whose commits were rewritten elsewhere, as by a squash merge",
  details: "It matches by content and asks no forge. The hooks run it after every pull. The old notes are kept.",
  examples: [
    ["repair --dry-run", "See what it would do"],
    ["repair", "Then `ultragit sync` shares the result"],
    ["repair --from topic --onto HEAD", "When you know which commit took the place of a branch"],
  ],
  parameters,
  output: v.object({
    dry_run: v.boolean(),
    reattached: v.array(v.object({ from: v.string(), onto: v.string(), matched_by: v.picklist(MATCH_METHODS) })),
    /** Notes on commits that no branch has, and that match nothing. */
    unplaced: v.array(
      v.object({
        commit: v.string(),
        summary: v.string(),
        regions: v.array(v.object({ file: v.string(), anchor: v.nullable(v.string()), intent: v.string() })),
      }),
    ),
    /** The pending note that `--drop` named. */
    dropped: v.optional(v.string()),
  }),

  async run(input, context) {
    const workspace = await context.workspace();
    await refreshNotes(workspace);
    const pending = await repairPending(workspace, input);
    if (pending) return { dry_run: input.dry_run, reattached: [], unplaced: [], dropped: undefined, ...pending };
    const { placements, unplaced } = await makePlan(workspace, input);
    const message = "Reattach notes";
    const done = new Set(await carryNotes(workspace, placements, { message, dryRun: input.dry_run }));
    const elsewhere = await onSomeBranch(
      workspace.repo,
      unplaced.map(({ note }) => note.commit),
    );
    return {
      dry_run: input.dry_run,
      dropped: undefined,
      reattached: placements
        .filter((placement) => done.has(placement))
        .map(({ from, to, method }) => ({ from, onto: to, matched_by: method })),
      unplaced: unplaced
        .filter(({ note }) => !elsewhere.has(note.commit))
        .map(({ note, regions }) => ({
          commit: note.commit,
          summary: note.summary,
          regions: regions.map((region) => ({
            file: region.file,
            anchor: region.ast_anchor?.name ?? null,
            intent: correctRegion(region).intent,
          })),
        })),
    };
  },

  view: ({ dry_run, reattached, unplaced, dropped }) =>
    blocks(
      dropped && paragraph(good(dry_run ? "Would drop" : "Dropped"), " the pending note", idLabel(dropped)),
      !dropped && reattached.length + unplaced.length === 0 && paragraph(dim("Every stored note is in its place.")),
      reattached.length > 0 && [
        paragraph(good(dry_run ? "Would reattach" : "Reattached"), ` ${counted(reattached.length, "note")}:`),
        rows(
          reattached.map((each) => [
            [commitLabel(each.from), " → ", commitLabel(each.onto)],
            dim(METHOD_LABELS[each.matched_by]),
          ]),
        ),
      ],
      unplaced.length > 0 && [
        heading("Could not place"),
        unplaced.map(({ commit, summary, regions }) =>
          item(
            [commitLabel(commit), ` ${summary}`],
            null,
            regions.map(({ file, anchor, intent }) => paragraph(placeLabel(file, anchor), `: ${intent}`)),
          ),
        ),
        paragraph("If you know what became of one: ", code("ultragit repair --from OLD --onto NEW")),
        paragraph("If it was abandoned: ", code("git notes --ref ultragit remove OLD")),
      ],
    ),
});

/** Attaches or drops the pending note that the input names. Undefined if it names none. */
async function repairPending(
  workspace: Workspace,
  { from, onto, drop, dry_run }: InputOf<typeof parameters>,
): Promise<{ dropped: string } | { reattached: [{ from: string; onto: string; matched_by: "named" }] } | undefined> {
  if (drop !== undefined && (from ?? onto) !== undefined) {
    throw inputError("usage", "--drop cannot go with --from or --onto", "Give one of them.");
  }
  const id = drop ?? (onto === undefined ? undefined : from);
  const found = id === undefined ? undefined : (await assessPending(workspace)).find(({ region }) => region.id === id);
  if (!found) {
    if (drop === undefined) return undefined;
    throw inputError(
      "unknown_id",
      `no pending note has the id "${drop}"`,
      "Give the whole id, as `ultragit doctor` lists it.",
    );
  }
  if (onto === undefined) {
    if (!dry_run) dropPending(workspace.repo, [found.pending]);
    return { dropped: found.region.id };
  }
  const note = await found.noteOn(await resolveCommit(workspace.repo, onto));
  if (!dry_run) await attachPending(workspace, [{ pending: found.pending, note }]);
  return { reattached: [{ from: PENDING, onto: note.commit, matched_by: "named" }] };
}

async function makePlan(
  workspace: Workspace,
  { from, onto, scan_limit }: InputOf<typeof parameters>,
): Promise<RepairPlan> {
  const { repo } = workspace;
  if (from !== undefined && onto !== undefined) {
    return planNamedRepair(workspace, await resolveOldCommit(workspace, from), await resolveCommit(repo, onto));
  }
  if (from !== undefined || onto !== undefined)
    throw inputError("usage", "--from and --onto go together", "Give both.");
  for (const { message, fix } of await describeDiscarded(await assessPending(workspace))) {
    workspace.report.advise(`${message}. ${fix}`);
  }
  const head = await readHead(repo);
  if (repo.shallow) workspace.report.warn("this clone is shallow, so notes on older commits look like orphans");
  return head ? planRepair(workspace, head, scan_limit) : { placements: [], unplaced: [] };
}

/** The commit may be gone, and known only by its note. */
async function resolveOldCommit({ repo }: Workspace, revision: string): Promise<string> {
  try {
    return await resolveCommit(repo, revision);
  } catch (error) {
    const entries = /^[0-9a-f]{4,}$/.test(revision) ? await Array.fromAsync((await NoteTree.open(repo)).entries()) : [];
    const [only, another] = entries.filter(({ commit }) => commit.startsWith(revision));
    if (!only || another) throw error;
    return only.commit;
  }
}
