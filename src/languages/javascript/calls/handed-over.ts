import type { Extraction, SyntaxNode } from "../../dialect.ts";

/** What stands before a value that is passed, returned or stored in an object. */
const HANDS_OVER = String.raw`(?:[(,:[{]|return|=>|\.[\w$]+ =)\s*`;

/**
 * Code that receives a class or an instance may use any public member, as when a test double stands in for a class of
 * the platform's. This marks those members of a class that is not exported, if its file hands it over or it has no name.
 */
export function markHandedOver(file: Extraction, node: SyntaxNode): void {
  if (file.declarations[file.unitAt(node.name) ?? -1]?.unit.exported) return;
  const name = node.name?.text.replaceAll("$", "\\$");
  if (name && !new RegExp(String.raw`${HANDS_OVER}(?:new )?${name}(?![\w$.]|\(\)\.)`).test(file.text)) return;
  for (const member of node.items("body").filter(isPublic)) file.markEntry(member.name ?? member.field("property"));
}

function isPublic(member: SyntaxNode): boolean {
  const isHidden = /^(?:private|protected)$/.test(member.child("accessibility_modifier")?.text ?? "");
  return !isHidden && !member.child("private_property_identifier");
}
