/** Finds the places that a comment's mentions name. A mention that fits no place, or several equally, names none. */

import { posix } from "node:path";
import { escapePattern } from "../git/grep.ts";
import { mayBeSource } from "../languages/index.ts";
import { TEST_FILE } from "../languages/patterns.ts";
import type { SourceFile } from "../source/source-file.ts";
import { isDefined } from "../support/collections.ts";
import { directoriesAbove, isWithin } from "../support/paths.ts";
import { anchorOf, bareName, findUnits } from "../syntax/anchors.ts";
import type { LineRange, Unit } from "../syntax/unit.ts";
import { findStatementEnd } from "./blocks.ts";
import type { Files } from "./files.ts";
import type { Mentions } from "./mentions.ts";

/** One end of a link. */
export interface LinkEnd {
  readonly file: string;
  /** The unit that is or holds the place. Empty if there is none. */
  readonly anchor: string;
  /** Undefined if the place is the whole file. */
  readonly lines: LineRange | undefined;
}

/** Where the comment stands. */
export interface Origin {
  readonly file: SourceFile;
  readonly unit: Unit | undefined;
}

/** A name or path that more files than this could mean is too common to name a place. */
const MAX_CANDIDATES = 6;

export async function resolveMentions(files: Files, origin: Origin, { paths, names }: Mentions): Promise<LinkEnd[]> {
  const named = await Promise.all(paths.map((path) => resolveFile(files, origin, path, names)));
  const others = named.filter(isDefined).filter(({ path }) => path !== origin.file.path);
  if (others.length > 0) return others.flatMap((file) => findPlacesIn(file, origin, names));
  // The names belong to a file that this repository lacks.
  if (paths.some((path, index) => !named[index] && /\/.*\.\w+$|\.\w{1,2}$/.test(path))) return [];
  return (await Promise.all(names.map((name) => resolveName(files, origin, name)))).flat();
}

/** A path from the comment's folder or a folder above it, or else the one file whose path ends so. */
export async function resolveFile(
  files: Files,
  origin: Origin,
  written: string,
  names: readonly string[] = [],
): Promise<SourceFile | undefined> {
  const bases = written.startsWith("/") ? ["."] : directoriesAbove(origin.file.path);
  const byName = (await files.byName()).get(posix.basename(written)) ?? [];
  const exact = bases.map((base) => posix.join(base, written)).filter((path) => byName.includes(path));
  const [first] = exact.filter((path) => path !== origin.file.path);
  if (first !== undefined) return files.source(first);
  const tails = preferSource(byName.filter((path) => path.endsWith(`/${written}`) && path !== origin.file.path));
  if (tails.length === 0 && exact.length > 0) return origin.file;
  if (tails.length > MAX_CANDIDATES) return undefined;
  const candidates = (await Promise.all(tails.map(files.source))).filter(isDefined);
  const fitting = candidates.filter((file) => findPlacesIn(file, origin, names)[0]?.lines);
  return pickNearest(fitting.length > 0 ? fitting : candidates, origin);
}

/** The named places of a file, or else the twin of the comment's unit, or else the whole file. */
function findPlacesIn(file: SourceFile, origin: Origin, names: readonly string[]): LinkEnd[] {
  const places = names.flatMap((name) => {
    const units = findUnits(file.units, name);
    return units.length > 0 ? units.slice(0, 1).map((unit) => toEnd(file, unit)) : (findAssignment(file, name) ?? []);
  });
  if (places.length > 0) return places;
  const twin = origin.unit && findTwin(file, origin.unit);
  return [twin ? toEnd(file, twin) : { file: file.path, anchor: "", lines: undefined }];
}

/** The unit with the same code, or the same name but for its case, or a name that the other has with a prefix. */
function findTwin({ units }: SourceFile, unit: Unit): Unit | undefined {
  const words = ({ name }: Unit): string =>
    bareName(name)
      .replace(/(?<=[a-z\d])(?=[A-Z])/g, "_")
      .toLowerCase()
      .replace(/^_+/, "");
  const own = words(unit);
  const hasPrefix = (long: string, short: string): boolean => short.includes("_") && long.endsWith(`_${short}`);
  const tests = [
    (other: Unit) => other.fingerprint === unit.fingerprint || other.name === unit.name,
    (other: Unit) => words(other) === own,
    (other: Unit) => hasPrefix(own, words(other)) || hasPrefix(words(other), own),
  ];
  return tests.map((test) => units.filter(test)).find((found) => found.length === 1)?.[0];
}

/** A key or variable that is no unit, as in YAML or a Makefile. */
function findAssignment({ path, text }: SourceFile, name: string): LinkEnd | undefined {
  const code = ["", ...text.split("\n")];
  const assignment = new RegExp(String.raw`^\s*(?:\w+ )?["'$]?${escapePattern(name)}["']?\s*[:+?]?[:=]`);
  const start = code.findIndex((line) => assignment.test(line));
  return start < 0 ? undefined : { file: path, anchor: "", lines: { start, end: findStatementEnd(code, start) } };
}

async function resolveName(files: Files, origin: Origin, name: string): Promise<LinkEnd[]> {
  const local = findUnits(origin.file.units, name);
  if (local.length > 0) return local.length === 1 ? local.map((unit) => toEnd(origin.file, unit)) : [];
  // One plain word, such as `byte`, is more often a parameter than a unit in another file.
  if (/^[a-z]+$/.test(name)) return [];
  const segments = name.split(/::|[.#]/);
  const word = segments.at(-1) ?? name;
  const paths = preferSource(await findDeclaringFiles(files, word));
  if (paths.length > MAX_CANDIDATES) return [];
  // In `ghrepo.FullName` the owner is a package, which is no part of the unit's name.
  const unitsOf = ({ path, units }: SourceFile): Unit[] => {
    const isInOwner = path.split(/[/.]/).includes(segments.at(-2) ?? "/");
    return findUnits(units, isInOwner ? word : name).filter((unit) => segments.length > 1 || unit.type !== "field");
  };
  const declaring = (await Promise.all(paths.map(files.source)))
    .filter(isDefined)
    .filter((file) => unitsOf(file).length === 1);
  // A header only repeats the signature.
  const defining = declaring.filter((file) => unitsOf(file).some(({ lines }) => lines.end - lines.start > 1));
  const file = pickNearest(defining.length > 0 ? defining : declaring, origin);
  return file ? unitsOf(file).map((unit) => toEnd(file, unit)) : [];
}

/** The files with a line that looks like a declaration of the word. */
async function findDeclaringFiles(files: Files, word: string): Promise<string[]> {
  const name = escapePattern(word);
  const declaration = new RegExp(
    String.raw`\b(?:function|def|fn|fun|func|class|struct|enum|union|interface|trait|type|const|let|var|val|static|define|module|record|object)\b[^=(]*\b${name}\b` +
      String.raw`|^(?:\w.*[ *:])?${name}\s*(?:[(=[:]|$)|^\s*(?:[\w<>[\],.?]+ )*${name}\s*(?:\(.*\{$|=[^=])|^\s*(?:public|private|protected|internal)\b[^=(]*\b${name}\b`,
  );
  const found = await files.scan({
    name: `declarations of ${word}`,
    pattern: name,
    flags: ["-w"],
    digest: (lines, path) =>
      (mayBeSource(path) && lines.some(({ text }) => text.length < 300 && declaration.test(text))) || undefined,
  });
  return [...found.keys()];
}

function preferSource(paths: readonly string[]): readonly string[] {
  const outsideTests = paths.filter((path) => !TEST_FILE.test(path));
  return outsideTests.length > 0 ? outsideTests : paths;
}

/** The only candidate in the nearest folder that has any. */
function pickNearest(candidates: readonly SourceFile[], origin: Origin): SourceFile | undefined {
  const groups = directoriesAbove(origin.file.path).map((folder) =>
    candidates.filter(({ path }) => isWithin(path, folder)),
  );
  const nearest = groups.find((group) => group.length > 0);
  return nearest?.length === 1 ? nearest[0] : undefined;
}

export function toEnd(file: SourceFile, unit: Unit): LinkEnd {
  return { file: file.path, anchor: anchorOf(unit, file.units), lines: unit.lines };
}
