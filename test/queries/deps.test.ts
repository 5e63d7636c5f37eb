import { describe, expect, test } from "bun:test";
import { addRawNote, fn, foreignNote, foreignRegion } from "../support/notes.ts";
import { Sandbox } from "../support/sandbox.ts";

const SESSION = "pub struct Cache;\nimpl Cache {\n    pub fn max_sessions() -> u32 { 4 }\n    pub fn new() {}\n}\n";
const INDEX = "refs/notes/ultragit-deps";

/** `count` commits, each adding a function whose note depends on `max_sessions`. */
function withDependents(count, anchor = "max_sessions") {
  const repo = Sandbox.repo({ "session.rs": SESSION });
  for (let n = 0; n < count; n++) {
    const commit = repo.commit(`Add user ${n}`, { [`user${n}.ts`]: fn(`use${n}`) });
    const semantic_dependencies = [{ file: "session.rs", anchor, nature: `assumes ${n}` }];
    addRawNote(repo, commit, foreignNote([foreignRegion(`user${n}.ts`, `use${n}`, { semantic_dependencies })]));
  }
  return repo;
}

const deps = (repo, ...flags) => repo.json("deps", "session.rs", "max_sessions", "--no-callers", ...flags);
const natures = ({ dependents }) => dependents.map(({ nature }) => nature).sort();
const dependOn = (repo, file, anchor, spec) =>
  repo.json("annotate", file, anchor, "--intent", "Uses it", "--depends-on", spec);

describe("deps", () => {
  test("reports what another unit's note assumes, under the full name", () => {
    const repo = Sandbox.repo({ "session.rs": SESSION, "retry.rs": "struct Retry;\nimpl Retry { fn attempt() {} }\n" });
    const { attached_to } = dependOn(repo, "retry.rs", "attempt", "session.rs:max_sessions=assumes it is 4");
    expect(deps(repo)).toMatchObject({
      $schema: "ultragit-deps/v1",
      query: { file: "session.rs", anchor: "Cache::max_sessions" },
      dependents: [
        {
          file: "retry.rs",
          anchor: "Retry::attempt",
          nature: "assumes it is 4",
          commit: attached_to,
          confidence: 1,
          context_level: "enhanced",
        },
      ],
      stats: { dependencies_found: 1, scan_method: "reverse_index" },
    });
    expect(repo.json("deps", "session.rs", "new", "--no-callers").dependents).toEqual([]);
    expect(repo.json("deps", "session.rs", "--no-callers").dependents).toHaveLength(1);
    expect(repo.json("read", "session.rs::Cache.max_sessions").dependencies_on_this).toHaveLength(1);
  });

  test("is empty, and no error, where there are no notes", () => {
    const result = deps(Sandbox.repo({ "session.rs": SESSION }));
    expect(result).toMatchObject({ dependents: [], stats: { dependencies_found: 0, commits_scanned: 0 } });
    expect(result.complete).toBeUndefined();
  });

  test("matches a bare anchor under any owner, but never another owner's", () => {
    expect(natures(deps(withDependents(3)))).toEqual(["assumes 0", "assumes 1", "assumes 2"]);
    expect(deps(withDependents(1, "Pool::max_sessions")).dependents).toEqual([]);
  });

  test("gives one entry for a dependent, with its newest assumption first", () => {
    const repo = withDependents(1);
    repo.commit("Rework", { "user0.ts": fn("use0", 2) });
    dependOn(repo, "user0.ts", "use0", "session.rs:max_sessions=assumes more");
    expect(deps(repo).dependents).toMatchObject([{ nature: "assumes more", earlier: [{ nature: "assumes 0" }] }]);
  });

  test("--max-results caps the list and says so", () => {
    const result = deps(withDependents(3), "--max-results", "2");
    expect(result).toMatchObject({ complete: false, stats: { dependencies_found: 3 } });
    expect(result.dependents).toHaveLength(2);
  });

  test("a linear scan reads the newest commits first, and says when the limit stopped it", () => {
    const repo = withDependents(4);
    const cut = deps(repo, "--no-index", "--scan-limit", "2");
    expect(natures(cut)).toEqual(["assumes 2", "assumes 3"]);
    expect(cut).toMatchObject({ complete: false, stats: { scan_method: "linear", commits_scanned: 2 } });
    expect(deps(repo, "--no-index", "--scan-limit", "4").complete).toBeUndefined();
    expect(deps(repo, "--no-index", "--scan-limit", "0").dependents).toHaveLength(4);
  });

  test("still answers, with a warning, for a unit or a file that is gone", () => {
    const repo = withDependents(1);
    for (const content of ["pub struct Cache;\n", null]) {
      repo.write({ "session.rs": content });
      const result = deps(repo);
      expect(natures(result)).toEqual(["assumes 0"]);
      expect(result.warnings.join()).toContain("is gone");
      expect(repo.error(["deps", "session.rs", "never_was"]).status).toBe(2);
    }
  });

  test("reports both ends under today's names after their files were renamed", () => {
    const repo = withDependents(1);
    repo.git("mv", "session.rs", "tls.rs");
    repo.git("mv", "user0.ts", "client.ts");
    const expected = [{ file: "client.ts", anchor: "use0", on: { file: "tls.rs" } }];
    expect(repo.json("deps", "tls.rs", "max_sessions", "--no-callers").dependents).toMatchObject(expected);
    repo.commit("Rename both");
    expect(repo.json("deps", "tls.rs", "max_sessions", "--no-callers").dependents).toMatchObject(expected);
  });

  test("ignores a note on an abandoned branch", () => {
    const repo = withDependents(2);
    repo.git("reset", "-q", "--hard", "HEAD^");
    expect(natures(deps(repo, "--no-index"))).toEqual(["assumes 0"]);
    repo.json("index", "build", "deps");
    expect(natures(deps(repo))).toEqual(["assumes 0"]);
  });
});

describe("the reverse index", () => {
  test("gives what the linear scan gives, and builds the same way twice", () => {
    const repo = withDependents(10);
    expect(repo.json("index", "build", "deps").indexes).toMatchObject([{ name: "deps", state: "current" }]);
    const built = repo.git("rev-parse", INDEX);
    expect(deps(repo).stats.scan_method).toBe("reverse_index");
    expect(deps(repo).dependents).toEqual(deps(repo, "--no-index").dependents);
    repo.json("index", "build", "deps");
    expect(repo.git("rev-parse", INDEX)).toBe(built);
  });

  test("is updated by a write to just what a rebuild gives, with no parent", () => {
    const repo = withDependents(2);
    repo.json("index", "build", "deps");
    repo.json("annotate", "user0.ts", "use0", "--intent", "No longer depends", "--replace");
    dependOn(repo, "user1.ts", "use1", "session.rs:new=assumes it is cheap");
    const updated = repo.git("rev-list", INDEX);
    repo.json("index", "build", "deps");
    expect(updated).toBe(repo.git("rev-parse", INDEX));
    expect(natures(deps(repo))).toEqual(["assumes 1"]);
  });

  test("sees notes that plain git added or removed since", () => {
    const repo = withDependents(2);
    repo.json("index", "build", "deps");
    repo.git("notes", "--ref", "ultragit", "remove", "HEAD");
    const semantic_dependencies = [{ file: "session.rs", anchor: "max_sessions", nature: "added by git" }];
    addRawNote(repo, "HEAD~2", foreignNote([foreignRegion("session.rs", "new", { semantic_dependencies })]));
    expect(repo.json("index", "status").indexes[0].state).toBe("behind");
    const result = deps(repo);
    expect(natures(result)).toEqual(["added by git", "assumes 0"]);
    expect(result.stats.scan_method).toBe("reverse_index");
  });

  /** Points the index at a copy of itself in which the chosen files hold `text`. */
  function overwrite(repo, pattern, text) {
    const env = { GIT_INDEX_FILE: repo.path(".git/scratch-index") };
    const git = (args, stdin?) => repo.exec(["git", ...args], { env, stdin }).stdout.trim();
    const blob = git(["hash-object", "-w", "--stdin"], text);
    git(["read-tree", INDEX]);
    for (const path of git(["ls-files", pattern]).split("\n"))
      git(["update-index", "--cacheinfo", `100644,${blob},${path}`]);
    repo.git("update-ref", INDEX, repo.git("commit-tree", "-m", "Damage", git(["write-tree"])));
  }
  const document = (fields) => JSON.stringify({ $schema: "ultragit-deps-index/v1", ...fields });

  test.each([
    ["is missing", false, (repo) => repo.git("update-ref", "-d", INDEX)],
    [
      "covers an absent commit",
      false,
      (repo) => overwrite(repo, "index.json", document({ covers: "1".repeat(40), notes: 2 })),
    ],
    ["has a header that is not JSON", true, (repo) => overwrite(repo, "index.json", "{ cut")],
    ["has shards that are not JSON", true, (repo) => overwrite(repo, "shards", "{ cut")],
    [
      "has shards of the wrong shape",
      true,
      (repo) => overwrite(repo, "shards", document({ entries: { "depends:session.rs": 3 } })),
    ],
    ["is some other commit", true, (repo) => repo.git("update-ref", INDEX, "HEAD")],
  ])("that %s gives way to a linear scan, and is rebuilt for the next query", (_, warns, damage) => {
    const repo = withDependents(2);
    repo.json("index", "build", "deps");
    damage(repo);
    const first = deps(repo);
    expect(first.stats.scan_method).toBe("linear");
    expect(natures(first)).toEqual(["assumes 0", "assumes 1"]);
    expect(/corrupt/.test(first.warnings?.join())).toBe(warns);
    expect(deps(repo)).toMatchObject({ dependents: first.dependents, stats: { scan_method: "reverse_index" } });
  });

  test("never limits any query but deps", () => {
    const repo = withDependents(3);
    repo.git("config", "ultragit.depsScanLimit", "1");
    expect(repo.json("read", "session.rs", "max_sessions").dependencies_on_this).toHaveLength(3);
  });
});

describe("settings", () => {
  test("a flag wins over the environment, that over git config, and that over the committed file", () => {
    const repo = withDependents(5);
    const scanned = (...flags) => deps(repo, ...flags).stats.commits_scanned;
    repo.write({
      ".ultragit-config.toml": "[ultragit.queries]\ndeps_scan_limit = 1\ndeps_use_reverse_index = false\n",
    });
    expect(scanned()).toBe(1);
    repo.git("config", "ultragit.depsScanLimit", "2");
    expect(scanned()).toBe(2);
    repo.env.ULTRAGIT_DEPS_SCAN_LIMIT = "3";
    expect(scanned()).toBe(3);
    expect(scanned("--scan-limit", "4")).toBe(4);
  });

  test("a bad value is an error that names its source", () => {
    const repo = withDependents(0);
    const complaint = () => repo.error(["deps", "session.rs"]);
    repo.write({ ".ultragit-config.toml": "[ultragit.queries\n" });
    expect(complaint()).toMatchObject({ status: 2, message: expect.stringContaining(".ultragit-config.toml") });
    repo.write({ ".ultragit-config.toml": "[ultragit.queries]\ndeps_scan_limit = -1\n" });
    expect(complaint().message).toContain("deps_scan_limit in .ultragit-config.toml");
    repo.git("config", "ultragit.depsScanLimit", "many");
    expect(complaint().message).toContain("git config ultragit.depsScanLimit");
  });

  test("a misspelt key in the committed file is named", () => {
    const repo = withDependents(0);
    repo.write({ ".ultragit-config.toml": "\ufeff[ultragit.queries]\r\ndeps_scan_limt = 1\r\n" });
    expect(deps(repo).warnings.join()).toContain("did you mean ultragit.queries.deps_scan_limit");
  });
});
