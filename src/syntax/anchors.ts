import type { Unit } from "./unit.ts";

/** The fields needed to find a unit by name or line. */
type Anchored = Pick<Unit, "name" | "lines"> & Partial<Pick<Unit, "nameLine" | "docLines" | "implicit">>;

const SEPARATOR = "::";

/** `name` of `Owner::name`. */
export function bareName(name: string): string {
  const separator = name.lastIndexOf(SEPARATOR);
  return separator < 0 ? name : name.slice(separator + SEPARATOR.length);
}

/** Whether the anchor spells the last segments of the name. A leading `::` asks for the whole name. */
export function anchorMatches(name: string, anchor: string): boolean {
  return spellings(anchor).some((spelling) => coverage(name, spelling) !== "none");
}

/** Every unit that the anchor can mean. `name@LINE` picks one of several. */
export function findUnits<U extends Anchored>(units: readonly U[], anchor: string): U[] {
  const named = unitsNamed(units, anchor);
  const [, name, digits] = /^(.+)@(\d+)$/s.exec(anchor) ?? [];
  if (named.length > 0 || name === undefined) return named;

  const line = Number(digits);
  const candidates = units.filter((unit) => anchorMatches(unit.name, name));
  const starting = candidates.filter((unit) => unit.lines.start === line || unit.nameLine === line);
  if (starting.length > 0) return unitsNamed(starting, name);
  const enclosing = unitAtLine(candidates, line);
  return enclosing ? [enclosing] : [];
}

/** The innermost unit at a line. A doc comment belongs to its unit; of units that share a line, the first is meant. */
export function unitAtLine<U extends Anchored>(units: readonly U[], line: number): U | undefined {
  let innermost: U | undefined;
  for (const unit of units) {
    if (unit.implicit || line < firstLine(unit) || line > unit.lines.end) continue;
    if (!innermost || lineCount(unit) < lineCount(innermost)) innermost = unit;
  }
  return innermost;
}

/** The unit's name, with `@LINE` if another unit of the file has the same. */
export function anchorOf(unit: Anchored, units: readonly Anchored[]): string {
  const namesakes = units.filter((other) => other.name === unit.name);
  return namesakes.length > 1 ? `${unit.name}@${unit.lines.start}` : unit.name;
}

function firstLine({ lines, docLines }: Anchored): number {
  return Math.min(lines.start, docLines?.start ?? lines.start);
}

function lineCount(unit: Anchored): number {
  return unit.lines.end - firstLine(unit);
}

function unitsNamed<U extends Anchored>(units: readonly U[], anchor: string): U[] {
  for (const spelling of spellings(anchor)) {
    const all = units.filter((unit) => coverage(unit.name, spelling) !== "none");
    const matches = all.every(({ implicit }) => implicit) ? all : all.filter(({ implicit }) => !implicit);
    if (matches.length === 0) continue;
    const whole = matches.filter((unit) => coverage(unit.name, spelling) === "whole");
    const qualified = whole.some((unit) => unit.name.includes(SEPARATOR));
    return qualified ? whole : withoutConstructors(matches);
  }
  return [];
}

/** `Foo` means the class and not its constructors, which are `Foo::Foo`. */
function withoutConstructors<U extends Anchored>(matches: U[]): U[] {
  const constructors = new Set(matches.map(({ name }) => name + SEPARATOR + bareName(name)));
  return matches.filter(({ name }) => !constructors.has(name));
}

/** The anchor as typed, which a test's title needs, and then as plain segments. */
function spellings(anchor: string): string[] {
  const plain = plainAnchor(anchor);
  return plain === anchor ? [anchor] : [anchor, plain];
}

/** `Stack::push` for `Stack<T>#push()`. */
export function plainAnchor(anchor: string): string {
  let plain = anchor.trim().replace(/^\(\*?([^()]+)\)\./, "$1.");
  for (let previous = ""; previous !== plain; ) {
    previous = plain;
    plain = plain.replace(/(?<=\w)(?:::)?(?:<[^<>]*>|\[[^[\]]*\])/g, "");
  }
  return plain.replace(/(?<=\S)\([^()]*\)$/, "").replace(/(?<=\w)(?:#|->|\.prototype\.)(?=\w)/g, SEPARATOR);
}

/** How much of the name the anchor spells, read from the end. A dot may stand for itself or for the separator. */
function coverage(name: string, anchor: string): "whole" | "tail" | "none" {
  const rooted = anchor.startsWith(SEPARATOR);
  let rest = name.length;
  for (let index = anchor.length - 1; index >= (rooted ? SEPARATOR.length : 0); index--) {
    if (anchor[index] === name[rest - 1]) rest--;
    else if (anchor[index] === "." && name.endsWith(SEPARATOR, rest)) rest -= SEPARATOR.length;
    else return "none";
  }
  if (rest === 0) return "whole";
  return !rooted && name.endsWith(SEPARATOR, rest) ? "tail" : "none";
}
