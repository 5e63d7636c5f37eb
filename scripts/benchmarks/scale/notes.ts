import type { Runner } from "./runner.ts";

export interface Target {
  readonly file: string;
  readonly unit: string;
}

interface Change {
  readonly commit: string;
  readonly timestamp: string;
  readonly subject: string;
  readonly places: readonly { file: string; name: string | undefined }[];
}

const MAX_REGIONS = 3;
const DEPENDENTS = 20;

/**
 * What each commit changed, newest first. In the target's file that is the functions that git's hunk headers name, so
 * many notes are about units that have since been renamed, moved or deleted.
 */
export function changesOf(repo: Runner, target: Target): Change[] {
  const functions = new Map<string, string[]>();
  for (const record of repo.git("log", "--format=%x01%H", "-U0", "--", target.file).split("\x01")) {
    const names = [...record.matchAll(/^@@ .* @@ [^(\n]*?(\w+)\(/gm)].flatMap(([, name]) => name ?? []);
    functions.set(record.slice(0, record.indexOf("\n")), [...new Set(names)]);
  }
  const records = repo.git("log", "--format=%x01%H %aI %s", "--name-only", "--no-renames").split("\x01");
  return records.slice(1).map((record) => {
    const [header = "", ...files] = record.split("\n").filter((line) => line !== "");
    const [commit = "", timestamp = "", ...words] = header.split(" ");
    const places = [
      ...(functions.get(commit) ?? []).map((name) => ({ file: target.file, name })),
      ...files.filter((file) => file !== target.file).map((file) => ({ file, name: undefined })),
    ];
    return { commit, timestamp, subject: words.join(" "), places: places.slice(0, MAX_REGIONS) };
  });
}

/** Replaces the notes with one for each change. Every note depends on a file of its time, the newest few on the target. */
export function writeNotes(repo: Runner, target: Target, changes: readonly Change[], reasoningBytes: number): void {
  const otherFileIn = (some: readonly Change[]): string | undefined =>
    some.flatMap(({ places }) => places).find(({ file }) => file !== target.file)?.file;
  const stream = ["commit refs/notes/ultragit\ncommitter Bench <bench@example.com> 0 +0000\ndata 5\nNotes\n"];
  for (const [index, { commit, timestamp, subject, places }] of changes.entries()) {
    const other = otherFileIn(changes.slice(index + 1, index + 20)) ?? "README";
    const dependency = index < DEPENDENTS ? { file: target.file, anchor: target.unit } : { file: other, anchor: "" };
    const regions = (places.length > 0 ? places : [{ file: other, name: undefined }]).map(({ file, name }, place) => ({
      file,
      ast_anchor: name && { type: "function", name },
      intent: subject,
      reasoning: place === 0 ? `${commit} `.repeat(reasoningBytes / (commit.length + 1)) : undefined,
      constraints: [{ text: `Keep what ${commit.slice(0, 8)} did`, source: "author" }],
      semantic_dependencies: place === 0 ? [{ ...dependency, nature: `assumes ${commit.slice(0, 8)}` }] : [],
    }));
    const provenance = { operation: "initial" };
    const note = { $schema: "ultragit/v1", commit, timestamp, summary: subject, context_level: "enhanced" };
    const text = JSON.stringify({ ...note, regions, provenance });
    const path = `${commit.slice(0, 2)}/${commit.slice(2, 4)}/${commit.slice(4)}`;
    stream.push(`M 100644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`);
  }
  for (const ref of ["ultragit", "ultragit-deps"]) repo.git("update-ref", "-d", `refs/notes/${ref}`);
  repo.run(["git", "fast-import", "--quiet"], new Blob(stream));
}
