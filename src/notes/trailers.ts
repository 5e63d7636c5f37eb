import { posix } from "node:path";
import { type Commit, readCommit } from "../git/commits.ts";
import { changedFiles } from "../git/tree-diff.ts";
import { loadSourceFile } from "../source/source-file.ts";
import { isDefined, unique } from "../support/collections.ts";
import { contentId } from "../support/json.ts";
import { findUnits } from "../syntax/anchors.ts";
import type { Unit } from "../syntax/unit.ts";
import { defineFact } from "../workspace/cache.ts";
import { commitSnapshot, treeName } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { splitCodeRef } from "./dialects.ts";
import { type Dependency, emptyNote, type Note, REGION_ID_LENGTH, type Region } from "./format.ts";
import { mergeNotes } from "./merge.ts";

/** `Constraint:`, `Rejected:` and `Depends-on:` in a commit message count as a note on the units that it changed. */

export const TRAILER_KEYS: readonly string[] = ["constraint", "rejected", "depends-on"];

const ORIGIN = "trailer";

/** If a commit changes more files than this, its trailers apply to their common directory. */
const MAX_FILES = 100;

const changedCodeKey = defineFact<[commit: string], ChangedCode[] | undefined>("changed places");

interface Trailer {
  readonly key: string;
  readonly value: string;
}

/**
 * Reads every paragraph that holds only trailers, not just the last, because a squash joins messages and may indent
 * them. Prose that happens to start with a trailer's key is ignored.
 */
export function parseTrailers(body: string): Trailer[] {
  return body.split(/\n\s*\n/).flatMap((paragraph) => {
    const indent = /^ */.exec(paragraph)?.[0].length ?? 0;
    const lines = paragraph.split(new RegExp(`\\n(?! {${indent}}[ \\t])`)).map((line) => line.trim());
    const fields = lines.map((line) => /^([\w-]+):\s+(\S.*)$|^\(cherry picked from /s.exec(line));
    if (fields.includes(null)) return [];
    return fields
      .map((field) => ({ key: field?.[1]?.toLowerCase() ?? "", value: field?.[2]?.replace(/\s+/g, " ") ?? "" }))
      .filter(({ key }) => TRAILER_KEYS.includes(key));
  });
}

/** A commit's stored note together with its trailers. */
export async function withTrailers(
  workspace: Workspace,
  id: string,
  stored: Note | undefined,
): Promise<Note | undefined> {
  const extra = await readTrailerNote(workspace, id, stored);
  return stored && extra ? mergeNotes(stored, extra) : (stored ?? extra);
}

/** A note with the trailers that `stored` lacks. A squash or a correction may have stored some. */
export async function readTrailerNote(workspace: Workspace, id: string, stored?: Note): Promise<Note | undefined> {
  const commit = await readCommit(workspace.repo, id);
  const trailers = commit && commit.parents.length <= 1 ? parseTrailers(commit.body) : [];
  if (!commit || trailers.length === 0) return undefined;

  const taken = stored?.regions.filter(({ origin }) => origin === ORIGIN) ?? [];
  const valuesOf = (key: string, known: readonly string[] = []): string[] =>
    unique(trailers.flatMap((each) => (each.key === key && !known.includes(each.value) ? [each.value] : [])));
  const stated = taken.flatMap((region) => region.constraints ?? []).map(({ text }) => text);
  const constraints = valuesOf("constraint", stated).map((text) => ({ text, source: "author" as const }));
  const rejected = valuesOf(
    "rejected",
    taken.flatMap((region) => region.rejected ?? []),
  );
  const depended = taken.flatMap((region) => region.semantic_dependencies ?? []).map((each) => contentId(each, 16));
  const dependencies = (
    await Promise.all(valuesOf("depends-on").map((text) => parseDependency(workspace, commit, text)))
  )
    .flat()
    .filter((dependency) => !depended.includes(contentId(dependency, 16)));
  const claims = {
    ...(constraints.length > 0 && { constraints }),
    ...(rejected.length > 0 && { rejected }),
    ...(dependencies.length > 0 && { semantic_dependencies: dependencies }),
  };
  if (Object.keys(claims).length === 0) return undefined;

  const { timestamp, author, subject } = commit;
  const changed = await workspace.cache.remember(changedCodeKey(id), () => findChangedCode(workspace, commit));
  const regions = (changed ?? []).map(
    (code): Region => ({
      // Uses only what a rebase or cherry-pick keeps, so that the new commit gives the same id.
      id: contentId([timestamp, code.file, code.ast_anchor ?? null, claims], REGION_ID_LENGTH),
      timestamp,
      author,
      context_level: "enhanced",
      provenance: { operation: "initial" },
      origin: ORIGIN,
      ...code,
      intent: subject,
      ...claims,
    }),
  );
  const kept = regions.filter((region) => !stored?.removed?.includes(region.id));
  return kept.length > 0 ? { ...emptyNote(id, timestamp), regions: kept } : undefined;
}

/** `FILE[:ANCHOR][=NATURE]`. Gerrit and Zuul use the same key for other changes, whose addresses name no file. */
async function parseDependency(workspace: Workspace, commit: Commit, text: string): Promise<Dependency[]> {
  const [place = "", nature] = text.split(/\s*=\s*(.*)| +(?:--?|–|—) +(.*)/s).filter((part) => part !== undefined);
  const { file: typed, anchor } = splitCodeRef(place);
  const file = posix.normalize(typed).replace(/(.)\/$/, "$1");
  const snapshot = commitSnapshot(workspace.repo, commit.id);
  if (file.startsWith("..") || !(await snapshot.kindOf(file))) return [];
  const source = anchor ? await loadSourceFile(workspace, snapshot, file) : undefined;
  const [unit, another] = findUnits(source?.units ?? [], anchor);
  return [{ file, anchor: unit && !another ? unit.name : anchor, nature: nature || "depends on it" }];
}

interface ChangedCode extends Pick<Region, "ast_anchor" | "lines" | "fingerprint"> {
  readonly file: string;
}

/** The changed units, or else the changed files. Undefined if this clone lacks the objects. */
async function findChangedCode(
  workspace: Workspace,
  { id, parents: [parent] }: Commit,
): Promise<ChangedCode[] | undefined> {
  const { repo } = workspace;
  if (parent && !(await repo.objects.idOf(parent))) return undefined;
  const changes = await changedFiles(repo, treeName(repo, parent), id);
  const files = changes.filter(({ after }) => after).map(({ path }) => path);
  if (changes.length > MAX_FILES) return [{ file: commonDirectory(files) }];
  const blobs = changes.flatMap(({ before, after }) => [before, after]).filter(isDefined);
  if ((await Promise.all(blobs.map((blob) => repo.objects.idOf(blob)))).includes(undefined)) return undefined;

  const unitsAt = async (commit: string | undefined, file: string): Promise<readonly Unit[]> =>
    (commit && (await loadSourceFile(workspace, commitSnapshot(repo, commit), file))?.units) || [];
  // A unit of a deleted file is not new in the file that it was renamed to.
  const deleted = await Promise.all(changes.filter(({ after }) => !after).map(({ path }) => unitsAt(parent, path)));
  const units = files.map(async (file) =>
    changedUnits([...(await unitsAt(parent, file)), ...deleted.flat()], await unitsAt(id, file)).map(
      ({ type, name, signature, lines, fingerprint }): ChangedCode => ({
        file,
        ast_anchor: { type, name, signature },
        lines: { ...lines },
        fingerprint,
      }),
    ),
  );
  const changed = (await Promise.all(units)).flat();
  return changed.length > 0 ? changed : files.map((file) => ({ file }));
}

/** A new class is listed in place of its members. For an existing class, its changed members are listed. */
function changedUnits(before: readonly Unit[], after: readonly Unit[]): Unit[] {
  const versions = new Set(before.map(({ name, fingerprint }) => `${name} ${fingerprint}`));
  const names = new Set(before.map(({ name }) => name));
  const changed = after.filter(({ name, fingerprint }) => !versions.has(`${name} ${fingerprint}`));
  const ownerOf = ({ parent }: Unit): Unit | undefined => (parent === null ? undefined : after[parent]);
  const isNew = (unit: Unit | undefined): boolean => unit !== undefined && !names.has(unit.name);
  const owners = new Set(changed.map(ownerOf));
  return changed.filter((unit) => !isNew(ownerOf(unit)) && (isNew(unit) || !owners.has(unit)));
}

function commonDirectory(files: readonly string[]): string {
  let directory = posix.dirname(files[0] ?? ".");
  while (directory !== "." && !files.every((file) => file.startsWith(`${directory}/`))) {
    directory = posix.dirname(directory);
  }
  return directory;
}
