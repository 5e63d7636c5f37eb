import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BINARY } from "../support/sandbox.ts";
import { Member, remote } from "./support.ts";

const page = readFileSync(join(import.meta.dir, "../../docs/teamwork.md"), "utf8");
const recipe = /- run: \|\n([^`]*)/.exec(page)?.[1] ?? "false";

/** What each button of a forge does, and the notes that each subject should then have. */
const MERGES = {
  squash: [
    ["merge --squash origin/topic", "commit -m Squashed"],
    { Squashed: ["A holds", "A still holds", "B holds"] },
  ],
  "merge commit": [
    ["merge --no-ff origin/topic"],
    { "Make a 1": ["A holds"], "Tune b": ["B holds"], "Make a 2": ["A still holds"] },
  ],
  rebase: [
    ["cherry-pick main..origin/topic"],
    { "Make a 1": ["A holds"], "Tune b": ["B holds"], "Make a 2": ["A still holds"] },
  ],
};

test.each(Object.keys(MERGES))(
  "the recipe for CI puts a fork's notes and trailers on their commits after a %s",
  (kind) => {
    const [commands, expected] = MERGES[kind];
    const [origin, fork] = [remote(), new Member()];
    fork.git("clone", "-q", "--bare", origin.dir, ".");
    const contributor = Member.of(fork);
    contributor.note("c", "Planted on a commit of main");
    contributor.git("checkout", "-q", "-b", "topic");
    contributor.annotated("a", 1, "A holds");
    contributor.change("b", 1, "Tune b\n\nConstraint: B holds");
    contributor.annotated("a", 2, "A still holds");
    contributor.git("push", "-q", "origin", "topic");
    origin.git("fetch", "-q", fork.dir, "topic:topic", "topic:refs/pull/1/head");
    const forge = Member.of(origin, { init: false });
    forge.change("c", "meanwhile");
    for (const command of commands) forge.git(...command.split(" "));
    forge.git("push", "-q", "origin", "main", ":topic");
    contributor.git("push", "-q", "origin", ":topic");

    const ci = Member.of(origin, { init: false });
    const env = {
      NUMBER: "1",
      FORK: `file://${fork.dir}`,
      MERGED: forge.head(),
      PATH: `${dirname(BINARY)}:${ci.env.PATH}`,
    };
    expect(ci.exec(["sh", "-ec", recipe], { env })).toMatchObject({ status: 0 });
    const reader = Member.of(origin);
    const found = Object.entries(Object.groupBy(reader.json("read", ".").regions, ({ commit }) => commit)).map(
      ([commit, regions]) => [
        reader.git("log", "-1", "--format=%s", commit),
        regions.flatMap((each) => each.constraints).sort(),
      ],
    );
    expect(Object.fromEntries(found)).toEqual(expected);
  },
);
