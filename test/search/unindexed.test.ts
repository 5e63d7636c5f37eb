import { expect, test } from "bun:test";
import { LONG_HISTORY } from "../../src/commands/search/unindexed.ts";
import { resultOf, sharingAddon } from "../support/retrieval.ts";
import { Sandbox } from "../support/sandbox.ts";

test("a long history is searched without building its index", async () => {
  const repo = sharingAddon(Sandbox.repo({ "a.ts": "export function send() {}\n" }));
  repo.json("annotate", "a.ts", "send", "--intent", "Retries since the gateway drops calls");
  const branch = repo.git("symbolic-ref", "HEAD");
  const commits = Array.from({ length: LONG_HISTORY }, (_, index) => {
    const message = index === 7 ? "Wait for the gateway" : "Tidy";
    const parent = index === 0 ? `from ${branch}^0\n` : "";
    return `commit ${branch}\ncommitter Test <test@example.com> 1700000000 +0000\ndata ${message.length}\n${message}\n${parent}`;
  });
  repo.exec(["git", "fast-import", "--quiet"], { stdin: commits.join("") });
  const { results, warnings } = await resultOf(repo, ["search", "gateways"]);
  expect(results.map(({ source }) => source).sort()).toEqual(["commit", "note"]);
  expect(results.find(({ source }) => source === "commit").text).toBe("Wait for the gateway");
  expect(warnings).toBeUndefined();
  expect(repo.json("index", "status").indexes.find(({ name }) => name === "search").state).toBe("missing");
  expect((await repo.onTerminal(["search", "gateways"])).screen).toContain("index build search");
});
