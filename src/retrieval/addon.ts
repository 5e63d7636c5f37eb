import { lstatSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { failure, messageOf, type UltragitError } from "../support/errors.ts";
import { removeIfPossible, replaceFile } from "../support/files.ts";
import { debug } from "../support/log.ts";
import { userCacheDir } from "../workspace/workspace.ts";
import { cacheFolders } from "./folders.ts";

/** LanceDB's native addon, as the build embeds it. */
export interface PackedAddon {
  /** The file, compressed with zstd. */
  readonly path: string;
  /** The size and hash of the unpacked file. */
  readonly size: number;
  readonly sha256: string;
}

/** A verified copy gets this modification time, which any later write undoes. Hashing on every run would take 0.1 s. */
const VERIFIED_AT = new Date("2020-02-02T00:00:00Z");
const HOUR = 60 * 60 * 1000;

/** Replaces LanceDB's own loader in the compiled binary. */
export function loadAddon(packed: PackedAddon): unknown {
  let cause: unknown;
  for (const folder of cacheFolders(join(userCacheDir(process.env), "addon"))) {
    try {
      const addon = { exports: {} };
      process.dlopen(addon, unpack(folder, packed));
      return addon.exports;
    } catch (error) {
      debug(`cannot load LanceDB from ${folder}: ${messageOf(error)}`);
      cause ??= error;
    }
  }
  const hint = `Set XDG_CACHE_HOME to a folder with ${Math.ceil(packed.size / 1e6)} MB free, from which programs may run.`;
  throw failure("lancedb_unavailable", `cannot load LanceDB: ${messageOf(cause)}`, hint, cause);
}

/** Thrown in place of loading LanceDB, by a binary that was built without it. */
export function unsupportedError(platform: string): UltragitError {
  const message = `suggest and search are not supported on ${platform}, where ultragit is built without LanceDB`;
  return failure(
    "lancedb_unavailable",
    message,
    "`search --in comment,document` and the other commands do not need it.",
  );
}

/** Unpacks the addon unless the folder has a verified copy, and returns its path. */
export function unpack(folder: string, packed: PackedAddon): string {
  const path = join(folder, `lancedb-${packed.sha256.slice(0, 16)}.node`);
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (found?.isFile() && found.size === packed.size && found.mtimeMs === VERIFIED_AT.getTime()) return path;

  const bytes = Bun.zstdDecompressSync(readFileSync(packed.path));
  if (Bun.SHA256.hash(bytes, "hex") !== packed.sha256) throw new Error("this copy of ultragit is damaged");
  replaceFile(path, bytes, 0o700);
  utimesSync(path, VERIFIED_AT, VERIFIED_AT);
  removeLeftovers(path);
  return path;
}

/** Removes other versions and temporary files, except recent ones, which may be in use. */
function removeLeftovers(kept: string): void {
  for (const name of readdirSync(dirname(kept))) {
    const path = join(dirname(kept), name);
    const changed = lstatSync(path, { throwIfNoEntry: false })?.ctimeMs ?? Date.now();
    if (name !== basename(kept) && Date.now() - changed > HOUR) removeIfPossible(path);
  }
}
