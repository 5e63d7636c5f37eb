import { timed } from "../../support/log.ts";
import { forgetEdges, markMet, type Need } from "../demand.ts";
import { findByClues } from "./clues.ts";
import type { StoredFacts } from "./stored-facts.ts";
import { Trace } from "./trace/index.ts";
import { complete, parse, type Update } from "./update.ts";
import { storeEdges } from "./writer.ts";

/** If a trace must look at this share of the code, the whole graph costs little more and serves every later query. */
const MAX_TRACED_SHARE = 0.6;
/** Less code than this is quick either way. */
const MIN_BYTES_TO_COMPLETE = 1024 * 1024;

/**
 * Adds to a partial graph what meets the needs. Returns false if a file turned out to have changed meanwhile. Then
 * nothing is met, and `facts` must not be used again.
 */
export async function fill(context: Update, facts: StoredFacts, needs: readonly Need[]): Promise<boolean> {
  const { db, files } = context;
  if (needs.some(([kind]) => kind === "whole")) return complete(context).then(() => true);
  const limit = Math.max(facts.codeSize() * MAX_TRACED_SHARE, MIN_BYTES_TO_COMPLETE);

  const traces = Trace.plan(db, facts, needs);
  let wanted = needs.flatMap((need) => listNeededFiles(facts, need));
  for (;;) {
    if (facts.sizeOf(traces.flatMap((trace) => [...trace.files])) > limit) return complete(context).then(() => true);
    const pending = traces.flatMap((trace) => [...trace.pending]);
    if (!(await parse(context, [...wanted, ...pending]))) {
      forgetEdges(db);
      return false;
    }
    await timed(`trace ${pending.length} files`, () => {
      for (const trace of traces) trace.advance();
      for (const need of needs) if (need[0] === "sites") facts.resolveName(need[1], need[2]);
    });
    wanted = facts.takeMissing();
    if (wanted.length === 0 && traces.every((trace) => trace.pending.size === 0)) break;
  }
  for (const trace of traces) for (const [path, found] of trace.found) storeEdges(db, files, path, found);
  markMet(db, needs);
  return true;
}

/** The files that a need names outright. A trace finds its own. */
function listNeededFiles(facts: StoredFacts, need: Need): string[] {
  if (need[0] === "file" || need[0] === "sites") return [need[1]];
  return need[0] === "clues" ? findByClues(facts.clues(), need.slice(1)) : [];
}
