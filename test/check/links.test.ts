import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { check, edit } from "./support.ts";

const COMMENT = "// Keep in sync with decode() in src/decode.ts.\n";
const FILLER = Array.from({ length: 120 }, (_, n) => `option${n}: ${n}\n`).join("");
const repo = Sandbox.repo({
  "src/encode.ts": `${COMMENT}export function encode(n) {\n  return n + 1;\n}\n\nexport function spare() {\n  return 0;\n}\n`,
  "src/decode.ts": "export function decode(n) {\n  return n - 1;\n}\n\nexport function other() {\n  return 5;\n}\n",
  "colors.py": '# LINT.IfChange\nRED = "r"\n# LINT.ThenChange(colors.css)\nSIZE = 3\n',
  "colors.css": ".r { color: red }\n",
  "port.go": "package main\n\n// Keep in sync with deploy.yaml.\nconst listenPort = 8080\n",
  "deploy.yaml": `${FILLER}port: 8080\n`,
});

function linksAfter(...edits) {
  repo.git("checkout", "-q", ".");
  for (const [file, from, to] of edits) edit(repo, file, from, to);
  const { status, findings } = check(repo, "--fail-on", "links");
  expect(status).toBe(findings.length > 0 ? 3 : 0);
  return findings.map(({ kind, file, line, related }) => `${kind} ${file}:${line} ${related[0].file}`);
}

const ENCODE = ["src/encode.ts", "n + 1", "n + 2"];
const DECODE = ["src/decode.ts", "n - 1", "n - 2"];

test("changing either side alone fails, and changing both passes", () => {
  expect(linksAfter(ENCODE)).toEqual(["links src/encode.ts:3 src/decode.ts"]);
  expect(check(repo).findings[0].quote).toBe("Keep in sync with decode() in src/decode.ts.");
  expect(linksAfter(DECODE)).toEqual(["links src/decode.ts:2 src/encode.ts"]);
  expect(linksAfter(ENCODE, DECODE)).toEqual([]);
});

test("neither a neighbour nor a comment is a side", () => {
  expect(linksAfter(["src/encode.ts", "return 0", "return 9"], ["src/encode.ts", "n + 1;", "n + 1; // up"])).toEqual(
    [],
  );
  expect(linksAfter(ENCODE, ["src/decode.ts", "return 5", "return 6"])).toHaveLength(1);
});

test("removing the comment ends the link, and rewording it does not", () => {
  expect(linksAfter(ENCODE, ["src/encode.ts", COMMENT, ""])).toEqual([]);
  expect(linksAfter(ENCODE, ["src/encode.ts", "Keep in", "Always keep in"])).toHaveLength(1);
});

test("LINT marks cover the lines between them, and one that is added last", () => {
  const added = ["colors.py", '"r"\n', '"r"\nBLUE = "b"\n'];
  expect(linksAfter(added)).toEqual(["links colors.py:3 colors.css"]);
  expect(linksAfter(added, ["colors.css", "\n", "\n.b { color: blue }\n"])).toEqual([]);
  expect(linksAfter(["colors.py", "SIZE = 3", "SIZE = 4"])).toEqual([]);
});

test("in a long file that is named as a whole, only the related lines are a side", () => {
  expect(linksAfter(["deploy.yaml", "option7: 7", "option7: 8"])).toEqual([]);
  expect(linksAfter(["deploy.yaml", "8080", "9090"])).toEqual(["links deploy.yaml:121 port.go"]);
});
