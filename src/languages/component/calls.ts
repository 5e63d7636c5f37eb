import { posix } from "node:path";
import { countWhile, type OffsetRange } from "../../syntax/lines.ts";
import {
  byWord,
  type Dialect,
  type Extraction,
  type Rule,
  type Rules,
  recipe,
  Scope,
  type SyntaxNode,
  type Term,
  t,
} from "../dialect.ts";
import { RULES, dialect as script } from "../javascript/calls/index.ts";
import { ScriptWalker } from "../javascript/calls/walker.ts";
import { camelCase, pascalCase } from "./expressions.ts";
import type { Element, Markup, Mention } from "./markup.ts";

type WalkerRules = ReadonlyMap<string, Rule<ComponentWalker>>;

/** How a framework's markup and scripts name things. */
interface Framework {
  readonly read: (text: string) => Markup;
  /** Walks the scripts with `walkScripts`, and returns how the template finds names if not just in their scope. */
  readonly walk: (walker: ComponentWalker, walkScripts: () => void) => TemplateNames | undefined;
  readonly rules?: Rules<ComponentWalker>;
  /** Matches the names of the units that the framework uses by itself. */
  readonly implicit?: RegExp;
  /** Types whose values the template unwraps. */
  readonly wrappers?: string;
}

interface TemplateNames {
  readonly scope: Scope;
  /** What a tag may mean besides a name in that scope. */
  readonly findTag: (name: string) => Term;
}

export class ComponentWalker extends ScriptWalker {
  constructor(
    file: Extraction,
    rules: WalkerRules,
    readonly markup: Markup,
    /** The statements of the scripts and of the template, in source order. */
    readonly statements: readonly SyntaxNode[],
  ) {
    super(file, rules);
  }

  statementsIn({ start, end }: OffsetRange): SyntaxNode[] {
    const before = (offset: number): number => countWhile(this.statements, (node) => node.start < offset);
    return this.statements.slice(before(start), before(end));
  }
}

/** The key under which a component is published for tags that no import explains. */
function componentKey(name: string): string {
  return `component ${name}`;
}

/** `Cart` of `Cart.vue`, `cart/index.vue` and `cart.client.vue`, and with the folders above it, as Nuxt names it. */
function listTagNames(path: string): string[] {
  const [stem = ""] = posix.basename(path).split(".");
  const parts = [...posix.dirname(path).split("/"), ...(stem === "index" ? [] : [stem])];
  const names: string[] = [];
  for (const part of parts.slice(parts.lastIndexOf("components") + 1).reverse()) {
    const [prefix, name] = [pascalCase(part.replaceAll("_", "-")), names.at(-1) ?? ""];
    if (!name.startsWith(prefix)) names.push(prefix + name);
  }
  return parts.includes("components") ? names : names.slice(0, 1);
}

function walkMention(walker: ComponentWalker, mention: Mention, names: TemplateNames | undefined): void {
  const { file, markup } = walker;
  const written = { ...mention, source: markup.text, text: markup.slice(mention) };
  if (mention.kind === "word") {
    for (const name of new Set([camelCase(mention.name), pascalCase(mention.name)])) file.use(t.unbound(name), written);
    return;
  }
  const [head = "", ...path] = mention.name.split(".");
  const isBareTag = mention.kind === "tag" && path.length === 0;
  let value = isBareTag ? findTag(walker, mention, names) : file.name(written, head);
  for (const key of path) value = file.use(t.member(value, key), written);
  if (mention.kind === "tag") file.call(value, written);
}

function findTag({ file }: ComponentWalker, { name, start }: Mention, names: TemplateNames | undefined): Term {
  const pascal = pascalCase(name);
  const spellings = [...new Set([pascal, camelCase(name), name])];
  const bound = spellings.filter((key) => file.scope.find(key)).map((key) => file.lookUp(key, start));
  // A component may be registered for the whole application, or imported through an alias that we cannot follow.
  const guesses = [pascal, pascal.replace(/^Lazy(?=[A-Z])/, "")].map((each) => t.published(componentKey(each)));
  const guess = t.either(t.like(t.first(...guesses)), t.unbound(pascal));
  return t.first(...bound, ...spellings.flatMap((key) => names?.findTag(key) ?? []), guess);
}

/** Walks the expressions and mentions in source order, each in the scope of the elements around it. */
function walkTemplate(walker: ComponentWalker, expressions: Set<SyntaxNode>, names: TemplateNames | undefined): void {
  const { file, markup } = walker;
  const outermost = new Scope("block", names?.scope ?? file.fileScope);
  const open: { end: number; scope: Scope }[] = [];
  const walk = (node: SyntaxNode): Term =>
    expressions.delete(node) ? walker.visit(node.type === "expression_statement" ? node.operands[0] : node) : t.UNKNOWN;
  const enter = ({ items, variables, end }: Element): void => {
    const list = items && walker.statementsIn(items).find((node) => node.type === "expression_statement");
    const item = list ? t.iterated(walk(list)) : t.UNKNOWN;
    const scope = new Scope("block", file.scope);
    for (const [index, name] of variables.entries())
      file.write(name, index === 0 ? item : t.UNKNOWN, 0, Infinity, scope);
    open.push({ end, scope });
  };
  const steps = [
    ...markup.elements.map((element) => ({ at: element.start, take: () => enter(element) })),
    ...markup.mentions.map((mention) => ({ at: mention.start, take: () => walkMention(walker, mention, names) })),
    ...[...expressions].map((node) => ({ at: node.start, take: () => walk(node) })),
  ];
  for (const { at, take } of steps.sort((a, b) => a.at - b.at)) {
    while ((open.at(-1)?.end ?? Infinity) <= at) open.pop();
    file.scope = open.at(-1)?.scope ?? outermost;
    take();
  }
  file.scope = file.fileScope;
}

function walkComponent(framework: Framework, rules: WalkerRules, root: SyntaxNode, file: Extraction): void {
  const markup = framework.read(file.text);
  const template = root.operands.find((node) => node.start === markup.template?.start);
  const statements = root.operands.flatMap((node) => (node === template ? node.operands : node));
  const walker = new ComponentWalker(file, rules, markup, statements);
  const expressions = new Set(statements);
  const names = framework.walk(walker, () => {
    for (const each of markup.scripts) {
      const own = walker.statementsIn(each).filter((node) => expressions.delete(node));
      if (each.isIsolated) walker.inBlock(() => walker.visitAll(own));
      else walker.visitAll(own);
    }
  });
  walkTemplate(walker, expressions, names);

  for (const [index, { unit }] of file.declarations.entries())
    if (framework.implicit?.test(unit.name)) file.entries.add(index);
  const unit = file.unitAt(template);
  if (unit !== undefined) t.put(file.root.members, "default", file.declared(template, t.callable(unit)));
  const main = unit ?? file.declarations.findIndex((each) => each.unit.name === "default");
  if (main >= 0) for (const name of listTagNames(file.path)) file.publish(componentKey(name), t.callable(main));
}

/** Markup may write a name with hyphens, or with a small first letter. */
function* scan(text: string, path: string): Generator<string> {
  yield* script.clues.scan?.(text, path) ?? [];
  yield* listTagNames(path).map(componentKey);
  for (const name of new Set(text.match(/[A-Za-z_][\w-]*/g)))
    yield* [camelCase(name), pascalCase(name), pascalCase(name).replace(/^Lazy/, "")];
}

export function componentDialect(framework: Framework): Dialect {
  const rules = new Map([...RULES, ...byWord(framework.rules ?? {})]);
  const wrappers = byWord(framework.wrappers ? { [framework.wrappers]: recipe.anything } : {});
  return {
    ...script,
    clues: { ...script.clues, scan },
    library: { ...script.library, types: new Map([...script.library.types, ...wrappers]) },
    extract: (root, file) => script.extract(root, file, () => walkComponent(framework, rules, root, file)),
  };
}
