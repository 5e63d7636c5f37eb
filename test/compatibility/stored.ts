// A repository as a release left it, and that release's answers. The fixtures are written once by record.ts and never
// edited: a later release gets a folder of its own.
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const FIXTURES = join(import.meta.dir, "fixtures/0.1.0");
/** Stands for the path of the binary in the stored hook script. */
export const BINARY_PLACEHOLDER = "/path/to/ultragit";

export const readFixture = (name) => JSON.parse(readFileSync(join(FIXTURES, name), "utf8"));

/** Fills the empty repository in `dir`. `git(args, stdin)` runs git there, and the hooks will start `binary`. */
export function restore(dir, git, binary) {
  git(["fast-import", "--quiet"], readFileSync(join(FIXTURES, "repository.fast-export")));
  git(["reset", "-q", "--hard", "main"]);
  git(["branch", "-q", "-D", "before-amend"]);
  writeStoredFiles(dir, binary);
}

/** Writes the hooks, the pending note, the journal and the uncommitted edits, or those whose path matches `only`. */
export function writeStoredFiles(dir, binary, only = /./) {
  for (const [file, text] of Object.entries<string>(readFixture("files.json"))) {
    if (!only.test(file)) continue;
    const path = join(dir, file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text.replace(BINARY_PLACEHOLDER, binary));
    if (file.startsWith(".git/hooks/")) chmodSync(path, 0o755);
  }
}

/** Prose for people, figures that fall as a note ages, counts of the work that a query did, and the size of an answer. */
const NOT_PINNED =
  /^(warnings|message|hint|detail|confidence|freshness|commits_(examined|scanned|in_blame)|annotations_found|cost_estimate_tokens)$/;
/** These are ranked by confidence, so their order may change with the date. */
const RANKED = /^(regions|dependents|dependencies_on_this)$/;

/** The facts in the outcome of a command. */
export function extractFacts(args, { status, stdout, stderr }) {
  function keepFacts(key, value) {
    if (NOT_PINNED.test(key) || (key === "text" && "acknowledged" in this)) return undefined;
    return RANKED.test(key) && args[0] !== "show" && args[0] !== "export"
      ? value.toSorted((a, b) => String(a.id).localeCompare(b.id))
      : value;
  }
  const lines = (stdout || stderr).trim().split("\n");
  return { status, output: lines.map((line) => JSON.parse(line, keepFacts)) };
}
