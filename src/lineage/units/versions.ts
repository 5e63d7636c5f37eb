import type { FileLog, FileRevision } from "../../git/file-log.ts";
import type { GitObject } from "../../git/objects.ts";
import { Unreadable } from "../../git/unreadable.ts";
import { type Language, languageOf } from "../../languages/index.ts";
import { cachedOutline } from "../../source/source-file.ts";
import { countGarbage } from "../../support/garbage.ts";
import { MAX_SOURCE_BYTES } from "../../support/limits.ts";
import { bareName } from "../../syntax/anchors.ts";
import { lineIndex } from "../../syntax/lines.ts";
import { withoutShared } from "../../syntax/paragraphs.ts";
import { decodeSource } from "../../syntax/text.ts";
import type { Outline, Unit } from "../../syntax/unit.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Delta } from "../stored/delta.ts";
import { StoredTexts } from "../stored/texts.ts";
import { extractUnitText, type UnitText } from "./changes.ts";
import { excerptAround, linesNaming, offsetsOfLine } from "./excerpt.ts";
import type { Outlined } from "./match.ts";
import { buildProfile, similarity } from "./similarity.ts";

export interface FileVersion {
  readonly file: string;
  readonly blob: string;
}

export interface UnitVersion extends FileVersion {
  readonly unit: UnitText;
  /** Undefined where only a parse of the whole file finds the unit. */
  readonly locator: Locator | undefined;
}

/** Finds a unit in another version of its file through an excerpt. It is made only if the excerpt is right here. */
interface Locator {
  /** The line of the name, how many lines read the same, and which of them it is. */
  readonly declaration: string;
  readonly count: number;
  readonly ordinal: number;
  /** What the excerpt gave. Its name may lack an owner whose members are not indented. */
  readonly name: string;
  readonly errors: number;
}

const READ_AHEAD_BYTES = 4 * 1024 * 1024;
const MAX_HELD = 48;
const WORTH_REDUCING = 8000;
/** With less in common, a unit whose signature changed is weighed against the rest of its file. */
const PLAINLY_ALIKE = 0.5;

/** Finds a unit in the versions of a file, parsing as little as it can. */
export class Versions {
  readonly #excerpts = new Map<string, Promise<Outline>>();
  readonly #held = new Map<string, Promise<GitObject | undefined>>();
  #typicalSize = 0;

  readonly #stored: StoredTexts;

  constructor(private readonly workspace: Workspace) {
    this.#stored = new StoredTexts(workspace);
  }

  /** A binary file reads as empty. */
  async readText({ file, blob }: FileVersion, leniency?: "skip if large"): Promise<string> {
    const stored = this.#stored.read(file, blob);
    if (stored !== undefined) return stored;
    const object = await this.#read(blob);
    if (!object) throw new Unreadable(`this clone lacks an older version of ${file}`);
    if (!object.bytes && !leniency) throw new Unreadable(`an older version of ${file} is too large to read`);
    this.#typicalSize = object.size;
    countGarbage(object.size);
    const text = object.bytes && decodeSource(object.bytes);
    if (text !== undefined) this.#stored.hold(file, blob, text);
    return text ?? "";
  }

  /** Prepares to read the versions before a revision. Unless the index has them, git unpacks them while we work. */
  readAhead(log: FileLog, revision: FileRevision): void {
    if (this.#stored.open(log.file)) return;
    const count = Math.min(MAX_HELD / 2, Math.ceil(READ_AHEAD_BYTES / (this.#typicalSize + 1)));
    const next = log.blobsBefore(revision).take(count).toArray();
    // One request for many costs less than many for one.
    if (next.slice(0, Math.ceil(count / 2)).every((blob) => this.#held.has(blob))) return;
    for (const blob of next) this.#read(blob).catch(() => {});
  }

  /** How an older version differs from a newer one, if the index has that for a file that is being walked. */
  findDelta(newer: FileVersion, older: FileVersion): Delta | undefined {
    return this.#stored.findDelta(older.file, newer.blob, older.blob);
  }

  async outlined(version: FileVersion): Promise<Outlined> {
    const text = await this.readText(version);
    const language = languageOf(version.file, text);
    if (!language) return { text, units: [] };
    const { units } = await cachedOutline(this.workspace, language, { blob: version.blob, text });
    return { text, units };
  }

  /** The units that may differ from those of the `other` text, and those named like `unit`. There may be more. */
  async outlinedAgainst(version: FileVersion, other: string, unit?: UnitText): Promise<Outlined> {
    const text = await this.readText(version);
    return this.#outlinedInPart(
      version,
      text,
      other,
      (paragraph) => unit !== undefined && isRelevantTo(paragraph, unit),
    );
  }

  /** The units whose code holds a word. There may be more. */
  async outlinedAround(version: FileVersion, word: string): Promise<Outlined> {
    const text = await this.readText(version);
    if (!text.includes(word)) return { text, units: [] };
    return this.#outlinedInPart(version, text, text, (paragraph) => paragraph.includes(word));
  }

  async #outlinedInPart(
    version: FileVersion,
    text: string,
    other: string,
    needed: (paragraph: string) => boolean,
  ): Promise<Outlined> {
    const language = languageOf(version.file, text);
    if (language && !language.extractCode && text.length > WORTH_REDUCING) {
      const reduced = withoutShared(text, other, needed);
      const outline = reduced.length < text.length / 2 ? await parse(language, reduced) : undefined;
      if (outline?.errorLines.length === 0) return { text, units: outline.units };
    }
    return this.outlined(version);
  }

  /** `unit` is a unit of `text`, which is the text of `version`. */
  async buildVersion({ file, blob }: FileVersion, text: string, unit: Unit): Promise<UnitVersion> {
    const lines = text.split("\n");
    const whole = extractUnitText(unit, lines);
    const declaration = lines[unit.nameLine - 1] ?? "";
    const offsets = offsetsOfLine(text, declaration);
    const lineOf = lineIndex(text);
    const ordinal = offsets.findIndex((offset) => lineOf(offset) === unit.nameLine);
    const seen = await this.#unitAt(file, text, offsets[ordinal], unit.name);
    const isRight = seen?.unit.code === whole.code && seen.unit.doc === whole.doc;
    const locator = isRight
      ? { declaration, count: offsets.length, ordinal, name: seen.unit.name, errors: seen.errors }
      : undefined;
    return { file, blob, unit: whole, locator };
  }

  /** The unit in another blob of its file, if its owner and name clearly stayed the same. Undefined proves nothing. */
  async inPlace(known: UnitVersion, blob: string): Promise<UnitVersion | undefined> {
    const { file, unit } = known;
    if (blob === known.blob) return known;
    if (!known.locator) return undefined;
    const text = await this.readText({ file, blob });
    let locator: Locator | undefined = known.locator;
    let offsets = offsetsOfLine(text, locator.declaration);
    if (offsets.length === 0) {
      locator = findRewordedLocator(locator, await this.readText(known), text);
      if (!locator) return undefined;
      offsets = offsetsOfLine(text, locator.declaration);
    }
    if (offsets.length !== locator.count) return undefined;

    const seen = await this.#unitAt(file, text, offsets[locator.ordinal], unit.name);
    if (seen?.unit.name !== locator.name || seen.errors > locator.errors) return undefined;
    if (seen.unit.code === unit.code && seen.unit.doc === unit.doc) return { file, blob, locator, unit };
    const isPlain =
      seen.unit.signature === unit.signature ||
      (locator.count === 1 && similarity(buildProfile(seen.unit.code), buildProfile(unit.code)) >= PLAINLY_ALIKE);
    return isPlain ? { file, blob, locator, unit: { ...seen.unit, name: unit.name } } : undefined;
  }

  /** For a unit with no locator: the only unit of another blob with its name and signature. */
  async findBySignature({ file, unit }: UnitVersion, blob: string): Promise<UnitVersion | undefined> {
    const { units, text } = await this.outlined({ file, blob });
    const [found, twin] = units.filter(({ name, signature }) => name === unit.name && signature === unit.signature);
    return found && !twin ? this.buildVersion({ file, blob }, text, found) : undefined;
  }

  #read(blob: string): Promise<GitObject | undefined> {
    const object = this.#held.get(blob) ?? this.workspace.repo.objects.read(blob, MAX_SOURCE_BYTES);
    this.#held.set(blob, object);
    const room = Math.min(MAX_HELD, 2 * Math.ceil(READ_AHEAD_BYTES / (this.#typicalSize + 1)));
    for (const oldest of this.#held.keys().take(Math.max(this.#held.size - room, 0))) this.#held.delete(oldest);
    return object;
  }

  async #unitAt(
    file: string,
    text: string,
    offset: number | undefined,
    name: string,
  ): Promise<{ unit: UnitText; errors: number } | undefined> {
    const language = languageOf(file, text);
    if (!language || language.extractCode || offset === undefined) return undefined;
    const excerpt = excerptAround(text, offset);
    // Most versions of a file leave the excerpt as it was, and cost no parse.
    const key = `${language.id} ${Bun.hash(excerpt.text)}`;
    const outline = this.#excerpts.get(key) ?? parse(language, excerpt.text);
    this.#excerpts.set(key, outline);
    const { units, errorLines } = await outline;
    const [unit, twin] = units.filter(
      (each) => each.nameLine === excerpt.line && bareName(each.name) === bareName(name),
    );
    return unit && !twin
      ? { unit: extractUnitText(unit, excerpt.text.split("\n")), errors: errorLines.length }
      : undefined;
  }
}

/** The declaration's other wording, if it is the only line of that name to differ between the two texts. */
function findRewordedLocator(locator: Locator, known: string, other: string): Locator | undefined {
  const namingIn = (text: string): Set<string> =>
    new Set(linesNaming(text, bareName(locator.name), locator.declaration));
  const [here, there] = [namingIn(known), namingIn(other)];
  const [declaration, rival] = there.difference(here);
  return declaration && !rival && here.difference(there).size === 1 ? { ...locator, declaration } : undefined;
}

/** Whether a top-level paragraph holds part of the unit, or declares its owner or an overload. */
function isRelevantTo(paragraph: string, { name, code }: UnitText): boolean {
  return (
    code.includes(paragraph.trim()) ||
    name.split("::").some((part) => linesNaming(paragraph, part, "").length > 0) ||
    paragraph.includes(code)
  );
}

/** The parser loads only now, since cached answers need none. */
async function parse(language: Language, text: string): Promise<Outline> {
  return (await import("../../syntax/outline.ts")).parseOutline(language, text);
}

/** Covers all that a walk from this version depends on. */
export function keyOfVersion({ file, unit, locator }: UnitVersion): string {
  return `${Bun.hash(JSON.stringify([unit.name, unit.code, unit.doc, locator]))} ${file}`;
}
