import { isPartialClone } from "../git/config.ts";
import type { Repository } from "../git/repository.ts";
import type { Rename } from "../lineage/files/renames.ts";
import type { Notebook } from "../notes/source/index.ts";
import type { Query } from "../pipeline/query.ts";
import type { Scope } from "../pipeline/scope/resolve.ts";
import type { TargetInput } from "../pipeline/scope/target.ts";
import { uniqueBy } from "../support/collections.ts";
import type { Reporter } from "../support/reporter.ts";
import { type Observation, observing, stillHold } from "../workspace/observed.ts";
import { openSnapshot } from "../workspace/snapshot.ts";
import type { Context } from "./context.ts";
import { openTargetIn } from "./target.ts";

/** An answer, and all that it depends on besides the question. */
interface Kept<T> {
  readonly state: string;
  readonly observations: readonly Observation[];
  readonly renames: readonly Rename[] | undefined;
  /** What to say about a note outside this history depends on whether some branch has it. */
  readonly branches: string | undefined;
  readonly warnings: readonly string[];
  readonly answer: T;
}

/**
 * Opens a target and answers a question about it. The last answer is given again while the commit, the notes, the
 * settings and each file that it looked at are as they were. `question` must hold whatever else `answer` goes by.
 */
export async function answerAbout<T>(
  context: Context,
  input: TargetInput & { rev?: string | undefined },
  question: unknown,
  answer: (query: Query, scope: Scope) => Promise<T>,
): Promise<T> {
  const workspace = await context.workspace();
  const { repo, cache, config, settings } = workspace;
  const plain = await openSnapshot(repo, input.rev);
  const { snapshot, observations } = observing(plain);
  const report = new Overheard(workspace.report);
  const { query, scope } = await openTargetIn({ ...workspace, report }, snapshot, input);
  // What a partial clone lacks may be fetched at any time.
  if (isPartialClone(config)) return answer(query, scope);

  const key = `answer ${JSON.stringify([question, input, scope.path])}`;
  const state = String(Bun.hash(JSON.stringify([snapshot.commit, query.notebook.state, [...config], settings])));
  const kept = cache.get<Kept<T>>(key);
  if (kept?.state === state) {
    const [renames, branches, holds] = await Promise.all([
      kept.renames && query.names.uncommitted(),
      kept.branches && branchesOf(repo),
      stillHold(plain, kept.observations),
    ]);
    if (holds && branches === kept.branches && Bun.deepEquals(renames, kept.renames)) {
      for (const warning of kept.warnings) report.warn(warning);
      return kept.answer;
    }
  }

  report.forget();
  let strays = 0;
  const outOfReach: Notebook["outOfReach"] = async (role, file) => {
    const mentions = await query.notebook.outOfReach(role, file);
    strays += mentions.length;
    return mentions;
  };
  const fresh = await answer({ ...query, notebook: { ...query.notebook, outOfReach } }, scope);
  // Advice is about the clone, which the user may mend at any time.
  if (report.hasAdvised || query.moves.wereAsked) return fresh;
  cache.set(key, {
    state,
    observations: uniqueBy(observations, (observation) => observation.join("\0")),
    renames: await query.names.uncommittedIfAsked,
    branches: strays > 0 ? await branchesOf(repo) : undefined,
    warnings: [...report.warnings],
    answer: fresh,
  } satisfies Kept<T>);
  return fresh;
}

async function branchesOf({ git }: Repository): Promise<string> {
  return String(
    Bun.hash(await git.text(["for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes", "refs/tags"])),
  );
}

class Overheard implements Reporter {
  readonly warnings = new Set<string>();
  hasAdvised = false;
  readonly progress: Reporter["progress"];
  readonly #listener: Reporter;

  constructor(listener: Reporter) {
    this.#listener = listener;
    this.progress = (label, total) => listener.progress(label, total);
  }

  warn(message: string): void {
    this.warnings.add(message);
    this.#listener.warn(message);
  }

  advise(message: string): void {
    this.hasAdvised = true;
    this.#listener.advise(message);
  }

  forget(): void {
    this.warnings.clear();
    this.hasAdvised = false;
  }
}
