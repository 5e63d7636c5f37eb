import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { toTerms } from "../../src/retrieval/terms.ts";
import { partitionPages } from "../../src/suggest/man/collections.ts";
import { Manual } from "../../src/suggest/man/manual.ts";
import { parsePage, readPage } from "../../src/suggest/man/page.ts";
import { readRoff } from "../../src/suggest/man/roff.ts";
import { pageSource, realPages } from "../support/retrieval.ts";
import { scratchDir } from "../support/sandbox.ts";

const items = (source) => readRoff(`.SH OPTIONS\n${source}`).map(({ tag, text }) => [tag, text]);

test.each(["ls", "find", "grep", "git-reset"])("the words read from %s's source are those that man shows", (tool) => {
  const root = realPages(tool);
  const env = { ...process.env, MANPATH: root, MANWIDTH: "4000", LC_ALL: "C" };
  const shown = new Set(toTerms(Bun.spawnSync(["man", "-P", "cat", tool], { env }).stdout.toString()));
  const page = new Manual([root]).findPage(tool);
  const read = new Set(
    toTerms([page.description, page.synopsis, ...page.passages.flatMap((p) => [p.tag, p.text])].join(" ")),
  );
  expect(read.difference(shown).size / read.size).toBeLessThan(0.01);
  // The credits are left out on purpose.
  expect(shown.intersection(read).size / shown.size).toBeGreaterThan(0.8);
});

test.each([
  ["man", ".TP\n\\fB\\-n\\fR, \\fB\\-\\-lines\\fR=\\fINUM\\fR\nprint\n.I NUM\nlines\n.PP\nAfter.\n"],
  ["several tags", ".TP\n.B \\-n\n.TQ\n.BI \\-\\-lines= NUM\nprint NUM lines\n.PP\nAfter.\n"],
  [
    "pod",
    '.ie n .IP "\\fB\\-n\\fR, \\-\\-lines=NUM" 4\n.el .IP "other" 4\n.IX Item "x"\nprint NUM lines\n.PP\nAfter.\n',
  ],
  ["DocBook", ".PP\n\\-n, \\-\\-lines=NUM\n.RS 4\nprint NUM lines\n.RE\n.sp\nAfter\\&.\n"],
  ["mdoc", ".Bl -tag\n.It Fl n , Fl Fl lines Ns = Ns Ar NUM\nprint\n.Ar NUM\nlines\n.El\nAfter.\n"],
  ["CRLF", ".TP\r\n\\-n, \\-\\-lines=NUM\r\nprint NUM \\\r\nlines\r\n.PP\r\nAfter.\r\n"],
])("an option is read from %s", (_, source) => {
  expect(items(source)).toEqual([
    ["-n, --lines=NUM", "print NUM lines"],
    ["", "After."],
  ]);
});

test("an option keeps its further paragraphs and its list of values", () => {
  expect(items(".TP\n\\-size n\nUnits:\n.RS\n.IP k\nkibibytes\n.RE\n.IP\nRounded up.\n.TP\n\\-type\nKind.\n")).toEqual([
    ["-size n", "Units:\nk kibibytes\nRounded up."],
    ["-type", "Kind."],
  ]);
});

test("comments, macro definitions, untaken branches and terminal escapes leave no text", () => {
  const source =
    '.\\" no\n.de X\nno\n..\n.if t \\{\\\nno\n.\\}\n.ds W yes\n\\*W \x1b[1m\\s-1b\bb\\s0\x1b[0m\\(em\\e \\" no\n';
  expect(items(source)).toEqual([["", "yes b - \\"]]);
});

test("an mdoc page has its description and synopsis", () => {
  const page = parsePage(".Sh NAME\n.Nm tool\n.Nd do a thing\n.Sh SYNOPSIS\n.Nm\n.Op Fl ab\n.Op Fl f Ar file\n");
  expect(page).toMatchObject({ description: "do a thing", synopsis: "tool [-ab] [-f file]" });
});

test("no source makes the reader throw or leak a control character", async () => {
  const piece = fc.constantFrom(
    ..."\n \n. \n' \\ \\{ \\} \\f \\* \\( \\[ \" SH TP IP RS RE It Fl Op Ns Xr if ie el n ds de . -x \x1b \0 \\c".split(
      " ",
    ),
    " ",
  );
  const property = fc.property(fc.array(piece, { maxLength: 80, size: "max" }), (pieces) => {
    for (const { tag, text } of readRoff(pieces.join(""))) expect(tag + text).not.toMatch(/[^\P{Cc}\n]/u);
  });
  await fc.assert(property, { seed: 4, numRuns: 2000 });
});

test("compressed pages, links and redirections all lead to the text", () => {
  const root = scratchDir();
  const at = (name) => join(root, "man1", name);
  mkdirSync(at(""));
  writeFileSync(at("a.1.gz"), Bun.gzipSync(pageSource("a", "first")));
  writeFileSync(at("b.1ssl.zst"), Bun.zstdCompressSync(pageSource("b", "second")));
  writeFileSync(at("c.1"), ".so man1/a.1\n");
  symlinkSync(at("b.1ssl.zst"), at("alias.1.zst"));
  symlinkSync(at("gone"), at("broken.1"));
  const manual = new Manual([root]);
  expect(["a", "b", "c", "alias", "broken"].map((name) => manual.findPage(name)?.description)).toEqual([
    "first",
    "second",
    "first",
    "second",
    undefined,
  ]);
  expect(
    manual
      .files()
      .map(({ names }) => names.join())
      .sort(),
  ).toEqual(["a", "b,alias", "c"]);
});

test("a missing page is an error that names it", () => {
  expect(() => readPage("/nowhere/ls.1")).toThrow("cannot read the man page /nowhere/ls.1");
});

test("commands on PATH come first, and a huge suite's pages are set apart", () => {
  const names = ["absent", "cloud", "tool", "tool-sub", ...Array.from({ length: 600 }, (_, n) => `cloud_${n}`)];
  const { main, bulk } = partitionPages(
    names.map((name) => ({ names: [name] })),
    new Set(["cloud", "tool"]),
  );
  expect(main.map((file) => file.names[0])).toEqual(["cloud", "tool", "tool-sub", "absent"]);
  expect(bulk).toHaveLength(600);
});
