// The simulated project. Every edit adds a line `use(N);` to one function, with a number that no other edit has, so the
// model can tell without ultragit which commits have an edit.

export const UNITS = [0, 1, 2, 3].flatMap((file) => [0, 1, 2].map((index) => `u${file}x${index}`));

export const fileOf = (unit) => `${unit.slice(0, 2)}.ts`;

/** The edits in each function of a file. */
export function parse(text): Record<string, number[]> {
  const functions = [...text.matchAll(/^export function (\w+)\(\) \{\n([^}]*)\}/gm)];
  return Object.fromEntries(functions.map(([, name, body]) => [name, (body.match(/\d+/g) ?? []).map(Number)]));
}

export function print(units: Record<string, number[]>) {
  const body = (edits) => edits.map((edit) => `  use(${edit});\n`).join("");
  return Object.entries(units)
    .map(([name, edits]) => `export function ${name}() {\n${body(edits)}  return done;\n}\n`)
    .join("\n");
}

export function startingFiles() {
  const files = [...Map.groupBy(UNITS, fileOf)];
  return Object.fromEntries(files.map(([file, units]) => [file, print(Object.fromEntries(units.map((u) => [u, []])))]));
}

export function addEdit(worktree, unit, edit) {
  const units = parse(worktree.read(fileOf(unit)));
  units[unit].push(edit);
  worktree.write({ [fileOf(unit)]: print(units) });
}

/** The functions of each `REVISION:FILE`, from one process. Undefined for what the clone lacks. */
export function readVersions(clone, names) {
  const { stdout } = clone.exec(["git", "cat-file", "--batch=@@"], { stdin: `${names.join("\n")}\n` });
  const records = stdout.split(/^(?=@@$|\S+ missing$)/m);
  return names.map((_, index) => (records[index].startsWith("@@") ? parse(records[index]) : undefined));
}

/** Keeps what either side added, and drops what either removed. False if nothing is in conflict. */
export function resolveConflicts(worktree) {
  const files = worktree.git("diff", "--name-only", "--diff-filter=U").split("\n").filter(Boolean);
  for (const file of files) {
    const [base, ours, theirs] = readVersions(
      worktree,
      [1, 2, 3].map((stage) => `:${stage}:${file}`),
    );
    const merge = (unit) =>
      [...new Set([...ours[unit], ...theirs[unit]])].filter(
        (edit) => !base[unit].includes(edit) || (ours[unit].includes(edit) && theirs[unit].includes(edit)),
      );
    worktree.write({ [file]: print(Object.fromEntries(Object.keys(ours).map((unit) => [unit, merge(unit)]))) });
  }
  if (files.length > 0) worktree.git("add", "-A");
  return files.length > 0;
}
