import { expect, test } from "bun:test";
import { CONSTRAINT_WORDS, classify } from "../../src/comments/classify.ts";
import { findMentions, guessMentionKeys, LINK_WORDS } from "../../src/comments/mentions.ts";
import { quote, splitSentences } from "../../src/comments/sentences.ts";

const sentences = (text) => splitSentences({ text, lines: { start: 1, end: 1 } });
const asGrep = (words) => new RegExp(`(?<!\\w)(${words})(?!\\w)`, "i");

test.each([
  "Must be called with the lock held.",
  "Do not reorder these fields.",
  "The order of the plugins matters.",
  "This needs to run before the cache is opened.",
  "The caller is responsible for freeing it.",
])("a constraint: %s", (text) => {
  expect(classify(sentences(text))?.kind).toBe("constraint");
  expect(text).toMatch(asGrep(CONSTRAINT_WORDS));
});

test.each([
  "It must have been deleted meanwhile.",
  "Whether this glob must match a directory.",
  "Otherwise it must be a file.",
  "First we must explain the encoding.",
  "If callers need to read it, they can.",
  "In cases where they must be changed, use the builder.",
  "Don't show progress if quiet.",
  "SAFETY: the lock was taken above.",
  "The swap must succeed because no other thread runs.",
  "The version must be at least 3, otherwise the test is skipped.",
  "To get the length, the field must be incremented.",
  "Must skip the padding, and read what is left.",
  "It suits values that need to be set on first use.",
  "If the client has to be closed, that happens after the reply.",
  "Warning: this API is experimental.",
  "Copyright (c) 2020. Redistributions must retain this notice.",
  'throw new Error("it must be set");',
])("no constraint: %s", (text) => {
  expect(classify(sentences(text))?.kind).not.toBe("constraint");
});

test.each([
  ["Keep in sync with src/a.ts.", "a.ts"],
  ["Copied from `client/client.ts`. Only needed in workers.", "client.ts"],
  ["If you change this, update parse_header() too.", "parse_header"],
  ["Please update _git_log() in completion.bash when you add options.", "completion.bash"],
  ["This must match Pool.acquire", "acquire"],
])("a link is found wherever its sentence is wrapped: %s", (text, key) => {
  const words = text.split(" ");
  for (let cut = 1; cut < words.length; cut++) {
    const lines = [words.slice(0, cut), words.slice(cut)].map((part, at) => ({
      line: at + 1,
      text: `// ${part.join(" ")}`,
    }));
    expect(lines.filter(({ text }) => asGrep(LINK_WORDS).test(text))).not.toEqual([]);
    expect(guessMentionKeys(lines)).toContain(key);
  }
});

test.each(["Returns a copy of the_list.", "Copied from libiberty's basename.c.", "The bytes are copied from in_buf."])(
  "no link: %s",
  (text) => expect(findMentions(text)).toBeUndefined(),
);

test("of a long comment, the paragraph that matters is quoted, with its own line", () => {
  const all = sentences(`${"It reads the rows. ".repeat(30)}\n\nIt must not block.\nThe loop waits for it.`);
  expect(quote(all, classify(all).index)).toEqual({ line: 3, text: "It must not block. The loop waits for it." });
});

test("a rule that introduces a list is quoted with it", () => {
  const all = sentences(
    `${"It reads the rows. ".repeat(30)}\n\nThe caller must ensure:\n\n* It is open.\n* It is empty.`,
  );
  expect(quote(all, classify(all).index).text).toBe("The caller must ensure: * It is open. * It is empty.");
});

test("a Sphinx role at the start of a line continues its sentence, and a field starts another", () => {
  const all = sentences("It must be open, or else\n:exc:`Closed` or\n:py:exc:`Busy` is raised\n:param size: How many");
  expect(all.map(({ text }) => text)).toEqual([
    "It must be open, or else :exc:`Closed` or :py:exc:`Busy` is raised",
    ":param size: How many",
  ]);
});
