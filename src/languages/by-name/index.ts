/**
 * Dialects for languages whose variables' types we do not follow. A name is resolved through the classes and namespaces
 * around it and the file's imports. One that is not found that way may mean any unit of that name.
 */

import { bareName } from "../../syntax/anchors.ts";
import type { ClueRules, Dialect, Rules, SyntaxNode, Term } from "../dialect.ts";
import { byWord, listWords, recipe, t } from "../dialect.ts";
import { markAttributed } from "./attributes.ts";
import type { Naming } from "./symbols.ts";
import { NameWalker } from "./walker.ts";

export type { Namespace, Naming } from "./symbols.ts";
export type { NameWalker };

/** The parent nodes under which an identifier declares a local variable. */
const DECLARING =
  /^(?:\w*parameters?|(?:variable|reference)_declarator|assignment|foreach_statement|declaration_(?:pattern|expression)|catch_declaration)$/;

/** Whether an identifier declares something. If it is a variable, it hides other names from here on. */
export function declares({ file, locals }: NameWalker, node: SyntaxNode): boolean {
  if (file.unitAt(node) !== undefined) return true;
  const isUse = /^(?:right|type|value)$/.test(node.role ?? "") || node.previous?.type === "=";
  if (node.role !== "declarator" && (isUse || !DECLARING.test(node.parent?.type ?? ""))) return false;
  let declaration = node.parent;
  while (declaration?.type.endsWith("_declarator")) declaration = declaration.parent;
  if (node.type === "identifier") locals?.set(node.text, declaration?.fieldText("type") ?? "");
  return true;
}

export function identifier(walker: NameWalker, node: SyntaxNode): Term | undefined {
  return declares(walker, node) ? undefined : walker.useName(node);
}

export function functionScope(walker: NameWalker, node: SyntaxNode): undefined {
  walker.with("locals", new Map(walker.locals), () => walker.visitParts(node));
}

/** A call whose callee is an expression in the role `function`. */
export function invocation(walker: NameWalker, node: SyntaxNode): undefined {
  const [written, list] = [node.field("function"), node.field("arguments")];
  if (written) walker.call(walker.visit(written), written, list?.operands.length ?? 0);
  walker.visit(list);
}

/** A member of an unknown receiver. */
export function looseMember(walker: NameWalker, node: SyntaxNode): Term | undefined {
  return declares(walker, node) ? undefined : walker.file.use(t.unbound(bareName(node.text).replace(/^:/, "")), node);
}

interface Options extends Naming, Pick<Dialect, "locate"> {
  readonly rules: Rules<NameWalker>;
  readonly clues?: Partial<ClueRules>;
}

export function byName(options: Options): Dialect {
  const rules = byWord(options.rules);
  return {
    family: options.family,
    hoisted: true,
    library: recipe.NO_LIBRARY,
    clues: {
      *scan(text, path) {
        if (options.constructorName && /\bnew\b/.test(text)) yield options.constructorName;
        yield* options.clues?.scan?.(text, path) ?? [];
      },
      ofPublisher(key) {
        if (!key.startsWith(`${options.family} `)) return undefined;
        const name = key.slice(options.family.length).replace(/^ \(\w+\)/, "");
        return options.clues?.ofPublisher?.(key) ?? listWords(name);
      },
    },
    locate: options.locate,
    extract(root, file) {
      const walker = new NameWalker(file, root, rules, options);
      walker.visit(root);
      walker.linkDeclarations();
      markAttributed(file);
    },
  };
}
