/** Reads the files and lines out of the shell commands and patches with which agents usually read and edit. */

import { isAbsolute, join } from "node:path";

/** A use of a path that may not exist. Without lines, it is of the whole file. */
export interface Access {
  readonly path: string;
  /** A negative line counts from the end. */
  readonly start?: number | undefined;
  readonly end?: number | undefined;
  readonly isEdit?: boolean;
}

type Lines = Pick<Access, "start" | "end">;

const TOKEN = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;&|<>()])+|&&|\|\||>>|[;&|>\n]/gs;
const HERE_DOCUMENT = /<<-?\s*(['"]?)(\w+)\1([^\n]*)\n.*?\n\s*\2(?=\n|$)/gs;
const ERROR_REDIRECT = /\s2>\s*(?:&1|[\w./]+)/g;
const PRINTERS = new Set(["cat", "nl", "bat", "less", "more", "head", "tail", "sed", "awk"]);

export function parseShell(script: string, startFolder: string): Access[] {
  const accesses: Access[] = [];
  let folder = startFolder;
  const inFolder = (path: string): string => (isAbsolute(path) ? path : join(folder, path));
  const tokens = script.replace(HERE_DOCUMENT, "$3").replace(ERROR_REDIRECT, "").match(TOKEN) ?? [];
  for (const pipeline of splitAt(tokens, /^(&&|\|\||[;&\n])$/)) {
    const commands = splitAt(pipeline, /^\|$/).map((words) => words.map(unquote));
    for (const [index, words] of commands.entries()) {
      const redirect = words.findIndex((word) => word === ">" || word === ">>");
      const [program = "", ...args] = redirect < 0 ? words : words.slice(0, redirect);
      const paths = args.filter((arg) => !arg.startsWith("-")).map(inFolder);
      const target = redirect < 0 ? undefined : words[redirect + 1];
      if (target) accesses.push({ path: inFolder(target), isEdit: true });
      if (program === "cd") folder = paths[0] ?? folder;
      else if (program === "apply_patch") {
        accesses.push(...parsePatch(script).map((access) => ({ ...access, path: inFolder(access.path) })));
      } else if (/^(ba|z)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? "")) {
        accesses.push(...parseShell(args[1] ?? "", folder));
      } else if (editsInPlace(program, args)) accesses.push(...paths.map((path) => ({ path, isEdit: true })));
      else if (PRINTERS.has(program) && !target) {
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

/** The files that a patch in the format of the `apply_patch` tool writes. */
export function parsePatch(patch: string): Access[] {
  const headers = patch.matchAll(/^\*\*\* (?:Update File|Add File|Move to): (.+)/gm);
  return [...headers].map(([, path = ""]) => ({ path: path.trim(), isEdit: true }));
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
