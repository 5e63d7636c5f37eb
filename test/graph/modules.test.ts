import { describe, expect, test } from "bun:test";
import { callsIn, edgesOf } from "./support.ts";

const json = JSON.stringify;
const exporting = (name) => `export function ${name}() {}`;
function calling(imports) {
  const statements = Object.entries(imports).map(([name, specifier]) => `import { ${name} } from "${specifier}";`);
  return `${statements.join("\n")}\nfunction use() { ${Object.keys(imports).join("(); ")}() }`;
}

describe("TypeScript", () => {
  test("a configuration extends any file, or a package of the workspace", async () => {
    const edges = await callsIn({
      "one/tsconfig.json": json({ extends: "../config/base.json" }),
      "config/base.json": json({ compilerOptions: { baseUrl: "../one", paths: { "@app/*": ["src/*"] } } }),
      "one/src/a.ts": exporting("a"),
      "one/use.ts": calling({ a: "@app/a" }),
      "shared/package.json": json({ name: "@x/config", exports: { "./web": "./presets/web.json" } }),
      "shared/presets/web.json": json({ compilerOptions: { paths: { "~/*": ["${configDir}/lib/*"] } } }),
      "shared/tsconfig.json": json({ compilerOptions: { baseUrl: "${configDir}/source" } }),
      "two/tsconfig.json": json({ extends: "@x/config/web" }),
      "two/lib/b.ts": exporting("b"),
      "two/use.ts": calling({ b: "~/b" }),
      "three/tsconfig.json": json({ extends: ["@tsconfig/strictest", "@x/config"] }),
      "three/source/c.ts": exporting("c"),
      "three/use.ts": calling({ c: "c" }),
    });
    expect(edges).toEqual(["one/use.ts::use > a", "three/use.ts::use > c", "two/use.ts::use > b"]);
  });

  test("rootDir, rootDirs, aliased packages, import maps and a stylesheet's module lead to sources", async () => {
    const dependencies = { kit: "workspace:@x/ui@*", near: "file:../elsewhere" };
    const edges = await callsIn({
      "ui/package.json": json({ name: "@x/ui", exports: { ".": "./compiled/main.js" } }),
      "ui/tsconfig.json": json({ compilerOptions: { rootDir: "code", outDir: "compiled" } }),
      "ui/code/main.ts": exporting("a"),
      "elsewhere/package.json": json({ name: "other", main: "start.js" }),
      "elsewhere/start.js": exporting("b"),
      "app/package.json": json({ dependencies }),
      "app/tsconfig.json": json({ compilerOptions: { rootDirs: [".", "made"] } }),
      "app/deno.json": json({ imports: { "lib/": "./lib/", one: "./one.ts", std: "jsr:@std/path" } }),
      "app/lib/c.ts": exporting("c"),
      "app/one.ts": `${exporting("d")}\n${exporting("join")}`,
      "app/s.css.ts": exporting("e"),
      "app/made/f.ts": exporting("f"),
      "app/use.ts": calling({ a: "kit", b: "near", c: "lib/c.ts", d: "one", e: "./s.css", f: "./f", join: "std/join" }),
    });
    expect(edges).toEqual(["a", "b", "c", "d", "e", "f"].map((name) => `use > ${name}`));
  });

  test("an import is external only if it is declared or the platform's", async () => {
    const edges = await callsIn({
      "package.json": json({ dependencies: { left: "1" }, devDependencies: { "@types/x__typed": "1" } }),
      "lib.ts": ["a", "b", "c", "d", "e", "automatic"].map(exporting).join("\n"),
      "page.ts": "export default function Page() {}",
      "use.ts": `${calling({ a: "alias/lib", b: "left/pad", c: "fs", d: "node:x", e: "@x/typed" })}
        import Renamed from "@pages/page";
        function more() { Renamed(); automatic() }`,
    });
    expect(edges).toEqual(["more ? Page", "more ? automatic", "use ? a"]);
  });

  test("a module that is handed over uses its default export, and may use the others", async () => {
    const edges = await edgesOf({
      "page.ts": "export default function Page() {}\nexport function loader() {}",
      "all.ts": exporting("any"),
      "one.ts": `${exporting("picked")}\n${exporting("left")}`,
      "use.ts": `import * as all from "./all"; import * as one from "./one";
        function route() { lazy(() => import("./page")) }
        function later() { import("./all").then(add) }
        function register() { add(all); one.picked() }`,
    });
    expect(edges).toEqual(["later ? any", "register > picked", "register ? any", "route & Page", "route ? loader"]);
  });
});

test("in Python too, an import is external only if it is declared or the platform's", async () => {
  const edges = await callsIn({
    "pyproject.toml": '[project]\ndependencies = ["PyYAML>=6"]\n[tool.poetry.dependencies]\nrich = "*"',
    "requirements-dev.txt": "python-dotenv==1 # why\n",
    "lib/util.py": ["a", "b", "c", "d", "e"].map((name) => `def ${name}(): pass\n`).join(""),
    "use.py":
      "from mapped.util import a\nimport yaml, rich, dotenv, json\ndef use(): a(); yaml.b(); rich.c(); dotenv.d(); json.e()\n",
  });
  expect(edges).toEqual(["use ? a"]);
});

describe("Go", () => {
  test("a package may be named unlike its folder, or after a version", async () => {
    const edges = await callsIn({
      "go.mod": "module x.y/m\nrequire (\n\tgopkg.in/yaml.v3 v3.0.1 // indirect\n)\n",
      "api/a.go": "package api\nfunc A() {}",
      "api/v1/b.go": "package v1\nfunc B() {}",
      "go-things/c.go": "package stuff\nfunc C() {}\nfunc Marshal() {}\nfunc Lost() {}",
      "store/v2/d.go": "package store\nfunc D() {}",
      "main.go": `package main
        import ("x.y/m/api"; "x.y/m/api/v1"; "x.y/m/go-things"; "x.y/m/store/v2"; "gopkg.in/yaml.v3"; "un.known/gone")
        func use() { api.A(); v1.B(); stuff.C(); store.D(); yaml.Marshal(); gone.Lost() }`,
    });
    expect(edges).toEqual(["use > A", "use > B", "use > C", "use > D", "use ? Lost"]);
  });

  test("replace, go.work and vendor choose among modules, and a module means itself", async () => {
    const using = (name) => `package main\nimport "x.y/lib"\nfunc ${name}() { lib.F() }`;
    const edges = await callsIn({
      "a/go.mod": "module x.y/lib",
      "a/f.go": "package lib\nfunc F() {}",
      "b/go.mod": "module x.y/lib",
      "b/f.go": "package lib\nfunc F() {}",
      "b/cmd/main.go": using("own"),
      "app/go.mod": "module app\nrequire x.y/lib v1.0.0\nreplace x.y/lib v1.0.0 => ../b",
      "app/main.go": using("replaced"),
      "work/go.work": "use (\n\t./tool\n\t../a\n)",
      "work/tool/go.mod": "module tool\nrequire z.z/dep v1.0.0",
      "work/tool/main.go": using("working"),
      "work/tool/dep.go": 'package main\nimport "z.z/dep"\nfunc vendoring() { dep.G() }',
      "work/tool/vendor/z.z/dep/g.go": "package dep\nfunc G() {}",
    });
    expect(edges).toEqual(["own > b/f.go::F", "replaced > b/f.go::F", "vendoring > G", "working > a/f.go::F"]);
  });
});

describe("Rust", () => {
  test("a dependency is found by its path, under the name that the manifest gives it", async () => {
    const edges = await callsIn({
      "Cargo.toml": '[workspace.dependencies]\ninherited = { package = "util", path = "a" }',
      "a/Cargo.toml": '[package]\nname = "util"',
      "a/src/lib.rs": "pub fn f() {}\npub fn spawn() {}\npub fn lost() {}",
      "b/Cargo.toml": '[package]\nname = "util"',
      "b/src/lib.rs": "pub fn f() {}",
      "app/Cargo.toml": `[package]\nname = "app"\n[dependencies]\ntokio = "1"\ninherited.workspace = true
        [target.'cfg(unix)'.dependencies]\nnew-name = { package = "util", path = "../b" }`,
      "app/src/main.rs": `fn one() { inherited::f() }\nfn two() { new_name::f() }
        fn three() { tokio::spawn(); std::thread::spawn(); undeclared::lost() }`,
    });
    expect(edges).toEqual(["one > a/src/lib.rs::f", "three ? lost", "two > b/src/lib.rs::f"]);
  });

  test("#[path] names a module's file, from which super and crate lead back", async () => {
    const edges = await callsIn({
      "Cargo.toml": '[package]\nname = "k"',
      "src/lib.rs": '#[path = "../sys/unix.rs"]\nmod os;\nfn root() { os::open() }\nfn helper() {}',
      "sys/unix.rs": "mod inner;\npub fn open() { super::helper(); inner::deep() }",
      "sys/inner.rs": "pub fn deep() { crate::helper() }",
    });
    expect(edges).toEqual(["deep > helper", "open > deep", "open > helper", "root > open"]);
  });

  test("a macro of an undeclared crate is only possibly ours", async () => {
    const edges = await callsIn({ "a.rs": "macro_rules! debug { () => {} }", "b.rs": "fn f() { log::debug!() }" });
    expect(edges).toEqual(["f ? debug"]);
  });
});
