import { signaturesByName } from "../by-name-signature.ts";
import type { SignatureRules } from "../signature.ts";

export const rules: SignatureRules = signaturesByName({
  parameter: (node) => ({ name: node.fieldText("name"), passed: "either", isOptional: /=|\[Optional/.test(node.text) }),
  // The grammar has no node for a `params` parameter, and an extension method may be called in two ways.
  adjust: (signature, node) => (/\b(?:params|this)\s/.test(node.fieldText("parameters")) ? undefined : signature),
  spread: /^__arglist/,
});
