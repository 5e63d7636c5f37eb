import { annotate, BASE, longFunction, place, settle } from "./places.ts";

const FOLDERS = ["src", "src/deep", "lib", ".ci"];
const START = { "src/a.ts": ["apple", "birch"], "src/b.ts": ["cedar", "daisy"], "lib/c.ts": ["elder"] };
const NOTED = ["apple", "birch", "cedar", "elder"];

export const OPERATIONS = ["renameFile", "renameUnit", "moveUnit", "copyFile", "copyUnit", "reusePath", "edit"];

/**
 * A repository with a model of its functions, which knows where each note truly is. A function is `{name, word,
 * version, label}`: its body is made from `word` and `version`, and `label` names its note, which a copy lacks.
 */
export class Project {
  files = new Map();
  log = [];
  editedSinceCommit = new Set();
  /** Whether some commit, or the uncommitted change, can be read in two ways. Answers must then only agree. */
  isAmbiguous = false;
  #vacated = [];
  #count = 0;
  /** The words of the functions that were moved or renamed since the last commit, and of those that were copied. */
  #moved = new Set();
  #copied = new Set();

  constructor(repo) {
    this.repo = repo;
    for (const [file, words] of Object.entries(START)) {
      const units = words.map((word) => ({ name: word, word, version: 0, label: NOTED.includes(word) ? word : null }));
      this.files.set(file, units);
    }
    this.#write();
    repo.commit("Add the functions", BASE);
    for (const [label, at] of this.truePlaces()) annotate(repo, label, at);
  }

  places() {
    return this.#units().map(({ file, unit }) => place(file, unit.name));
  }

  truePlaces() {
    const noted = this.#units().filter(({ unit }) => unit.label);
    return new Map(noted.map(({ file, unit }) => [unit.label, place(file, unit.name)]));
  }

  apply({ operation, subject, destination, state }) {
    const units = this.#units();
    const before = [...this.files.keys()];
    const description = this[operation](units[subject % units.length], destination);
    for (const [file, left] of this.files) if (left.length === 0) this.files.delete(file);
    for (const file of before.filter((each) => !this.files.has(each))) {
      this.repo.write({ [file]: null });
      this.#vacated.push({ file, units: units.filter((each) => each.file === file).map(({ unit }) => ({ ...unit })) });
    }
    this.#write();
    settle(this.repo, state);
    this.log.push(`${description} (${state})`);

    // Of two functions with one body, either may be the one that moved.
    const isTwin = (word) => this.#copied.has(word) || this.#movedWithTwin(word);
    if ([...this.#moved].some(isTwin)) this.isAmbiguous = true;
    if (state === "committed") for (const set of [this.#moved, this.#copied, this.editedSinceCommit]) set.clear();
  }

  renameFile({ file }, destination) {
    const to = this.#newPath(destination);
    this.files.set(to, this.files.get(file));
    this.files.delete(file);
    for (const { word } of this.files.get(to)) this.#moved.add(word);
    return `rename ${file} to ${to}`;
  }

  renameUnit({ file, unit }) {
    const from = unit.name;
    unit.name = `${unit.word}Take${++this.#count}`;
    this.#moved.add(unit.word);
    return `rename ${place(file, from)} to ${unit.name}`;
  }

  moveUnit({ file, unit }, destination) {
    const to = this.#fileFor(unit, destination);
    this.files.set(
      file,
      this.files.get(file).filter((each) => each !== unit),
    );
    this.files.set(to, [...(this.files.get(to) ?? []), unit]);
    this.#moved.add(unit.word);
    return `move ${place(file, unit.name)} to ${to}`;
  }

  copyFile({ file }, destination) {
    const to = this.#newPath(destination);
    this.files.set(
      to,
      this.files.get(file).map((unit) => this.#copy(unit)),
    );
    return `copy ${file} to ${to}`;
  }

  copyUnit({ file, unit }, destination) {
    const to = this.#fileFor(unit, destination);
    this.files.set(to, [...(this.files.get(to) ?? []), this.#copy(unit)]);
    return `copy ${place(file, unit.name)} to ${to}`;
  }

  /** Puts a file like the one that left at a path that was vacated, or vacates one if there is none. */
  reusePath(subject, destination) {
    const old = this.#vacated.pop();
    if (!old) return this.renameFile(subject, destination);
    this.files.set(
      old.file,
      old.units.map((unit) => ({ ...this.#copy(unit), version: unit.version + (destination % 2) })),
    );
    return `add ${destination % 2 ? "a similar" : "an identical"} new file at ${old.file}`;
  }

  edit({ file, unit }) {
    unit.version = 10 + ++this.#count;
    this.editedSinceCommit.add(unit.label);
    return `edit ${place(file, unit.name)}`;
  }

  #units() {
    return [...this.files].flatMap(([file, units]) => units.map((unit) => ({ file, unit })));
  }

  #copy(unit) {
    this.#copied.add(unit.word);
    return { ...unit, label: null };
  }

  #movedWithTwin(word) {
    return this.#units().filter(({ unit }) => unit.word === word).length > 1;
  }

  #newPath(choice) {
    return `${FOLDERS[choice % FOLDERS.length]}/file${++this.#count}.ts`;
  }

  /** A file that has no function of this name, which is sometimes a new one. */
  #fileFor({ name }, choice) {
    const free = [...this.files].filter(([, units]) => units.every((unit) => unit.name !== name));
    return free[choice % (free.length + 1)]?.[0] ?? this.#newPath(choice);
  }

  #write() {
    for (const [file, units] of this.files) {
      this.repo.write({ [file]: units.map(({ name, word, version }) => longFunction(name, word, version)).join("\n") });
    }
  }
}
