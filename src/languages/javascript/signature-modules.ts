import { t } from "../dialect.ts";
import { descendants, type Export, type Import, type SyntaxNode } from "../signature.ts";

function unquoted({ text }: SyntaxNode): string {
  return text.replace(/^['"]|['"]$/g, "");
}

/** The imports and re-exports of a statement, or the module of a `require`. */
export function readImports(node: SyntaxNode): Import[] {
  const isLoad = node.type === "call_expression" && /^(?:require|import)$/.test(node.fieldText("function"));
  const written = isLoad ? node.items("arguments")[0] : node.field("source");
  if (written?.type !== "string") return [];
  const source = unquoted(written);
  const from = (at: SyntaxNode, name: string, ...others: string[]): Import => {
    const keys = name ? [name, t.typeKey(name), ...others] : [];
    return { node: at, source, module: t.moduleOf(source), name, keys };
  };
  const clause = node.child("import_clause");
  const specifiers = (clause?.child("named_imports") ?? node.child("export_clause"))?.operands ?? [];
  const local = clause?.child("identifier");
  const names = [
    ...specifiers.flatMap(({ name }) => (name ? from(name, unquoted(name)) : [])),
    // The default export of a CommonJS module is all that it exports.
    ...(local ? [from(local, "default", "(exports)")] : []),
  ];
  return names.length > 0 ? names : [from(written, "")];
}

export function readExports(root: SyntaxNode): Export[] {
  return root.children.flatMap((node): Export[] => {
    if (node.type !== "export_statement") return [];
    const at = (name: SyntaxNode): Export => ({ name: unquoted(name), offset: name.start });
    const [clause, source, declaration] = [
      node.child("export_clause"),
      node.field("source"),
      node.field("declaration"),
    ];
    const single = node.child("default") ?? node.child("namespace_export")?.children.at(-1) ?? declaration?.name;
    if (single) return [at(single)];
    if (clause) return clause.operands.map((each) => at(each.field("alias") ?? each.name ?? each));
    if (source)
      return [{ name: "*", offset: node.start, source: unquoted(source), module: t.moduleOf(unquoted(source)) }];
    return (declaration?.operands ?? [])
      .flatMap(({ name }) => (name ? descendants(name) : []))
      .filter(({ type }) => type === "identifier" || type === "shorthand_property_identifier_pattern")
      .map(at);
  });
}
