import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

const modules = join(import.meta.dir, "../../../node_modules");

const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i;

/** The packages whose licence is named in their manifest, but whose text they do not ship. */
const TEXT_KEPT_IN: Readonly<Record<string, string>> = {
  "Apache-2.0": join(modules, "typescript/LICENSE"),
};

/** LanceDB's own list of what is linked into its addon. */
export const ADDON_NOTICES: string = join(modules, "@lancedb/lancedb/RUST_THIRD_PARTY_LICENSES.html");

/** The licence of the runtime, and of each package that one of the bundled files comes from. */
export function noticesFor(bundledFiles: readonly string[]): string {
  const folders = bundledFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(resolve(file))?.[0] ?? []);
  const runtime = readFileSync(join(modules, "bun-types/docs/project/license.mdx"), "utf8").replace(/^---.*?---/s, "");
  return [
    "ultragit contains the software below. LANCEDB-NOTICES.html lists what is linked into LanceDB's native addon.\n",
    notice(`Bun ${Bun.version} (MIT), https://github.com/oven-sh/bun`, runtime),
    ...[...new Set(folders)].sort().map(packageNotice),
  ].join("\n");
}

function packageNotice(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const own = readdirSync(folder).filter((file) => NOTICE_FILE.test(file));
  const paths = own.sort().map((file) => join(folder, file));
  // A header names a licence without giving its terms.
  if (own.every((file) => /header|notice/i.test(file))) {
    const standard = TEXT_KEPT_IN[license];
    if (!standard) throw new Error(`${name} is bundled, but ships no text of its licence (${license})`);
    paths.push(standard);
  }
  return notice(`${name} ${version} (${license})`, paths.map((path) => readFileSync(path, "utf8")).join("\n"));
}

function notice(title: string, text: string): string {
  const rule = "=".repeat(80);
  return `${rule}\n${title}\n${rule}\n\n${text.trim()}\n`;
}
