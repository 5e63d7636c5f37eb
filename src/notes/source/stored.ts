import { lazy } from "../../support/lazy.ts";
import { counted } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Catalog, catalogOf, type Mention, type Role } from "../catalog.ts";
import { INDEX_REF } from "../index-shards.ts";
import { INDEX_IS_CORRUPT, mentionsOfNotes, openIndex, unlessCorrupt } from "../reverse-index.ts";
import type { NoteEntry, NoteTree } from "../tree.ts";

/** Asks for the notes to be read one by one, newest first. Only `deps` does; other queries read them all. */
export interface LinearScan {
  /** The number of annotated commits after which it stops. 0 means no limit. */
  readonly limit: number;
  /** Whether to scan even if there is a valid index. */
  readonly always: boolean;
}

/** The notes under the notes ref, found through the reverse index or else by reading them. */
export class StoredNotes implements Catalog {
  scanned: number | undefined;
  readonly #index: () => Promise<Catalog | undefined>;
  readonly #fallback: () => Promise<Catalog>;

  constructor(
    private readonly workspace: Workspace,
    tree: NoteTree,
    tip: string,
    linear: LinearScan | undefined,
  ) {
    this.#index = lazy(async () => (linear?.always ? undefined : openIndex(workspace, tree)));
    this.#fallback = lazy(async () => {
      const entries = linear ? await listNewestNotes(workspace, tree, tip, linear.limit) : tree.entries();
      const { mentions, count } = await mentionsOfNotes(workspace, entries);
      this.scanned = count;
      return catalogOf(mentions);
    });
  }

  mentions(role: Role, file: string): Promise<readonly Mention[]> {
    return this.#ask((catalog) => catalog.mentions(role, file));
  }

  files(role: Role): Promise<readonly string[]> {
    return this.#ask((catalog) => catalog.files(role));
  }

  /** Any lookup may find that the index is damaged. */
  async #ask<T>(question: (catalog: Catalog) => Promise<T>): Promise<T> {
    try {
      const index = await this.#index();
      if (index) return await question(index);
    } catch (error) {
      unlessCorrupt(error);
      const { repo, cache, report } = this.workspace;
      cache.set(INDEX_IS_CORRUPT((await repo.objects.idOf(`${INDEX_REF}^{tree}`)) ?? ""), true);
      report.advise(CORRUPT_INDEX_ADVICE);
    }
    return question(await this.#fallback());
  }
}

export const CORRUPT_INDEX_ADVICE = "the reverse index was corrupt, so the notes were read directly and it is rebuilt";

async function listNewestNotes(workspace: Workspace, tree: NoteTree, tip: string, limit: number): Promise<NoteEntry[]> {
  const { repo, report } = workspace;
  const blobs = new Map((await Array.fromAsync(tree.entries())).map(({ commit, blob }) => [commit, blob]));
  const newestFirst: NoteEntry[] = [];
  for await (const commit of repo.git.stream(["rev-list", "--date-order", tip, "--"], "\n")) {
    const blob = blobs.get(commit);
    if (!blob) continue;
    if (newestFirst.length === limit && limit > 0) {
      report.warn(`the scan stopped after the newest ${counted(limit, "annotated commit")}; --scan-limit 0 scans all`);
      break;
    }
    if (newestFirst.push({ commit, blob }) === blobs.size) break;
  }
  return newestFirst;
}
