/**
 * Installs the git hooks. Each hook file gets a marked block, which runs one shared script (`run.sh`). A hook that
 * cannot take the block is moved to a sibling folder, and a wrapper runs it from there.
 */

import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import type { Repository } from "../../git/repository.ts";
import { failure, systemCodeOf } from "../../support/errors.ts";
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
} from "../hook-block.ts";
import {
  defaultHookDir,
  findHookDir,
  type HookDir,
  type HookFile,
  isPresent,
  linkBack,
  movedPath,
  readHook,
  shownPath,
  writeHook,
} from "./dir.ts";
import { folderMarkPath, readScript, scriptFor, scriptPath, writeScript } from "./script.ts";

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
  const dir = await findHookDir(repo);
  const folderWasThere = existsSync(dir.folder);
  await requireShell(repo);
  requireLinks(repo, dir);
  const changes: Change[] = [];
  const manual: Installation["manual"] = [];
  for (const hook of HOOKS) {
    const file = readHook(dir, hook);
    const reason = findObstacle(dir, file, shared);
    if (!reason) changes.push(...installHook(dir, hook, file));
    else if (!callsUs(file.text ?? ""))
      manual.push({ file: shownPath(repo, file.path), reason, add: linesFor(hook, file) });
  }
  const before = readScript(repo)?.text;
  const script = scriptFor(binary);
  writeScript(repo, script);
  if (before !== script) changes.push({ action: before ? "edited" : "created", target: scriptPath(repo) });
  if (!folderWasThere && existsSync(dir.folder)) writeFileSync(folderMarkPath(repo), "");
  return { changes: changes.map((change) => ({ ...change, target: shownPath(repo, change.target) })), manual };
}

/** Git would fail every commit on a hook that it cannot run. On Windows it brings its own shell. */
async function requireShell({ git }: Repository): Promise<void> {
  const hasInterpreter = process.platform === "win32" || existsSync("/bin/sh");
  if (hasInterpreter && (await git.runUserCommand("exit 0;", [])) === 0) return;
  const hint =
    "Nothing was changed. Without hooks, run `ultragit repair` after a rewrite, and `ultragit sync` to share notes.";
  throw failure("no_shell", "the hooks are shell scripts, and git finds no `sh` to run them", hint);
}

/** A hook that is moved needs links to the files beside it, and not every user or file system may make links. */
function requireLinks(repo: Repository, dir: HookDir): void {
  const hook = dir.kind === "private" && HOOKS.find((name) => mustMove(dir, readHook(dir, name)));
  if (!hook || listNeighbours(dir).length === 0) return;
  const probe = join(dir.folder, `ultragit-${process.pid}.sample`);
  try {
    symlinkSync(hook, probe);
    rmSync(probe);
  } catch (error) {
    const message = `${shownPath(repo, join(dir.folder, hook))} cannot be moved aside, since no link can be made there (${systemCodeOf(error)})`;
    throw failure(
      "no_links",
      message,
      `Nothing was changed. Make that hook run this, and try again: ${commandFor(hook)}`,
      error,
    );
  }
}

function mustMove(dir: HookDir, file: HookFile): boolean {
  return file.text !== undefined && !isEditedByHand(file) && !isEditable(dir, file);
}

function isEditedByHand({ text = "", runs }: HookFile): boolean {
  return callsUs(text) && !hasBlock(text) && runs;
}

function listNeighbours(dir: HookDir): string[] {
  const names = readdirSync(dir.folder).filter(
    (name) => !name.endsWith(".sample") && !HOOKS.includes(name as HookName),
  );
  return names.filter((name) => !isPresent(movedPath(dir, name)));
}

/** Why a hook cannot be installed automatically, if it cannot. */
export function findObstacle(dir: HookDir, file: HookFile, shared: boolean): string | undefined {
  if (existsSync(dir.folder) && !statSync(dir.folder).isDirectory()) return "core.hooksPath is not a folder";
  if (dir.kind === "shared" && !shared) return "other repositories may use this folder; --shared edits it anyway";
  if (dir.kind === "private" || file.text === undefined || isEditable(dir, file)) return undefined;
  return file.isLink ? "it is a link" : isShellScript(file.text) ? "it is not executable" : "it is not a shell script";
}

function isEditable({ husky }: HookDir, { text = "", isLink, runs }: HookFile): boolean {
  return !isLink && (husky || hasBlock(text) || (runs && isShellScript(text)));
}

function linesFor(hook: HookName, { text }: HookFile): string {
  if (text === undefined) return ownFileFor(hook);
  return isShellScript(text) ? blockFor(hook) : commandFor(hook);
}

function installHook(dir: HookDir, hook: HookName, file: HookFile): Change[] {
  const { path, text } = file;
  const detail = dir.kind === "project" ? "commit it to share it" : undefined;
  if (text === undefined) {
    // If a wrapper was deleted, the hook that it ran is still in the sibling folder.
    writeHook(path, isPresent(movedPath(dir, hook)) ? wrapperFor(hook) : ownFileFor(hook), EXECUTABLE);
    return [{ action: "created", target: path, detail }];
  }
  if (isEditedByHand(file)) return [];
  if (mustMove(dir, file)) return wrap(dir, hook);
  const fixesMode = !dir.husky && !file.runs;
  if (withBlock(text, hook) === text && !fixesMode) return [];
  writeHook(path, withBlock(text, hook), fixesMode ? EXECUTABLE : statSync(path).mode);
  return [{ action: "edited", target: path, detail }];
}

/** Moves a hook to the sibling folder, with links to the files beside it in case it imports them. */
function wrap(dir: HookDir, hook: HookName): Change[] {
  const path = join(dir.folder, hook);
  const moved = movedPath(dir, hook);
  const changes: Change[] = [];
  mkdirSync(dirname(moved), { recursive: true });
  if (isPresent(moved)) {
    const older = `${moved}.${Date.now()}`;
    renameSync(moved, older);
    changes.push({ action: "moved", target: moved, detail: `to ${basename(older)}, since another took its place` });
  }
  renameSync(path, moved);
  writeHook(path, wrapperFor(hook), EXECUTABLE);
  for (const name of listNeighbours(dir)) symlinkSync(linkBack(dir, name), movedPath(dir, name));
  const detail = `to ${basename(dirname(moved))}/, where it runs as before`;
  return [...changes, { action: "moved", target: path, detail }, { action: "created", target: path }];
}

/** Puts our block back into the hooks that lefthook has regenerated. */
export function repairHooks(repo: Repository): void {
  const dir = defaultHookDir(repo);
  const timeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const replaced = HOOKS.filter((hook) => timeOf(join(dir.folder, hook)) > timeOf(scriptPath(repo)));
  const script = replaced.length > 0 ? readScript(repo) : undefined;
  if (!script) return;
  for (const hook of replaced) {
    const file = readHook(dir, hook);
    if (isLefthookScript(file.text ?? "") && isEditable(dir, file)) installHook(dir, hook, file);
  }
  writeScript(repo, script.text);
}
