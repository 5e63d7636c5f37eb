import { expect, test } from "bun:test";
import { readCommit } from "../../src/git/commits.ts";
import { decodeText } from "../../src/support/decode.ts";
import { decodeSource } from "../../src/syntax/text.ts";
import { foreignNote, foreignRegion } from "../support/notes.ts";
import { Sandbox } from "../support/sandbox.ts";

const bytesOf = (text) => Buffer.from(text, "latin1");
const ASCII = "const a = 1;\n".repeat(100_000);

test.each([
  ["nothing", Buffer.alloc(0), ""],
  ["short UTF-8", Buffer.from("é"), "é"],
  ["UTF-8 with a BOM", Buffer.from("\ufeff5 €"), "5 €"],
  ["UTF-8 with a BOM and a bad byte", bytesOf("\xef\xbb\xbf\xc3\xa9\xff"), "é\ufffd"],
  ["UTF-8 after much ASCII", Buffer.from(`${ASCII}é`), `${ASCII}é`],
  ["UTF-8 that names another encoding", Buffer.from("# coding: latin-1\né"), "# coding: latin-1\né"],
  ["UTF-16LE", Buffer.from("\ufeff5 € 🎉", "utf16le"), "5 € 🎉"],
  ["UTF-16BE", Buffer.from("\ufeff5 € 🎉", "utf16le").swap16(), "5 € 🎉"],
  ["short Latin-1", bytesOf("café"), "café"],
  ["Latin-1 after much ASCII", bytesOf(`${ASCII}é`), `${ASCII}é`],
  ["Windows-1252", bytesOf("\x935 \x80\x94"), "“5 €”"],
])("%s reads the same as a note and as source", (_, bytes, text) => {
  expect(decodeText(bytes)).toBe(text);
  expect(decodeSource(bytes)).toBe(text);
});

test("only a NUL in the first 8,000 bytes makes a file binary", () => {
  expect(decodeSource(bytesOf(`${"a".repeat(7999)}\0`))).toBeUndefined();
  expect(decodeSource(bytesOf(`${"a".repeat(8000)}\0`))).toHaveLength(8001);
  expect(decodeSource(Buffer.from("\ufeffa\0", "utf16le"))).toBeUndefined();
});

test.each([
  ["ISO-8859-1", "caf\xe9", "café"],
  ["KOI8-R", "\xcd\xc9\xd2", "мир"],
  ["Shift_JIS", "\x93\xfa\x96\x7b", "日本"],
  ["no-such-encoding", "caf\xc3\xa9", "café"],
])("a commit's message is read in its encoding, %s", async (encoding, message, subject) => {
  const repo = Sandbox.repo();
  const args = ["git", "-c", `i18n.commitEncoding=${encoding}`, "commit", "--allow-empty", "-F", "-"];
  repo.exec(args, { stdin: bytesOf(message) });
  using context = repo.context();
  expect(await readCommit((await context.workspace()).repo, "HEAD")).toMatchObject({ subject });
  repo.write({ "a.txt": "a\n" });
  repo.git("add", "a.txt");
  repo.exec(args, { stdin: bytesOf(message) });
  expect(repo.json("history", "a.txt").commits).toMatchObject([{ subject }]);
});

test("a Windows-1252 euro sign is right in a note and in source", () => {
  const repo = Sandbox.repo({ "a.ts": bytesOf('function price(unit = "\x80") {\n  return unit;\n}\n') });
  const note = JSON.stringify(foreignNote([{ ...foreignRegion("a.ts", "price"), intent: "In \x80" }]));
  repo.exec(["git", "notes", "--ref=ultragit", "add", "-F", "-"], { stdin: bytesOf(note) });
  expect(repo.json("read", "a.ts", "price").regions).toMatchObject([{ intent: "In €" }]);
  expect(repo.run(["outline", "a.ts", "--level=full"]).stdout).toContain("€");
});

test("Latin-1 source keeps the fingerprint that release 0.1.0 stored", () => {
  const repo = Sandbox.repo({ "a.ts": bytesOf('function lat() {\n  return "café";\n}\n') });
  repo.json("annotate", "a.ts", "lat", "--intent", "Names it");
  expect(repo.json("export").annotation.regions[0].fingerprint).toBe("v1:2353a291d49283e2");
});
