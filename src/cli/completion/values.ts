import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Context } from "../../commands/context.ts";
import type { Parameter } from "../../commands/parameters.ts";
import { readFilesDefining } from "../../pipeline/scope/names.ts";
import { findTarget, mayBeName } from "../../pipeline/scope/target.ts";
import { openCode } from "../../source/index.ts";
import { compareText, isDefined } from "../../support/collections.ts";
import type { Unit } from "../../syntax/unit.ts";
import { openSnapshot } from "../../workspace/snapshot.ts";
import { isDirectory } from "../dispatch.ts";

export interface Candidate {
  /** The whole word, unquoted. */
  readonly word: string;
  /** What a list shows instead of the whole word. */
  readonly label?: string;
  readonly description?: string;
  /** The word continues, as after a directory, so no space is added. */
  readonly partial?: boolean;
}

/** The repository, file and revision named on the line. */
export interface LineContext {
  readonly context: Context;
  readonly path: string | undefined;
  readonly revision: string | undefined;
}

type Completer = (typed: string, line: LineContext) => Candidate[] | Promise<Candidate[]>;

const BY_PLACEHOLDER: Readonly<Record<string, Completer>> = {
  PATH: completeTarget,
  TARGET: completeTarget,
  ANCHOR: (typed, line) => (line.path ? listAnchors(line.path, typed, line) : []),
  FILE: (typed, { context }) => listEntries(context.cwd, typed),
  DIR: (typed, { context }) => listEntries(context.cwd, typed).filter(({ partial }) => partial),
  REV: listRevisions,
  RANGE: listRevisions,
  "A..B": listRevisions,
  REF: (_, { context }) => listFromGit(context, "for-each-ref", "--format=%(refname)", "refs/notes"),
  REMOTE: (_, { context }) => listFromGit(context, "remote"),
  "FILE:ANCHOR=NATURE": async (typed, line) => markPartial(await pathsOrAnchors(typed, /^(.+?)::?/, line)),
  "REV:ANCHOR=RELATIONSHIP": async (typed, line) => markPartial(await listRevisions(typed, line)),
};

/** The values that a parameter can take. The caller keeps those that begin with what was typed. */
export async function completeValues(parameter: Parameter, typed: string, line: LineContext): Promise<Candidate[]> {
  const known =
    parameter.kind === "switch" ? ["true", "false"] : (parameter.choices ?? (await parameter.completions?.()));
  if (!known) return BY_PLACEHOLDER[parameter.placeholder ?? ""]?.(typed, line) ?? [];
  const chosen = parameter.kind === "list" ? typed.slice(0, typed.lastIndexOf(",") + 1) : "";
  return withPrefix(
    chosen,
    known.filter((word) => !chosen.split(",").includes(word)).map((word) => ({ word })),
  );
}

/** Prepends the part of the word that is already complete. */
export function withPrefix(prefix: string, candidates: readonly Candidate[]): Candidate[] {
  return candidates.map((candidate) => ({ label: candidate.word, ...candidate, word: prefix + candidate.word }));
}

function markPartial(candidates: readonly Candidate[]): Candidate[] {
  return candidates.map((candidate) => ({ ...candidate, partial: true }));
}

/** Names are offered only when no path matches, since finding them takes a search of the repository. */
async function completeTarget(typed: string, line: LineContext): Promise<Candidate[]> {
  const paths = await pathsOrAnchors(typed, /^(.+?)::/, line);
  return paths.length > 0 || !mayBeName({ path: typed }) ? paths : listAnchors(".", typed, line);
}

async function pathsOrAnchors(typed: string, pathAndSeparator: RegExp, line: LineContext): Promise<Candidate[]> {
  const [prefix, path] = pathAndSeparator.exec(typed) ?? [];
  if (prefix && path) return withPrefix(prefix, await listAnchors(path, typed.slice(prefix.length), line));
  const { context } = line;
  const local = listEntries(context.cwd, typed);
  if (local.length > 0) return local;
  // A target may also be relative to the root.
  const { root } = (await context.workspace()).repo;
  return root ? listEntries(root, typed) : [];
}

/** As in a shell, hidden entries are listed only once their dot is typed. */
function listEntries(base: string, typed: string): Candidate[] {
  const prefix = typed.slice(0, typed.lastIndexOf("/") + 1);
  const start = typed.slice(prefix.length);
  const folder = resolve(base, prefix);
  if (!isDirectory(folder)) return [];
  const candidates = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name.startsWith(start) && name !== ".git" && (start !== "" || !name.startsWith(".")))
    .map((entry) => {
      const partial = entry.isSymbolicLink() ? isDirectory(join(folder, entry.name)) : entry.isDirectory();
      return { word: partial ? `${entry.name}/` : entry.name, partial };
    });
  const parent = start === ".." ? [{ word: "../", partial: true }] : [];
  return withPrefix(prefix, [...parent, ...candidates.sort((a, b) => compareText(a.word, b.word))]);
}

async function listAnchors(path: string, typed: string, { context, revision }: LineContext): Promise<Candidate[]> {
  const workspace = await context.workspace();
  const snapshot = await openSnapshot(workspace.repo, revision);
  const target = await findTarget(workspace.repo, snapshot, { path });
  // `PATH::ANCHOR`, `PATH:LINE` and `PATH:A-B` take no second anchor.
  if (!target || (target.anchor ?? target.line ?? target.lines) !== undefined) return [];
  const code = openCode(workspace, snapshot);
  const isFile = target.kind === "file";
  const files = isFile ? [await code.readSource(target.path)] : await readFilesDefining(code, typed, target.path);
  return files.filter(isDefined).flatMap((file) =>
    file.units.flatMap((unit) => {
      const description = `${unit.type}, ${isFile ? "line " : `${file.path}:`}${unit.lines.start}`;
      return spellAnchor(unit, typed).map((word) => ({ word, description }));
    }),
  );
}

/** The unit's longest name that starts as typed: `conn` gives `connect`, and `Client.` gives `Client.connect`. */
function spellAnchor({ name, lines }: Unit, typed: string): string[] {
  const segments = name.split("::");
  const tails = segments.map((_, at) => segments.slice(at));
  const spellings = tails.flatMap((tail) => [tail.join("::"), tail.join("."), `${tail.join("::")}@${lines.start}`]);
  return spellings.filter((spelling) => spelling.startsWith(typed)).slice(0, 1);
}

/** Completes the last revision of `A..B` or `A...B`, or the only one. */
async function listRevisions(typed: string, { context }: LineContext): Promise<Candidate[]> {
  const names = "--format=%(refname:lstrip=2)";
  const refs = await listFromGit(context, "for-each-ref", names, "refs/heads", "refs/tags", "refs/remotes");
  return withPrefix(/^.*\.\./.exec(typed)?.[0] ?? "", [{ word: "HEAD" }, ...refs]);
}

async function listFromGit(context: Context, ...args: string[]): Promise<Candidate[]> {
  return (await (await context.workspace()).repo.git.list(args, "\n")).map((word) => ({ word }));
}
