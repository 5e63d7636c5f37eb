/** What to say when a target names nothing, or several things. */

import { posix } from "node:path";
import type { CodeReader } from "../../source/index.ts";
import { problemWith, type SourceFile } from "../../source/source-file.ts";
import { closeMatches } from "../../support/closest.ts";
import { unique } from "../../support/collections.ts";
import { inputError, type UltragitError } from "../../support/errors.ts";
import { shellQuote } from "../../support/words.ts";
import { findNamedUnits, findSimilarUnits, type NamedUnit, type NameMatches } from "./names.ts";
import { mayBeName, resolvePaths, type TargetInput } from "./target.ts";

const SUGGESTED = 5;
const FIND_HINT = "`ultragit find '*PART*'` lists the units with PART in their name.";

export async function unknownTarget(code: CodeReader, input: TargetInput): Promise<UltragitError> {
  const { location, snapshot } = code;
  const isName = mayBeName(input);
  const typed = isName || input.anchor !== undefined ? input.path : input.path.replace(/(?<=..)::?[^/\\]*$/, "");
  const [path] = resolvePaths(location, typed);
  if (path === undefined) {
    return inputError("outside_repository", `"${typed}" is outside the repository`, "Name a path in its work tree.");
  }
  const [files, units] = await Promise.all([
    snapshot.filesUnder("."),
    isName ? findSimilarUnits(code, typed, ".") : [],
  ]);
  const paths = closeMatches(path, [...files, ...files.map(posix.dirname).filter((folder) => folder !== ".")]);
  const otherwise = isName ? FIND_HINT : "`git ls-files` lists the files.";
  const hint = suggest([...spellUnits(units).slice(0, SUGGESTED - 1), ...paths.slice(0, 1)]);
  const where = snapshot.kind === "commit" ? ` at ${snapshot.commit}` : "";
  const message = `there is no ${isName ? "file or unit" : "file"} "${typed}"${where}`;
  return inputError(
    "file_not_found",
    message,
    hint ?? (files.length > 0 ? otherwise : "This repository has no files yet."),
  );
}

export async function unknownNameBelow(code: CodeReader, name: string, directory: string): Promise<UltragitError> {
  const { found } = await findNamedUnits(code, name, ".");
  const hint = suggest(spellUnits(found.length > 0 ? found : await findSimilarUnits(code, name, directory)));
  return inputError("anchor_not_found", `there is no unit named "${name}" in ${directory}`, hint ?? FIND_HINT);
}

export async function unknownAnchor(code: CodeReader, file: SourceFile, anchor: string): Promise<UltragitError> {
  const cause = problemWith(file) ?? (file.language ? undefined : "ultragit has no grammar for it");
  const message = `${file.path} has no unit named "${anchor}"${cause ? ` (${cause})` : ""}`;
  const known = file.units.map(({ name }) => name);
  const hint =
    suggest(closeMatches(anchor.replaceAll(".", "::"), known)) ??
    suggest(spellUnits((await findNamedUnits(code, anchor, ".")).found));
  return inputError("anchor_not_found", message, hint ?? "Name the whole file, or use --lines A:B.");
}

export function ambiguousName(name: string, { found, hasMore }: NameMatches): UltragitError {
  const targets = spellUnits(found);
  const message = `"${name}" matches ${hasMore ? "at least " : ""}${targets.length} units`;
  const more = hasMore ? ["`ultragit find NAME` lists all, and `DIR NAME` searches one directory."] : [];
  return inputError("ambiguous_anchor", message, ["Name one of them:", ...targets, ...more].join("\n"));
}

/** Each as one word of a command line. */
function spellUnits(units: readonly NamedUnit[]): string[] {
  return unique(units.map(({ file, unit }) => shellQuote(`${file.path}::${unit.name}`)));
}

function suggest(targets: readonly string[]): string | undefined {
  return targets.length > 0 ? `Did you mean ${targets.slice(0, SUGGESTED).join(" or ")}?` : undefined;
}
