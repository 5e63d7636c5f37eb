/**
 * Blames a directory's files in one pass over their history. A **suspect** is a run of today's lines, with its place in a commit
 * that may have written it. As in `git blame`, each commit passes on to its parents the lines that they have too.
 */

import { availableParallelism } from "node:os";
import { extname } from "node:path";
import { blameFile, type WrittenRun } from "../../git/blame.ts";
import {
  type CommitEdits,
  isPlainPath,
  type LineEdit,
  listSimplifiedCommits,
  type PathFilter,
  type RenameEdits,
  readLineEdits,
  readRenameEdits,
  type SimplifiedCommit,
} from "../../git/line-log.ts";
import { languageOf } from "../../languages/index.ts";
import { inBatches, mapConcurrently } from "../../support/streams.ts";
import { defineFact } from "../../workspace/cache.ts";
import { commitSnapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { FIND_RENAMES } from "../files/renames.ts";

interface Suspect {
  /** The result for today's file. */
  readonly runs: WrittenRun[];
  /** Its first line today, and in the commit. */
  readonly start: number;
  readonly at: number;
  /** Infinity for a run to the end of the file. */
  readonly count: number;
}

/** By the path in the commit. */
type Suspects = Map<string, Suspect[]>;

/** What a commit did to the files, and those that it renamed, by their new paths. */
interface Step extends CommitEdits {
  readonly renames: ReadonlyMap<string, RenameEdits> | undefined;
}

/** The work on lines that have left the files of a pass. */
type LeftOver = () => Promise<void>;

const AT_ONCE = 4;
/** Comparing the versions is most of the work, so the history is cut into stretches for several gits. */
const STRETCHES_AT_ONCE = Math.min(availableParallelism(), 8);
/** Each git must unpack its first version of every file anew, which only a stretch this long repays. */
const MIN_STRETCH = 250;
/** For fewer files, one `git blame` each is quicker. */
const MANY_FILES = 6;

const DIRECTORY_BLAME = defineFact<[commit: string, directory: string], [string, WrittenRun[]][]>("directory blame");

/**
 * The blame of a directory's source files, except those with unusual characters in their names. Empty if they are few.
 *
 * It equals that of `git blame`, unless two branches wrote the same version of a file. Either may then get the credit.
 */
export async function blameDirectory(
  workspace: Workspace,
  tip: string,
  directory: string,
): Promise<Map<string, WrittenRun[]>> {
  const { repo, cache } = workspace;
  const [files, [newest]] = await Promise.all([
    commitSnapshot(repo, tip).filesUnder(directory),
    repo.git.list(["rev-list", "--max-count=1", tip, "--", directory], "\n"),
  ]);
  const sources = files.filter((path) => languageOf(path) && isPlainPath(path));
  if (!newest || sources.length < MANY_FILES) return new Map();
  const blame = async (): Promise<[string, WrittenRun[]][]> => {
    const results = sources.map((path): [string, WrittenRun[]] => [path, []]);
    const suspects: Suspects = new Map(
      results.map(([path, runs]) => [path, [{ runs, start: 1, at: 1, count: Infinity }]]),
    );
    const others = new Set(files.map((path) => extname(path))).difference(
      new Set(sources.map((path) => extname(path))),
    );
    const skipped = [...others].filter((extension) => /^\.\w+$/.test(extension));
    await follow(workspace, newest, suspects, { paths: [directory], skipped });
    return results;
  };
  return new Map(await cache.remember(DIRECTORY_BLAME(newest, directory), blame));
}

async function follow(workspace: Workspace, tip: string, suspects: Suspects, filter: PathFilter): Promise<void> {
  if (suspects.size === 1 || !suspects.keys().every(isPlainPath)) {
    for (const [path, lines] of suspects) await blameAlone(workspace, tip, path, lines);
    return;
  }
  await Array.fromAsync(mapConcurrently(passOn(workspace, tip, suspects, filter), AT_ONCE, (work) => work()));
}

/** Passes the suspects down the history. What is left over is yielded at once, to be done while the pass goes on. */
async function* passOn(
  workspace: Workspace,
  tip: string,
  suspects: Suspects,
  filter: PathFilter,
): AsyncGenerator<LeftOver> {
  const commits = await listSimplifiedCommits(workspace.repo, tip, filter);
  const pass = new Pass(workspace);
  pass.give(commits[0]?.commit, suspects);
  // Stretches differ in cost, so there are two for each git.
  const length = Math.max(MIN_STRETCH, Math.ceil(commits.length / (2 * STRETCHES_AT_ONCE)));
  const read = (stretch: readonly SimplifiedCommit[]): Promise<Step[]> => readSteps(workspace, stretch, filter);
  for await (const steps of mapConcurrently(inBatches(commits, length), STRETCHES_AT_ONCE, read)) {
    for (const step of steps) pass.visit(step);
    yield* pass.leftOver.splice(0);
  }
}

async function readSteps(
  { repo }: Workspace,
  stretch: readonly SimplifiedCommit[],
  filter: PathFilter,
): Promise<Step[]> {
  const commits = await readLineEdits(repo, stretch, filter);
  const adding = commits.filter(({ files }) => files[0]?.values().some(({ status }) => status === "added"));
  const renames = await readRenameEdits(
    repo,
    adding.map(({ commit }) => commit),
    FIND_RENAMES,
  );
  return commits.map((edits) => ({ ...edits, renames: renames.get(edits.commit) }));
}

class Pass {
  readonly leftOver: LeftOver[] = [];
  readonly #waiting = new Map<string | undefined, Suspects>();

  constructor(private readonly workspace: Workspace) {}

  give(commit: string | undefined, suspects: Suspects): void {
    const known: Suspects = this.#waiting.get(commit) ?? new Map();
    const [larger, smaller] = known.size > suspects.size ? [known, suspects] : [suspects, known];
    for (const [path, lines] of smaller) addTo(larger, path, lines);
    this.#waiting.set(commit, larger);
  }

  visit(edits: Step): void {
    const suspects = this.#waiting.get(edits.commit);
    this.#waiting.delete(edits.commit);
    if (!suspects?.size) return;
    const changed: Suspects = new Map();
    for (const path of edits.files[0]?.keys() ?? []) {
      const lines = suspects.get(path);
      if (lines && suspects.delete(path)) changed.set(path, lines);
    }
    this.give(edits.parents[0], suspects);
    if (edits.parents.length > 1 || edits.hidesParent) this.#passMerge(edits, changed);
    else this.#passCommit(edits, changed);
  }

  #passMerge({ commit, parents, hidesParent, files }: CommitEdits, changed: Suspects): void {
    for (const [path, all] of changed) {
      const differences = files.map((each) => each.get(path));
      const same = differences.indexOf(undefined);
      if (same >= 0) this.give(parents[same], new Map([[path, all]]));
      else if (hidesParent || differences.some((each) => each?.status !== "changed" || !each.edits)) {
        this.leftOver.push(() => blameAlone(this.workspace, commit, path, all));
      } else {
        let lines = all;
        for (const [index, parent] of parents.entries()) {
          const { kept, written } = applyEdits(lines, differences[index]?.edits ?? []);
          this.give(parent, new Map([[path, kept]]));
          lines = written;
        }
        attribute(lines, commit);
      }
    }
  }

  #passCommit({ commit, parents: [parent], files: [files], renames }: Step, changed: Suspects): void {
    const [inside, outside]: [Suspects, Suspects] = [new Map(), new Map()];
    for (const [path, lines] of changed) {
      const rename = renames?.get(path);
      const { kept, written } = applyEdits(lines, (rename ?? files?.get(path))?.edits ?? []);
      attribute(written, commit);
      if (rename) addTo(files?.has(rename.from) ? inside : outside, rename.from, kept);
      else if (files?.get(path)?.status === "changed") addTo(inside, path, kept);
    }
    this.give(parent, inside);
    const filter = { paths: [...outside.keys()], skipped: [] };
    if (outside.size > 0) this.leftOver.push(() => follow(this.workspace, `${commit}^`, outside, filter));
  }
}

/** Splits suspects into the lines that the edits wrote, and the others, which get their places in the parent. */
function applyEdits(suspects: readonly Suspect[], edits: readonly LineEdit[]): Record<"kept" | "written", Suspect[]> {
  const [kept, written]: [Suspect[], Suspect[]] = [[], []];
  for (const { runs, start, at: first, count } of suspects) {
    let [at, shift] = [first, 0];
    const take = (before: number, into: Suspect[], offset: number): void => {
      const end = Math.min(before, first + count);
      if (end > at) into.push({ runs, start: start + at - first, at: at + offset, count: end - at });
      at = Math.max(at, end);
    };
    for (const edit of edits) {
      if (edit.start >= first + count) break;
      take(edit.start, kept, shift);
      take(edit.start + edit.added, written, 0);
      shift += edit.removed - edit.added;
    }
    take(Infinity, kept, shift);
  }
  return { kept, written };
}

async function blameAlone({ repo }: Workspace, tip: string, path: string, suspects: readonly Suspect[]): Promise<void> {
  for (const { commit, start, count } of await blameFile(repo, tip, path)) {
    attribute(applyEdits(suspects, [{ start, added: count, removed: count }]).written, commit);
  }
}

function attribute(suspects: readonly Suspect[], commit: string): void {
  for (const { runs, start, count } of suspects) runs.push({ commit, start, count });
}

function addTo(suspects: Suspects, path: string, lines: readonly Suspect[]): void {
  if (lines.length > 0) suspects.set(path, suspects.get(path)?.concat(lines) ?? [...lines]);
}
