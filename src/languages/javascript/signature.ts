import { isDefined } from "../../support/collections.ts";
import { innermost } from "../common.ts";
import {
  type Access,
  ancestors,
  type Call,
  descendants,
  enclosing,
  isWithinAccess,
  type Parameter,
  type Qualified,
  type Signature,
  type SignatureRules,
  type SyntaxNode,
  textAround,
  wordPattern,
  wordSet,
} from "../signature.ts";
import { PLATFORM_GLOBALS } from "./calls/globals.ts";
import { readExports, readImports } from "./signature-modules.ts";
import { readDestination, readFunctionType, readParameters, readType } from "./signature-types.ts";
import { FUNCTION_VALUES, unwrapped } from "./units.ts";

const OVERLOADS = ["function_signature", "method_signature", "abstract_method_signature"];
const CLASSES = ["class", "class_declaration", "abstract_class_declaration"];
const TESTS = /^(?:!|typeof|&&|\|\||\?\?|[!=]==?|instanceof|\?\.|optional_chain)$/;
const GLOBAL_TYPES = wordSet(`Partial Required Readonly Record Pick Omit
  Exclude Extract NonNullable Parameters ReturnType InstanceType Awaited NoInfer PromiseLike ArrayLike Iterable
  AsyncIterable Disposable Element Node Text Document Window BodyInit HeadersInit RequestInit ResponseInit BufferSource`);

/** The node that has the parameters of what a name declares. */
function findFunction(holder: SyntaxNode | undefined): SyntaxNode | undefined {
  if (!holder || holder.child("get") || holder.child("set")) return undefined;
  if (holder.field("decorator") || holder.previous?.type === "decorator") return undefined;
  if (holder.field("parameters")) return holder;
  const declared = holder.field("type")?.operands[0];
  if (declared) return declared.type === "function_type" ? declared : undefined;
  const written = holder.field("value") ?? holder.field("right");
  // A cast gives the function another signature.
  const value = written?.type === "as_expression" ? undefined : written && unwrapped(written);
  return value && FUNCTION_VALUES.includes(value.type) ? value : undefined;
}

function listOverloads({ nameNode, node }: Qualified): SyntaxNode[] {
  const isStatic = (member: SyntaxNode | undefined): boolean => member?.child("static") !== undefined;
  return (node.parent?.operands ?? [])
    .map((each) =>
      innermost(each, (outer) =>
        /^(?:export_statement|ambient_)/.test(outer.type) ? outer.operands.at(-1) : undefined,
      ),
    )
    .filter((each) => OVERLOADS.includes(each.type) && each.name?.text === nameNode.text)
    .filter((each) => isStatic(each) === isStatic(nameNode.parent));
}

function isTested(use: SyntaxNode): boolean {
  const isAssigned = use.role === "left" && !use.within("binary_expression");
  const hasTest = use.parent?.children.some(({ type }) => TESTS.test(type)) ?? false;
  return isAssigned || hasTest || ancestors(use).some(({ role }) => role === "condition");
}

function isOperand(use: SyntaxNode): boolean {
  if (use.within("binary_expression", "template_substitution", "for_in_statement")) return true;
  return use.role === "object" || use.role === "function" || use.role === "constructor";
}

/** Without types, a parameter is needed if the body always computes with it, and never tests it. */
function isNeeded(name: string, body: readonly SyntaxNode[]): boolean {
  const uses = body.filter(({ type, text }) => type === "identifier" && text === name);
  // A use in a branch may never be reached by the calls that leave the argument out.
  const isInBranch = (use: SyntaxNode): boolean =>
    ancestors(use).some((outer) => outer.id > (body[0]?.id ?? 0) && /^(?:if|switch|ternary|try)_/.test(outer.type));
  return !uses.some(isTested) && uses.some((use) => isOperand(use) && !isInBranch(use));
}

function readSignature(node: SyntaxNode, isTyped: boolean): Signature {
  const parameters = readParameters(node);
  // An object literal may be seen as a type whose methods take more.
  if (isTyped) return { parameters, ignoresSurplus: (node.within("pair") ?? node).parent?.type === "object" };
  const body = descendants(node.field("body") ?? node);
  if (body.some(({ type, text }) => type === "identifier" && text === "arguments")) {
    return { parameters: [{ name: "arguments", isRest: true }] };
  }
  const isOptional = ({ name, isOptional }: Parameter): boolean =>
    isOptional === true || (/^[\w$]+$/.test(name) && !isNeeded(name, body));
  return { parameters: parameters.map((each) => ({ ...each, isOptional: isOptional(each) })), ignoresSurplus: true };
}

/** A class with neither a constructor nor a base takes no arguments. */
function implicitConstructor(node: SyntaxNode, isTyped: boolean): Signature[] | undefined {
  const isPlain = !node.child("class_heritage")?.text.startsWith("extends") && !node.field("decorator");
  const isImplicit = isPlain && !node.items("body").some(({ name }) => name?.text === "constructor");
  return isImplicit ? [{ parameters: [], ignoresSurplus: !isTyped }] : undefined;
}

function readCall(name: SyntaxNode, callee: string): Call | undefined {
  const whole = innermost(name.role === "property" ? (name.parent ?? name) : name, (inner) =>
    inner.within("parenthesized_expression", "non_null_expression", "await_expression"),
  );
  const node = whole.role === "function" || whole.role === "constructor" ? whole.parent : undefined;
  const list = node?.field("arguments");
  if (!node || (list && list.type !== "arguments")) return undefined;
  const isForwarded = /^(?:call|apply|bind)$/.test(name.text) && !callee.endsWith(`::${name.text}`);
  if (isForwarded && name.text !== "call") return undefined;
  const given = list?.operands.slice(isForwarded ? 1 : 0) ?? [];
  const positional = given.filter(({ type }) => type !== "spread_element").length;
  return { node, positional, spread: positional < given.length ? "any" : undefined };
}

/** Whether a call names neither the unit, nor its owner, nor an import. A variable may have a type that takes more. */
function isVariable({ text, source }: SyntaxNode, callee: string): boolean {
  const isImported = new RegExp(String.raw`\b(?:as|import)\s+${wordPattern(text)}`).test(source);
  return !isImported && text !== "super" && !callee.split("::").includes(text);
}

function isTolerated(use: SyntaxNode): boolean {
  const member = use.role === "property" ? use.parent : use;
  const statement = ancestors(use).find(({ type }) => /_(?:statement|declaration)$/.test(type));
  const isSuppressed = [use, statement ?? use].some((node) => /@ts-(?:expect-error|ignore)/.test(textAround(node)));
  const isOptionalCall = member?.role === "function" && /^\?\.\(/.test(use.source.slice(use.end, use.end + 3));
  const isAsserted = ancestors(use).some(
    (outer) =>
      outer.type === "call_expression" &&
      /(?:\.toThrow\w*|\.throws|\.toBeUndefined)$/.test(outer.fieldText("function")) &&
      !outer.fieldText("function").includes(".not."),
  );
  return (
    isSuppressed || isOptionalCall || isAsserted || member?.parent?.child("typeof")?.parent?.type === "unary_expression"
  );
}

function readAccess({ nameNode }: Qualified): Access | undefined {
  const level = nameNode.parent?.child("accessibility_modifier")?.text;
  const owner = enclosing(nameNode, ...CLASSES);
  return level && level !== "public" && owner ? { level, within: [owner.start, owner.end] } : undefined;
}

function mayAccess(access: Access, declaredIn: string, use: SyntaxNode, usedIn: string): boolean {
  if (!/\.[cm]?tsx?$/.test(usedIn) || (usedIn === declaredIn && isWithinAccess(access, use))) return true;
  return access.level === "protected" && ancestors(use).some((outer) => outer.child("class_heritage"));
}

function createRules(isTyped: boolean): SignatureRules {
  const implementation = ({ nameNode }: Qualified): Signature | undefined => {
    const node = findFunction(nameNode.parent?.type === "member_expression" ? undefined : nameNode.parent);
    const value = nameNode.type === "default" ? nameNode.parent?.field("value") : undefined;
    const found = node ?? (value?.field("parameters") && value);
    return found && readSignature(found, isTyped);
  };
  return {
    signatures(declaration) {
      const holder = declaration.nameNode.parent;
      if (holder && CLASSES.includes(holder.type)) return implicitConstructor(holder, isTyped);
      const overloads = listOverloads(declaration).filter(findFunction);
      const found = overloads.map((each) => readSignature(each, isTyped));
      const all = found.length > 0 ? found : [implementation(declaration)].filter(isDefined);
      return all.length > 0 ? all : undefined;
    },
    implementation(declaration) {
      const found = declaration.prototype && implementation(declaration);
      return found && { ...found, ignoresSurplus: true };
    },
    call: readCall,
    mayPassMore: (name, callee) => !isTyped || isVariable(name, callee),
    isTolerated,
    access: readAccess,
    mayAccess,
    ...(isTyped && {
      type: readType,
      overriding: "fewer",
      destination: readDestination,
      functionType: readFunctionType,
    }),
    imports: readImports,
    importPattern: /\b(?:import|export)\b[^;'"`=()]*['"][^'"\n]*|\b(?:require|import)\s*\([^)]*/g,
    exports: readExports,
    isBuiltIn: (name, isMember) =>
      isMember ? name in Function : PLATFORM_GLOBALS.has(name) || GLOBAL_TYPES.has(name) || name in globalThis,
    mayGenerate: (text, name) =>
      /\bdeclare global\b|\bObject\.assign\((?:this|[\w.]*(?:prototype|exports))\b/.test(text) ||
      new RegExp(String.raw`(?:defineProperty\([^)]*|\.)${wordPattern(name)}(?:['"]|\s*=[^=])`).test(text),
  };
}

export const rules: SignatureRules = createRules(false);
export const typedRules: SignatureRules = createRules(true);
