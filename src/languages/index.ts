/**
 * The table of languages. Each has one folder: `index.ts` describes its files, units and comments, and `calls` turns
 * its syntax into facts for the call graph. A *manifest* is a file that configures imports, such as `go.mod`.
 */

import { posix } from "node:path";
import { astro } from "./astro/index.ts";
import { bash } from "./bash/index.ts";
import { c } from "./c/index.ts";
import { cpp } from "./cpp/index.ts";
import { csharp } from "./csharp/index.ts";
import { go } from "./go/index.ts";
import { java } from "./java/index.ts";
import { javascript } from "./javascript/index.ts";
import { kotlin } from "./kotlin/index.ts";
import type { Language } from "./language.ts";
import { php } from "./php/index.ts";
import { python } from "./python/index.ts";
import { ruby } from "./ruby/index.ts";
import { rust } from "./rust/index.ts";
import { svelte } from "./svelte/index.ts";
import { tsx, typescript } from "./typescript/index.ts";
import { vue, vueWithJsx } from "./vue/index.ts";

export type { Language };

export const LANGUAGES: readonly Language[] = [
  typescript,
  tsx,
  javascript,
  vue,
  vueWithJsx,
  svelte,
  astro,
  python,
  rust,
  go,
  java,
  kotlin,
  c,
  cpp,
  csharp,
  ruby,
  php,
  bash,
];

const BY_EXTENSION = indexBy((language) => language.extensions);
const BY_FILENAME = indexBy((language) => language.filenames);
const BY_INTERPRETER = indexBy((language) => language.interpreters);

/** The language of a file, by its name and, if the text is given, by its shebang or content. */
export function languageOf(path: string, text = ""): Language | undefined {
  const filename = path.slice(path.lastIndexOf("/") + 1);
  const extension = /.\.([^.]+)$/.exec(filename)?.[1] ?? "";
  const claimant = LANGUAGES.find((language) => language.claims?.(extension, text));
  // The exact case comes first, since `.C` is C++.
  const byExtension = BY_EXTENSION.get(extension) ?? BY_EXTENSION.get(extension.toLowerCase());
  return claimant ?? BY_FILENAME.get(filename) ?? byExtension ?? BY_INTERPRETER.get(readShebang(text));
}

/** Whether a file is worth reading for its units. A file with no extension may be a script, which only its text shows. */
export function mayBeSource(path: string): boolean {
  return languageOf(path) !== undefined || posix.extname(path) === "";
}

/** The language whose imports a file configures, if it is a manifest. */
export function manifestLanguage(path: string): Language | undefined {
  const filename = posix.basename(path);
  return LANGUAGES.find(({ manifests }) => manifests?.test(filename));
}

export function isManifest(path: string): boolean {
  return manifestLanguage(path) !== undefined;
}

function indexBy(keysOf: (language: Language) => readonly string[] | undefined): ReadonlyMap<string, Language> {
  return new Map(LANGUAGES.flatMap((language) => keysOf(language)?.map((key) => [key, language] as const) ?? []));
}

/** `python` of `#!/usr/bin/env -S python3.12 -u`. */
function readShebang(text: string): string {
  const words = /^#!(.{1,200})/.exec(text)?.[1]?.trim().split(/\s+/) ?? [];
  const programs = words.filter((word) => !/^-|=/.test(word)).map((word) => word.slice(word.lastIndexOf("/") + 1));
  return programs.find((program) => program !== "env")?.replace(/[\d.]+$/, "") ?? "";
}
