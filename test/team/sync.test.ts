import { describe, expect, test } from "bun:test";
import { constraintId } from "../../src/notes/corrections.ts";
import { fn, Member, NOTES, remote } from "./support.ts";

function pair(options?) {
  const origin = remote();
  return { origin, one: Member.early(origin, options), two: Member.early(origin, options) };
}

function syncAll(...members) {
  for (const member of [...members, ...members.slice(0, -1)]) member.json("sync");
  expect(new Set(members.map((member) => member.git("rev-parse", NOTES))).size).toBe(1);
}

describe("sync", () => {
  test("gives both clones both notes on one commit, and then has nothing to do", () => {
    const { origin, one, two } = pair({ init: false });
    one.note("a", "From one");
    two.note("a", "From two");
    expect(one.json("sync")).toMatchObject({ remote: "origin", received: 0, sent: 1 });
    expect(two.json("sync")).toMatchObject({ received: 1, sent: 1 });
    expect(one.json("sync")).toMatchObject({ received: 1, sent: 0 });
    expect(two.json("sync")).toMatchObject({ received: 0, sent: 0 });
    for (const member of [one, two]) expect(member.storedConstraints()).toEqual(["From one", "From two"]);
    expect(origin.git("for-each-ref", "--format=%(refname)")).toBe(`refs/heads/main\n${NOTES}`);
  });

  test("retries a lost race", async () => {
    const origin = remote();
    const members = [1, 2, 3, 4].map(() => Member.early(origin, { init: false }));
    for (const [index, member] of members.entries()) member.note("a", `From ${index}`);
    const results = await Promise.all(members.map((member) => member.start(["sync"]).done));
    expect(results.map(({ stderr }) => stderr)).toEqual(["", "", "", ""]);
    expect(origin.storedConstraints()).toEqual(["From 0", "From 1", "From 2", "From 3"]);
  });

  test("retries when the remote gets its first notes in the middle of the push", () => {
    const { origin, one, two } = pair({ init: false });
    two.note("a", "From two");
    two.git("push", "-q", "origin", `${NOTES}:refs/other/notes`);
    origin.executable("hooks/update", `#!/bin/sh\ngit update-ref ${NOTES} refs/other/notes "" || :\n`);
    one.note("a", "From one");
    one.json("sync");
    expect(origin.storedConstraints()).toEqual(["From one", "From two"]);
  });

  test("brings what was written on an old commit to the commit that another clone made of it", () => {
    const { one, two } = pair();
    const old = one.annotated("a", 1, "Retired");
    one.git("push", "-q");
    two.git("pull", "-q");
    one.git("commit", "--amend", "-m", "Once");
    one.git("commit", "--amend", "-m", "Twice");
    two.json("correct", "a.ts", "a", "--retire", constraintId("Retired"), "--reason", "No longer");
    two.note("a", "Added");
    syncAll(one, two);
    expect(one.inForce("a")).toEqual(["Added"]);

    two.note("a", "Instead", "--replace", "--commit", old);
    syncAll(two, one);
    expect(one.storedConstraints()).toEqual(["Instead"]);
  });

  test.each(["kept", "gone"])("brings a reviewer's note to a reworked commit, with the steps between %s", (steps) => {
    const { one, two } = pair();
    one.annotated("b", 1, "B holds");
    one.change("a", 1);
    one.git("push", "-q");
    two.git("pull", "-q");
    two.note("a", "From review");
    one.write({ "a.ts": fn("a", 2) });
    one.git("commit", "-a", "--amend", "-m", "Reworked");
    one.rebaseInteractively("HEAD~2", "2s/^pick/fixup/");
    if (steps === "gone") one.forgetUnreachable();
    syncAll(two, one);
    expect(one.storedConstraints()).toEqual(["B holds", "From review"]);
  });

  test.each([0, 1])("keeps a note that cannot be read beside a good one, when clone %i has it", (which) => {
    const { one, two } = pair({ init: false });
    const [bad, good] = which === 0 ? [one, two] : [two, one];
    bad.git("notes", "--ref", NOTES, "add", "-m", '{ "half": "written');
    good.note("a", "A holds");
    one.json("sync");
    expect(two.json("sync").warnings).toEqual([expect.stringContaining("the note holds both")]);
    syncAll(one, two);
    expect(one.git("notes", "--ref", NOTES, "show")).toContain('{ "half": "written');
    expect(one.inForce("a")).toEqual(["A holds"]);
  });

  test.each([0, 1])("sets an oversized note aside and loses neither, when clone %i has it", (which) => {
    const { origin, one, two } = pair({ init: false });
    const [big, good] = which === 0 ? [one, two] : [two, one];
    big.exec(["git", "notes", "--ref", NOTES, "add", "-F", "-"], { stdin: "x".repeat(1_100_000) });
    const blob = big.git("notes", "--ref", NOTES, "list", "HEAD");
    good.note("a", "A holds");
    one.json("sync");
    two.json("sync");
    one.note("b", "Meanwhile", "--commit", one.change("b", 1));
    syncAll(one, two);
    expect(origin.storedConstraints()).toEqual(["A holds"]);
    expect(origin.git("ls-tree", "-r", NOTES, "set-aside")).toContain(blob);
  });

  test("restores a note that was deleted by hand from a commit of a branch", () => {
    const { one, two } = pair({ init: false });
    const commits = [one.annotated("a", 1, "A holds"), one.annotated("b", 1, "B holds")];
    one.git("push", "-q");
    two.git("pull", "-q");
    syncAll(one, two);
    one.git("notes", "--ref", NOTES, "remove", ...commits);
    two.note("b", "Added");
    syncAll(one, two);
    expect(commits.map((commit) => one.storedConstraints(commit))).toEqual([["A holds"], ["Added", "B holds"]]);
  });

  test("--range takes a fork's notes on those commits and nothing else", () => {
    const origin = remote();
    const maintainer = Member.early(origin);
    maintainer.note("c", "Ours");
    maintainer.json("sync");
    const fork = Member.of(origin);
    const start = fork.head();
    fork.note("c", "Planted", "--replace");
    const proposed = fork.annotated("a", 1, "A holds");
    const linked = { ...fork.stored(), carried_to: [{ commit: start }] };
    fork.git("notes", "--ref", NOTES, "add", "-f", "-m", JSON.stringify(linked));

    maintainer.git("fetch", "-q", fork.dir, "main:proposed");
    expect(maintainer.json("sync", fork.dir, "--fetch-only", "--range", "main..proposed").received).toBe(1);
    maintainer.json("repair", "--from", proposed, "--onto", maintainer.change("a", 1, "Merged"));
    expect([maintainer.storedConstraints(start), maintainer.storedConstraints()]).toEqual([["Ours"], ["A holds"]]);
  });

  test("brings the notes' text to a partial clone", () => {
    const origin = remote();
    origin.git("config", "uploadpack.allowFilter", "true");
    const one = Member.of(origin, { init: false });
    one.note("a", "A holds");
    one.json("sync");
    expect(Member.of(origin, { flags: ["--filter=blob:none"] }).inForce("a")).toEqual(["A holds"]);
  });

  test("refuses bad usage", () => {
    const alone = Member.alone({ init: false });
    expect(alone.error(["sync"])).toMatchObject({ status: 2, code: "no_remote" });
    alone.git("remote", "add", "origin", alone.path("missing"));
    expect(alone.error(["sync", "orign"])).toMatchObject({ code: "unknown_remote", hint: "Did you mean origin?" });
    expect(alone.error(["sync", "--", "--upload-pack=x:y"]).code).toBe("unknown_remote");
    expect(alone.error(["sync", "--range", "a..b"]).code).toBe("usage");
    expect(alone.error(["sync", "--fetch-only", "--range", "main"]).code).toBe("usage");
    expect(alone.error(["sync"])).toMatchObject({ status: 1, code: "remote_failed" });
  });
});

describe("with the hooks", () => {
  test("a fetch loses no unpushed note, and a push sends the branch and the notes", () => {
    const { origin, one, two } = pair();
    one.note("a", "From one");
    one.git("push", "-q");
    const commit = two.annotated("b", 1, "From two");
    two.git("fetch", "--prune");
    expect(two.storedConstraints()).toEqual(["From two"]);
    expect(two.inForce("a")).toEqual(["From one"]);
    expect(two.exec(["git", "push", "-q"])).toMatchObject({ status: 0, stderr: "" });
    expect(origin.head()).toBe(commit);
    expect([origin.storedConstraints("HEAD~"), origin.storedConstraints()]).toEqual([["From one"], ["From two"]]);
  });

  test.each(["pull --rebase", "pull --rebase origin main", "pull --no-rebase origin main"])(
    "%s brings their notes and keeps ours",
    (command) => {
      const { one, two } = pair();
      const theirs = one.annotated("a", 1, "From one");
      one.git("push", "-q");
      two.annotated("b", 1, "From two");
      two.git(...command.split(" "));
      expect(two.storedConstraints(theirs)).toEqual(["From one"]);
      expect(two.storedConstraints(two.git("log", "-1", "--format=%H", "b.ts"))).toEqual(["From two"]);
    },
  );

  test("a fresh clone is told how to get the notes, and init gets them", async () => {
    const origin = remote();
    const one = Member.early(origin, { init: false });
    one.json("sync");
    const shown = async (member) => (await member.onTerminal(["read", "a.ts", "--no-pager"])).screen;
    expect(await shown(one)).not.toContain("ultragit init");
    one.note("a", "A holds");
    one.json("sync");
    const fresh = Member.of(origin, { init: false });
    expect(await shown(fresh)).toContain("ultragit init");
    expect(fresh.ask("a")).not.toHaveProperty("complete");
    expect(fresh.json("init").fetched).toEqual([{ remote: "origin", notes: 1 }]);
    expect(fresh.inForce("a")).toEqual(["A holds"]);
  });

  test("a server that refuses notes gets the code, and the user a message", () => {
    const origin = remote();
    origin.executable("hooks/update", '#!/bin/sh\ncase $1 in refs/notes/*) echo "no notes here"; exit 1;; esac\n');
    const one = Member.of(origin);
    const commit = one.annotated("a", 1, "A holds");
    const push = one.exec(["git", "push", "-q"]);
    expect(push).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/^ultragit: origin refused .*no notes here/),
    });
    expect(origin.head()).toBe(commit);
    expect(one.error(["sync"])).toMatchObject({ status: 1, code: "notes_refused" });
    one.git("config", "remote.origin.ultragitSync", "false");
    expect(one.exec(["git", "push", "-q"]).stderr).toBe("");
  });

  test("a dry run pushes no notes, and a push of the notes by hand works", () => {
    const origin = remote();
    const one = Member.early(origin);
    one.annotated("a", 1, "A holds");
    one.git("push", "--dry-run");
    expect(origin.git("for-each-ref", NOTES)).toBe("");
    one.git("push", "origin", "main", NOTES);
    expect(origin.storedConstraints()).toEqual(["A holds"]);
  });

  test("a push to a remote that is not followed takes in none of its notes", () => {
    const { one, two } = pair();
    two.note("a", "A stranger's");
    one.annotated("b", 1, "Ours");
    one.git("remote", "add", "fork", two.dir);
    expect(one.exec(["git", "push", "-q", "fork", "main:help"]).stderr).toContain("ultragit sync fork");
    expect(one.inForce("a")).toEqual([]);
  });

  test("a remote that hangs holds up neither a push nor a sync for long", async () => {
    const origin = remote();
    const one = Member.early(origin);
    const commit = one.annotated("a", 1, "A holds");
    origin.executable("hooks/update", "#!/bin/sh\ncase $1 in refs/notes/*) sleep 100;; esac\n");
    const env = { ULTRAGIT_HOOK_WAIT: "0", ULTRAGIT_SYNC_TIMEOUT: "2" };
    expect(one.exec(["git", "push", "-q"], { env })).toMatchObject({ status: 0, stderr: "" });
    expect(origin.head()).toBe(commit);
    expect(one.error(["sync"], { env }).code).toBe("remote_timeout");

    while (!(await Bun.file(one.path(".git/ultragit/hook-messages")).exists())) await Bun.sleep(50);
    origin.write({ "hooks/update": null });
    expect(one.exec(["git", "push", "-q"]).stderr).toContain("origin did not answer in 2 s");
    expect(origin.storedConstraints()).toEqual(["A holds"]);
  });

  test("a remote that wants a password gets no prompt, and its address no secret", async () => {
    const challenge = () => new Response("", { status: 401, headers: { "WWW-Authenticate": "Basic" } });
    using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: challenge });
    const repo = Member.alone({ init: false });
    repo.git("remote", "add", "origin", `http://127.0.0.1:${server.port}/repo.git`);
    const init = await repo.start(["init"]).done;
    expect(JSON.parse(init.stdout).warnings).toEqual([expect.stringContaining("in a terminal")]);
    const sync = await repo.start(["sync", `http://user:hunter2@127.0.0.1:${server.port}/repo.git`]).done;
    expect(sync.stderr).toContain("remote_failed");
    expect(sync.stderr).not.toContain("hunter2");
  });
});
