import { loadSourceFile, type SourceFile } from "../source/source-file.ts";
import { anchorOf, unitAtLine } from "../syntax/anchors.ts";
import { sameSignature } from "../syntax/signature.ts";
import type { LineRange, Unit } from "../syntax/unit.ts";
import { commitSnapshot } from "../workspace/snapshot.ts";
import type { LineageContext } from "./context.ts";
import { followLines } from "./lines/line-map.ts";
import type { Place, Reference, SearchDepth } from "./place.ts";
import type { Outcome } from "./units/history.ts";
import type { WalkMode } from "./units/identity.ts";
import { matchUnits } from "./units/match.ts";
import { isAsNamed, unitNamedBy } from "./units/references.ts";

/** If a smaller share of its lines is left, another unit may have reused the name. */
const SURELY_THE_SAME = 0.5;

/** Finds a unit by its name and history, never by its old line numbers, where another unit may be now. */
export async function locate(
  context: LineageContext,
  reference: Reference,
  depth: SearchDepth = "all",
): Promise<Place> {
  const { anchor, lines, commit } = reference;
  const path = await context.paths.currentPath(reference.file, commit);
  const level = anchor ? "unit" : lines ? "lines" : "file";
  const gone: Place = { level, file: path ?? reference.file, anchor, match: "gone" };
  if (path !== undefined && (await context.paths.kindOf(path)) === "directory") {
    return { level: "directory", file: path, anchor: "", match: "exact" };
  }
  const whole: Place = { level: "file", file: gone.file, anchor: "", match: "exact" };
  if (level === "file") return path === undefined ? gone : whole;

  const file = path === undefined ? undefined : await context.file(path);
  const sameNamed = file && anchor ? unitNamedBy(file.units, reference) : undefined;
  const byName = file && sameNamed && atUnit(file, sameNamed, isAsNamed(sameNamed, reference) ? "exact" : "name");
  if (byName && !(await mayHaveReusedName(context, reference, file, sameNamed))) return byName;

  const outcome =
    anchor && !file?.skipped
      ? await followReference(context, reference, depth, byName ? "careful" : "fast")
      : "unknown";
  const followed = await placeOutcome(context, outcome);
  if (followed) return followed.unit === sameNamed ? (byName ?? followed) : followed;
  if (byName) return outcome === "deleted" && !(await mayBeRewrite(context, reference, sameNamed)) ? gone : byName;
  if (outcome === "unfollowed") return { ...gone, unfollowed: true };
  if (!file || outcome !== "unknown" || (anchor && reference.fingerprint && !file.skipped)) return gone;

  // Other writers use anchors that are no unit of ours, such as a heading or a file's own module.
  if (!lines) return file.units.length > 0 ? gone : { ...whole, match: "lines" };
  return (await locateByLines(context, { ...reference, lines }, file, depth)) ?? gone;
}

/** Only our own notes have a fingerprint to compare. Most edits keep the signature and most lines, and need no walk. */
async function mayHaveReusedName(
  context: LineageContext,
  reference: Reference,
  file: SourceFile,
  unit: Unit,
): Promise<boolean> {
  const { fingerprint, signature, lines, commit } = reference;
  if (!fingerprint || fingerprint === unit.fingerprint || !lines || !commit || !context.units) return false;
  if (!sameSignature(unit.signature, signature ?? "")) return true;
  const code = file.text.split("\n", unit.lines.end).slice(unit.lines.start - 1);
  return (await context.units.shareKept({ ...reference, commit }, lines, code.join("\n"))) < SURELY_THE_SAME;
}

/** Whether a unit replaces a deleted one. It does not if both existed at once, as in an `if` and its `else`. */
async function mayBeRewrite({ workspace }: LineageContext, reference: Reference, unit: Unit): Promise<boolean> {
  if (!sameSignature(unit.signature, reference.signature ?? "")) return false;
  const then = await loadSourceFile(workspace, commitSnapshot(workspace.repo, reference.commit), reference.file);
  const twins = then?.units.filter(
    ({ name, signature }) => name === unit.name && sameSignature(signature, unit.signature),
  );
  return (twins?.length ?? 0) < 2;
}

async function followReference(
  { units, snapshot }: LineageContext,
  reference: Reference,
  depth: SearchDepth,
  mode: WalkMode,
): Promise<Outcome> {
  // What a pending note describes is in no commit, but what it points to may be.
  const commit = reference.commit ?? (reference.mayPostdateCommit && snapshot.commit);
  if (!units || !commit) return "unknown";
  const past = { ...reference, commit };
  return depth === "all" ? units.followForward(past, mode) : units.followIfRecent(past, mode);
}

/** An outcome is as of the tip. The work tree may have renamed or moved the file or the unit again. */
async function placeOutcome(context: LineageContext, outcome: Outcome): Promise<Place | undefined> {
  if (typeof outcome === "string") return undefined;
  const path = await context.paths.currentPath(outcome.file, context.snapshot.commit);
  const file = path === undefined ? undefined : await context.file(path);
  const committed = file && (await context.paths.committedVersion(file));
  const then = committed && unitNamedBy(committed.units, outcome);
  const unit =
    then && committed.blob !== file.blob
      ? matchUnits(committed, file).pairs.find(({ before }) => before === then)?.after
      : then;
  if (file && unit) return atUnit(file, unit, "name");
  const move = (await context.uncommittedMoves()).find(
    ({ before }) => before.file.path === outcome.file && before.unit === unitNamedBy(before.file.units, outcome),
  );
  return move
    ? atUnit(move.after.file, move.after.unit, "name")
    : { level: "unit", file: path ?? outcome.file, anchor: outcome.anchor, match: "gone" };
}

function atUnit(file: SourceFile, unit: Unit, match: Place["match"]): Place {
  return { level: "unit", file: file.path, anchor: anchorOf(unit, file.units), unit, lines: unit.lines, match };
}

/** Lines that lay within a function belong to that function, however it is rewritten. Others follow the diff. */
async function locateByLines(
  context: LineageContext,
  reference: Reference & { lines: LineRange },
  now: SourceFile,
  depth: SearchDepth,
): Promise<Place | undefined> {
  const { workspace } = context;
  const { commit, file, lines } = reference;
  const then = commit ? await loadSourceFile(workspace, commitSnapshot(workspace.repo, commit), file) : now;
  if (!then) return undefined;
  const owner = unitAtLine(then.units, lines.start);
  const isCode = owner?.type === "function" || owner?.type === "method";
  const fillsIt = owner?.lines.start === lines.start && owner.lines.end === lines.end;
  if (owner && lines.end <= owner.lines.end && (isCode || fillsIt)) {
    const { name, signature, fingerprint } = owner;
    const ofOwner = { commit, file, anchor: name, signature, fingerprint, lines: owner.lines };
    const place = await locate(context, ofOwner, depth);
    return place.unit && { ...place, match: "lines" };
  }
  const followed = followLines(then.text, now.text, lines);
  if (!followed) return undefined;
  const end = Math.max(followed.start, Math.min(followed.end, now.lineCount));
  return { level: "lines", file: now.path, anchor: "", lines: { start: followed.start, end }, match: "lines" };
}
