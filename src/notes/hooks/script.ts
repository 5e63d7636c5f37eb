import { dirname, join } from "node:path";
import type { Repository } from "../../git/repository.ts";
import { readIfPresent, replaceFile } from "../../support/files.ts";
import { shellQuote } from "../../support/words.ts";
import { HOOKS, SCRIPT } from "../hook-block.ts";
import template from "./run.sh" with { type: "text" };

export function scriptPath(repo: Repository): string {
  return join(repo.commonDir, SCRIPT);
}

/** Present if the hooks folder is one that we made. */
export function folderMarkPath(repo: Repository): string {
  return join(dirname(scriptPath(repo)), "made-folder");
}

export function scriptFor(binary: string): string {
  return template.replace("@HOOKS@", HOOKS.join(" ")).replace("@BINARY@", () => shellQuote(binary));
}

/** The script as it is installed, and the binary that it starts. */
export function readScript(repo: Repository): { text: string; binary: string } | undefined {
  const text = readIfPresent(scriptPath(repo));
  if (text === "") return undefined;
  const quoted = /^binary=(.*)$/m.exec(text)?.[1] ?? "";
  return { text, binary: quoted.replace(/^'(.*)'$/, "$1").replaceAll(`'\\''`, "'") };
}

/** Its modification time matters: the script treats a newer hook as one that was replaced. */
export function writeScript(repo: Repository, text: string): void {
  replaceFile(scriptPath(repo), text, 0o644);
}
