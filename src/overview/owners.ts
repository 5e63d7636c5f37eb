import { isDefined, unique } from "../support/collections.ts";
import { matchesAnyPattern } from "../support/paths.ts";
import { decodeSource } from "../syntax/text.ts";
import type { Snapshot } from "../workspace/snapshot.ts";

/** Where GitHub and GitLab look, in their order. */
const LOCATIONS = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];
/** GitLab's `[Name]`, `^[Name]` or `[Name][2]`, which may be followed by the section's default owners. */
const SECTION = /^\^?\[[^\]]+\](?:\[\d+\])?(?=\s|$)/;

interface Rule {
  readonly section: string;
  readonly owners: readonly string[];
  matches(path: string): boolean;
}

/** The owners of these files by CODEOWNERS, those with the most files first. */
export async function findOwners(snapshot: Snapshot, files: readonly string[]): Promise<string[]> {
  const [content] = (await Promise.all(LOCATIONS.map((path) => snapshot.read(path)))).filter(isDefined);
  const rules = parseRules((content?.bytes && decodeSource(content.bytes)) ?? "");
  const sections = [...Map.groupBy(rules, ({ section }) => section).values()];
  // Within a section the last matching rule wins, even if it names nobody.
  const owners = files.flatMap((file) =>
    unique(sections.flatMap((section) => section.findLast((rule) => rule.matches(file))?.owners ?? [])),
  );
  return [...Map.groupBy(owners, (owner) => owner)].sort(([, a], [, b]) => b.length - a.length).map(([owner]) => owner);
}

function parseRules(text: string): Rule[] {
  let section = { name: "", owners: [] as string[] };
  return text.split("\n").flatMap((whole) => {
    const line = whole.replace(/(?:^|\s)#.*/, "").trim();
    const header = SECTION.exec(line)?.[0];
    const [pattern, ...owners] = header ? [header, ...splitWords(line.slice(header.length))] : splitWords(line);
    if (header) section = { name: header.toLowerCase(), owners };
    if (header || !pattern) return [];
    // Unlike in .gitignore, `docs/*` does not cover the folders below.
    const matches = /\/\*$/.test(pattern) ? matchDirectChildren(pattern) : matchesAnyPattern([pattern]);
    return [{ section: section.name, owners: owners.length > 0 ? owners : section.owners, matches }];
  });
}

function matchDirectChildren(pattern: string): (path: string) => boolean {
  const glob = new Bun.Glob(pattern.replace(/^\//, ""));
  return (path) => glob.match(path);
}

/** A backslash keeps a space within a word. */
function splitWords(line: string): string[] {
  return line.match(/(?:\\.|\S)+/g) ?? [];
}
