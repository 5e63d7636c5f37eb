import { type Language, languageOf } from "../../languages/index.ts";
import type { Access, Export, Import, Signature, SignatureRules, TypeDeclaration } from "../../languages/signature.ts";
import { UltragitError } from "../../support/errors.ts";
import { lazy, memoize } from "../../support/lazy.ts";
import { collectDeclarations } from "../../syntax/collect.ts";
import { type LineOf, lineIndex } from "../../syntax/lines.ts";
import { withTree } from "../../syntax/parser.ts";
import { decodeSource } from "../../syntax/text.ts";
import { copyTree, type SyntaxNode } from "../../syntax/tree.ts";
import { defineFact } from "../../workspace/cache.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";

export interface CodeFile {
  readonly path: string;
  readonly blob: string;
  readonly text: string;
  readonly lineOf: LineOf;
  readonly language: Language;
  readonly rules: SignatureRules;
}

export interface ParsedFile extends CodeFile {
  readonly nodes: readonly SyntaxNode[];
  /** The tokens that spell a name, outside comments and strings. */
  tokens(name: string): readonly SyntaxNode[];
  imports(): readonly Import[];
}

export interface Declaration {
  readonly name: string;
  readonly line: number;
  readonly signatures?: readonly Signature[] | undefined;
  readonly implementation?: Signature | undefined;
  readonly access?: Access | undefined;
}

/** All that other code can rely on in a file. */
export interface Declarations {
  readonly units: readonly Declaration[];
  readonly types: readonly TypeDeclaration[];
  readonly exports: readonly Export[];
}

const DECLARATIONS = defineFact<[path: string, blob: string], Declarations>("declarations");
const BY_NAME: SignatureRules = { signatures: () => undefined, call: () => undefined, isByName: true };
const NOTHING: Declarations = { units: [], types: [], exports: [] };
/** A tree takes about a hundred times the memory of its text. */
const TREES_KEPT = 32;

/** Reads and parses the files of one side of a diff. A file that cannot be read or parsed counts as absent. */
export class Reader {
  readonly #trees = new Map<string, Promise<ParsedFile | undefined>>();

  constructor(
    private readonly workspace: Workspace,
    readonly snapshot: Snapshot,
  ) {}

  readonly file = memoize(async (path: string): Promise<CodeFile | undefined> => {
    const content = await this.snapshot.read(path);
    const text = content?.bytes && decodeSource(content.bytes);
    const language = languageOf(path, text);
    if (!content || text === undefined || !language) return undefined;
    const rules = (await language.loadSignatures?.())?.rules ?? BY_NAME;
    const lines = lazy(() => lineIndex(text));
    return { path, blob: content.blob, text, language, rules, lineOf: (offset) => lines()(offset) };
  });

  parse(path: string): Promise<ParsedFile | undefined> {
    const parsed = this.#trees.get(path) ?? this.file(path).then((file) => file && parseFile(file));
    this.#trees.delete(path);
    this.#trees.set(path, parsed);
    if (this.#trees.size > TREES_KEPT) this.#trees.delete(this.#trees.keys().next().value ?? "");
    return parsed;
  }

  readonly declarations = memoize(async (path: string): Promise<Declarations> => {
    const file = await this.file(path);
    if (!file?.language.loadSignatures) return NOTHING;
    const read = async (): Promise<Declarations> => {
      const parsed = await this.parse(path);
      return parsed ? readDeclarations(parsed) : NOTHING;
    };
    return this.workspace.cache.remember(DECLARATIONS(path, file.blob), read);
  });
}

async function parseFile(file: CodeFile): Promise<ParsedFile | undefined> {
  try {
    const { nodes } = await withTree(file.language, file.text, (root, { text }) => copyTree(root, text));
    const isName = ({ named, children, type }: SyntaxNode): boolean =>
      named && children.length === 0 && /(?:identifier|name|constant|word|pattern)$/.test(type);
    const names = lazy(() => Map.groupBy(nodes.filter(isName), ({ text }) => text));
    const imports = lazy(() => nodes.flatMap((node) => (node.named && file.rules.imports?.(node)) || []));
    return { ...file, nodes, imports, tokens: (name) => names().get(name) ?? [] };
  } catch (error) {
    // The diff and the graph warn of a file that takes too long to parse.
    if (error instanceof UltragitError) return undefined;
    throw error;
  }
}

function readDeclarations({ path, text, language, rules, nodes, lineOf }: ParsedFile): Declarations {
  const units = collectDeclarations(language, { nodes, comments: [], errors: [] }, text).map((unit) => ({
    name: unit.name,
    line: lineOf(unit.nameNode.start),
    signatures: rules.signatures(unit),
    implementation: rules.implementation?.(unit),
    access: rules.access?.(unit),
  }));
  const types = nodes.flatMap((node) => (node.named && rules.type?.(node)) || []);
  return { units, types, exports: (nodes[0] && rules.exports?.(nodes[0], path)) ?? [] };
}
