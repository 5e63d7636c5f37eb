import type { Snapshot } from "./snapshot.ts";

/** One question put to a snapshot, and a digest of its answer. */
export type Observation = readonly [question: keyof typeof DIGESTS, path: string, digest: string];

const DIGESTS = {
  kindOf: (kind: string | undefined): string => kind ?? "",
  read: (content: { blob: string } | undefined): string => content?.blob ?? "absent",
  filesUnder: (files: readonly string[]): string => String(Bun.hash(files.join("\0"))),
};

/** A snapshot that notes what it is asked, so that a result can be tied to just the files that it depends on. */
export function observing(snapshot: Snapshot): { snapshot: Snapshot; observations: Observation[] } {
  const observations: Observation[] = [];
  const noting =
    <T>(question: Observation[0], ask: (path: string) => Promise<T>, digestOf: (answer: T) => string) =>
    async (path: string): Promise<T> => {
      const answer = await ask(path);
      observations.push([question, path, digestOf(answer)]);
      return answer;
    };
  // A commit cannot change.
  if (!snapshot.isWorkingTree) return { snapshot, observations };
  return {
    observations,
    snapshot: {
      ...snapshot,
      kindOf: noting("kindOf", snapshot.kindOf, DIGESTS.kindOf),
      read: noting("read", snapshot.read, DIGESTS.read),
      filesUnder: noting("filesUnder", snapshot.filesUnder, DIGESTS.filesUnder),
    },
  };
}

export async function stillHold(snapshot: Snapshot, earlier: readonly Observation[]): Promise<boolean> {
  const again = observing(snapshot);
  for (const [question, path, digest] of earlier) {
    await again.snapshot[question](path);
    if (again.observations.at(-1)?.[2] !== digest) return false;
  }
  return true;
}
