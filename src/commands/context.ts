import { join } from "node:path";
import { isPartialClone } from "../git/config.ts";
import { type Discovery, discover } from "../git/discovery.ts";
import { Git } from "../git/git.ts";
import { digestPacks } from "../git/repository.ts";
import type { Block } from "../pipeline/render/document.ts";
import type { Environment } from "../support/environment.ts";
import { inputError } from "../support/errors.ts";
import { lazy } from "../support/lazy.ts";
import type { Reporter } from "../support/reporter.ts";
import { Cache } from "../workspace/cache.ts";
import { loadSettings, type Settings } from "../workspace/settings.ts";
import { repositoryCacheDir, type Workspace } from "../workspace/workspace.ts";

export interface ContextInput {
  readonly cwd: string;
  readonly env: Environment;
  readonly report: Reporter;
  readonly format: string;
  /** Whether a user is at the terminal. */
  readonly interactive: boolean;
  /** Shows a part of the answer ahead of the rest. Present only where a person reads the output as it comes. */
  readonly preview?: (view: readonly Block[]) => void;
  now(): Date;
  stdin(): AsyncIterable<Uint8Array>;
}

/** One run of one command. Declare it with `using`. */
export interface Context extends ContextInput, Disposable {
  /** The repository around `cwd`, or an error. */
  workspace(): Promise<Workspace>;
  /** Also works outside a repository, and without git. */
  settings(): Promise<Settings>;
}

export function openContext(input: ContextInput, ownDiscovery?: () => Promise<Discovery>): Context {
  const { cwd, env, report } = input;
  const discovery = lazy(ownDiscovery ?? (() => discover(new Git(cwd, env))));
  let opened: Workspace | undefined;

  const findWorkspace = lazy(async (): Promise<Workspace | undefined> => {
    const { repo, config } = await discovery();
    if (!repo) return undefined;
    const settings = loadSettings({ env, config, root: repo.root }, report);
    // In a partial clone a missing tree reads as "no such file", so cached facts hold only until the next fetch.
    const namespace = repo.alteredHistory + (isPartialClone(config) ? digestPacks(repo) : "");
    const cache = new Cache(join(repositoryCacheDir(repo), "cache.sqlite"), namespace);
    const historyIndex = new Cache(join(repositoryCacheDir(repo), "history.sqlite"), namespace, Infinity);
    opened = { repo, config, settings, cache, historyIndex, report };
    return opened;
  });

  return {
    ...input,
    async workspace() {
      const workspace = await findWorkspace();
      if (workspace) return workspace;
      throw inputError("not_a_repository", `${cwd} is not in a git repository`, "Run it in one, or pass -C DIR.");
    },
    async settings() {
      const config = Bun.which("git", { PATH: env.PATH ?? "" }) ? (await discovery()).config : undefined;
      const workspace = config && (await findWorkspace());
      return workspace?.settings ?? loadSettings({ env, config: config ?? new Map(), root: undefined }, report);
    },
    [Symbol.dispose]() {
      opened?.repo.objects.close();
      opened?.repo.git.stopAll();
      opened?.cache.close();
      opened?.historyIndex.close();
    },
  };
}
