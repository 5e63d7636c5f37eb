/** Maven and Gradle, for Java and Kotlin. Both select tests by the names of their classes. */

import { posix } from "node:path";
import { unique } from "../../support/collections.ts";
import { bareName } from "../../syntax/anchors.ts";
import { type Files, foldersWith, groupTests, type TestRules, toArgument } from "../tests.ts";

const SOURCE_SET = /(?:^|\/)src\/(test|\w+Test)\/(?!resources\/)/;
const TEST_CLASS = /(?:^|\/)(?:Test\w*|\w*(?:Tests?|TestCase|Spec|IT))\.\w+$/;
const GRADLE_FILES = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

export const rules: TestRules = {
  findCandidates: (paths) =>
    paths.filter(
      (path) => TEST_CLASS.test(path) && (SOURCE_SET.test(path) || /(?:^|\/)tests?\/(?!resources\/)/.test(path)),
    ),
  holdsTests(text, path) {
    const header = new RegExp(String.raw`^(.*)\bclass ${posix.parse(path).name}\b([^{]*)`, "m");
    const [, modifiers = "", supertypes = ""] = header.exec(text) ?? [];
    const declaresTests = /@(?:\w+\.)*(?:\w*Test(?:Factory|Template)?|RunWith|Suite|Theory)\b/.test(text);
    return !/\babstract\b/.test(modifiers) && (declaresTests || /(?:\bextends|:)[^{]*(?:Test|Spec)/.test(supertypes));
  },
  isCase: ({ type, entry, name, signature }) =>
    type === "method" &&
    (entry || bareName(name).startsWith("test")) &&
    /\b(?:void|fun)\b/.test(signature) &&
    !/^(?:set[uU]p|tear[dD]own|before|after)/.test(bareName(name)),
  buildFiles: /\.gradle\.kts$|(?:^|\/)(?:buildSrc|build-logic)\//,

  async listCommands(tests, files) {
    const groups = await groupTests(tests, (test) => findBuild(test, files));
    return Promise.all(
      groups.map(async ([build, members]) => {
        const classes = await Promise.all(members.map((test) => nameClass(test, files)));
        const modules = unique(members.map((test) => findModule(test, files) ?? build.cwd));
        const argv = build.tool === "maven" ? toMaven(build, modules, classes, files) : toGradle(build, classes, files);
        return { cwd: build.cwd, argv, tests: members };
      }),
    );
  },
};

type Build = { readonly cwd: string } & (
  | { readonly tool: "maven"; readonly isIntegration: boolean }
  | { readonly tool: "gradle"; readonly module: string; readonly task: string }
);

function findModule(test: string, files: Files): string | undefined {
  return foldersWith(["pom.xml", ...GRADLE_FILES], test, files)[0];
}

async function findBuild(test: string, files: Files): Promise<Build | undefined> {
  const module = findModule(test, files);
  if (module === undefined) return undefined;
  if (!files.paths.has(posix.join(module, "pom.xml"))) {
    const [cwd = module] = foldersWith(["settings.gradle", "settings.gradle.kts"], test, files);
    const [, set = "test"] = SOURCE_SET.exec(test) ?? [];
    // Kotlin Multiplatform has no task for its common tests, and runs them on each platform.
    return { tool: "gradle", cwd, module, task: set === "commonTest" ? "jvmTest" : set };
  }
  // From the outermost project that lists the module, Maven builds the modules that it needs.
  let cwd = module;
  for (const folder of foldersWith(["pom.xml"], test, files).slice(1)) {
    const listed = (await files.read(posix.join(folder, "pom.xml"))).matchAll(/<module>\s*([^<]*?)\s*<\/module>/g);
    if (listed.some(([, name = ""]) => posix.join(folder, name.replace(/\/(?:pom\.xml)?$/, "")) === cwd)) cwd = folder;
  }
  return { tool: "maven", cwd, isIntegration: /IT\.\w+$/.test(test) };
}

async function nameClass(test: string, files: Files): Promise<string> {
  const [, packageName] = /^\s*package\s+([\p{L}\w.]+)/mu.exec(await files.read(test)) ?? [];
  return (packageName ? `${packageName}.` : "") + posix.parse(test).name;
}

function findProgram(cwd: string, wrapper: string, program: string, files: Files): string {
  return files.paths.has(posix.join(cwd, wrapper)) ? `./${wrapper}` : program;
}

function toMaven(build: Build & { tool: "maven" }, modules: string[], classes: string[], files: Files): string[] {
  const { cwd, isIntegration } = build;
  const selected = modules.includes(cwd) ? [] : ["-pl", modules.map((each) => toArgument(cwd, each)).join(","), "-am"];
  const [phase, option, plugin] = isIntegration ? ["verify", "it.test", "failsafe"] : ["test", "test", "surefire"];
  const filter = [`-D${option}=${classes.join(",")}`, `-D${plugin}.failIfNoSpecifiedTests=false`];
  return [findProgram(cwd, "mvnw", "mvn", files), phase, ...selected, ...filter];
}

function toGradle({ cwd, module, task }: Build & { tool: "gradle" }, classes: string[], files: Files): string[] {
  const project = module === cwd ? "" : `:${posix.relative(cwd, module).replaceAll("/", ":")}`;
  const filters = classes.flatMap((name) => ["--tests", name]);
  return [findProgram(cwd, "gradlew", "gradle", files), `${project}:${task}`, ...filters];
}
