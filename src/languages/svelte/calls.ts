import { type ComponentWalker, componentDialect } from "../component/calls.ts";
import { type SyntaxNode, t } from "../dialect.ts";
import { readSvelte } from "./template.ts";

/** `$: total = …` declares `total`. */
function reactiveStatement(walker: ComponentWalker, node: SyntaxNode): undefined {
  const first = node.fieldText("label") === "$" ? node.field("body")?.operands[0] : undefined;
  const assignment = first?.type === "parenthesized_expression" ? first.operands[0] : first;
  if (assignment?.type === "assignment_expression")
    walker.file.withoutUses(() =>
      walker.destructure(assignment.field("left"), t.UNKNOWN, ({ text }) => walker.file.scope.bind(text)),
    );
  walker.field(node, "body");
}

/** `$cart` reads or writes the store `cart`. */
function useStores({ file, statements }: ComponentWalker): void {
  const pending = [...statements];
  for (let node = pending.pop(); node; node = pending.pop()) {
    for (const child of node.children) pending.push(child);
    const isName = node.type === "identifier" || node.type.startsWith("shorthand_property_identifier");
    const store = isName && node.text.startsWith("$") ? node.text.slice(1) : "";
    if (!file.fileScope.bindings.has(store)) continue;
    file.name(node, store);
    if (!file.fileScope.bindings.has(node.text)) file.write(node.text, t.UNKNOWN);
  }
}

export const dialect = componentDialect({
  read: readSvelte,
  implicit: /^\$\$(?:Props|Events|Slots)(?:::|$)/,
  rules: { labeled_statement: reactiveStatement },
  walk(walker, walkScripts): undefined {
    walkScripts();
    useStores(walker);
  },
});
