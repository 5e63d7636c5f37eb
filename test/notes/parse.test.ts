import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseTemplate } from "../../src/commands/annotate/editor.ts";
import { fromChronicle } from "../../src/notes/chronicle.ts";
import { serializeNote } from "../../src/notes/format.ts";
import { parseNote } from "../../src/notes/parse.ts";
import { decodeText } from "../../src/support/decode.ts";
import { UltragitError } from "../../src/support/errors.ts";
import { parseJsonDocuments } from "../../src/support/json.ts";
import { foreignNote, foreignRegion } from "../support/notes.ts";

const COMMIT = "a".repeat(40);
const CLEAN = foreignNote(
  [foreignRegion("a.ts", "f", { intent: "Café\nau lait", constraints: [{ text: "Pure", source: "author" }] })],
  {
    cross_cutting: [{ description: "Both", regions: [{ file: "a.ts", anchor: "A::f" }] }],
  },
);
const text = JSON.stringify(CLEAN, null, 2);
const seeded = { seed: 20_240_101, numRuns: 2000 };

test.each([
  ["schema for $schema", text.replace("$schema", "schema")],
  ["unit_type for type", text.replace('"type"', '"unit_type"')],
  ["a plain constraint", JSON.stringify(CLEAN).replace('{"text":"Pure","source":"author"}', '"Pure"')],
  ["a place as one string", JSON.stringify(CLEAN).replace('{"file":"a.ts","anchor":"A::f"}', '"./a.ts:A::f"')],
  ["another commit's id", text.replace('"commit": ""', '"commit": "elsewhere"')],
  ["itself twice", `${text}\n\n${text}`],
  ["a BOM and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["a raw newline in a string", text.replace("\\n", "\r\n")],
  ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
  ["Latin-1", Buffer.from(text, "latin1")],
])("a note with %s reads as the clean one", (_, variant) => {
  expect(parseNote(decodeText(Buffer.from(variant)), COMMIT)).toEqual(parseNote(text, COMMIT));
});

test("a foreign region's id comes from its content, and stays once it is stored", () => {
  const { note } = parseNote(text, COMMIT);
  expect(note).toMatchObject({
    commit: COMMIT,
    regions: [{ id: expect.stringMatching(/^[0-9a-f]{12}$/), timestamp: CLEAN.timestamp }],
  });
  expect(parseNote(text, "b".repeat(40)).note.regions[0].id).toBe(note.regions[0].id);
  expect(parseNote(serializeNote(note), COMMIT).note).toEqual(note);
});

test.each([
  ["", "empty"],
  ["[1]", "not a JSON object"],
  ["{}", "regions is missing"],
  [text.slice(0, -20), "not valid JSON"],
  [text.replace("ultragit/v1", "ultragit/v2"), "$schema"],
  [JSON.stringify({ ...CLEAN, extra: JSON.parse(`${"[".repeat(32)}${"]".repeat(32)}`) }), "nested more than 32"],
])("an unreadable note names its cause (%#)", (bad, cause) => {
  expect(parseNote(bad, COMMIT)).toEqual({ problem: expect.stringContaining(cause) });
});

test("a bad region or a stray line does not hide the rest", () => {
  const mixed = parseNote(JSON.stringify({ ...CLEAN, regions: [{ file: 3 }, ...CLEAN.regions] }), COMMIT);
  expect(mixed).toMatchObject({
    note: { regions: [{ file: "a.ts" }] },
    problem: expect.stringContaining("regions[0]"),
  });
  expect(parseNote(`Reviewed\n\n${text}`, COMMIT)).toMatchObject({
    note: { summary: "A note" },
    problem: expect.stringContaining("line 1"),
  });
});

test("any joined JSON documents come back one by one", async () => {
  const documents = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })), { maxLength: 4 });
  await fc.assert(
    fc.property(documents, fc.constantFrom("", "\n", "\r\n\r\n"), (values, gap) => {
      const texts = values.map((value) => JSON.stringify(value));
      expect(parseJsonDocuments(texts.join(gap)).documents.map(({ value }) => JSON.stringify(value))).toEqual(texts);
    }),
    { ...seeded, numRuns: 300 },
  );
});

test("a damaged note gives a note or a reason, and what is read can be stored and read again", async () => {
  const scrap = fc.oneof(
    fc.constantFrom('"', "\\", "{", "}", "[", "]", "null", ",", '"__proto__":{},'),
    fc.string({ unit: "binary", maxLength: 4 }),
  );
  const edit = fc.tuple(fc.nat(text.length), fc.nat(12), scrap);
  await fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const damaged = edits.reduce((s, [at, cut, put]) => s.slice(0, at) + put + s.slice(at + cut), text);
      const { note, problem } = parseNote(damaged, COMMIT);
      expect(note ?? problem).toBeDefined();
      if (note) expect(parseNote(serializeNote(note), COMMIT).problem).toBeUndefined();
    }),
    seeded,
  );
});

test("any value in any field of a foreign note gives a note or a reason", async () => {
  const keys = [
    "regions",
    "wisdom",
    "markers",
    "narrative",
    "provenance",
    "conventions",
    "cross_cutting",
    "timestamp",
    "summary",
    "removed",
  ];
  const schemas = ["ultragit/v1", "chronicle/v2", "chronicle/v3", "chronicle/knowledge-v1"];
  await fc.assert(
    fc.property(
      fc.constantFrom(...schemas),
      fc.dictionary(fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 3 }), { maxKeys: 2 }),
      (schema, fields) => {
        const document = { schema, timestamp: CLEAN.timestamp, summary: "S", narrative: { summary: "S" }, ...fields };
        const { note, problem } = fromChronicle(document, {
          commit: COMMIT,
          storedAt: CLEAN.timestamp,
          changedFiles: [],
        });
        expect(note ?? problem).toBeDefined();
      },
    ),
    seeded,
  );
});

test("any text from the editor gives an intent or a refusal", async () => {
  const line = fc.oneof(fc.constantFrom("Intent:", "Tag: x", "# note", "", "\r"), fc.string({ unit: "binary" }));
  await fc.assert(
    fc.property(fc.array(line), (lines) => {
      let outcome;
      try {
        outcome = parseTemplate(lines.join("\n")).intent;
      } catch (error) {
        outcome = error instanceof UltragitError ? error.code : "";
      }
      expect(outcome).toMatch(/\S/);
    }),
    seeded,
  );
});
