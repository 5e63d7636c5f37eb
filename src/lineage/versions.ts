import { MAX_SOURCE_BYTES } from "../support/limits.ts";
import type { Language } from "../syntax/languages/index.ts";
import { languageOf } from "../syntax/languages/index.ts";
import { lineIndex } from "../syntax/lines.ts";
import { outlineOf } from "../syntax/outline.ts";
import { decodeSource } from "../syntax/text.ts";
import type { Outline, Unit } from "../syntax/unit.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type UnitText, unitTextOf } from "./changes.ts";
import { excerptAround, offsetsOfLine } from "./excerpt.ts";
import type { Outlined } from "./match.ts";

export interface FileVersion {
  readonly file: string;
  readonly blob: string;
}

/** A unit as it stands in one blob. */
export interface UnitVersion extends FileVersion {
  readonly unit: UnitText;
  /** Undefined where only a parse of the whole file finds the unit. */
  readonly site: Site | undefined;
}

/** How to find a unit in another version of its file, with an excerpt that was seen to give the right answer here. */
interface Site {
  readonly language: Language;
  /** The line of the name, how many lines read the same, and which of them it is. */
  readonly declaration: string;
  readonly count: number;
  readonly ordinal: number;
  /** What the excerpt gave. Its name may lack an owner whose members are not indented. */
  readonly name: string;
  readonly errors: number;
}

/** This clone lacks an object, or it is too large to read. */
export class Unreadable extends Error {}

/** Finds a unit in the versions of a file, parsing as little as it can. */
export class Versions {
  readonly #workspace: Workspace;
  readonly #excerpts = new Map<string, Promise<Outline>>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** A binary file reads as empty. */
  async textOf({ file, blob }: FileVersion, leniency?: "skip if large"): Promise<string> {
    const object = await this.#workspace.repo.objects.read(blob, MAX_SOURCE_BYTES);
    if (!object) throw new Unreadable(`this clone lacks an older version of ${file}`);
    if (!object.bytes && !leniency) throw new Unreadable(`an older version of ${file} is too large to read`);
    return (object.bytes && decodeSource(object.bytes)) ?? "";
  }

  async outlined(version: FileVersion): Promise<Outlined> {
    const text = await this.textOf(version);
    const language = languageOf(version.file, text);
    if (!language) return { text, units: [] };
    const key = `outline ${language.id} ${version.blob}`;
    const { units } = await this.#workspace.cache.remember(key, () => outlineOf(language, text));
    return { text, units };
  }

  /** `unit` is a unit of `text`, which is the text of `version`. */
  async versionOf({ file, blob }: FileVersion, text: string, unit: Unit): Promise<UnitVersion> {
    const lines = text.split("\n");
    const whole = unitTextOf(unit, lines);
    const language = languageOf(file, text);
    const declaration = lines[unit.nameLine - 1] ?? "";
    const offsets = offsetsOfLine(text, declaration);
    const lineOf = lineIndex(text);
    const ordinal = offsets.findIndex((offset) => lineOf(offset) === unit.nameLine);
    const seen = language && (await this.#unitAt(language, text, offsets[ordinal], whole));
    const isRight = seen?.unit.code === whole.code && seen.unit.doc === whole.doc;
    const site =
      language && isRight
        ? { language, declaration, count: offsets.length, ordinal, name: seen.unit.name, errors: seen.errors }
        : undefined;
    return { file, blob, unit: whole, site };
  }

  /** The unit in another blob of its file, if its owner, name and signature plainly stayed. Undefined proves nothing. */
  async inPlace(known: UnitVersion, blob: string): Promise<UnitVersion | undefined> {
    const { file, site, unit } = known;
    if (blob === known.blob) return known;
    if (!site) return undefined;
    const text = await this.textOf({ file, blob });
    const offsets = offsetsOfLine(text, site.declaration);
    if (offsets.length !== site.count) return undefined;
    const seen = await this.#unitAt(site.language, text, offsets[site.ordinal], unit);
    if (seen?.unit.name !== site.name || seen.errors > site.errors) return undefined;
    const isSame = seen.unit.code === unit.code && seen.unit.doc === unit.doc;
    return { file, blob, site, unit: isSame ? unit : { ...seen.unit, name: unit.name } };
  }

  async #unitAt(
    language: Language,
    text: string,
    offset: number | undefined,
    { signature }: UnitText,
  ): Promise<{ unit: UnitText; errors: number } | undefined> {
    if (offset === undefined) return undefined;
    const excerpt = excerptAround(text, offset);
    // Most versions of a file leave the excerpt as it was, and cost no parse.
    const key = `${language.id} ${Bun.hash(excerpt.text)}`;
    const outline = this.#excerpts.get(key) ?? outlineOf(language, excerpt.text);
    this.#excerpts.set(key, outline);
    const { units, errorLines } = await outline;
    const unit = units.find((candidate) => candidate.nameLine === excerpt.line && candidate.signature === signature);
    return unit && { unit: unitTextOf(unit, excerpt.text.split("\n")), errors: errorLines.length };
  }
}
