import { correctRegion } from "../../notes/corrections.ts";
import { truncate } from "../../support/words.ts";
import type { Assessment } from "./assess.ts";

/** What to tell the user of each pending note whose edit is gone, since only they can place it. */
export async function describeDiscarded(
  assessments: readonly Assessment[],
): Promise<{ message: string; fix: string }[]> {
  const descriptions: { message: string; fix: string }[] = [];
  for (const { region, isDiscarded } of assessments) {
    if (!(await isDiscarded())) continue;
    const { id, file, ast_anchor } = region;
    const place = ast_anchor ? `${file}::${ast_anchor.name}` : file;
    descriptions.push({
      message: `the pending note ${id} on ${place} ("${truncate(correctRegion(region).intent, 60)}") is about an edit that is gone`,
      fix: `Attach it with \`ultragit repair --from ${id} --onto REV\`, or drop it with \`ultragit repair --drop ${id}\`.`,
    });
  }
  return descriptions;
}
