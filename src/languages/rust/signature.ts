import { posix } from "node:path";
import { innermost } from "../common.ts";
import { type Term, t } from "../dialect.ts";
import {
  type Access,
  ancestors,
  type Call,
  type Export,
  enclosing,
  type Import,
  isWithinAccess,
  type Member,
  named,
  type Parameter,
  type Qualified,
  type Signature,
  type SignatureRules,
  type SyntaxNode,
  type TypeDeclaration,
  wordPattern,
  wordSet,
} from "../signature.ts";
import { attributesAbove } from "./index.ts";

/** Any other attribute may be a macro that rewrites the function. */
const PLAIN_ATTRIBUTE =
  /^(?:\/|#\[(?:cfg|allow|expect|warn|deny|inline|doc|must_use|cold|deprecated|track_caller|derive|repr|non_exhaustive|serde|rustfmt|(?:tracing::)?instrument))/;
/** A macro that is defined or invoked outside any item, or first in an `impl`, as rustfmt lays it out. */
const ITEM_MACRO = /^(?:impl\b.*\n\s*)?[\w:]+!(?:.*[;}]$|[\s\S]*?^[})\]])/gm;
const PRELUDE =
  wordSet(`Option Some None Result Ok Err Vec String Box Default Clone Copy Iterator IntoIterator From Into
  TryFrom TryInto AsRef AsMut Drop Fn FnMut FnOnce Send Sync Sized ToString ToOwned drop size_of align_of assert assert_eq
  assert_ne cfg dbg eprint eprintln format matches panic print println todo unimplemented unreachable vec write writeln`);
/** The methods of the traits that `plainBases` names, or that are derived or implemented for all types. */
const COMMON_METHODS =
  wordSet(`as_mut as_ref borrow borrow_mut clone clone_from cmp default deserialize drop eq fmt from
  from_str ge gt hash into le lt max min clamp ne partial_cmp serialize source description cause to_owned to_string
  try_from try_into type_id from_iter extend into_iter index index_mut by_ref bytes chain take read_exact read_to_end
  read_to_string read_vectored rewind stream_position write_all write_char write_fmt write_vectored`);

function isCondition(attribute: string): boolean {
  return attribute.startsWith("#[cfg(");
}

function listConditions(node: SyntaxNode): string[] {
  return [node, ...ancestors(node)].flatMap(attributesAbove).filter(isCondition);
}

/** A literal must name each field. One that names a field which is gone is found as a use of that field. */
function readFields(struct: SyntaxNode, body: SyntaxNode): Signature {
  const fields = body.operands.filter((field) => field.name && !attributesAbove(field).some(isCondition));
  const parameters = fields.map((field): Parameter => ({ name: field.fieldText("name"), passed: "keyword" }));
  return {
    parameters: [...parameters, { name: "", passed: "keyword", isRest: true }],
    isLiteral: true,
    conditions: listConditions(struct),
  };
}

function readSignatures(node: SyntaxNode | undefined): Signature[] | undefined {
  if (!node || !attributesAbove(node).every((text) => PLAIN_ATTRIBUTE.test(text))) return undefined;
  const body = node.field("body");
  if (node.type === "struct_item" && body?.type === "field_declaration_list") return [readFields(node, body)];
  const isTuple = node.type === "struct_item" && body?.type === "ordered_field_declaration_list";
  const list = isTuple ? body : node.field("parameters");
  // An attribute may make a parameter conditional.
  if (!list || list.child("attribute_item")) return undefined;
  const written = isTuple ? list.fields("type") : list.operands;
  const parameters = written
    .filter((each) => each.type !== "self_parameter" && each.field("pattern")?.type !== "self")
    .map((each) => ({ name: (each.field("pattern") ?? each).text, isRest: each.type === "variadic_parameter" }));
  return [{ parameters, hasReceiver: parameters.length < written.length, conditions: listConditions(node) }];
}

/** The grammar leaves a macro's arguments as tokens. Commas within `<…>` and `|…|` cannot be told from the others. */
function readCallInMacro(name: SyntaxNode, tokens: SyntaxNode): Call | undefined {
  const list = tokens.children[tokens.children.indexOf(name) + 1];
  if (list?.children[0]?.type !== "(" || name.previous?.type === "fn") return undefined;
  const inner = list.children.slice(1, -1).filter(({ isComment }) => !isComment);
  const commas = inner.slice(0, -1).filter(({ type }) => type === ",").length;
  const isUnclear = inner.some(
    ({ type }) => /^(?:token_repetition|\.\.|#|\$)$/.test(type) || (commas > 0 && /^[<|]/.test(type)),
  );
  if (isUnclear) return undefined;
  return {
    node: list,
    positional: inner.length > 0 ? commas + 1 : 0,
    receiver: name.previous?.type === "." ? "bound" : "passed",
  };
}

function readLiteral(node: SyntaxNode): Call {
  const parts = node.items("body");
  return {
    node,
    positional: 0,
    keywords: parts.map((part) => (part.field("field") ?? part.child("identifier") ?? part).text),
    spreadsKeywords:
      parts.some(({ type }) => type === "base_field_initializer") || node.field("body")?.child("ERROR") !== undefined,
  };
}

function readCall(name: SyntaxNode): Call | undefined {
  const tokens = name.within("token_tree", "token_repetition");
  if (tokens) return readCallInMacro(name, tokens);
  const path = name.role === "field" || name.role === "name" ? name.parent : name;
  const literal = [name, path].find((each) => each?.role === "name" && each.within("struct_expression"))?.parent;
  if (literal) return readLiteral(literal);
  const whole = path?.within("generic_function") ?? path;
  const node = whole?.role === "function" ? whole.parent : undefined;
  if (!node || node.field("arguments")?.child("attribute_item")) return undefined;
  return { node, positional: node.items("arguments").length, receiver: name.role === "field" ? "bound" : "passed" };
}

function readAccess({ node }: Pick<Qualified, "node">): Access | undefined {
  const container = node.parent?.within("impl_item", "trait_item");
  if (container?.type === "trait_item" || container?.field("trait") || node.type === "macro_definition")
    return undefined;
  const level = node.child("visibility_modifier")?.text.replace(/\s/g, "") ?? "private";
  if (!/^(?:private|pub\((?:crate|super)\))$/.test(level)) return undefined;
  const modules = ancestors(node).filter(({ type }) => type === "mod_item");
  const module = level === "pub(crate)" ? undefined : modules[level === "private" ? 0 : 1];
  // In an inline module, `pub(super)` reaches as far as a private item of the file does.
  const isFileWide = level === "pub(super)" && modules.length === 1;
  return { level: isFileWide ? "private" : level, within: module && [module.start, module.end] };
}

/** The folder that holds a file's submodules. */
function moduleFolder(path: string): string {
  return /(?:^|\/)(?:mod|lib|main)\.rs$/.test(path) ? posix.dirname(path) : path.replace(/\.rs$/, "");
}

function mayAccess(access: Access, declaredIn: string, use: SyntaxNode, usedIn: string): boolean {
  if (access.within)
    return usedIn === declaredIn ? isWithinAccess(access, use) : usedIn.startsWith(`${moduleFolder(declaredIn)}/`);
  const crate = /^(?:.*\/)?src(?=\/)/.exec(declaredIn)?.[0];
  const own = moduleFolder(declaredIn);
  // Outside `src`, any file may be the root of a crate, whose modules lie beside it.
  const folder = !crate
    ? posix.dirname(own)
    : access.level === "private"
      ? own
      : access.level === "pub(super)"
        ? posix.dirname(own)
        : crate;
  if (access.level === "pub(crate)" && !crate) return true;
  const isExported = enclosing(use, "use_declaration")?.child("visibility_modifier")?.text === "pub";
  return !isExported && (folder === "." || usedIn === `${folder}.rs` || usedIn.startsWith(`${folder}/`));
}

function readType(node: SyntaxNode): TypeDeclaration | undefined {
  const trait = node.type === "impl_item" ? node.field("trait") : undefined;
  const name = trait ? node.field("type") : node.type === "trait_item" ? node.name : undefined;
  if (!name || node.child("!")) return undefined;
  const items = node.items("body");
  const members = items.flatMap((item): Member[] => {
    const isAbstract = !trait && !item.field("body") && !item.field("value") && item.type !== "type_item";
    const isRequired = isAbstract && !attributesAbove(item).some((text) => text.startsWith("#[cfg"));
    return item.name
      ? [
          {
            ...named(item.name),
            isAbstract,
            isRequired,
            mustOverride: trait !== undefined,
            signatures: readSignatures(item),
          },
        ]
      : [];
  });
  const isRewritten = attributesAbove(node).some(
    (text) => !PLAIN_ATTRIBUTE.test(text) && !text.includes("async_trait"),
  );
  return {
    ...named(name),
    kind: trait ? "concrete" : "abstract",
    isOpen: isRewritten || items.some((item) => item.type === "macro_invocation" || item.child("macro_invocation")),
    bases: trait ? [{ ...named(innermost(trait, (outer) => outer.field("type") ?? outer.name)), inherits: true }] : [],
    members,
  };
}

interface UsePath {
  readonly segments: readonly string[];
  /** The last name, or the `*`. */
  readonly node: SyntaxNode;
  readonly alias?: SyntaxNode | undefined;
}

function listPaths(node: SyntaxNode | undefined, prefix: readonly string[]): UsePath[] {
  const extend = (path: SyntaxNode | undefined): string[] => [
    ...prefix,
    ...(path?.text.split(/\s*::\s*/).filter(Boolean) ?? []),
  ];
  if (!node) return [];
  if (node.type === "use_list") return node.operands.flatMap((each) => listPaths(each, prefix));
  if (node.type === "scoped_use_list") return listPaths(node.field("list"), extend(node.field("path")));
  if (node.type === "use_wildcard") return [{ segments: [...extend(node.operands[0]), "*"], node }];
  const path = node.type === "use_as_clause" ? (node.field("path") ?? node) : node;
  return [
    { segments: path.type === "self" ? prefix : extend(path), node: path.name ?? path, alias: node.field("alias") },
  ];
}

/** The module that a path names, seen from the place of a `use`. */
function findModule(use: SyntaxNode, segments: readonly string[]): Term {
  const descend = (from: Term, names: readonly string[]): Term => names.map(t.typeKey).reduce(t.member, from);
  const inline = ancestors(use)
    .flatMap((outer) => (outer.type === "mod_item" ? outer.fieldText("name") : []))
    .reverse();
  const [head = "", ...rest] = segments;
  if (head === "crate") return descend(t.moduleOf("crate"), rest);
  const steps = segments.filter((name) => name === "super").length;
  const start = descend(
    t.moduleOf(`super ${Math.max(steps - inline.length, 0)}`),
    inline.slice(0, Math.max(inline.length - steps, 0)),
  );
  if (head === "self" || head === "super")
    return descend(
      start,
      segments.filter((name) => name !== "self" && name !== "super"),
    );
  return descend(t.first(descend(start, [head]), t.moduleOf(head)), rest);
}

function readImports(use: SyntaxNode): Import[] {
  if (use.type !== "use_declaration") return [];
  return listPaths(use.field("argument"), []).flatMap(({ segments, node }): Import[] => {
    const path = segments.filter((each) => each !== "*");
    const [name = "", from] = [path.at(-1), path.slice(0, -1)];
    if (from.length === 0 || name === "super") return [];
    return [{ node, source: from.join("::"), module: findModule(use, from), name, keys: [name, t.typeKey(name)] }];
  });
}

function readExports(root: SyntaxNode): Export[] {
  const uses = root.children.filter((each) => each.type === "use_declaration");
  return uses.flatMap((use) =>
    listPaths(use.field("argument"), []).map(({ segments, node, alias }) => {
      const name = alias?.text ?? segments.at(-1) ?? "";
      const from = segments.slice(0, -1);
      const all = name === "*" && { source: from.join("::"), module: findModule(use, from) };
      return { name, offset: node.start, access: readAccess({ node: use }), ...all };
    }),
  );
}

export const rules: SignatureRules = {
  signatures: ({ node }) => readSignatures(node),
  call: readCall,
  conditions: listConditions,
  isTolerated: (use) => listConditions(use).some((text) => /^#\[cfg\((?:any\(\)|false)\)/.test(text)),
  access: readAccess,
  mayAccess,
  type: readType,
  overriding: "exact",
  imports: readImports,
  importPattern: /\buse\s[^;]*;/g,
  exports: readExports,
  isBuiltIn: (name, isMember) => (isMember ? COMMON_METHODS : PRELUDE).has(name),
  plainBases:
    /(?:^|\.)(?:Display|Debug|Clone|Copy|Default|Drop|Error|From|FromStr|FromIterator|Extend|IntoIterator|Into|TryFrom|AsRef|AsMut|Borrow|Hash|Eq|PartialEq|Ord|PartialOrd|Index|IndexMut|Send|Sync|Serialize|Deserialize|Deref|DerefMut|Read|Write|Seek|Neg|Not|(?:Add|Sub|Mul|Div|Rem|Bit\w+)(?:Assign)?)$/,
  mayGenerate: (text, name) =>
    /\binclude!/.test(text) || (text.match(ITEM_MACRO) ?? []).some((body) => new RegExp(wordPattern(name)).test(body)),
};
