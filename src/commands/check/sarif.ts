import { FINDING_KINDS, type FindingKind } from "../../check/rules/finding.ts";
import { VERSION } from "../../support/build.ts";
import { uniqueBy } from "../../support/collections.ts";
import type { Envelope } from "../command.ts";
import type { CheckResult, Finding } from "./result.ts";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const RULES: Record<FindingKind, { name: string; level: string; text: string; help: string }> = {
  callers: {
    name: "UntouchedCaller",
    level: "error",
    text: "A unit is removed, renamed or has a new signature, and one of its callers is untouched",
    help: "Update the callers, or keep the old name and signature working.",
  },
  dependents: {
    name: "UntouchedDependent",
    level: "warning",
    text: "Untouched code assumes something about a changed unit",
    help: "See whether the assumption still holds. If not, change the dependent and correct its note.",
  },
  constraints: {
    name: "Constraint",
    level: "warning",
    text: "A unit that is changed, or newly used, has a constraint",
    help: "See that the change keeps the constraint, or retire it with `ultragit correct`.",
  },
  links: {
    name: "OneSidedLink",
    level: "warning",
    text: "A comment ties two places together, and only one of them is changed",
    help: "Change the other place too, or remove the comment if it no longer holds.",
  },
  prior: {
    name: "EarlierRevert",
    level: "warning",
    text: "The change undoes a fix, or does again what a revert took out",
    help: "Read that commit, and see whether its reason still holds.",
  },
};

export function toSarif({ findings }: CheckResult, { warnings = [] }: Envelope): object {
  const rules = FINDING_KINDS.map((id) => {
    const { name, level, text, help } = RULES[id];
    const descriptions = { shortDescription: { text }, fullDescription: { text }, help: { text: help } };
    return { id, name, ...descriptions, defaultConfiguration: { level } };
  });
  const toolExecutionNotifications = warnings.map((text) => ({ level: "warning", message: toMessage(text) }));
  const run = {
    tool: { driver: { name: "ultragit", semanticVersion: VERSION, rules } },
    invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
    // GitHub ignores `suppressions`.
    results: findings.filter(({ acknowledged }) => !acknowledged).map(toResult),
  };
  return { $schema: SCHEMA, version: "2.1.0", runs: [run] };
}

/** GitHub annotates only the changed lines of a pull request, so the result is at one, and other places are related. */
function toResult({ id, kind, file, anchor, line, changed, text, commit, related, advisory }: Finding): object {
  const places = uniqueBy(
    file === changed.file ? related : [{ file, anchor, line }, ...related],
    (place) => `${place.file}:${place.line}`,
  );
  return {
    ruleId: kind,
    ruleIndex: FINDING_KINDS.indexOf(kind),
    level: advisory ? "note" : RULES[kind].level,
    message: toMessage(`${text} (${id})`),
    locations: [toLocation(changed.file, changed.line)],
    relatedLocations: places.map((place, index) => ({
      id: index,
      ...toLocation(place.file, place.line),
      message: toMessage(place.anchor || place.file),
    })),
    partialFingerprints: { "ultragitFinding/v1": id },
    suppressions: [],
    properties: { id, commit },
  };
}

function toLocation(file: string, line: number | null): object {
  const artifactLocation = { uri: file.split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" };
  return { physicalLocation: { artifactLocation, ...(line && { region: { startLine: line } }) } };
}

/** Even in SARIF's plain text, `[text](target)` is a link. */
function toMessage(text: string): { text: string } {
  return { text: text.replaceAll("](", "] (") };
}
