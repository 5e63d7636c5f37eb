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
  /** The rest, without credits and the like. */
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

const BACK_MATTER =
  /^(NAME|SYNOPSIS|AUTHORS?|COPYRIGHT.*|.*BUGS|SEE ALSO|HISTORY|LICEN[CS]E|AVAILABILITY|COLOPHON|GIT|STANDARDS|ACKNOWLEDGE?MENTS?)$/;

export function readPage(path: string): Page {
  try {
    const source = sourceOf(path);
    const target = redirectionOf(source, path);
    return { ...parsePage(target ? sourceOf(target) : source), redirected: target !== undefined };
  } catch (error) {
    const message = `cannot read the man page ${path}: ${messageOf(error)}`;
    throw failure("man_page_unreadable", message, "Reinstall the package that it belongs to.", error);
  }
}

export function parsePage(source: string): Omit<Page, "redirected"> {
  const paragraphs = readRoff(source);
  const textOf = (section: string): string[] =>
    paragraphs.filter((each) => each.section === section).map(({ tag, text }) => `${tag} ${text}`.trim());
  const name = textOf("NAME")[0] ?? "";
  return {
    description: name.replace(/^.*?\s[-–—]+\s/s, "").replaceAll("\n", " "),
    synopsis: textOf("SYNOPSIS").join("\n"),
    passages: paragraphs.filter(({ section }) => !BACK_MATTER.test(section)),
  };
}

function sourceOf(path: string): string {
  if (statSync(path).size > MAX_SOURCE_BYTES) throw new Error("it is too large");
  return decodeText((DECOMPRESSORS[extname(path)] ?? readFileSync)(path));
}

function decompressWith(program: string, path: string): Uint8Array {
  const { success, stdout } = Bun.spawnSync([program, "-dc"], { stdin: Bun.file(path), maxBuffer: MAX_SOURCE_BYTES });
  if (!success) throw new Error(`${program} could not decompress it`);
  return stdout;
}

/** A page that is only `.so man1/other.1` stands for that one. */
function redirectionOf(source: string, path: string): string | undefined {
  const name = /^\.SH/im.test(source) ? undefined : /^\.so\s+((?:man\w+\/)?[^\s/]+)\s*$/m.exec(source)?.[1];
  if (name === undefined) return undefined;
  const target = join(dirname(path), name.includes("/") ? ".." : ".", name);
  return COMPRESSIONS.map((suffix) => target + suffix).find(existsSync) ?? target;
}
