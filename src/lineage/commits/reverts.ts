import type { Commit } from "../../git/commits.ts";

/** The ids, maybe abbreviated, of the commits that this one says it reverts. */
export function revertedBy({ subject, body }: Pick<Commit, "subject" | "body">): string[] {
  return [...`${subject}\n${body}`.matchAll(/This reverts commit\s+([0-9a-f]{7,64})\b/g)].flatMap(
    (match) => match[1] ?? [],
  );
}
