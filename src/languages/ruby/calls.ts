import { access, byName, functionScope, identifier, invocation, looseMember } from "../by-name.ts";

export const dialect = byName({
  family: "ruby",
  implicit: /^initialize$/,
  rules: {
    "method singleton_method": functionScope,
    call: invocation,
    scope_resolution: access,
    constant: identifier,
    // A bare name that is not a variable is a call.
    identifier(walker, node) {
      const target = identifier(walker, node);
      if (target) walker.file.call(target, node);
      return target;
    },
    simple_symbol: looseMember,
  },
});
