/** Reads the files and lines out of the shell commands and patches with which agents usually read and edit. */

import { isAbsolute, join } from "node:path";

/** A use of a path that may not exist. Without lines or written text, it is of the whole file. */
export interface Access {
  readonly path: string;
  /** A negative line counts from the end. */
  readonly start?: number | undefined;
  readonly end?: number | undefined;
  readonly isEdit?: boolean;
  /** Text that the edit left in the file. */
  readonly written?: string | undefined;
}

type Lines = Pick<Access, "start" | "end">;

const TOKEN = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;&|<>()])+|&&|\|\||>>|[;&|>\n]/gs;
const HERE_DOCUMENT = /<<-?\s*(['"]?)(\w+)\1([^\n]*)\n.*?\n\s*\2(?=\n|$)/gs;
const PRINTERS = new Set(["cat", "nl", "bat", "less", "more", "head", "tail", "sed", "awk"]);

export function parseShell(script: string, startFolder: string): Access[] {
  const accesses = script.includes("*** Begin Patch") ? parsePatch(script) : [];
  let folder = startFolder;
  const inFolder = (path: string): string => (isAbsolute(path) ? path : join(folder, path));
  for (const pipeline of splitAt(script.replace(HERE_DOCUMENT, "$3").match(TOKEN) ?? [], /^(&&|\|\||[;&\n])$/)) {
    const commands = splitAt(pipeline, /^\|$/).map((words) => words.map(unquote));
    for (const [index, words] of commands.entries()) {
      const redirect = words.findIndex((word) => word === ">" || word === ">>");
      const [program = "", ...args] = redirect < 0 ? words : words.slice(0, redirect);
      const paths = args.filter((arg) => !arg.startsWith("-")).map(inFolder);
      const target = redirect < 0 ? undefined : words[redirect + 1];
      if (target) accesses.push({ path: inFolder(target), isEdit: true });
      if (program === "cd") folder = paths[0] ?? folder;
      else if (/^(ba|z)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? "")) {
        accesses.push(...parseShell(args[1] ?? "", folder));
      } else if (editsInPlace(program, args)) accesses.push(...paths.map((path) => ({ path, isEdit: true })));
      else if (PRINTERS.has(program)) {
        // In `nl FILE | sed -n 5,9p`, the next command chooses the lines.
        const next = commands[index + 1];
        const ranges = selectLines(words) ?? (next ? (selectLines(next) ?? []) : [{}]);
        accesses.push(...paths.flatMap((path) => ranges.map((lines) => ({ path, ...lines }))));
      }
    }
  }
  return accesses;
}

function editsInPlace(program: string, args: readonly string[]): boolean {
  if (program === "sed" || program === "perl") return args.some((arg) => /^(-\w*i|--in-place)/.test(arg));
  return program === "tee";
}

/** Undefined for a command that does not choose lines by their numbers. */
function selectLines([program, ...args]: readonly string[]): Lines[] | undefined {
  const line = args.join(" ");
  if (program === "sed") {
    const ranges = [...line.matchAll(/(?:^|[\s;])(\d+)(?:,(\+?)(\d+|\$))?p/g)];
    return ranges.map(([, start, plus, end = start]) => ({
      start: Number(start),
      end: end === "$" ? undefined : Number(end) + (plus ? Number(start) : 0),
    }));
  }
  if (program === "awk") {
    const [, start, end] = /NR\s*[>=]=?\s*(\d+).*NR\s*[<=]=?\s*(\d+)/.exec(line) ?? [];
    return start ? [{ start: Number(start), end: Number(end) }] : [];
  }
  const [, plus, count = 10] = /(?:^|\s)(?:-n\s*|--lines[= ]|-)(\+?)(\d+)/.exec(line) ?? [];
  if (program === "head") return [{ end: Number(count) }];
  return program === "tail" ? [{ start: plus ? Number(count) : -Number(count) }] : undefined;
}

/** The format of the `apply_patch` tool, which has no line numbers. Each hunk is found by the text that it leaves. */
export function parsePatch(patch: string): Access[] {
  return patch.split(/^(?=\*\*\* \w+ File: )/m).flatMap((section) => {
    const path = (/^\*\*\* Move to: (.+)/m.exec(section) ?? /^\*\*\* (?:Update|Add) File: (.+)/.exec(section))?.[1];
    if (path === undefined) return [];
    const hunks = section.split(/^@@.*/m).filter((hunk) => /^[-+]/m.test(hunk));
    return hunks.map((hunk) => {
      const kept = hunk.split("\n").filter((line) => /^[ +]/.test(line));
      return { path: path.trim(), isEdit: true, written: kept.map((line) => line.slice(1)).join("\n") };
    });
  });
}

function splitAt(tokens: readonly string[], separator: RegExp): string[][] {
  const groups: string[][] = [[]];
  for (const token of tokens) {
    if (separator.test(token)) groups.push([]);
    else groups.at(-1)?.push(token);
  }
  return groups;
}

function unquote(word: string): string {
  return word.replace(
    /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs,
    (_, single, double, escaped) => single ?? double?.replace(/\\(["\\$])/g, "$1") ?? escaped,
  );
}
