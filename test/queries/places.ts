// Asks each command where a note is. A note has a label, which is its intent, its constraint and the nature of its
// dependency, so that every answer can be searched for it. A place is "file::unit", or "file" for any other note.
import { fn } from "../support/notes.ts";

/** Every note depends on this function, so `deps` of it lists them all. */
export const BASE = { "base.ts": fn("base") };

export function annotate(repo, label, ...target) {
  repo.json("annotate", ...target, "--intent", label, "--constraint", label, "--depends-on", `base.ts:base=${label}`);
}

/** `summary` gives a note on a whole file the file's path as its anchor. */
export const place = (file, unit) => (unit && unit !== file ? `${file}::${unit}` : file);

/** Leaves the changes of the work tree "unstaged", or makes them "staged" or "committed". */
export function settle(repo, state) {
  if (state === "staged") repo.git("add", "-A");
  if (state === "committed") repo.commit("Change");
}

export const STATES = ["unstaged", "staged", "committed"];

/** A TypeScript function that has few words in common with one of another `word`. `version` changes one line. */
export function longFunction(name, word = name, version = 0) {
  return `export function ${name}(${word}Input: number[]) {
  const ${word}Limit = ${word}Input.length * ${100 + version};
  const ${word}Kept = ${word}Input.filter((${word}Item) => ${word}Item < ${word}Limit);
  if (${word}Kept.length === 0) throw new Error("no ${word} is under the ${word} limit");
  const ${word}Total = ${word}Kept.reduce((${word}Sum, ${word}Next) => ${word}Sum + ${word}Next);
  console.log("${word} total", ${word}Total, "${word} limit", ${word}Limit);
  return { ${word}Total, ${word}Kept };
}
`;
}

/** The notes in the answer to a question, as sorted [label, place] pairs. A note whose code is gone is at "gone". */
export function notesIn(repo, args) {
  const { status, stdout, stderr } = repo.run(args);
  if (status !== 0) throw new Error(`ultragit ${args.join(" ")} exited ${status}: ${stderr}`);
  const answer = args.includes("jsonl") ? fromLines(stdout) : JSON.parse(stdout);
  const at = (item, unit) => (item.status === "gone" ? "gone" : place(item.file, unit));
  const readers = {
    read: () => answer.regions.map((region) => [region.intent, at(region, region.ast_anchor?.name)]),
    summary: () =>
      answer.units.flatMap((unit) =>
        [...unit.constraints, ...unit.earlier_constraints].map((label) => [label, at(unit, unit.anchor?.name)]),
      ),
    deps: () =>
      answer.dependents.flatMap((each) => [each, ...each.earlier].map(({ nature }) => [nature, at(each, each.anchor)])),
    // A timeline gives the names of the past, so a note in it counts as being on the code that was asked about.
    history: () => answer.timeline.map(({ intent }) => [intent, place(answer.query.file, answer.query.anchor)]),
    check: () =>
      answer.units.flatMap((unit) =>
        unit.constraints.map((label) => [label, unit.change === "removed" ? "gone" : place(unit.file, unit.anchor)]),
      ),
  };
  return readers[args[0]]().sort();
}

function fromLines(text) {
  const lines = text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const ofType = (wanted) => lines.filter(({ type }) => type === wanted);
  return { regions: ofType("region"), units: ofType("unit"), dependents: ofType("dependent") };
}
