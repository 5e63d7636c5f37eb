/** `go test`, which runs whole packages. */

import { posix } from "node:path";
import { unique } from "../../support/collections.ts";
import { foldersWith, groupTests, type TestRules, toDottedArgument } from "../tests.ts";

/** The tags that the toolchain sets by itself. Passing one that is not true of this machine breaks the build. */
const PLATFORM_TAG =
  /^(?:aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|zos|unix|386|amd64|arm(?:64)?|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm|cgo|gc|gccgo|race|ignore|go1\.\d+|goexperiment\..*)$/;

export const rules: TestRules = {
  findCandidates: (paths) =>
    paths.filter((path) => /_test\.go$/.test(path) && !/(?:^|\/)(?:testdata\/|vendor\/|[_.])/.test(path)),
  holdsTests: (text) => /^func (?:\([^)]*\) Test|Test(?!Main\()|Example|Fuzz)|\bDescribe\(/m.test(text),
  isCase: ({ name }) => /^(?:Test(?!Main$)|Example|Fuzz)\w*$/.test(name),
  // A type implements an interface without saying so, and the interface may be a dependency's.
  implicitMethods: /^[A-Z]/,
  implicitFunctions: /^(?:init|TestMain|_)$/,
  loads: "folder",

  async listCommands(tests, files) {
    const groups = await groupTests(tests, async (test) => ({
      cwd: foldersWith(["go.mod"], test, files)[0] ?? ".",
      tags: readTags(await files.read(test)),
    }));
    return groups.map(([{ cwd, tags }, members]) => {
      const packages = unique(members.map((test) => toDottedArgument(cwd, posix.dirname(test))));
      const argv = ["go", "test", ...(tags.length > 0 ? [`-tags=${tags.join(",")}`] : []), ...packages];
      return { cwd, argv, tests: members };
    });
  },
};

/** The project's own tags, without which the file is not built. */
function readTags(text: string): string[] {
  const [, constraint = ""] = /^\/\/go:build (.*)/m.exec(text) ?? [];
  const tags = constraint.replace(/!(?:\([^)]*\)|[\w.]+)/g, "").match(/[\w.]+/g) ?? [];
  return tags.filter((tag) => !PLATFORM_TAG.test(tag));
}
