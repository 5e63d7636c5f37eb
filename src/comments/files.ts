/** The reading that this folder does, each piece once for a snapshot. */

import { posix } from "node:path";
import { mayBeSource } from "../languages/index.ts";
import { findExcluded } from "../source/excluded.ts";
import { loadSourceFile, type SourceFile } from "../source/source-file.ts";
import { lazy, memoize } from "../support/lazy.ts";
import { decodeSource } from "../syntax/text.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Block } from "./blocks.ts";
import { hasCommentMarkers } from "./markers.ts";
import { guessMentionKeys, LINK_WORDS } from "./mentions.ts";
import { readBlocks } from "./read.ts";
import { type Interest, openScanner, type Scan, type Scanner } from "./scan.ts";

export interface CommentedFile extends SourceFile {
  readonly blocks: readonly Block[];
}

export interface Files {
  readonly scan: Scanner;
  /** A file's text, without parsing it. Empty if it has none. */
  text(path: string): Promise<string>;
  source(path: string): Promise<SourceFile | undefined>;
  /** Those of the paths that are neither generated nor vendored. */
  handWritten(paths: readonly string[]): Promise<string[]>;
  commented(path: string): Promise<CommentedFile | undefined>;
  /** Every path, by its last segment. */
  byName(): Promise<Map<string, string[]>>;
  /** For each file that may state a link, the last segments of the paths and names that it may mention. */
  linkCandidates(interest?: Interest): Promise<Map<string, string[]>>;
}

const LINK_SCAN: Scan<string[]> = {
  name: "links",
  pattern: LINK_WORDS,
  flags: ["-i", "-w", "-B2", "-A5"],
  digest: (lines, path) => (mayHaveComments(path) ? guessMentionKeys(lines) : undefined),
};

export function mayHaveComments(path: string): boolean {
  return mayBeSource(path) || hasCommentMarkers(path);
}

export function openFiles(workspace: Workspace, snapshot: Snapshot): Files {
  const scan = openScanner(workspace, snapshot);
  const source = memoize((path: string) => loadSourceFile(workspace, snapshot, path));
  return {
    scan,
    source,
    async text(path) {
      const bytes = (await snapshot.read(path))?.bytes;
      return (bytes && decodeSource(bytes)) ?? "";
    },
    async handWritten(paths) {
      const excluded = await findExcluded(workspace, snapshot, paths);
      return paths.filter((path) => !excluded.has(path));
    },
    commented: memoize(async (path) => {
      const file = await source(path);
      return file && { ...file, blocks: await readBlocks(workspace.cache, file) };
    }),
    byName: lazy(async () => Map.groupBy(await snapshot.filesUnder("."), (path) => posix.basename(path))),
    linkCandidates: (interest) => scan(LINK_SCAN, interest),
  };
}
