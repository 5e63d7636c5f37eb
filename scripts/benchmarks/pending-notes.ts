// Times a commit with the hooks in and many pending notes, on the TypeScript of a real repository.
// Usage: bun scripts/benchmarks/pending-notes.ts REPOSITORY DIRECTORY [--tries N] [--only WORD] [--no-cache] [--binary ULTRAGIT]
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { scratchClone } from "./check/support.ts";
import { median, type Runner, ULTRAGIT } from "./scale/runner.ts";

const NOTES = 200;
const FEW = 3;

interface Unit {
  readonly file: string;
  readonly anchor: { readonly type: string; readonly name: string };
  readonly lines: { readonly start: number; readonly end: number };
}

/** A note as `annotate --stdin` takes it. */
interface Annotation {
  readonly file: string;
  readonly anchor?: string;
  readonly lines?: Unit["lines"];
}

/** Each edits the work tree, and says what to annotate. */
const SHAPES: Record<string, (repo: Runner, functions: readonly Unit[]) => Annotation[]> = {
  "on functions, in as many files as possible": (repo, functions) => editFunctions(repo, spread(functions)),
  "on lines, in as many files as possible": (repo, functions) => asLines(editFunctions(repo, spread(functions))),
  "on functions, in the fewest files": (repo, functions) => editFunctions(repo, gather(functions)),
  "on lines, in the fewest files": (repo, functions) => asLines(editFunctions(repo, gather(functions))),
  "on functions, in one file": (repo, functions) => editFunctions(repo, joinFunctions(repo, gather(functions))),
  "on lines, in one file": (repo, functions) => asLines(editFunctions(repo, joinFunctions(repo, gather(functions)))),
};

/** Each stages a commit, and returns the annotated files whose notes it must take. */
const COMMITS: Record<string, (repo: Runner, files: readonly string[]) => readonly string[]> = {
  "takes all": (repo, files) => stage(repo, files),
  "takes all, edited since": (repo, files) => {
    for (const file of files) rewrite(repo, file, (text) => `// Checked.\n${text}`);
    return stage(repo, files);
  },
  "takes all, moved since": (repo, files) => {
    for (const file of files) renameSync(join(repo.dir, file), join(repo.dir, file.replace(/\.ts$/, ".moved.ts")));
    repo.git("add", "--all");
    return files;
  },
  "takes a few files": (repo, files) => stage(repo, files.slice(0, Math.min(FEW, files.length - 1))),
  "takes none": () => [],
  "takes none, stashed since": (repo) => {
    repo.git("stash", "--quiet");
    return [];
  },
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    tries: { type: "string", default: "3" },
    only: { type: "string", default: "" },
    "no-cache": { type: "boolean" },
    binary: { type: "string", default: ULTRAGIT },
  },
});
const [repository, directory] = positionals;
if (!repository || !directory)
  throw new Error("usage: pending-notes.ts REPOSITORY DIRECTORY [--tries N] [--only WORD]");

using source = scratchClone(repository);
const allFunctions = listFunctions(source, directory);
for (const [shape, edit] of Object.entries(SHAPES)) {
  for (const [commit, prepare] of Object.entries(COMMITS)) {
    const name = `${NOTES} notes ${shape}; the commit ${commit}`;
    if (!name.includes(values.only)) continue;
    const times = Array.from({ length: Number(values.tries) }, () => {
      using repo = scratchClone(source.dir);
      repo.run([values.binary, "init"]);
      const regions = edit(repo, allFunctions).map(({ file, anchor, lines }, index) => ({
        file,
        ...(anchor ? { anchor } : { lines }),
        intent: `Reason ${index}`,
      }));
      repo.run([values.binary, "annotate", "--stdin"], new Blob([JSON.stringify({ regions })]));
      const taken = prepare(repo, [...new Set(regions.map(({ file }) => file))]);
      writeFileSync(join(repo.dir, "bench.txt"), "Something else\n");
      stage(repo, ["bench.txt"]);
      if (values["no-cache"]) repo.dropCaches();
      const time = repo.time(["git", "commit", "--quiet", "-m", "Change"], 1);
      requireNotes(repo, regions.filter(({ file }) => taken.includes(file)).length);
      return time;
    });
    console.log(`${name}: ${median(times).toFixed(0)} ms`);
  }
}

/** The functions and methods of several lines, whose name is unique in their file and whose first line opens the body. */
function listFunctions(repo: Runner, path: string): Unit[] {
  const { units } = JSON.parse(repo.run([ULTRAGIT, "summary", path, "--all", "--format", "json"])) as { units: Unit[] };
  return [...Map.groupBy(units, ({ file }) => file)].flatMap(([file, members]) => {
    const text = readFileSync(join(repo.dir, file), "utf8").split("\n");
    const isUnique = ({ anchor }: Unit): boolean =>
      members.filter((each) => each.anchor.name.endsWith(anchor.name)).length === 1;
    return members.filter(
      (unit) =>
        file.endsWith(".ts") &&
        ["function", "method"].includes(unit.anchor.type) &&
        /\)(.*[^:])? \{$/.test(text[unit.lines.start - 1] ?? "") &&
        isUnique(unit),
    );
  });
}

function spread(functions: readonly Unit[]): Unit[] {
  const files = [...Map.groupBy(functions, ({ file }) => file).values()];
  const ranked = files.flatMap((units) => units.map((unit, rank) => ({ unit, rank })));
  return firstNotes(ranked.sort((a, b) => a.rank - b.rank).map(({ unit }) => unit));
}

function gather(functions: readonly Unit[]): Unit[] {
  const files = [...Map.groupBy(functions, ({ file }) => file).values()];
  return firstNotes(files.sort((a, b) => b.length - a.length).flat());
}

function firstNotes(functions: readonly Unit[]): Unit[] {
  if (functions.length < NOTES) throw new Error(`the directory has only ${functions.length} functions to annotate`);
  return functions.slice(0, NOTES);
}

/** Commits one file with the bodies of all the functions. */
function joinFunctions(repo: Runner, functions: readonly Unit[]): Unit[] {
  const [file, text] = ["bench.ts", [] as string[]];
  const joined = functions.map(({ file: from, lines: { start, end } }, index): Unit => {
    const body = readFileSync(join(repo.dir, from), "utf8")
      .split("\n")
      .slice(start, end - 1);
    const first = text.length + 1;
    text.push(`export async function joined${index}() {`, ...body, "}");
    return { file, anchor: { type: "function", name: `joined${index}` }, lines: { start: first, end: text.length } };
  });
  writeFileSync(join(repo.dir, file), `${text.join("\n")}\n`);
  stage(repo, [file]);
  repo.git("commit", "--quiet", "-m", "Join");
  return joined;
}

/** Adds a statement to each function. Returns its name, and the lines around that statement. */
function editFunctions(repo: Runner, functions: readonly Unit[]): Annotation[] {
  return [...Map.groupBy(functions, ({ file }) => file)].flatMap(([file, members]) => {
    const inOrder = members.toSorted((a, b) => a.lines.start - b.lines.start);
    rewrite(repo, file, (text) => {
      const lines = text.split("\n");
      for (const unit of inOrder) lines[unit.lines.start - 1] += `\n  trace(${JSON.stringify(unit.anchor.name)});`;
      return lines.join("\n");
    });
    return inOrder.map(({ anchor, lines: { start } }, added) => ({
      file,
      anchor: anchor.name,
      lines: { start: start + added, end: start + added + 2 },
    }));
  });
}

function asLines(annotations: readonly Annotation[]): Annotation[] {
  return annotations.map(({ anchor: _, ...rest }) => rest);
}

function rewrite(repo: Runner, file: string, change: (text: string) => string): void {
  const path = join(repo.dir, file);
  writeFileSync(path, change(readFileSync(path, "utf8")));
}

function stage(repo: Runner, files: readonly string[]): readonly string[] {
  if (files.length > 0) repo.git("add", "--", ...files);
  return files;
}

/** The commit has the notes that it had to take, and all others still wait. */
function requireNotes(repo: Runner, expected: number): void {
  const hasNotes = repo.git("for-each-ref", "refs/notes/ultragit") !== "";
  const attached = hasNotes ? JSON.parse(repo.git("notes", "--ref", "ultragit", "show")).regions.length : 0;
  const waiting = [...new Bun.Glob("ultragit-pending/*.json").scanSync(join(repo.dir, ".git"))].length;
  if (attached !== expected || waiting !== NOTES - expected) {
    throw new Error(`${attached} notes are attached and ${waiting} wait, where the commit should take ${expected}`);
  }
}
