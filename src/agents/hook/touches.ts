import { readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { findWorkTree } from "../../git/find-root.ts";
import { uniqueBy } from "../../support/collections.ts";
import type { LineRange } from "../../syntax/unit.ts";
import { firstText, type ToolUse } from "./event.ts";
import { type Access, parsePatch, parseShell } from "./shell.ts";

export interface Touch {
  /** A `checkout` is a change that git made, such as a stash. */
  readonly kind: "read" | "edit" | "checkout";
  readonly root: string;
  /** From the root. */
  readonly file: string;
  /** Absent for the whole file. The lines of an edit are found later, as those that differ from HEAD. */
  readonly lines?: LineRange | undefined;
  /** A hash of the file's content afterwards. */
  readonly version: string;
}

const READERS = /^(read|read_file|view)$/i;
const EDITORS = /^(edit|multiedit|write|write_file|replace|create|insert|str_?replace)$/i;
const SHELLS = /^(bash|shell|run_shell_command|exec_command)$/i;
const CHECKS_OUT = /\bgit\b.* (checkout|switch|stash|restore|reset|pull|merge|rebase|revert|cherry-pick|bisect)\b/;
const PRINTS = /^\s*(console\.\w+|print\w*|fmt\.Print\w*|System\.\w+\.print\w*|e?println!|dbg!)\(.*\n/gm;
const MAX_TOUCHES = 8;
const MAX_WATCHED = 50;
const MAX_BYTES = 1_000_000;

/** What a tool read or edited in any repository. It starts no process. */
export function findTouches({ name, input }: ToolUse, cwd: string, earlier: readonly Touch[]): Touch[] {
  const script = firstText(input.command, input.cmd, input.input) ?? "";
  const locateAll = (accesses: readonly Access[]): Touch[] =>
    accesses.flatMap((access) => locate(access, cwd) ?? []).slice(0, MAX_TOUCHES);
  if (name === "apply_patch" || script.startsWith("*** Begin Patch")) return locateAll(parsePatch(script));
  if (!SHELLS.test(name)) return locateAll(listAccesses({ name, input }));
  const named = locateAll(
    parseShell(script, firstText(input.workdir, input.dir_path, input.working_directory, input.cwd) ?? "."),
  );
  return [...findChanged(earlier, CHECKS_OUT.test(script) ? "checkout" : "edit"), ...named];
}

/** The files in which an edit was undone and has not come back. */
export function listTakenBack(touches: readonly Touch[]): string[] {
  const all = [...touches, ...findChanged(touches, "checkout")];
  return [...Map.groupBy(all, ({ root, file }) => join(root, file)).values()].flatMap((own) => {
    const versions = own.map(({ version }) => version);
    const undone = own.find(({ kind, version }, index) => {
      if (kind !== "edit" || versions.indexOf(version) < index) return false;
      return versions.slice(versions.lastIndexOf(version) + 1).some((later) => versions.indexOf(later) < index);
    });
    return undone?.file ?? [];
  });
}

/** A script can edit files that it does not name, so those that were touched before are read again. */
function findChanged(earlier: readonly Touch[], kind: Touch["kind"]): Touch[] {
  const latest = uniqueBy(earlier.toReversed(), ({ root, file }) => join(root, file)).slice(0, MAX_WATCHED);
  return latest.flatMap(({ root, file, version }) => {
    const content = readSmallFile(join(root, file));
    return content === undefined || hashCode(content) === version
      ? []
      : { kind, root, file, version: hashCode(content) };
  });
}

function listAccesses({ name, input }: ToolUse): Access[] {
  if (name === "read_many_files") return [input.include].flat().map((path) => ({ path: String(path) }));
  const path = firstText(input.file_path, input.path);
  if (path === undefined) return [];
  // This one tool both reads and edits.
  const action = name === "str_replace_editor" ? String(input.command) : name;
  if (EDITORS.test(action)) return [{ path, isEdit: true }];
  if (!READERS.test(action)) return [];
  const [first, last] = Array.isArray(input.view_range) ? input.view_range : [input.start_line, input.end_line];
  const start = Number(first ?? input.offset) || 1;
  const end = Number(last ?? start + Number(input.limit) - 1);
  return [{ path, start, end: end > 0 ? end : undefined }];
}

function locate({ path, start = 1, end = Number.POSITIVE_INFINITY, isEdit }: Access, cwd: string): Touch | undefined {
  const absolute = resolve(cwd, path);
  const content = readSmallFile(absolute);
  if (content === undefined) return undefined;
  const real = realpathSync(absolute);
  const root = findWorkTree(real);
  if (root === undefined) return undefined;
  const file = relative(root, real);
  if (/(^|\/)(\.git|node_modules)\//.test(file)) return undefined;
  const count = content.replace(/\n$/, "").split("\n").length;
  const lines = { start: Math.max(1, start < 0 ? count + start + 1 : start), end: Math.min(count, end) };
  if (lines.start > lines.end) return undefined;
  const isWhole = lines.start === 1 && lines.end === count;
  return { kind: isEdit ? "edit" : "read", root, file, ...(!isWhole && { lines }), version: hashCode(content) };
}

/** Undefined for a file that is missing, large or binary. */
export function readSmallFile(path: string): string | undefined {
  try {
    const stats = statSync(path);
    const content = stats.isFile() && stats.size <= MAX_BYTES ? readFileSync(path, "utf8") : undefined;
    return content?.includes("\0") ? undefined : content;
  } catch {
    // A word of a shell command need not be a path at all.
    return undefined;
  }
}

/** Printing a value for a while is no approach that was tried, so it makes no new version. */
function hashCode(content: string): string {
  return hashText(content.replace(PRINTS, ""));
}

export function hashText(text: string): string {
  return Bun.hash(text).toString(36);
}
