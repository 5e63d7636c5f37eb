import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { decodeText } from "../../support/decode.ts";
import { failure, messageOf } from "../../support/errors.ts";
import { MAX_SOURCE_BYTES } from "../../support/limits.ts";
import { type Paragraph, readRoff } from "./roff.ts";

export interface Page {
  /** The NAME line, after its dash. */
  readonly description: string;
  readonly synopsis: string;
  /** All but `SKIPPED_SECTIONS`. */
  readonly passages: readonly Paragraph[];
  /** The file only points at another page, whose text this is. */
  readonly redirected: boolean;
}

const DECOMPRESSORS: Readonly<Record<string, (path: string) => Uint8Array>> = {
  ".gz": (path) => gunzipSync(readFileSync(path), { maxOutputLength: MAX_SOURCE_BYTES }),
  ".zst": (path) => Bun.zstdDecompressSync(readFileSync(path)),
  ".bz2": (path) => decompressWith("bzip2", path),
  ".xz": (path) => decompressWith("xz", path),
};

export const COMPRESSIONS: readonly string[] = Object.keys(DECOMPRESSORS);

const SKIPPED_SECTIONS =
  /^(NAME|SYNOPSIS|AUTHORS?|COPYRIGHT.*|.*BUGS|SEE ALSO|HISTORY|LICEN[CS]E|AVAILABILITY|COLOPHON|GIT|STANDARDS|ACKNOWLEDGE?MENTS?)$/;

export function readPage(path: string): Page {
  try {
    const source = readSource(path);
    const target = findRedirect(source, path);
    return { ...parsePage(target ? readSource(target) : source), redirected: target !== undefined };
  } catch (error) {
    const message = `cannot read the man page ${path}: ${messageOf(error)}`;
    throw failure("man_page_unreadable", message, "Reinstall the package that it belongs to.", error);
  }
}

export function parsePage(source: string): Omit<Page, "redirected"> {
  const paragraphs = readRoff(source);
  const sectionText = (section: string): string[] =>
    paragraphs.filter((each) => each.section === section).map(({ tag, text }) => `${tag} ${text}`.trim());
  const name = sectionText("NAME")[0] ?? "";
  return {
    description: name.replace(/^.*?\s[-–—]+\s/s, "").replaceAll("\n", " "),
    synopsis: sectionText("SYNOPSIS").join("\n"),
    passages: paragraphs.filter(({ section }) => !SKIPPED_SECTIONS.test(section)),
  };
}

function readSource(path: string): string {
  if (statSync(path).size > MAX_SOURCE_BYTES) throw new Error("it is too large");
  return decodeText((DECOMPRESSORS[extname(path)] ?? readFileSync)(path));
}

function decompressWith(program: string, path: string): Uint8Array {
  const { success, stdout } = Bun.spawnSync([program, "-dc"], { stdin: Bun.file(path), maxBuffer: MAX_SOURCE_BYTES });
  if (!success) throw new Error(`${program} could not decompress it`);
  return stdout;
}

/** A page that is only `.so man1/other.1` redirects to that page. */
function findRedirect(source: string, path: string): string | undefined {
  const name = /^\.SH/im.test(source) ? undefined : /^\.so\s+((?:man\w+\/)?[^\s/]+)\s*$/m.exec(source)?.[1];
  if (name === undefined) return undefined;
  const target = join(dirname(path), name.includes("/") ? ".." : ".", name);
  return COMPRESSIONS.map((suffix) => target + suffix).find(existsSync) ?? target;
}
