import { byName, declares, functionScope, looseMember, type NameWalker } from "../by-name/index.ts";
import { innermost } from "../common.ts";
import { type SyntaxNode, type Term, t } from "../dialect.ts";

const CONSTRUCTOR = "initialize";

function findEnclosing(node: SyntaxNode, types: RegExp): SyntaxNode {
  return innermost(node, (inner) => (types.test(inner.type) ? undefined : inner.parent));
}

/** Whether `self` is a class here, and not one of its instances. */
function isStatic(node: SyntaxNode): boolean {
  const definition = findEnclosing(node, /^(?:method|singleton_method|class|module|singleton_class)$/);
  // `attr_reader` and `define_method` define methods of the instances.
  const isMethod = definition.type === "method" || node.type === "simple_symbol";
  return !isMethod || findEnclosing(definition, /^(?:class|module|singleton_class)$/).type === "singleton_class";
}

function findSelf(walker: NameWalker, node: SyntaxNode): Term {
  const type = walker.classAt(node.start);
  return isStatic(node) ? type : t.instance(type);
}

function constant(walker: NameWalker, node: SyntaxNode): Term | undefined {
  if (declares(walker, node)) return undefined;
  const scope = node.field("scope");
  // Every file that opens a module declares it, so naming one as a scope is a use of none.
  if (scope?.type !== "constant" && scope?.type !== "scope_resolution") walker.visit(scope);
  else walker.file.use(t.maybe(walker.findPath(scope.text, node.start)), scope);
  return walker.useFirst(node.name ?? node, walker.findPath(node.text, node.start));
}

/** A method of `self`, or a function. Within a class, one from another file may be hidden by what the class inherits. */
function useBareName(walker: NameWalker, name: SyntaxNode): Term {
  const { symbols } = walker;
  const isInClass = walker.classAt(name.start) !== t.UNKNOWN;
  const far = isInClass ? t.NOTHING : symbols.find(name.text);
  const own = t.ownMember(findSelf(walker, name), name.text);
  return walker.useFirst(
    name,
    own,
    symbols.findOwn(name.text) ?? far,
    name.text === "new" && isStatic(name) ? walker.classAt(name.start) : t.NOTHING,
  );
}

/** `Kiln.new` calls `initialize`, unless the class has a `new` of its own. */
function useNew(walker: NameWalker, receiver: SyntaxNode, of: Term, name: SyntaxNode): Term {
  const isNamed = /^(?:constant|scope_resolution|self)$/.test(receiver.type);
  const type = receiver.text === "self.class" ? walker.classAt(name.start) : isNamed ? of : t.unbound(CONSTRUCTOR);
  return walker.file.use(t.either(t.ownMember(of, name.text), type), name);
}

/** `of.name = …` calls `name=`, or else sets the attribute `name`. */
function useSetter({ file }: NameWalker, of: Term, name: SyntaxNode): Term {
  const keys = [`${name.text}=`, name.text];
  return file.use(t.first(...keys.map((key) => t.ownMember(of, key)), t.either(...keys.map(t.unbound))), name);
}

function call(walker: NameWalker, node: SyntaxNode): undefined {
  const [receiver, name] = [node.field("receiver"), node.field("method")];
  const of = walker.visit(receiver);
  if (name?.type === "super") {
    walker.visit(name);
  } else if (name && (node.role === "left" || node.within("left_assignment_list")) && !node.within("binary")) {
    if (node.within("operator_assignment")) walker.call(walker.useMember(of, name), node, 0, name.end);
    walker.call(useSetter(walker, of, name), node, 0, name.end);
  } else if (name) {
    const callee = !receiver
      ? useBareName(walker, name)
      : name.text === "new"
        ? useNew(walker, receiver, of, name)
        : walker.useMember(of, name);
    walker.call(callee, node, 0, name.end);
  }
  const isMixin = !receiver && /^(?:include|prepend)$/.test(name?.text ?? "") && node.parent?.within("class", "module");
  for (const value of node.items("arguments")) {
    const base = walker.visit(value);
    if (isMixin) walker.addBase(value, base, "first");
  }
  walker.field(node, "block");
}

/** `super` calls the method that its own overrides. */
function superCall(walker: NameWalker, node: SyntaxNode): undefined {
  const name = findEnclosing(node, /^(?:method|singleton_method)$/).fieldText("name");
  const inherited = isStatic(node)
    ? t.NOTHING
    : t.ownMember(walker.superAt(node.start), name === CONSTRUCTOR ? t.CONSTRUCTOR : name);
  walker.call(name === CONSTRUCTOR ? inherited : t.first(inherited, t.unbound(name)), node, 0);
}

/** A bare name that is not a variable is a call. */
function identifier(walker: NameWalker, node: SyntaxNode): undefined {
  if (!declares(walker, node) && !walker.locals?.has(node.text)) walker.call(useBareName(walker, node), node, 0);
}

export const dialect = byName({
  family: "ruby",
  implicit:
    /^(?:method_missing|respond_to_missing\?|const_missing|initialize_(?:copy|dup|clone)|inherited|included|extended|prepended|method_added|marshal_(?:dump|load))$/,
  constructorName: CONSTRUCTOR,
  isUnscoped: ({ type }) => type === "function",
  isStatic,
  rules: {
    "method singleton_method": functionScope,
    call,
    super: superCall,
    self: findSelf,
    superclass(walker, { operands: [base] }): undefined {
      if (base) walker.addBase(base, walker.visit(base));
    },
    "constant scope_resolution": constant,
    identifier,
    // `{ total: }` is short for `{ total: total }`.
    hash_key_symbol: (walker, node) => (node.within("pair")?.field("value") ? undefined : identifier(walker, node)),
    simple_symbol: looseMember,
  },
});
