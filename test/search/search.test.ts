import { expect, test } from "bun:test";
import { StandInOllama } from "../support/ollama.ts";
import { resultOf, sharingAddon } from "../support/retrieval.ts";
import { Sandbox } from "../support/sandbox.ts";

const CLIENT = "export function sendRequest() {\n  return 1;\n}\n";

function repository() {
  const repo = sharingAddon(Sandbox.repo({ "client.ts": CLIENT }));
  repo.json(
    "annotate",
    "client.ts",
    "sendRequest",
    "--intent",
    "Retries twice, since the gateway drops one call in a deploy",
    "--constraint",
    "Keep the idempotency key",
  );
  return repo;
}

const search = (repo, ...args) => resultOf(repo, ["search", ...args]);
const texts = async (repo, question) => (await search(repo, question)).results.map(({ text }) => text);

test("without Ollama, notes and commit messages are found by keyword", async () => {
  const repo = repository();
  const annotated = repo.git("rev-parse", "HEAD");
  const commit = repo.commit(
    "Cache the tokens\n\nThe login service is slow.\n\nSigned-off-by: Test <test@example.com>",
  );
  expect(await search(repo, "why do we retry twice?")).toMatchObject({
    mode: "keyword",
    warnings: [expect.stringContaining("ollama serve")],
    results: [
      { kind: "note", commit: annotated, file: "client.ts", anchor: "sendRequest", status: "current", score: 1 },
    ],
  });
  expect((await search(repo, "slow login")).results).toMatchObject([
    { kind: "commit", commit, file: null, anchor: null, text: "Cache the tokens\n\nThe login service is slow." },
  ]);
  expect(await texts(repo, "kjh wqoiu")).toEqual([]);
});

test("with Ollama, a note is found though the question shares no word with it", async () => {
  using ollama = new StandInOllama();
  ollama.synonyms = { repeat: "retri", proxi: "gatewai" };
  const repo = repository();
  repo.env.OLLAMA_HOST = ollama.host;
  const { mode, results, warnings } = await search(repo, "repeat proxy");
  expect([mode, results[0].anchor, warnings]).toEqual(["hybrid", "sendRequest", undefined]);
  const { indexes } = await resultOf(repo, ["index", "build", "search"]);
  expect(indexes).toMatchObject([
    { state: "current", detail: "2 notes and commits, 2 embedded with nomic-embed-text" },
  ]);
});

test("it catches up with new commits and pending notes, and forgets an abandoned branch", async () => {
  const repo = repository();
  expect(await texts(repo, "compression")).toEqual([]);
  repo.git("switch", "-qc", "experiment");
  repo.commit("Try compression");
  expect(await texts(repo, "compression")).toEqual(["Try compression"]);
  repo.git("switch", "-q", "main");
  repo.write({ "client.ts": CLIENT.replace("1", "2") });
  repo.json("annotate", "client.ts", "sendRequest", "--intent", "Compression was too slow");
  expect((await search(repo, "compression")).results).toMatchObject([
    { commit: "pending", text: "Compression was too slow" },
  ]);
});

test("a note is reported under today's name and status, without what was retired", async () => {
  const repo = repository();
  repo.git("mv", "client.ts", "http.ts");
  repo.commit("Move it");
  repo.commit("Change it", { "http.ts": CLIENT.replace("1", "2") });
  expect((await search(repo, "idempotency")).results).toMatchObject([{ file: "http.ts", status: "changed" }]);
  const retire = (field) => {
    const note = JSON.parse(repo.git("notes", "--ref=ultragit", "show", "HEAD~2"));
    const correction = {
      field,
      correction_type: "remove",
      reason: "No longer so",
      timestamp: note.timestamp,
      author: "Test",
    };
    note.regions[0].corrections = [correction];
    repo.git("notes", "--ref=ultragit", "add", "-f", "-m", JSON.stringify(note), "HEAD~2");
  };
  retire("constraints");
  expect(await texts(repo, "idempotency")).toEqual([]);
  expect(await texts(repo, "gateway")).toHaveLength(1);
  retire("region");
  expect(await texts(repo, "gateway")).toEqual([]);
});

test("--limit caps the results, and 0 lifts the cap", async () => {
  const repo = repository();
  for (let n = 0; n < 7; n++) repo.commit(`Tune the 缓存策略 cache, part${n}`);
  expect((await search(repo, "--limit", "2", "cache")).results).toHaveLength(2);
  expect((await search(repo, "--limit", "0", "缓存")).results).toHaveLength(7);
});

test("a repository with no commits has no results, and no repository is an error", async () => {
  expect(await texts(sharingAddon(Sandbox.repo()), "anything")).toEqual([]);
  expect(new Sandbox().error(["search", "anything"])).toMatchObject({ status: 2, code: "not_a_repository" });
});
