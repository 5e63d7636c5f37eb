import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Context } from "../../commands/context.ts";
import type { Parameter } from "../../commands/parameters.ts";
import { findTarget } from "../../pipeline/scope/target.ts";
import { loadSourceFile } from "../../source/source-file.ts";
import { compareText } from "../../support/collections.ts";
import type { Unit } from "../../syntax/unit.ts";
import { openSnapshot } from "../../workspace/snapshot.ts";
import { isDirectory } from "../dispatch.ts";

export interface Offer {
  /** The whole word, unquoted. */
  readonly word: string;
  /** How a list shows it, if not as the whole word. */
  readonly label?: string;
  readonly description?: string;
  /** More is to be typed, as after a directory, so no space follows. */
  readonly open?: boolean;
}

/** What the rest of the line says. */
export interface Situation {
  readonly context: Context;
  readonly path: string | undefined;
  readonly revision: string | undefined;
}

type Completer = (typed: string, situation: Situation) => Offer[] | Promise<Offer[]>;

const BY_PLACEHOLDER: Readonly<Record<string, Completer>> = {
  PATH: (typed, situation) => pathsOrAnchors(typed, /^(.+?)::/, situation),
  ANCHOR: (typed, situation) => (situation.path ? anchors(situation.path, typed, situation) : []),
  FILE: (typed, { context }) => entriesOf(context.cwd, typed),
  DIR: (typed, { context }) => entriesOf(context.cwd, typed).filter(({ open }) => open),
  REV: revisions,
  RANGE: revisions,
  "A..B": revisions,
  REF: (_, { context }) => gitWords(context, "for-each-ref", "--format=%(refname)", "refs/notes"),
  REMOTE: (_, { context }) => gitWords(context, "remote"),
  "FILE:ANCHOR=NATURE": async (typed, situation) => unfinished(await pathsOrAnchors(typed, /^(.+?)::?/, situation)),
  "REV:ANCHOR=RELATIONSHIP": async (typed, situation) => unfinished(await revisions(typed, situation)),
};

/** The values that a parameter can take. The caller keeps those that begin with what was typed. */
export async function valuesOf(parameter: Parameter, typed: string, situation: Situation): Promise<Offer[]> {
  const known = parameter.kind === "switch" ? ["true", "false"] : (parameter.choices ?? (await parameter.offers?.()));
  if (!known) return BY_PLACEHOLDER[parameter.placeholder ?? ""]?.(typed, situation) ?? [];
  const chosen = parameter.kind === "list" ? typed.slice(0, typed.lastIndexOf(",") + 1) : "";
  return after(chosen, plain(known.filter((word) => !chosen.split(",").includes(word))));
}

/** Puts the offers behind the part of the word that is settled. */
export function after(settled: string, offers: readonly Offer[]): Offer[] {
  return offers.map((offer) => ({ label: offer.word, ...offer, word: settled + offer.word }));
}

function plain(words: readonly string[]): Offer[] {
  return words.map((word) => ({ word }));
}

function unfinished(offers: readonly Offer[]): Offer[] {
  return offers.map((offer) => ({ ...offer, open: true }));
}

async function pathsOrAnchors(typed: string, pathAndSeparator: RegExp, situation: Situation): Promise<Offer[]> {
  const [settled, path] = pathAndSeparator.exec(typed) ?? [];
  if (settled && path) return after(settled, await anchors(path, typed.slice(settled.length), situation));
  const { context } = situation;
  const near = entriesOf(context.cwd, typed);
  if (near.length > 0) return near;
  // A target is also taken from the root.
  const { root } = (await context.workspace()).repo;
  return root ? entriesOf(root, typed) : [];
}

/** As in a shell, hidden entries are offered only once their dot is typed. */
function entriesOf(base: string, typed: string): Offer[] {
  const settled = typed.slice(0, typed.lastIndexOf("/") + 1);
  const start = typed.slice(settled.length);
  const folder = resolve(base, settled);
  if (!isDirectory(folder)) return [];
  const offers = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name.startsWith(start) && name !== ".git" && (start !== "" || !name.startsWith(".")))
    .map((entry) => {
      const open = entry.isSymbolicLink() ? isDirectory(join(folder, entry.name)) : entry.isDirectory();
      return { word: open ? `${entry.name}/` : entry.name, open };
    });
  const parent = start === ".." ? [{ word: "../", open: true }] : [];
  return after(settled, [...parent, ...offers.sort((a, b) => compareText(a.word, b.word))]);
}

async function anchors(path: string, typed: string, { context, revision }: Situation): Promise<Offer[]> {
  const workspace = await context.workspace();
  const snapshot = await openSnapshot(workspace.repo, revision);
  const target = await findTarget(workspace.repo, snapshot, { path });
  // `PATH::ANCHOR` and `PATH:LINE` take no second anchor.
  if (!target || target.anchor !== undefined || target.line !== undefined) return [];
  const units = (await loadSourceFile(workspace, snapshot, target.path))?.units ?? [];
  return units.flatMap((unit) =>
    spellingOf(unit, typed).map((word) => ({ word, description: `${unit.type}, line ${unit.lines.start}` })),
  );
}

/** The fullest way to name the unit that begins as typed: `conn` goes on to `connect`, and `Client.` with a dot. */
function spellingOf({ name, lines }: Unit, typed: string): string[] {
  const segments = name.split("::");
  const tails = segments.map((_, at) => segments.slice(at));
  const spellings = tails.flatMap((tail) => [tail.join("::"), tail.join("."), `${tail.join("::")}@${lines.start}`]);
  return spellings.filter((spelling) => spelling.startsWith(typed)).slice(0, 1);
}

/** The last revision of `A..B` or `A...B`, or the only one. */
async function revisions(typed: string, { context }: Situation): Promise<Offer[]> {
  const names = "--format=%(refname:lstrip=2)";
  const refs = await gitWords(context, "for-each-ref", names, "refs/heads", "refs/tags", "refs/remotes");
  return after(/^.*\.\./.exec(typed)?.[0] ?? "", [{ word: "HEAD" }, ...refs]);
}

async function gitWords(context: Context, ...args: string[]): Promise<Offer[]> {
  return plain(await (await context.workspace()).repo.git.list(args, "\n"));
}
