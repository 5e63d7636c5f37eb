/**
 * Changes to declarations. Each keeps the declaration's own body valid, so that any new error comes from a use. None
 * changes a type alone. They share only the parser with the code that they measure.
 */
import { languageOf } from "../../../../src/languages/index.ts";
import { withTree } from "../../../../src/syntax/parser.ts";
import { copyTree, type SyntaxNode } from "../../../../src/syntax/tree.ts";
import type { LanguageId, Variant } from "./projects.ts";

export interface Mutation {
  readonly kind: string;
  readonly place: string;
  /** `random` gives a whole number below its argument. */
  apply(random: (below: number) => number): Variant;
}

interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

interface Spelling {
  readonly required: string;
  readonly optional?: string;
  readonly rest?: string;
  /** Declares a removed parameter as a local variable. */
  local(parameter: SyntaxNode, name: string): string;
  readonly requiredMethod?: string;
  readonly optionalMethod?: string;
}

const SPELLINGS: Record<LanguageId, Spelling> = {
  typescript: {
    required: "extra: number",
    optional: "extra?: number",
    rest: "...extra: number[]",
    local: (node, name) => `let ${name} = null as unknown as ${node.field("type")?.operands[0]?.text ?? "any"};`,
    requiredMethod: "extraMethod(): void;",
    optionalMethod: "extraMethod?(): void;",
  },
  python: {
    required: "extra: int",
    optional: "extra: int = 0",
    rest: "*extra: int",
    local: (node, name) => `${name}${node.field("type") ? `: ${node.fieldText("type")}` : ""} = eval("")`,
  },
  go: {
    required: "extra int",
    rest: "extra ...int",
    local: (node, name) => `var ${node.text}; _ = ${name};`,
    requiredMethod: "ExtraMethod();",
  },
  rust: {
    required: "extra: u8",
    local: (node) => `let ${node.text} = None.unwrap();`,
    requiredMethod: "fn extra_method(&self);",
    optionalMethod: "fn extra_method(&self) {}",
  },
};

const FUNCTION =
  /^(?:function_(?:declaration|definition|item|signature_item)|method_(?:declaration|definition|elem)|arrow_function)$/;
const OTHER_DECLARATION =
  /^(?:class_(?:declaration|definition)|interface_declaration|type_(?:alias_declaration|spec)|(?:struct|enum|const)_item|const_spec)$/;

const insert = (at: number, text: string): Edit => ({ start: at, end: at, text });
const replace = ({ start, end }: SyntaxNode, text: string): Edit => ({ start, end, text });

function applyEdits(text: string, edits: readonly Edit[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((all, edit) => all.slice(0, edit.start) + edit.text + all.slice(edit.end), text);
}

/** Takes an item out of a list, with the comma after it. */
function removeItem(item: SyntaxNode): Edit {
  const next = item.parent?.children.find(({ previous }) => previous === item);
  return { start: item.start, end: next?.type === "," ? next.end : item.end, text: "" };
}

function append(list: SyntaxNode, text: string): Edit {
  const last = list.operands.at(-1);
  return last ? insert(last.end, `, ${text}`) : insert(list.start + 1, text);
}

function prependStatement(body: SyntaxNode, statement: string): Edit {
  if (body.text.startsWith("{")) return insert(body.start + 1, ` ${statement}`);
  const indent = body.source.slice(body.source.lastIndexOf("\n", body.start) + 1, body.start);
  return insert(body.start, `${statement}\n${indent}`);
}

function* changeParameters(node: SyntaxNode, language: LanguageId): Generator<[string, Edit[]]> {
  const [list, body, spelling] = [node.field("parameters"), node.field("body"), SPELLINGS[language]];
  if (
    !list ||
    node.child("get") ||
    node.child("set") ||
    /@(?:\w+\.)?(?:property|overload)/.test(node.within("decorated_definition")?.text ?? "")
  )
    return;
  if (language === "go" && list.operands.some((each) => !each.name)) return;
  const parameters = list.operands.filter(({ text }) => !/^(?:&?(?:mut )?self|cls|this)\b/.test(text));
  const isOptional = (each: SyntaxNode): boolean =>
    each.type === "optional_parameter" || each.field("value") !== undefined;
  const hasRest = parameters.some(({ text, type }) => /^(?:\.\.\.|\*)/.test(text) || type.startsWith("variadic"));
  if (!hasRest) {
    if (!parameters.some(isOptional)) yield ["add a required parameter", [append(list, spelling.required)]];
    if (spelling.optional) yield ["add an optional parameter", [append(list, spelling.optional)]];
    if (spelling.rest) yield ["add a rest parameter", [append(list, spelling.rest)]];
  }
  const last = parameters.at(-1);
  const name = last && [last.field("pattern"), last.name, last.operands[0], last].find((each) => each);
  if (
    !last ||
    hasRest ||
    name?.type !== "identifier" ||
    last.fields("name").length > 1 ||
    last.child("accessibility_modifier")
  )
    return;
  if (!body) return yield ["remove a parameter", [removeItem(last)]];
  if (!/block$/.test(body.type)) return;
  const local = prependStatement(body, spelling.local(last, name.text));
  if (!/\bimpl\b/.test(last.text)) yield ["remove a parameter", [removeItem(last), local]];
  yield ["rename a parameter", [replace(name, `${name.text}2`), local]];
  const first = parameters.find(isOptional);
  const type = first?.fieldText("type");
  if (first && type) {
    const written =
      language === "python"
        ? `${first.fieldText("name")}: ${type}`
        : first.fieldText("pattern") + type + (first.child("?") ? " | undefined" : "");
    yield ["make a parameter required", [replace(first, written)]];
  }
  if (language === "python") yield ["make a parameter keyword-only", [insert(last.start, "*, ")]];
}

function* changeDeclaration(node: SyntaxNode, name: SyntaxNode, language: LanguageId): Generator<[string, Edit[]]> {
  if (FUNCTION.test(node.type)) yield* changeParameters(node, language);
  const holder = node.type === "arrow_function" ? node.parent?.parent : node;
  const exported = holder?.within("export_statement");
  if (!/^(?:constructor|__\w+__)$/.test(name.text)) {
    yield ["rename", [replace(name, `${name.text}2`)]];
    const whole = exported ?? node.within("decorated_definition") ?? holder;
    const isAlone =
      node.previous?.type === "attribute_item" ||
      whole?.parent?.operands.length === 1 ||
      /^\/\/\//.test(node.previous?.text ?? "");
    if (whole && FUNCTION.test(node.type) && !isAlone) yield ["remove", [replace(whole, "")]];
  }
  const keyword = exported?.child("default")
    ? undefined
    : (exported?.child("export") ?? node.child("visibility_modifier"));
  if (keyword) yield ["hide", [replace(keyword, "")]];
  if (keyword?.text === "pub") yield ["hide", [replace(keyword, "pub(crate)")]];
  if (
    node.type === "method_definition" &&
    node.within("class_body") &&
    !node.child("accessibility_modifier") &&
    /^\w/.test(name.text)
  ) {
    yield ["hide", [insert(node.start, "private ")]];
  }
}

function* changeNode(node: SyntaxNode, language: LanguageId, isBarrel: boolean): Generator<[string, Edit[]]> {
  const { requiredMethod, optionalMethod } = SPELLINGS[language];
  if (
    /^(?:interface_declaration|trait_item)$/.test(node.type) ||
    (node.type === "interface_type" && node.within("type_spec"))
  ) {
    const at = (node.field("body") ?? node).child("{")?.end ?? 0;
    if (requiredMethod) yield ["add a required method", [insert(at, ` ${requiredMethod}`)]];
    if (optionalMethod) yield ["add an optional method", [insert(at, ` ${optionalMethod}`)]];
  }
  if (node.type === "export_specifier") yield ["remove a re-export", [removeItem(node)]];
  if (isBarrel && node.role === "name" && node.parent?.type === "import_from_statement") {
    const others = node.parent.fields("name").flatMap((each) => (each === node ? [] : each.text));
    const rest = others.length > 0 ? `from ${node.parent.fieldText("module_name")} import ${others.join(", ")}` : "";
    yield ["remove a re-export", [replace(node.parent, rest)]];
  }
  if (node.type === "use_declaration" && node.child("visibility_modifier"))
    yield ["remove a re-export", [replace(node, node.text.replace(/^\S+ /, ""))]];
}

export async function listMutations(files: Variant, language: LanguageId): Promise<Mutation[]> {
  const trees = new Map<string, readonly SyntaxNode[]>();
  for (const [path, text] of Object.entries(files)) {
    const grammar = languageOf(path);
    if (grammar?.id === language) trees.set(path, await withTree(grammar, text, (root) => copyTree(root, text).nodes));
  }
  const leaves = [...trees].flatMap(([path, nodes]) =>
    nodes.filter(({ type }) => type.endsWith("identifier")).map((node) => ({ path, node })),
  );
  const namesakes = Map.groupBy(
    leaves.filter(({ node }) => node.children.length === 0),
    ({ node }) => node.text,
  );
  const edit = (edits: readonly (Edit & { path: string })[]): Variant =>
    Object.fromEntries(
      [...Map.groupBy(edits, ({ path }) => path)].map(([path, own]) => [path, applyEdits(files[path] ?? "", own)]),
    );

  const mutations: Mutation[] = [];
  for (const [path, nodes] of trees) {
    if (/^tests\/|_test\.go$|^build\.rs$/.test(path)) continue;
    for (const node of nodes.filter(({ named }) => named)) {
      const name = node.type === "arrow_function" ? node.within("variable_declarator")?.name : node.name;
      const place = `${path}:${node.source.slice(0, node.start).split("\n").length} ${name?.text ?? ""}`;
      const add = ([kind, edits]: [string, Edit[]]): number =>
        mutations.push({ kind, place, apply: () => edit(edits.map((each) => ({ ...each, path }))) });
      for (const change of changeNode(node, language, path.endsWith("__init__.py"))) add(change);
      if (
        !name ||
        !(FUNCTION.test(node.type) || OTHER_DECLARATION.test(node.type)) ||
        isOfForeignTrait(node, files) ||
        isCompiledOut(node)
      )
        continue;
      const own = [...changeDeclaration(node, name, language)];
      for (const change of own) add(change);

      const uses = (namesakes.get(name.text) ?? []).filter((use) => use.node !== name);
      const calls = uses.flatMap(({ path, node }) => {
        const list = (
          node.role === "function"
            ? node
            : node.parent?.role === "function" && node.end === node.parent.end
              ? node.parent
              : undefined
        )?.parent?.field("arguments");
        return list ? [{ ...append(list, language === "python" ? "extra=0" : "0"), path }] : [];
      });
      const [, added] = own.find(([kind]) => kind === "add a required parameter") ?? [];
      const isUnique = !uses.some((use) => use.node.role === "name" && FUNCTION.test(use.node.parent?.type ?? ""));
      if (!added || !isUnique || calls.length === 0) continue;
      const declaration = added.map((each) => ({ ...each, path }));
      const allBut = (skipped: number): Variant =>
        edit([...declaration, ...calls.filter((_, index) => index !== skipped)]);
      mutations.push({ kind: "add a parameter, and follow in every call", place, apply: () => allBut(-1) });
      mutations.push({
        kind: "add a parameter, and forget one call",
        place,
        apply: (random) => allBut(random(calls.length)),
      });
      const renames = [{ path, node: name }, ...uses].map((use) => ({
        ...replace(use.node, `${name.text}2`),
        path: use.path,
      }));
      if (/[a-z][A-Z_]/.test(name.text))
        mutations.push({ kind: "rename everywhere", place, apply: () => edit(renames) });
    }
  }
  return mutations;
}

/** A library's trait dictates such a method, so changing it is no change to one of the project's declarations. */
function isOfForeignTrait(node: SyntaxNode, files: Variant): boolean {
  const trait = node.parent?.within("impl_item")?.field("trait")?.text;
  return trait !== undefined && !Object.values(files).some((text) => text.includes(`trait ${trait}`));
}

/** The compiler cannot judge code for another platform. */
function isCompiledOut(node: SyntaxNode | undefined): boolean {
  for (let above = node?.previous; above?.type === "attribute_item" || above?.isComment; above = above.previous) {
    if (above.text.startsWith("#[cfg(windows")) return true;
  }
  return node !== undefined && isCompiledOut(node.parent);
}
