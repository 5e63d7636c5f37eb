import { signaturesByName } from "../by-name-signature.ts";
import type { SignatureRules } from "../signature.ts";

/** For C++ too. */
export const rules: SignatureRules = signaturesByName({
  parameter: ({ text, type }) =>
    text === "void"
      ? undefined
      : {
          name: /(\w+)\W*(?:=.*)?$/s.exec(text)?.[1] ?? text,
          isOptional: type.startsWith("optional"),
          isRest: text.includes("..."),
        },
  // In C, `f()` says nothing about the parameters, and a name in capitals may be a macro for several.
  adjust: (signature, node) =>
    /^\(\s*\)$|[(,]\s*[A-Z_]+\s*[,)]/.test(node.fieldText("parameters")) ? undefined : signature,
  spread: /^[A-Z_]*(?:ARGS?|PARAMS?)\w*|\.\.\.$/,
});
