import { expect, test } from "bun:test";
import { languageOf } from "../../src/languages/index.ts";

async function commandsFor(tests, texts) {
  const files = { paths: new Set([...tests, ...Object.keys(texts)]), read: async (path) => texts[path] ?? "" };
  const { rules } = await languageOf(tests[0]).loadTests();
  return (await rules.listCommands(tests, files)).map(({ cwd, argv }) => `${cwd}: ${argv.join(" ")}`);
}

test.each([
  [
    "pytest",
    ["a/-x_test.py", "a/t/test_[y].py"],
    { "a/setup.cfg": "" },
    ["a: python3 -m pytest ./-x_test.py", "a: python3 -m pytest -o python_files='*/a/t/test_[[]y].py' t"],
  ],
  [
    "Jest in a workspace",
    ["p/a/[id].test.js"],
    { "pnpm-lock.yaml": "", "jest.config.js": "", "p/a/package.json": '{ "devDependencies": { "jest": "29" } }' },
    [".: pnpm exec jest --runTestsByPath p/a/[id].test.js"],
  ],
  [
    "npx, whose shell would expand the brackets",
    ["[id].test.js"],
    { "jest.config.js": "" },
    [".: npx --no-install -c jest --runTestsByPath './[id].test.js'"],
  ],
  ["no known runner", ["a.test.js"], { "package.json": "{" }, []],
  [
    "Go",
    ["m/a_test.go", "m/b/b_test.go"],
    { "m/go.mod": "", "m/b/b_test.go": "//go:build linux && e2e && !short\n" },
    ["m: go test .", "m: go test -tags=e2e ./b"],
  ],
  [
    "Cargo",
    ["c/src/a/mod.rs", "c/tests/part.rs"],
    {
      "c/Cargo.toml": '[package]\nname = "c"\nautotests = false\n[[test]]\nname = "all"\npath = "tests/all.rs"\n',
      "c/src/lib.rs": "mod a;",
      "c/src/a/mod.rs": "/// ```\n/// f();\n/// ```\n#[test]\n",
      "c/tests/all.rs": "mod part;",
      "c/tests/part.rs": "#[test]\n",
    },
    ["c: cargo test --lib -- a::", "c: cargo test --test=all -- part::", "c: cargo test --doc"],
  ],
  [
    "Maven",
    ["j/app/src/test/java/ATest.java"],
    { "j/pom.xml": "<module>app</module>", "j/app/pom.xml": "", "j/app/src/test/java/ATest.java": "package p;" },
    ["j: mvn test -pl app -am -Dtest=p.ATest -Dsurefire.failIfNoSpecifiedTests=false"],
  ],
  [
    "Gradle",
    ["a/b/src/test/kotlin/ATest.kt"],
    { "settings.gradle.kts": "", gradlew: "", "a/b/build.gradle.kts": "" },
    [".: ./gradlew :a:b:test --tests ATest"],
  ],
])("%s", async (_, tests, texts, expected) => expect(await commandsFor(tests, texts)).toEqual(expected));
