// Plants dead private functions in a scratch clone, and counts how many of them `unused` lists.
// Half are named after a word of the repository's own code, as real dead code is, and a third of all are recursive.
// Usage: bun scripts/benchmarks/call-graph/planted.ts REPOSITORY [SEED]
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join, resolve } from "node:path";
import * as fc from "fast-check";
import { Runner, ULTRAGIT } from "../scale/runner.ts";

const COUNT = 100;
const VERBS = ["build", "check", "find", "format", "load", "make", "parse", "read", "update", "write"];

/** By extension, a file's text with one more function, whose body is given. */
const PLANTERS: Readonly<Record<string, (text: string, name: string, body: string) => string>> = {
  ".ts": (text, name, body) => `${text}\nfunction ${name}(): void { ${body} }\n`,
  ".js": (text, name, body) => `${text}\nfunction ${name}() { ${body} }\n`,
  ".vue": (text, name, body) => text.replace("</script>", `\nfunction ${name}() { ${body} }\n</script>`),
  ".go": (text, name, body) => `${text}\nfunc ${name}() { ${body} }\n`,
  ".rs": (text, name, body) => `${text}\nfn ${name}() { ${body} }\n`,
};

const [repository, seed = "1"] = Bun.argv.slice(2);
if (!repository) throw new Error("usage: planted.ts REPOSITORY [SEED]");
const scratch = mkdtempSync(join(tmpdir(), "ultragit-planted-"));
try {
  new Runner(scratch).git("clone", "-q", resolve(repository), ".");
  const runner = new Runner(scratch);
  const read = (file: string): string => readFileSync(join(scratch, file), "utf8");
  const sources = runner
    .git("ls-files", "-z", "--stage")
    .split("\0")
    .flatMap((entry) => /^100.*\t(.*)/s.exec(entry)?.[1] ?? [])
    .filter((file) => extname(file) in PLANTERS && !file.endsWith(".d.ts"));
  const isWritten = (text: string): boolean => !/DO NOT EDIT|@generated/.test(text.slice(0, 500));
  const hosts = sources.filter(
    (file) => isWritten(read(file)) && (extname(file) !== ".vue" || read(file).includes("</script>")),
  );
  const choices = fc.noBias(
    fc.record({ host: fc.constantFrom(...hosts), verb: fc.constantFrom(...VERBS), pick: fc.nat() }),
  );
  const sample = await fc.sample(choices, { seed: Number(seed), numRuns: COUNT });

  const planted = new Set<string>();
  for (const [index, { host, verb, pick }] of sample.entries()) {
    const text = read(host);
    const nouns = text.match(/\b[a-z]{4,12}\b/g) ?? [];
    const noun = index % 2 === 0 ? (nouns[pick % nouns.length] ?? "value") : `stale${index}`;
    const name = host.endsWith(".rs") ? `${verb}_${noun}` : verb + noun.charAt(0).toUpperCase() + noun.slice(1);
    // A name that the file already has would be a duplicate, or in use.
    if (new RegExp(`\\b${name}\\b`).test(text)) continue;
    writeFileSync(
      join(scratch, host),
      PLANTERS[extname(host)]?.(text, name, index % 3 === 0 ? `${name}()` : "") ?? text,
    );
    planted.add(`${host}::${name}`);
  }

  const { nodes }: { nodes: { id: string }[] } = JSON.parse(runner.run([ULTRAGIT, "unused", "--format", "json"]));
  const listed = new Set(nodes.map(({ id }) => id));
  for (const id of planted.difference(listed)) console.log(`missed: ${id}`);
  for (const id of listed.difference(planted)) console.log(`also listed: ${id}`);
  console.log(`found ${planted.intersection(listed).size} of ${planted.size} planted functions`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
