/** The facts that people and agents have recorded, in notes and in comments. Finding them takes a parse of the file. */

import { isInForce } from "../../check/rules/finding.ts";
import { openPortsWithoutUpkeep } from "../../commands/query.ts";
import { toDependentResult } from "../../commands/results/notes.ts";
import { queryWhole } from "../../pipeline/index.ts";
import type { ScoredPart } from "../../pipeline/score/index.ts";
import { rankDependents, rankNotes } from "../../pipeline/score/rank.ts";
import { type FileScope, wholeFile } from "../../source/scope.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { isNews, type RankedFact, type Subject } from "./facts.ts";
import { label, quote } from "./message.ts";

interface Reader {
  listNotes(subject: Subject): Promise<RankedFact[]>;
  listComments(subject: Subject): Promise<RankedFact[]>;
}

/** A file that was changed in more places is asked about as a whole. */
const MAX_SPOTS = 20;

export async function openReader(workspace: Workspace, snapshot: Snapshot): Promise<Reader> {
  const ports = await openPortsWithoutUpkeep(workspace, snapshot);
  const askEach = async <T>(subject: Subject, ask: (scope: FileScope) => Promise<T[]>): Promise<T[]> => {
    const { kind, file: path, lines, spots } = subject;
    const file = await ports.code.readSource(path);
    if (!file) return [];
    if ((kind === "read" && !lines) || spots.length > MAX_SPOTS) return ask(wholeFile(file));
    return (await Promise.all(spots.map(({ present }) => ask({ kind: "lines", path, file, lines: present })))).flat();
  };
  return {
    listNotes: (subject) =>
      askEach(subject, async (scope) =>
        describeNotes(await queryWhole(scope, { roles: ["describes", "depends"] }, ports)),
      ),
    listComments: async (subject) =>
      (await askEach(subject, ports.comments.commentsOn))
        .filter(({ kind, file, line }) => kind !== "reason" && (file !== subject.file || isNews(subject, line)))
        .map(({ kind, file, line, text }) =>
          toFact(kind === "link" ? "Link" : "Constraint", `at ${label(file)}:${line}`, text, file),
        ),
  };
}

function describeNotes({ notes, assumptions }: ScoredPart): RankedFact[] {
  const name = (file: string, anchor: string | undefined): string => label(anchor ? `${file}::${anchor}` : file);
  const inForce = rankNotes(notes).filter((note) => note.place.match !== "gone" && isInForce(note));
  return [
    ...inForce.flatMap(({ place, status, reading, region }) => {
      const unit = name(place.file, place.anchor);
      const where = status === "current" ? unit : `${unit} (${status})`;
      return [
        ...reading.constraints.map(({ text }) => toFact("Constraint", `on ${where}`, text, unit)),
        ...(region.rejected ?? []).map((text) => toFact("Rejected", `for ${where}`, text, unit)),
      ];
    }),
    ...rankDependents(assumptions)
      .map(toDependentResult)
      .map(({ file, anchor, nature }) => toFact("Needed by", name(file, anchor), nature, name(file, anchor))),
  ];
}

/** `owner` tells the same words on different code apart, and unlike `where` it does not change with an edit. */
function toFact(kind: RankedFact["kind"], where: string, text: string, owner: string): RankedFact {
  return { kind, key: `${kind} ${owner} ${text}`, text: `${kind} ${where}: ${quote(text)}` };
}
