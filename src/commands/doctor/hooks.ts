import { callsUs, HOOKS } from "../../notes/hooks/block.ts";
import { obstacleTo } from "../../notes/hooks/install.ts";
import { readScript, scriptFor } from "../../notes/hooks/script.ts";
import { findSite, isExecutable, readHook, type Site, shownPath } from "../../notes/hooks/site.ts";
import { journalFiles } from "../../notes/rewrite/journal.ts";
import { counted, shellQuoted } from "../../support/words.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Finding, mendedBy, orElse } from "./check.ts";

const INIT = "ultragit init";

export async function checkHooks({ repo }: Workspace): Promise<Finding[]> {
  if (!repo.root) return [];
  const site = await findSite(repo);
  const folder = shownPath(repo, site.folder);
  const script = readScript(repo);
  const waiting = journalFiles(repo).length;
  const problems = problemsIn(site, folder);
  return orElse(
    `installed in ${folder}`,
    ...problems,
    script
      ? problemWith(script)
      : problems.length === 0 && mendedBy(INIT, "failure", "they are not set up in this clone"),
    repo.git.env.ULTRAGIT_HOOKS === "0" && mendedBy("unset ULTRAGIT_HOOKS", "warning", "they are turned off"),
    site.husky && repo.git.env.HUSKY === "0" && mendedBy("unset HUSKY", "warning", "Husky is turned off"),
    waiting > 0 && mendedBy(INIT, "warning", `the notes of ${counted(waiting, "rewrite")} are still to be carried`),
  );
}

function problemsIn(site: Site, folder: string): Finding[] {
  const broken = HOOKS.map((hook) => ({ hook, file: readHook(site, hook) })).filter(
    ({ file }) => !file.runs || !callsUs(file.text ?? ""),
  );
  if (broken.length === 0) return [];
  const names = broken.length === HOOKS.length ? "any hook" : broken.map(({ hook }) => hook).join(", ");
  const message = `ultragit is not run by ${names} in ${folder}`;
  if (site.husky && broken.some(({ file }) => !file.runs)) {
    const fix = `npx husky${folder === ".husky" ? "" : ` ${shellQuoted(folder)}`} && ${INIT}`;
    return [mendedBy(fix, "failure", "Husky is not set up in this work tree, so git runs no hook")];
  }
  const obstacle = broken.map(({ file }) => obstacleTo(site, file, true)).find(Boolean);
  if (obstacle)
    return [{ status: "failure", message: `${message}: ${obstacle}`, fix: `Run \`${INIT}\`, and add what it prints.` }];
  return [mendedBy(site.kind === "shared" ? `${INIT} --shared` : INIT, "failure", message)];
}

function problemWith({ text, binary }: { text: string; binary: string }): Finding | undefined {
  if (!isExecutable(binary)) {
    const status = Bun.which("ultragit") ? "warning" : "failure";
    return mendedBy(INIT, status, `they start ${binary}, which is gone`);
  }
  return text === scriptFor(binary)
    ? undefined
    : mendedBy(INIT, "warning", "another version of ultragit installed them");
}
