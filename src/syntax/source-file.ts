import { UltragitError } from "../support/errors.ts";
import { timed } from "../support/log.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Language, languageOf } from "./languages/index.ts";
import { decodeSource } from "./text.ts";
import type { Outline } from "./unit.ts";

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

const NO_OUTLINE: Outline = { units: [], errorLines: [] };

export async function loadSourceFile(
  workspace: Workspace,
  snapshot: Snapshot,
  path: string,
): Promise<SourceFile | undefined> {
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
    return {
      ...file,
      skipped: undefined,
      ...(language ? await cachedOutline(workspace, language, blob, text) : NO_OUTLINE),
    };
  } catch (error) {
    if (!(error instanceof UltragitError)) throw error;
    return { ...file, skipped: error.message, ...NO_OUTLINE };
  }
}

export function cachedOutline({ cache }: Workspace, language: Language, blob: string, text: string): Promise<Outline> {
  return cache.remember(`outline ${language.id} ${blob}`, async () => {
    const { outlineOf } = await import("./outline.ts");
    return timed(`parse ${blob}`, () => outlineOf(language, text));
  });
}

/** What a query should say about a file whose units it relies on. */
export function problemWith({ path, skipped, errorLines }: SourceFile): string | undefined {
  if (skipped) return `${path} was skipped: ${skipped}`;
  const [line] = errorLines;
  return line === undefined ? undefined : `${path} has a syntax error at line ${line}; units near it may be missing`;
}

function countLines(text: string): number {
  let count = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
