import { expect, test } from "bun:test";
import { EXAMPLE_FILE, TEST_FILE } from "../../src/languages/patterns.ts";

test("a test file is known by its folder or its name", () => {
  const tests = ["t/t0001-init.sh", "app/src/androidTest/Rule.kt", "App.UnitTests/Fake.cs", "a/b_test.go", "test/a.ts"];
  const others = ["app/t/[id]/page.tsx", "src/latest/a.ts", "src/contest.py", "App.Core/Attests.cs"];
  expect([...tests, ...others].filter((path) => TEST_FILE.test(path))).toEqual(tests);
});

test("an example is known by its folder, unless that is a package", () => {
  const examples = ["playground/ssr/server.js", "crates/walk/examples/walk.rs", "src/a/__fixtures__/b.ts"];
  const others = ["src/main/java/com/example/App.java", "app/lib/samples/mix.ts", "demolish/a.py"];
  expect([...examples, ...others].filter((path) => EXAMPLE_FILE.test(path))).toEqual(examples);
});
