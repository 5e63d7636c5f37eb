import { existsSync } from "node:fs";
import { join } from "node:path";
import { hashObject } from "../../git/repository.ts";
import { findPath, SUBMODULE_MODE } from "../../git/trees.ts";
import { findFilteredPaths, hashWorkTreePaths, readFilteredBlob } from "../../git/work-tree.ts";
import { followOrigins, lineOrigins } from "../../lineage/lines/line-map.ts";
import { unitNamedBy } from "../../lineage/units/references.ts";
import { loadSourceFile, type SourceFile } from "../../source/source-file.ts";
import { unique } from "../../support/collections.ts";
import { contentId } from "../../support/json.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import type { LineRange, Unit } from "../../syntax/unit.ts";
import { commitSnapshot, type Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Region } from "../format.ts";

/** The fields by which a region names its code. */
export type CodeName = Pick<Region, "file" | "ast_anchor" | "lines" | "fingerprint">;

/** A region's code in one snapshot. */
export interface Version {
  /** Equal where the code is equal: a unit's fingerprint, a hash of a text, a submodule's pin, or {@link DIRECTORY}. */
  readonly key: string;
  /** Git's id of the whole file or directory. */
  readonly object: string | undefined;
  readonly file?: SourceFile;
  /** Undefined for a whole file. */
  readonly lines?: LineRange;
}

export const DIRECTORY = "directory";

export function isSameVersion(a: Version | undefined, b: Version | undefined): boolean {
  return a?.key === b?.key || (a?.object !== undefined && a.object === b?.object);
}

export function findRegionUnit({ units }: SourceFile, { ast_anchor, fingerprint, lines }: CodeName): Unit | undefined {
  if (!ast_anchor) return undefined;
  return unitNamedBy(units, { anchor: ast_anchor.name, signature: ast_anchor.signature, fingerprint, lines });
}

const splitLines = new WeakMap<SourceFile, string[]>();

export function sliceLines(file: SourceFile, range?: LineRange): string[] {
  const lines = splitLines.getOrInsertComputed(file, () => file.text.split("\n"));
  return range ? lines.slice(range.start - 1, range.end) : lines;
}

const hashText = (text: string): string => contentId(text, 16);
const fileKeys = new WeakMap<SourceFile, string>();

/** Pending notes store these keys, so the method must never change. */
export function fileKey(file: SourceFile, object?: string): string {
  return file.skipped ? `blob:${file.blob || object}` : fileKeys.getOrInsertComputed(file, () => hashText(file.text));
}

const origins = new WeakMap<SourceFile, (earlier: string) => readonly number[]>();

/** Two texts are compared once, however many notes are on their lines. */
function originsIn(file: SourceFile, earlier: string): readonly number[] {
  return origins.getOrInsertComputed(file, () => memoize((text: string) => lineOrigins(text, file.text)))(earlier);
}

/** The code in one file. A range of lines is followed from `numberedIn`, the text that its numbers refer to. */
export function versionInFile(
  file: SourceFile,
  object: string | undefined,
  name: CodeName,
  numberedIn: string | undefined,
): Version | undefined {
  if (name.ast_anchor) {
    const unit = findRegionUnit(file, name);
    return unit && { key: unit.fingerprint, object, file, lines: unit.lines };
  }
  if (!name.lines || numberedIn === undefined || file.skipped) return { key: fileKey(file, object), object, file };
  const lines = followOrigins(originsIn(file, numberedIn), name.lines);
  return lines && { key: hashText(sliceLines(file, lines).join("\n")), object, file, lines };
}

/** The work tree, and the paths in it that are compared with commits. */
interface WorkingPaths {
  readonly snapshot: Snapshot;
  readonly paths: readonly string[];
}

/** Reads versions of code, and loads each file once however many regions ask for it. */
export class Versions {
  readonly at = memoize((commit: string | undefined) => commitSnapshot(this.workspace.repo, commit));

  readonly #files = memoize((snapshot: Snapshot) =>
    memoize(async (path: string) => loadSourceFile(this.workspace, await this.#asCheckedOut(snapshot, path), path)),
  );
  readonly #entries = memoize((commit: string | undefined) =>
    memoize(async (path: string) => (commit ? findPath(this.workspace.repo, commit, path) : undefined)),
  );
  readonly #filesOfText = memoize((path: string) =>
    memoize((text: string) => {
      const bytes = Buffer.from(text);
      const content = { blob: hashObject(this.workspace.repo, "blob", bytes), bytes };
      return loadSourceFile(this.workspace, { ...this.at(undefined), read: async () => content }, path);
    }),
  );

  /** Git is asked once, about the submodules and the files whose bytes are not those of HEAD. */
  readonly #differing = lazy(async (): Promise<{ staged: Map<string, string>; filtered: Set<string> }> => {
    const { repo } = this.workspace;
    const { snapshot, paths = [] } = this.working ?? {};
    const [asked, texts]: [string[], string[]] = [[], []];
    for (const path of unique(paths)) {
      const file = snapshot && (await this.file(snapshot, path));
      const isNested = path !== "." && existsSync(join(repo.root ?? "", path, ".git"));
      if (file ? file.blob === (await this.#entries(snapshot.commit)(path))?.id : !isNested) continue;
      asked.push(path);
      if (file && !file.skipped) texts.push(path);
    }
    const [staged, filtered] = await Promise.all([hashWorkTreePaths(repo, asked), findFilteredPaths(repo, texts)]);
    return { staged, filtered };
  });

  constructor(
    readonly workspace: Workspace,
    private readonly working?: WorkingPaths,
  ) {}

  file(snapshot: Snapshot, path: string): Promise<SourceFile | undefined> {
    return this.#files(snapshot)(path);
  }

  /** The file that a text would be at this path. */
  fileOfText(path: string, text: string): Promise<SourceFile | undefined> {
    return this.#filesOfText(path)(text);
  }

  /** Undefined where the snapshot lacks the code. */
  async read(snapshot: Snapshot, name: CodeName, numberedIn?: string): Promise<Version | undefined> {
    const file = await this.file(snapshot, name.file);
    const staged = snapshot === this.working?.snapshot ? (await this.#differing()).staged.get(name.file) : undefined;
    if (file) {
      const stored = snapshot.kind === "commit" ? (await this.#entries(snapshot.commit)(name.file))?.id : undefined;
      return versionInFile(file, staged ?? stored ?? file.blob, name, numberedIn);
    }
    if (name.ast_anchor || name.lines || (await snapshot.kindOf(name.file)) !== "directory") return undefined;
    const entry = await this.#entries(snapshot.commit)(name.file);
    const pin = staged ?? (entry?.mode === SUBMODULE_MODE ? entry.id : undefined);
    return { key: pin ?? DIRECTORY, object: pin ?? entry?.id };
  }

  /** A commit's file is read through its filters, if it is to be compared with the work tree. */
  async #asCheckedOut(snapshot: Snapshot, path: string): Promise<Snapshot> {
    if (snapshot.kind !== "commit" || !(await this.#differing()).filtered.has(path)) return snapshot;
    const { repo } = this.workspace;
    const stored = await snapshot.read(path);
    const bytes = stored?.bytes && (await readFilteredBlob(repo, stored.blob, path));
    return { ...snapshot, read: async () => (bytes ? { blob: hashObject(repo, "blob", bytes), bytes } : stored) };
  }
}
