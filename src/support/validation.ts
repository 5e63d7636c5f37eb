import * as v from "valibot";

/** One line that says where data is wrong and how. */
export function describeIssue(issue: v.BaseIssue<unknown>): string {
  const where = v.getDotPath(issue)?.replace(/\.(\d+)/g, "[$1]") ?? "the document";
  if (issue.expected === "never") return `${where} is not a known key`;
  if (issue.received === "undefined") return `${where} is missing`;
  if (!issue.message.startsWith("Invalid")) return `${where} ${issue.message}`;
  return `${where} should be ${issue.expected ?? "valid"}, not ${issue.received.slice(0, 60)}`;
}
