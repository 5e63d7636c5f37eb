// Prints the calls of a directory as pyright binds them. Tests are left out.
// Usage: bun scripts/benchmarks/call-graph/truth-python.ts REPOSITORY DIRECTORY TOOLS > TRUTH.json
// TOOLS is a folder in which `npm install pyright@1.1.414` was run. The first `python` on PATH should have the
// repository's dependencies.
import { readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { python } from "../../../src/languages/python/index.ts";
import { lineIndex } from "../../../src/syntax/lines.ts";
import { withTree } from "../../../src/syntax/parser.ts";
import { copyTree, type SyntaxNode } from "../../../src/syntax/tree.ts";
import { Runner } from "../scale/runner.ts";
import type { OuterUnit, Target, Truth } from "./truth.ts";

/** Lines count from 1, and columns from 0. */
interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

interface Class {
  readonly name: string;
  readonly basePositions: readonly Position[];
  readonly bases: Class[];
  readonly methods: Map<string, Target>;
}

interface Definition {
  readonly uri: string;
  readonly range: { readonly start: { readonly line: number; readonly character: number } };
}

const [repository, directory, tools] = Bun.argv.slice(2);
if (!repository || !directory || !tools) throw new Error("usage: truth-python.ts REPOSITORY DIRECTORY TOOLS");
const root = resolve(repository);
const runner = new Runner(root);
const pyright = resolve(tools, "node_modules/pyright");
const files = runner
  .git("ls-files", "-z", "--", directory)
  .split("\0")
  .filter((file) => file.endsWith(".py") && !/(?:^|\/)test_[^/]*$/.test(file));

const server = Bun.spawn(["node", join(pyright, "langserver.index.js"), "--stdio"], { stdin: "pipe" });
const replies = readMessages(server.stdout);

async function* readMessages(
  stream: ReadableStream<Uint8Array>,
): AsyncGenerator<{ id?: unknown; method?: string; result?: unknown }> {
  let buffer = Buffer.alloc(0);
  for await (const chunk of stream) {
    buffer = Buffer.concat([buffer, chunk]);
    for (;;) {
      const start = buffer.indexOf("\r\n\r\n") + 4;
      const end = start + Number(/\d+/.exec(buffer.toString("latin1", 0, start))?.[0]);
      if (start < 4 || buffer.length < end) break;
      yield JSON.parse(buffer.toString("utf8", start, end));
      buffer = buffer.subarray(end);
    }
  }
}

function send(message: object): void {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  server.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  server.stdin.flush();
}

async function request(method: string, params: object): Promise<unknown> {
  send({ id: "request", method, params });
  for (;;) {
    const { done, value } = await replies.next();
    if (done) throw new Error("pyright stopped");
    if (!value.method) return value.result;
    if (value.id !== undefined) send({ id: value.id, result: null });
  }
}

const uriOf = (file: string): string => pathToFileURL(join(root, file)).href;
const keyOf = ({ file, line, column }: Position): string => `${file}:${line}:${column}`;

async function findDefinitions({ file, line, column }: Position): Promise<string[]> {
  const params = { textDocument: { uri: uriOf(file) }, position: { line: line - 1, character: column } };
  const found = (await request("textDocument/definition", params)) as Definition[] | null;
  return (found ?? []).map(({ uri, range: { start } }) =>
    keyOf({ file: relative(root, fileURLToPath(uri)), line: start.line + 1, column: start.character }),
  );
}

const units: OuterUnit[] = [];
const targetAt = new Map<string, Target>();
const classAt = new Map<string, Class>();
const sites: (Position & { readonly isSuper: boolean; readonly isDecorator: boolean })[] = [];

function collect(file: string, text: string, module: SyntaxNode): void {
  const lineOf = lineIndex(text);
  const positionOf = ({ start }: SyntaxNode): Position => ({
    file,
    line: lineOf(start),
    column: start - text.lastIndexOf("\n", start) - 1,
  });
  const lastName = (node: SyntaxNode | undefined): Position[] => {
    const named = node?.type === "subscript" ? node.field("value") : node;
    const name = named?.type === "attribute" ? named.field("attribute") : named;
    return name?.type === "identifier" ? [positionOf(name)] : [];
  };
  /** The `@overload` signatures that wait for their implementation. */
  let stubs: string[] = [];
  const addFunction = (node: SyntaxNode, name: SyntaxNode, isNested: boolean, owner: Class | undefined): void => {
    const whole = node.within("decorated_definition") ?? node;
    const decorators = whole.operands.flatMap(({ type, text }) => (type === "decorator" ? text : [])).join(" ");
    const qualified = owner ? `${owner.name}::${name.text}` : name.text;
    if (!isNested) units.push({ file, name: qualified, line: lineOf(whole.start), endLine: lineOf(whole.end - 1) });
    if (/\b(?:property|cached_property|setter|deleter)\b/.test(decorators)) return;
    stubs.push(keyOf(positionOf(name)));
    if (/\boverload\b/.test(decorators)) return;
    const isConstructor = owner !== undefined && name.text === "__init__";
    const target = {
      file,
      name: qualified,
      line: lineOf(name.start),
      isConstructor,
      isNested,
      callers: [],
      maybeCallers: [],
    };
    for (const key of stubs) targetAt.set(key, target);
    stubs = [];
    owner?.methods.set(name.text, target);
  };
  const visit = (node: SyntaxNode, isNested: boolean, owner: Class | undefined): void => {
    const isDecorator = node.type === "decorator";
    const callee = isDecorator ? node.operands[0] : node.type === "call" ? node.field("function") : undefined;
    for (const position of lastName(callee))
      sites.push({ ...position, isDecorator, isSuper: callee?.text.startsWith("super(") === true });
    const isFunction = node.type === "function_definition";
    let inner = isFunction ? undefined : owner;
    if (node.name && isFunction) addFunction(node, node.name, isNested, owner);
    if (node.name && node.type === "class_definition") {
      inner = {
        name: node.name.text,
        basePositions: node.items("superclasses").flatMap(lastName),
        bases: [],
        methods: new Map(),
      };
      classAt.set(keyOf(positionOf(node.name)), inner);
    }
    for (const child of node.operands) visit(child, isNested || isFunction, inner);
  };
  visit(module, false, undefined);
}

const rootUri = pathToFileURL(root).href;
await request("initialize", {
  processId: process.pid,
  rootUri,
  capabilities: {},
  workspaceFolders: [{ uri: rootUri, name: "root" }],
});
send({ method: "initialized", params: {} });
send({ method: "workspace/didChangeConfiguration", params: { settings: {} } });
for (const file of files) {
  const text = readFileSync(join(root, file), "utf8");
  send({
    method: "textDocument/didOpen",
    params: { textDocument: { uri: uriOf(file), languageId: "python", version: 1, text } },
  });
  await withTree(python, text, (tree) => {
    for (const module of copyTree(tree, text).nodes.slice(0, 1)) collect(file, text, module);
  });
}

for (const type of classAt.values()) {
  for (const position of type.basePositions) {
    const bases = (await findDefinitions(position)).flatMap((key) => classAt.get(key) ?? []);
    type.bases.push(...bases.filter((base) => base !== type));
  }
}
const ancestorsOf = ({ bases }: Class): Class[] => bases.flatMap((base) => [base, ...ancestorsOf(base)]);
const overridesOf = new Map<Target | undefined, Target[]>();
for (const type of classAt.values()) {
  for (const base of ancestorsOf(type))
    for (const [name, method] of type.methods) overridesOf.getOrInsert(base.methods.get(name), []).push(method);
}

for (const { isSuper, isDecorator, ...position } of sites) {
  for (const target of (await findDefinitions(position)).flatMap((key) => targetAt.get(key) ?? [])) {
    const { file, line } = position;
    // Tools disagree on whether the decorated function or the module calls a bare decorator.
    if (isDecorator) target.maybeCallers.push({ file, line }, { file, line: 0 });
    else target.callers.push({ file, line });
    for (const override of (!isSuper && overridesOf.get(target)) || []) override.maybeCallers.push({ file, line });
  }
}
server.kill();

const { version } = await Bun.file(join(pyright, "package.json")).json();
const targets = [...new Set(targetAt.values())];
const truth: Truth = {
  commit: runner.git("rev-parse", "HEAD"),
  tool: `pyright ${version}`,
  directory,
  files,
  targets,
  units,
};
await Bun.write(Bun.stdout, JSON.stringify(truth));
