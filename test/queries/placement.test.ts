import { test } from "bun:test";
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import * as fc from "fast-check";
import { Sandbox } from "../support/sandbox.ts";
import { notesIn } from "./places.ts";
import { OPERATIONS, Project } from "./project.ts";

// A long run: PLACEMENT_RUNS=200 PLACEMENT_STEPS=10 PLACEMENT_SEED=7 scripts/test test/queries/placement.test.ts
// PLACEMENT_SHRINK=1 also searches for a shorter failing case, which takes minutes.
const runs = Number(process.env.PLACEMENT_RUNS ?? 5);
const steps = Number(process.env.PLACEMENT_STEPS ?? 6);
const seed = Number(process.env.PLACEMENT_SEED ?? 1);

/** How many of the questions are asked again without the cache. */
const ASKED_AGAIN = 8;

const choice = fc.noBias(fc.nat(999));
const step = fc.record({
  operation: fc.noBias(fc.constantFrom(...OPERATIONS)),
  subject: choice,
  destination: choice,
  state: fc.noBias(fc.constantFrom("unstaged", "staged", "committed", "committed")),
  warmsCache: fc.boolean(),
});
const scenario = fc.record({
  steps: fc.array(step, { minLength: 1, maxLength: steps, size: "max" }),
  order: fc.array(choice, { minLength: 16, maxLength: 16 }),
});

/** Each question, with a test of whether a place is within what it asks about. */
function listQuestions(project) {
  const files = [...project.files.keys()];
  const everywhere = () => true;
  const under = (prefix) => (place) => place.startsWith(prefix);
  return [
    ...project.places().map((at) => ({ args: ["read", ...at.split("::")], covers: (place) => place === at })),
    ...files.map((file) => ({ args: ["read", file], covers: under(`${file}::`) })),
    ...[...new Set(files.map(dirname))].flatMap((folder) => [
      { args: ["read", folder], covers: under(`${folder}/`) },
      { args: ["summary", folder], covers: under(`${folder}/`) },
    ]),
    { args: ["read", "."], covers: everywhere },
    { args: ["summary", "."], covers: everywhere },
    { args: ["summary", ".", "--format", "jsonl"], covers: everywhere },
    { args: ["deps", "base.ts", "base", "--no-callers"], covers: everywhere },
  ];
}

function shuffle(items, order) {
  const left = [...items];
  return items.map((_, index) => left.splice(order[index % order.length] % left.length, 1)[0]);
}

/** Asks everything, and describes each answer that differs from `places`, a map from a note's label to its place. */
function findDisagreements(project, questions, places) {
  const show = (pairs) => pairs.map((pair) => pair.join(" at ")).join(", ") || "no note";
  const problems = [];
  const compare = (args, found, expected) => {
    if (show(found) !== show(expected)) {
      problems.push(`${args.join(" ")}\n      gave     ${show(found)}\n      expected ${show(expected)}`);
    }
  };
  const isPlaced = ([, place]) => place !== "gone";
  const placed = [...places].filter(isPlaced).sort();
  for (const { args, covers } of questions) {
    const expected = placed.filter(([, place]) => covers(place));
    compare(args, notesIn(project.repo, args).filter(isPlaced), expected);
  }
  // `check` must list the notes on edited code, and may list those on code that only moved.
  const listed = notesIn(project.repo, ["check"]);
  const mustList = (label) => !project.isAmbiguous && project.editedSinceCommit.has(label);
  const expected = [...places].filter(([label]) => mustList(label) || listed.some(([each]) => each === label));
  compare(["check"], listed.filter(isPlaced), expected.filter(isPlaced).sort());
  return problems;
}

function play({ steps, order }) {
  const project = new Project(Sandbox.repo());
  const dropCaches = () => rmSync(project.repo.path(".git/ultragit"), { recursive: true, force: true });
  for (const { warmsCache, ...each } of steps) {
    project.apply(each);
    if (warmsCache) notesIn(project.repo, shuffle(listQuestions(project), [each.subject])[0].args);
  }

  const questions = shuffle(listQuestions(project), order);
  const source = project.isAmbiguous ? "deps" : "the model";
  const places = project.isAmbiguous
    ? new Map(notesIn(project.repo, ["deps", "base.ts", "base", "--no-callers"]))
    : project.truePlaces();
  const warm = findDisagreements(project, questions, places);
  dropCaches();
  const cold = findDisagreements(project, questions.toReversed().slice(0, ASKED_AGAIN), places);
  if (warm.length + cold.length === 0) return;
  const section = (title, lines) => [title, ...lines.map((line) => `  ${line}`)];
  const report = [
    ...section("After these operations:", project.log),
    ...section(`These answers disagree with ${source}:`, warm),
    ...section("And these, with the cache deleted and in the opposite order:", cold),
  ];
  throw new Error(report.join("\n"));
}

test(
  `every command puts each note in the same place, in ${runs} runs of up to ${steps} steps (seed ${seed})`,
  async () => {
    const endOnFailure = !process.env.PLACEMENT_SHRINK;
    await fc.assert(fc.property(scenario, play), { seed, numRuns: runs, endOnFailure, includeErrorInReport: true });
  },
  600_000 + runs * steps * 5000,
);
