import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { Repository } from "../../git/repository.ts";
import { HOOKS, type HookName, hasBlock, isOnlyOurs, withoutBlock } from "../hook-block.ts";
import { journalDir } from "../rewrite/journal.ts";
import {
  defaultHookDir,
  findHookDir,
  type HookDir,
  isPresent,
  linkBack,
  movedPath,
  shownPath,
  writeHook,
} from "./dir.ts";
import type { Change } from "./install.ts";
import { folderMarkPath, scriptPath } from "./script.ts";

/** What the hook script keeps in a worktree's git directory. */
const STATE_FILES = ["ultragit-sources", "ultragit-orig-head"];

/** Leaves every hook as it was before `init`. `shared` also clears a folder that other repositories may use. */
export async function uninstallHooks(repo: Repository, shared: boolean): Promise<Change[]> {
  const dir = await findHookDir(repo);
  const usual = defaultHookDir(repo);
  const changes: Change[] = [];
  // Another tool may have set core.hooksPath since.
  for (const each of dir.folder === usual.folder ? [dir] : [dir, usual]) {
    if (each.kind === "shared" && !shared) continue;
    for (const hook of HOOKS) changes.push(...(await uninstallHook(repo, each, hook)));
    removeNeighbourLinks(each);
  }
  if (existsSync(folderMarkPath(repo))) removeIfEmpty(dir.folder);
  if (existsSync(scriptPath(repo))) changes.push({ action: "removed", target: scriptPath(repo) });
  rmSync(dirname(scriptPath(repo)), { recursive: true, force: true });
  for (const name of STATE_FILES) rmSync(join(repo.gitDir, name), { force: true });
  removeIfEmpty(journalDir(repo));
  return changes.map((change) => ({ ...change, target: shownPath(repo, change.target) }));
}

async function uninstallHook(repo: Repository, dir: HookDir, hook: HookName): Promise<Change[]> {
  const path = join(dir.folder, hook);
  if (await isCommitted(repo, dir, path)) return [];
  // Lefthook and pre-commit rename the hook whose place they take.
  return [path, `${path}.old`, `${path}.legacy`].flatMap((file): Change[] => {
    const text = isPresent(file) && lstatSync(file).isFile() ? readFileSync(file, "latin1") : "";
    if (!hasBlock(text)) return [];
    if (!isOnlyOurs(text, hook)) writeHook(file, withoutBlock(text), statSync(file).mode);
    else if (isPresent(movedPath(dir, hook))) renameSync(movedPath(dir, hook), file);
    else rmSync(file);
    return [{ action: isPresent(file) ? "restored" : "removed", target: file }];
  });
}

/** A committed block is left alone. It does nothing once the script is gone. */
async function isCommitted(repo: Repository, dir: HookDir, path: string): Promise<boolean> {
  const committed = dir.kind === "project" ? await repo.objects.read(`HEAD:${shownPath(repo, path)}`) : undefined;
  return hasBlock(committed?.bytes?.toString() ?? "");
}

function removeNeighbourLinks(dir: HookDir): void {
  const folder = movedPath(dir, "");
  if (!existsSync(folder)) return;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink() && readlinkSync(path) === linkBack(dir, entry.name)) rmSync(path);
  }
  removeIfEmpty(folder);
}

function removeIfEmpty(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}
