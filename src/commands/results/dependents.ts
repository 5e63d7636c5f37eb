import * as v from "valibot";
import { CONTEXT_LEVELS } from "../../notes/format.ts";
import { type Block, item, paragraph } from "../../pipeline/render/document.ts";
import type { Assumption } from "../../pipeline/score/index.ts";
import type { Dependent } from "../../pipeline/score/rank.ts";
import { idLabel, placeLabel, TRUST_FIELDS, toTrustFields, trustLabel } from "./notes.ts";

const AssumptionSchema = v.object({
  id: v.string(),
  nature: v.string(),
  commit: v.string(),
  timestamp: v.string(),
  /** The code that the assumption is about. */
  on: v.object({ file: v.string(), anchor: v.string() }),
});

export const DependentSchema = v.object({
  file: v.string(),
  /** Empty when a whole file is the dependent. */
  anchor: v.string(),
  line: v.nullable(v.number()),
  ...AssumptionSchema.entries,
  context_level: v.picklist(CONTEXT_LEVELS),
  ...TRUST_FIELDS,
  earlier: v.array(AssumptionSchema),
});

type DependentResult = v.InferOutput<typeof DependentSchema>;

export function toDependentResult({ newest, earlier }: Dependent): DependentResult {
  const { place, region } = newest.by;
  return {
    file: place.file,
    anchor: place.anchor,
    line: place.lines?.start ?? null,
    ...toAssumptionResult(newest),
    context_level: region.context_level,
    ...toTrustFields(newest.by),
    earlier: earlier.map(toAssumptionResult),
  };
}

function toAssumptionResult({ by, claim, on }: Assumption): v.InferOutput<typeof AssumptionSchema> {
  const { file, anchor } = on;
  return { id: claim.id, nature: claim.text, commit: by.commit, timestamp: by.region.timestamp, on: { file, anchor } };
}

/** What an assumption is about is named only where it is not the queried unit itself. */
export function dependentView(
  dependent: DependentResult,
  queried: { file: string; anchor?: string | undefined },
): Block {
  const assumptions = [dependent, ...dependent.earlier].map(({ nature, id, on }) => {
    const isQueried = on.file === queried.file && on.anchor === (queried.anchor ?? "");
    const place = on.file === queried.file && on.anchor ? placeLabel(on.anchor, null) : placeLabel(on.file, on.anchor);
    return paragraph(!isQueried && [place, ": "], nature, idLabel(id));
  });
  return item(placeLabel(dependent.file, dependent.anchor), trustLabel(dependent), assumptions);
}
