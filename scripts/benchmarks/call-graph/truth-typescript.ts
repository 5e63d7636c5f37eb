// Prints the calls of a directory as the TypeScript checker binds them. Tests are left out.
// Usage: bun scripts/benchmarks/call-graph/truth-typescript.ts REPOSITORY DIRECTORY TOOLS > TRUTH.json
// TOOLS is a folder in which `npm install typescript@5.9.3 @types/node@24` was run.
import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { isDefined, unique } from "../../../src/support/collections.ts";
import { Runner } from "../scale/runner.ts";
import type { Declared, Node, Type, TypeScript } from "./checker.ts";
import type { OuterUnit, Target, Truth } from "./truth.ts";

const MAX_ALIASES = 8;
const DEFAULTS = {
  compilerOptions: { target: "es2022", module: "esnext", moduleResolution: "bundler", jsx: "preserve" },
};

const [repository, directory, tools] = Bun.argv.slice(2);
if (!repository || !directory || !tools) throw new Error("usage: truth-typescript.ts REPOSITORY DIRECTORY TOOLS");
const root = resolve(repository);
const runner = new Runner(root);
const ts: TypeScript = (await import(resolve(tools, "node_modules/typescript/lib/typescript.js"))).default;

const tracked = runner
  .git("ls-files", "-z", "--", directory)
  .split("\0")
  .filter((file) => /\.[cm]?tsx?$/.test(file) && !/\.(?:test|spec)\.[cm]?tsx?$|(?:^|\/)__tests__\//.test(file));
const files = tracked.filter((file) => !/\.d\.[cm]?ts$/.test(file));
const configFile = ["tsconfig.build.json", "tsconfig.json"].map((name) => join(root, name)).find(existsSync);
const optionsOf = (config: unknown): object => ts.parseJsonConfigFileContent(config, ts.sys, root).options;
const program = ts.createProgram(
  tracked.map((file) => join(root, file)),
  {
    ...optionsOf(DEFAULTS),
    ...(configFile && optionsOf(ts.readConfigFile(configFile, ts.sys.readFile).config)),
    ...{ composite: false, noEmit: true, skipLibCheck: true, types: ["node"] },
    typeRoots: [join(root, "node_modules/@types"), resolve(tools, "node_modules/@types")],
  },
);
const checker = program.getTypeChecker();

const is = (node: Node | undefined, ...kinds: string[]): boolean =>
  kinds.some((kind) => node?.kind === ts.SyntaxKind[kind]);
const isClass = (node: Node): boolean => is(node, "ClassDeclaration", "ClassExpression");
const isFunction = (node: Node | undefined): boolean => is(node, "ArrowFunction", "FunctionExpression");
const fileOf = (node: Node): string => relative(root, node.getSourceFile().fileName);
const lineOf = (node: Node, offset = node.getStart()): number =>
  node.getSourceFile().getLineAndCharacterOfPosition(offset).line + 1;

function unwrap(node: Node | undefined): Node | undefined {
  const kinds = ["Parenthesized", "As", "Satisfies", "NonNull", "TypeAssertion"].map((kind) => `${kind}Expression`);
  return is(node, ...kinds) ? unwrap(node?.expression) : node;
}

function unitName(node: Node): string | undefined {
  const holdsFunction = isFunction(unwrap(node.initializer));
  if (is(node, "FunctionDeclaration") && node.body) return node.name?.getText() ?? "default";
  if (is(node, "VariableDeclaration") && is(node.name, "Identifier") && holdsFunction) return node.name?.getText();
  const isMethod = node.body && is(node, "Constructor", "MethodDeclaration", "GetAccessor", "SetAccessor");
  if (!(isMethod || (is(node, "PropertyDeclaration") && holdsFunction)) || !isClass(node.parent)) return undefined;
  const owner =
    node.parent.name ?? (is(node.parent.parent, "VariableDeclaration") ? node.parent.parent.name : undefined);
  return `${owner?.getText() ?? "default"}::${node.name?.getText() ?? "constructor"}`;
}

const nodes: Node[] = [];
const units: OuterUnit[] = [];
const targetOf = new Map<Node | undefined, Target>();

function collect(node: Node, isNested: boolean): void {
  nodes.push(node);
  const name = unitName(node);
  if (name && !isNested) units.push({ file: fileOf(node), name, line: lineOf(node), endLine: lineOf(node, node.end) });
  if (name && !is(node, "GetAccessor", "SetAccessor")) {
    const place = { file: fileOf(node), name, line: lineOf(node.name ?? node) };
    const target = { ...place, isConstructor: is(node, "Constructor"), isNested, callers: [], maybeCallers: [] };
    for (const each of [node, unwrap(node.initializer)].filter(isDefined)) targetOf.set(each, target);
  }
  node.forEachChild((child) => collect(child, isNested || name !== undefined));
}

function listSupertypes(declaration: Node, seen = new Set<Type>()): Set<Type> {
  for (const base of declaration.heritageClauses?.flatMap(({ types }) => types) ?? []) {
    const type = checker.getTypeAtLocation(base);
    if (seen.size < seen.add(type).size) for (const each of type.symbol?.declarations ?? []) listSupertypes(each, seen);
  }
  return seen;
}

/** For each member of an interface or a base class, the targets that implement or override it. */
function findImplementers(): Map<Node, Target[]> {
  const implementers = new Map<Node, Target[]>();
  for (const owner of nodes.filter(isClass)) {
    for (const type of listSupertypes(owner)) {
      for (const member of owner.members ?? []) {
        const inherited = (member.name && type.getProperty(member.name.getText())?.declarations) || [];
        for (const declaration of inherited) implementers.getOrInsert(declaration, []).push(...targetsAmong([member]));
      }
    }
  }
  return implementers;
}

function nameIn(node: Node): Node {
  return (is(node, "PropertyAccessExpression") ? node.name : node.argumentExpression) ?? node;
}

function declarationsOfSymbol(symbol: Declared | undefined): readonly Node[] {
  return (
    (symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)?.declarations ?? []
  );
}

function declarationsOf(node: Node | undefined): readonly Node[] {
  return node ? declarationsOfSymbol(checker.getSymbolAtLocation(nameIn(node))) : [];
}

function targetsAmong(declarations: readonly (Node | undefined)[]): Target[] {
  return unique(declarations.map((each) => targetOf.get(each)).filter(isDefined));
}

/** Follows `const g = f`, `{ f }` and `{ g: f }`. */
function followAliases(declarations: readonly Node[], depth = 0): Target[] {
  return (depth > MAX_ALIASES ? [] : declarations).flatMap((declaration) => {
    const value = unwrap(declaration.initializer);
    const isConstant = is(declaration, "VariableDeclaration") && declaration.parent.flags & ts.NodeFlags.Const;
    const isAlias =
      is(value, "Identifier", "PropertyAccessExpression") && (isConstant || is(declaration, "PropertyAssignment"));
    const next = is(declaration, "ShorthandPropertyAssignment")
      ? declarationsOfSymbol(checker.getShorthandAssignmentValueSymbol(declaration))
      : declarationsOf(isAlias ? value : undefined);
    const found = targetsAmong(next);
    return found.length > 0 ? found : followAliases(next, depth + 1);
  });
}

function typeOf(node: Node): Type {
  return checker.getNonNullableType(checker.getTypeAtLocation(node));
}

function calleeOf(node: Node): Node | undefined {
  const isBareDecorator = is(node, "Decorator") && !is(node.expression, "CallExpression");
  const isCall = is(node, "CallExpression", "NewExpression") || isBareDecorator;
  const isElement = is(node, "JsxOpeningElement", "JsxSelfClosingElement");
  const callee = unwrap(isCall ? node.expression : isElement ? node.tagName : node.tag);
  const forwards = is(callee, "PropertyAccessExpression") && /^(?:call|apply)$/.test(callee?.name?.getText() ?? "");
  const receiver = forwards ? callee?.expression : undefined;
  return receiver && typeOf(receiver).getCallSignatures().length > 0 ? unwrap(receiver) : callee;
}

/** What a callee may be, if only its type is known. */
function targetsByType(callee: Node, declarations: readonly Node[]): Target[] {
  const type = typeOf(callee);
  const signatures = ((type.isUnion() && type.types) || [type]).flatMap((each) => each.getCallSignatures());
  const fields = declarations.filter((each) => is(each, "PropertyDeclaration") && is(each.initializer, "Identifier"));
  return targetsAmong([
    ...signatures.map(({ declaration }) => declaration),
    ...fields.flatMap(({ initializer }) => declarationsOf(initializer)),
  ]);
}

for (const file of files) collect(program.getSourceFile(join(root, file)), false);
const implementers = findImplementers();
for (const node of nodes) {
  const callee = calleeOf(node);
  if (!callee) continue;
  const declarations = declarationsOf(callee);
  const arms = [callee.whenTrue, callee.whenFalse].flatMap((arm) => declarationsOf(unwrap(arm)));
  const bound =
    [targetsAmong(declarations), followAliases(declarations), targetsAmong(arms)].find(({ length }) => length > 0) ??
    [];
  const site = { file: fileOf(node), line: lineOf(nameIn(callee)) };
  const hasUnionReceiver = !is(node, "NewExpression") && new Set(declarations.map(({ symbol }) => symbol)).size > 1;
  for (const target of bound) target[hasUnionReceiver ? "maybeCallers" : "callers"].push(site);
  const byType = bound.length > 0 || isFunction(callee) ? [] : targetsByType(callee, declarations);
  const overrides = is(callee.expression, "SuperKeyword")
    ? []
    : declarations.flatMap((each) => implementers.get(each) ?? []);
  for (const target of [...byType, ...overrides]) if (!bound.includes(target)) target.maybeCallers.push(site);
}

const commit = runner.git("rev-parse", "HEAD");
const truth: Truth = {
  commit,
  tool: `TypeScript ${ts.version}`,
  directory,
  files,
  targets: unique(targetOf.values()),
  units,
};
await Bun.write(Bun.stdout, JSON.stringify(truth));
