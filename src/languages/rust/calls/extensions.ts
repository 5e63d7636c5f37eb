/** An *extension trait* adds methods to types from elsewhere, whose own methods are unknown. Its calls are only possible. */

import { type Extraction, type Shape, type SyntaxNode, type Term, t } from "../../dialect.ts";

function extensionKey(name: string): string {
  return `extension ${name}`;
}

function lastName(type: string): string | undefined {
  return /(\w+)\s*(?:<|$)/.exec(type)?.[1];
}

/** Whether a trait is named as one, or an `impl` beside it is for a type that this file does not declare. */
function isExtension({ declarations }: Extraction, trait: SyntaxNode): boolean {
  const name = trait.fieldText("name");
  const isForeign = (item: SyntaxNode): boolean => {
    if (item.type !== "impl_item" || lastName(item.fieldText("trait")) !== name) return false;
    // `impl<T: Read> Read for &mut T` only forwards.
    const forwards = item.fieldText("type_parameters").split(/\W/).includes(name);
    const type = lastName(item.fieldText("type"));
    return !forwards && !declarations.some(({ unit }) => unit.name === type);
  };
  return name.endsWith("Ext") || (trait.parent?.operands.some(isForeign) ?? false);
}

export function publishExtensions(file: Extraction, trait: SyntaxNode, { members }: Shape): void {
  if (isExtension(file, trait)) for (const [name, value] of members) file.publish(extensionKey(name), value);
}

/** Records a use of the method in `receiver.name(…)`. */
export function useMethod(file: Extraction, receiver: Term, name: SyntaxNode | undefined): Term {
  if (!name) return t.UNKNOWN;
  // A method that one of our types has hides every extension.
  const extension = t.first(t.like(t.ownMember(receiver, name.text)), t.published(extensionKey(name.text)));
  if (receiver !== t.UNKNOWN) file.call(t.maybe(extension), name, "");
  return file.member(receiver, name);
}
