import { posix } from "node:path";
import { type Language, languageOf, manifestLanguage } from "../../languages/index.ts";
import { unparsedKind } from "../../languages/unparsed.ts";
import { unique } from "../../support/collections.ts";
import { decodeText } from "../../support/decode.ts";
import { messageOf, UltragitError } from "../../support/errors.ts";
import { anchorOf } from "../../syntax/anchors.ts";
import { Extraction } from "../../syntax/facts/extraction.ts";
import type { Dialect, Facts, UnitFacts } from "../../syntax/facts/index.ts";
import { either, shape } from "../../syntax/facts/terms.ts";
import { lineIndex } from "../../syntax/lines.ts";
import { findDeclarations } from "../../syntax/outline.ts";
import { withTree } from "../../syntax/parser.ts";
import { decodeSource } from "../../syntax/text.ts";
import { copyTree } from "../../syntax/tree.ts";
import { packClues } from "./clues.ts";
import { listSkippedMentions, listSourceMentions, listUnparsedMentions } from "./mentions.ts";
import { pack } from "./packing.ts";

export interface Job {
  readonly path: string;
  /** Undefined past the size limit. */
  readonly bytes: Uint8Array | undefined;
  /** Whether its clues are wanted, and whether its facts are. */
  readonly skims: boolean;
  readonly parses: boolean;
}

/** What is stored of one file. Plain data, so that a worker can send it. */
export interface Digest {
  readonly language?: string;
  /** Only the clues are known. */
  readonly isSkimmed?: true;
  readonly clues?: Uint8Array;
  readonly wholeImports?: readonly string[];
  /** Why the file was skipped. */
  readonly problem?: string;
  readonly units?: readonly UnitFacts[];
  readonly mentions?: string | undefined;
  readonly keys?: readonly string[];
  readonly surface?: Uint8Array;
  readonly whole?: Uint8Array;
}

/** A higher average line length means that a file is minified. */
const MINIFIED_LINE_LENGTH = 500;
const MINIFIED_LENGTH = 20_000;
/** Left to itself, the engine lets each thread's heap grow by hundreds of megabytes in a large repository. */
const BYTES_PER_COLLECTION = 2 * 1024 * 1024;

let bytesSinceCollection = 0;

async function digest({ path, bytes, skims, parses }: Job): Promise<Digest> {
  if (!bytes) return skipUnread(path, "it is larger than 8 MiB");
  const text = decodeSource(bytes);
  const language = languageOf(path, text);
  if (!language) return text === undefined ? {} : digestUnparsed(path, text, parses);
  const skip = (problem: string): Digest => ({ problem, mentions: listSkippedMentions(text ?? decodeText(bytes)) });
  if (text === undefined) return skip("it is binary");
  if (isMinified(text)) return skip("it is minified");
  const { dialect } = await language.loadCalls();
  const { scan, listWholeImports } = dialect.clues;
  const skimmed = skims && {
    clues: packClues(text, scan?.(text, path)),
    wholeImports: unique(listWholeImports?.(text, path) ?? []),
  };
  if (!parses) return { language: language.id, isSkimmed: true, ...skimmed };
  try {
    return { ...skimmed, ...(await digestSource(path, language, dialect, text)) };
  } catch (error) {
    if (error instanceof RangeError) return skip("it is nested too deeply");
    if (error instanceof UltragitError) return skip("it took too long to parse");
    // One failing file must not prevent answers about the others.
    return skip(`it could not be analysed (${messageOf(error)})`);
  }
}

/** A file whose bytes we lack is a problem unless it is only data. */
export function skipUnread(path: string, problem: string): Digest {
  return languageOf(path) || (unparsedKind(path) ?? "data") !== "data" ? { problem } : {};
}

/** A manifest is always read in full, since any import may need it. */
async function digestUnparsed(path: string, text: string, parses: boolean): Promise<Digest> {
  const kind = unparsedKind(path);
  const dialect = (await manifestLanguage(path)?.loadCalls())?.dialect;
  if (kind && !dialect && !parses) return { isSkimmed: true, clues: packClues(text) };
  return { mentions: kind && listUnparsedMentions(kind, text), ...(dialect && digestManifest(path, dialect, text)) };
}

function isMinified(text: string): boolean {
  if (text.length <= MINIFIED_LENGTH) return false;
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1))
    if (++lines * MINIFIED_LINE_LENGTH >= text.length) return false;
  return true;
}

function digestManifest(path: string, dialect: Dialect, text: string): Digest {
  try {
    const manifest = dialect.readManifest?.(text, posix.basename(path));
    if (!manifest) return {};
    const published = new Map(manifest.keys?.map((key) => [key, either()]));
    return packed({ root: shape("object"), published, sites: [], manifest: manifest.settings });
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

function digestSource(path: string, language: Language, dialect: Dialect, text: string): Promise<Digest> {
  return withTree(language, text, (root, parsed) => {
    const tree = copyTree(root, parsed.text);
    const declarations = findDeclarations(language, tree, text);

    const file = new Extraction(path, text, declarations, lineIndex(text));
    if (tree.nodes[0]) dialect.extract(tree.nodes[0], file);
    for (const [index, { unit }] of declarations.entries())
      if (/(?:^|::)main$/i.test(unit.name)) file.markEntryAndOwners(index);
    const byName = Map.groupBy(
      declarations.map(({ unit }) => unit),
      ({ name }) => name,
    );
    const units = declarations.map(({ unit }, index) => ({
      ...unit,
      anchor: anchorOf(unit, byName.get(unit.name)?.slice(0, 2) ?? []),
      entry: file.entries.has(index),
    }));
    return {
      language: language.id,
      units,
      mentions: listSourceMentions(text, language.hide ? parsed.text : text, tree, file),
      ...packed({ ...file.finish(dialect), imports: dialect.listImports?.(tree.nodes, path) }),
    };
  });
}

function packed(facts: Facts): Digest {
  const { sites, imports = [], ...surface } = facts;
  return {
    keys: [...facts.published.keys()],
    surface: pack(surface),
    whole: sites.length + imports.length > 0 ? pack(facts) : undefined,
  };
}

export async function digestAll(jobs: readonly Job[]): Promise<Digest[]> {
  const digests: Digest[] = [];
  for (const job of jobs) {
    digests.push(await digest(job));
    if (job.parses) bytesSinceCollection += job.bytes?.length ?? 0;
  }
  if (bytesSinceCollection > BYTES_PER_COLLECTION) {
    bytesSinceCollection = 0;
    Bun.gc(true);
  }
  return digests;
}
