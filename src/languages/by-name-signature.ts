/** Signatures and calls in the languages that are resolved by name. Their grammars differ only in the names of nodes. */

import {
  ancestors,
  type Call,
  type Parameter,
  type Qualified,
  type Signature,
  type SignatureRules,
  type SyntaxNode,
} from "./signature.ts";

interface Options {
  /** Undefined for a node that takes no argument. */
  parameter(node: SyntaxNode): Parameter | undefined;
  /** Corrects the signature that the parameters give, or returns undefined if it says nothing. */
  adjust?(signature: Signature, declaration: SyntaxNode): Signature | undefined;
  /** Matches an argument that may stand for several. */
  readonly spread: RegExp;
}

const DECLARATIONS =
  /^(?:function_declarator|function_definition|method_declaration|constructor_declaration|method|singleton_method)$/;
const CALLS = /^(?:call|invocation_expression|(?:\w+_)?call_expression|new_expression|object_creation_expression)$/;

export function signaturesByName({ parameter, adjust = (signature) => signature, spread }: Options): SignatureRules {
  const readSignature = ({ nameNode, type }: Qualified): Signature | undefined => {
    const node = ancestors(nameNode)
      .slice(0, 3)
      .find((outer) => DECLARATIONS.test(outer.type));
    if (!node || (type !== "function" && type !== "method")) return undefined;
    const list = node.items("parameters");
    if (list.some((each) => /^(?:preproc|ERROR)/.test(each.type))) return undefined;
    return adjust({ parameters: list.flatMap((each) => parameter(each) ?? []) }, node);
  };
  const readCall = (name: SyntaxNode): Call | undefined => {
    const node = ancestors(name)
      .slice(0, 3)
      .find((outer) => CALLS.test(outer.type));
    const list = node?.field("arguments") ?? node?.child("arguments");
    if (!node || !list || !/^\s*$/.test(name.source.slice(name.end, list.start)) || name.end > list.start)
      return undefined;
    const given = list.operands.filter(({ type }) => type !== "block_argument");
    if (given.some(({ type, text }) => /^(?:preproc|ERROR)/.test(type) || spread.test(text))) return undefined;
    const keywords = given.flatMap(
      (each) => (/^(?:argument|pair)$/.test(each.type) && (each.name ?? each.field("key"))?.text) || [],
    );
    return { node, positional: given.length - keywords.length, keywords };
  };
  return {
    signatures(declaration) {
      const signatures = [declaration, declaration.prototype ?? []].flat().map(readSignature);
      return signatures.every((each) => each !== undefined) ? signatures : undefined;
    },
    call: readCall,
    isByName: true,
  };
}
