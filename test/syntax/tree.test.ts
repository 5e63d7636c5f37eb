import { expect, test } from "bun:test";
import { LANGUAGES } from "../../src/languages/index.ts";
import { withTree } from "../../src/syntax/parser.ts";
import { copyTree } from "../../src/syntax/tree.ts";

/** Every grammar makes something of this, and errors of the rest. */
const TEXT = `<?php
// größe 😀
class Pool extends Base { int size(int a, b) { return a.b(1, "x\\n") + -b[0]; } }
function f($x) { if (x) { g(x /* why */, y) } else { return } }
def m(self, a=1):
    return [b for b in a]
end
func (p *Pool) Get() error { return nil }
fn main() { let x: u8 = y.z(); }
int n = ${"1".repeat(300)}
`;

function listByCursor(root, nodes = [], parent = undefined, role = null) {
  const id = nodes.length;
  const { type, isNamed, startIndex, endIndex } = root;
  nodes.push([
    type,
    isNamed,
    (isNamed && role) || undefined,
    startIndex,
    endIndex,
    parent,
    root.isError || root.isMissing,
  ]);
  if (!isNamed || /comment$/.test(type)) return nodes;
  const cursor = root.walk();
  for (let more = cursor.gotoFirstChild(); more; more = cursor.gotoNextSibling())
    listByCursor(cursor.currentNode, nodes, id, cursor.currentFieldName);
  cursor.delete();
  return nodes;
}

test.each(LANGUAGES.map((language) => [language.id, language]))(
  "a copied %s tree is what the cursor shows",
  (_, { wasm }) =>
    withTree({ wasm, rules: {}, functions: [] }, TEXT, (root, { text }) => {
      const { nodes, errors } = copyTree(root, text);
      const copied = nodes.map((node) => {
        const { type, named, role, start, end, parent } = node;
        return [type, named, role, start, end, parent?.id, errors.includes(node)];
      });
      expect(copied).toEqual(listByCursor(root));
      expect(copied.length).toBeGreaterThan(4);
    }),
);
