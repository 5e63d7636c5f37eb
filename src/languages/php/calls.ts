import { access, byName, functionScope, identifier, invocation } from "../by-name.ts";
import { skip } from "../dialect.ts";

export const dialect = byName({
  family: "php",
  implicit: /^__/,
  rules: {
    "function_definition method_declaration": functionScope,
    "function_call_expression object_creation_expression": invocation,
    "member_call_expression nullsafe_member_call_expression scoped_call_expression": invocation,
    member_access_expression: access,
    name: identifier,
    "variable_name namespace_use_declaration": skip,
  },
});
