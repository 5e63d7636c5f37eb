import { posix } from "node:path";
import type { CommentSource } from "../comments/index.ts";
import type { CodeReader } from "../source/index.ts";
import type { Scope } from "../source/scope.ts";
import { truncate } from "../support/words.ts";
import { findOpening, README } from "./markdown.ts";

/** What a file or directory says that it is for. */
export interface About {
  readonly file: string;
  readonly text: string;
}

/** The files whose opening comment describes their whole folder, by each language's convention. */
const FRONT_FILE = /^(?:doc\.go|(?:lib|mod)\.rs|__init__\.py|package-info\.java|(?:index|mod)\.[cm]?[jt]sx?)$/;
const MIN_WORDS = 4;
const MAX_LENGTH = 300;

/** The opening of a file. For a directory, that of its README, or else of its front file. */
export async function findAbout(
  { kind, path }: Scope,
  files: readonly string[],
  { code, comments }: { readonly code: CodeReader; readonly comments: CommentSource },
): Promise<About | undefined> {
  const children = files.filter((file) => posix.dirname(file) === path);
  const named = (pattern: RegExp): string[] => children.filter((file) => pattern.test(posix.basename(file)));
  const namesake = children.filter((file) => posix.parse(file).name === posix.basename(path));
  for (const file of kind === "directory" ? [...named(README), ...named(FRONT_FILE), ...namesake] : [path]) {
    const text = README.test(posix.basename(file))
      ? findOpening((await code.readSource(file))?.text ?? "")
      : await comments.headerOf(file);
    if (text && text.split(" ").length >= MIN_WORDS) return { file, text: truncate(text, MAX_LENGTH) };
  }
  return undefined;
}
