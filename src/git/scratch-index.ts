import { cpSync, existsSync, rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { GitOptions } from "./git.ts";
import type { Repository } from "./repository.ts";

interface ScratchIndex {
  /** The index file to start from. Without one, the index starts empty. */
  readonly copyOf?: string;
  readonly added: readonly { readonly path: string; readonly blob: string }[];
}

/** Calls `use` with the options that make git read a temporary index. No object is written. */
export async function withScratchIndex<T>(
  repo: Repository,
  { copyOf, added }: ScratchIndex,
  use: (options: GitOptions) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(repo.gitDir, "ultragit-index-")).catch(() => mkdtemp(join(tmpdir(), "ultragit-")));
  try {
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    // Git goes by the index's time to tell which files may have changed just after it was written.
    if (copyOf && existsSync(copyOf))
      cpSync(copyOf, env.GIT_INDEX_FILE, { preserveTimestamps: true, dereference: true });
    const stdin = added.map(({ path, blob }) => `100644 ${blob}\t${path}\0`).join("");
    await repo.git.text(["update-index", "--no-split-index", "-z", "--index-info"], { env, stdin });
    return await use({ env });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
