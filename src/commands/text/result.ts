import { field, omission } from "../../pipeline/render/document.ts";
import { renderText } from "../../pipeline/render/text.ts";
import { isRecord } from "../../support/collections.ts";
import type { Warnings } from "../../support/reporter.ts";
import type { ResultCommand } from "../command.ts";
import type { InputOf, Parameters } from "../parameters.ts";

/** A result in the format `text`. A model is often given stdout alone, so it includes the warnings. */
export function toText(command: ResultCommand, output: object, input: InputOf<Parameters>, report: Warnings): string {
  const warnings = report.messages.map((each) =>
    report.omissions.has(each) ? omission(each) : field("Warning", each),
  );
  const queriedFile = "query" in output && isRecord(output.query) ? String(output.query.file) : undefined;
  return renderText([...(command.text ?? command.view)(output, input), ...warnings], queriedFile);
}
