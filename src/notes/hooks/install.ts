/**
 * Installs the git hooks. Each hook file gets a marked block, which runs one shared script (`run.sh`). A hook that
 * cannot take the block is moved to a sibling folder, and a wrapper runs it from there.
 */

import { existsSync, mkdirSync, readdirSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import type { Repository } from "../../git/repository.ts";
import {
  blockFor,
  callsUs,
  commandFor,
  HOOKS,
  type HookName,
  hasBlock,
  isLefthookScript,
  isShellScript,
  ownFileFor,
  withBlock,
  wrapperFor,
} from "./block.ts";
import { folderMarkPath, readScript, scriptFor, scriptPath, writeScript } from "./script.ts";
import {
  findSite,
  type HookFile,
  isPresent,
  movedPath,
  readHook,
  type Site,
  shownPath,
  usualSite,
  wayBack,
  writeHook,
} from "./site.ts";

export const InstallationSchema = v.object({
  /** A `target` is a path, or a key of git config. */
  changes: v.array(
    v.object({
      action: v.picklist(["created", "edited", "moved", "restored", "removed", "configured"]),
      target: v.string(),
      detail: v.optional(v.string()),
    }),
  ),
  /** The hooks that we may not edit, and the lines to add to each. */
  manual: v.array(v.object({ file: v.string(), reason: v.string(), add: v.string() })),
});

type Installation = v.InferOutput<typeof InstallationSchema>;
export type Change = Installation["changes"][number];

const EXECUTABLE = 0o755;

/** `shared` allows a hooks folder outside the repository. Running it again changes nothing. */
export async function installHooks(repo: Repository, binary: string, shared: boolean): Promise<Installation> {
  const site = await findSite(repo);
  const folderWasThere = existsSync(site.folder);
  const changes: Change[] = [];
  const manual: Installation["manual"] = [];
  for (const hook of HOOKS) {
    const file = readHook(site, hook);
    const reason = obstacleTo(site, file, shared);
    if (!reason) changes.push(...installHook(site, hook, file));
    else if (!callsUs(file.text ?? ""))
      manual.push({ file: shownPath(repo, file.path), reason, add: linesFor(hook, file) });
  }
  const before = readScript(repo)?.text;
  const script = scriptFor(binary);
  writeScript(repo, script);
  if (before !== script) changes.push({ action: before ? "edited" : "created", target: scriptPath(repo) });
  if (!folderWasThere && existsSync(site.folder)) writeFileSync(folderMarkPath(repo), "");
  return { changes: changes.map((change) => ({ ...change, target: shownPath(repo, change.target) })), manual };
}

/** Why a hook cannot be installed automatically, if it cannot. */
export function obstacleTo(site: Site, file: HookFile, shared: boolean): string | undefined {
  if (existsSync(site.folder) && !statSync(site.folder).isDirectory()) return "core.hooksPath is not a folder";
  if (site.kind === "shared" && !shared)
    return "other repositories may use this folder; --shared edits it anyway";
  if (site.kind === "private" || file.text === undefined || isEditable(site, file)) return undefined;
  return file.isLink ? "it is a link" : isShellScript(file.text) ? "it is not executable" : "it is not a shell script";
}

function isEditable({ husky }: Site, { text = "", isLink, runs }: HookFile): boolean {
  return !isLink && (husky || hasBlock(text) || (runs && isShellScript(text)));
}

function linesFor(hook: HookName, { text }: HookFile): string {
  if (text === undefined) return ownFileFor(hook);
  return isShellScript(text) ? blockFor(hook) : commandFor(hook);
}

function installHook(site: Site, hook: HookName, file: HookFile): Change[] {
  const { path, text } = file;
  const detail = site.kind === "project" ? "commit it to share it" : undefined;
  if (text === undefined) {
    // If a wrapper was deleted, the hook that it ran is still in the sibling folder.
    writeHook(path, isPresent(movedPath(site, hook)) ? wrapperFor(hook) : ownFileFor(hook), EXECUTABLE);
    return [{ action: "created", target: path, detail }];
  }
  if (callsUs(text) && !hasBlock(text) && file.runs) return [];
  if (!isEditable(site, file)) return wrap(site, hook);
  const mendsMode = !site.husky && !file.runs;
  if (withBlock(text, hook) === text && !mendsMode) return [];
  writeHook(path, withBlock(text, hook), mendsMode ? EXECUTABLE : statSync(path).mode);
  return [{ action: "edited", target: path, detail }];
}

/** Moves a hook to the sibling folder, with links to the files beside it in case it imports them. */
function wrap(site: Site, hook: HookName): Change[] {
  const path = join(site.folder, hook);
  const moved = movedPath(site, hook);
  const changes: Change[] = [];
  mkdirSync(dirname(moved), { recursive: true });
  if (isPresent(moved)) {
    const older = `${moved}.${Date.now()}`;
    renameSync(moved, older);
    changes.push({ action: "moved", target: moved, detail: `to ${basename(older)}, since another took its place` });
  }
  renameSync(path, moved);
  writeHook(path, wrapperFor(hook), EXECUTABLE);
  for (const name of readdirSync(site.folder)) {
    const isNeighbour = !name.endsWith(".sample") && !HOOKS.includes(name as HookName);
    if (isNeighbour && !isPresent(movedPath(site, name))) symlinkSync(wayBack(site, name), movedPath(site, name));
  }
  const detail = `to ${basename(dirname(moved))}/, where it runs as before`;
  return [...changes, { action: "moved", target: path, detail }, { action: "created", target: path }];
}

/** Puts our block back into the hooks that lefthook has regenerated. */
export function mendHooks(repo: Repository): void {
  const site = usualSite(repo);
  const timeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const replaced = HOOKS.filter((hook) => timeOf(join(site.folder, hook)) > timeOf(scriptPath(repo)));
  const script = replaced.length > 0 ? readScript(repo) : undefined;
  if (!script) return;
  for (const hook of replaced) {
    const file = readHook(site, hook);
    if (isLefthookScript(file.text ?? "") && isEditable(site, file)) installHook(site, hook, file);
  }
  writeScript(repo, script.text);
}
