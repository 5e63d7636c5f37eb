import { innermost } from "../common.ts";
import { type ComponentWalker, componentDialect } from "../component/calls.ts";
import { Scope, type Shape, type SyntaxNode, type Term, t } from "../dialect.ts";
import { RULES } from "../javascript/calls/index.ts";
import { unquoted } from "../javascript/calls/walker.ts";
import { FUNCTION_VALUES, unwrapped } from "../javascript/units.ts";
import { readVue } from "./template.ts";

/** These calls do their work whether or not their result is used. */
const MACRO = /^(?:withDefaults|define(?:Props|Emits|Model|Slots))\b/;

/** The globals that a template may use. */
const GLOBAL = /^(?:Math|Number|Date|Array|Object|Boolean|String|RegExp|Map|Set|JSON|Intl|console|parse(?:Int|Float))$/;

/** By the literal of a component's options: its value, and `this` within it. */
const COMPONENTS = new WeakMap<SyntaxNode, { options?: Term; readonly instance: Shape }>();

/** The literal of `export default {…}`, also within `defineComponent(…)` or `Vue.extend(…)`. */
function findOptions({ statements }: ComponentWalker): SyntaxNode | undefined {
  const value = statements.find((node) => node.type === "export_statement" && node.child("default"))?.field("value");
  const literal = value && innermost(unwrapped(value), (node) => node.items("arguments").map(unwrapped)[0]);
  return literal?.type === "object" ? literal : undefined;
}

function isFunctionWithThis({ type }: SyntaxNode): boolean {
  return type !== "arrow_function" && [...FUNCTION_VALUES, "method_definition", "function_declaration"].includes(type);
}

/** In the functions of the options, and of `methods`, `computed` and the like, `this` is the component. */
function findThis(walker: ComponentWalker, node: SyntaxNode): Term {
  const method = innermost(node, (inner) => (isFunctionWithThis(inner) ? undefined : inner.parent));
  const holder = innermost(method, (inner) => inner.within("pair", "object"));
  return COMPONENTS.get(holder)?.instance ?? walker.body.self;
}

function objectLiteral(walker: ComponentWalker, node: SyntaxNode, expected: Term | undefined): Term | undefined {
  const value = RULES.get("object")?.(walker, node, expected);
  const component = COMPONENTS.get(node);
  if (component) component.options = value;
  return value;
}

/** Where the members of a component come from. Those of its mixins are found by name only. */
function listMemberSources(options: Term): Term[] {
  const option = (key: string): Term => t.member(options, key);
  return [
    ...["methods", "computed", "props", "filters"].map(option),
    ...["setup", "data"].map((key) => t.call(option(key))),
    t.instance(options),
  ];
}

/** The template sees props by their names. Those of a type from another file are found by name only. */
function declareProps(walker: ComponentWalker, scope: Scope, node: SyntaxNode): void {
  if (node.type !== "call_expression" || node.fieldText("function") !== "defineProps") {
    if (!FUNCTION_VALUES.includes(node.type)) for (const part of node.operands) declareProps(walker, scope, part);
    return;
  }
  const [written] = [...node.items("type_arguments"), ...node.items("arguments")];
  const type = written?.type === "type_identifier" ? written.text : undefined;
  const declaration = walker.statements
    .map((each) => each.field("declaration") ?? each)
    .find((each) => type && each.name?.text === type);
  for (const member of (declaration?.field("body") ?? declaration?.field("value") ?? written)?.operands ?? []) {
    const name = member.name ?? member.field("key") ?? member;
    const key = name.type === "string" ? unquoted(name) : name.text;
    const value = walker.file.withoutUses(() => walker.field(member, "type"));
    if (!walker.file.fileScope.bindings.has(key)) walker.file.define(key, walker.file.declared(name, value), scope);
  }
}

export const dialect = componentDialect({
  read: readVue,
  wrappers: "Ref ShallowRef ComputedRef WritableComputedRef",
  rules: { this: findThis, object: objectLiteral },
  walk(walker, walkScripts) {
    const { file, markup } = walker;
    const literal = findOptions(walker);
    const instance = t.shape("object");
    if (literal) COMPONENTS.set(literal, { instance });
    walkScripts();

    const scripts = markup.sections.filter(({ tag }) => tag === "script");
    const source = scripts.map((each) => markup.attribute(each, "src")).find(Boolean);
    if (source) t.put(file.root.members, "default", t.member(t.moduleOf(source), "default"));
    const options =
      (literal && COMPONENTS.get(literal)?.options) ?? t.either(...(file.root.members.get("default")?.of ?? []));
    instance.bases.push(...listMemberSources(options), t.UNKNOWN);

    // The template sees the names of a script only if that is a `<script setup>`.
    const isSetup = scripts.some((each) => markup.attribute(each, "setup") !== undefined);
    const scope = new Scope("block", isSetup ? file.fileScope : undefined);
    const option = (kind: string, key: string): Term => t.member(t.member(options, kind), key);
    const find = (key: string): Term =>
      /^v[A-Z]/.test(key)
        ? t.first(
            option(
              "directives",
              key.replace(/^v./, (start) => start.charAt(1).toLowerCase()),
            ),
            t.member(instance, key),
          )
        : t.member(instance, key);
    if (!isSetup) scope.fallback = (key) => (GLOBAL.test(key) ? t.external(key) : find(key));
    for (const statement of isSetup ? markup.scripts.flatMap((each) => walker.statementsIn(each)) : []) {
      declareProps(walker, scope, statement);
      for (const each of statement.operands) if (MACRO.test(each.fieldText("value"))) file.markEntry(each.name);
    }
    return { scope, findTag: (key) => option("components", key) };
  },
});
