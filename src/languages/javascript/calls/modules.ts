import { posix } from "node:path";
import { linkCounterparts } from "../../counterparts.ts";
import { type Extraction, type Rules, type SyntaxNode, type Term, t } from "../../dialect.ts";
import { type ScriptWalker, unquoted } from "./walker.ts";

/** The key of what a CommonJS module assigns to `module.exports`. */
const WHOLE = "(exports)";
/** The part of a file's name that makes it the types of a module, or its version for a platform or a build. */
const VARIANT =
  /\.(?:d|ios|android|native|web|windows|macos|browser|electron|prod|production|dev|development)(?=\.\w+$)/;

function required(source: SyntaxNode): Term {
  const module = t.moduleOf(unquoted(source));
  return t.first(t.member(module, WHOLE), module);
}

/** The key under which a default export is published, for imports that tell no more than the file's name. */
export function defaultKey(path: string): string {
  return `default ${/([^/.]*)(?:\/index)?(?:\.[^/]*)?$/.exec(path)?.[1]}`;
}

/** If the module cannot be found, its file's name and the local name are the best guesses at what is meant. */
function defaultImport(source: SyntaxNode, localName: string): Term {
  const module = t.moduleOf(unquoted(source));
  const guesses = t.either(t.maybe(t.published(defaultKey(unquoted(source)))), t.member(module, localName));
  return t.first(t.member(module, "default"), required(source), guesses);
}

/** `import("./page")` or `require("./page")`. Code that is handed the module may use any export, but most often the default. */
export function loadModule({ file }: ScriptWalker, call: SyntaxNode, source: SyntaxNode): Term {
  const isRequire = call.fieldText("function") === "require";
  const module = isRequire ? required(source) : t.moduleOf(unquoted(source));
  const holder = (call.within("await_expression") ?? call).parent?.type ?? "";
  const [callback] = call.within("member_expression")?.parent?.items("arguments") ?? [];
  const goesToNamedFunction = !isRequire && callback?.type === "identifier";
  if (goesToNamedFunction || /^(?:arrow_function|return_statement|arguments|array|pair)$/.test(holder)) {
    file.use(isRequire ? module : defaultImport(source, "default"), source);
    file.use(t.anyMember(module), source);
  }
  return isRequire ? module : t.container("promise", module);
}

/** The `Page` of `import("./page").Page`, which is a type, or a value after `typeof`. */
export function useImportedType({ file }: ScriptWalker, node: SyntaxNode): Term | undefined {
  const [call, name] = [node.field("object"), node.field("property")];
  const [source] = call?.field("function")?.type === "import" ? call.items("arguments") : [];
  if (!source || !name || /^(?:then|catch|finally)$/.test(name.text)) return undefined;
  const module = t.moduleOf(unquoted(source));
  if (node.within("type_query")) return file.member(module, name);
  return t.instance(file.member(module, name, t.typeKey(name.text)));
}

/** `import.meta.glob("./pages/*.ts")`, or an import whose path is put together. Its fixed parts make a glob. */
export function loadByPattern({ file }: ScriptWalker, call: SyntaxNode, source: SyntaxNode): void {
  const isContext = call.fieldText("function") === "require.context";
  for (const pattern of source.type === "array" ? source.operands : [source]) {
    const written = toGlob(pattern) + (isContext ? "/**" : "");
    const [, start, rest = ""] = /^(\.\.?\/|[@~#$][^/]*\/|\/)([^\s]+)$/.exec(written) ?? [];
    if (start === undefined) continue;
    const paths = start.startsWith(".")
      ? [posix.join(file.path, "..", written)]
      : guessRoots(file.path, start, rest).map((root) => root + rest);
    for (const path of paths)
      file.loadedFiles.push({ glob: `${path.replace(/\.[cm]?[jt]sx?$/, "")}{,.*,/index.*}`, offset: pattern.start });
  }
}

/**
 * Globs of the folders that an alias or a leading slash may stand for. Any folder will do if `rest` names one. Otherwise
 * that would fit every file, so `@views/` means a folder of that name or the loader's, and `@/` one above the loader.
 */
function guessRoots(loader: string, alias: string, rest: string): string[] {
  if (/(?:^|\/)[^*/]+\//.test(rest)) return ["**/"];
  const above = ["", ...loader.matchAll(/\//g).map(({ index }) => loader.slice(0, index + 1))];
  const name = alias.slice(1, -1);
  return name ? [`**/${name}/`, ...above.slice(-1)] : above;
}

function toGlob(node: SyntaxNode): string {
  if (node.type === "string_fragment") return node.text;
  const isJoined = node.type === "string" || node.type === "template_string" || node.type === "binary_expression";
  return isJoined
    ? node.operands
        .map(toGlob)
        .join("")
        .replace(/\*{3,}/g, "**")
    : "*";
}

/** An import of `./store` may mean `store.native.ts` or `store.d.ts`. */
export function linkVariant(file: Extraction): void {
  const original = findOriginal(file.path);
  if (!original) return;
  const defaultExport = /^export default (?:(?:async|function|class) )*([\w$]+)/m.exec(file.text)?.[1];
  linkCounterparts(file, t.moduleOf(original), defaultExport);
}

/** For a variant of a module, the specifier of that module. */
export function findOriginal(path: string): string | undefined {
  const filename = posix.basename(path);
  const end = VARIANT.exec(filename)?.index;
  return end ? `./${filename.slice(0, end)}` : undefined;
}

export function exportWhole(walker: ScriptWalker, value: Term): void {
  t.put(walker.file.root.members, WHOLE, value);
  walker.file.root.bases.push(value);
}

/** A name may stand for a value, a type or both. */
function bothKeys(name: SyntaxNode, walker: ScriptWalker): [string, string] {
  const written = walker.walkKey(name);
  return [written, t.typeKey(written)];
}

/** Calls `link` with the keys on both sides of `name as alias`. */
function forSpecifiers(walker: ScriptWalker, list: SyntaxNode, link: (inner: string, outer: string) => void): void {
  for (const specifier of list.operands) {
    const name = specifier.name;
    if (!name) continue;
    const [[value, type], [valueAlias, typeAlias]] = [
      bothKeys(name, walker),
      bothKeys(specifier.field("alias") ?? name, walker),
    ];
    link(value, valueAlias);
    link(type, typeAlias);
  }
}

function importStatement(walker: ScriptWalker, node: SyntaxNode): undefined {
  const clause = node.child("import_clause") ?? node.child("import_require_clause");
  const source = node.field("source") ?? clause?.field("source");
  if (!source) return;
  const module = t.moduleOf(unquoted(source));
  for (const part of clause?.operands ?? []) {
    if (part.type === "named_imports") {
      forSpecifiers(walker, part, (name, local) => walker.define(local, t.member(module, name)));
    } else if (part.type === "namespace_import") {
      walker.define(part.operands[0]?.text ?? "", module);
      walker.namespaces.add(part.operands[0]?.text ?? "");
    } else if (part.type === "identifier") {
      walker.define(part.text, defaultImport(source, part.text));
      walker.define(t.typeKey(part.text), t.first(t.member(module, t.typeKey("default")), t.member(module, "default")));
    }
  }
}

function exportStatement(walker: ScriptWalker, node: SyntaxNode): undefined {
  const { file } = walker;
  const source = node.field("source");
  const module = source && t.moduleOf(unquoted(source));
  const clause = node.child("export_clause");
  const namespace = node.child("namespace_export")?.children.at(-1);
  const keyword = node.child("default");
  walker.visitAll(node.fields("decorator"));
  if (clause) {
    forSpecifiers(walker, clause, (name, exported) =>
      walker.exportAs(exported, module ? t.member(module, name) : file.lookUp(name, Infinity)),
    );
  } else if (module) {
    if (namespace) walker.exportAs(walker.walkKey(namespace), module);
    else walker.module.bases.push(module);
  } else if (keyword) {
    const value = node.field("declaration") ?? node.field("value");
    const name = value?.type === "identifier" ? value : value?.name;
    t.put(walker.module.members, "default", file.declared(keyword, walker.visit(value)));
    if (name) walker.exportAs(t.typeKey("default"), file.lookUp(t.typeKey(name.text), Infinity));
  } else if (node.child("=")) {
    exportWhole(walker, walker.visit(node.operands[0]));
  } else {
    walker.with("exporting", file.scope, () => walker.field(node, "declaration"));
  }
}

function namespace(walker: ScriptWalker, node: SyntaxNode): undefined {
  const name = node.name;
  const inner = t.shape("object");
  walker.with("module", inner, () => walker.field(node, "body"));
  if (!name || name.type === "string") return;
  const [head = "", ...rest] = name.text.split(".");
  const nested = rest.reduceRight((value: Term, key) => {
    const holder = t.shape("object");
    t.put(holder.members, key, value);
    return holder;
  }, inner);
  walker.define(head, walker.file.declared(name, nested));
}

export const MODULE_RULES: Rules<ScriptWalker> = {
  import_statement: importStatement,
  export_statement: exportStatement,
  "internal_module module": namespace,
  ambient_declaration(walker, node) {
    // `declare` describes code that is defined elsewhere.
    walker.file.markEntriesWithin(node);
    return walker.visitParts(node);
  },
};
