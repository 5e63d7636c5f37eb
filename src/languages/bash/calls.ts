import { byName, functionScope, identifier, invocation } from "../by-name.ts";

export const dialect = byName({
  family: "bash",
  rules: {
    function_definition: functionScope,
    command: invocation,
    // A function may be passed by its name, as to `trap`.
    word: (walker, node) => (/^[A-Za-z_]\w+$/.test(node.text) ? identifier(walker, node) : undefined),
  },
});
