/** Judges each import and use of a name that a diff removes, renames, moves or hides. */

import { posix } from "node:path";
import type { Probe } from "../../graph/probe.ts";
import type { Resolution } from "../../graph/resolve/resolve.ts";
import { ancestors, type Import, wordPattern } from "../../languages/signature.ts";
import type { UnitDiff } from "../../lineage/units/diff.ts";
import { unique } from "../../support/collections.ts";
import { bareName } from "../../syntax/anchors.ts";
import type { SyntaxNode } from "../../syntax/tree.ts";
import type { Change, Loss } from "./changes.ts";
import { findMismatch } from "./fit.ts";
import type { FormerUses } from "./former.ts";
import type { ParsedFile } from "./reader.ts";
import { type BrokenUse, FIXTURE, indexSites, type NewSide, siteName } from "./sites.ts";

/** One loss, as seen from one file that may use it. */
interface Question {
  readonly side: NewSide;
  readonly loss: Loss;
  /** Those in this file. */
  readonly former: FormerUses;
  readonly file: ParsedFile;
  readonly probe: Probe;
}

/** Where a project says which modules it takes from elsewhere, or generates. */
const DEPENDENCY_LIST = /(?:\.(?:json|toml|txt|cfg|ya?ml|gradle|kts|xml|gitignore|gitmodules)|setup\.py)$/;
const WILDCARD_IMPORT = /\bimport\s+(?:\*\s*$|\.\s)|(?:::|\.)\*\s*[;,}]/m;

export async function* judgeNames(
  side: NewSide,
  losses: readonly Loss[],
  former: readonly FormerUses[],
): AsyncGenerator<[Change, BrokenUse]> {
  const byFile = new Map<string, [Loss, FormerUses][]>();
  for (const [index, loss] of losses.entries()) {
    const uses = former[index];
    if (!uses) continue;
    const [sites, imports] = [
      Map.groupBy(uses.sites, ({ file }) => file),
      Map.groupBy(uses.imports, ({ file }) => file),
    ];
    const paths = new Map<string, FormerUses>();
    // A file that the diff changes may have started to import the name.
    const importers = isMember(loss) ? [] : side.filesAdding(lostName(loss));
    for (const path of importers) paths.set(path, { ...uses, sites: [], imports: [] });
    for (const old of unique([...sites.keys(), ...imports.keys()])) {
      const path = side.diff.successorOf({ file: old, anchor: "" })?.file;
      if (path) paths.set(path, { ...uses, sites: sites.get(old) ?? [], imports: imports.get(old) ?? [] });
    }
    if (paths.size === 0 || (await mayStillExist(side, loss))) continue;
    for (const [path, own] of paths) if (!FIXTURE.test(path)) byFile.getOrInsert(path, []).push([loss, own]);
  }
  for (const [path, asked] of byFile) {
    const { text = "" } = (await side.readers.after.file(path)) ?? {};
    const namesOf = ([loss, { sites, imports }]: [Loss, FormerUses]): string[] => [
      lostName(loss),
      ...[...sites, ...imports].map(({ name }) => name),
    ];
    const open = asked.filter(
      (each) => each[1].imports.length > 0 || namesOf(each).some((name) => name && text.includes(name)),
    );
    const file = open.length > 0 ? await side.readers.after.parse(path) : undefined;
    if (!file) continue;
    const names = new Set(open.flatMap(namesOf));
    const probe = await side.graph.probe(path, file.language.id, (site) => names.has(siteName(site)));
    const sitesAt = indexSites(probe.resolutions);
    const lostModules = new Set<string>();
    // A file's loss comes last, but shows that the uses of its units cannot mean a library's.
    const imports = open.map(([loss, former]) => {
      const found = judgeImports({ side, loss, former, file, probe });
      if (found.length > 0 && !loss.access) lostModules.add(loss.file);
      return found;
    });
    for (const [index, [loss, former]] of open.entries()) {
      const uses = judgeSites({ side, loss, former, file, probe }, sitesAt, lostModules.has(loss.file));
      for (const [token, problem] of [...(imports[index] ?? []), ...uses]) {
        if (!file.rules.isTolerated?.(token)) yield [loss, side.describeUse(file, token.start, problem)];
      }
    }
  }
}

function lostName({ unit, exported }: Loss): string {
  return unit ? bareName(unit.name) : (exported?.name.replace(/^(?:\*|default)$/, "") ?? "");
}

function unitOf({ subject }: Loss): UnitDiff | undefined {
  return "latest" in subject ? subject : undefined;
}

function isMember(loss: Loss): boolean {
  return /^(?:method|field)$/.test(unitOf(loss)?.before?.unit.type ?? "");
}

/** Where what was lost is now, or would be. */
function newPath(side: NewSide, { file }: Loss): string {
  return side.diff.successorOf({ file, anchor: "" })?.file ?? file;
}

/** Whether the name may live on in a form that the graph cannot see. */
async function mayStillExist(side: NewSide, loss: Loss): Promise<boolean> {
  if (loss.access || loss.signatures) return false;
  const name = lostName(loss);
  const path = newPath(side, loss);
  const old = await side.readers.before.file(loss.file);
  const now = side.changed(path)?.after;
  const mentions = (text: string): boolean => name !== "" && new RegExp(wordPattern(name)).test(text);
  if (now && now.errorLines.length > 0 && mentions(now.text) && !unitOf(loss)?.after) return true;
  // Another kind of file, such as JSON or a compiled module, may have taken the place of a deleted one.
  const stem = (each: string): string => each.replace(/\.[^./]*$/, "");
  if (
    !now &&
    side.diff.files.some(({ before, after }) => !before && after && !after.language && stem(after.path) === stem(path))
  )
    return true;
  const added = side.filesAdding(name).map(side.addedText);
  if (old?.rules.isByName) return added.length > 0 || mayComeFromElsewhere(side, loss, old.text);
  const generates = (text: string): boolean =>
    name !== "" && (old?.rules.mayGenerate?.(text, name, isMember(loss)) ?? false);
  return generates(now?.text ?? "") || added.some(generates);
}

/** Where calls are resolved by name: whether a namesake, a base class or the platform may answer to the name. */
function mayComeFromElsewhere(side: NewSide, loss: Loss, oldText: string): boolean {
  const { unit, file } = unitOf(loss)?.before ?? {};
  if (!unit || !file) return true;
  const name = bareName(unit.name);
  const owner = unit.parent === null ? undefined : file.units[unit.parent];
  const mayInherit = isMember(loss) && (!owner || /[:<]|\b(?:extends|partial|trait|module)\b/.test(owner.signature));
  const lines = oldText.split("\n", unit.lines.end).slice(Math.max(unit.lines.start - 4, 0));
  const isStandIn =
    /compat|polyfill|shim/i.test(file.path) ||
    /#\s*if|_exists\(|defined\?|\b(?:command|builtin) /.test(lines.join("\n"));
  return mayInherit || isStandIn || side.graph.unitsNamed((each) => bareName(each) === name, name).length > 0;
}

function judgeImports({ side, loss, former, file, probe }: Question): [SyntaxNode, string][] {
  const path = newPath(side, loss);
  const isBroken = ({ module, keys, name, source, node }: Import): boolean => {
    const wasThere = former.imports.some((old) => old.source === source && old.name === name);
    if (!wasThere && (name === "" || name !== lostName(loss))) return false;
    const { binding, searched, units } = probe.lookUpIn(module, keys);
    if (loss.access) {
      const isLost = loss.unit ? units.some((each) => each.path === path) : searched.includes(path);
      return isLost && losesAccess(loss, path, node, file);
    }
    if (probe.locate(module) === "ours") return binding === "missing" && (wasThere || searched.includes(path));
    const isLocal = source.startsWith(".");
    const listed = isLocal ? posix.parse(loss.file).name : (/^(?:@[^/]+\/)?[\w-]+/.exec(source)?.[0] ?? source);
    const isListed = side.diff.files.some(
      ({ path }) => DEPENDENCY_LIST.test(path) && side.addedText(path).includes(listed),
    );
    return wasThere && !isListed && probe.locate(module) === "nowhere" && side.changed(loss.file)?.after === undefined;
  };
  return file
    .imports()
    .filter(isBroken)
    .map(({ node }) => [node, "still imports it"]);
}

function losesAccess({ access }: Loss, declaredIn: string, use: SyntaxNode, { rules, path }: ParsedFile): boolean {
  if (!access || !rules.mayAccess || rules.mayAccess(access.after, declaredIn, use, path)) return false;
  return !access.before || rules.mayAccess({ ...access.before, within: undefined }, declaredIn, use, path);
}

function judgeSites(
  question: Question,
  sitesAt: (line: number, name: string) => Resolution[],
  isImportBroken: boolean,
): [SyntaxNode, string][] {
  const { side, loss, former, file } = question;
  const imported = new Set(file.imports().map(({ node }) => file.lineOf(node.start)));
  const tokens = unique(former.sites.map(({ name }) => name)).flatMap(file.tokens);
  return tokens.flatMap((token): [SyntaxNode, string][] => {
    const line = file.lineOf(token.start);
    const origin = side.diff.lineBefore(file.path, line);
    const sites = sitesAt(line, token.text);
    if (origin > 0 && !former.sites.some((old) => old.line === origin && old.name === token.text)) return [];
    if (sites.length === 0 && imported.has(line)) return [];
    if (loss.access)
      return sites.some((each) => isHidden(question, each, token)) ? [[token, "can no longer use it"]] : [];
    if (!isDangling(question, token, sites, { isOld: origin > 0, isImportBroken })) return [];
    const call = file.rules.call(token, loss.unit?.name ?? "");
    if (!loss.signatures) return [[token, call ? "still calls it" : "still uses it"]];
    const problem = call && findMismatch(call, loss.signatures);
    return problem ? [[token, problem]] : [];
  });
}

function isHidden({ side, loss, file, probe }: Question, { site, targets }: Resolution, token: SyntaxNode): boolean {
  const path = newPath(side, loss);
  const unit = unitOf(loss)?.after?.unit;
  const index = unit && side.graph.unit(path, unit)?.index;
  const isLost = unit
    ? targets.some((target) => target.certain && target.path === path && target.unit === index)
    : isQualified(token) && probe.lookUp(site.target).searched.includes(path);
  return isLost && losesAccess(loss, path, token, file);
}

function isQualified({ previous }: SyntaxNode): boolean {
  return /^(?:\.|::|\?\.|->|optional_chain)$/.test(previous?.type ?? "");
}

/** Whether anything in the file may declare or import the name. */
function isBoundIn(file: ParsedFile, name: string): boolean {
  const binds = (token: SyntaxNode): boolean => {
    const holder = token.parent?.type ?? "";
    if (isQualified(token) || /^(?:property|field)_identifier$/.test(token.type)) return false;
    if (/^(?:type|value|right|function|object)$/.test(token.role ?? "")) return false;
    if (/^(?:generic_type|keyword_argument|jsx_\w+|method_invocation|struct_expression|export_specifier)$/.test(holder))
      return false;
    if (token.role === "left") return !/operator|binary/.test(holder);
    const isListed =
      token.parent?.role === "left" ||
      ancestors(token)
        .slice(0, 3)
        .some(({ type }) => /^(?:import|use_)/.test(type));
    return (
      isListed ||
      /^(?:name|pattern|alias|parameter)$/.test(token.role ?? "") ||
      /pattern|parameter/.test(`${holder} ${token.type}`)
    );
  };
  return file.tokens(name).some(binds);
}

/** By its own declaration, and not by its owner's or by convention. */
function wasPrivate(loss: Loss): boolean {
  const { unit, file } = unitOf(loss)?.before ?? {};
  if (!unit || unit.exported || lostName(loss).startsWith("_")) return false;
  return unit.parent === null || file?.units[unit.parent]?.exported === true;
}

function isDangling(
  { side, loss, former, file, probe }: Question,
  token: SyntaxNode,
  sites: readonly Resolution[],
  { isOld, isImportBroken }: { isOld: boolean; isImportBroken: boolean },
): boolean {
  const { rules } = file;
  const unresolved = sites.filter(({ targets }) => !targets.some(({ certain }) => certain));
  if (sites.length > 0 && unresolved.length === 0) return false;
  const added = side.addedText(file.path);
  if (rules.isByName)
    return (
      isOld &&
      unresolved.some(({ targets }) => targets.length === 0) &&
      !/^\W*(?:include|import|require|using|use|source)/m.test(added)
    );

  // What was private, or is still in its type, cannot have stood in for an inherited member.
  const isOwn = loss.signatures !== undefined || wasPrivate(loss);
  const lookups = unresolved.map(({ site }) => probe.lookUp(site.target, rules.plainBases));
  if (isImportBroken && isOld && !isMember(loss) && lookups.some(({ binding }) => binding !== "found")) return true;
  const isMissing = lookups.some(({ binding, searched }) => {
    const isOfLoss = isOld || searched.length === 0 || searched.includes(newPath(side, loss));
    return isOfLoss && (binding === "missing" || (binding === "foreign" && isOwn));
  });
  if (isMissing)
    return !rules.isBuiltIn?.(token.text, isMember(loss) || isQualified(token)) || (!isMember(loss) && isImportBroken);

  if (isQualified(token) || rules.isBuiltIn?.(token.text, false) || WILDCARD_IMPORT.test(added)) return false;
  if ((former.mayBeInherited && !isOwn) || (isMember(loss) && !rules.overloadsByCount)) return false;
  if (lookups.some(({ binding }) => binding === "unbound")) return true;
  // The graph keeps no site for some unbound names, and cannot tell others from a variable of unknown value.
  const isValue =
    /^(?:type_|shorthand_property_)?identifier$/.test(token.type) && token.parent?.type !== "keyword_argument";
  const isUse =
    sites.length > 0
      ? lookups.some(({ binding }) => binding === "unknown")
      : isValue && (isOld || !token.within("token_tree"));
  return isUse && !isBoundIn(file, token.text);
}
