import { bareName } from "./anchors.ts";
import type { Grammar } from "./grammar.ts";
import { parseOutline } from "./outline.ts";
import { blanked, isComplete, splitParagraphs } from "./paragraphs.ts";
import type { LineRange, Outline, Unit } from "./unit.ts";

/** A text cut into the part that is parsed again and the paragraphs that are not. */
interface Cut {
  readonly parsed: string;
  readonly skipped: readonly (LineRange & { text: string })[];
  /** Whether each paragraph that differs stands alone. */
  readonly isClean: boolean;
}

const COMMENT = /^\s*(?:\/[/*]|\*|# |$)/;

/**
 * The outline of a text from that of an earlier version, by parsing only the paragraphs that differ and their
 * neighbours. Returns undefined unless the result is sure to match a full parse: the same cut must reproduce the
 * earlier outline, and the edit must not affect distant code.
 */
export async function reoutline(
  grammar: Grammar,
  text: string,
  earlier: { readonly text: string; readonly outline: Outline },
): Promise<Outline | undefined> {
  if (grammar.extractCode) return undefined;
  const [before, after] = cutBoth(earlier.text, text);
  const texts = ({ skipped }: Cut): string[] => skipped.map((each) => each.text);
  const isWorthIt = before.parsed.length + after.parsed.length < text.length / 2;
  const skipsTheSame = Bun.deepEquals(texts(before), texts(after));
  if (!isWorthIt || !skipsTheSame || !before.isClean || !after.isClean || earlier.outline.errorLines.length > 0) {
    return undefined;
  }

  const [was, is] = [await parseOutline(grammar, before.parsed), await parseOutline(grammar, after.parsed)];
  const old = earlier.outline.units;
  const homes = old.map(({ lines }) =>
    before.skipped.findIndex(({ start, end }) => lines.start >= start && lines.start <= end),
  );
  const reparsed = relinked(old.filter((_, index) => homes[index] === -1).map((unit) => linked(unit, old)));
  if (was.errorLines.length + is.errorLines.length > 0 || !Bun.deepEquals(reparsed, was.units)) return undefined;
  if (!Bun.deepEquals(nonLocalLines(before.parsed, was), nonLocalLines(after.parsed, is))) return undefined;
  // A prototype or an export list elsewhere decides what a name is.
  const names = ({ units }: Outline): Set<string> => new Set(units.map(({ name }) => name));
  const otherNames = [...names(was).symmetricDifference(names(is))].map(bareName);
  if (after.skipped.some((each) => otherNames.some((name) => each.text.includes(name)))) return undefined;

  const units = is.units.map((unit) => linked(unit, is.units));
  for (const [index, unit] of old.entries()) {
    const home = homes[index] ?? -1;
    const [from, to] = [before.skipped[home], after.skipped[home]];
    if (!from || !to) continue;
    const endsIn = before.skipped.findIndex(({ start, end }) => unit.lines.end >= start && unit.lines.end <= end);
    const last = before.skipped[endsIn];
    const hasGap = before.skipped
      .slice(home, endsIn)
      .some((each, step) => each.end + 1 !== before.skipped[home + step + 1]?.start);
    if (!last || hasGap || (after.skipped[endsIn]?.start ?? 0) - last.start !== to.start - from.start) return undefined;
    units.push({ ...linked(unit, old), unit: shifted(unit, to.start - from.start) });
  }
  return { units: relinked(units.sort((a, b) => a.unit.lines.start - b.unit.lines.start)), errorLines: [] };
}

function cutBoth(earlier: string, later: string): [Cut, Cut] {
  const sides = [splitParagraphs(earlier), splitParagraphs(later)] as const;
  const shared = new Set(sides[0]).intersection(new Set(sides[1]));
  // The neighbours show whether an edit lies within something larger. The first paragraph may set the language's mode.
  const needed = new Set(
    sides.flatMap((paragraphs) =>
      paragraphs.filter(
        (_, index) => index === 0 || paragraphs.slice(index - 1, index + 2).some((near) => !shared.has(near)),
      ),
    ),
  );
  const cut = (paragraphs: readonly string[]): Cut => {
    const skipped: Cut["skipped"][number][] = [];
    let start = 1;
    const parts = paragraphs.map((text) => {
      const blank = blanked(text);
      if (!needed.has(text)) skipped.push({ text, start, end: start + blank.length - Number(text.endsWith("\n")) });
      start += blank.length;
      return needed.has(text) ? text : blank;
    });
    return {
      parsed: parts.join(""),
      skipped,
      isClean: paragraphs.every((text) => shared.has(text) || isComplete(text)),
    };
  };
  return [cut(sides[0]), cut(sides[1])];
}

/** The lines outside every function and type, and preprocessor lines. */
function nonLocalLines(text: string, { units }: Outline): string[] {
  const enclosed = units.filter(({ type }) => type !== "constant" && type !== "field").map(({ lines }) => lines);
  return text.split("\n").filter((line, index) => {
    if (COMMENT.test(line)) return false;
    return (
      /^\s*#\s*(?:define|undef)/.test(line) || !enclosed.some(({ start, end }) => index + 1 >= start && index < end)
    );
  });
}

/** A unit whose parent is held by identity, so that it survives a change of order. */
interface Linked {
  readonly unit: Unit;
  readonly self: Unit;
  readonly parent: Unit | undefined;
}

function linked(unit: Unit, units: readonly Unit[]): Linked {
  return { unit, self: unit, parent: unit.parent === null ? undefined : units[unit.parent] };
}

function relinked(all: readonly Linked[]): Unit[] {
  const indexes = new Map(all.map(({ self }, index) => [self, index]));
  return all.map(({ unit, parent }) => ({ ...unit, parent: parent ? (indexes.get(parent) ?? -1) : null }));
}

function shifted(unit: Unit, by: number): Unit {
  const shift = ({ start, end }: LineRange): LineRange => ({ start: start + by, end: end + by });
  return {
    ...unit,
    lines: shift(unit.lines),
    nameLine: unit.nameLine + by,
    docLines: unit.docLines && shift(unit.docLines),
  };
}
