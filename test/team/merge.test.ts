import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { serializeNote } from "../../src/notes/format.ts";
import { mergeNotes } from "../../src/notes/merge.ts";
import { parseNote } from "../../src/notes/parse.ts";
import { canonicalJson } from "../../src/support/json.ts";

const COMMIT = "c".repeat(40);
const SEEDED = { seed: 6, numRuns: 200 };

/** Few values, so that notes often collide. Two of the times are one moment. */
const word = fc.constantFrom("red", "green", "blue");
const time = fc.constantFrom("2024-01-01T00:00:00Z", "2024-01-01T01:00:00+01:00", "2025-06-01T00:00:00.5Z");
const id = fc.constantFrom("r1", "r2", "r3", "r4");
const few = (item) => fc.array(item, { maxLength: 3 });
const provenance = fc.record(
  { operation: fc.constantFrom("initial", "amend", "squash"), derived_from: few(word) },
  { requiredKeys: ["operation"] },
);
const correction = fc.record({
  field: fc.constant("region"),
  correction_type: fc.constantFrom("flag", "remove", "amend", "confirm"),
  reason: word,
  timestamp: time,
  author: word,
});
const region = fc.record(
  {
    id,
    file: word,
    intent: word,
    timestamp: time,
    provenance,
    constraints: few(word),
    corrections: few(correction),
    unknown: word,
  },
  { requiredKeys: ["file", "intent"] },
);
const note = fc
  .record(
    {
      timestamp: time,
      summary: word,
      task: fc.option(word),
      context_level: fc.constantFrom("enhanced", "inferred"),
      regions: few(region),
      removed: few(id),
      cross_cutting: few(fc.record({ description: word, regions: few(word) })),
      provenance,
      carried_to: few(fc.record({ commit: word })),
      patch_ids: few(word),
      unknown: fc.oneof(word, few(word), fc.constant(null)),
    },
    { requiredKeys: ["regions"] },
  )
  .map((document) => stored(JSON.stringify(document)));

function stored(text) {
  const { note, problem } = parseNote(text, COMMIT);
  if (!note || problem) throw new Error(problem);
  return note;
}

/** Through the stored text each time, as between clones. */
const mergeAll = (notes) => notes.reduce((a, b) => stored(serializeNote(mergeNotes(a, b))));
const notes = fc.array(note, { minLength: 2, maxLength: 4 });

test("notes merge to the same result in any order and grouping", async () => {
  const shuffled = notes.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
  );
  await fc.assert(
    fc.property(shuffled, ([all, [first, ...rest]]) => {
      expect(canonicalJson(mergeAll([first, mergeAll(rest)]))).toBe(canonicalJson(mergeAll(all)));
    }),
    SEEDED,
  );
});

test("merging again changes nothing", async () => {
  await fc.assert(
    fc.property(notes, (all) => {
      const merged = mergeAll(all);
      expect(canonicalJson(mergeAll([merged, ...all, merged]))).toBe(canonicalJson(merged));
    }),
    SEEDED,
  );
});

test("a merge loses nothing but the regions that were replaced", async () => {
  const valuesOf = (owner, key) => owner.merged_values?.[key] ?? [owner[key]];
  await fc.assert(
    fc.property(notes, (all) => {
      const merged = mergeAll(all);
      const removed = new Set(all.flatMap((each) => each.removed ?? []));
      expect(merged.regions.filter((region) => removed.has(region.id))).toEqual([]);
      for (const each of all) {
        expect(merged.summary).toContain(each.summary);
        expect(merged.cross_cutting ?? []).toEqual(expect.arrayContaining(each.cross_cutting ?? []));
        if (each.unknown) expect(valuesOf(merged, "unknown")).toContainEqual(each.unknown);
        for (const region of each.regions.filter((region) => !removed.has(region.id))) {
          const kept = merged.regions.find((other) => other.id === region.id);
          expect(kept.corrections ?? []).toEqual(expect.arrayContaining(region.corrections ?? []));
          for (const key of ["intent", "constraints", "unknown"].filter((name) => name in region)) {
            expect(valuesOf(kept, key)).toContainEqual(region[key]);
          }
        }
      }
    }),
    SEEDED,
  );
});
