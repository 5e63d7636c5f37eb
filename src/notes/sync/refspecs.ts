import { isPartialClone } from "../../git/config.ts";
import type { Repository } from "../../git/repository.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Change } from "../hooks/install.ts";
import { INDEX_REF } from "../index-shards.ts";
import { fetchRefspec, followedRemotes, type Remote } from "../remotes.ts";
import { NOTES_REF } from "../tree.ts";

/** One value of `remote.NAME.fetch` or `remote.NAME.push`. */
export interface Refspec {
  readonly key: string;
  readonly value: string;
}

export async function readRefspecs(repo: Repository): Promise<Refspec[]> {
  const { stdout } = await repo.git.attempt(["config", "--null", "--get-regexp", "^remote\\..*\\.(fetch|push)$"]);
  return stdout.split("\0").flatMap((entry) => {
    const [key, value] = entry.split("\n");
    return key && value ? [{ key, value }] : [];
  });
}

export function fetchesNotes(refspecs: readonly Refspec[], remote: Remote): boolean {
  return refspecs.some(({ key, value }) => key === `remote.${remote.address}.fetch` && value === fetchRefspec(remote));
}

/** None in a partial clone, whose fetches would bring the notes tree without its blobs. */
export function remotesLackingRefspec({ config }: Workspace, refspecs: readonly Refspec[]): Remote[] {
  return isPartialClone(config) ? [] : followedRemotes(config).filter((remote) => !fetchesNotes(refspecs, remote));
}

export async function addRefspecs(workspace: Workspace): Promise<Change[]> {
  const { repo } = workspace;
  const refspecs = await readRefspecs(repo);
  // A renamed remote keeps its old refspec.
  const changes = await removeRefspecs(repo, ({ key, value }) => !value.includes(`/${key.slice(7, -6)}/notes*`));
  for (const remote of remotesLackingRefspec(workspace, refspecs)) {
    const key = `remote.${remote.address}.fetch`;
    await repo.git.text(["config", "--add", key, fetchRefspec(remote)]);
    changes.push({ action: "configured", target: key, detail: "to bring notes with every fetch" });
  }
  return changes;
}

export async function removeRefspecs(repo: Repository, which = (_: Refspec): boolean => true): Promise<Change[]> {
  const refspecs = (await readRefspecs(repo)).filter((refspec) => isOurs(refspec.value) && which(refspec));
  for (const { key, value } of refspecs) await repo.git.text(["config", "--fixed-value", "--unset-all", key, value]);
  return refspecs.map(({ key, value }) => ({ action: "removed", target: key, detail: value }));
}

function isOurs(value: string): boolean {
  return value.startsWith(`+${NOTES_REF}*:refs/ultragit/`);
}

/** How a hand-written refspec can harm the notes, if it can. */
export function findHarm({ key, value }: Refspec): string | undefined {
  const [source = "", destination] = value.replace(/^\+/, "").split(":");
  const covers = (pattern = "", ref: string): boolean => {
    const [start = "", end] = pattern.split("*");
    return end === undefined ? start === ref : ref.startsWith(start) && ref.endsWith(end);
  };
  if (key.endsWith(".fetch")) {
    if (!covers(destination, NOTES_REF)) return undefined;
    return value.startsWith("+")
      ? "discards unpushed notes at every fetch"
      : "fails the fetch once both sides have new notes";
  }
  if (covers(source, INDEX_REF)) return "pushes the index, and notes without merging them";
  return covers(source, NOTES_REF) ? "pushes notes without merging them, and in place of your branch" : undefined;
}
