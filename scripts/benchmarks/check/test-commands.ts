/**
 * Runs what `tests --print` prints in a small monorepo for each runner, and checks that just the intended tests ran.
 * It needs pytest, Node 22 or later, Bun, Go, Cargo and Maven, and downloads Vitest, Jest and JUnit.
 * Usage: bun scripts/benchmarks/check/test-commands.ts [RUNNER...]
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Runner, ULTRAGIT } from "../scale/runner.ts";
import { print } from "./support.ts";

/** Each test appends its label to the file `$RAN`. Those whose label starts with `yes` run the function `target`. */
interface Monorepo {
  readonly files: Readonly<Record<string, string>>;
  readonly install?: readonly string[];
}

const ODD_NAMES = ["-dash", "it's $(a) b", "[id]", "a+(b)"];

function makeScripts(runner: string, header: string, install?: string, names = ODD_NAMES): Monorepo {
  const test = (label: string, name: string, from: string): string => `${header}
const { appendFileSync } = require("node:fs");
const { ${name} } = require("${from}");
test("runs", () => { ${name}(); appendFileSync(process.env.RAN, "${label}\\n"); });\n`;
  const manifest = JSON.stringify({ scripts: { test: runner } });
  const files = {
    ".gitignore": "node_modules\n",
    "package.json": "{}",
    "core/package.json": manifest,
    "core/lib.js": "exports.target = function () { return 1; };\n",
    "core/other.js": "exports.other = function () { return 2; };\n",
    ...Object.fromEntries(names.map((name, n) => [`core/${name}.test.js`, test(`yes${n}`, "target", "./lib.js")])),
    "core/i.test.js": test("no", "other", "./other.js"),
    "my app/package.json": manifest,
    "my app/app.test.js": test("yes-app", "target", "../core/lib.js"),
  };
  return { files, ...(install && { install: ["npm", "install", "--no-audit", "--no-fund", install] }) };
}

const python = (label: string, name: string): string =>
  `import os\nfrom lib import ${name}\n\ndef test_runs():\n    ${name}()\n    open(os.environ["RAN"], "a").write("${label}\\n")\n`;

const go = (label: string, call: string, imports = ""): string => `package p
import ("os"; "testing"; ${imports})
func Test${label}(t *testing.T) {
  ${call}()
  file, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_WRONLY, 0)
  file.WriteString("${label.toLowerCase()}\\n")
}\n`;

const rust = (label: string, call: string): string => `#[test]
fn ${label}() {
    use std::io::Write;
    ${call}();
    let mut file = std::fs::OpenOptions::new().append(true).open(std::env::var("RAN").unwrap()).unwrap();
    file.write_all(b"${label}\\n").unwrap();
}\n`;
const crate = (name: string): string => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;

const java = (name: string, label: string, call: string): string => `package p;
import java.nio.file.*;
public class ${name} {
  @org.junit.Test public void runs() throws Exception {
    Lib.${call}();
    Files.write(Paths.get(System.getenv("RAN")), "${label}\\n".getBytes(), StandardOpenOption.APPEND);
  }
}\n`;
const coordinates = (id: string): string => `<groupId>p</groupId><artifactId>${id}</artifactId><version>1</version>`;
const pom = (id: string, body: string): string =>
  `<project><modelVersion>4.0.0</modelVersion>${coordinates(id)}${body}</project>`;
const PARENT = `<parent>${coordinates("all")}</parent>`;

const MONOREPOS: Readonly<Record<string, Monorepo>> = {
  pytest: {
    files: {
      "my app/pyproject.toml": "",
      "my app/lib.py": "def target():\n    return 1\n\ndef other():\n    return 2\n",
      ...Object.fromEntries(ODD_NAMES.map((name, n) => [`my app/${name}_test.py`, python(`yes${n}`, "target")])),
      "my app/[a]/test_deep.py": python("yes-deep", "target"),
      "my app/i_test.py": python("no", "other"),
    },
  },
  vitest: makeScripts("vitest", 'import { test } from "vitest";', "vitest@3"),
  jest: makeScripts("jest", "", "jest@29"),
  bun: makeScripts("bun test", 'const { test } = require("bun:test");'),
  // Node's runner takes a name that starts with a dash for an option, however it is written.
  node: makeScripts("node --test", 'const { test } = require("node:test");', undefined, ODD_NAMES.slice(1)),
  go: {
    files: {
      "core/go.mod": "module core\ngo 1.21\n",
      "core/lib.go": "package p\nfunc Target() {}\nfunc Other() {}\n",
      "core/lib_test.go": go("Yes", "Target"),
      "my app/go.mod": "module app\ngo 1.21\nrequire core v0.0.0\nreplace core => ../core\n",
      "my app/a/a_test.go": go("YesApp", "core.Target", 'core "core"'),
      "my app/b/b_test.go": `//go:build slow\n\n${go("YesTagged", "core.Target", 'core "core"')}`,
      "my app/c/c_test.go": go("No", "core.Other", 'core "core"'),
    },
  },
  cargo: {
    files: {
      "Cargo.toml": '[workspace]\nmembers = ["base", "my app"]\nresolver = "2"\n',
      "base/Cargo.toml": crate("base"),
      "base/src/lib.rs": "pub mod a;\npub mod b;\n",
      "base/src/a.rs": `pub fn target() {}\n#[cfg(test)]\nmod tests {\n${rust("yes_unit", "super::target")}}\n`,
      "base/src/b.rs": `pub fn other() {}\n#[cfg(test)]\nmod tests {\n${rust("no_unit", "super::other")}}\n`,
      "my app/Cargo.toml": `${crate("app")}[dependencies]\nbase = { path = "../base" }\n`,
      "my app/src/main.rs": `fn main() {}\n${rust("yes_binary", "base::a::target")}`,
      "my app/tests/with-dash.rs": rust("yes_integration", "base::a::target"),
      "my app/tests/other.rs": rust("no_integration", "base::b::other"),
    },
  },
  maven: {
    files: {
      "java/pom.xml": pom(
        "all",
        `<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>
        <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>`,
      ),
      "java/core/pom.xml": pom("core", PARENT),
      "java/core/src/main/java/p/Lib.java":
        "package p;\npublic class Lib {\n  public static void target() {}\n  public static void other() {}\n}\n",
      "java/core/src/test/java/p/OtherTest.java": java("OtherTest", "no-core", "other"),
      "java/app/pom.xml": pom(
        "app",
        `${PARENT}<dependencies><dependency>${coordinates("core")}</dependency></dependencies>`,
      ),
      "java/app/src/test/java/p/AppTest.java": java("AppTest", "yes", "target"),
      "java/app/src/test/java/p/MyAppTest.java": java("MyAppTest", "no-app", "other"),
    },
  },
};

const chosen = process.argv.slice(2);
for (const [name, { files, install }] of Object.entries(MONOREPOS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const repo = new Runner(mkdtempSync(join(tmpdir(), "ultragit-bench-")));
  const log = join(repo.dir, ".git/ran");
  repo.git("init", "--quiet");
  for (const [path, text] of Object.entries({ ...files, ".git/ran": "" })) await Bun.write(join(repo.dir, path), text);
  if (install) repo.run(install);
  const lines = repo.run([ULTRAGIT, "tests", "--for", name === "go" ? "Target" : "target", "--print"]);
  const { exitCode, stdout, stderr } = Bun.spawnSync(["sh", "-ec", lines], {
    cwd: repo.dir,
    env: { ...process.env, RAN: log },
  });
  const ran = (await Bun.file(log).text()).split("\n").filter(Boolean).sort().join(" ");
  const labels = Object.values(files).flatMap((text) => text.match(/(?<=")yes[\w-]*(?=\\n)/) ?? []);
  const isRight = exitCode === 0 && ran === labels.sort().join(" ");
  print(name, isRight ? "right" : "wrong", ran);
  console.log(isRight ? lines : `${lines}${stdout}${stderr}`);
  if (!isRight) process.exitCode = 1;
  rmSync(repo.dir, { recursive: true });
}
