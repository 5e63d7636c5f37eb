import { innermost } from "../common.ts";
import {
  type Base,
  type Destination,
  enclosing,
  type Member,
  named,
  type Parameter,
  type Signature,
  type SyntaxNode,
  type TypeDeclaration,
} from "../signature.ts";
import { FUNCTION_VALUES } from "./units.ts";

const FUNCTIONS = [...FUNCTION_VALUES, "function_declaration", "method_definition"];
const NAMED_TYPE = /^(?:type_identifier|generic_type|nested_type_identifier)$/;

export function readParameters(node: SyntaxNode): Parameter[] {
  const list = node.field("parameters")?.operands ?? node.fields("parameter");
  const variables = node.items("type_parameters").map((each) => each.fieldText("name"));
  return list.flatMap((each): Parameter[] => {
    const pattern = each.field("pattern") ?? each.field("left") ?? each;
    if (pattern.type === "this" || each.type === "decorator") return [];
    const type = each.field("type")?.operands[0]?.text ?? "";
    // A parameter that accepts `void` may be left out, and a type parameter of the owner may stand for `void`.
    const mayBeVoid =
      /(?:^|\|\s*)void\s*(?:$|\|)/.test(type) || (/^T(?:[A-Z]\w*)?$/.test(type) && !variables.includes(type));
    const hasDefault = each.field("value") !== undefined || each.type === "assignment_pattern";
    const isOptional = each.type === "optional_parameter" || hasDefault || mayBeVoid;
    return [{ name: pattern.text.replace(/\s+/g, " "), isOptional, isRest: pattern.type === "rest_pattern" }];
  });
}

export function readDestination(name: SyntaxNode): Destination | undefined {
  const value = name.role === "property" ? name.parent : name;
  const list = value?.within("arguments");
  const callee = list?.parent?.field("function");
  if (value && list && callee && !list.child("spread_element")) {
    const isForwarded = /^(?:call|apply|bind)$/.test(callee.fieldText("property"));
    return isForwarded
      ? undefined
      : { name: callee.field("property") ?? callee, argument: list.operands.indexOf(value) };
  }
  const type = value?.role === "value" ? findTypeName(value.parent?.field("type")?.operands[0]) : undefined;
  return type && { name: type };
}

export function readFunctionType(declared: SyntaxNode, parameter?: number): Signature | SyntaxNode | undefined {
  const holder = declared.parent;
  const callable = holder?.field("parameters") ? holder : holder?.field("type") ? undefined : holder?.field("value");
  const parameters = callable?.items("parameters").filter((each) => each.field("pattern")?.type !== "this");
  const alias = holder?.type === "type_alias_declaration" ? holder.field("value") : undefined;
  const type = parameter === undefined ? alias : parameters?.[parameter]?.field("type")?.operands[0];
  return type?.type === "function_type" ? { parameters: readParameters(type) } : findTypeName(type);
}

function findTypeName(type: SyntaxNode | undefined): SyntaxNode | undefined {
  return type && NAMED_TYPE.test(type.type) ? innermost(type, (outer) => outer.name) : undefined;
}

function readBase(type: SyntaxNode, inherits: boolean): Base {
  return { ...named(innermost(type, (outer) => outer.name ?? outer.field("property"))), inherits };
}

function readMembers(body: SyntaxNode | undefined, isInterface: boolean): Member[] {
  return (body?.operands ?? []).flatMap((node): Member[] => {
    const name = node.name ?? node.field("key") ?? (node.type === "shorthand_property_identifier" ? node : undefined);
    if (!name || node.child("static")) return [];
    if (name.text === "constructor") {
      const properties = node
        .items("parameters")
        .filter((each) => each.child("accessibility_modifier") ?? each.child("readonly"));
      return properties.map((each) => named(each.field("pattern") ?? each));
    }
    const isAbstract = isInterface || node.child("abstract") !== undefined;
    const callable = [node, node.field("type")?.operands[0] ?? node.field("value")].find(
      (each) => each?.field("parameters") ?? each?.field("parameter"),
    );
    const isAccessor = node.child("get") ?? node.child("set");
    return [
      {
        name: name.text.replace(/^['"]|['"]$/g, ""),
        offset: name.start,
        isAbstract,
        isRequired: isAbstract && !node.child("?"),
        mustOverride: node.child("override_modifier") !== undefined,
        signatures: callable && !isAccessor ? [{ parameters: readParameters(callable) }] : undefined,
      },
    ];
  });
}

/** The type that an object literal is checked against, and the name under which a message can point to it. */
function findContext(literal: SyntaxNode): [type: SyntaxNode | undefined, name: SyntaxNode | undefined] {
  const value = innermost(literal, (inner) => inner.within("parenthesized_expression"));
  const holder = value.parent;
  if (holder?.type === "satisfies_expression") return [holder.operands[1], holder.parent?.name];
  if (value.role === "value") return [holder?.field("type")?.operands[0], holder?.name];
  const owner =
    holder?.type === "return_statement" || value.role === "body" ? enclosing(value, ...FUNCTIONS) : undefined;
  return [owner?.field("return_type")?.operands[0], owner?.name ?? owner?.parent?.name];
}

function readLiteral(node: SyntaxNode): TypeDeclaration | undefined {
  const [type, name] = findContext(node);
  if (!type || !NAMED_TYPE.test(type.type)) return undefined;
  return {
    name: name ? `the object of ${name.text}` : "an object",
    offset: node.start,
    kind: "concrete",
    isOpen: node.operands.some((each) => each.type === "spread_element" || each.child("computed_property_name")),
    bases: [readBase(type, false)],
    members: readMembers(node, false),
  };
}

function readClass(node: SyntaxNode): TypeDeclaration {
  const heritage = node.child("class_heritage");
  const base = heritage?.child("extends_clause")?.field("value");
  const name = node.name?.text ?? "a class";
  return {
    name,
    offset: (node.name ?? node).start,
    kind: node.type === "abstract_class_declaration" || node.within("ambient_declaration") ? "abstract" : "concrete",
    // An interface of the same name adds its members to the class.
    isOpen: new RegExp(String.raw`\binterface ${RegExp.escape(name)}\b`).test(node.source),
    bases: [
      ...(base ? [readBase(base, true)] : []),
      ...(heritage?.child("implements_clause")?.operands ?? []).map((each) => readBase(each, false)),
    ],
    members: readMembers(node.field("body"), false),
  };
}

export function readType(node: SyntaxNode): TypeDeclaration | undefined {
  if (!node.named) return undefined;
  if (node.type === "object") return readLiteral(node);
  if (/^(?:class|(?:abstract_)?class_declaration)$/.test(node.type)) return readClass(node);
  const isAlias = node.type === "type_alias_declaration" && node.field("value")?.type === "object_type";
  if (!node.name || (node.type !== "interface_declaration" && !isAlias)) return undefined;
  return {
    ...named(node.name),
    kind: "abstract",
    bases: (node.child("extends_type_clause")?.operands ?? []).map((each) => readBase(each, false)),
    members: readMembers(node.field(isAlias ? "value" : "body"), true),
  };
}
