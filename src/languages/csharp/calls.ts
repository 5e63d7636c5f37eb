import { access, byName, functionScope, identifier, invocation } from "../by-name.ts";
import { skip } from "../dialect.ts";

export const dialect = byName({
  family: "csharp",
  implicit: /^(?:~|operator\b)/,
  rules: {
    "method_declaration constructor_declaration": functionScope,
    "invocation_expression object_creation_expression": invocation,
    member_access_expression: access,
    identifier,
    using_directive: skip,
  },
});
