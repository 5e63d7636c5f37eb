import { type Commit, readCommit } from "../../git/commits.ts";
import type { FileLog, FileRevision } from "../../git/file-log.ts";
import { findBlob } from "../../git/trees.ts";
import { isUnreadable, Unreadable } from "../../git/unreadable.ts";
import { compareText, uniqueBy } from "../../support/collections.ts";
import { timed } from "../../support/log.ts";
import type { Unit } from "../../syntax/unit.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { openFileLog } from "../stored/index.ts";
import { type ChangeKind, changesBetween, changesOfMerge } from "./changes.ts";
import { findCounterpart } from "./counterpart.ts";
import { keyOfVersion, type UnitVersion, Versions } from "./versions.ts";

/** A commit that changed a unit, and the unit as that commit left it. */
export interface TracedChange {
  readonly commit: string;
  readonly file: string;
  readonly anchor: string;
  /** Empty where the clone does not have what came before. */
  readonly changes: readonly ChangeKind[];
  readonly fingerprint: string;
}

interface TraceStart {
  readonly commit: string;
  readonly file: string;
  /** A unit of `file` at `commit`. */
  readonly unit: Unit;
}

/** `time` and `depth` never fall from a change to a later one, so they order any history, whatever the clocks said. */
interface Step extends TracedChange {
  readonly time: number;
  readonly depth: number;
}

interface Trace {
  /** Oldest first. */
  readonly steps: readonly Step[];
  /** Whether it reaches the unit's introduction on every line of history. Only then can it never change. */
  readonly whole: boolean;
}

/** A branch that is merged later may have forked before the newest change, so the traces of a few more are kept. */
const TRACES_KEPT = 4;

const TRACE = defineFact<[commit: string, file: string, unit: string, line: number], TracedChange[]>("trace");
const TRACE_STEPS = defineFact<[commit: string, version: string], readonly Step[]>("trace steps");

/** The commits that changed a unit, oldest first, back to the one that introduced it. */
export async function traceUnit(workspace: Workspace, { commit, file, unit }: TraceStart): Promise<TracedChange[]> {
  const key = TRACE(commit, file, unit.name, unit.lines.start);
  const cached = workspace.cache.get(key);
  if (cached) return cached;

  using tracer = new Tracer(workspace, unit.name);
  const { steps, whole } = await timed("trace", () => tracer.trace({ commit, file, unit }));
  const changes = steps.map(({ time: _time, depth: _depth, ...change }) => change);
  if (whole) workspace.cache.set(key, changes);
  return changes;
}

/** Walks the commits that changed the unit's file. Like git at a merge, it follows only a parent that explains it all. */
class Tracer implements Disposable {
  readonly #versions: Versions;
  readonly #traces = new Map<string, Promise<Trace>>();
  readonly #logs = new DisposableStack();

  constructor(
    private readonly workspace: Workspace,
    private readonly name: string,
  ) {
    this.#versions = new Versions(workspace);
  }

  trace({ commit, file, unit }: TraceStart): Promise<Trace> {
    return this.#orCutShort([], async () => {
      const log = this.#openLog(commit, file);
      const [revision, blob] = await Promise.all([log.newest(), findBlob(this.workspace.repo, commit, file)]);
      if (!revision || !blob) return { steps: [], whole: true };
      const text = await this.#versions.readText({ file, blob });
      const version = await this.#versions.buildVersion({ file, blob }, text, unit);
      const trace = await this.#traceFrom(log, revision, version, 0);
      this.#keep(revision, version, trace);
      return trace;
    });
  }

  [Symbol.dispose](): void {
    this.#logs.dispose();
  }

  /** `newer` counts the changes already passed. */
  #traceFrom(log: FileLog, revision: FileRevision, version: UnitVersion, newer: number): Promise<Trace> {
    const key = TRACE_STEPS(revision.commit, keyOfVersion(version));
    return this.#traces.getOrInsertComputed(key, () => {
      const steps = this.workspace.cache.get(key);
      return steps ? Promise.resolve({ steps, whole: true }) : this.#walk(log, revision, version, newer);
    });
  }

  #walk(log: FileLog, revision: FileRevision, version: UnitVersion, newer: number): Promise<Trace> {
    return this.#orCutShort([{ revision, version }], async () => {
      this.#versions.readAhead(log, revision);
      for (const commit of revision.previous) {
        const previous = await log.at(commit);
        const older = previous?.blob && (await this.#versions.inPlace(version, previous.blob));
        if (previous && older && older.unit === version.unit) return this.#traceFrom(log, previous, older, newer);
      }
      const trace = await this.#explain(log, revision, version, newer);
      if (newer < TRACES_KEPT) this.#keep(revision, version, trace);
      return trace;
    });
  }

  /** The trace from a commit where no parent has the unit unchanged and in place. */
  async #explain(log: FileLog, revision: FileRevision, version: UnitVersion, newer: number): Promise<Trace> {
    const commit = await this.#readCommit(revision.commit);
    const found: { parent: string; older: UnitVersion }[] = [];
    for (const parent of commit.parents) {
      await this.#readCommit(parent);
      const edge = { commit: commit.id, other: parent };
      const older = await findCounterpart(this.workspace, this.#versions, version, edge);
      if (older && changesIn(version, older).length === 0) {
        return this.#traceParent(log, revision, parent, older, newer);
      }
      if (older) found.push({ parent, older });
    }

    const changes = changesOfMerge(
      version.unit,
      found.map(({ older }) => ({ unit: older.unit, changes: changesIn(version, older) })),
    );
    const traces = await Promise.all(
      found.map(({ parent, older }) => this.#traceParent(log, revision, parent, older, newer + 1)),
    );
    const steps = uniqueBy(
      traces.flatMap((trace) => trace.steps),
      (step) => step.commit,
    ).sort((a, b) => a.time - b.time || a.depth - b.depth || compareText(a.commit, b.commit));
    if (changes.length > 0) steps.push(stepAfter(steps, commit, version, changes));
    return { steps, whole: traces.every((trace) => trace.whole) };
  }

  /** Continues in the same log if it leads to this version of the file, and otherwise starts another at the parent. */
  async #traceParent(
    log: FileLog,
    child: FileRevision,
    parent: string,
    older: UnitVersion,
    newer: number,
  ): Promise<Trace> {
    for (const commit of log.file === older.file ? child.previous : []) {
      const previous = await log.at(commit);
      if (previous?.blob === older.blob) return this.#traceFrom(log, previous, older, newer);
    }
    using next = this.#openLog(parent, older.file);
    const revision = await next.newest();
    if (!revision) throw new Unreadable(`git shows no history of ${older.file}`);
    return await this.#traceFrom(next, revision, older, newer);
  }

  /** Where history cannot be read any further, the trace ends with the last commit reached, and no claim about it. */
  async #orCutShort(
    reached: { revision: FileRevision; version: UnitVersion }[],
    walk: () => Promise<Trace>,
  ): Promise<Trace> {
    try {
      return await walk();
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      this.workspace.report.warn(`The history of ${this.name} is cut short: ${error.message}`);
      const steps = reached.map(async ({ revision, version }) =>
        stepAfter([], await this.#readCommit(revision.commit), version, []),
      );
      return { steps: await Promise.all(steps), whole: false };
    }
  }

  #keep(revision: FileRevision, version: UnitVersion, { steps, whole }: Trace): void {
    if (whole) this.workspace.cache.set(TRACE_STEPS(revision.commit, keyOfVersion(version)), steps);
  }

  #openLog(commit: string, file: string): FileLog {
    return this.#logs.use(openFileLog(this.workspace, commit, file));
  }

  async #readCommit(id: string): Promise<Commit> {
    const commit = await readCommit(this.workspace.repo, id);
    if (!commit) throw new Unreadable("this clone is shallow (`git fetch --unshallow` brings the rest)");
    return commit;
  }
}

function changesIn(version: UnitVersion, older: UnitVersion): ChangeKind[] {
  return changesBetween(older.unit, version.unit, older.file !== version.file);
}

function stepAfter(earlier: readonly Step[], commit: Commit, { file, unit }: UnitVersion, changes: ChangeKind[]): Step {
  return {
    commit: commit.id,
    file,
    anchor: unit.name,
    changes,
    fingerprint: unit.fingerprint,
    time: Math.max(commit.committedAt, earlier.at(-1)?.time ?? 0),
    depth: earlier.reduce((deepest, step) => Math.max(deepest, step.depth), 0) + 1,
  };
}
