import { logCommits } from "../../git/commit-log.ts";
import { AnnotatedChange } from "../match/index.ts";
import type { CodeName, Versions } from "../match/versions.ts";

const FILES_COMPARED = 20;

/**
 * Whether `tip` has the change that a reverted commit made to a region's code, as after it landed again under any
 * message. `today` names that code now. Where the commit left it alone, the commit's files decide.
 */
export async function hasLandedAgain(
  versions: Versions,
  commit: string,
  tip: string,
  [written, today]: readonly [CodeName, CodeName],
): Promise<boolean> {
  const isBack = async (change: AnnotatedChange): Promise<boolean> => change.isMadeIn(await change.readAt(tip));
  const own = await AnnotatedChange.ofCommit(versions, commit, [written, today]);
  if (!(await own.isEmpty())) return isBack(own);
  const [logged] = await logCommits(versions.workspace.repo, ["--no-walk", commit, "--"]);
  const verdicts: boolean[] = [];
  for (const file of logged?.files.slice(0, FILES_COMPARED) ?? []) {
    const change = await AnnotatedChange.ofCommit(versions, commit, [{ file }]);
    verdicts.push((await change.readAt(commit)) ? await isBack(change) : !(await change.readAt(tip)));
  }
  return verdicts.length > 0 && !verdicts.includes(false);
}
