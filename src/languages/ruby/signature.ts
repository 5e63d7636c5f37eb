import { signaturesByName } from "../by-name-signature.ts";
import type { SignatureRules } from "../signature.ts";

const byName = signaturesByName({
  parameter: (node) =>
    node.type === "block_parameter"
      ? undefined
      : {
          name: (node.name ?? node).text,
          passed: /^(?:keyword|hash_splat)_/.test(node.type) ? "keyword" : undefined,
          isOptional: node.field("value") !== undefined,
          isRest: node.type.includes("splat"),
        },
  // A required parameter after an optional one is filled first.
  adjust: (signature, node) =>
    /\.\.\.|[=*][^:]*,\s*\w+\s*(?:[,)]|$)/.test(node.fieldText("parameters")) ? undefined : signature,
  spread: /^(?:\*|\.\.\.)/,
});

export const rules: SignatureRules = {
  ...byName,
  // Keywords become one hash if the method takes none, so a call with any is not judged.
  call(name, callee) {
    const call = byName.call(name, callee);
    return call?.keywords?.length ? undefined : call;
  },
};
