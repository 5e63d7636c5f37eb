/**
 * Stage 3, fetch: reads the notes that mention each part's names, with the facts that filter and score need, since those
 * do no I/O. Where a note's code is today is such a fact, and the lineage port answers it.
 */

import type { CodeComment, CommentSource } from "../../comments/index.ts";
import type { Place } from "../../lineage/place.ts";
import type { Role } from "../../notes/catalog.ts";
import { dependencyId } from "../../notes/corrections.ts";
import type { Dependency, Note, Region } from "../../notes/format.ts";
import type { Source } from "../../support/streams.ts";
import { listSome, type Warning } from "../../support/warning.ts";
import { counted, shortCommit } from "../../support/words.ts";
import type { BlamedPart } from "../blame/index.ts";
import { type NameOptions, NO_NAMES } from "../blame/names.ts";
import { findMentioned, type Mentioned } from "./mentions.ts";
import { type FetchedNote, type FetchPorts, fetchFacts, locateLink, selectRegions } from "./regions.ts";

export interface FetchOptions extends Pick<NameOptions, "roles"> {
  /** Asks for the notes' cross-cutting concerns too. */
  readonly concerns?: boolean;
  /** Asks for what the code says about itself. They are found for the target as a whole, and put on its own part. */
  readonly comments?: boolean;
}

/** A dependency that a note declares. */
export interface FetchedAssumption {
  readonly by: FetchedNote;
  readonly id: string;
  /** The code that is depended on. */
  readonly on: Place;
}

/** Something that a note says about several places at once. */
export interface Concern {
  readonly description: string;
  readonly places: readonly Place[];
  readonly commit: string;
}

export interface FetchedPart extends BlamedPart {
  readonly notes: readonly FetchedNote[];
  readonly assumptions: readonly FetchedAssumption[];
  readonly concerns: readonly Concern[];
  /** Best first. */
  readonly comments: readonly CodeComment[];
}

const COMMITS_NAMED = 3;

export async function* fetch(
  parts: Source<BlamedPart>,
  { roles, concerns, comments }: FetchOptions,
  ports: FetchPorts & { readonly comments: CommentSource },
): AsyncGenerator<FetchedPart> {
  for await (const part of parts) {
    const search = (role: "describes" | "depends"): Promise<Mentioned> =>
      findMentioned(role, part.target, roles.includes(role) ? part.names : NO_NAMES, ports.notes);
    const [describing, depending] = await Promise.all([search("describes"), search("depends")]);
    const [notes, assumptions, found, quoted, advice] = await Promise.all([
      fetchDescriptions(describing, ports),
      fetchAssumptions(depending, ports),
      concerns ? fetchConcerns(describing.notes, ports) : [],
      comments && part.scope && !part.isListed ? ports.comments.commentsOn(part.scope) : [],
      Promise.all(roles.map((role) => adviseOfStranded(role, part, ports))),
    ]);
    yield {
      ...part,
      notes,
      assumptions,
      concerns: found,
      comments: quoted,
      warnings: [...part.warnings, ...advice.flat()],
    };
  }
}

async function fetchDescriptions(mentioned: Mentioned, ports: FetchPorts): Promise<FetchedNote[]> {
  const isMentioned = ({ file, ast_anchor }: Region): boolean => mentioned.has(file, ast_anchor?.name ?? "");
  return fetchFacts(await selectRegions(mentioned.notes, isMentioned, ports), ports, mentioned.depthFor);
}

async function fetchAssumptions(mentioned: Mentioned, ports: FetchPorts): Promise<FetchedAssumption[]> {
  const dependenciesOf = (region: Region): Dependency[] =>
    region.semantic_dependencies?.filter(({ file, anchor }) => mentioned.has(file, anchor)) ?? [];
  const regions = await selectRegions(mentioned.notes, (region) => dependenciesOf(region).length > 0, ports);
  const assumptions = (await fetchFacts(regions, ports)).flatMap((by) =>
    dependenciesOf(by.region).map(async (dependency) => {
      const depth = mentioned.depthFor(dependency.file, dependency.anchor);
      return { by, id: dependencyId(dependency), on: await locateLink(by.commit, dependency, ports, depth) };
    }),
  );
  return Promise.all(assumptions);
}

function fetchConcerns(notes: readonly Note[], ports: FetchPorts): Promise<Concern[]> {
  const concerns = notes.flatMap(({ commit, cross_cutting }) =>
    (cross_cutting ?? []).map(async ({ description, regions }) => {
      const places = await Promise.all(regions.map((link) => locateLink(commit, link, ports)));
      return { description, places, commit };
    }),
  );
  return Promise.all(concerns);
}

async function adviseOfStranded(role: Role, { target, names }: BlamedPart, { notes }: FetchPorts): Promise<Warning[]> {
  const commits = target.kind === "gone" ? [] : await notes.findStranded(role, target, names.paths);
  if (commits.length === 0) return [];
  const subject = `${counted(commits.length, "commit")} outside this history ${commits.length === 1 ? "has" : "have"}`;
  const named = listSome(commits.map(shortCommit), COMMITS_NAMED);
  const message = `${subject} notes on this code (${named}); if that is from a squash or a rebase, \`ultragit repair\` reattaches them`;
  return [{ message, isAdvice: true }];
}
