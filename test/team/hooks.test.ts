import { describe, expect, spyOn, test } from "bun:test";
import * as fs from "node:fs";
import { chmodSync, existsSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installHooks } from "../../src/notes/hooks/install.ts";
import { scratchDir } from "../support/sandbox.ts";
import { husky, lefthook, listing, Member, remote } from "./support.ts";

function expectOursToRun(repo, name = "a") {
  repo.annotated(name, "noted", "It holds");
  repo.git("commit", "--amend", "-m", "Reworded");
  expect(repo.storedConstraints()).toEqual(["It holds"]);
}

/** Pushes a note and its commit, and returns what git tells a pre-push hook. */
function pushNote(repo, origin) {
  const before = origin.head();
  const commit = repo.annotated("b", "pushed", "B holds");
  repo.git("push", "-q");
  expect(origin.storedConstraints()).toEqual(["B holds"]);
  return `refs/heads/main ${commit} refs/heads/main ${before}\n`;
}

test("init says what it changed, does nothing twice, and uninstall restores every byte", () => {
  const repo = Member.early(remote(), { init: false });
  repo.executable(".git/hooks/post-commit", Buffer.from("#!/bin/sh -e\n# caf\xe9\nexit 0", "latin1"));
  repo.executable(".git/hooks/post-merge", "");
  repo.executable(".git/hooks/pre-push", "#!/usr/bin/env python3\nprint(1)\n");
  repo.write({ ".git/hooks/post-checkout": "#!/bin/sh\nexit 1\n", ".git/hooks/helper.py": "" });
  symlinkSync("../../scripts/gone", repo.path(".git/hooks/post-rewrite"));
  const state = () => [listing(repo.path(".git/hooks")), repo.read(".git/config")];
  const before = state();

  const { changes } = repo.json("init");
  expect(changes).toContainEqual({ action: "edited", target: ".git/hooks/post-commit" });
  expect(changes).toContainEqual(expect.objectContaining({ action: "moved", target: ".git/hooks/pre-push" }));
  expect(changes).toContainEqual(expect.objectContaining({ action: "configured", target: "remote.origin.fetch" }));
  expect(repo.json("init").changes).toEqual([]);
  // The hook that was not executable would fail this.
  repo.git("checkout", "-q", "-b", "topic");
  expectOursToRun(repo);

  repo.json("init", "--uninstall");
  expect(state()).toEqual(before);
  expect(repo.exec(["sh", "-c", "ls -d .git/*ultragit*"]).stdout).toBe(".git/ultragit\n");
  expect(repo.json("init", "--uninstall").changes).toEqual([]);
  expect(repo.storedConstraints()).toEqual(["It holds"]);
});

test("uninstall removes a hooks folder that init made", () => {
  const repo = Member.alone({ init: false });
  rmSync(repo.path(".git/hooks"), { recursive: true });
  repo.json("init");
  repo.json("init", "--uninstall");
  expect(existsSync(repo.path(".git/hooks"))).toBe(false);
});

describe("an existing pre-push hook keeps its arguments, its input and its veto", () => {
  const hooks = {
    "in strict shell": '#!/usr/bin/env bash\nset -eu\n{ echo "pre-push $1"; cat; } >.git/saw\n[ ! -e .git/veto ]\n',
    "in Python, which imports a neighbour and goes by its own name": `#!/usr/bin/env python3
import os, sys, helper
open(helper.LOG, "w").write(f"{os.path.basename(sys.argv[0])} {sys.argv[1]}\\n{sys.stdin.read()}")
sys.exit(os.path.exists(".git/veto"))
`,
  };

  test.each(Object.keys(hooks))("%s", (kind) => {
    const origin = remote();
    const repo = Member.early(origin, { init: false });
    repo.executable(".git/hooks/pre-push", hooks[kind]);
    repo.write({ ".git/hooks/helper.py": 'LOG = ".git/saw"' });
    repo.json("init");
    const input = pushNote(repo, origin);
    expect(repo.read(".git/saw")).toBe(`pre-push origin\n${input}`);
    repo.git("push", "-q");
    expect(repo.read(".git/saw")).toBe("pre-push origin\n");
    repo.write({ ".git/veto": "" });
    expect(repo.exec(["git", "push", "-q", "origin", "main:other"]).status).toBe(1);
  });
});

describe("Husky", () => {
  test("runs theirs and ours, also after it is installed again", () => {
    const origin = remote();
    const repo = Member.early(origin, { init: false });
    husky(repo);
    repo.commit("Add a hook", { ".husky/pre-push": "cat >.git/saw\n" });
    repo.git("push", "-q");
    const before = listing(repo.path(".husky"));
    repo.json("init");
    repo.json("init", "--uninstall");
    expect(listing(repo.path(".husky"))).toEqual(before);

    expect(repo.json("init").changes).toContainEqual(
      expect.objectContaining({ action: "edited", target: ".husky/pre-push" }),
    );
    husky(repo);
    expectOursToRun(repo);
    const input = pushNote(repo, origin);
    expect(repo.read(".git/saw")).toBe(input);
    expect(repo.json("doctor").healthy).toBe(true);
  });

  test("once our lines are committed, they do nothing in a clone without init and outlive an uninstall", () => {
    const repo = Member.alone({ init: false });
    husky(repo);
    repo.json("init");
    repo.commit("Share the hooks");
    const other = Member.of(repo, { init: false });
    husky(other);
    expect(other.exec(["git", "commit", "-q", "--amend", "-m", "Quiet"])).toMatchObject({ status: 0, stderr: "" });
    other.json("init");
    expect(other.git("status", "--short")).toBe("");
    expectOursToRun(other);
    other.json("init", "--uninstall");
    expect(other.git("status", "--short")).toBe("");
  });
});

describe("lefthook", () => {
  const config = "pre-push:\n  commands:\n    log:\n      run: cat >.git/saw\n      use_stdin: true\n";

  test.each(["before", "after"])("runs theirs and ours when it is installed %s init", (when) => {
    const origin = remote();
    const repo = Member.early(origin, { init: false });
    repo.write({ "lefthook.yml": config });
    if (when === "before") lefthook(repo);
    repo.json("init");
    lefthook(repo, "--force");
    expectOursToRun(repo);
    const input = pushNote(repo, origin);
    expect(repo.read(".git/saw")).toBe(input);
    expect(repo.json("doctor").healthy).toBe(true);
    repo.json("init", "--uninstall");
    expect(repo.exec(["grep", "-rl", "ultragit-hooks", ".git/hooks"]).stdout).toBe("");
    expect(repo.read(".git/hooks/pre-push")).toContain("lefthook");
  });
});

describe("core.hooksPath", () => {
  test("in the work tree gets our lines, except where init says what to add", () => {
    const repo = Member.alone({ init: false });
    repo.git("config", "core.hooksPath", "hooks");
    const python = "#!/usr/bin/env python3\n";
    repo.executable("hooks/post-merge", python);
    const result = repo.json("init");
    expect(result).toMatchObject({ manual: [{ file: "hooks/post-merge" }], complete: false });
    expect(repo.read("hooks/post-merge")).toBe(python);
    expectOursToRun(repo);
    expect(repo.run(["doctor"]).status).toBe(1);

    repo.write({
      "hooks/post-merge": `${python}import os, sys\nos.execvp("sh", ["sh", "-c", '${result.manual[0].add}', *sys.argv])\n`,
    });
    expect(repo.json("doctor").healthy).toBe(true);
  });

  test("outside the repository is left alone unless asked, and what init prints works", () => {
    const repo = Member.alone({ init: false });
    const shared = scratchDir();
    repo.git("config", "--global", "core.hooksPath", shared);
    const { manual } = repo.json("init");
    expect(listing(shared)).toEqual([]);
    for (const { file, add } of manual) {
      writeFileSync(file, add);
      chmodSync(file, 0o755);
    }
    expectOursToRun(repo);
    repo.json("init", "--uninstall");
    expect(existsSync(join(shared, "post-commit"))).toBe(true);
    repo.json("init", "--uninstall", "--shared");
    expect(listing(shared)).toEqual([]);
  });
});

test("a broken setting is a message, and git succeeds", () => {
  const repo = Member.alone();
  repo.annotated("a", 1, "A holds");
  repo.git("config", "ultragit.hookWait", "soon");
  const amend = repo.exec(["git", "commit", "--amend", "-m", "Reworded"], { env: { ULTRAGIT_HOOK_WAIT: "" } });
  expect(amend).toMatchObject({ status: 0, stderr: expect.stringMatching(/^ultragit: git config ultragit.hookWait/) });
  expect(repo.inForce("a")).toEqual(["A holds"]);
});

test("a syntax error in the settings file is reported with its line", () => {
  const repo = Member.alone({ init: false });
  repo.write({ ".ultragit-config.toml": "[ultragit]\nlist = [\n  1,\n]\nbroken == 2\nfine = 1\n" });
  expect(repo.error(["init"]).message).toContain("line 5");
});

describe("init says why it cannot work, and changes nothing, where", () => {
  async function expectRefusal(repo, code) {
    const before = listing(repo.path(".git"));
    using context = repo.context();
    await expect(installHooks((await context.workspace()).repo, "/bin/ultragit", false)).rejects.toMatchObject({
      code,
    });
    expect(listing(repo.path(".git"))).toEqual(before);
  }

  test("there is no sh", async () => {
    const exists = fs.existsSync;
    using _ = spyOn(fs, "existsSync").mockImplementation((path) => path !== "/bin/sh" && exists(path));
    await expectRefusal(Member.alone({ init: false }), "no_shell");
  });

  test("a hook must be moved and no link can be made", async () => {
    const repo = Member.alone({ init: false });
    repo.executable(".git/hooks/pre-push", "#!/usr/bin/env python3\nimport helper\n");
    repo.write({ ".git/hooks/helper.py": "" });
    using _ = spyOn(fs, "symlinkSync").mockImplementation(() => {
      throw Object.assign(new Error("operation not permitted"), { code: "EPERM" });
    });
    await expectRefusal(repo, "no_links");
  });
});
