import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Runner } from "../scale/runner.ts";

interface Unit {
  readonly file: string;
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

interface Summary {
  readonly units: {
    file: string;
    id?: string;
    annotated: boolean;
    constraint_ids: string[];
    anchor: { name: string; type: string } | null;
    lines: { start: number; end: number } | null;
  }[];
}

/** Notes are written this many commits before HEAD, so that the code has since changed, moved or gone. */
const AGES = [900, 400, 150, 30, 0];
const FILES_AT_EACH_AGE = 5;
const SOURCE = /\.(ts|js|py|rs|go|java|c|rb)$/;

let randomState = 1;

function pick<T>(items: readonly T[]): T {
  randomState = (randomState * 48271) % 2147483647;
  const item = items[randomState % items.length];
  if (item === undefined) throw new Error("The repository has too little source code");
  return item;
}

/** Clones `source`, writes notes and uncommitted changes with the released binary, and returns seeded queries. */
export function prepareClone(repo: Runner, source: string, released: string, queryCount: number): string[][] {
  randomState = 1;
  repo.git("clone", "--quiet", "--config", "gc.auto=0", source, ".");
  repo.git("remote", "remove", "origin");
  const branch = repo.git("branch", "--show-current") || repo.git("rev-parse", "HEAD");
  const commits = repo.git("rev-list", "--first-parent", "HEAD").split("\n");
  const writer = new NoteWriter(repo, released);
  for (const commit of AGES.flatMap((age) => commits[age] ?? [])) {
    repo.git("checkout", "--quiet", commit);
    writer.annotateCheckout();
  }
  repo.git("checkout", "--quiet", branch);
  writer.correctSome();
  writer.changeWorkTree();
  const units = writer.listNotedUnits();
  const neighbours = [...new Set(units.map(({ file }) => file))].flatMap((file) => writer.listUnits(file));
  const checks = [["check"], ["check", "--staged"], ["check", "HEAD~30...HEAD"], ["check", "HEAD~10"]];
  const queries = new Map([...checks, ["read", "."], ["summary", "."]].map((args) => [args.join(" "), args]));
  for (let tries = 0; queries.size < queryCount && tries < 10 * queryCount; tries++) {
    const args = makeQuery(pick(pick([units, units, neighbours])), pick(commits.slice(0, 100)));
    queries.set(args.join(" "), args);
  }
  return [...queries.values()];
}

function makeQuery({ file, name, start, end }: Unit, commit: string): string[] {
  const command = pick(["read", "read", "read", "deps", "deps", "history", "summary", "summary", "callers", "check"]);
  if (command === "check") return ["check", `${commit.slice(0, 12)}^!`];
  const unit = [file, name];
  const lines = command === "callers" ? unit : [file, "--lines", `${start}:${end}`];
  const target = pick([unit, unit, unit, [`${file}:${start}`], lines, [file], [file], [dirname(file)]]);
  const flags: Record<string, string[][]> = {
    read: [
      ["--max-regions", "0"],
      ["--depth", "2"],
      ["--tags", "safety"],
      ["--max-tokens", "800"],
      ["--rev", "HEAD~20"],
    ],
    deps: [["--no-callers"], ["--no-index"]],
    history: [["--limit", "0"], ["--no-follow-related"]],
    summary: [["--all"], ["--stale"], ["--rev", "HEAD~20"]],
    callers: [["--depth", "2"]],
  };
  return [
    command,
    ...target,
    ...pick([[], pick(flags[command] ?? [[]])]),
    ...pick([[], [], [], ["--format", "jsonl"]]),
  ];
}

class NoteWriter {
  #count = 0;

  constructor(
    readonly repo: Runner,
    readonly binary: string,
  ) {}

  /** Notes on the files that changed most recently, since those are likely to change again. */
  annotateCheckout(): void {
    const tracked = new Set(this.repo.git("ls-files").split("\n"));
    const recent = this.repo
      .git("log", "-80", "--format=", "--name-only")
      .split("\n")
      .filter((file) => tracked.has(file));
    const sources = recent.filter((file) => SOURCE.test(file) && !/test/.test(file));
    const files = Array.from({ length: FILES_AT_EACH_AGE }, () => pick(sources));
    const units = files.flatMap((file) => this.listUnits(file));
    let related: string[] = [];
    for (let count = 0; count < 2 * FILES_AT_EACH_AGE; count++) {
      const [unit, needed] = [pick(units), pick(units)];
      const dependency = ["--depends-on", `${needed.file}:${needed.name}=Relies on its result, case ${this.#count}`];
      const details = pick([[], ["--tag", "safety", "--risk", "Runs on every request"], ["--rejected", "A cache"]]);
      const commit = this.#annotate(`${unit.file}:${unit.start}`, ...pick([[], dependency]), ...details, ...related);
      related = pick([[], ["--related", `${commit}:${unit.name}=Was changed for the same reason`]]);
    }
    const { file, start, end } = pick(units);
    this.#annotate(file, "--lines", `${start}:${Math.min(start + 2, end)}`);
    this.#annotate(pick(files));
    this.#annotate(dirname(pick(files)));
    this.#annotate(pick(recent.filter((each) => !SOURCE.test(each))));
  }

  correctSome(): void {
    const noted = this.#summarise(".").filter(({ anchor, lines, id }) => anchor && lines && id);
    for (const [index, { file, lines, id = "", constraint_ids }] of noted.slice(0, 8).entries()) {
      const actions = [
        [],
        ["--confirm", id],
        ["--amend", id, "--text", "Reworded"],
        ["--retire", constraint_ids[0] ?? id],
      ];
      this.#run("correct", `${file}:${lines?.start}`, "--reason", "Reviewed", ...(actions[index % 4] ?? []));
    }
  }

  /** Edits with and without pending notes, a renamed unit, and a staged and an unstaged rename of a file. */
  changeWorkTree(): void {
    const byFile = new Map(this.listNotedUnits().map((unit) => [unit.file, unit]));
    for (const [index, { file, name, start, end }] of [...byFile.values()].slice(0, 7).entries()) {
      const path = join(this.repo.dir, file);
      if (index < 2) {
        const moved = file.replace(/\.\w+$/, "_moved$&");
        if (index === 0) this.repo.git("mv", file, moved);
        else renameSync(path, join(this.repo.dir, moved));
        continue;
      }
      const lines = readFileSync(path, "utf8").split("\n");
      const shortName = name.split("::").at(-1) ?? name;
      const unitText = lines.slice(start - 1, end).join("\n");
      const edited = index === 2 ? unitText.replace(shortName, "$&Again") : unitText.replace(/\breturn (?=\w)/, "$&+");
      writeFileSync(path, lines.toSpliced(start - 1, end - start + 1, edited).join("\n"));
      if (index % 2 === 1) this.#annotate(`${file}:${start}`);
      if (index > 4) this.repo.git("add", file);
    }
  }

  /** The units whose names are not ambiguous. */
  listUnits(file: string): Unit[] {
    const units = toUnits(this.#summarise(file, "--all"));
    return units.filter(({ name }) => units.filter((other) => other.name.endsWith(name)).length === 1);
  }

  listNotedUnits(): Unit[] {
    return toUnits(this.#summarise(".").filter(({ annotated }) => annotated));
  }

  #summarise(...args: string[]): Summary["units"] {
    return (JSON.parse(this.#run("summary", ...args)) as Summary).units;
  }

  /** Returns the commit that got the note. */
  #annotate(...args: string[]): string {
    const number = ++this.#count;
    const constraint = number % 4 === 0 ? [] : ["--constraint", `Keeps promise ${number}`];
    return JSON.parse(this.#run("annotate", ...args, "--intent", `Serves purpose ${number}`, ...constraint))
      .attached_to;
  }

  #run(...args: string[]): string {
    return this.repo.run([this.binary, ...args]);
  }
}

function toUnits(units: Summary["units"]): Unit[] {
  return units.flatMap(({ file, anchor, lines }) =>
    anchor && lines && /function|method|class/.test(anchor.type) ? [{ file, name: anchor.name, ...lines }] : [],
  );
}
