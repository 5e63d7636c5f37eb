import { innermost } from "../common.ts";
import { t } from "../dialect.ts";
import {
  type Access,
  ancestors,
  type Base,
  type Call,
  type Import,
  type Member,
  named,
  type Qualified,
  type Signature,
  type SignatureRules,
  type SyntaxNode,
  type TypeDeclaration,
  wordSet,
} from "../signature.ts";

const TYPES = /^(?:class|interface|enum|record)_declaration$/;
const INHERITED = wordSet(`clone equals finalize getClass hashCode notify notifyAll toString wait compareTo close name
  ordinal valueOf values`);
const JAVA_LANG = wordSet(`AssertionError AutoCloseable Boolean Character Class Comparable Deprecated Double Enum Error
  Exception Integer Iterable Long Math Module Number Object Override Package Process Record Runnable String System Thread Void`);

function has(node: SyntaxNode, modifier: string): boolean {
  return node.child("modifiers")?.children.some(({ text }) => text === modifier) ?? false;
}

function usesLombok({ source }: SyntaxNode): boolean {
  return source.includes("import lombok");
}

function readSignature(node: SyntaxNode): Signature {
  const parameters = node.items("parameters").filter(({ type }) => type !== "receiver_parameter");
  return {
    parameters: parameters.map((each) => ({
      name: (each.child("variable_declarator") ?? each).fieldText("name"),
      isRest: each.type === "spread_parameter",
    })),
  };
}

function readSignatures({ node }: Qualified): Signature[] | undefined {
  const constructors = (type: SyntaxNode | undefined): SyntaxNode[] =>
    type?.items("body").filter((each) => each.type === "constructor_declaration") ?? [];
  const isConstructor = node.type.includes("constructor");
  if ((isConstructor || TYPES.test(node.type)) && usesLombok(node)) return undefined;
  if (node.type === "class_declaration") return constructors(node).length === 0 ? [{ parameters: [] }] : undefined;
  const record = [node, isConstructor ? node.parent?.parent : undefined].find(
    (each) => each?.type === "record_declaration",
  );
  if (record) return [record, ...constructors(record)].map(readSignature);
  return node.field("parameters") && [readSignature(node)];
}

function readCall(name: SyntaxNode): Call | undefined {
  const whole = innermost(name, (inner) => inner.within("generic_type", "scoped_type_identifier"));
  const node = /^(?:name|type|constructor)$/.test(whole.role ?? "") ? whole.parent : undefined;
  const isCall = node?.field("arguments") ?? node?.type === "enum_constant";
  return node && isCall ? { node, positional: node.items("arguments").length } : undefined;
}

function findPackage(node: SyntaxNode): string {
  return ancestors(node).at(-1)?.child("package_declaration")?.operands.at(-1)?.text ?? "";
}

function readAccess({ node }: Qualified): Access | undefined {
  const isPublic =
    has(node, "public") || node.type === "enum_constant" || node.within("interface_body", "annotation_type_body");
  const level = ["private", "protected"].find((word) => has(node, word)) ?? (isPublic ? undefined : "package-private");
  return level ? { level, package: findPackage(node) } : undefined;
}

function mayAccess({ level, package: owner }: Access, declaredIn: string, use: SyntaxNode, usedIn: string): boolean {
  if (level === "private") return usedIn === declaredIn;
  const isInSubclass = ancestors(use).some(
    (outer) => outer.field("superclass") ?? (outer.type === "object_creation_expression" && outer.child("class_body")),
  );
  return findPackage(use) === owner || (level === "protected" && isInSubclass);
}

function readBase(type: SyntaxNode): Base {
  const name = innermost(type, (outer) => (outer.type === "generic_type" ? outer.operands[0] : outer.operands.at(-1)));
  return { ...named(name), inherits: true };
}

function readType(node: SyntaxNode): TypeDeclaration | undefined {
  const anonymous =
    node.type === "object_creation_expression" && node.child("class_body") ? node.field("type") : undefined;
  if (!anonymous && !(TYPES.test(node.type) && node.name)) return undefined;
  const isInterface = node.type === "interface_declaration";
  const body = node.field("body") ?? node.child("class_body");
  const methods =
    (body?.child("enum_body_declarations") ?? body)?.operands.filter(({ type }) => type === "method_declaration") ?? [];
  const clauses = [node.field("superclass"), node.field("interfaces"), node.child("extends_interfaces")];
  const bases = anonymous
    ? [anonymous]
    : clauses.flatMap((clause) => (clause?.child("type_list") ?? clause)?.operands ?? []);
  const members = methods.map((method): Member => {
    const name = named(method.name ?? method);
    const isAbstract = !method.field("body") && !has(method, "native");
    const isRequired = isAbstract && !/^(?:equals|hashCode|toString)$/.test(name.name);
    return {
      ...name,
      isAbstract,
      isRequired,
      mustOverride: has(method, "@Override") && !INHERITED.has(name.name),
      signatures: [readSignature(method)],
    };
  });
  const accessors = node
    .items("parameters")
    .map((each) => ({ ...named(each.name ?? each), signatures: [{ parameters: [] }] }));
  return {
    name: anonymous ? `an anonymous ${readBase(anonymous).name}` : node.fieldText("name"),
    offset: (node.name ?? node).start,
    kind: isInterface || has(node, "abstract") ? "abstract" : "concrete",
    // The constants of an enum may each implement a method.
    isOpen: usesLombok(node) || body?.operands.some((each) => each.type === "enum_constant" && each.field("body")),
    bases: bases.map(readBase),
    members: [...members, ...accessors],
  };
}

/** The import of a top-level class, or of something within it. */
function readImports(node: SyntaxNode): Import[] {
  const path = node.type === "import_declaration" ? node.operands[0] : undefined;
  const source = /^(?:[a-z]\w*\.)+[A-Z]\w*/.exec(path?.text ?? "")?.[0];
  if (!path || !source) return [];
  const [name = "", deeper] = path.text.slice(source.length + 1).split(".");
  const keys = name && !deeper ? [t.typeKey(name), t.fieldKey(name), `any ${name}`] : [];
  return [
    {
      node: path.name ?? path,
      source,
      module: t.published(`class ${source}`),
      name: keys.length > 0 ? name : "",
      keys,
    },
  ];
}

export const rules: SignatureRules = {
  signatures: readSignatures,
  call: readCall,
  access: readAccess,
  mayAccess,
  type: readType,
  overriding: "exact",
  overloadsByCount: true,
  imports: readImports,
  importPattern: /^import\s[^;]*/gm,
  isBuiltIn: (name, isMember) => INHERITED.has(name) || (!isMember && JAVA_LANG.has(name)),
  plainBases: /(?:^|\.)(?:Serializable|Cloneable|Comparable|(?:Auto)?Closeable)$/,
  mayGenerate: (text) => text.includes("import lombok"),
};
