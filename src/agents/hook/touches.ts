import { readFileSync, realpathSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { findWorkTree } from "../../git/find-root.ts";
import type { LineRange } from "../../syntax/unit.ts";
import { firstText, type ToolUse } from "./event.ts";
import { type Access, parsePatch, parseShell } from "./shell.ts";

export interface Touch {
  readonly root: string;
  /** From the root. */
  readonly file: string;
  readonly lines: LineRange;
  /** A hash of the file's content. */
  readonly version: string;
  readonly isEdit: boolean;
}

const READERS = /^(read|read_file|view)$/i;
const EDITORS = /^(edit|multiedit|write|write_file|replace|create|str_?replace)$/i;
const SHELLS = /^(bash|shell|run_shell_command|exec_command)$/i;
const MAX_TOUCHES = 8;
const MAX_BYTES = 1_000_000;

/** What a tool read or edited in any repository. It starts no process. */
export function findTouches(tool: ToolUse, cwd: string): Touch[] {
  return listAccesses(tool)
    .flatMap((access) => locate(access, cwd) ?? [])
    .slice(0, MAX_TOUCHES);
}

function listAccesses({ name, input }: ToolUse): Access[] {
  const script = firstText(input.command, input.cmd, input.input) ?? "";
  if (name === "apply_patch") return parsePatch(script);
  if (SHELLS.test(name)) return parseShell(script, firstText(input.workdir, input.dir_path, input.cwd) ?? ".");
  const path = firstText(input.file_path, input.path);
  if (path === undefined) return [];
  if (EDITORS.test(name)) {
    const edits: ToolUse["input"][] = Array.isArray(input.edits) ? input.edits : [input];
    return edits.map((edit) => ({ path, isEdit: true, written: firstText(edit.new_string, edit.new_str) }));
  }
  if (!READERS.test(name)) return [];
  const [first, last] = Array.isArray(input.view_range) ? input.view_range : [input.start_line, input.end_line];
  const start = Number(first ?? input.offset) || 1;
  const end = Number(last ?? start + Number(input.limit) - 1);
  return [{ path, start, end: end > 0 ? end : undefined }];
}

function locate({ path, start = 1, end, written, isEdit = false }: Access, cwd: string): Touch | undefined {
  const absolute = resolve(cwd, path);
  const content = readSmallFile(absolute);
  if (content === undefined) return undefined;
  const real = realpathSync(absolute);
  const root = findWorkTree(real);
  if (root === undefined) return undefined;
  const count = countLines(content.trimEnd());
  const at = written?.trim() ? content.indexOf(written) : -1;
  const from = at >= 0 ? countLines(content.slice(0, at)) : Math.max(1, start < 0 ? count + start + 1 : start);
  const to = Math.min(count, at >= 0 ? from + countLines(written?.trimEnd() ?? "") - 1 : (end ?? count));
  if (from > to) return undefined;
  return { root, file: relative(root, real), lines: { start: from, end: to }, version: hashText(content), isEdit };
}

export function readSmallFile(path: string): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_BYTES ? readFileSync(path, "utf8") : undefined;
  } catch {
    // A word of a shell command need not be a path at all.
    return undefined;
  }
}

export function hashText(text: string): string {
  return Bun.hash(text).toString(36);
}

function countLines(text: string): number {
  return text.split("\n").length;
}
