import { innermost } from "../common.ts";
import {
  type Base,
  type Call,
  type Destination,
  enclosing,
  type Member,
  named,
  type Parameter,
  type Signature,
  type SignatureRules,
  type SyntaxNode,
  type TypeDeclaration,
  wordSet,
} from "../signature.ts";

const PREDECLARED = wordSet(`any append cap clear close comparable complex copy delete error imag len make max min new
  panic print println real recover`);

const FUNCTIONS = ["function_declaration", "method_declaration", "func_literal"];

function readParameters(list: SyntaxNode | undefined): Parameter[] {
  if (list && list.type !== "parameter_list") return [{ name: list.text }];
  return (list?.operands ?? []).flatMap((declaration) => {
    const names = declaration.fields("name").map(({ text }) => text);
    const isRest = declaration.type.startsWith("variadic");
    return (names.length > 0 ? names : [declaration.text]).map((name) => ({ name, isRest }));
  });
}

function readSignatures(holder: SyntaxNode | undefined): Signature[] | undefined {
  // `type Handler func(…)` is called only to convert a value.
  if (holder?.type === "type_spec" || holder?.type === "type_alias") return undefined;
  const value = holder?.field("type") ?? (holder?.field("value") ?? holder?.parent?.field("right"))?.operands[0];
  const node = [holder, value].find((each) => each?.field("parameters"));
  if (!node) return undefined;
  const hasReceiver = node.type.startsWith("method_") || undefined;
  const results = readParameters(node.field("result")).length;
  return [{ parameters: readParameters(node.field("parameters")), hasReceiver, results }];
}

/** How many values the code around a call takes from it. */
function countResults(call: SyntaxNode): number | undefined {
  const list = call.within("expression_list", "argument_list");
  const isOperand = call.within("binary_expression", "unary_expression", "selector_expression", "literal_element");
  if (isOperand || call.role === "condition" || (list && list.operands.length > 1)) return 1;
  const statement = list?.parent;
  if (statement?.type === "return_statement") {
    return readParameters(enclosing(statement, ...FUNCTIONS)?.field("result")).length;
  }
  if (statement?.type === "var_spec") return statement.fields("name").length;
  return list?.role === "right" ? statement?.field("left")?.operands.length : undefined;
}

/** `T.Method` and `(*T).Method` take the receiver as an argument, but a variable or field may have the type's name. */
function mayNameType(selector: SyntaxNode, method: string): boolean {
  const operand = selector.fieldText("operand").replace(/^\(\*|\)$/g, "");
  return operand === "" || operand.split(".").at(-1) === method.split("::").at(-2);
}

function readCall(name: SyntaxNode, callee: string): Call | undefined {
  const whole = name.role === "field" ? name.parent : name;
  const node = whole?.role === "function" ? whole.parent : undefined;
  if (!node) return undefined;
  const given = node.items("arguments");
  const isSpread = given.at(-1)?.type === "variadic_argument";
  const mayExpand = given.length === 1 && given[0]?.type === "call_expression";
  return {
    node,
    positional: given.length - Number(isSpread),
    spread: isSpread ? "rest" : mayExpand ? "one" : undefined,
    receiver: !whole || mayNameType(whole, callee) ? undefined : "bound",
    results: countResults(node),
  };
}

function readDestination(name: SyntaxNode, unit: string): Destination | undefined {
  const value = name.role === "field" ? name.parent : name;
  if (!value || (unit.includes("::") && mayNameType(value, unit))) return undefined;
  const lastName = (node: SyntaxNode | undefined): SyntaxNode | undefined => node?.field("field") ?? node?.name ?? node;
  const argument = value.parent?.operands.indexOf(value) ?? 0;
  const holder = value.parent?.parent;
  const callee = value.within("argument_list") && holder?.field("function");
  // A method that is called through its type has its arguments one place later.
  if (callee)
    return /^\(\*|^\p{Lu}/u.test(callee.fieldText("operand"))
      ? undefined
      : { name: lastName(callee) ?? callee, argument };
  const key = holder?.type === "keyed_element" && value.parent?.role === "value" ? holder.items("key")[0] : undefined;
  const assigned = value.parent?.role === "right" ? holder?.items("left")[argument] : undefined;
  const place = lastName(key ?? assigned ?? (holder?.type === "var_spec" ? holder.field("type") : undefined));
  return place && { name: place };
}

function readFunctionType(declared: SyntaxNode, parameter: number | undefined): Signature | SyntaxNode | undefined {
  const holder = declared.parent;
  const parameters = (holder?.items("parameters") ?? []).flatMap((each) =>
    Array<SyntaxNode>(Math.max(1, each.fields("name").length)).fill(each),
  );
  const rest = parameters.find(({ type }) => type.startsWith("variadic"));
  // A call of a type converts its argument to that type.
  const isOwn = parameter === undefined || holder?.type === "type_spec";
  const type = (isOwn ? holder : (parameters[parameter] ?? rest))?.field("type");
  if (type?.type === "function_type") return readSignatures(type)?.[0];
  return type && /^(?:type_identifier|qualified_type|generic_type)$/.test(type.type) ? typeName(type) : undefined;
}

function typeName(type: SyntaxNode): SyntaxNode {
  return innermost(type, (outer) => outer.name ?? outer.operands[0]);
}

function readMethod(node: SyntaxNode): Member {
  const isAbstract = node.type === "method_elem";
  return { ...named(node.name ?? node), isAbstract, isRequired: isAbstract, signatures: readSignatures(node) };
}

/** Each method is a part of its type, and is joined with the others by name. */
function readType(node: SyntaxNode): TypeDeclaration | undefined {
  const receiver = node.type === "method_declaration" ? node.items("receiver")[0]?.field("type") : undefined;
  if (receiver) return { ...named(typeName(receiver)), kind: "concrete", bases: [], members: [readMethod(node)] };
  const type = node.type === "type_spec" ? node.field("type") : undefined;
  if (!type || !node.name) return undefined;
  const isInterface = type.type === "interface_type";
  const parts = (type.child("field_declaration_list") ?? (isInterface ? type : undefined))?.operands ?? [];
  const embedded = parts.filter((part) => !part.name).map((part) => typeName(part.field("type") ?? part));
  return {
    ...named(node.name),
    kind: isInterface ? "abstract" : "concrete",
    isStructural: isInterface,
    bases: embedded.map((name): Base => ({ ...named(name), inherits: !isInterface })),
    members: parts.filter((part) => part.type === "method_elem").map(readMethod),
  };
}

export const rules: SignatureRules = {
  signatures: ({ nameNode }) => readSignatures(nameNode.parent),
  call: readCall,
  destination: readDestination,
  functionType: readFunctionType,
  type: readType,
  overriding: "exact",
  spreadsMethods: true,
  isBuiltIn: (name, isMember) => (isMember ? /^(?:R?Lock|R?Unlock|Try\w*Lock)$/.test(name) : PREDECLARED.has(name)),
  plainBases: /^sync\.(?:RW)?Mutex$/,
};
