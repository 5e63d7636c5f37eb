import { describe, expect, test } from "bun:test";
import { constraintId, dependencyId } from "../../src/notes/corrections.ts";
import { meetsCriteria } from "../../src/pipeline/filter/criteria.ts";
import { filter } from "../../src/pipeline/filter/index.ts";
import { heading, paragraph } from "../../src/pipeline/render/document.ts";
import { render } from "../../src/pipeline/render/index.ts";
import { score } from "../../src/pipeline/score/index.ts";
import { groupByPlace, rankDependents, rankNotes } from "../../src/pipeline/score/rank.ts";

const WRITTEN = "2024-01-01T00:00:00Z";
const DAY = 24 * 60 * 60 * 1000;

const unit = (name, start, end, parent = null) => ({
  name,
  type: parent === null ? "class" : "method",
  lines: { start, end },
  parent,
  fingerprint: "1:same",
});
const [pool, acquire, close] = [unit("Pool", 1, 20), unit("Pool::acquire", 2, 9, 0), unit("Pool::close", 11, 19, 0)];
const file = { path: "src/pool.ts", units: [pool, acquire, close], lineCount: 20 };
const ACQUIRE = { kind: "units", path: file.path, file, anchor: acquire.name, units: [acquire] };
const SRC = { kind: "directory", path: "src" };

const onUnit = (each, path = file.path) => ({
  level: "unit",
  file: path,
  anchor: each.name,
  unit: each,
  lines: each.lines,
  match: "exact",
});
const onPath = (level, path) => ({ level, file: path, anchor: "", match: "exact" });
const GONE = { level: "unit", file: file.path, anchor: "drain", match: "gone" };

const note = (id, place, region = {}, isReverted = false) => ({
  commit: "c".repeat(40),
  generation: 1,
  place,
  isReverted,
  region: {
    id,
    intent: id,
    timestamp: WRITTEN,
    fingerprint: "1:same",
    context_level: "enhanced",
    provenance: { operation: "initial" },
    ...region,
  },
});
const part = (target, fields) => ({
  target,
  path: target.path,
  notes: [],
  assumptions: [],
  concerns: [],
  warnings: [],
  ...fields,
});
const correction = (correction_type, field, more) => ({
  correction_type,
  field,
  reason: "Because",
  timestamp: "2024-02-01T00:00:00Z",
  ...more,
});
const ids = (notes) => notes.map(({ region }) => region.id);
const filterOne = async (...args) => (await Array.fromAsync(filter([part(...args)])))[0];
const scoreOne = async (fields, days = 0) =>
  (await Array.fromAsync(score(filter([part(SRC, fields)]), Date.parse(WRITTEN) + days * DAY)))[0];

describe("filter", () => {
  const notes = [
    note("own", onUnit(acquire)),
    note("sibling", onUnit(close)),
    note("class", onUnit(pool)),
    note("file", onPath("file", file.path)),
    note("folder", onPath("directory", "src")),
    note("elsewhere", onUnit(acquire, "src2/pool.ts")),
    note("gone", GONE),
  ];

  test.each([
    [ACQUIRE, { own: "direct", class: "inherited", file: "inherited", folder: "inherited" }],
    [SRC, { own: "direct", sibling: "direct", class: "direct", file: "direct", folder: "direct", gone: "direct" }],
    [{ kind: "gone", path: file.path, anchor: "drain" }, { gone: "direct" }],
  ])("keeps what is on the target or encloses it: %#", async (target, expected) => {
    const kept = await filterOne(target, { notes });
    expect(Object.fromEntries(kept.notes.map(({ region, relation }) => [region.id, relation]))).toEqual(expected);
  });

  test("keeps an assumption by what it is about, and a concern by any of its places", async () => {
    const assumptions = [acquire, close].map((each) => ({ id: each.name, on: onUnit(each) }));
    const concerns = [{ places: [onUnit(close), onUnit(acquire)] }, { places: [onUnit(close)] }];
    const kept = await filterOne(ACQUIRE, { assumptions, concerns });
    expect([kept.assumptions, kept.concerns]).toEqual([[assumptions[0]], [concerns[0]]]);
  });

  test("warns, as data, of a note that was not followed", async () => {
    const kept = await filterOne(SRC, { notes: [note("old", { ...GONE, unfollowed: true })], warnings: ["earlier"] });
    expect(kept.warnings).toEqual(["earlier", { message: expect.stringContaining("count as gone") }]);
  });

  test("hands a note to the part of its present file, and loses none whose file has no part", async () => {
    const early = [
      note("moved", onUnit(acquire, "src/c.ts")),
      note("deleted", { ...GONE, file: "src/b.ts" }),
      note("root", onPath("directory", ".")),
    ];
    const parts = [
      part(SRC, { notes: early }),
      part(SRC, { path: "src/a.ts" }),
      part(SRC, { path: "src/c.ts", notes: [note("stayed", onUnit(close, "src/c.ts"))] }),
      part(SRC, { path: "src/d.ts", notes: [note("late", onUnit(close, "src/a.ts"))] }),
    ].map((each) => ({ ...each, isSplit: true }));
    expect((await Array.fromAsync(filter(parts))).map(({ path, notes }) => [path, ...ids(notes)])).toEqual([
      [".", "root"],
      ["src"],
      ["src/a.ts"],
      ["src/b.ts", "deleted"],
      ["src/c.ts", "moved", "stayed"],
      ["src/a.ts", "late"],
      ["src/d.ts"],
    ]);
  });

  test.each([
    [{}, true],
    [{ tags: ["perf", "api"] }, true],
    [{ tags: ["perf"] }, false],
    [{ since: Date.parse(WRITTEN) + 1 }, false],
    [{ minConfidence: 0.6 }, false],
    [{ contextLevel: "inferred" }, false],
  ])("applies the user's criteria %j", (criteria, expected) => {
    const tagged = { ...note("a", GONE, { tags: ["api"] }), confidence: 0.5 };
    expect(meetsCriteria(tagged, { tags: [], ...criteria })).toBe(expected);
  });
});

describe("score", () => {
  test.each([
    ["current", 1, note("a", onUnit(acquire))],
    ["changed", 0.48, note("a", onUnit(acquire), { fingerprint: "1:other" })],
    ["current", 0.8, note("a", onUnit(acquire), { fingerprint: "0:older kind" })],
    ["disputed", 0.3, note("a", onUnit(acquire), { corrections: [correction("flag", "region")] })],
    ["reverted", 0.3, note("a", onUnit(acquire), {}, true)],
    ["gone", 0.198, note("a", GONE)],
  ])("rates a note as %s, at %d after 180 days", async (status, confidence, each) => {
    expect((await scoreOne({ notes: [each] }, 180)).notes).toMatchObject([{ status, confidence }]);
  });

  test("leaves out a retired note, and a constraint that another note at its place retired", async () => {
    const constraints = [{ text: "Never blocks" }, { text: "Keeps order" }];
    const removal = correction("remove", "constraints", { target_value: constraintId("Never blocks") });
    const { notes } = await scoreOne({
      notes: [
        note("kept", onUnit(acquire), { constraints }),
        note("retired", onUnit(acquire), { corrections: [removal, correction("remove", "region")] }),
      ],
    });
    expect(notes.map(({ reading }) => reading.constraints.map(({ text }) => text))).toEqual([["Keeps order"]]);
  });

  test("groups the assumptions in force by the code that makes them", async () => {
    const dependency = (nature) => ({ file: file.path, anchor: acquire.name, nature });
    const [pure, quick, retired] = ["is pure", "is quick", "was wrong"].map(dependency);
    const by = note("user", onUnit(close), {
      semantic_dependencies: [pure, quick, retired],
      corrections: [correction("remove", "semantic_dependencies", { target_value: dependencyId(retired) })],
    });
    const found = [pure, quick, retired].map((each) => ({ by, id: dependencyId(each), on: onUnit(acquire) }));
    expect(rankDependents((await scoreOne({ assumptions: found })).assumptions)).toMatchObject([
      { newest: { claim: { text: "is pure" } }, earlier: [{ claim: { text: "is quick" } }] },
    ]);
  });

  test("ranks direct notes first, then inherited ones from the nearest, then those on deleted code", async () => {
    const notes = [note("gone", GONE), note("root", onPath("directory", ".")), note("own", onUnit(acquire))];
    expect(ids(rankNotes((await scoreOne({ notes })).notes))).toEqual(["own", "root", "gone"]);
  });

  test("lets the newest note that was not reverted lead its place", async () => {
    const at = (year) => ({ timestamp: `${year}-01-01T00:00:00Z`, constraints: [{ text: `Since ${year}` }] });
    const notes = [2021, 2023, 2022].map((year) => note(`y${year}`, onUnit(acquire), at(year), year === 2023));
    expect(groupByPlace((await scoreOne({ notes })).notes)).toMatchObject([
      { leading: { region: { id: "y2022" } }, earlierConstraints: [{ text: "Since 2021" }] },
    ]);
  });
});

describe("render", () => {
  const view = [heading("Pool"), paragraph("a <b>\x1b")];
  const options = (format) => ({ format, screen: { width: 40, color: false }, indentJson: true });

  test.each([
    ["pretty", [{ view }], ["Pool\na <b>\\x1b\n"]],
    ["markdown", [{ view }], ["## Pool\n\na &lt;b&gt;\\\\x1b\n"]],
    ["json", [{ json: { a: 1 } }], ['{\n  "a": 1\n}\n']],
    ["jsonl", [{ json: { a: 1 } }, { json: { a: 2 } }], ['{"a":1}\n', '{"a":2}\n']],
    ["json", [{ text: "as it is" }], ["as it is"]],
  ])("writes %s", async (format, pieces, expected) => {
    expect(await Array.fromAsync(render(pieces, options(format)))).toEqual(expected);
  });
});

test("filter, score and render pass a part on before they take the next", async () => {
  const events = [];
  async function* parts() {
    for (const path of ["src/a.ts", "src/b.ts"]) {
      events.push(`take ${path}`);
      yield part(SRC, { path, isSplit: true, notes: [note(path, onUnit(acquire, path))] });
    }
  }
  async function* lines(scored) {
    for await (const { notes } of scored) yield { text: `print ${ids(notes)}` };
  }
  for await (const text of render(lines(score(filter(parts()), 0)), { format: "jsonl" })) events.push(text);
  expect(events).toEqual(["take src/a.ts", "print src/a.ts", "take src/b.ts", "print src/b.ts"]);
});
