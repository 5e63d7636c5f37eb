import { type Callable, finalValue, type Rules, type SyntaxNode, skip, type Term, t } from "../../dialect.ts";
import type { ClassBody, PythonWalker } from "./walker.ts";

const SPECIAL_KEYS = new Map([
  ["__init__", t.CONSTRUCTOR],
  ["__call__", t.INVOKE],
  ["__getitem__", t.INDEX],
  ["__iter__", t.ITERATE],
  ["__aiter__", t.ITERATE],
]);
/** Special names, which `enum` and IPython write with one underscore on each side, and tests. */
const IMPLICIT = /^(?:_\w+_$|test|pytest_)/;
const PROPERTY = /^(?:\w*property|setter|getter|deleter)$/;
/** Decorators that only change how a function is called. Any other may register it with a framework. */
const PLAIN_DECORATOR = /^(?:\w*property|\w*method|overload|final|\w*cache|wraps|\w*contextmanager|dataclass)$/;

function decoratorNames(definition: SyntaxNode): string[] {
  const decorators = definition.within("decorated_definition")?.operands.filter(({ type }) => type === "decorator");
  return decorators?.map(({ text }) => /^@[\w.]*?(\w+)(?![\w.])/.exec(text)?.[1] ?? "") ?? [];
}

function typeParameters(walker: PythonWalker, node: SyntaxNode | undefined): Term[] {
  return (node?.operands ?? []).map((declaration) => {
    const [name, bound] = declaration.child("constrained_type")?.operands ?? [declaration];
    const variable = walker.file.typeVariable(name?.text ?? "");
    if (bound) variable.bound = walker.type(bound);
    return variable;
  });
}

/** Defaults and annotations belong to the scope outside, so the names are bound afterwards. */
function walkParameters(walker: PythonWalker, list: readonly SyntaxNode[], expected?: Term): [string, Term, Term?][] {
  return list.flatMap((node, index): [string, Term, Term?][] => {
    const pattern = node.name ?? (node.type === "typed_parameter" ? node.operands[0] : node);
    const name = pattern?.type === "identifier" ? pattern : pattern?.child("identifier");
    const annotation = node.field("type");
    const type = annotation && walker.type(annotation);
    const fallback = node.field("value") && t.like(walker.field(node, "value"));
    if (!name) return [];
    if (pattern?.type === "list_splat_pattern") return [[name.text, t.container("list", type ?? t.UNKNOWN)]];
    if (pattern?.type === "dictionary_splat_pattern")
      return [[name.text, t.container("map", t.UNKNOWN, type ?? t.UNKNOWN)]];
    return [[name.text, type ?? (fallback ? t.either(fallback, t.UNKNOWN) : t.parameter(expected, index)), type]];
  });
}

function walkFunction(walker: PythonWalker, node: SyntaxNode, expected?: Term): Callable {
  const { file, inClass, inFunction } = walker;
  const decorators = decoratorNames(node);
  const name = node.name ?? node.within("assignment")?.field("left");
  const result = t.callable(file.unitAt(name));
  const isMethod = file.scope.kind === "class" && node.type !== "lambda" && !decorators.includes("staticmethod");
  const build = (): void => {
    result.variables.push(...typeParameters(walker, node.field("type_parameters")));
    const list = node.items("parameters");
    const parameters = walkParameters(walker, list, expected);
    const annotation = node.field("return_type");
    const declared = annotation && walker.type(annotation);
    const receiver = isMethod ? parameters.shift()?.[0] : undefined;
    const body = {
      receiver: receiver ?? inFunction?.receiver,
      returned: [],
      yielded: [],
      outerNames: new Set<string>(),
    };
    walker.inFunction = body;
    const value = file.inScope("function", () => {
      const takesClass = decorators.includes("classmethod") || /^__(?:new|init_subclass)__$/.test(name?.text ?? "");
      if (receiver && inClass) file.write(receiver, takesClass ? inClass.owner : t.selfOf(inClass.owner));
      for (const [key, given, type] of parameters) {
        file.write(key, given);
        file.scope.bind(key).type = type;
        result.parameters.push(type ?? t.UNKNOWN);
      }
      return walker.field(node, "body");
    });
    walker.inFunction = inFunction;
    const isOptional = (each: SyntaxNode): boolean =>
      !/^(?:identifier|typed_parameter)$/.test(each.type) || each.text.startsWith("*");
    result.arity = [list.filter((each) => !isOptional(each)).length - (receiver ? 1 : 0), Infinity];
    const yields = body.yielded.length > 0;
    const inferred = yields ? t.container("list", t.either(...body.yielded)) : t.oneOf(body.returned);
    const returned = declared ?? (node.type === "lambda" ? value : inferred);
    result.returns = node.child("async") && !yields ? t.container("promise", returned) : returned;
  };
  if (node.field("type_parameters")) walker.inBlock(build);
  else build();
  return result;
}

function functionDefinition(walker: PythonWalker, node: SyntaxNode): undefined {
  const { file, inClass } = walker;
  const name = node.name;
  const decorators = decoratorNames(node);
  const defined = walkFunction(walker, node);
  if (!name) return;
  if (IMPLICIT.test(name.text) || decorators.some((each) => !PLAIN_DECORATOR.test(each))) file.markEntry(name);
  const value = decorators.some((each) => PROPERTY.test(each)) ? t.like(defined.returns) : defined;
  walker.define(name.text, file.declared(name, value), node);
  if (file.scope.kind !== "class" || !inClass) return;
  const special = SPECIAL_KEYS.get(name.text);
  if (special) t.put(inClass.owner.members, special, file.declared(name, value));
  if (special !== t.CONSTRUCTOR) file.addOverride(inClass.owner, name.text, name);
}

function classDefinition(walker: PythonWalker, node: SyntaxNode): undefined {
  const { file, inClass, inFunction } = walker;
  const name = node.name;
  const body: ClassBody = { owner: t.shape("class"), attributes: new Map() };
  const { owner, attributes } = body;
  if (decoratorNames(node).some((each) => !PLAIN_DECORATOR.test(each))) file.markEntry(name);
  const build = (): void => {
    owner.variables.push(...typeParameters(walker, node.field("type_parameters")));
    for (const base of node.items("superclasses")) {
      const term = base.type === "keyword_argument" ? walker.visit(base) : walker.type(base);
      const marker = /^(?:\w+\.)?(Generic|Protocol|ABC|object)\b/.exec(base.text)?.[1];
      if (marker === "Protocol") owner.abstract = true;
      if (term.op === "instance" && (marker || owner.variables.length === 0))
        owner.variables.splice(0, Infinity, ...term.types);
      if (!marker && base.type !== "keyword_argument") owner.bases.push(term);
    }
    walker.inClass = body;
    walker.inFunction = undefined;
    file.inScope("class", () => {
      walker.field(node, "body");
      if (/\bNamedTuple\b/.test(node.fieldText("superclasses"))) {
        owner.bases.push(
          t.container("tuple", ...file.scope.bindings.values().flatMap(({ type }) => (type ? [type] : []))),
        );
      }
      for (const [key, binding] of file.scope.bindings) {
        t.put(owner.members, key, finalValue(binding));
        if (binding.type || binding.writes.some(({ value }) => isMethod(value))) attributes.delete(key);
      }
    });
    for (const [key, { name: field, type, values }] of attributes) {
      const value = type ?? t.first(t.member(t.superOf(owner), key), t.oneOf(values));
      t.put(owner.members, key, file.declared(field, value));
      // An attribute that is never read may still keep its value alive.
      file.markEntry(field);
      if (field) file.addOverride(owner, key, field);
    }
  };
  if (node.field("type_parameters")) walker.inBlock(build);
  else build();
  walker.inClass = inClass;
  walker.inFunction = inFunction;
  if (name) walker.define(name.text, file.declared(name, owner), node);
}

function isMethod(value: Term): boolean {
  return value.op === "declared" && value.value.op === "function";
}

function importStatement(walker: PythonWalker, node: SyntaxNode): undefined {
  const source = node.field("module_name")?.text.replace(/\s/g, "");
  if (source !== undefined && node.child("wildcard_import")) walker.file.root.bases.unshift(t.moduleOf(source));
  for (const item of node.fields("name")) {
    const path = (item.name ?? item).text;
    const local = item.field("alias")?.text;
    const head = path.split(".")[0] ?? path;
    const value = source === undefined ? t.moduleOf(local ? path : head) : t.member(t.moduleOf(source), path);
    walker.define(local ?? head, value, node);
  }
}

export const DEFINITION_RULES: Rules<PythonWalker> = {
  function_definition: functionDefinition,
  lambda: walkFunction,
  class_definition: classDefinition,
  "import_statement import_from_statement": importStatement,
  future_import_statement: skip,
  type_alias_statement(walker, node): undefined {
    const left = node.items("left")[0];
    const name = left?.type === "generic_type" ? left.operands[0] : left;
    const value = walker.inBlock(() => {
      const variables = typeParameters(walker, left?.child("type_parameter"));
      return t.alias(walker.type(node.field("right")), variables);
    });
    if (name) walker.define(name.text, walker.file.declared(name, value), node);
  },
};
