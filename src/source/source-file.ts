import { type Language, languageOf } from "../languages/index.ts";
import { UltragitError } from "../support/errors.ts";
import { timed } from "../support/log.ts";
import { decodeSource } from "../syntax/text.ts";
import type { Outline } from "../syntax/unit.ts";
import { defineFact } from "../workspace/cache.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** One version of a file. With no grammar it has no units, and can still be addressed by line. */
export interface SourceFile extends Outline {
  readonly path: string;
  readonly blob: string;
  /** Empty if the file is skipped. */
  readonly text: string;
  readonly lineCount: number;
  readonly language: Language | undefined;
  /** Why its text was not read, or not parsed. */
  readonly skipped: string | undefined;
}

interface TextVersion extends Pick<SourceFile, "blob" | "text"> {
  /** The path, if this version is being edited. Its outline then speeds up parsing the next version. */
  readonly edited?: string | undefined;
}

/** From this many characters, it pays to parse only what changed since an earlier version. */
const LARGE_TEXT = 40_000;
const NO_OUTLINE: Outline = { units: [], errorLines: [] };

const OUTLINE = defineFact<[language: string, blob: string], Outline>("outline");
const LAST_OUTLINED = defineFact<[path: string], string>("last outlined blob");

const loading = new WeakMap<Snapshot, Map<string, Promise<SourceFile | undefined>>>();

/** Calls that overlap share one copy of the file, so that asking for all its units at once costs no more than for one. */
export function loadSourceFile(
  workspace: Workspace,
  snapshot: Snapshot,
  path: string,
): Promise<SourceFile | undefined> {
  const loads = loading.getOrInsertComputed(snapshot, () => new Map());
  return loads.getOrInsertComputed(path, () =>
    readSourceFile(workspace, snapshot, path).finally(() => loads.delete(path)),
  );
}

async function readSourceFile(workspace: Workspace, snapshot: Snapshot, path: string): Promise<SourceFile | undefined> {
  const content = await snapshot.read(path);
  if (!content) return undefined;
  const { blob, bytes } = content;
  const text = bytes && decodeSource(bytes);
  if (text === undefined) {
    const skipped = bytes ? "it is binary" : "it is larger than 8 MiB";
    return { path, blob, text: "", lineCount: 0, language: languageOf(path), skipped, ...NO_OUTLINE };
  }
  const language = languageOf(path, text);
  const file = { path, blob, text, lineCount: countLines(text), language };
  try {
    const edited = snapshot.kind === "commit" ? undefined : path;
    const outline = language ? await cachedOutline(workspace, language, { blob, text, edited }) : NO_OUTLINE;
    return { ...file, skipped: undefined, ...outline };
  } catch (error) {
    if (!(error instanceof UltragitError)) throw error;
    return { ...file, skipped: error.message, ...NO_OUTLINE };
  }
}

export function cachedOutline(workspace: Workspace, language: Language, version: TextVersion): Promise<Outline> {
  const { repo, cache } = workspace;
  const { edited, blob, text } = version;
  return cache.remember(OUTLINE(language.id, blob), () =>
    timed(`parse ${blob}`, async () => {
      const { parseOutline } = await import("../syntax/outline.ts");
      if (edited === undefined || text.length < LARGE_TEXT) return parseOutline(language, text);
      const outline = (await fromEarlierVersion(workspace, language, version)) ?? (await parseOutline(language, text));
      // Only a version that git holds can be read again.
      if (await repo.objects.idOf(blob)) cache.set(LAST_OUTLINED(edited), blob);
      return outline;
    }),
  );
}

async function fromEarlierVersion(
  { repo, cache }: Workspace,
  language: Language,
  { edited = "", text }: TextVersion,
): Promise<Outline | undefined> {
  const blob = cache.get(LAST_OUTLINED(edited));
  const outline = blob && cache.get(OUTLINE(language.id, blob));
  const bytes = outline && (await repo.objects.read(blob))?.bytes;
  if (!outline || !bytes) return undefined;
  const { reoutline } = await import("../syntax/reoutline.ts");
  return reoutline(language, text, { text: decodeSource(bytes) ?? "", outline });
}

/** What a query should say about a file whose units it relies on. */
export function problemWith({ path, text, lineCount, skipped, errorLines }: SourceFile): string | undefined {
  if (skipped) return `${path} was skipped: ${skipped}`;
  if (lineCount === 1 && /\r./.test(text)) return `${path} ends its lines with CR alone, so git sees one line`;
  const [line] = errorLines;
  return line === undefined ? undefined : `${path} could not be parsed at line ${line}; units near it may be missing`;
}

function countLines(text: string): number {
  let count = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
