import { byName, identifier } from "../by-name/index.ts";

export const dialect = byName({
  family: "bash",
  isUnscoped: () => true,
  rules: {
    command(walker, node): undefined {
      const word = node.name?.child("word");
      if (word) walker.call(walker.useName(word), word, 0);
      walker.visitAll(node.operands.filter((part) => !word || part !== node.name));
    },
    // A function may be passed by its name, as to `trap`.
    word: (walker, node) => (/^[A-Za-z_]\w+$/.test(node.text) ? identifier(walker, node) : undefined),
  },
});
