import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { defineFact } from "../../src/workspace/cache.ts";
import { connect } from "../mcp/support.ts";
import { fn } from "../support/notes.ts";
import { Sandbox } from "../support/sandbox.ts";

const WHOLE = ["Start", "One", "Two"];

function threeVersions() {
  const repo = Sandbox.repo({ "a.ts": fn("f", 10) });
  repo.commit("One", { "a.ts": fn("f", 11) });
  repo.commit("Two", { "a.ts": fn("f", 12) });
  return repo;
}

const subjects = ({ commits }) => commits.map(({ subject }) => subject);
const history = (repo) => subjects(repo.json("history", "a.ts", "f"));

/** Each step alters the history of HEAD without changing its id, and is followed by the history to expect. */
const STEPS = [
  [(repo) => repo.git("replace", "--graft", "HEAD"), ["Two"]],
  [(repo) => repo.git("replace", "-f", "--graft", "HEAD", "HEAD@{2}"), ["Start", "Two"]],
  [(repo) => repo.git("pack-refs", "--all"), ["Start", "Two"]],
  [(repo) => repo.git("config", "core.useReplaceRefs", "false"), WHOLE],
  [(repo) => repo.git("config", "core.useReplaceRefs", "true"), ["Start", "Two"]],
  [(repo) => repo.git("replace", "-d", "HEAD"), WHOLE],
  [(repo) => repo.write({ ".git/info/grafts": `${repo.git("rev-parse", "HEAD~")}\n` }), ["One", "Two"]],
  [(repo) => repo.write({ ".git/info/grafts": null }), WHOLE],
];

describe("a warm cache follows replace refs and grafts", () => {
  test.each(["refs/replace/", "refs/other/"])("under %s, on the command line and in a running server", async (base) => {
    const repo = threeVersions();
    if (base !== "refs/replace/") repo.env.GIT_REPLACE_REF_BASE = base;
    await using server = await connect(repo);
    for (const [alter, expected] of [[() => {}, WHOLE], ...STEPS]) {
      alter(repo);
      expect(subjects(await server.answer("history", { path: "a.ts", anchor: "f" }))).toEqual(expected);
      expect(history(repo)).toEqual(expected);
    }
  });

  test("when the environment turns them off", () => {
    const repo = threeVersions();
    repo.git("replace", "--graft", "HEAD");
    expect(history(repo)).toEqual(["Two"]);
    repo.env.GIT_NO_REPLACE_OBJECTS = "1";
    expect(history(repo)).toEqual(WHOLE);
  });
});

test("alteredHistory is empty only while nothing alters the history, also in a bare repository", async () => {
  const origin = threeVersions();
  const open = async (sandbox) => {
    using context = sandbox.context();
    const { root, alteredHistory } = (await context.workspace()).repo;
    return { root, altered: alteredHistory !== "" };
  };
  const [bare, shallow] = [origin.clone("--bare"), origin.clone("--depth=1")];
  expect(await open(origin)).toEqual({ root: origin.dir, altered: false });
  expect(await open(shallow)).toEqual({ root: shallow.dir, altered: true });
  expect(await open(bare)).toEqual({ root: undefined, altered: false });
  bare.git("replace", "--graft", "HEAD");
  expect(await open(bare)).toEqual({ root: undefined, altered: true });
});

test.each(["tree:0", "blob:none"])("facts from a clone with --filter=%s do not outlive a fetch", async (filter) => {
  const origin = threeVersions();
  origin.git("config", "uploadpack.allowFilter", "true");
  const clone = origin.clone(`--filter=${filter}`);
  const rememberOldBlob = async () => {
    using context = clone.context();
    const { repo, cache } = await context.workspace();
    return await cache.remember(defineFact("old blob")(), async () => (await repo.objects.idOf("HEAD~2:a.ts")) ?? null);
  };
  expect(await rememberOldBlob()).toBeNull();
  clone.run(["history", "a.ts", "f"]);
  clone.git("log", "-p");
  expect(await rememberOldBlob()).toBe(origin.git("rev-parse", "HEAD~2:a.ts"));
  const warm = history(clone);
  rmSync(clone.path(".git/ultragit"), { recursive: true });
  expect([warm, history(clone)]).toEqual([WHOLE, WHOLE]);
});
