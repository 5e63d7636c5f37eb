import { describe, expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { ASSUMPTION, brokerRepo, check, edit, PARSE, parserRepo, RECONNECT, SESSION } from "./support.ts";

const ALL = ["--fail-on", "dependents,constraints,callers"];
const raiseLimit = (repo) => edit(repo, SESSION, "        4\n", "        8\n");
const constrain = (repo, target, text, ...args) =>
  repo.json("annotate", target, "--intent", "Matters", "--constraint", text, ...args);

describe("dependents", () => {
  test("raising max_sessions fails and quotes the assumption, until attempt changes too", () => {
    const repo = brokerRepo();
    raiseLimit(repo);
    edit(repo, RECONNECT, "30", "60");
    const failing = check(repo, "--fail-on", "dependents");
    expect(failing).toMatchObject({
      status: 3,
      findings: [{ kind: "dependents", file: SESSION, line: 4, commit: repo.git("rev-parse", "HEAD") }],
    });
    expect(failing.findings[0].text).toContain(ASSUMPTION);
    expect(failing.units[0].dependents).toMatchObject([{ anchor: "ReconnectHandler::attempt", touched: false }]);
    expect(check(repo, "--fail-on", "constraints,callers").status).toBe(0);

    edit(repo, RECONNECT, "vec![0; 4]", "vec![0; 8]");
    const passing = check(repo, "--fail-on", "dependents");
    expect(passing).toMatchObject({ status: 0, findings: [] });
    expect(passing.units.flatMap(({ dependents }) => dependents)).toMatchObject([{ touched: true }]);
  });

  test("a change to a neighbour is none of the dependent's business", () => {
    const repo = brokerRepo();
    edit(repo, SESSION, "true", "false");
    expect(check(repo, ...ALL)).toMatchObject({ status: 0, units: [{ dependents: [] }] });
  });

  test("removing or renaming what is depended on fails", () => {
    const repo = brokerRepo();
    edit(repo, SESSION, "max_sessions", "capacity");
    expect(check(repo, ...ALL)).toMatchObject({ failed: ["dependents"], units: [{ change: "renamed" }] });
    repo.commit("Drop the cache", { [SESSION]: null });
    expect(check(repo, "HEAD^!", ...ALL).failed).toEqual(["dependents"]);
  });

  test("a dependent that is gone fails nothing", () => {
    const repo = brokerRepo();
    repo.commit("Drop reconnecting", { [RECONNECT]: null });
    raiseLimit(repo);
    expect(check(repo, ...ALL)).toMatchObject({ status: 0, units: [{ dependents: [{ status: "gone" }] }] });
  });
});

describe("constraints", () => {
  test("those of the unit and of its directory are found, each once, with risks and failed approaches", () => {
    const repo = parserRepo();
    constrain(repo, "src/parse.ts::parse", "Never throws", "--risk", "Hot path", "--rejected", "A regex was slower");
    constrain(repo, "src", "Does no I/O");
    edit(repo, "src/parse.ts", "10", "16");
    const { status, findings, units } = check(repo, "--fail-on", "constraints");
    expect(status).toBe(3);
    expect(findings.map(({ text }) => text).sort()).toEqual([
      'parse is changed, and it has a constraint: "Never throws"',
      'parse is changed, and src/ has a constraint: "Does no I/O"',
    ]);
    expect(units).toMatchObject([
      { anchor: "parse", risk_notes: ["Hot path"], rejected: ["A regex was slower"] },
      { anchor: "LIMIT", constraints: ["Does no I/O"], risk_notes: [] },
    ]);
  });

  test("a directory's note is told once, however many files change below it", () => {
    const repo = parserRepo();
    constrain(repo, ".", "Stays small", "--rejected", "A framework");
    repo.write({ "a.md": "A\n", "b.md": "B\n" });
    expect(check(repo).units).toMatchObject([{ file: "a.md", rejected: ["A framework"] }]);
    edit(repo, "src/parse.ts", "10", "16");
    expect(check(repo).units.map(({ rejected }) => rejected)).toEqual([["A framework"], []]);
    expect(repo.run(["check", "--format=pretty"]).stdout.match(/Stays small/g)).toHaveLength(1);
  });

  test("a removed unit still shows its own", () => {
    const repo = parserRepo();
    constrain(repo, "src/parse.ts::LIMIT", "The protocol fixes it");
    edit(repo, "src/parse.ts", "export const LIMIT = 10;", "");
    expect(check(repo, ...ALL)).toMatchObject({ status: 3, units: [{ constraints: ["The protocol fixes it"] }] });
  });

  test("a reverted note fails nothing", () => {
    const repo = parserRepo();
    edit(repo, "src/parse.ts", "LIMIT = 10", "LIMIT = 11");
    repo.commit("Raise the limit");
    constrain(repo, "src/parse.ts::LIMIT", "Stays odd", "--depends-on", "src/total.ts:unrelated=returns 1");
    repo.git("revert", "--no-edit", "HEAD");
    edit(repo, "src/parse.ts", "LIMIT = 10", "LIMIT = 12");
    edit(repo, "src/total.ts", "return 1", "return 2");
    expect(check(repo, ...ALL).status).toBe(0);
    edit(repo, "src/parse.ts", "LIMIT = 12", "LIMIT = 10");
    expect(check(repo, ...ALL).status).toBe(0);
  });

  test("a note that comes with the change is listed as added, and fails only once the code moves on", () => {
    const repo = parserRepo();
    repo.git("switch", "-qc", "topic");
    repo.commit("Add half", { "src/half.ts": "export function half(x) { return x / 2; }\n" });
    constrain(repo, "src/half.ts::half", "Never rounds");
    expect(check(repo, "main...HEAD", ...ALL)).toMatchObject({
      status: 0,
      notes_added: [{ file: "src/half.ts", anchor: "half", constraints: ["Never rounds"] }],
    });
    repo.commit("Round", { "src/half.ts": "export function half(x) { return x >> 1; }\n" });
    expect(check(repo, "main...HEAD", ...ALL).status).toBe(3);
  });

  test("a note on lines of a file with no grammar is about those lines", () => {
    const repo = Sandbox.repo({ "app.yaml": "name: app\npool: 4\nlog: info\ncolor: auto\n" });
    constrain(repo, "app.yaml", "The database allows 4", "--lines", "2:2");
    edit(repo, "app.yaml", "color: auto", "color: never");
    expect(check(repo, ...ALL)).toMatchObject({ status: 0, files: ["app.yaml"], units: [] });
    repo.write({ "app.yaml": "name: app\npool: 8\nlog: info\ncolor: auto\n" });
    expect(check(repo, ...ALL)).toMatchObject({ status: 3, findings: [{ file: "app.yaml", line: 2 }] });
    repo.write({ "app.yaml": "name: app\nlog: info\ncolor: auto\n" });
    expect(check(repo, ...ALL).status).toBe(3);
  });

  test("a note on a file covers code outside its units, but not its comments", () => {
    const repo = Sandbox.repo({ "a.ts": PARSE });
    constrain(repo, "a.ts", "Imports nothing");
    repo.write({ "a.ts": `// Parsing.\n\n${PARSE}` });
    expect(check(repo, ...ALL).status).toBe(0);
    repo.write({ "a.ts": `import "fs";\n${PARSE}` });
    expect(check(repo, ...ALL)).toMatchObject({ status: 3, units: [{ anchor: "", constraints: ["Imports nothing"] }] });
  });
});

test("the constraint of a unit that the diff starts to use is shown, and never fails the gate", () => {
  const repo = parserRepo();
  constrain(repo, "src/parse.ts::parse", "Only for trusted text");
  edit(repo, "src/total.ts", "parse(text)", "parse(text.trim())");
  expect(check(repo).findings).toEqual([]);
  edit(repo, "src/total.ts", "return 1", 'return parse("1").length');
  expect(check(repo, ...ALL)).toMatchObject({
    status: 0,
    findings: [
      {
        kind: "constraints",
        advisory: true,
        file: "src/total.ts",
        line: 8,
        text: 'unrelated starts to use parse, which has a constraint: "Only for trusted text"',
      },
    ],
  });
});

test("the most dangerous comes first", () => {
  const repo = brokerRepo();
  repo.commit("Add more", {
    "a.ts": "export const A = 1;\n",
    "z.ts": "function f() {}\nexport const g = () => f();\n",
  });
  constrain(repo, "a.ts::A", "Stays positive");
  repo.write({ "a.ts": "export const A = 2;\n", "0.ts": "export class Zero {}\n" });
  edit(repo, "z.ts", "function f()", "function f(x)");
  raiseLimit(repo);
  const { findings, units } = check(repo);
  expect(findings.map(({ kind }) => kind)).toEqual(["callers", "dependents", "constraints"]);
  expect(units.map(({ file }) => file)).toEqual(["z.ts", SESSION, "a.ts", "0.ts"]);
});

test("a trailer in the range accepts the finding that it names, and no other", () => {
  const repo = brokerRepo();
  constrain(repo, `${SESSION}::max_sessions`, "A power of two");
  raiseLimit(repo);
  const [dependent, constraint] = check(repo).findings;
  expect(check(repo, ...ALL, "--ack", constraint.id).failed).toEqual(["dependents"]);

  repo.git("switch", "-qc", "topic");
  repo.commit(`Allow 8 sessions\n\nUltragit-Ack: ${dependent.id} (it reads the limit)`);
  expect(check(repo, "main...HEAD", ...ALL)).toMatchObject({
    failed: ["constraints"],
    findings: [{ acknowledged: true }, { acknowledged: false }],
  });
  edit(repo, SESSION, "        8\n", "        16\n");
  repo.commit("Allow 16 sessions");
  expect(check(repo, "HEAD^!", ...ALL).failed).toEqual(["dependents", "constraints"]);
});

describe("it never passes blind", () => {
  const NOTES = "refs/notes/ultragit:refs/notes/ultragit";
  const withTopic = () => {
    const origin = brokerRepo();
    origin.commit("Go on");
    origin.git("switch", "-qc", "topic");
    raiseLimit(origin);
    origin.commit("Allow 8 sessions");
    return origin;
  };
  const follow = (clone, hint) => clone.git(.../`git (fetch[^`]*)`/.exec(hint)[1].split(" "));

  test("in a clone without the notes, until its hint is followed", () => {
    const clone = withTopic().clone();
    const args = ["origin/main...HEAD", "--fail-on", "dependents"];
    const error = clone.error(["check", ...args]);
    expect(error).toMatchObject({ status: 1, code: "no_notes" });
    expect(check(clone, "origin/main...HEAD", "--fail-on", "callers").status).toBe(0);
    follow(clone, error.hint);
    expect(check(clone, ...args).status).toBe(3);
  });

  test.each([[[]], [["--no-single-branch"]]])("without the merge base, until its hint is followed %j", (flags) => {
    const clone = withTopic().clone("--depth=1", ...flags);
    const error = clone.error(["check", "origin/main...HEAD"]);
    expect(error).toMatchObject({ status: 1, code: "no_merge_base" });
    follow(clone, error.hint);
    expect(check(clone, "origin/main...HEAD").units).toHaveLength(1);
  });

  test("in a clone whose only notes are trailers, which can fail it but not pass it", () => {
    const origin = withTopic();
    origin.commit("Add A\n\nConstraint: Stays odd", { "a.ts": "export const A = 1;\n" });
    const clone = origin.clone();
    expect(clone.error(["check", "origin/main...HEAD", ...ALL])).toMatchObject({ status: 1, code: "no_notes" });
    edit(clone, "a.ts", "1", "2");
    expect(check(clone, ...ALL).failed).toEqual(["constraints"]);
  });

  test("in a shallow clone that lacks the annotated commit", () => {
    const clone = withTopic().clone("--depth=2");
    clone.git("fetch", "-q", "origin", NOTES);
    expect(clone.error(["check", "HEAD~^!"])).toMatchObject({ status: 1, code: "no_merge_base" });
    expect(clone.error(["check", "HEAD^!", ...ALL])).toMatchObject({ status: 1, code: "shallow_clone" });
  });
});
