import { expect, test } from "bun:test";
import { fn, Member, remote } from "./support.ts";

test("no exchange of notes moves a ref that git's own fetch writes, which would make that fetch fail", () => {
  const origin = remote();
  const first = Member.of(origin);
  first.commit("Add f", { "f.ts": fn("f", 1) });
  first.json("annotate", "f.ts", "--intent", "First");
  first.git("push", "-q");
  const second = Member.of(origin);
  second.git("fetch", "-q");
  const destination = second.git("config", "--get", "remote.origin.fetch", "notes").split(":")[1].replace("*", "");
  const fetched = second.git("rev-parse", destination);

  for (const clone of [first, second]) {
    clone.json("annotate", "f.ts", "--intent", "More");
    clone.json("sync");
  }
  expect(second.git("rev-parse", "refs/notes/ultragit")).toBe(origin.git("rev-parse", "refs/notes/ultragit"));
  expect(second.git("rev-parse", destination)).toBe(fetched);
});
