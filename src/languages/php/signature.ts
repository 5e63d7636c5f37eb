import { signaturesByName } from "../by-name-signature.ts";
import type { SignatureRules } from "../signature.ts";

export const rules: SignatureRules = signaturesByName({
  parameter: (node) => ({
    name: node.fieldText("name").replace(/^\W+/, ""),
    passed: "either",
    isOptional: node.field("default_value") !== undefined,
  }),
  adjust: (signature, node) =>
    node.fieldText("parameters").includes("...") ? undefined : { ...signature, ignoresSurplus: true },
  spread: /^\.\.\./,
});
