import { expect, test } from "bun:test";
import { existsSync, renameSync, rmSync, utimesSync } from "node:fs";
import * as fc from "fast-check";
import { Sandbox } from "../support/sandbox.ts";

const FILES = ["a.ts", "b.ts", "lib/c.ts", "lib/d.ts"];

const functionNamed = (name) =>
  `export function ${name}(input_${name}) {\n  const first = prepare_${name}(input_${name}, 0);\n  check_${name}(first, LIMIT_${name});\n  return finish_${name}(first);\n}\n\n`;

/** A repository that changes as a random script says. `pick` chooses among whatever there is at that moment. */
class Project {
  readonly repo = Sandbox.repo({
    "a.ts": functionNamed("one") + functionNamed("two") + functionNamed("three"),
    "b.ts": functionNamed("four") + functionNamed("five"),
  });
  #count = 0;

  constructor() {
    this.repo.git("branch", "side");
    this.annotate(0);
    this.annotate(3);
  }

  unit(pick) {
    const units = FILES.filter((file) => existsSync(this.repo.path(file))).flatMap((file) =>
      [...this.repo.read(file).matchAll(/export function (\w+)\(.*?\n}\n\n/gs)].map(([text, name]) => ({
        file,
        name,
        text,
      })),
    );
    return units[pick % units.length];
  }

  dirty(pick) {
    const { file, text } = this.unit(pick);
    this.#replace(file, text, text.replace("  return", `  step${++this.#count}();\n  return`));
  }

  edit(pick) {
    this.dirty(pick);
    this.repo.commit("Edit");
  }

  rename(pick) {
    const { file, name } = this.unit(pick);
    this.#replace(file, `function ${name}(`, `function renamed${++this.#count}(`);
    this.repo.commit("Rename");
  }

  move(pick) {
    const { file, text } = this.unit(pick);
    const to = FILES[(FILES.indexOf(file) + 1 + (pick % 3)) % FILES.length];
    this.#replace(file, text, "");
    this.repo.commit("Move", { [to]: (existsSync(this.repo.path(to)) ? this.repo.read(to) : "") + text });
  }

  renameFile(pick) {
    const { file } = this.unit(pick);
    const to = FILES.find((path) => !existsSync(this.repo.path(path)));
    if (to) this.repo.commit("Rename a file", { [to]: this.repo.read(file), [file]: null });
  }

  annotate(pick) {
    const [from, on] = [this.unit(pick), this.unit(pick + 1)];
    const dependency = `${on.file}:${on.name}=assumes ${++this.#count}`;
    this.repo.json(
      "annotate",
      `${from.file}::${from.name}`,
      "--intent",
      `Note ${this.#count}`,
      "--depends-on",
      dependency,
    );
  }

  switch() {
    this.repo.git("switch", "-qf", this.#otherBranch());
  }

  rebase() {
    this.#attempt("rebase", "-Xtheirs", this.#otherBranch());
  }

  merge() {
    this.#attempt("merge", "--no-ff", "--no-edit", this.#otherBranch());
  }

  revert() {
    this.repo.git("reset", "-q", "--hard");
    if (this.repo.git("rev-list", "--count", "HEAD") !== "1") this.#attempt("revert", "--no-edit", "HEAD");
  }

  amend(pick) {
    this.dirty(pick);
    this.repo.git("commit", "-qa", "--amend", "--no-edit");
  }

  /** The answer with the cache that earlier queries left, the same again, and the answer with none. */
  ask(query) {
    const [cache, aside] = [this.repo.path(".git/ultragit/cache.sqlite"), this.repo.path(".git/aside")];
    const [warm, again] = [this.repo.run(query), this.repo.run(query)];
    renameSync(cache, aside);
    const cold = this.repo.run(query);
    rmSync(cache);
    renameSync(aside, cache);
    return { warm, again, cold };
  }

  #otherBranch() {
    return this.repo.git("branch", "--show-current") === "main" ? "side" : "main";
  }

  #attempt(command, ...args) {
    this.repo.git("reset", "-q", "--hard");
    if (this.repo.exec(["git", command, ...args]).status !== 0) this.repo.exec(["git", command, "--abort"]);
  }

  #replace(file, from, to) {
    this.repo.write({ [file]: this.repo.read(file).replace(from, to) });
  }
}

const ACTIONS = [
  "edit",
  "dirty",
  "rename",
  "move",
  "renameFile",
  "annotate",
  "switch",
  "rebase",
  "merge",
  "revert",
  "amend",
];

/** Every action occurs in every script, and those that make branches diverge more than once. */
const actions = [...ACTIONS, "edit", "switch", "switch"];
const scripts = fc.record({
  order: fc.shuffledSubarray(actions, { minLength: actions.length }),
  picks: fc.array(fc.nat(4), { minLength: actions.length, maxLength: actions.length }),
  watched: fc.nat(4),
});

test("cached and uncached answers are equal across commits, rebases and branch switches", async () => {
  let notesSeen = 0;
  const property = fc.property(scripts, ({ order, picks, watched }) => {
    const project = new Project();
    for (const [step, action] of order.entries()) {
      project[action](picks[step]);
      const { file, name } = project.unit(watched);
      const queries = [
        ["history", `${file}::${name}`, "--limit", "0"],
        step % 2 === 0 ? ["read", file] : ["read", `${file}::${name}`],
        step % 2 === 0 ? ["deps", file, "--no-callers"] : ["summary", ".", "--all"],
      ];
      for (const query of queries) {
        const { warm, again, cold } = project.ask(query);
        expect(cold).toMatchObject({ status: 0, stderr: "" });
        expect([JSON.parse(warm.stdout), JSON.parse(again.stdout)]).toEqual(Array(2).fill(JSON.parse(cold.stdout)));
        if (cold.stdout.includes('"Note ')) notesSeen++;
      }
    }
  });
  const { SEED = "5", RUNS = "2" } = process.env;
  await fc.assert(property, { seed: Number(SEED), numRuns: Number(RUNS), endOnFailure: true });
  expect(notesSeen).toBeGreaterThan(10);
}, 3_600_000);

test("an answer is not repeated once a dependent's file, a note or the remote has changed", () => {
  const repo = Sandbox.repo({ "a.ts": functionNamed("one"), "b.ts": functionNamed("two") });
  repo.commit("Edit (#7)", { "a.ts": functionNamed("one").replace("0", "1") });
  repo.json("annotate", "b.ts", "two", "--intent", "Why", "--depends-on", "a.ts:one=is pure");
  const read = () => repo.json("read", "a.ts", "one");
  expect(read().dependencies_on_this[0].status).toBe("current");
  repo.write({ "b.ts": functionNamed("two").replace("0", "1") });
  expect(read().dependencies_on_this[0].status).toBe("changed");
  repo.git("mv", "b.ts", "c.ts");
  expect(read().dependencies_on_this[0].file).toBe("c.ts");
  repo.json("annotate", "a.ts", "one", "--intent", "New");
  expect(read().regions).toHaveLength(1);
  repo.git("remote", "add", "origin", "https://github.com/example/shop.git");
  expect(read().commits[0].pr.url).toEndWith("/pull/7");
});

test("index build lets git tell by their times that files are unchanged, and stages nothing", () => {
  const repo = Sandbox.repo({ "a.ts": functionNamed("one"), "b.ts": functionNamed("two") });
  utimesSync(repo.path("a.ts"), 1e9, 1e9);
  repo.write({ "b.ts": functionNamed("three") });
  expect(repo.git("diff-files", "--name-only")).toBe("a.ts\nb.ts");
  repo.json("index", "build");
  expect(repo.git("diff-files", "--name-only")).toBe("b.ts");
  expect(repo.git("diff", "--cached", "--name-only")).toBe("");
});

test("index build writes a commit-graph with changed paths", async () => {
  const repo = Sandbox.repo({ "a.ts": functionNamed("one") });
  repo.json("index", "build");
  expect(await Bun.file(repo.path(".git/objects/info/commit-graph")).text()).toContain("BIDX");
});
