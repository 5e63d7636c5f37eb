import { posix } from "node:path";
import { innermost } from "../common.ts";
import { t } from "../dialect.ts";
import {
  ancestors,
  type Call,
  descendants,
  type Export,
  enclosing,
  type Import,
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

/** Any other decorator may give the function another signature. */
const TRANSPARENT =
  /^(?:(?:static|class|abstract)method|overload|override|final|(?:lru_)?cache|(?:async)?contextmanager|deprecated|no_type_check)$/;
const MARKER_BASE = /^(?:Generic|Protocol|ABC|object)$/;
const BUILT_INS = wordSet(`abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod
  compile complex delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals hasattr
  hash help hex id input int isinstance issubclass iter len list locals map max memoryview min next object oct open ord
  pow print property quit range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars
  zip BaseException BaseExceptionGroup ConnectionError EncodingWarning Exception ExceptionGroup FileExistsError
  FileNotFoundError ModuleNotFoundError NotADirectoryError PermissionError RecursionError StopAsyncIteration TimeoutError`);

/** `c` of `a.b.c`, `a.b.c[T]` and `a.b.c(x)`. */
function lastName(node: SyntaxNode): SyntaxNode {
  return innermost(node, (outer) => outer.field("attribute") ?? outer.field("function") ?? outer.field("value"));
}

function decoratorNames(definition: SyntaxNode): string[] {
  const decorators = definition.within("decorated_definition")?.children.filter(({ type }) => type === "decorator");
  return decorators?.map((each) => lastName(each.operands[0] ?? each).text) ?? [];
}

function readParameters(node: SyntaxNode): Parameter[] {
  const list = node.items("parameters");
  const slash = list.findIndex(({ type }) => type === "positional_separator");
  const star = list.findIndex(({ text }) => /^\*(?!\*)/.test(text));
  return list.flatMap((each, index): Parameter[] => {
    const [, stars, name] = /^(\**)\s*([\p{ID_Continue}]+)/u.exec(each.text) ?? [];
    if (!name) return [];
    if (stars) return [{ name, isRest: true, passed: stars === "**" ? "keyword" : undefined }];
    const passed = index < slash ? undefined : star >= 0 && index > star ? "keyword" : "either";
    return [{ name, passed, isOptional: each.field("value") !== undefined }];
  });
}

function readSignature(node: SyntaxNode): Signature | undefined {
  const decorators = decoratorNames(node);
  if (!decorators.every((name) => TRANSPARENT.test(name))) return undefined;
  const parameters = readParameters(node);
  const isMethod = enclosing(node, "class_definition", "function_definition")?.type === "class_definition";
  if (!isMethod || decorators.includes("staticmethod") || parameters[0]?.isRest) return { parameters };
  return { parameters: parameters.slice(1), hasReceiver: decorators.includes("classmethod") ? undefined : true };
}

function listStatements(body: SyntaxNode | undefined): SyntaxNode[] {
  return (body?.operands ?? []).map(
    (each) => each.field("definition") ?? (each.type === "expression_statement" ? each.operands[0] : each) ?? each,
  );
}

/** What a class without `__init__` takes: the fields of a dataclass or named tuple, and otherwise nothing. */
function implicitConstructor(node: SyntaxNode): Signature[] | undefined {
  const bases = node.items("superclasses").map((each) => lastName(each).text);
  const statements = listStatements(node.field("body"));
  const decorators = decoratorNames(node);
  const options = node.within("decorated_definition")?.text.slice(0, node.start - (node.parent?.start ?? 0)) ?? "";
  const isPlain =
    bases.every((name) => MARKER_BASE.test(name) || name === "NamedTuple") &&
    decorators.every((name) => name === "dataclass" || name === "final") &&
    !/\b__(?:init|new)__\b|\bKW_ONLY\b/.test(node.fieldText("body")) &&
    !/\binit\s*=/.test(options);
  if (!isPlain) return undefined;
  const hasFields = decorators.includes("dataclass") || bases.includes("NamedTuple");
  const parameters = (hasFields ? statements : []).flatMap((each): Parameter[] => {
    const [type, value] = [each.fieldText("type"), each.fieldText("right")];
    if (each.type !== "assignment" || !type || /\bClassVar\b/.test(type) || /\binit\s*=\s*False/.test(value)) return [];
    const isOptional = /^(?:\w+\.)?field\(/.test(value) ? /\bdefault/.test(value) : value !== "";
    const passed = /\bkw_only\s*=\s*True/.test(options + value) ? "keyword" : "either";
    return [{ name: each.fieldText("left"), passed, isOptional }];
  });
  return [{ parameters }];
}

function readSignatures({ nameNode, node }: Qualified): Signature[] | undefined {
  const definition = nameNode.parent;
  if (definition?.type === "class_definition") return implicitConstructor(definition);
  const lambda = definition?.field("right");
  const own = lambda?.type === "lambda" ? lambda : definition?.type === "function_definition" ? definition : undefined;
  if (!own) return undefined;
  const overloads = listStatements(node.parent).filter(
    (each) => each.name?.text === nameNode.text && decoratorNames(each).includes("overload"),
  );
  const signatures = (overloads.length > 0 ? overloads : [own]).map(readSignature);
  return signatures.every((each) => each !== undefined) ? signatures : undefined;
}

function readCall(name: SyntaxNode, callee: string): Call | undefined {
  const whole = name.role === "attribute" ? name.parent : name;
  const node = whole?.role === "function" ? whole.parent : undefined;
  const list = node?.field("arguments");
  if (!node || !list) return undefined;
  const given =
    list.type === "argument_list" ? list.operands.filter(({ type }) => type !== "line_continuation") : [list];
  const positional = given.filter(({ type }) => !/^(?:keyword_argument|(?:list|dictionary)_splat)$/.test(type));
  const object = whole?.field("object");
  const owner = object ? lastName(object).text : "";
  const mayBeClass = /^(?:_*[A-Z]\w*|cls|type|__class__)$/.test(owner) && (object?.type !== "call" || owner === "type");
  const isImplicit = /::__(?:init|call)__$/.test(callee) && !callee.endsWith(name.text);
  const isPassed = mayBeClass && (positional[0]?.text === "self" || callee.split("::").at(-2) === owner);
  return {
    node,
    positional: positional.length,
    keywords: given.flatMap((each) => (each.type === "keyword_argument" ? each.fieldText("name") : [])),
    spread: list.child("list_splat") && "any",
    spreadsKeywords: list.child("dictionary_splat") !== undefined,
    receiver: isImplicit || (object && !mayBeClass) ? "bound" : isPassed ? "passed" : undefined,
  };
}

function isTolerated(use: SyntaxNode): boolean {
  const errors = /\b(?:Type|Attribute|Import|ModuleNotFound|Name)Error\b/;
  const line = use.source.slice(use.start, `${use.source}\n`.indexOf("\n", use.start));
  const guards = ancestors(use).some((outer) => {
    const handlers = outer.role === "body" ? outer.within("try_statement")?.children : undefined;
    if (handlers)
      return handlers.some((each) => each.type === "except_clause" && errors.test(each.operands[0]?.text ?? ""));
    if (outer.type === "with_statement") return errors.test(outer.child("with_clause")?.text ?? "");
    return new RegExp(`hasattr\\(.*${wordPattern(use.text)}`).test(outer.fieldText("condition"));
  });
  return (
    guards ||
    (use.role === "attribute" && use.parent?.role === "left" && use.parent.parent?.type === "assignment") ||
    /#\s*(?:type|pyright): ignore/.test(line)
  );
}

/** The language calls special methods, and never by keyword. */
function byPosition(signature: Signature): Signature {
  const parameters = signature.parameters.map((each) =>
    each.passed === "either" ? { ...each, passed: undefined } : each,
  );
  return { ...signature, parameters };
}

function readType(node: SyntaxNode): TypeDeclaration | undefined {
  if (node.type !== "class_definition" || !node.name) return undefined;
  const listed = node.items("superclasses").map(lastName);
  const isProtocol = listed.some(({ text }) => text === "Protocol");
  const members = listStatements(node.field("body")).flatMap((each): Member[] => {
    const name = each.name ?? each.field("left");
    if (!name) return [];
    const isSpecial = name.text.endsWith("__");
    const isFunction = each.type === "function_definition";
    const isStub =
      isFunction &&
      /^(?:\.\.\.|pass|raise NotImplementedError.*|r?["'].*)$/s.test(each.items("body").at(-1)?.text ?? "");
    const isRequired =
      decoratorNames(each).some((decorator) => decorator.startsWith("abstract")) || (isProtocol && isStub);
    const signature =
      isFunction && !/^__(?:init|new|init_subclass|post_init)__$|^__.*[^_]$/.test(name.text)
        ? readSignature(each)
        : undefined;
    return [
      {
        ...named(name),
        isRequired,
        isAbstract: isRequired,
        signatures: signature && [isSpecial ? byPosition(signature) : signature],
      },
    ];
  });
  const isAbstract =
    members.some(({ isRequired }) => isRequired) || listed.some(({ text }) => /^(?:ABC|Protocol)/.test(text));
  return {
    ...named(node.name),
    kind: isAbstract ? "abstract" : "unknown",
    isOpen:
      decoratorNames(node).some((name) => !/^(?:dataclass|final|runtime_checkable)$/.test(name)) ||
      node.field("body")?.child("if_statement") !== undefined,
    isStructural: isProtocol,
    bases: listed
      .filter((name) => !MARKER_BASE.test(name.text) && !name.within("keyword_argument"))
      .map((name) => ({ ...named(name), inherits: true })),
    members,
  };
}

function readImports(node: SyntaxNode): Import[] {
  if (node.type !== "import_statement" && node.type !== "import_from_statement") return [];
  const from = node.field("module_name");
  const whole = (at: SyntaxNode): Import => ({
    node: at,
    source: at.text,
    module: t.moduleOf(at.text),
    name: "",
    keys: [],
  });
  if (from && node.child("wildcard_import")) return [whole(from)];
  return node.fields("name").map((item) => {
    const name = item.name ?? item;
    return from ? { ...whole(from), node: name, name: name.text, keys: [name.text] } : whole(name);
  });
}

/** A module offers whatever it imports. Its own definitions are units. */
function readExports(root: SyntaxNode, path: string): Export[] {
  const stem = RegExp.escape(posix.parse(path).name);
  const statements = root.children.flatMap((each) =>
    /^(?:if|try)_statement$/.test(each.type) ? descendants(each) : each,
  );
  return statements.flatMap((node): Export[] => {
    if (node.type !== "import_from_statement") return [];
    if (node.child("wildcard_import"))
      return [
        {
          name: "*",
          offset: node.start,
          source: node.fieldText("module_name"),
          module: t.moduleOf(node.fieldText("module_name")),
        },
      ];
    return node.fields("name").map((item) => {
      const local = named(item.field("alias") ?? item);
      const mention = String.raw`\b${stem}(?:\.|\s+import\s(?:[^\n]*|\s*\([^)]*))${wordPattern(local.name)}`;
      return { ...local, mention: path.endsWith("__init__.py") ? undefined : mention };
    });
  });
}

function mayGenerate(text: string, name: string, isMember: boolean): boolean {
  const word = wordPattern(name);
  if (isMember)
    return new RegExp(
      String.raw`^\s+def __getattr|\bsetattr\(|\.${word}\s*(?::[^=\n]+)?=[^=]|__slots__[^)\]]*${word}`,
      "m",
    ).test(text);
  // A module's `__getattr__` usually lists the names that it stands in for.
  const fallback = /^def __getattr__\b.*\n(?:[ \t\r].*\n|\n)*/m.exec(text)?.[0];
  const isListed = new RegExp(`["']${word}["']`).test(fallback ?? "");
  return (
    (fallback !== undefined && (isListed || !/name == /.test(fallback))) ||
    new RegExp(String.raw`\bglobals\(\)[.[]|\bglobal\b.*${word}`).test(text)
  );
}

export const rules: SignatureRules = {
  signatures: readSignatures,
  implementation: ({ prototype, nameNode }) => prototype && nameNode.parent && readSignature(nameNode.parent),
  call: readCall,
  isTolerated,
  type: readType,
  overriding: "callable",
  imports: readImports,
  importPattern: /^[ \t]*(?:from[ \t]+\S+[ \t]+)?import\b(?:\s*\([^)]*|(?:.*\\\r?\n)*.*)/gm,
  exports: readExports,
  isBuiltIn: (name, isMember) =>
    /^__\w+__$/.test(name) || (isMember ? /^(?:args|with_traceback|add_note)$/.test(name) : BUILT_INS.has(name)),
  plainBases: /^(?:Exception|[A-Z]\w*Error)$/,
  mayGenerate,
};
