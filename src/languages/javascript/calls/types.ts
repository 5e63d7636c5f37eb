import { firstOperand, type Rules, type Shape, type SyntaxNode, type Term, t } from "../../dialect.ts";
import { addMember, typeParameters } from "./functions.ts";
import { hasModuleSyntax, type ScriptWalker, unquoted } from "./walker.ts";

function typeNamed(walker: ScriptWalker, node: SyntaxNode | undefined): Term {
  if (!node) return t.UNKNOWN;
  const name = node.name;
  if (!name) return walker.file.name(node, t.typeKey(node.text));
  return walker.file.member(walker.field(node, "module"), name, t.typeKey(name.text));
}

function addMembers(walker: ScriptWalker, owner: Shape, body: SyntaxNode | undefined, self: Term): Shape {
  for (const node of body?.operands ?? []) addMember(walker, owner, node, { self, owner, assigned: undefined });
  return owner;
}

function defineType(walker: ScriptWalker, node: SyntaxNode, build: () => Term): undefined {
  const name = node.name;
  const type = walker.file.inScope("block", build);
  if (name) walker.define(t.typeKey(name.text), walker.file.declared(name, type));
}

export const TYPE_RULES: Rules<ScriptWalker> = {
  "type_annotation opting_type_annotation omitting_type_annotation parenthesized_type readonly_type optional_type":
    firstOperand,
  "type_identifier nested_type_identifier": (walker, node) => t.instance(typeNamed(walker, node)),
  generic_type: (walker, node) =>
    t.instance(typeNamed(walker, node.name), walker.visitAll(node.items("type_arguments"))),
  predefined_type(_, { text }) {
    if (["any", "unknown", "object"].includes(text)) return t.UNKNOWN;
    return text === "void" || text === "never" ? t.NOTHING : t.PRIMITIVE;
  },
  literal_type: firstOperand,
  union_type: (walker, node) => t.either(...walker.operands(node)),
  intersection_type: (walker, node) => ({ ...t.shape("object", true), bases: walker.operands(node) }),
  array_type: (walker, node) => t.container("list", walker.visit(node.operands[0])),
  tuple_type: (walker, node) =>
    t.container("tuple", ...walker.visitAll(node.operands.map((each) => each.field("type") ?? each))),
  object_type: (walker, node) =>
    walker.inBlock(() => addMembers(walker, t.shape("object", true), node, walker.body.self)),
  this_type: (walker) => walker.body.self,
  type_query: (walker, node) => t.like(walker.visit(node.operands[0])),
  lookup_type(walker, node) {
    const [of, key] = node.operands;
    const literal = key?.child("string");
    const owner = walker.visit(of);
    walker.visit(key);
    return t.like(literal ? t.member(owner, unquoted(literal)) : t.element(owner));
  },
  conditional_type: (walker, node) => walker.inBlock(() => t.either(...walker.operands(node).slice(2))),
  infer_type: (walker, node) => walker.file.typeVariable(t.typeKey(node.operands[0]?.text ?? "")),
  type_alias_declaration: (walker, node) =>
    defineType(walker, node, () => {
      const variables = typeParameters(walker, node);
      return t.alias(walker.field(node, "value"), variables);
    }),
  interface_declaration: (walker, node) =>
    defineType(walker, node, () => {
      const owner = t.shape("class", true);
      // In a script, it may add to one of the platform's, such as `Window`.
      const program = node.within("program");
      if (program && !hasModuleSyntax(program)) walker.file.markEntry(node.name);
      owner.variables.push(...typeParameters(walker, node));
      owner.bases.push(...walker.visitAll(node.child("extends_type_clause")?.operands));
      return addMembers(walker, owner, node.field("body"), t.selfOf(owner));
    }),
  enum_declaration(walker, node) {
    const name = node.name;
    walker.visitParts(node.field("body"));
    if (name) walker.define(name.text, walker.file.declared(name, t.PRIMITIVE));
    return defineType(walker, node, () => t.alias(t.PRIMITIVE));
  },
};
