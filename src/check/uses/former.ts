/** Asks the old side who used the names that a diff takes away. */

import { posix } from "node:path";
import { escapePattern, grep } from "../../git/grep.ts";
import type { Graph, GraphUnit } from "../../graph/graph.ts";
import { wordPattern } from "../../languages/signature.ts";
import { compareText, unique } from "../../support/collections.ts";
import { bareName } from "../../syntax/anchors.ts";
import { typeKey } from "../../syntax/facts/terms.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Loss } from "./changes.ts";
import type { Reader } from "./reader.ts";
import { FIXTURE, siteName } from "./sites.ts";

/** What the old side is asked about a loss. It is part of a cache key. */
export type LostName = Pick<Loss, "file" | "unit" | "exported">;

/** On the old side. */
export interface FormerUses {
  readonly sites: { readonly file: string; readonly line: number; readonly name: string }[];
  readonly imports: { readonly file: string; readonly source: string; readonly name: string }[];
  /** The unit may have overridden a member from outside the repository, which now takes its place. */
  readonly mayBeInherited: boolean;
}

const WORDS_PER_SEARCH = 400;

/** The name by which imports refer to a file. */
function moduleName(path: string): string {
  const { dir, name } = posix.parse(path);
  return /^(?:index|__init__|mod)\b/.test(name) ? posix.basename(dir) : name.replace(/\.d$/, "");
}

/** The other files that hold one of the words. */
async function findMentions({ repo }: Workspace, reader: Reader, words: readonly string[]): Promise<string[]> {
  const files: string[] = [];
  for (let start = 0; start < words.length; start += WORDS_PER_SEARCH) {
    const pattern = words
      .slice(start, start + WORDS_PER_SEARCH)
      .map(escapePattern)
      .join("|");
    const found = await grep(repo.git, reader.snapshot, { pattern, flags: ["-w", "-l"] });
    files.push(...found.files.keys());
  }
  return unique(files).filter((path) => !FIXTURE.test(path));
}

/** Drops the names that a file offers only by importing them, unless some other file seems to rely on that. */
export async function keepWanted<T extends LostName>(
  workspace: Workspace,
  reader: Reader,
  losses: readonly T[],
): Promise<T[]> {
  const incidental = losses.filter(({ exported }) => exported?.mention);
  const paths = await findMentions(workspace, reader, unique(incidental.map(({ file }) => moduleName(file))));
  const texts = await Promise.all(paths.map(async (path) => (await reader.file(path))?.text ?? ""));
  return losses.filter(
    ({ exported }) => !exported?.mention || texts.some((text) => new RegExp(exported.mention ?? "").test(text)),
  );
}

interface Target {
  readonly loss: LostName;
  /** The names under which it was imported. */
  readonly names: readonly string[];
  readonly units: readonly GraphUnit[];
  readonly uses: FormerUses;
}

export async function findFormerUses(graph: Graph, reader: Reader, losses: readonly LostName[]): Promise<FormerUses[]> {
  const targets: Target[] = [];
  for (const loss of losses) {
    const { names, units } = await identify(graph, reader, loss);
    const mayBeInherited = units.some((unit) => graph.mayOverrideForeign(unit));
    targets.push({ loss, names, units, uses: { sites: await findSites(graph, units), imports: [], mayBeInherited } });
  }
  await addImports(graph, reader, targets);
  return targets.map(({ uses }) => uses);
}

async function identify(
  graph: Graph,
  reader: Reader,
  { file, unit, exported }: LostName,
): Promise<Pick<Target, "names" | "units">> {
  const source = await reader.file(file);
  if (unit) {
    const found = graph.unit(file, unit);
    const isInModule =
      found && (found.parent === null ? found.type !== "method" : graph.unitAt(file, found.parent).type === "module");
    const isImportable =
      source?.rules.imports && (isInModule || source.rules.overloadsByCount) && /^[\w$]+$/.test(bareName(unit.name));
    return { names: isImportable ? [bareName(unit.name)] : [], units: found ? [found] : [] };
  }
  if (!source?.rules.imports) return { names: [], units: [] };
  if (!exported) return { names: [moduleName(file)], units: [] };
  const probe = await graph.probe(file, source.language.id);
  const names = exported.module ? probe.listNames(exported.module) : [exported.name];
  const marks = names.flatMap((name) => probe.lookUpIn(probe.ownModule, [name, typeKey(name)]).units);
  return { names, units: marks.map(({ path, unit }) => graph.unitAt(path, unit)) };
}

async function findSites(graph: Graph, units: readonly GraphUnit[]): Promise<FormerUses["sites"]> {
  const ids = new Set(units.map(({ file, index }) => `${index} ${file}`));
  const uses = units.flatMap((unit) => graph.usesOf(unit)).filter(({ kind }) => kind !== "override");
  const sites: FormerUses["sites"] = [];
  for (const file of unique(uses.map(({ from }) => from.file)).filter((path) => !FIXTURE.test(path))) {
    for (const { site, targets } of await graph.resolveUses(file, units)) {
      const own = targets.find(({ path, unit }) => ids.has(`${unit} ${path}`));
      if (!own || site.kind === "override") continue;
      const isOverload = targets.length > 1 && targets.every(({ path }) => path === own.path);
      if (own.certain || isOverload) sites.push({ file, line: site.line, name: siteName(site) });
    }
  }
  return sites;
}

/** An import is no site, so the files that may hold one are found by their text. */
async function addImports(graph: Graph, reader: Reader, targets: readonly Target[]): Promise<void> {
  const wordsOf = ({ loss, names }: Target): string[] =>
    names.map((name) => (name === "default" ? moduleName(loss.file) : name));
  const words = unique(targets.flatMap(wordsOf)).filter(Boolean);
  const anyWord = new RegExp(words.map(wordPattern).join("|"));
  const text = await graph.searchText();
  const paths = unique(words.flatMap((word) => text.filesNaming(word))).filter((path) => !FIXTURE.test(path));
  for (const path of paths.sort(compareText)) {
    const source = await reader.file(path);
    const statements = source?.rules.importPattern && source.text.match(source.rules.importPattern);
    const file = statements?.some((statement) => anyWord.test(statement)) ? await reader.parse(path) : undefined;
    if (!file) continue;
    const probe = await graph.probe(path, file.language.id);
    for (const { module, keys, name, source } of file.imports()) {
      const candidates = targets.filter(({ loss, names }) =>
        loss.unit || loss.exported ? names.includes(name) : names.length > 0,
      );
      const found = candidates.length > 0 ? probe.lookUpIn(module, keys) : undefined;
      if (found?.binding !== "found") continue;
      for (const { loss, units, uses } of candidates) {
        const isUnit = found.units.some((each) =>
          units.some(({ file, index }) => file === each.path && index === each.unit),
        );
        const isFile = found.searched[0] === loss.file || found.modules.includes(loss.file);
        const isThrough = loss.exported ? found.searched.includes(loss.file) : !loss.unit && isFile;
        if (isUnit || isThrough) uses.imports.push({ file: path, source, name });
      }
    }
  }
}
