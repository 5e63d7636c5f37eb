import { PLAIN_DIFF } from "./git.ts";
import type { Repository } from "./repository.ts";

export interface CommitPair {
  readonly commit: string;
  /** Empty for a commit with no parent. */
  readonly base: string;
}

/**
 * Hashes of a change, and of its part in each file. Unlike git's patch ids they ignore context lines, so nearby edits
 * do not affect them. Notes store them, so the method must never change.
 */
export interface PatchIds {
  /** Undefined if nothing changed. */
  readonly whole: string | undefined;
  readonly files: readonly (readonly [path: string, id: string])[];
}

const ID_LENGTH = 12;
const DIFF = [
  "diff-tree",
  "--stdin",
  "--always",
  "--root",
  "-r",
  "-p",
  "-U0",
  "--no-renames",
  "--full-index",
  ...PLAIN_DIFF,
];

/** One result for each pair, in order, from one process. */
export async function hashPatches(repo: Repository, pairs: readonly CommitPair[]): Promise<PatchIds[]> {
  if (pairs.length === 0) return [];
  const stdin = pairs.map(({ commit, base }) => `${`${commit} ${base}`.trim()}\n`).join("");
  const patches: Map<string, Bun.CryptoHasher>[] = [];
  let file: Bun.CryptoHasher | undefined;
  let inHeader = false;
  let blobs = "";
  for await (const line of repo.git.stream(DIFF, "\n", { stdin })) {
    if (/^[0-9a-f]{40,64}$/.test(line)) {
      patches.push(new Map());
    } else if (line.startsWith("diff --git ")) {
      const path = parsePath(line);
      file = patches.at(-1)?.get(path) ?? new Bun.CryptoHasher("sha256").update(path);
      patches.at(-1)?.set(path, file);
      inHeader = true;
    } else if (line.startsWith("@@")) inHeader = false;
    else if (line.startsWith("index ")) blobs = line;
    else if (line.startsWith("Binary files ")) file?.update(blobs);
    else if (!inHeader && /^[-+]/.test(line)) file?.update(`\n${line.trimEnd()}`);
  }
  return patches.map((patch) => {
    const files = [...patch].map(([path, hasher]) => [path, hasher.digest("hex").slice(0, ID_LENGTH)] as const);
    const ids = files.map(([, id]) => id).sort();
    const whole = Bun.SHA256.hash(ids.join(), "hex").slice(0, ID_LENGTH);
    return { whole: files.length > 0 ? whole : undefined, files };
  });
}

/** Without renames both sides name the same path, so the line splits in the middle. */
function parsePath(header: string): string {
  const sides = header.slice("diff --git ".length);
  const side = sides.slice((sides.length + 1) / 2);
  if (!side.startsWith('"')) return side.slice("b/".length);
  const escapes: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };
  const plain = (_: string, code: string): string =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (escapes[code] ?? code);
  return side.slice('"b/'.length, -1).replace(/\\([0-7]{3}|.)/g, plain);
}
