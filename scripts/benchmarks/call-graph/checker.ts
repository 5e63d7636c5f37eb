/** The part of TypeScript 5's API that `truth-typescript.ts` uses. That version is not a dependency of this project. */

export interface Node {
  readonly kind: number;
  readonly flags: number;
  readonly end: number;
  readonly parent: Node;
  readonly name?: Node;
  readonly body?: Node;
  readonly initializer?: Node;
  readonly expression?: Node;
  readonly argumentExpression?: Node;
  readonly tag?: Node;
  readonly tagName?: Node;
  readonly whenTrue?: Node;
  readonly whenFalse?: Node;
  readonly members?: readonly Node[];
  readonly heritageClauses?: readonly { readonly types: readonly Node[] }[];
  readonly symbol?: Declared;
  getText(): string;
  getStart(): number;
  getSourceFile(): { fileName: string; getLineAndCharacterOfPosition(offset: number): { line: number } };
  forEachChild(visit: (child: Node) => void): void;
}

export interface Declared {
  readonly flags: number;
  readonly declarations?: readonly Node[];
}

export interface Type {
  readonly symbol?: Declared;
  readonly types?: readonly Type[];
  isUnion(): boolean;
  getProperty(name: string): Declared | undefined;
  getCallSignatures(): readonly { readonly declaration?: Node }[];
}

interface Checker {
  getTypeAtLocation(node: Node): Type;
  getNonNullableType(type: Type): Type;
  getSymbolAtLocation(node: Node): Declared | undefined;
  getAliasedSymbol(symbol: Declared): Declared;
  getShorthandAssignmentValueSymbol(node: Node): Declared | undefined;
}

export interface TypeScript {
  readonly version: string;
  readonly sys: { readFile: unknown };
  readonly SyntaxKind: Readonly<Record<string, number>>;
  readonly SymbolFlags: { readonly Alias: number };
  readonly NodeFlags: { readonly Const: number };
  readConfigFile(path: string, read: unknown): { config: unknown };
  parseJsonConfigFileContent(config: unknown, sys: unknown, folder: string): { options: object };
  createProgram(files: string[], options: object): { getTypeChecker(): Checker; getSourceFile(path: string): Node };
}
