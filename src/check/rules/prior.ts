import { uniqueBy } from "../../support/collections.ts";
import { dayOf, shortCommit } from "../../support/words.ts";
import { locateHunk } from "../places.ts";
import type { Prior } from "../prior/index.ts";
import { identityOf, type RaisedFinding, raiseFinding } from "./finding.ts";

/** Changing what a fix wrote is ordinary work. Only taking the fix back, or doing again what was reverted, is a finding. */
export function findUndoneCommits(priors: readonly Prior[]): RaisedFinding[] {
  const undone = priors.filter((prior) => prior.undone);
  return uniqueBy(undone, ({ commit }) => commit.id).flatMap(
    ({ kind, commit, file, hunks: [hunk], undone: extent }) => {
      if (!hunk) return [];
      const place = locateHunk(file, hunk);
      const when = `${shortCommit(commit.id)} (${dayOf(commit.timestamp)})`;
      const much = extent === "mostly" ? "much of " : "";
      const what =
        kind === "revert" ? `goes back to ${much}the code that ${when} reverted` : `undoes ${much}the fix ${when}`;
      const text = `${place.anchor || place.file} ${what}: ${commit.subject}`;
      return raiseFinding("prior", [identityOf(place), commit.id], place, { text, commit: commit.id, related: [] });
    },
  );
}
