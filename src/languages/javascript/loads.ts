/** The modules that a script loads when it runs. TypeScript drops an import whose names are only used as types. */

import type { SyntaxNode } from "../dialect.ts";

const LOADER = /^(?:import|require(?:\.resolve)?|(?:vi|jest)\.(?:importActual|requireActual))$/;
const JSX_PRAGMA = /@jsxImportSource\s+([^\s*]+)/;
const TYPE_POSITION = /^(?:import_\w+|namespace_import|type_query|nested_type_identifier|type_annotation)$/;

export function listImports(nodes: readonly SyntaxNode[], path: string): string[] {
  const values = /\.[cm]?tsx?$/.test(path) ? new Set(nodes.filter(isValueName).map(({ text }) => text)) : undefined;
  const isLoaded = (name: SyntaxNode | undefined): boolean => !values || values.has(name?.text ?? "");
  const findSource = (node: SyntaxNode): SyntaxNode | undefined => {
    switch (node.type) {
      case "import_statement": {
        const parts = node.child("import_clause")?.operands;
        const isUsed = !parts || parts.flatMap(listLocalNames).some(isLoaded);
        const source = node.field("source") ?? node.child("import_require_clause")?.field("source");
        return isUsed && !node.child("type") ? source : undefined;
      }
      case "export_statement": {
        const isTypes = node.child("type") ?? node.child("export_clause")?.operands.every((each) => each.child("type"));
        return isTypes ? undefined : node.field("source");
      }
      case "call_expression":
        return LOADER.test(node.fieldText("function")) && !isInType(node) ? node.items("arguments")[0] : undefined;
      case "new_expression": {
        const [file, base] = node.items("arguments");
        return base?.text === "import.meta.url" && /\.[cm]?[jt]sx?.$/.test(file?.text ?? "") ? file : undefined;
      }
      default:
        return undefined;
    }
  };
  const sources = nodes.map(findSource).flatMap((node) => (node?.type === "string" ? node.text.slice(1, -1) : []));
  const pragma = nodes.find((node) => node.isComment && JSX_PRAGMA.test(node.text));
  const [, runtime] = JSX_PRAGMA.exec(pragma?.text ?? "") ?? [];
  return [...new Set([...sources, ...(runtime ? listJsxRuntimes(runtime) : [])])];
}

/** The modules that compiled JSX imports. */
export function listJsxRuntimes(source: string): string[] {
  return ["jsx-runtime", "jsx-dev-runtime"].map((name) => `${source.replace(/\/$/, "")}/${name}`);
}

function listLocalNames(part: SyntaxNode): (SyntaxNode | undefined)[] {
  if (part.type !== "named_imports") return [part.operands[0] ?? part];
  return part.operands.filter((each) => !each.child("type")).map((each) => each.field("alias") ?? each.name);
}

function isValueName(node: SyntaxNode): boolean {
  return (node.type === "identifier" || node.type === "shorthand_property_identifier") && !isInType(node);
}

function isInType({ parent }: SyntaxNode): boolean {
  if (!parent) return false;
  return parent.type === "member_expression" ? isInType(parent) : TYPE_POSITION.test(parent.type);
}
