import { FINDING_KINDS, type FindingKind } from "../../check/rules/finding.ts";
import { VERSION } from "../../support/build.ts";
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
    text: "A changed unit has a constraint",
    help: "See that the change keeps the constraint, or retire it with `ultragit correct`.",
  },
  prior: {
    name: "EarlierRevert",
    level: "note",
    text: "An earlier change to this unit was reverted",
    help: "Read why, so as not to repeat it.",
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
    results: findings.map(toResult),
  };
  return { $schema: SCHEMA, version: "2.1.0", runs: [run] };
}

function toResult({ id, kind, file, line, text, commit, related, acknowledged }: Finding): object {
  return {
    ruleId: kind,
    ruleIndex: FINDING_KINDS.indexOf(kind),
    level: RULES[kind].level,
    message: toMessage(`${text} (${id})`),
    locations: [toLocation(file, line)],
    relatedLocations: related.map((place, index) => ({
      id: index,
      ...toLocation(place.file, place.line),
      message: toMessage(place.anchor || place.file),
    })),
    partialFingerprints: { "ultragitFinding/v1": id },
    suppressions: acknowledged ? [{ kind: "external", status: "accepted" }] : [],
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
