import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { Sandbox } from "../support/sandbox.ts";
import { check, edit } from "./support.ts";

const GATE = ["--fail-on", "callers"];
const LIBRARY = { "lib/a.ts": "export function f() {\n  return 1;\n}\n" };
const CALLER = 'import { f } from "../lib/a.ts";\nexport const g = () => f();\n';
const addParameter = (repo) => edit(repo, "lib/a.ts", "f()", "f(x: number)");
const writeLatin1 = (repo, name, text) => writeFileSync(Buffer.from(repo.path(name), "latin1"), text);

test.each([
  ["it is binary", "export const h = '\0';\n"],
  ["it is larger than 8 MiB", `// ${"x".repeat(9 * 2 ** 20)}\n`],
])("a changed source file that is skipped stops the gate unless it is excluded: %s", (reason, content) => {
  const repo = Sandbox.repo(LIBRARY);
  repo.write({ "lib/a.ts": content });
  expect(repo.error(["check", ...GATE])).toMatchObject({ status: 1, message: expect.stringContaining(reason) });
  expect(check(repo).warnings.join()).toContain(reason);
  repo.write({ ".gitattributes": "lib/* linguist-generated\n" });
  expect(check(repo, ...GATE)).not.toHaveProperty("warnings");
});

test("an unchanged file that is skipped stops the gate only if it names what the diff may break", () => {
  const repo = Sandbox.repo({ ...LIBRARY, "app/b.ts": `${CALLER}// \0\n` });
  edit(repo, "lib/a.ts", "return 1", "return 2");
  expect(check(repo, ...GATE).status).toBe(0);
  addParameter(repo);
  expect(repo.error(["check", ...GATE])).toMatchObject({ status: 1, message: expect.stringContaining("app/b.ts") });
});

test("a blobless sparse clone cannot pass a change that may break a caller, until its hint is followed", () => {
  const origin = Sandbox.repo({ ...LIBRARY, "app/b.ts": CALLER });
  origin.git("config", "uploadpack.allowFilter", "true");
  const clone = origin.clone("--filter=blob:none", "--sparse");
  clone.git("sparse-checkout", "set", "lib");
  edit(clone, "lib/a.ts", "return 1", "return 2");
  expect(check(clone, ...GATE).status).toBe(0);
  addParameter(clone);
  const missing = { status: 1, code: "content_missing", message: expect.stringContaining("app/b.ts") };
  expect(clone.error(["check", ...GATE])).toMatchObject(missing);
  clone.commit("Take a number");
  const error = clone.error(["check", "HEAD^!", ...GATE]);
  clone.git(.../`git ([^`]*)`/.exec(error.hint)[1].split(" "));
  expect(error).toMatchObject(missing);
  expect(check(clone, "HEAD^!", ...GATE).status).toBe(3);
});

// The file systems of macOS refuse such names.
test.skipIf(process.platform !== "linux")(
  "a name that is not UTF-8 stops only a gate, and only if it is source",
  () => {
    const repo = Sandbox.repo(LIBRARY);
    writeLatin1(repo, "caf\xe9.txt", "1\n");
    repo.commit("Add a menu");
    writeLatin1(repo, "caf\xe9.txt", "2\n");
    edit(repo, "lib/a.ts", "return 1", "return 2");
    expect(check(repo, ...GATE)).toMatchObject({ status: 0, units: [{ anchor: "f" }] });
    repo.commit("Change both");
    expect(check(repo, "HEAD^!", ...GATE)).toMatchObject({ status: 0, units: [{ anchor: "f" }], complete: false });

    writeLatin1(repo, "lib/caf\xe9.ts", CALLER);
    expect(check(repo).warnings.join()).toContain("its name is not UTF-8");
    expect(repo.error(["check", ...GATE])).toMatchObject({ status: 1, code: "source_skipped" });
    repo.commit("Add a caller");
    addParameter(repo);
    expect(repo.error(["check", ...GATE])).toMatchObject({ status: 1, code: "source_skipped" });
  },
);
