import type { Commit } from "../../git/commits.ts";

const CLAIM = /This reverts commit\s+([0-9a-f]{7,64})\b/g;
/** How a forge or `git merge --squash` lists each commit of a squash. */
const SQUASHED_SUBJECT = /(?<=^|\n\n)\* (.*)|^commit [0-9a-f]{40,64}\n(?:.+\n)+\n +(.*)/gm;

/**
 * The ids, maybe abbreviated, of the commits that this one says it reverts. A squash that lists a revert among other
 * commits reverts nothing: what it names was mostly added on the same branch.
 */
export function revertedBy({ subject, body }: Pick<Commit, "subject" | "body">): string[] {
  const squashed = [...body.matchAll(SQUASHED_SUBJECT)];
  const isRevert = (text: string): boolean => /^(?:\S+: )?revert/i.test(text);
  const isMixed = !isRevert(subject) && squashed.some(([, bullet, listed]) => !isRevert(bullet ?? listed ?? ""));
  const ownBody = isMixed ? body.slice(0, squashed[0]?.index) : body;
  return [...`${subject}\n${ownBody}`.matchAll(CLAIM)].flatMap((match) => match[1] ?? []);
}
