import { expect, test } from "bun:test";
import { addRawNote, fn, foreignNote, foreignRegion } from "../support/notes.ts";
import { Sandbox } from "../support/sandbox.ts";

function withVersions(count, annotated = () => true) {
  const repo = Sandbox.repo();
  const commits = Array.from({ length: count }, (_, n) => {
    const commit = repo.commit(`Version ${n}`, { "a.ts": fn("other") + fn("connect", n) });
    if (annotated(n)) repo.json("annotate", "a.ts", "connect", "--intent", `Intent ${n}`);
    return commit;
  });
  return { repo, commits };
}

const history = (repo, ...flags) => repo.json("history", "a.ts", "connect", ...flags);
const intents = ({ timeline }) => timeline.map(({ intent }) => intent);

test("one annotated commit gives one entry, dated by the commit", () => {
  const { repo, commits } = withVersions(1);
  const result = history(repo);
  expect(result).toMatchObject({
    $schema: "ultragit-history/v1",
    timeline: [
      {
        commit: commits[0],
        commit_message: "Version 0",
        relation: "direct",
        provenance: "initial",
        context_level: "enhanced",
        risk_notes: null,
        related_context: [],
      },
    ],
    commits: [
      { commit: commits[0], changes: ["introduced"], author: "Test", file: "a.ts", anchor: "connect", pr: null },
    ],
    stats: { commits_in_blame: 1, annotations_found: 1, related_followed: 0 },
  });
  expect(Date.parse(result.timeline[0].timestamp) / 1000).toBe(Number(repo.git("log", "--format=%at")));
});

test("notes come oldest first, and a commit without one is only among the commits", () => {
  const { repo, commits } = withVersions(4, (n) => n !== 1);
  const result = history(repo);
  expect(intents(result)).toEqual(["Intent 0", "Intent 2", "Intent 3"]);
  expect(result.commits.map(({ commit }) => commit)).toEqual(commits);
});

test("commits made within one second keep their order", () => {
  const repo = Sandbox.repo();
  repo.env.GIT_AUTHOR_DATE = repo.env.GIT_COMMITTER_DATE = "1700000000 +0000";
  for (let n = 0; n < 6; n++) {
    const commit = repo.commit(`Version ${n}`, { "a.ts": fn("connect", n) });
    addRawNote(repo, commit, foreignNote([foreignRegion("a.ts", "connect", { intent: `${n}` })]));
  }
  expect(intents(history(repo))).toEqual(["0", "1", "2", "3", "4", "5"]);
  expect(repo.json("summary", "a.ts").units[0].intent).toBe("5");
});

test("--limit keeps the newest of each list, and has a setting", () => {
  const { repo, commits } = withVersions(5);
  const result = history(repo, "--limit", "3");
  expect(intents(result)).toEqual(["Intent 2", "Intent 3", "Intent 4"]);
  expect(result.commits.map(({ commit }) => commit)).toEqual(commits.slice(2));
  repo.git("config", "ultragit.historyDefaultLimit", "1");
  expect(intents(history(repo))).toEqual(["Intent 4"]);
  expect(history(repo, "--limit", "0").timeline).toHaveLength(5);
});

test("a related note takes its place in time, unless that is turned off", () => {
  const { repo } = withVersions(1);
  const cache = repo.commit("Add the cache", { "cache.ts": fn("bound") });
  repo.json("annotate", "cache.ts", "bound", "--intent", "Holds four");
  repo.commit("Use the cache", { "a.ts": fn("connect", "bound()") });
  repo.json("annotate", "a.ts", "connect", "--intent", "Reuses", "--related", "HEAD^:bound=needs its limit");

  const { timeline, stats } = history(repo);
  expect(timeline.map(({ intent, relation }) => [intent, relation])).toEqual([
    ["Intent 0", "direct"],
    ["Holds four", "related"],
    ["Reuses", "direct"],
  ]);
  expect(timeline[2].related_context).toMatchObject([
    { commit: cache, anchor: "bound", relationship: "needs its limit", intent: "Holds four" },
  ]);
  expect(stats.related_followed).toBe(1);
  for (const flag of ["--follow-related=false", "--no-follow-related"]) {
    expect(history(repo, flag).timeline).toMatchObject([{ intent: "Intent 0" }, { related_context: [] }]);
  }
});

test("a squashed note says so", () => {
  const { repo } = withVersions(1, () => false);
  addRawNote(repo, "HEAD", foreignNote([foreignRegion("a.ts", "connect")], { provenance: { operation: "squash" } }));
  expect(history(repo).timeline[0].provenance).toBe("squash");
});

test("with no notes it tells the story from the commits, with their pull requests", () => {
  const { repo } = withVersions(1, () => false);
  repo.commit("Retry twice (#12)\n\nThe broker drops the first attempt.", { "a.ts": fn("other") + fn("connect", 9) });
  repo.commit("Touch the neighbour", { "a.ts": fn("other", 2) + fn("connect", 9) });
  repo.git("remote", "add", "origin", "https://user:token@example.com/team/app.git");
  expect(history(repo)).toMatchObject({
    timeline: [],
    commits: [
      { subject: "Version 0" },
      {
        body: "The broker drops the first attempt.",
        changes: ["body"],
        pr: { number: 12, url: "https://example.com/team/app/pull/12" },
      },
    ],
  });
});

test("a unit with uncommitted edits keeps its history, and --rev looks at a commit, in a bare clone too", () => {
  const { repo, commits } = withVersions(3);
  repo.write({ "a.ts": `// moved down\n\n${fn("connect", 2)}` });
  expect(history(repo).commits).toHaveLength(3);
  expect(intents(history(repo, "--rev", commits[1]))).toEqual(["Intent 0", "Intent 1"]);
  const bare = repo.clone("--mirror");
  expect(intents(history(bare, "--rev", "main~2"))).toEqual(["Intent 0"]);
  expect(bare.error(["history", "a.ts"])).toMatchObject({ status: 2, hint: expect.stringContaining("--rev") });
});

test("a file, a range of lines and a directory have histories too", () => {
  const repo = Sandbox.repo({ "conf/a.yaml": "one: 1\ntwo: 2\nthree: 3\nfour: 4\nfive: 5\n" });
  repo.commit("Change five", { "conf/a.yaml": "one: 1\ntwo: 2\nthree: 3\nfour: 4\nfive: 6\n" });
  repo.git("mv", "conf/a.yaml", "conf/b.yaml");
  repo.commit("Rename");
  const story = (...args) =>
    repo.json("history", ...args).commits.map(({ subject, changes }) => `${subject}: ${changes}`);
  expect(story("conf/b.yaml")).toEqual(["Start: introduced", "Change five: body", "Rename: moved"]);
  expect(story("conf/b.yaml", "--lines", "1:2")).toHaveLength(1);
  expect(story("conf")).toHaveLength(3);
});
