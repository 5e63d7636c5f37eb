import { posix } from "node:path";
import { type ClueRules, importTag, listWords, PICKS_MEMBERS, packageKey } from "../../dialect.ts";
import { PACKAGE_FILE } from "../imports.ts";

/** Any `getattr` but one of a plain name with a plain string. */
const PICK = /\bgetattr\s*\((?!\s*[\w.]+,\s*["']\w*["']\s*[,)])/;
const IMPORT = /(?:\bfrom\b([\w. \t]+))?\bimport\b[ \t]*(\((?:#.*|[^)])*|(?:\\\n|.)*)/g;

function parseModulePath(path: string): { dir: string; name: string } {
  return posix.parse(path.replace(PACKAGE_FILE, ".py"));
}

export function nameModule(path: string): string {
  return parseModulePath(path).name;
}

/** A folder without `__init__.py` is a package too, whose members are its modules. */
export function listModuleKeys(path: string): { name: string; folder: string; member: string } {
  const { dir, name } = parseModulePath(path);
  const folder = packageKey("folder", dir || ".");
  return { name: packageKey("python", name), folder, member: `${folder} ${name}` };
}

export const clues: ClueRules = {
  *scan(text, path) {
    yield* Object.values(listModuleKeys(path));
    if (PICK.test(text)) yield PICKS_MEMBERS;
    for (const [, source = "", names = ""] of text.matchAll(IMPORT)) {
      const modules = !names.startsWith("*") ? names : /\w/.test(source) ? source : posix.dirname(path);
      yield* listWords(modules).map(importTag);
    }
  },
  ofPublisher: (key) => (/^(?:python|folder) /.test(key) ? [key] : undefined),
  nameModule,
};
