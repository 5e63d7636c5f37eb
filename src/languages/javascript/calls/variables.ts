import { block, type Rules, type Shape, type SyntaxNode, type Term, t } from "../../dialect.ts";
import { isImport, unwrapped } from "../units.ts";
import { exportWhole } from "./modules.ts";
import type { ScriptWalker } from "./walker.ts";

function declarator(walker: ScriptWalker, node: SyntaxNode): undefined {
  const { file } = walker;
  const keyword = node.parent?.children[0]?.type;
  const initializer = node.field("value");
  const type = walker.optional(node, "type");
  const initial = initializer ? walker.visit(initializer, type) : t.NOTHING;
  const isOwnFunction = file.unitAt(node.name) !== undefined && initial.op === "function";
  const value = type && (keyword === "const" || isOwnFunction) ? t.typed(type, initial) : (type ?? initial);
  // In `const timer = setInterval(() => clearInterval(timer))`, the callback is not a recursive call.
  const mayRunCallback = initializer?.type === "call_expression" && file.unitAt(node.name) !== undefined;
  if (mayRunCallback && node.name && mentions(initializer, node.name.text)) file.useFromOutside(node.name);

  const scope = keyword === "var" ? file.scope.body : file.scope;
  walker.destructure(node.name, value, (name, part) => {
    if ((initializer && isImport(initializer)) || file.unitAt(name) !== undefined)
      file.define(name.text, file.declared(name, part), scope);
    else file.write(name.text, part, node.end, file.scope === scope ? Infinity : node.end, scope);
    if (type) scope.bind(name.text).type = part;
    walker.noteBound(name.text);
  });
}

function mentions(node: SyntaxNode, name: string): boolean {
  return node.type === "identifier" ? node.text === name : node.children.some((child) => mentions(child, name));
}

function reassign(walker: ScriptWalker, node: SyntaxNode, name: SyntaxNode, value: Term): void {
  const binding = walker.file.scope.find(name.text);
  if (walker.file.unitAt(name) === undefined) walker.file.name(name);
  else binding?.extras.push(t.maybe(walker.file.declared(name, t.NOTHING)));
  // A global, or a variable of the module, may be read from outside.
  if (!binding || binding === walker.file.fileScope.bindings.get(name.text)) walker.file.markEntry(name);
  if (!binding || binding.type) return;
  const block = node.type === "assignment_expression" && node.within("expression_statement")?.within("statement_block");
  const held = binding.defined ? t.like(value) : value;
  binding.writes.push({ value: held, from: node.end, until: block && !binding.defined ? block.end : node.end });
}

/** The shape that gathers the members assigned to a name of this file. */
function getExpando(walker: ScriptWalker, name: string): Shape | undefined {
  const { file, expandos } = walker;
  const binding = file.scope.body === file.fileScope ? file.scope.find(name) : undefined;
  if (binding && !expandos.has(name)) {
    const created: Shape = { ...t.shape("class"), statics: new Map() };
    expandos.set(name, created);
    binding.extras.push(created);
  }
  return binding && expandos.get(name);
}

function assignment(walker: ScriptWalker, node: SyntaxNode): Term {
  const { file } = walker;
  const [target, source] = [node.field("left"), node.field("right")];
  if (!target || !source) return t.UNKNOWN;
  if (target.type !== "member_expression") {
    const value = walker.visit(source, target.type === "identifier" ? file.scope.find(target.text)?.type : undefined);
    walker.destructure(target, value, (name, part) => reassign(walker, node, name, part));
    return value;
  }
  const key = target.fieldText("property");
  const holder = target.fieldText("object");
  const isExport = holder === "exports" || holder === "module.exports";
  const [, name, prototype] = /^([\w$]+)(\.prototype)?$/.exec(holder) ?? [];
  const owner = name && !isExport ? getExpando(walker, name) : undefined;
  if (owner || isExport) {
    const self = owner && prototype ? t.selfOf(owner) : file.lookUp(name ?? "", node.start);
    walker.receivers.set(unwrapped(source), { self: owner ? self : file.root, owner, assigned: undefined });
  }
  // A function assigned to another object, as in `socket.onopen = …`, is called by that object.
  if (!prototype) file.markEntry(target);
  // Defining a unit is not a use of it, and defining a method is not a use of its class.
  const object = prototype ? file.withoutUses(() => walker.field(target, "object")) : walker.field(target, "object");
  const isDefinition = file.unitAt(target) !== undefined;
  const expected = isDefinition ? t.member(object, key) : file.member(object, target.field("property"));
  const value = file.declared(target, walker.visit(source, owner || isExport ? undefined : expected));
  if (isExport) t.put(file.root.members, key, value);
  else if (holder === "module" && key === "exports") exportWhole(walker, value);
  else if (holder === "this") walker.body.assigned?.push([key, isDefinition ? value : t.like(value)]);
  else if (owner && key === "prototype") owner.bases.push(value);
  else if (owner?.statics) t.put(prototype ? owner.members : owner.statics, key, value);
  return value;
}

function loop(walker: ScriptWalker, node: SyntaxNode): undefined {
  const items = walker.field(node, "right");
  const value = node.child("of") ? t.awaited(t.iterated(items)) : t.PRIMITIVE;
  walker.inBlock(() => {
    walker.destructure(node.field("left"), value, (name, part) => walker.file.write(name.text, part));
    walker.field(node, "body");
  });
}

export const VARIABLE_RULES: Rules<ScriptWalker> = {
  variable_declarator: declarator,
  "assignment_expression augmented_assignment_expression": assignment,
  for_in_statement: loop,
  "statement_block for_statement switch_body": block,
  catch_clause: (walker, node) =>
    walker.inBlock(() => {
      walker.destructure(node.field("parameter"), t.UNKNOWN, (name, part) => walker.file.write(name.text, part));
      return walker.field(node, "body");
    }),
};
