/** Finds what a name means. A member comes before an extension, and an inner receiver before an outer one. */

import { type SourceText, type Term, t } from "../../dialect.ts";
import { plainName } from "../declarations.ts";
import { type Access, accessorKey, type KotlinWalker, memberKey } from "./walker.ts";

/** What a use of a name refers to, and the value that it has. They differ for a property's accessor. */
export interface Meaning {
  readonly target: Term;
  readonly value: Term;
}

function firstOf(meanings: readonly Meaning[]): Meaning {
  return {
    target: t.first(...meanings.map(({ target }) => target)),
    value: t.first(...meanings.map(({ value }) => value)),
  };
}

function plain(target: Term): Meaning {
  return { target, value: target };
}

function isProperty(access: Access): access is "get" | "set" {
  return access === "get" || access === "set";
}

/** The members of our own types, and the extensions that surely apply. A property's accessor comes first. */
function listOwn(of: Term, name: string, access: Access, extensions: Term): Meaning[] {
  const extension = t.extension(of, extensions);
  const member = plain(t.ownMember(of, memberKey(name, access)));
  if (!isProperty(access)) return [member, plain(extension)];
  // `getName` is the accessor of `name`, and not of `Name`.
  const accessor = /^[A-Z]/.test(name) ? t.NOTHING : t.ownMember(of, accessorKey(name, access));
  return [{ target: accessor, value: t.call(accessor) }, member, { target: extension, value: t.call(extension) }];
}

/** Where no declaration is known to apply: any member of that name, an accessor in Java, or one of the extensions. */
function guess(of: Term, name: string, access: Access, extensions: Term): Meaning {
  const value = t.member(of, memberKey(name, access));
  const other = isProperty(access) ? t.member(of, accessorKey(name, access)) : t.like(extensions);
  return { target: t.either(value, other, t.maybe(extensions)), value };
}

/** What is called or referred to may also be a property, though not one that only an accessor in Java makes. */
function listAccesses(access: Access): Access[] {
  return isProperty(access) ? [access] : [access, "get"];
}

/** `of.name`. */
export function findMember(walker: KotlinWalker, of: Term, written: SourceText, access: Access): Meaning {
  const name = plainName(written);
  const uses = listAccesses(access).map((use) => ({ use, extensions: walker.findExtensions(name, use, written) }));
  const meanings = uses.flatMap(({ use, extensions }) =>
    listOwn(of, name, use, extensions).slice(Number(use !== access)),
  );
  if (/^[A-Z]/.test(name)) meanings.push(plain(t.ownMember(of, t.typeKey(name))));
  const candidates = uses.slice(0, access === "any" ? 2 : 1).map(({ extensions }) => extensions);
  return firstOf([...meanings, guess(of, name, access, t.either(...candidates))]);
}

/** A name that stands alone. */
export function findBareName(walker: KotlinWalker, written: SourceText, access: Access): Meaning {
  const name = plainName(written);
  const variable = walker.findLocal(t.fieldKey(name), written);
  const meanings = [plain(walker.findLocal(memberKey(name, access), written) ?? t.NOTHING)];
  const candidates: Term[] = [];
  for (const use of variable ? [access] : listAccesses(access)) {
    const extensions = walker.findExtensions(name, use, written);
    candidates.push(extensions);
    for (const { value } of walker.receivers)
      meanings.push(...listOwn(value, name, use, extensions).slice(Number(use !== access)));
    meanings.push(...walker.listTopLevel(name, (each) => memberKey(each, use)).map(plain));
  }
  if (/^[A-Z]/.test(name)) {
    const type = walker.file.lookUp(t.typeKey(name), written.start);
    // A name in capitals that is no class of ours is rather a constant of a receiver that we do not know.
    const other = /[a-z]/.test(name) ? t.NOTHING : t.unbound(name);
    // A companion's `invoke` looks like a constructor.
    const invoke = isProperty(access) ? t.NOTHING : t.maybe(t.ownMember(type, memberKey("invoke", access)));
    meanings.push(plain(t.either(type, other, invoke)));
  }
  // An import that leads to nothing of ours names something of a dependency's.
  const home = walker.isImported(name) ? t.external(name) : t.UNKNOWN;
  return firstOf([...meanings, variable ? plain(variable) : guess(home, name, access, t.either(...candidates))]);
}
