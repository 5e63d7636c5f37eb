import { callsUs, HOOKS } from "../../notes/hook-block.ts";
import { findHookDir, type HookDir, isExecutable, readHook, shownPath } from "../../notes/hooks/dir.ts";
import { findObstacle } from "../../notes/hooks/install.ts";
import { readScript, scriptFor } from "../../notes/hooks/script.ts";
import { journalFiles } from "../../notes/rewrite/journal.ts";
import { NOTES_REF } from "../../notes/tree.ts";
import { counted, shellQuote } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { fixedBy, type Outcome, problemsOrOk } from "./check.ts";

const INIT = "ultragit init";

export async function checkHooks(workspace: Workspace): Promise<Outcome[]> {
  const { repo } = workspace;
  if (!repo.root) return [];
  const dir = await findHookDir(repo);
  const folder = shownPath(repo, dir.folder);
  const script = readScript(repo);
  const waiting = journalFiles(repo).length;
  const problems = checkFiles(dir, folder);
  return problemsOrOk(
    `installed in ${folder}`,
    ...problems,
    script
      ? checkScript(script)
      : problems.length === 0 && fixedBy(INIT, "failure", "they are not set up in this clone"),
    repo.git.env.ULTRAGIT_HOOKS === "0" && fixedBy("unset ULTRAGIT_HOOKS", "warning", "they are turned off"),
    dir.husky && repo.git.env.HUSKY === "0" && fixedBy("unset HUSKY", "warning", "Husky is turned off"),
    waiting > 0 && fixedBy(INIT, "warning", `the notes of ${counted(waiting, "rewrite")} are still to be carried`),
    await checkRewriteRef(workspace),
  );
}

/** Git's own copy is of the whole note, even where a commit was split or skipped. */
async function checkRewriteRef({ repo, config }: Workspace): Promise<Outcome | undefined> {
  const values = config.has("notes.rewriteref")
    ? await repo.git.list(["config", "--get-all", "notes.rewriteRef"], "\n")
    : [];
  const value = values.find((pattern) => new Bun.Glob(pattern.replaceAll("*", "**")).match(NOTES_REF));
  if (value === undefined) return undefined;
  return {
    status: "warning",
    message: `notes.rewriteRef ${value} makes git copy notes itself, also to commits that lack their code`,
    fix: `Set it to the refs of your other notes, without ${NOTES_REF}.`,
  };
}

function checkFiles(dir: HookDir, folder: string): Outcome[] {
  const broken = HOOKS.map((hook) => ({ hook, file: readHook(dir, hook) })).filter(
    ({ file }) => !file.runs || !callsUs(file.text ?? ""),
  );
  if (broken.length === 0) return [];
  const names = broken.length === HOOKS.length ? "any hook" : broken.map(({ hook }) => hook).join(", ");
  const message = `ultragit is not run by ${names} in ${folder}`;
  if (dir.husky && broken.some(({ file }) => !file.runs)) {
    const fix = `npx husky${folder === ".husky" ? "" : ` ${shellQuote(folder)}`} && ${INIT}`;
    return [fixedBy(fix, "failure", "Husky is not set up in this work tree, so git runs no hook")];
  }
  const obstacle = broken.map(({ file }) => findObstacle(dir, file, true)).find(Boolean);
  if (obstacle)
    return [{ status: "failure", message: `${message}: ${obstacle}`, fix: `Run \`${INIT}\`, and add what it prints.` }];
  return [fixedBy(dir.kind === "shared" ? `${INIT} --shared` : INIT, "failure", message)];
}

function checkScript({ text, binary }: { text: string; binary: string }): Outcome | undefined {
  if (!isExecutable(binary)) {
    const status = Bun.which("ultragit") ? "warning" : "failure";
    return fixedBy(INIT, status, `they start ${binary}, which is gone`);
  }
  return text === scriptFor(binary)
    ? undefined
    : fixedBy(INIT, "warning", "another version of ultragit installed them");
}
