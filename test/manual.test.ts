import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { replay } from "../scripts/lib/transcript.ts";
import { BINARY, Sandbox } from "./support/sandbox.ts";

const root = join(import.meta.dir, "..");
const pageAt = (name) => readFileSync(join(root, name), "utf8");

/** Ids and dates differ from run to run. */
const masked = (page) => page.replace(/\b[0-9a-f]{7,40}\b/g, "ID").replace(/\b\d{4}(-\d\d){1,2}\b/g, "DATE");

test("the commands of the guide, the README and the scripting page run, and print what those pages show", async () => {
  const demo = new Sandbox();
  const manual = new Sandbox();
  manual.write({ "man1/git-log.1": ".TH GIT-LOG 1\n.SH NAME\ngit-log \\- Show commit logs\n.SH SYNOPSIS\ngit log\n" });
  const env = { ...demo.env, PATH: dirname(BINARY) + delimiter + demo.env.PATH, MANPATH: manual.dir };
  for (const name of ["docs/guide.md", "README.md", "docs/scripting.md"]) {
    const { page } = await replay(pageAt(name), { cwd: demo.dir, env });
    expect(masked(page)).toBe(masked(pageAt(name)));
  }
  expect(demo.json("read", "src").regions.length).toBeGreaterThan(2);
});

test("every link in the manual leads to a file, and to a heading of it", () => {
  const slugsOf = (page) =>
    [...page.matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const pages = ["README.md", ...new Bun.Glob("docs/*.md").scanSync(root)];
  const links = pages.flatMap((name) =>
    [...pageAt(name).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, file, slug]) => ({
      name,
      target: file ? join(dirname(name), file) : name,
      slug,
    })),
  );
  expect(links.length).toBeGreaterThan(10);
  expect(
    links.filter(
      ({ target, slug }) => !existsSync(join(root, target)) || (slug && !slugsOf(pageAt(target)).includes(slug)),
    ),
  ).toEqual([]);
});
